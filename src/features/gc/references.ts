// What the records still name. The store has no refs, so this is all that keeps an object.
// Any id in any record counts, whatever the record's kind or version: at worst too much is kept.

import { PACKS } from "../../store/commits.ts";
import { Contents, STORE } from "../../store/contents.ts";
import { LATEST } from "../../store/latest.ts";
import { OPEN_CALLS } from "../../store/open-calls.ts";
import type { Repository } from "../../store/repository.ts";
import { isUnder } from "../../system/paths.ts";
import { type Row, readRows } from "../../system/state/log-editor.ts";
import type { State } from "../../system/state/state.ts";
import { filesIn, temporaryPart } from "../../system/state/sweep.ts";

export interface Reference {
  /** The time of the last record that names it. */
  readonly at: number;
  /** A record that is no snapshot of the past names it: an open call, or a tree's latest manifest. */
  readonly isCurrent: boolean;
  /** The file that it is a version of, where that is known. */
  readonly path: string;
}

export type References = ReadonlyMap<string, Reference>;

/** A pack of commits is named in full, since its tip alone also stands in records that need no more than the id. */
const OBJECT_OR_PACK = /\b[0-9a-f]{40}(?:[0-9a-f]{24})?\b(?:\.pack)?/g;
export const MANIFEST_ID = /(?<="manifest":")[0-9a-f]{40,64}/g;
/** `["src/a.ts",{"blob":"…"` */
const LISTED_FILE = /\["((?:[^"\\]|\\.)*)",\{"blob":"([0-9a-f]{40,64})"/g;
const MANIFESTS_AT_ONCE = 200;

const CURRENT = [OPEN_CALLS, LATEST];

/** Open calls come first, and the rest is listed only then: a call that closes meanwhile has written its ids to the logs. */
export function* recordFiles(state: State): Generator<string> {
  const recordsIn = (top: string): string[] =>
    filesIn(state, top).flatMap(({ name }) => (/\.jsonl?$/.test(name) && !temporaryPart(name) ? name : []));
  for (const top of CURRENT) yield* recordsIn(top);
  const rest = state.list("").flatMap((top) => ([STORE, PACKS].includes(top) ? [] : recordsIn(top)));
  yield* rest.filter((name) => !CURRENT.some((folder) => isUnder(name, folder)));
}

export function referencesIn(repo: Repository): References {
  const references = new Map<string, Reference>();
  const manifests = new Set<string>();
  const note = (text: string, { at, isCurrent, path }: Reference): void => {
    const paths = new Map([...text.matchAll(LISTED_FILE)].map(([, name, id]) => [id, name]));
    for (const id of text.match(OBJECT_OR_PACK) ?? []) {
      const known = references.get(id);
      references.set(id, {
        at: Math.max(at, known?.at ?? 0),
        isCurrent: isCurrent || Boolean(known?.isCurrent),
        path: known?.path || (paths.get(id) ?? path),
      });
    }
  };
  for (const name of recordFiles(repo.state)) {
    const isCurrent = CURRENT.some((folder) => name.startsWith(`${folder}/`));
    for (const row of readRows(repo.state, name)) {
      note(row.text, { at: timeOf(row), isCurrent, path: pathOf(row) });
      for (const id of row.text.match(MANIFEST_ID) ?? []) manifests.add(id);
    }
  }
  for (const [id, text] of textsOf(repo, [...manifests])) {
    const reference = references.get(id);
    if (reference) note(text, { ...reference, path: "" });
  }
  return references;
}

/** A few at a time, since all of a week's manifests may not fit in memory. Missing ones are left out. */
export function* textsOf(repo: Repository, ids: readonly string[]): Generator<[id: string, text: string]> {
  for (let start = 0; start < ids.length; start += MANIFESTS_AT_ONCE) {
    const batch = ids.slice(start, start + MANIFESTS_AT_ONCE);
    const contents = new Contents(repo);
    contents.prefetch(batch);
    for (const id of batch) {
      const bytes = contents.read(id);
      if (bytes) yield [id, bytes.toString()];
    }
  }
}

const timeOf = ({ record }: Row): number => (typeof record?.at === "number" ? record.at : 0);

const pathOf = ({ record }: Row): string => (record && "path" in record ? String(record.path) : "");
