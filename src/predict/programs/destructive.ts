// The last resort for text that cannot be followed: which verbs does it hold?
import { unique } from "../../system/collections.ts";
import type { Unresolved } from "../effect.ts";

type Reach = Unresolved["reach"];

const verbs = (source: string): RegExp => new RegExp(`(?<![\\w.-])(?:${source})(?![\\w.-])`, "i");

const FILE_VERBS = verbs(
  "rm|rmdir|unlink|mv|shred|truncate|rimraf|del|erase|rd|ri|-delete|--delete|(?:remove|move|rename)-item|(?:set|clear)-content",
);

const DOT_NET_VERBS = /(::|\.)(Delete|Move|MoveTo)\(/i;

/** These count only beside the word git, or after an expansion that may stand for it. */
const GIT_VERBS: readonly (readonly [RegExp, Reach])[] = [
  [verbs("checkout|checkout-index|restore|switch|read-tree|apply"), ["tracked"]],
  [verbs("reset|rebase"), ["tracked", "commits"]],
  [verbs("clean"), ["untracked"]],
  [verbs("stash"), ["tracked", "untracked", "stash"]],
  [verbs("--amend|--force|--force-with-lease|update-ref|filter-branch|branch +-[dfm]"), ["commits"]],
  [verbs("worktree +(?:remove|move|prune)"), ["trees"]],
];

/** What the destructive verbs in a text could harm. Empty when it holds none. */
export function reachOf(text: string): Reach {
  const files: Reach = FILE_VERBS.test(text) || DOT_NET_VERBS.test(text) ? ["tracked", "untracked", "trees"] : [];
  const maybeGit = /git(?![a-z])|--hard|checkout +--|clean +-\w*f/i.test(text);
  return unique([...files, ...GIT_VERBS.flatMap(([verb, reach]) => (maybeGit && verb.test(text) ? reach : []))]);
}
