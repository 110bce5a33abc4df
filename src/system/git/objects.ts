import type { Entry } from "./dirty-paths.ts";
import { type Git, LITERAL_PATHS } from "./run.ts";

/** Command lines are short on Windows. */
const PATHS_PER_CALL = 100;

/** The contents of many objects, from one process. A missing one is left out. */
export function readObjects(git: Git, ids: readonly string[]): Map<string, Buffer> {
  const found = new Map<string, Buffer>();
  if (ids.length === 0) return found;
  const output = git.bytes(["cat-file", "--batch"], { input: `${ids.join("\n")}\n` });
  let offset = 0;
  for (const id of ids) {
    const end = output.indexOf("\n", offset);
    const size = Number(output.toString("latin1", offset, end).split(" ")[2]);
    offset = end + 1;
    if (Number.isNaN(size)) continue;
    found.set(id, output.subarray(offset, offset + size));
    offset += size + 1;
  }
  return found;
}

/** What a commit holds at or under these literal paths. With none, or very many, it is all that the commit holds. */
export function entriesAt(git: Git, commit: string | undefined, paths?: readonly string[]): Map<string, Entry> {
  const entries = new Map<string, Entry>();
  if (!commit || paths?.length === 0) return entries;
  const wanted = paths && paths.length <= PATHS_PER_CALL && !paths.includes("") ? paths : [];
  const rows = git.fields(["ls-tree", "-r", "-z", "--full-tree", commit, "--", ...wanted], { env: LITERAL_PATHS });
  for (const row of rows) {
    const tab = row.indexOf("\t");
    const [mode = "", , blob = ""] = row.slice(0, tab).split(" ");
    entries.set(row.slice(tab + 1), { mode, blob });
  }
  return entries;
}

/** The sizes of many objects, from one process. A missing one is left out. */
export function sizesOf(git: Git, ids: readonly string[]): Map<string, number> {
  const rows = ids.length === 0 ? [] : git.lines(["cat-file", "--batch-check"], { input: `${ids.join("\n")}\n` });
  return new Map(
    rows.map((row) => row.split(" ")).flatMap(([id = "", , size]) => (size ? [[id, Number(size)] as const] : [])),
  );
}

/** For each path, the blob that each commit holds there, or null. */
export function blobsOfPaths(
  git: Git,
  commits: readonly string[],
  files: readonly string[],
): Map<string, (string | null)[]> {
  const asked = commits.length === 0 ? [] : files.filter((file) => !/[\r\n]/.test(file));
  const input = asked.flatMap((file) => commits.map((commit) => `${commit}:${file}\n`)).join("");
  const rows = input ? git.lines(["cat-file", "--batch-check"], { input }) : [];
  const blobs = rows.map((row) => /^(\w+) blob /.exec(row)?.[1] ?? null);
  return new Map(asked.map((file, index) => [file, blobs.slice(index * commits.length, (index + 1) * commits.length)]));
}
