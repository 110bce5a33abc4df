// Notes which files a call shows to its model. It must cost a reading call next to nothing, so it parses no shell
// and starts no git: only plain words after `cat`, `sed -n` and the like count.
import path from "node:path";
import { noteReads, type Read } from "../sessions/reads.ts";
import { headOf, treeAt } from "../system/git/trees.ts";
import { canonical, lstat, relativeTo } from "../system/paths.ts";
import type { SessionEvent } from "./lifecycle.ts";

const SHOWS = /^(cat|head|tail|nl|less|more|bat|type|get-content|gc)$/i;
const TOKEN = /&&|\|\||[|;\n]|(?:[^\s'"|;&]|'[^']*'|"[^"]*")+/g;
const MOST_FILES = 50;

const shows = ([program = "", first]: readonly string[]): boolean =>
  SHOWS.test(program) || (program === "sed" && first === "-n");

/** Paths that may be those of the files shown. Some of them are other arguments, and name no file. */
function namesShownBy(line: string, cwd: string): string[] {
  const pipelines: string[][][] = [[[]]];
  // What follows a here-document's start is text.
  for (const token of line.split("<<")[0]?.match(TOKEN) ?? []) {
    if (token === "|") pipelines.at(-1)?.push([]);
    else if (/^(&&|\|\||;|\n)$/.test(token)) pipelines.push([[]]);
    else pipelines.at(-1)?.at(-1)?.push(token.replace(/['"]/g, ""));
  }
  let folder = cwd;
  return pipelines.flatMap((stages) => {
    const [program, ...args] = stages[0] ?? [];
    if (program === "cd") folder = path.resolve(folder, args[0] ?? "");
    const reachesModel = stages.every(shows) && !stages.flat().some((word) => /^1?>/.test(word));
    return reachesModel ? args.flatMap((word) => (word.startsWith("-") ? [] : path.resolve(folder, word))) : [];
  });
}

export function noteShown({ event: { type, call, reads }, contexts, scope, session }: SessionEvent): void {
  const line = call?.kind === "shell" ? call.command : "";
  // The version from before a call is the one shown, unless git has brought in another on the way.
  if (type === "after-call" && !/\b(pull|merge|rebase|checkout|switch|reset|sync)\b/.test(line)) return;
  const names = reads?.map((name) => path.resolve(contexts.cwd, name)) ?? namesShownBy(line, contexts.cwd);
  const noted = names.slice(0, MOST_FILES).flatMap((name): Read[] => {
    const file = lstat(name) && canonical(name);
    const stats = file ? lstat(file) : undefined;
    const tree = file && stats?.isFile() ? treeAt(file, scope.runtime.env) : undefined;
    if (!file || !stats || !tree) return [];
    const version = {
      changedAt: Math.round(stats.ctimeMs),
      size: stats.size,
      head: headOf(scope.runtime, tree).commit,
    };
    return [{ root: tree.root, path: relativeTo(tree.root, file), ...version, turn: session.turn ?? 0 }];
  });
  if (noted.length > 0) noteReads(scope, session.id, noted);
}
