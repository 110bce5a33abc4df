// Every git command that cotenant knows, a row each. Git lets no alias take the name of one.

import type { GitUse, Reach } from "../../effect.ts";
import { Args } from "../../shell/options.ts";
import type { Word } from "../../shell/words.ts";
import type { Verb } from "../run.ts";
import { am } from "./am.ts";
import { apply } from "./apply.ts";
import { archive } from "./archive.ts";
import { bisect } from "./bisect.ts";
import { branch, tag } from "./branch.ts";
import { clean } from "./clean.ts";
import { commit } from "./commit.ts";
import { config, remote } from "./config.ts";
import { fetch } from "./fetch.ts";
import { checkoutIndex, mergeFile, readTree, updateIndex } from "./index-plumbing.ts";
import { clone, init } from "./init-clone.ts";
import { merge } from "./merge.ts";
import { diffing, harmless, reading, refused, unforeseeable } from "./others.ts";
import { cherryPick, revert } from "./pick.ts";
import { pull } from "./pull.ts";
import { push } from "./push.ts";
import * as readers from "./reading.ts";
import { rebase } from "./rebase.ts";
import { reflogVerbs, refsVerbs, symbolicRef, updateRef } from "./ref-plumbing.ts";
import { reset } from "./reset.ts";
import { checkoutVerb, restore } from "./restore.ts";
import { filterBranch, filterRepo, history, replay } from "./rewriting.ts";
import { sparseCheckout } from "./sparse-checkout.ts";
import { add, mv, rm } from "./staging.ts";
import { stashVerbs } from "./stash.ts";
import { submoduleVerbs } from "./submodule.ts";
import { switchVerb } from "./switch.ts";
import { worktreeVerbs } from "./worktree.ts";

/** A command's model, and all that the rest of cotenant needs to know about the command. */
export interface VerbRow extends Pick<GitUse, "commits" | "stashes" | "mayStop"> {
  /** A function, so that the hook loads only the model that a call needs. */
  readonly model: () => Verb;
  /** The command has subcommands, and this is the default. `model` then stands for those with no row. */
  readonly subcommand?: string;
  /** What the command is taken to harm when only its spelling can be judged. This makes a step `destructive`. */
  readonly destroys?: Reach;
  /** For a command that is not destructive as such: a regular expression for the spellings that drop commits. */
  readonly dropsCommitsAs?: string;
  /** It changes no ref, index or file of a repository that exists. */
  readonly harmless?: boolean;
  readonly movesOnlyHead?: (use: GitUse) => boolean;
  readonly risky?: (use: GitUse) => GitUse["risky"];
}

/** The same row for several commands. With `parent`, they are its subcommands. */
const alike = (names: string, row: VerbRow, parent = ""): Record<string, VerbRow> =>
  Object.fromEntries(names.split(/\s+/).map((name) => [`${parent} ${name}`.trim(), row]));

const has = ({ options }: GitUse, ...names: string[]): boolean => names.some((name) => options.has(name));
const always = (): boolean => true;
const withPeers = (): GitUse["risky"] => "with-peers";
const withPeersIf = (isRisky: boolean): GitUse["risky"] => (isRisky ? "with-peers" : undefined);

const READING: VerbRow = { model: () => reading };
const HARMLESS: VerbRow = { model: () => harmless, harmless: true };
const UNFORESEEABLE: VerbRow = { model: () => unforeseeable };
const MERGING = { commits: true, mayStop: true };
const STASHING = { destroys: ["tracked", "untracked", "stash"], risky: withPeers } as const;

export const VERBS: Readonly<Record<string, VerbRow>> = {
  ...alike(
    `ls-remote cat-file blame annotate describe shortlog show-branch name-rev check-ignore check-attr check-mailmap
    check-ref-format count-objects cherry var version help verify-commit verify-tag verify-pack patch-id stripspace
    column fast-export get-tar-commit-id request-pull show-index fmt-merge-msg last-modified repo diff-pairs
    format-rev url-parse`,
    READING,
  ),
  ...alike("whatchanged range-diff", { model: () => diffing }),
  ...alike(
    `gc prune prune-packed repack pack-refs pack-objects unpack-objects index-pack maintenance commit-graph
    multi-pack-index fsck hash-object write-tree commit-tree mktree mktag merge-tree replace update-server-info
    backfill credential`,
    HARMLESS,
  ),
  ...alike(
    "mergetool difftool bundle rerere interpret-trailers hook for-each-repo fast-import send-email merge-index",
    UNFORESEEABLE,
  ),

  diff: { model: () => readers.diff },
  "diff-files": { model: () => readers.diffPlumbing },
  "diff-index": { model: () => readers.diffPlumbing },
  "diff-tree": { model: () => readers.diffTree },
  "for-each-ref": { model: () => readers.forEachRef },
  "format-patch": { model: () => readers.formatPatch },
  grep: { model: () => readers.grep },
  log: { model: () => readers.log },
  "ls-files": { model: () => readers.lsFiles },
  "ls-tree": { model: () => readers.lsTree },
  "merge-base": { model: () => readers.mergeBase },
  "rev-list": { model: () => readers.revList },
  "rev-parse": { model: () => readers.revParse },
  show: { model: () => readers.show },
  "show-ref": { model: () => readers.showRef },
  status: { model: () => readers.status },

  add: { model: () => add, risky: (use) => withPeersIf(!use.namesFiles) },
  am: { model: () => am, ...MERGING },
  apply: { model: () => apply, destroys: ["tracked"] },
  archive: { model: () => archive },
  bisect: { model: () => bisect },
  branch: {
    model: () => branch,
    dropsCommitsAs: "branch +-[dfm]",
    risky: (use) => withPeersIf(has(use, "delete", "D")),
  },
  checkout: {
    model: () => checkoutVerb,
    destroys: ["tracked"],
    movesOnlyHead: (use) => !has(use, "B"),
    risky: (use) =>
      withPeersIf(use.revisions.length > 0 || has(use, "b", "B", "orphan", "detach", "force") || !use.namesFiles),
  },
  "checkout-index": { model: () => checkoutIndex, destroys: ["tracked"] },
  "cherry-pick": { model: () => cherryPick, ...MERGING },
  clean: { model: () => clean, destroys: ["untracked"], risky: (use) => withPeersIf(has(use, "force")) },
  clone: { model: () => clone, harmless: true },
  commit: {
    model: () => commit,
    commits: true,
    dropsCommitsAs: "--amend",
    movesOnlyHead: always,
    risky: (use) => (has(use, "amend") ? "always" : undefined),
  },
  config: { model: () => config },
  fetch: { model: () => fetch },
  "filter-branch": { model: () => filterBranch, destroys: ["commits"] },
  "filter-repo": { model: () => filterRepo, destroys: ["tracked", "commits", "stash"] },
  history: { model: () => history, commits: true, dropsCommitsAs: "history +(drop|fixup|reword|split)" },
  init: { model: () => init, harmless: true },
  merge: { model: () => merge, ...MERGING, movesOnlyHead: always, risky: withPeers },
  "merge-file": { model: () => mergeFile },
  mv: { model: () => mv, destroys: ["tracked", "untracked"] },
  pull: { model: () => pull, ...MERGING, movesOnlyHead: always },
  push: { model: () => push, dropsCommitsAs: "--force|--force-with-lease", risky: withPeers },
  "read-tree": { model: () => readTree, destroys: ["tracked"] },
  rebase: {
    model: () => rebase,
    ...MERGING,
    destroys: ["tracked", "commits"],
    movesOnlyHead: (use) => use.revisions.length < 2 && !has(use, "update-refs"),
    risky: withPeers,
  },
  remote: { model: () => remote },
  replay: { model: () => replay },
  reset: {
    model: () => reset,
    destroys: ["tracked", "commits"],
    movesOnlyHead: always,
    risky: (use) => (has(use, "hard", "keep") ? "always" : "with-peers"),
  },
  restore: { model: () => restore, destroys: ["tracked"], risky: withPeers },
  revert: { model: () => revert, ...MERGING },
  rm: { model: () => rm, destroys: ["tracked"] },
  "sparse-checkout": { model: () => sparseCheckout },
  switch: {
    model: () => switchVerb,
    destroys: ["tracked"],
    movesOnlyHead: (use) => !has(use, "force-create"),
    risky: withPeers,
  },
  "symbolic-ref": { model: () => symbolicRef },
  tag: { model: () => tag },
  "update-index": { model: () => updateIndex },
  "update-ref": { model: () => updateRef, destroys: ["commits"] },

  notes: { ...HARMLESS, subcommand: "list" },
  ...alike("list show get-ref", READING, "notes"),

  reflog: { ...READING, subcommand: "show" },
  "reflog delete": { model: () => reflogVerbs.delete },
  "reflog drop": { model: () => reflogVerbs.drop },
  "reflog expire": { model: () => reflogVerbs.expire },
  "reflog write": UNFORESEEABLE,

  refs: { ...UNFORESEEABLE, subcommand: "" },
  "refs create": { model: () => refsVerbs.create },
  "refs delete": { model: () => refsVerbs.delete, destroys: ["commits"] },
  "refs list": { model: () => readers.forEachRef },
  "refs rename": { model: () => refsVerbs.rename, destroys: ["commits"] },
  "refs update": { model: () => updateRef, destroys: ["commits"] },
  ...alike("exists verify", READING, "refs"),
  ...alike("migrate optimize", HARMLESS, "refs"),

  stash: { model: () => refused, subcommand: "push", ...STASHING, stashes: true },
  "stash apply": { model: () => stashVerbs.apply, ...STASHING },
  "stash branch": { model: () => stashVerbs.branch, ...STASHING },
  "stash clear": { model: () => stashVerbs.clear, ...STASHING },
  "stash create": { ...HARMLESS, ...STASHING, risky: undefined },
  "stash drop": { model: () => stashVerbs.drop, ...STASHING },
  "stash pop": { model: () => stashVerbs.pop, ...STASHING },
  "stash push": { model: () => stashVerbs.push, ...STASHING, stashes: true },
  "stash save": { model: () => stashVerbs.save, ...STASHING, stashes: true },
  "stash store": { model: () => stashVerbs.store, ...STASHING, stashes: true },
  ...alike("export import", { ...HARMLESS, ...STASHING }, "stash"),
  "stash list": { model: () => readers.stashList },
  "stash show": { model: () => readers.stashShow },

  submodule: { ...UNFORESEEABLE, subcommand: "status" },
  "submodule deinit": { model: () => submoduleVerbs.deinit },
  "submodule foreach": { model: () => submoduleVerbs.foreach },
  "submodule update": { model: () => submoduleVerbs.update },
  ...alike("status summary", READING, "submodule"),

  worktree: { model: () => refused, subcommand: "" },
  "worktree add": { model: () => worktreeVerbs.add },
  "worktree list": { model: () => readers.worktreeList },
  "worktree lock": { model: () => worktreeVerbs.lock },
  "worktree move": { model: () => worktreeVerbs.move, destroys: ["trees"] },
  "worktree prune": { model: () => worktreeVerbs.prune, destroys: ["trees"], risky: withPeers },
  "worktree remove": { model: () => worktreeVerbs.remove, destroys: ["trees"], risky: withPeers },
  "worktree repair": HARMLESS,
  "worktree unlock": { model: () => worktreeVerbs.unlock },
};

const SYNONYMS = new Map([
  ["stage", "add"],
  ["init-db", "init"],
]);

export const COMMANDS: readonly string[] = Object.keys(VERBS).filter((name) => !name.includes(" "));

export interface VerbMatch {
  /** With its subcommand. */
  readonly name: string;
  readonly row: VerbRow;
  readonly verb: Verb;
  /** The arguments after the name. */
  readonly words: readonly Word[];
}

export function verbFor(spelled: string, words: readonly Word[]): VerbMatch | undefined {
  const name = SYNONYMS.get(spelled) ?? spelled;
  const row = COMMANDS.includes(name) ? VERBS[name] : undefined;
  if (row?.subcommand === undefined) return row && { name, row, verb: row.model(), words };
  const [first, ...rest] =
    name === "submodule" ? words.filter(({ text }, index) => index > 0 || !/^(-q|--quiet)$/.test(text)) : words;
  if (first && !first.known && !first.prefix?.startsWith("-")) {
    const reach: Reach = ["tracked", "untracked", "stash", "trees"];
    return { name, row, words: [], verb: { reach, run: (git) => git.unresolved(first) } };
  }
  const implied = !first || first.text.startsWith("-") || !first.known;
  const fullName = `${name} ${implied ? row.subcommand : first.text}`;
  const subrow = VERBS[fullName] ?? row;
  return { name: fullName, row: subrow, verb: subrow.model(), words: implied ? words : rest };
}

export const optionsOf = ({ verb, words }: VerbMatch): Args =>
  new Args(words, verb.options, { git: true, stopAtOperand: verb.runsOperands });
