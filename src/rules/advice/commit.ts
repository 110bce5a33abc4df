// The same staging or commit, of the caller's work alone.
import { isInDoubt } from "../../ownership/owner.ts";
import type { Step, Work } from "../../predict/effect.ts";
import { uniqueBy } from "../../system/collections.ts";
import type { Tree } from "../../system/git/trees.ts";
import { relativeTo } from "../../system/paths.ts";
import { shellWord } from "../../system/text.ts";
import { type Act, effectsOf, type Facts } from "../facts.ts";
import { isPeer } from "../rule.ts";
import { isMidway } from "./own-tree.ts";
import { noteOnTangled, onPaths, type Share, shareOf } from "./own-work.ts";
import {
  type Argv,
  type Command,
  commandIn,
  isPlainGit,
  noting,
  optionsWithout,
  type Remedies,
  type Remedy,
  replacing,
  together,
  usesOnly,
} from "./remedy.ts";

/** With `asNew`, an amend becomes a commit of its own. */
export function ownPartOfCommit({ step }: Act, facts: Facts, asNew = false): Remedies {
  const { steps } = facts;
  const sameCommand = steps.find(({ command }) => command?.typed?.offset === step.command?.typed?.offset) ?? step;
  const from = steps.indexOf(step.command?.inScript?.isInHook ? sameCommand : step);
  const commit = steps.slice(from).find(({ git, command }) => git?.verb === "commit" && !command?.inScript);
  const tree = (commit ?? step).git?.tree;
  if (!tree) return [];
  const between = steps.slice(from, commit && steps.indexOf(commit));
  const stages = effectsOf(facts, "stage").filter(
    (effect) => between.includes(effect.step) && !effect.step.command?.inScript,
  );
  const adds = uniqueBy(
    stages.map((effect) => effect.step),
    ({ command }) => command?.typed?.offset,
  );
  const staging = together(
    ...adds.map((add) => {
      const works = stages.filter((effect) => effect.step.command?.typed?.offset === add.command?.typed?.offset);
      return ownStaging(
        add,
        tree,
        works.map(({ work }) => work),
        facts,
      );
    }),
  );
  if (!commit) return [staging];
  const made = effectsOf(facts, "commit").filter((effect) => effect.step === commit);
  const taken = [...made.flatMap(({ work }) => work), ...stages.map(({ work }) => work)];
  const isRead = between.some(({ git, command }) => command?.program === "git" && !git);
  const unstaged = isRead ? staging : together(...adds.map((add) => replacing(add)));
  const words = messageWords(commit, asNew);
  const own = shareOf(pathsOf(taken), "commit", facts);
  const byPaths = ["git", "commit", ...optionsWithout(commit, "all", "include", "only", ...(asNew ? ["amend"] : []))];
  const isSpelled = isPlainGit(commit) && !commit.git?.options.get("file")?.includes("-");
  const isEmptyAmend = !asNew && commit.git?.options.has("amend") && own.whole.length + own.shared.length === 0;
  if (isEmptyAmend) {
    const reworded = words && replacing(commit, commandIn(tree, commit, facts, ["git", "commit", "--only", ...words]));
    return [together(unstaged, reworded)];
  }
  return [
    words && together(unstaged, ownCommit(commit, tree, words, taken, facts)),
    adds.length > 0 && !asNew ? staging : undefined,
    isSpelled && own.shared.length === 0
      ? together(staging, noting(replacing(commit, onPaths(commit, facts, byPaths, own.whole)), noteOnTangled(own)))
      : undefined,
  ];
}

const pathsOf = (works: readonly Work[]): Work[] =>
  uniqueBy(works, ({ path }) => path).map((work) => ({ ...work, layer: "file" }));

function ownStaging(step: Step, tree: Tree, works: readonly Work[], facts: Facts): Remedy | undefined {
  const share = shareOf(pathsOf(works), "commit", facts);
  const written = writtenBefore(step, tree, works, facts);
  const byGit = onPaths(step, facts, ["git", "add"], [...share.whole, ...written, ...generated(works, facts)]);
  if (share.whole.length + share.shared.length + written.length === 0)
    return noting(replacing(step), noteOnTangled(share));
  const command =
    share.shared.length === 0 && byGit ? byGit : onOwnWork(step, tree, ["cotenant", "stage"], works, facts);
  return noting(replacing(step, command), noteOnTangled(share));
}

function ownCommit(step: Step, tree: Tree, words: Argv, taken: readonly Work[], facts: Facts): Remedy | undefined {
  if (isMidway(facts, tree)) return undefined;
  const wanted = shareOf(pathsOf(taken), "commit", facts);
  const isNoneWanted = wanted.whole.length + wanted.shared.length + wanted.tangled.length === 0;
  if (isNoneWanted && taken.length > 0) return undefined;
  const command = onOwnWork(
    step,
    tree,
    ["cotenant", "commit", ...words],
    isNoneWanted ? facts.work.dirtyIn(tree) : taken,
    facts,
  );
  return noting(replacing(step, command), noteOnTangled(wanted), noteOnSharing(wanted, facts));
}

function noteOnSharing({ tangled }: Share, { work }: Facts): string | false {
  const name = tangled.flatMap((each) => work.ownersOf(each)).find(isPeer)?.session?.name;
  return (
    name !== undefined &&
    `If its owner agrees, \`cotenant commit --with ${shellWord(name)}\` commits that for both of you.`
  );
}

/** One of cotenant's commands that take the caller's lines. It needs no paths where it is to take all of them. */
function onOwnWork(step: Step, tree: Tree, start: Argv, works: readonly Work[], facts: Facts): Command | undefined {
  const all = shareOf(pathsOf(facts.work.dirtyIn(tree)), "commit", facts);
  const wanted = [...all.whole, ...all.shared].filter((work) => works.some(({ path }) => path === work.path));
  const written = writtenBefore(step, tree, works, facts);
  if (wanted.length + written.length === 0) return undefined;
  if (wanted.length === all.whole.length + all.shared.length && all.tangled.length === 0)
    return commandIn(tree, step, facts, start);
  // Naming a file would take its lines that are in doubt as well.
  const sure = wanted.filter((work) => !facts.work.ownersOf(work).some(isInDoubt));
  return onPaths(step, facts, start, [...sure, ...written, ...generated(works, facts)]);
}

/** The files that the line itself writes before a step, and that the step would take. They are no work yet. */
function writtenBefore(step: Step, tree: Tree, taken: readonly Work[], facts: Facts): Work[] {
  const earlier = step.git?.namesFiles ? [] : facts.steps.slice(0, facts.steps.indexOf(step));
  return effectsOf(facts, "write")
    .filter(
      (write) => write.tree?.root === tree.root && !write.folder && !write.step.git && earlier.includes(write.step),
    )
    .map(({ file }): Work => ({ tree, path: relativeTo(tree.root, file), layer: "file" }))
    .filter(({ path }) => !facts.work.ignored(tree, path) && !taken.some((work) => work.path === path));
}

/** A lockfile belongs to nobody, and goes with a caller that has changed it. */
const generated = (works: readonly Work[], { work: facts }: Facts): Work[] =>
  works.filter((work) => facts.ownersOf(work).length === 0 && facts.isChangedByCaller(work));

/** The options with which `cotenant commit` makes the same commit. Undefined if there are none. */
function messageWords(step: Step, asNew: boolean): Argv | undefined {
  const { git, command } = step;
  if (!git || !isPlainGit(step) || !usesOnly(step, "message file amend no-verify quiet verbose all only include"))
    return undefined;
  const [file] = git.options.get("file") ?? [];
  if (file === "-" && !command?.stdin?.known) return undefined;
  const texts = file === "-" ? [command?.stdin?.text.trimEnd() ?? ""] : (git.options.get("message") ?? []);
  const message = file !== undefined && file !== "-" ? ["-F", file] : texts.flatMap((text) => ["-m", text]);
  const amends = git.options.has("amend") && !asNew;
  if (message.length === 0 && !amends) return undefined;
  const flags = [...(amends ? ["--amend"] : []), ...(git.options.has("no-verify") ? ["--no-verify"] : [])];
  return [...flags, ...(message.length > 0 ? message : ["--no-edit"])];
}
