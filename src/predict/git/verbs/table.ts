// Every git command that cotenant knows. Git lets no alias take the name of one.
import { each } from "../../shell/table.ts";
import type { Word } from "../../shell/types.ts";
import { ARCHIVING, archiveOf } from "../archive.ts";
import type { Verb } from "../invocation.ts";
import { am } from "./am.ts";
import { apply } from "./apply.ts";
import { bisect } from "./bisect.ts";
import { branch, tag } from "./branch.ts";
import { clean } from "./clean.ts";
import { commit } from "./commit.ts";
import { config, remote } from "./config.ts";
import { fetch } from "./fetch.ts";
import { checkoutIndex, mergeFile, readTree, updateIndex } from "./index-plumbing.ts";
import { clone, init } from "./making.ts";
import { merge } from "./merge.ts";
import { harmless, reading, unforeseeable, writingTo } from "./others.ts";
import { cherryPick, revert } from "./pick.ts";
import { pull } from "./pull.ts";
import { push } from "./push.ts";
import { rebase } from "./rebase.ts";
import { reflogVerbs, symbolicRef, updateRef } from "./ref-plumbing.ts";
import { reset } from "./reset.ts";
import { checkoutVerb, restore } from "./restore.ts";
import { filterBranch, rewriting } from "./rewriting.ts";
import { sparseCheckout } from "./sparse-checkout.ts";
import { add, mv, rm } from "./staging.ts";
import { stashVerbs } from "./stash.ts";
import { submoduleVerbs } from "./submodule.ts";
import { switchVerb } from "./switch.ts";
import { worktreeVerbs } from "./worktree.ts";

/** A command with subcommands. */
interface Family {
  readonly verbs: Readonly<Record<string, Verb>>;
  /** The subcommand that is meant when none is given. */
  readonly usual?: string;
  /** For a subcommand that is not listed. */
  readonly other: Verb;
}

const all = (names: string, verb: Verb): Record<string, Verb> => Object.fromEntries(each(names, verb));
const refused: Verb = { options: "", reach: [], run: (git) => git.refuse() };

const ALIKE: Readonly<Record<string, Verb>> = {
  ...all(
    `status rev-parse merge-base ls-files ls-tree ls-remote cat-file grep blame annotate describe shortlog show-ref
    show-branch for-each-ref name-rev check-ignore check-attr check-mailmap check-ref-format count-objects cherry var
    version help verify-commit verify-tag verify-pack patch-id stripspace column fast-export get-tar-commit-id
    request-pull show-index fmt-merge-msg last-modified repo diff-pairs`,
    reading,
  ),
  ...all(
    "diff log show whatchanged diff-tree diff-index diff-files range-diff rev-list",
    writingTo("output= output-indicator-new= output-indicator-old= output-indicator-context= -S= -G= grep="),
  ),
  ...all(
    `gc prune prune-packed repack pack-refs pack-objects unpack-objects index-pack maintenance commit-graph
    multi-pack-index fsck hash-object write-tree commit-tree mktree mktag merge-tree replace update-server-info
    backfill credential`,
    harmless,
  ),
  ...all(
    `mergetool difftool bundle rerere interpret-trailers hook for-each-repo fast-import send-email
    merge-index`,
    unforeseeable,
  ),
};

/** Functions, so that the hook loads only the verb that it meets. */
const VERBS: Readonly<Record<string, () => Verb>> = {
  add: () => add,
  am: () => am,
  apply: () => apply,
  archive: () => writingTo(ARCHIVING, archiveOf),
  bisect: () => bisect,
  branch: () => branch,
  checkout: () => checkoutVerb,
  "checkout-index": () => checkoutIndex,
  "cherry-pick": () => cherryPick,
  clean: () => clean,
  clone: () => clone,
  commit: () => commit,
  config: () => config,
  fetch: () => fetch,
  "filter-branch": () => filterBranch,
  "filter-repo": () => rewriting(["tracked", "commits", "stash"]),
  "format-patch": () => ({ ...unforeseeable, options: "stdout", readOnly: (args) => args.has("stdout") }),
  history: () => rewriting(["commits"]),
  init: () => init,
  merge: () => merge,
  "merge-file": () => mergeFile,
  mv: () => mv,
  pull: () => pull,
  push: () => push,
  "read-tree": () => readTree,
  rebase: () => rebase,
  remote: () => remote,
  replay: () => rewriting(["commits"]),
  reset: () => reset,
  restore: () => restore,
  revert: () => revert,
  rm: () => rm,
  "sparse-checkout": () => sparseCheckout,
  switch: () => switchVerb,
  "symbolic-ref": () => symbolicRef,
  tag: () => tag,
  "update-index": () => updateIndex,
  "update-ref": () => updateRef,
};

const FAMILIES: Readonly<Record<string, () => Family>> = {
  stash: () => ({
    verbs: { ...stashVerbs, ...all("list show", reading), ...all("create export import", harmless) },
    usual: "push",
    other: refused,
  }),
  worktree: () => ({ verbs: { ...worktreeVerbs, list: reading, repair: harmless }, other: refused }),
  submodule: () => ({
    verbs: { ...submoduleVerbs, ...all("status summary", reading) },
    usual: "status",
    other: unforeseeable,
  }),
  reflog: () => ({ verbs: { ...reflogVerbs, write: unforeseeable }, usual: "show", other: reading }),
  notes: () => ({ verbs: all("list show get-ref", reading), usual: "list", other: harmless }),
};

const SYNONYMS = new Map([
  ["stage", "add"],
  ["init-db", "init"],
]);

export const COMMANDS: readonly string[] = [ALIKE, VERBS, FAMILIES].flatMap(Object.keys);

const entry = <T>(table: Readonly<Record<string, T>>, name: string): T | undefined =>
  Object.hasOwn(table, name) ? table[name] : undefined;

export interface VerbMatch {
  /** With its subcommand. */
  readonly name: string;
  readonly verb: Verb;
  readonly words: readonly Word[];
}

export function verbFor(spelled: string, words: readonly Word[]): VerbMatch | undefined {
  const name = SYNONYMS.get(spelled) ?? spelled;
  const [verb, family] = [entry(ALIKE, name) ?? entry(VERBS, name)?.(), entry(FAMILIES, name)?.()];
  if (!family) return verb && { name, verb, words };
  const [first, ...rest] =
    name === "submodule" ? words.filter(({ text }, index) => index > 0 || !/^(-q|--quiet)$/.test(text)) : words;
  if (first && !first.known && !first.prefix?.startsWith("-")) {
    return {
      name,
      words: [],
      verb: { options: "", reach: ["tracked", "untracked", "stash", "trees"], run: (git) => git.unresolved(first) },
    };
  }
  const implied = !first || first.text.startsWith("-") || !first.known;
  const subcommand = implied ? (family.usual ?? "") : first.text;
  return {
    name: `${name} ${subcommand}`,
    verb: entry(family.verbs, subcommand) ?? family.other,
    words: implied ? words : rest,
  };
}
