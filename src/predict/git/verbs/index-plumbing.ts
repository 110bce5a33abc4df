// read-tree, checkout-index, update-index and merge-file.
import { type Word, wordOf } from "../../shell/words.ts";
import { ABSENT, exists, ofEntry } from "../../world/version.ts";
import { setIndex, stageFiles, writeFiles } from "../files.ts";
import { inTree, type Pathspec, pathsIn, pathspecOf } from "../pathspec.ts";
import { filesOrHead } from "../revisions.ts";
import type { GitRun, Verb } from "../run.ts";
import { threeWay } from "../three-way.ts";
import { checked, forceTo, indexDiffering, planSwitch } from "../unpack.ts";

export const readTree: Verb = {
  options: `reset index-output= empty v,verbose m trivial aggressive prefix= u exclude-per-directory= i n,dry-run
    no-sparse-checkout debug-unpack recurse-submodules? q,quiet`,
  reach: ["tracked"],
  readOnly: (args) => args.has("dry-run"),
  run(git) {
    const { args, checkout, history } = git;
    if (args.has("u") && !args.has("m", "reset", "prefix")) git.refuse();
    if (args.has("index-output", "prefix")) return git.loseTrack();
    const trees = args.operands.map((word) => filesOrHead(git, word));
    const [first = history.filesOf(undefined), second, third] = trees;
    const target = second && third ? threeWay(git, first, second, third).files : (second ?? first);
    if (args.has("reset") && args.has("u")) return forceTo(git, target);
    if (!args.has("m")) return setIndex(git, target.versions(indexDiffering(git, target)));
    git.refuseIf(checkout.hasConflicts);
    const plan = planSwitch(git, second ? (third ? second : first) : checkout.index.files, target);
    // Untracked files are in the way only when files are written.
    const blocked = plan.blocked.filter((file) => args.has("u") || checkout.isTracked(file));
    const changes = args.has("i") ? plan.changes : checked(git, { ...plan, blocked });
    if (args.has("u")) writeFiles(git, changes);
    setIndex(git, changes);
    if (third) git.loseTrack();
  },
};

/** These commands take plain paths, not patterns. */
function plainPaths(git: GitRun): Pathspec {
  const { args } = git;
  const words: Word[] = [...args.operands, ...(args.has("stdin") ? pathsIn(git.input(), args.has("z")) : [])];
  const literal = words.map((word) => (word.known ? { ...word, text: `:(literal)${word.text}` } : word));
  return pathspecOf(git, literal, true);
}

const namedIn = (pathspec: Pathspec): string[] =>
  pathspec.included.flatMap(({ pattern, word }) => (word.known ? [pattern] : []));

export const checkoutIndex: Verb = {
  options: "a,all f,force ignore-skip-worktree-bits q,quiet n,no-create u,index z stdin temp prefix= stage=",
  reach: ["tracked"],
  run(git) {
    const { args, checkout } = git;
    if (args.has("temp", "prefix")) return git.opaque();
    const pathspec = args.has("all") ? pathspecOf(git, [wordOf(".")]) : plainPaths(git);
    const named = new Set(namedIn(pathspec));
    const modified = checkout.unstaged().filter((file) => (args.has("all") ? pathspec.matches(file) : named.has(file)));
    const written = modified.filter((file) =>
      exists(checkout.file(file)) ? args.has("force") : !args.has("no-create"),
    );
    const { files, conflicted, intended } = checkout.index;
    const plain = written.filter((file) => !conflicted.has(file) && !intended.has(file));
    const special = written.filter((file) => intended.has(file) || (conflicted.has(file) && args.has("stage")));
    const changes = files.versions(plain);
    for (const file of special) changes.set(file, git.world.newVersion());
    git.doubt();
    writeFiles(git, changes, { pathspec });
  },
};

export const updateIndex: Verb = {
  options: `q ignore-submodules add replace remove unmerged refresh really-refresh cacheinfo= chmod= assume-unchanged
    skip-worktree ignore-skip-worktree-entries info-only force-remove z stdin index-info unresolve g,again
    ignore-missing verbose clear-resolve-undo index-version= show-index-version split-index untracked-cache
    test-untracked-cache force-untracked-cache force-write-index fsmonitor fsmonitor-valid`,
  reach: ["tracked"],
  run(git) {
    const { args, checkout } = git;
    git.doubt();
    const setsMarks = ["assume-unchanged", "skip-worktree", "fsmonitor-valid"].some(
      (name) => args.flag(name) !== undefined,
    );
    if (setsMarks || args.has("unresolve")) return git.loseTrack();
    if (args.has("index-info"))
      return checkout.usesOtherIndex
        ? git.loseTrack()
        : git.unresolved("which entries git update-index reads from its input");
    if (args.has("cacheinfo")) return setEntries(git);
    const pathspec = plainPaths(git);
    if (args.has("force-remove"))
      return setIndex(git, new Map(namedIn(pathspec).map((file) => [file, ABSENT])), pathspec);
    const files = args.has("again") ? pathspec.select(checkout.staged()) : namedIn(pathspec);
    checkout.load(files);
    const isAllowed = (file: string): boolean =>
      exists(checkout.file(file)) ? checkout.isTracked(file) || args.has("add") : args.has("remove");
    git.refuseIf(!files.every(isAllowed));
    const modified = files.filter((file) => checkout.isModified(file));
    stageFiles(git, modified, pathspec);
    if (!args.has("chmod")) return;
    git.use.changesCheckout = true;
    git.loseTrack();
  },
};

/** `--cacheinfo MODE,ID,PATH`, or the same as three words. */
function setEntries(git: GitRun): void {
  const { args, repository, world } = git;
  for (const word of args.values("cacheinfo")) {
    const parts = word.text.includes(",") ? word.text.split(",") : [word, ...args.operands].map(({ text }) => text);
    const [mode = "", blob = "", ...rest] = parts;
    const sure = [word, ...args.operands].every((each) => each.known);
    const file = sure || !/[$`]/.test(rest.join()) ? inTree(git, rest.join(",").replace(/"$/, ""), "") : undefined;
    if (file)
      setIndex(git, new Map([[file, sure ? ofEntry(repository.commonDir, { mode, blob }) : world.newVersion()]]));
    else if (!git.checkout.usesOtherIndex) git.unresolved(word);
  }
}

export const mergeFile: Verb = {
  options: "p,stdout object-id diff3 zdiff3 ours theirs union diff-algorithm= marker-size= q,quiet L=",
  reach: ["tracked", "untracked"],
  anywhere: true,
  readOnly: (args) => args.has("stdout"),
  run(git) {
    const [word = git.refuse()] = git.args.operands;
    const file = git.setup.pathOf(word);
    git.doubt();
    if (git.args.has("object-id")) return;
    if (!file) git.unresolved(word);
    else if (git.args.has("theirs")) git.world.replace(file, true);
    else git.world.edit(file);
  },
};
