// Windows' and macOS's own programs for copying folders, as the rsync that does the same.
import { isFolder, pathOfWord } from "../host.ts";
import { Args } from "../options.ts";
import { ending } from "../state.ts";
import { reworded, type Word, wordsOf } from "../words.ts";
import { startWith, type Wrapper } from "./wrapper.ts";

const contentsOf = (folder: Word): Word => reworded(folder, (text) => `${text.replaceAll("\\", "/")}/`);

export const robocopy: Wrapper = (invocation, start) => {
  const lists = new Map<string, Word[]>([["", []]]);
  let open = "";
  for (const word of invocation.args) {
    const name = /^\/\/?([a-z][a-z+-]*)(:.*)?$/i.exec(word.text)?.[1]?.toLowerCase();
    if (name === undefined || (lists.get("")?.length ?? 0) < 2) lists.get(open)?.push(word);
    else {
      lists.set(name, lists.get(name) ?? []);
      open = name === "xd" || name === "xf" ? name : "";
    }
  }
  const [from, to, ...patterns] = lists.get("") ?? [];
  if (!from || !to) return undefined;
  const when = (names: string, ...flags: string[]): Word[] =>
    names.split(" ").some((name) => lists.has(name)) ? wordsOf(...flags) : [];
  const each = (words: readonly Word[] = [], flag: string, end = ""): Word[] =>
    words.map((word) =>
      reworded(word, (text) => `${flag}=${text.replace(/.*[\\/]/, "").replace(/^\*\.\*$/, "*")}${end}`),
    );
  const isDeep = when("mir e s", "").length > 0;
  const argv = [
    ...wordsOf("rsync", "-r"),
    ...when("mir purge", "--delete"),
    ...when("mov move", "--remove-source-files"),
    ...when("l", "--dry-run"),
    ...when("xo", "--update"),
    ...each(lists.get("xd"), "--exclude", "/"),
    ...each(lists.get("xf"), "--exclude"),
    ...wordsOf(isDeep || lists.has("purge") ? "--include=*/" : "--exclude=*/"),
    ...(patterns.length > 0 ? [...each(patterns, "--include"), ...wordsOf("--exclude=*")] : []),
    ...[from, to].map(contentsOf),
  ];
  startWith(argv, invocation, start);
  // It exits with 1 when it has copied something.
  return ending(invocation.state, undefined);
};

/** A folder's contents are merged into the destination. With `-c` or `-x` it packs or unpacks, which is not followed. */
export const ditto: Wrapper = (invocation, start) => {
  const { args, state, scope } = invocation;
  const options = new Args(args, "arch= bom=");
  if (options.has("c", "x")) return undefined;
  const { files } = scope.line.host;
  const sources = options.operands
    .slice(0, -1)
    .map((word) => (isFolder(pathOfWord(word, state.cwd, files) ?? "", files) ? contentsOf(word) : word));
  return startWith([...wordsOf("rsync", "-a"), ...sources, ...options.operands.slice(-1)], invocation, start);
};
