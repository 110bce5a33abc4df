// The same discard, stash or unstaging, of the caller's work alone.
import type { Step, Work } from "../../predict/effect.ts";
import type { Tree } from "../../system/git/trees.ts";
import { relativeTo } from "../../system/paths.ts";
import { type Act, effectsOf, type Facts } from "../facts.ts";
import { ownTree } from "./own-tree.ts";
import { namesOf, noteOnTangled, onPaths, shareOf } from "./own-work.ts";
import {
  type Command,
  commandIn,
  gitStepsAfter,
  isPlainGit,
  noting,
  optionsWithout,
  type Remedies,
  type Remedy,
  replacing,
  together,
} from "./remedy.ts";
import { syncFor } from "./sync.ts";

export function ownPartOfDiscard({ step }: Act, facts: Facts): Remedies {
  const { git } = step;
  if (git && /^stash (drop|clear)/.test(git.verb)) {
    const stash = facts.steps.slice(0, facts.steps.indexOf(step)).findLast((each) => each.git?.stashes);
    return stash ? ownPartOfDiscard({ step: stash, effects: [] }, facts) : [];
  }
  // A loop or `xargs` makes many steps of one typed command.
  const effects = facts.effects.filter((effect) => isSameCommand(effect.step, step));
  const act = { step, effects };
  const works = effectsOf(act, "discard", "hide").map(({ work }) => work);
  const tree = works[0]?.tree;
  if (!tree) return [];
  const isOthersNew = (work: Work): boolean => isNew(work, facts) && shareOf([work], "undo", facts).whole.length === 0;
  const replaces = effectsOf(act, "write").some(({ how, origin }) => how === "replace" && !origin);
  // A tree of one's own lacks others' new files, so a command that is only about those has nothing to do there.
  const isForNothing = !replaces && !git?.verb.startsWith("stash") && works.every(isOthersNew);
  const elsewhere = isForNothing ? undefined : ownTree(step, tree, facts);
  const hidden = effectsOf(act, "hide")[0]?.how;
  if (hidden === "stash")
    return git?.verb.startsWith("stash") ? ownStash(step, tree, works, facts) : [syncFor(step, facts), elsewhere];
  if (hidden === "move" || !step.command) return [elsewhere];
  if (!git) return [ownRemoval(act, works, facts), elsewhere];
  const { commands, note } = ownDiscard(step, works, facts);
  const here = (...rest: readonly (Command | undefined)[]): Remedy | undefined =>
    noting(replacing(step, ...commands, ...rest), note);
  return [...restOf(act, tree, facts).map((rest) => here(...rest)), elsewhere];
}

const isSameCommand = (a: Step, b: Step): boolean =>
  a === b ||
  (a.command?.typed !== undefined &&
    a.command.typed.offset === b.command?.typed?.offset &&
    a.git?.verb === b.git?.verb);

const isNew = (work: Work, facts: Facts): boolean => Boolean(work.ignored || facts.work.stateOf(work)?.untracked);

function ownStash(step: Step, tree: Tree, works: readonly Work[], facts: Facts): Remedies {
  const share = shareOf(works, "undo", facts);
  const own = share.whole.filter(({ ignored }) => !ignored);
  const later = gitStepsAfter(step, tree, facts);
  const back = later.find(({ git }) => /^stash (pop|apply)$/.test(git?.verb ?? "") && git?.revisions.length === 0);
  const unstashed = together(replacing(step), back ? replacing(back) : {});
  const [joining] = later.filter(({ git }) => git?.verb !== "fetch");
  const sync = joining && syncFor(joining, facts);
  const mixed = [...share.shared, ...share.tangled];
  // With --keep-index, git fails on a path that it does not track.
  const keeping = own.every((work) => isNew(work, facts)) ? ["keep-index"] : [];
  const flags = optionsWithout(step, "all", "patch", "include-untracked", ...keeping);
  const untracked = own.some((work) => isNew(work, facts)) ? ["--include-untracked"] : [];
  const stash = onPaths(step, facts, ["git", "stash", "push", ...flags, ...untracked], own);
  const narrowed =
    own.length === 0
      ? unstashed
      : isPlainGit(step) || step.git?.options.size === 0
        ? replacing(step, stash)
        : undefined;
  const inPlace = together(narrowed, sync ?? {});
  return [
    back && together(unstashed, sync),
    mixed.length === 0 ? noting(inPlace, !sync && "Others' changes stay in the tree meanwhile.") : undefined,
    ownTree(step, tree, facts),
    noting(inPlace, mixed.length > 0 && `Your lines in ${namesOf(mixed)} stay, since others have changed that too.`),
  ];
}

/** Only where all that goes is new files. Deleting committed ones around others' work is a job for another tree. */
function ownRemoval(act: Act, works: readonly Work[], facts: Facts): Remedy | undefined {
  const isOfNew = effectsOf(act, "write").every(
    ({ how, tree, file }) => how === "remove" && !(tree && facts.work.isInHead(tree, relativeTo(tree.root, file))),
  );
  const others = effectsOf(act, "write").filter(({ tree, file, folder }) => {
    const name = tree && relativeTo(tree.root, file);
    return folder && tree && name && !works.some((work) => work.path.startsWith(`${name}/`));
  });
  const share = shareOf(works, "undo", facts);
  const folders = others.flatMap(({ tree, file }): Work[] =>
    tree ? [{ tree, path: relativeTo(tree.root, file), layer: "file" }] : [],
  );
  const command = onPaths(act.step, facts, ["rm", folders.length > 0 ? "-rf" : "-f"], [...share.whole, ...folders]);
  return isOfNew ? noting(replacing(act.step, command), "Others' files there stay.") : undefined;
}

function ownDiscard(
  step: Step,
  works: readonly Work[],
  facts: Facts,
): { commands: (Command | undefined)[]; note: string | false } {
  const { git } = step;
  const share = shareOf(works, "undo", facts);
  const { whole, shared } = share;
  const on = (start: readonly string[], some: readonly Work[]): (Command | undefined)[] =>
    some.length > 0 ? [onPaths(step, facts, start, some)] : [];
  // Before the first commit there is no HEAD for `git restore` to read.
  const isUnborn = git?.tree !== undefined && !facts.history.hasCommit(git.tree);
  if (works.every(({ layer }) => layer === "staged")) {
    const mixed = { ...share, tangled: [...shared, ...share.tangled] };
    return {
      commands: on(isUnborn ? ["git", "reset"] : ["git", "restore", "--staged"], whole),
      note: noteOnTangled(mixed),
    };
  }
  const [untracked, tracked] = [true, false].map((is) => whole.filter((work) => isNew(work, facts) === is));
  const clean = on(["git", "clean", "-f", ...(whole.some(({ ignored }) => ignored) ? ["-x"] : [])], untracked ?? []);
  const source = git?.verb === "checkout" ? git.revisions[0] : git?.options.get("source")?.[0];
  const isFromCommit = source !== undefined && source !== "HEAD" && !git?.changesHead;
  const fromHead = git?.verb === "reset" || works.some(({ layer }) => layer === "staged");
  const restore =
    git?.verb === "rm" || (fromHead && isUnborn)
      ? ["git", "rm", "-f"]
      : [
          "git",
          "restore",
          ...(isFromCommit ? [`--source=${source}`] : []),
          ...(fromHead ? ["--staged", "--worktree"] : []),
        ];
  const name = facts.people.caller?.name;
  const undoes = name !== undefined && shared.length > 0 && !isFromCommit && git?.verb !== "rm";
  const commands = undoes
    ? on(["cotenant", "undo", name, "--yes"], [...(tracked ?? []), ...shared])
    : on(restore, tracked ?? []);
  const left = undoes ? share : { ...share, tangled: [...shared, ...share.tangled] };
  // What is taken from another commit, or removed, also concerns clean files, which no narrower command lists.
  const isWider = (isFromCommit || git?.verb === "rm") && !git?.namesFiles;
  return { commands: isWider ? [undefined] : [...commands, ...clean], note: noteOnTangled(left) };
}

/** The ways to do what the step does besides discarding: getting to another commit or branch. */
function restOf(act: Act, tree: Tree, facts: Facts): (Command | undefined)[][] {
  const { step } = act;
  const [target] = step.git?.revisions ?? [];
  if (!step.git?.changesHead) return [[]];
  if (!isPlainGit(step)) return [];
  const run = (...argv: string[]): Command[] => [commandIn(tree, step, facts, argv)];
  if (step.git.verb !== "reset")
    return [run("git", step.git.verb, ...optionsWithout(step, "force", "discard-changes"), ...step.git.revisions)];
  if (target === undefined) return [[]];
  if (!step.git.options.has("hard")) return [run("git", "reset", "--soft", target)];
  const isForward = effectsOf(act, "drop-commits").length === 0;
  return [run("git", "reset", "--keep", target), ...(isForward ? [run("cotenant", "sync", "--onto", target)] : [])];
}
