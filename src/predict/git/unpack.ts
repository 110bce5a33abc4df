// Git's two ways of bringing a tree to other files: by force, and carrying local changes along or not at all.
import { lazy, unique } from "../../system/collections.ts";
import { isUnder } from "../../system/paths.ts";
import type { Listing } from "../world/listing.ts";
import { exists, isSubmodule, isUnforeseen } from "../world/version.ts";
import { type Changes, checkOut, discardMaybeLeft, inSubmodules, obstaclesTo, overwriteHiddenEdits } from "./files.ts";
import { ignoreTest } from "./ignore.ts";
import type { GitRun } from "./run.ts";

/** The paths on which the index is not exactly `target`. */
export function indexDiffering({ checkout }: GitRun, target: Listing): string[] {
  const { files, conflicted, intended } = checkout.index;
  return unique([...files.differing(target), ...conflicted, ...intended]);
}

/** `reset --hard`. */
export function forceTo(git: GitRun, target: Listing): void {
  const changes = target.versions(unique([...indexDiffering(git, target), ...git.checkout.unstaged()]));
  discardMaybeLeft(git, (_, untracked) => !untracked);
  overwriteHiddenEdits(git, target);
  checkOut(git, changes);
  inSubmodules(git, (inner) => forceTo(inner, inner.checkout.headFiles));
}

export interface SwitchPlan {
  readonly changes: Changes;
  /** The paths whose local changes, or untracked files, make git refuse. */
  readonly blocked: readonly string[];
}

/** What a switch from one commit's files to another's would change. */
export function planSwitch(git: GitRun, from: Listing, to: Listing): SwitchPlan {
  const { checkout } = git;
  const { files, conflicted, intended } = checkout.index;
  const differing = from.differing(to);
  checkout.load(differing);
  const changing = differing.filter((file) => !checkout.same(files.get(file), to.get(file)) || intended.has(file));
  const isIgnored = lazy(() => ignoreTest(git));
  const precious = (file: string): boolean => git.args.flag("overwrite-ignore") === false || !isIgnored()(file);
  const others = lazy(() => [...checkout.untracked().filter(precious), ...checkout.status.nested]);
  const leaving = new Set(changing.filter((file) => !to.has(file)));

  const isInTheWay = (obstacle: string, file: string): boolean => {
    if (obstacle !== file) return !leaving.has(obstacle) && !conflicted.has(obstacle) && precious(obstacle);
    const staying = files.under(file).some((inner) => !leaving.has(inner));
    return !isSubmodule(to.get(file)) && (staying || others().some((other) => isUnder(other, file)));
  };
  const isBlocked = (file: string): boolean => {
    const [staged, onDisk] = [files.get(file), checkout.file(file)];
    if (conflicted.has(file)) return false;
    if (intended.has(file) || !checkout.same(staged, from.get(file))) return true;
    if (isSubmodule(staged)) return false;
    if (exists(onDisk)) return exists(staged) ? !checkout.same(onDisk, staged) : precious(file);
    return to.has(file) && obstaclesTo(git, file).some((obstacle) => isInTheWay(obstacle, file));
  };
  return { changes: to.versions(changing), blocked: changing.filter(isBlocked) };
}

/** Git refuses a plan with blocked paths. If the refusal is not sure, the rest of the plan goes on without them. */
export function checked(git: GitRun, { changes, blocked }: SwitchPlan): Changes {
  refuseOver(git, blocked);
  const spared = new Set(blocked);
  return new Map([...changes].filter(([file]) => !spared.has(file)));
}

export function switchFiles(git: GitRun, from: Listing, to: Listing): void {
  checkOut(git, checked(git, planSwitch(git, from, to)));
}

/** `reset --merge`: staged changes and conflicts go, and other local changes stay. */
export function backOutTo(git: GitRun, target: Listing): void {
  const { files, conflicted, intended } = git.checkout.index;
  git.refuseIf([...intended].some((file) => exists(git.checkout.file(file))));
  checkOut(git, new Map([...checked(git, planSwitch(git, files, target)), ...target.versions([...conflicted])]));
}

/** A reset or a switch ends a stopped merge, pick or revert, but not a rebase, `am` or bisect. */
export function forgetMerge(git: GitRun): void {
  const { checkout } = git;
  if (!checkout.isStoppedIn("merge", "cherry-pick", "revert")) return;
  checkout.stopped = undefined;
  git.use.changesCheckout = true;
}

/** Refuses, as a rebase does, unless tracked files and the index are clean. */
export function requireClean(git: GitRun): void {
  refuseOver(git, [...git.checkout.staged(), ...git.checkout.unstaged()]);
}

/** Git refuses because of local changes in these files. That is not sure for content that may equal the old one. */
export function refuseOver(git: GitRun, files: readonly string[]): void {
  const surelyChanged = files.some((file) => !isUnforeseen(git.checkout.file(file)));
  git.use.meetsChanges ||= surelyChanged && git.sure;
  git.refuseIf(files.length > 0, surelyChanged);
}
