// add, rm and mv.

import path from "node:path";
import { isUnder } from "../../../system/paths.ts";
import { areSameFile } from "../../../system/platform/identity.ts";
import { ABSENT, exists, type FileState, isSubmodule } from "../../world/version.ts";
import { discardMaybeLeft, setIndex, stageFiles, writeFiles } from "../files.ts";
import { takenByAnswers } from "../hunks.ts";
import { ignoreTest } from "../ignore.ts";
import { inTree, type Pathspec, type PathspecItem, pathspecOf } from "../pathspec.ts";
import type { GitRun, Verb } from "../run.ts";
import { refuseOver } from "../unpack.ts";

export const FROM_FILE = "pathspec-from-file= pathspec-file-nul";
export const PATCH = "p,patch auto-advance U,unified= inter-hunk-context=";

export const add: Verb = {
  options: `n,dry-run v,verbose i,interactive ${PATCH} e,edit f,force u,update renormalize N,intent-to-add A,all
    ignore-removal refresh ignore-errors ignore-missing sparse chmod= warn-embedded-repo ${FROM_FILE}`,
  reach: ["tracked", "untracked"],
  readOnly: (args) => args.has("dry-run"),
  run(git) {
    const { args, checkout } = git;
    const pathspec = takenByAnswers(git, pathspecOf(git, args.operands), "unstaged");
    const interactive = args.has("interactive", "patch", "edit");
    const trackedOnly = args.has("update", "renormalize", "patch", "edit");
    if (args.has("all") && args.has("update")) git.refuse();
    if (args.has("refresh") || (pathspec.isEmpty && !trackedOnly && !args.has("all", "interactive"))) return;
    // Versions of git differ on whether an untracked path is an error here.
    if (trackedOnly && !pathspec.isEmpty) git.doubt();

    const isIgnored = ignoreTest(git);
    const keepsDeleted = args.has("ignore-removal") || args.flag("all") === false;
    const changed = checkout.unstaged(pathspec);
    const untracked = pathspec.select(checkout.untracked());
    if (!interactive) requireMatches(git, pathspec, [...changed, ...untracked]);
    if (!args.has("force") && namesIgnored(git, pathspec, changed)) git.doubt();
    if (interactive || args.has("chmod", "renormalize") || reachesUnlisted(git, pathspec)) git.loseTrack();

    const added = trackedOnly ? [] : untracked.filter((file) => args.has("force") || !isIgnored(file));
    const updated = changed.filter((file) => !keepsDeleted || exists(checkout.file(file)));
    if (args.has("intent-to-add")) for (const file of added) checkout.index.intended.add(file);
    else stageFiles(git, [...updated, ...added], pathspec);
  },
};

/** `add` accepts whatever is on disk, and so needs the index only for a path that is not. */
function requireMatches(git: GitRun, pathspec: Pathspec, files: readonly string[]): void {
  const { checkout, world } = git;
  const isMissing = ({ pattern }: PathspecItem): boolean => !world.kindOf(checkout.pathOf(pattern));
  if (!pathspec.unmatched(files).some(isMissing)) return;
  git.refuseIf(pathspec.unmatched(files, checkout.index.files).some(isMissing));
}

/** Whether an ignored path is named. Git then adds the other paths, and exits with a failure. */
function namesIgnored(git: GitRun, pathspec: Pathspec, changed: readonly string[]): boolean {
  const isIgnored = ignoreTest(git);
  const named = pathspec.included.filter(({ pattern, wild }) => !wild && pattern !== "" && !changed.includes(pattern));
  return named.some(({ pattern }) => isIgnored(pattern, git.world.kindOf(git.checkout.pathOf(pattern)) === "folder"));
}

/** Other repositories and ignored folders are added too, but the model does not list what is in them. */
function reachesUnlisted({ args, checkout }: GitRun, pathspec: Pathspec): boolean {
  const { nested, ignoredFolders } = checkout.status;
  const folders = args.has("force") ? [...nested, ...ignoredFolders] : nested;
  return folders.some(
    (folder) => pathspec.matches(folder) || pathspec.included.some(({ base }) => isUnder(base, folder)),
  );
}

export const rm: Verb = {
  options: `n,dry-run q,quiet cached f,force r ignore-unmatch sparse ${FROM_FILE}`,
  reach: ["tracked"],
  readOnly: (args) => args.has("dry-run"),
  run(git) {
    const { args, checkout, world } = git;
    const pathspec = pathspecOf(git, args.operands, true);
    if (pathspec.isEmpty) git.refuse();
    const { files: index, conflicted, intended } = checkout.index;
    const files = pathspec.select([...pathspec.selectIn(index), ...conflicted, ...intended]);
    git.refuseIf(!args.has("ignore-unmatch") && pathspec.unmatched(files).length > 0);
    const namesFolder = pathspec.included.some(
      ({ pattern, wild, matches }) => !wild && files.some((file) => file.length > pattern.length && matches(file)),
    );
    if (namesFolder && !args.has("r")) git.refuse();
    checkout.load(files);
    checkout.headFiles.load(files);
    const changed = args.has("force") ? [] : files.filter((file) => wouldLoseChanges(git, file));
    refuseOver(git, changed);

    const removed = new Map(files.filter((file) => !changed.includes(file)).map((file) => [file, ABSENT]));
    if (files.length > 0 && files.every((file) => conflicted.has(file))) git.use.wayOut = "resolves";
    if (!args.has("cached")) {
      for (const file of removed.keys()) if (isSubmodule(index.get(file))) world.remove(checkout.pathOf(file), false);
      if (args.has("force")) discardMaybeLeft(git, (work, untracked) => !untracked && pathspec.matches(work.path));
      writeFiles(git, removed, { pathspec });
    }
    setIndex(git, removed, pathspec);
  },
};

function wouldLoseChanges({ args, checkout }: GitRun, file: string): boolean {
  const { files, conflicted, intended } = checkout.index;
  if (conflicted.has(file) || !exists(checkout.file(file))) return false;
  if (intended.has(file)) return !args.has("cached");
  const [modified, staged] = [checkout.isModified(file), !checkout.same(files.get(file), checkout.headFiles.get(file))];
  return args.has("cached") ? modified && staged : modified || staged;
}

export const mv: Verb = {
  options: "v,verbose n,dry-run f,force k sparse",
  reach: ["tracked", "untracked"],
  readOnly: (args) => args.has("dry-run"),
  run(git) {
    const { args, checkout, world } = git;
    const unknown = args.operands.find((word) => !word.known);
    if (unknown) git.stopAt(unknown);
    const sources = args.operands.map((word) => inTree(git, word.text, git.prefix) ?? git.refuse());
    const target = sources.pop() ?? git.refuse();
    const into = world.kindOf(checkout.pathOf(target)) === "folder";
    if (sources.length === 0 || (sources.length > 1 && !into)) git.refuse();
    const moves = sources.map((from) => ({
      from,
      to: into ? path.posix.join(target, path.posix.basename(from)) : target,
    }));
    const possible = moves.filter(({ from, to }) => canMove(git, from, to));
    git.refuseIf(possible.length < moves.length && !args.has("k"));
    const slashed = !into && args.operands.at(-1)?.text.endsWith("/");
    for (const { from, to } of possible) {
      git.refuseIf(world.kindOf(path.dirname(checkout.pathOf(to))) !== "folder");
      git.refuseIf(slashed === true && world.kindOf(checkout.pathOf(from)) !== "folder");
      moveTracked(git, from, to);
    }
    git.use.namesFiles = possible.every(({ to }) => world.kindOf(checkout.pathOf(to)) !== "folder");
  },
};

function canMove({ args, checkout, world }: GitRun, from: string, to: string): boolean {
  const [source, target] = [from, to].map((file) => world.kindOf(checkout.pathOf(file)));
  const { files, conflicted } = checkout.index;
  if (!source || isUnder(to, from) || conflicted.has(from)) return false;
  if (source === "folder") {
    const tracked = files.under(from);
    const isWhole = tracked.every((file) => world.kindOf(checkout.pathOf(file)));
    return !target && tracked.length > 0 && isWhole;
  }
  const isRespelling = areSameFile(checkout.pathOf(from), checkout.pathOf(to));
  return checkout.isTracked(from) && (!target || isRespelling || (args.has("force") && target !== "folder"));
}

function moveTracked(git: GitRun, from: string, to: string): void {
  const { checkout, world } = git;
  const { files, intended, conflicted } = checkout.index;
  const renamed = (file: string): string => to + file.slice(from.length);
  const tracked = files.under(from);
  const changes = new Map<string, FileState>(tracked.map((file) => [renamed(file), files.get(file)]));
  // Pin each file's version before the move, or a clean file would look modified under its new name.
  checkout.load(tracked);
  for (const file of tracked) {
    const node = world.overlay.at(checkout.pathOf(file));
    if (node?.kind === "file") world.overlay.attach(checkout.pathOf(file), { ...node, version: checkout.file(file) });
  }
  world.move(checkout.pathOf(from), checkout.pathOf(to), true, true);
  world.log.hide(files.workIn(tracked), "move");
  for (const file of tracked) files.changes.set(file, ABSENT);
  setIndex(git, changes);
  for (const marked of [intended, conflicted]) {
    for (const file of [...marked]) if (isUnder(file, from) && marked.delete(file)) marked.add(renamed(file));
  }
  git.use.changesCheckout = true;
}
