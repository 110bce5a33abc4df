// Takes every saved version of a path out of the records, in all trees. The sweep that follows removes the bytes.

import fs from "node:fs";
import path from "node:path";
import { PACKS } from "../../store/commits.ts";
import { Contents, storeOf } from "../../store/contents.ts";
import { isOfType, JOURNAL } from "../../store/journal.ts";
import { END } from "../../store/open-calls.ts";
import type { Repository } from "../../store/repository.ts";
import { unpushedPacks } from "../../store/unpushed.ts";
import { cached, unique } from "../../system/collections.ts";
import { sizesOf } from "../../system/git/objects.ts";
import { packHolds } from "../../system/git/packs.ts";
import { gitOf, treesOf } from "../../system/git/trees.ts";
import { isUnder, lstat } from "../../system/paths.ts";
import { type LogEditor, type Row, readRows } from "../../system/state/log-editor.ts";
import type { State } from "../../system/state/state.ts";
import { editJournal } from "./expire.ts";
import { MANIFEST_ID, recordFiles, textsOf } from "./references.ts";

export interface Forgotten {
  /** The files at or under the given paths that had a saved version. */
  readonly files: readonly string[];
  readonly versions: number;
  /** Other files that had the very same content. Those versions went too. */
  readonly copies: readonly string[];
  /** The tips of dropped branches and stash entries whose saved commits held it, and went whole. */
  readonly commits: readonly string[];
  /** Where the file still is. The next snapshot there saves it again. */
  readonly onDisk: readonly string[];
  /** Blobs of it in the repository's own objects, which cotenant never changes. */
  readonly inGit: readonly string[];
}

interface Sighting {
  readonly path: string;
  readonly blob: string;
}

/** No longer than an id, so that a journal row keeps its place. */
const NO_BLOB = '"blob":"unsaved","skipped":"forgotten"';

export function forget(repo: Repository, editor: LogEditor, paths: readonly string[]): Forgotten {
  const { state, runtime, commonDir } = repo;
  const isAsked = (file: string): boolean => paths.some((folder) => isUnder(file, folder));
  const rows = [...recordFiles(state)].flatMap((name) => readRows(state, name));
  const manifests = unique(rows.flatMap(({ text }) => text.match(MANIFEST_ID) ?? []));
  const seen = blobsByFile(repo, rows, manifests);
  const files = [...seen.keys()].filter(isAsked);
  const blobs = new Set(files.flatMap((file) => [...(seen.get(file) ?? [])]));
  // Every empty file has this content, and it gives nothing away.
  blobs.delete(storeOf(repo).idOf(Buffer.alloc(0)));
  const copies = [...seen].flatMap(([file, own]) =>
    !isAsked(file) && [...own].some((id) => blobs.has(id)) ? file : [],
  );
  const commits = removePacksHolding(repo, blobs, paths);
  const scrub = scrubber(repo, { blobs, manifests, commits });
  const isAboutAsked = (row: Row): boolean => {
    const file = fieldOf(row, "path");
    return file !== undefined && isAsked(file);
  };
  const calls = new Set(
    rows
      .filter(isAboutAsked)
      .flatMap(({ record }) =>
        isOfType("seen")(record) ? [record.look.replace(END, ""), ...record.during.map(({ call }) => call)] : [],
      ),
  );
  const names = [...paths, ...files].map((name) => JSON.stringify(path.posix.basename(name)).slice(1, -1));

  rewriteRecords(repo, editor, (row, isJournal) => {
    const file = fieldOf(row, "path");
    // A weave spells out every line that its file has had.
    if (file !== undefined && (isAsked(file) || (copies.includes(file) && fieldOf(row, "weave")))) return undefined;
    const isMentioned = names.some((name) => name !== "" && row.text.includes(name));
    const isSnapshot = fieldOf(row, "id") !== undefined;
    // The command that wrote it may spell it out too.
    if (isJournal && isMentioned && !isSnapshot && file === undefined) return undefined;
    const text = scrub(row.text);
    const hides = calls.has(fieldOf(row, "id") ?? "") || names.some((name) => commandOf(row)?.includes(name));
    return { text: isSnapshot && hides ? text.replace(COMMAND, '"$1":"?"') : text };
  });
  const everywhere = treesOf(commonDir).flatMap(({ root }) => files.map((file) => path.join(root, file)));
  const inGit = [...sizesOf(gitOf(runtime, commonDir), [...blobs]).keys()];
  return { files, versions: blobs.size, copies, commits, onDisk: everywhere.filter((file) => lstat(file)), inGit };
}

/** Every content that a record or a manifest gives each file. */
function blobsByFile(repo: Repository, rows: readonly Row[], manifests: readonly string[]): Map<string, Set<string>> {
  const blobs = new Map<string, Set<string>>();
  const note = (record: unknown): void => {
    for (const { path: file, blob } of sightingsIn(record)) cached(blobs, file, () => new Set()).add(blob);
  };
  for (const { record } of rows) note(record);
  for (const [, text] of textsOf(repo, manifests)) note(parsed(text));
  return blobs;
}

const COMMAND = /"(before|what)":"(?:[^"\\]|\\.)+"/;

const commandOf = ({ text }: Row): string | undefined => COMMAND.exec(text)?.[0];

function fieldOf({ record }: Row, name: string): string | undefined {
  const value = (record as Record<string, unknown> | undefined)?.[name];
  return typeof value === "string" ? value : undefined;
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Records pair a version with its file either by a `path` field, or as `[path, version]`. */
function* sightingsIn(value: unknown, file?: string): Generator<Sighting> {
  if (typeof value !== "object" || value === null) return;
  const fields = value as Record<string, unknown>;
  const named = Array.isArray(value) ? value.length === 2 && value[0] : fields.path;
  const own = typeof named === "string" ? named : file;
  for (const [name, field] of Object.entries(fields)) {
    const isBlob = name === "blob" && typeof field === "string" && /^[0-9a-f]{40,64}$/.test(field);
    if (isBlob && own !== undefined) yield { path: own, blob: field };
    else yield* sightingsIn(field, own);
  }
}

function removePacksHolding(repo: Repository, blobs: ReadonlySet<string>, paths: readonly string[]): string[] {
  const { state, backup, runtime, commonDir } = repo;
  const removeFrom = (folder: State, names: readonly string[]): string[] =>
    names.flatMap((name) => {
      const commits = { tip: /(\w+)\.pack$/.exec(name)?.[1] ?? "", pack: fs.readFileSync(folder.path(name)) };
      const holds = packHolds(gitOf(runtime, commonDir), commonDir, commits, { blobs, paths });
      return holds && folder.remove(name) ? commits.tip : [];
    });
  // Those that the repository still has are packed again, and reported as being in git's own objects.
  removeFrom(backup, unpushedPacks(backup));
  return removeFrom(
    state,
    state.list(PACKS).map((name) => `${PACKS}/${name}`),
  );
}

interface Doomed {
  readonly blobs: ReadonlySet<string>;
  readonly manifests: readonly string[];
  readonly commits: readonly string[];
}

/** Turns a record's text into one that names none of the blobs, storing a clean twin of each manifest that does. */
function scrubber(repo: Repository, { blobs, manifests, commits }: Doomed): (text: string) => string {
  const withoutBlobs = (text: string): string =>
    text
      .replace(/"blob":"([0-9a-f]{40,64})"/g, (field, id) => (blobs.has(id) ? NO_BLOB : field))
      .replace(/[0-9a-f]{40,64}/g, (id) => (blobs.has(id) ? "forgotten" : id));
  const twins = new Map<string, string>();
  for (const [id, text] of textsOf(repo, manifests)) {
    if (withoutBlobs(text) !== text) twins.set(id, new Contents(repo).put(Buffer.from(withoutBlobs(text))));
  }
  return (text) =>
    withoutBlobs(text)
      .replace(MANIFEST_ID, (id) => twins.get(id) ?? id)
      .replace(/"pack":"\w+\/(\w+)\.pack"/, (field, tip) => (commits.includes(tip) ? '"skipped":"forgotten"' : field));
}

function rewriteRecords(
  repo: Repository,
  editor: LogEditor,
  change: (row: Row, isJournal: boolean) => Row | undefined,
): void {
  const { state } = repo;
  for (const name of [...recordFiles(state)].filter((file) => !file.startsWith(`${JOURNAL}/`))) {
    if (name.endsWith(".jsonl")) editor.edit(name, (rows) => rows.flatMap((row) => change(row, false) ?? []));
    else {
      const [row] = readRows(state, name);
      const [changed, modifiedAt] = [row && change(row, false), state.modifiedAt(name)];
      const record = changed && changed.text !== row?.text ? parsed(changed.text) : undefined;
      if (!record || modifiedAt === undefined) continue;
      state.write(name, record);
      // An open call's time says which changes are its own.
      state.touch(name, modifiedAt);
    }
  }
  editJournal(repo, editor, (row) => change(row, true));
}
