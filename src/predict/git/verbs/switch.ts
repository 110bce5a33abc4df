// Changing branch, with `switch` or `checkout`.
import { type Word, wordOf } from "../../shell/words.ts";
import type { Listing } from "../../world/listing.ts";
import { isRefName } from "../../world/repository.ts";
import { exists } from "../../world/version.ts";
import { setIndex, writeFiles } from "../files.ts";
import { ignoreTest } from "../ignore.ts";
import { holderOf, moveHead, moveRef, noteMove, pointHead } from "../refs.ts";
import { guessedBranch, track } from "../remotes.ts";
import { commitNamed, refNamed, resolve, spelledOut } from "../revisions.ts";
import type { GitRun, Verb } from "../run.ts";
import { forceTo, forgetMerge, planSwitch, type SwitchPlan, switchFiles } from "../unpack.ts";

export const SWITCHING = `f,force q,quiet guess recurse-submodules? progress m,merge conflict= d,detach t,track? orphan=
  overwrite-ignore ignore-other-worktrees`;

interface Request {
  /** A branch or commit. With none, it is HEAD. */
  readonly target?: Word;
  readonly newBranch?: Word;
  /** The new branch may exist already. */
  readonly resets?: boolean;
}

export const switchVerb: Verb = {
  options: `${SWITCHING} c,create= C,force-create= discard-changes`,
  reach: ["tracked", "commits"],
  run(git) {
    const { args, checkout } = git;
    const [target, extra] = args.operands;
    const newBranch = args.value("create") ?? args.value("force-create");
    if (extra || !(target || newBranch || args.has("detach", "orphan")) || (target && args.has("orphan"))) git.refuse();
    git.refuseIf(checkout.stopped !== undefined && checkout.stopped.operation !== "bisect");
    const name = target?.known ? spelledOut(git, target.text) : undefined;
    const wantsBranch = name && !newBranch && !args.has("detach", "track");
    if (wantsBranch && !git.repository.ref(`refs/heads/${name}`) && resolve(git, name)) git.refuse();
    switchTo(git, { target, newBranch, resets: args.has("force-create") });
  },
};

interface Destination {
  /** The target with `-` spelled out, if it is known. */
  readonly name?: string;
  /** Absent when HEAD will be detached. */
  readonly branch?: string;
  /** Absent when it cannot be known, and before the first commit. */
  readonly commit?: string;
}

export function switchTo(git: GitRun, asked: Request): void {
  const { args, checkout, repository } = git;
  const request = withGuess(git, asked);
  const { target, newBranch, resets } = request;
  const destination = destinationOf(git, request);
  const { name, branch, commit } = destination;
  const ref = `refs/heads/${branch}`;
  checkBranch(git, request, branch);

  const isSwitch = git.use.verb === "switch";
  // Only `switch` and the bare `checkout -b NAME` make a branch without looking at the index.
  const onlyNames = newBranch && !target && (isSwitch || (args.has("b") && git.args.words.length === 2));
  const files = git.history.filesOf(isSwitch && args.has("orphan") ? undefined : (commit ?? checkout.head));
  if (!onlyNames || args.has("force", "discard-changes")) bringFiles(git, files);
  if (target && !commit) {
    switchBlindly(git, request, destination);
    return;
  }
  if (resets && newBranch?.known === false) git.unresolved(newBranch, ["commits"]);
  if (resets && branch === checkout.branch) moveHead(git, commit, "reset");
  else if (newBranch && (resets || !repository.ref(ref))) moveRef(git, ref, commit);
  if (newBranch && name && args.flag("track") !== false) {
    track(git, newBranch.text, refNamed(git, name), args.has("track"));
  }
  pointHead(git, { branch, commit });
  forgetMerge(git);
}

function destinationOf(git: GitRun, { target, newBranch }: Request): Destination {
  const { args, checkout, repository } = git;
  const made = (args.value("orphan") ?? newBranch)?.text;
  const landing = (branch: string | undefined): string | undefined => made ?? (args.has("detach") ? undefined : branch);
  const name = target?.known ? spelledOut(git, target.text) : undefined;
  if (!target || name === "HEAD" || name === "@") return { branch: landing(checkout.branch), commit: checkout.head };
  const tip = repository.ref(`refs/heads/${name}`);
  const commit = tip ?? commitNamed(git, target);
  return { name, commit, branch: landing(tip || !commit ? (name ?? target.text) : undefined) };
}

function checkBranch(git: GitRun, { newBranch, resets }: Request, branch: string | undefined): void {
  const { args, checkout, repository } = git;
  const made = args.value("orphan") ?? newBranch;
  if (made && args.has("detach")) git.refuse();
  if (made?.known && (!isRefName(made.text) || /^-|^HEAD$/.test(made.text))) git.refuse();
  if (made && !resets) git.refuseIf(repository.ref(`refs/heads/${made.text}`) !== undefined);
  if (!branch || branch === checkout.branch || args.has("ignore-other-worktrees")) return;
  // Before git 2.44, `-B` resets a branch even if another tree has it checked out.
  git.refuseIf((holderOf(git, branch) ?? checkout) !== checkout, !resets);
}

/** The target commit is unknown, so later steps see the new branch at the current commit. */
function switchBlindly(git: GitRun, { target, resets }: Request, { branch }: Destination): void {
  const { checkout, repository } = git;
  const ref = `refs/heads/${branch}`;
  git.loseTrack();
  if (target && resets) git.unresolved(target, ["commits"]);
  noteMove(git, branch ? "switch" : "detach", branch);
  if (branch && !repository.ref(ref)) repository.setRef(ref, checkout.head);
  if (!branch) repository.detached.set(checkout.tree.gitDir, checkout.head);
  checkout.branch = branch;
}

/** `git switch x` and `git switch --track origin/x` make `x` from a remote's branch. */
function withGuess(git: GitRun, request: Request): Request {
  const { args } = git;
  const { target, newBranch } = request;
  if (!target?.known || newBranch || args.has("detach", "orphan")) return request;
  if (args.has("track")) return { target, newBranch: wordOf(target.text.replace(/^(refs\/)?(remotes\/)?[^/]*\//, "")) };
  const remote = resolve(git, target.text) ? undefined : guess(git, target.text);
  return remote ? { target: wordOf(remote), newBranch: target } : request;
}

export const guess = (git: GitRun, name: string): string | undefined =>
  isRefName(name) && (git.args.flag("guess") ?? git.enabled("checkout.guess") ?? true)
    ? guessedBranch(git, name)
    : undefined;

function bringFiles(git: GitRun, files: Listing): void {
  const { args, checkout } = git;
  if (args.has("force", "discard-changes")) {
    // Only `--force` also overwrites untracked files.
    const untracked = args.has("force") ? [] : checkout.untracked();
    files.load(untracked);
    const isIgnored = ignoreTest(git);
    git.refuseIf(untracked.some((file) => files.has(file) && !isIgnored(file)));
    forceTo(git, files);
    return;
  }
  git.refuseIf(checkout.hasConflicts);
  const plan = args.has("merge", "conflict") ? planSwitch(git, checkout.headFiles, files) : undefined;
  if (plan && plan.blocked.length > 0) mergeLocalChanges(git, plan);
  else switchFiles(git, checkout.headFiles, files);
}

/** With `--merge`, local changes that are in the way are merged into the files of the other branch. */
function mergeLocalChanges(git: GitRun, { changes, blocked }: SwitchPlan): void {
  const { checkout, world } = git;
  git.refuseIf(blocked.some((file) => !checkout.isTracked(file)));
  git.loseTrack();
  const staged = checkout.index.files.workIn(checkout.staged());
  world.log.hide(staged, "unstage");
  writeFiles(git, new Map([...changes].filter(([file]) => !blocked.includes(file))));
  for (const file of blocked) if (exists(checkout.file(file))) world.edit(checkout.pathOf(file));
  setIndex(git, changes);
}
