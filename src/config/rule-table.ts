// The one table of rules: the guard, the config's schema and docs/rules.md all read it.

export const LEVELS = ["off", "warn", "ask", "block"] as const;
export type Level = (typeof LEVELS)[number];

export const PRESETS = ["default", "strict", "observe"] as const;
export type Preset = (typeof PRESETS)[number];

interface RuleEntry {
  readonly default: Level;
  readonly strict: Level;
  /** Completes "Fires when a call would …". */
  readonly fires: string;
}

const rule = (byDefault: Level, strict: Level, fires: string): RuleEntry => ({ default: byDefault, strict, fires });

export const RULES = {
  "discard-peer-work": rule(
    "block",
    "block",
    "destroy, stash, move or unstage what a peer has not committed, or rewrite a file without the peer's lines",
  ),
  "discard-unowned-work": rule(
    "ask",
    "block",
    "destroy unowned work without naming it, delete git's files with unowned commits that no remote has, or revert a file whose changes are the caller's only in part",
  ),
  "touch-unowned-work": rule(
    "warn",
    "ask",
    "destroy an unowned file that it names, stash, pop, stage or commit unowned work, or drop unowned commits",
  ),
  "take-peer-work": rule("block", "block", "stage or commit a peer's changes"),
  "stale-write": rule("block", "block", "rewrite a whole file without lines that came after the caller last saw it"),
  "stale-commit": rule(
    "block",
    "block",
    "commit files that lag behind HEAD, as after `reset --soft` to a ref that has moved, which undoes somebody else's commits",
  ),
  "move-head": rule(
    "block",
    "block",
    "switch, detach, rebase, bisect or stop in a conflict in a tree where a peer works",
  ),
  "drop-peer-commits": rule(
    "block",
    "block",
    "rewrite or drop a peer's commits, here or on a remote, or move the branch that a peer has checked out",
  ),
  "peer-stash": rule("block", "block", "pop or drop a peer's stash entry, or an unowned one while there are peers"),
  "push-peer-commits": rule("warn", "block", "publish commits that their owner has not pushed"),
  "remove-tree": rule(
    "block",
    "block",
    "remove, move, prune or unlock a tree where a peer works, or remove one that holds others' work",
  ),
  "delete-outside": rule(
    "ask",
    "block",
    "delete a folder, or more than three files, that lie in no repository and that the caller did not make. Temporary and cache folders are free",
  ),
  "kill-peer-process": rule("block", "block", "end a peer's client, or a process that a peer started"),
  "kill-unowned-process": rule("ask", "block", "end a process of yours that stands in the repository"),
  "other-tree-port": rule("warn", "warn", "use a local port that another tree of the repository serves"),
  "in-flight": rule(
    "block",
    "block",
    "change HEAD, the index or tracked files with git during somebody else's stopped rebase, merge, cherry-pick, revert, am or bisect. The way out stays open unless a peer is still at it",
  ),
  "leave-tree": rule("block", "block", "write from an isolated home into another tree that the caller did not make"),
  "enter-tree": rule("warn", "warn", "write into an isolated tree that is not the caller's"),
  "same-file": rule(
    "warn",
    "warn",
    "edit a file that a peer has changed in this tree, or make it conflict with a peer's in another",
  ),
  "one-writer": rule("warn", "block", "edit in a tree and on a branch where an earlier session is writing"),
  "claimed-path": rule("warn", "warn", "edit a path that somebody else has claimed"),
  "branch-intent": rule(
    "warn",
    "warn",
    "write in the primary tree on another branch than the one that the session declared",
  ),
  "protected-branch": rule("off", "block", "edit a file whose own tree is on a protected branch"),
  "primary-tree": rule("off", "warn", "commit, push or make a branch in the primary tree while there are linked trees"),
  "risky-verb": rule(
    "off",
    "block",
    "use `reset --hard`, `reset --keep` or `commit --amend` outside an isolated tree; with peers there also any `reset`, `checkout REF`, `switch`, `restore`, `stash`, `clean -f`, `rebase`, `merge`, `push`, `branch -d`, `worktree remove`, `worktree prune` or a broad `add`",
  ),
  unresolved: rule(
    "block",
    "block",
    "run a destructive verb on a target that cannot be worked out, with others' work in reach",
  ),
  "unknown-state": rule(
    "block",
    "block",
    "run a destructive verb while the records are damaged or after the time for judging ran out. With a peer there, any call that could not be judged in time",
  ),
  tamper: rule(
    "ask",
    "ask",
    "delete cotenant's state, change its config or its hooks, or use it on others' work or in their name",
  ),
} as const;

export type RuleName = keyof typeof RULES;

export const RULE_NAMES = Object.keys(RULES) as RuleName[];

export function presetLevel(name: RuleName, preset: Preset): Level {
  if (preset !== "observe") return RULES[name][preset];
  return RULES[name].default === "off" ? "off" : "warn";
}
