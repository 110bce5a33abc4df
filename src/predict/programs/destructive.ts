// The last resort for text that cannot be followed: a search for the names of destructive commands.
import { unique } from "../../system/collections.ts";
import type { Reach } from "../effect.ts";
import { VERBS } from "../git/verbs/table.ts";

const verbs = (source: string): RegExp => new RegExp(`(?<![\\w.-])(?:${source})(?![\\w.-])`, "i");

const FILE_VERBS = verbs(
  "rm|rmdir|unlink|mv|shred|truncate|rimraf|del|erase|rd|ri|-delete|--delete|(?:remove|move|rename)-item|(?:set|clear)-content",
);

const DOT_NET_VERBS = /(::|\.)(Delete|Move|MoveTo)\(/i;

export const isDestructiveProgram = (program: string): boolean => FILE_VERBS.test(program);

/** What the destructive verbs in a text could harm. Empty when it holds none. */
export function reachOf(text: string): Reach {
  const files: Reach = FILE_VERBS.test(text) || DOT_NET_VERBS.test(text) ? ["tracked", "untracked", "trees"] : [];
  // Git's verbs count only beside the word git, or in a form that shows git behind an expansion.
  if (!/git(?![a-z])|--hard|checkout +--|clean +-\w*f/i.test(text)) return files;
  const byGit = Object.entries(VERBS).flatMap(([name, { destroys, dropsCommitsAs }]): Reach => {
    if (dropsCommitsAs) return verbs(dropsCommitsAs).test(text) ? ["commits"] : [];
    return destroys && verbs(name.replace(" ", " +")).test(text) ? destroys : [];
  });
  return unique([...files, ...byGit]);
}
