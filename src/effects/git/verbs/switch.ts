// Changing branch, with `switch` or `checkout`.
import type { Word } from "../../../shell/types.ts";
import type { Listing } from "../../world/listing.ts";
import { isRefName } from "../../world/repository.ts";
import { exists } from "../../world/version.ts";
import { known } from "../arguments.ts";
import { setIndex, versionsIn, writeFiles } from "../files.ts";
import type { Invocation, Verb } from "../invocation.ts";
import { holderOf, moveHead, moveRef, noteMove, pointHead } from "../refs.ts";
import { guessedBranch, track } from "../remotes.ts";
import { commitNamed, refNamed, resolve, spelledOut } from "../revisions.ts";
import { forceTo, forgetMerge, planSwitch, switchFiles } from "../unpack.ts";

export const SWITCHING = `f,force q,quiet guess recurse-submodules? progress m,merge conflict= d,detach t,track? orphan=
  overwrite-ignore ignore-other-worktrees`;

export interface Request {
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
    switchTo(git, { target, newBranch, resets: args.has("force-create") }, true);
  },
};

/** `emptiesOrphan`: an orphan branch starts with no files. */
export function switchTo(git: Invocation, request: Request, emptiesOrphan = false): void {
  const { args, checkout, repository } = git;
  const { target, newBranch, resets } = withGuess(git, request);
  const orphan = args.value("orphan");
  const made = orphan ?? newBranch;
  const name = target?.known ? spelledOut(git, target.text) : undefined;
  const commit = target ? (repository.ref(`refs/heads/${name}`) ?? commitNamed(git, target)) : checkout.head;
  const stays = !target || name === "HEAD" || name === "@";
  const existing = stays
    ? checkout.branch
    : !commit || repository.ref(`refs/heads/${name}`)
      ? target.text && (name ?? target.text)
      : undefined;
  const branch = made?.text ?? (args.has("detach") ? undefined : existing);
  const ref = `refs/heads/${branch}`;
  if (made?.known)
    git.refuseIf(
      !isRefName(made.text) || /^-|^HEAD$/.test(made.text) || (!resets && repository.ref(ref) !== undefined),
    );
  if (made && args.has("detach")) git.refuse();
  // Before git 2.44, `-B` takes a branch from under another tree.
  if (branch && branch !== checkout.branch && !args.has("ignore-other-worktrees"))
    git.refuseIf(holderOf(git, branch) !== undefined, !resets);

  const files = git.history.filesOf(orphan && emptiesOrphan ? undefined : (commit ?? checkout.head));
  // Only `switch` and the bare `checkout -b NAME` make a branch without looking at the index.
  const onlyNames =
    made && !target && !orphan && (git.use.verb === "switch" || (args.has("b") && git.words.length === 2));
  if (!onlyNames || args.has("force", "discard-changes")) bringFiles(git, files);
  if (target && !commit) {
    git.loseTrack();
    if (resets) git.unresolved(target, ["commits"]);
    noteMove(git, branch ? "switch" : "detach", made?.known ? made.text : name);
    if (branch && !repository.ref(ref)) repository.setRef(ref, checkout.head);
    checkout.branch = branch;
    return;
  }
  if (made && !made.known && resets) git.unresolved(made, ["commits"]);
  const setsRef = made && !orphan && (resets || !repository.ref(ref));
  if (setsRef && branch === checkout.branch) moveHead(git, commit, "reset");
  else if (setsRef) moveRef(git, ref, commit);
  if (newBranch && name && args.flag("track") !== false)
    track(git, newBranch.text, refNamed(git, name), args.has("track"));
  pointHead(git, { branch, commit });
  forgetMerge(git);
}

/** `git switch x` and `git switch --track origin/x` make `x` from a remote's branch. */
function withGuess(git: Invocation, request: Request): Request {
  const { args } = git;
  const { target, newBranch } = request;
  if (!target?.known || newBranch || args.has("detach", "orphan")) return request;
  if (args.has("track")) return { target, newBranch: known(target.text.replace(/^(refs\/)?(remotes\/)?[^/]*\//, "")) };
  const remote = resolve(git, target.text) ? undefined : guess(git, target.text);
  return remote ? { target: known(remote), newBranch: target } : request;
}

export const guess = (git: Invocation, name: string): string | undefined =>
  isRefName(name) && (git.args.flag("guess") ?? git.enabled("checkout.guess") ?? true)
    ? guessedBranch(git, name)
    : undefined;

function bringFiles(git: Invocation, files: Listing): void {
  const { args, checkout } = git;
  if (args.has("force", "discard-changes")) {
    forceTo(git, files);
    return;
  }
  git.refuseIf(checkout.index.conflicted.size > 0);
  const { changes, blocked } = args.has("merge", "conflict")
    ? planSwitch(git, checkout.headFiles, files)
    : { changes: new Map(), blocked: [] as string[] };
  if (blocked.length === 0) {
    switchFiles(git, checkout.headFiles, files);
    return;
  }

  // With `--merge`, local changes are merged into the files of the other branch.
  git.refuseIf(blocked.some((file) => !checkout.isTracked(file)));
  git.loseTrack();
  git.world.ledger.hide(
    checkout.staged().flatMap((file) => checkout.index.files.get(file).work),
    "unstage",
  );
  writeFiles(
    git,
    versionsIn(
      files,
      [...changes.keys()].filter((file) => !blocked.includes(file)),
    ),
  );
  for (const file of blocked) if (exists(checkout.file(file))) git.world.edit(checkout.placeOf(file));
  setIndex(git, changes);
}
