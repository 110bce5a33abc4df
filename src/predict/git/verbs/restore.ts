// Bringing back files, with `restore` or `checkout`.

import { EMPTY } from "../../content.ts";
import { isRevision, type Word } from "../../shell/words.ts";
import type { Listing } from "../../world/listing.ts";
import { exists, type FileState } from "../../world/version.ts";
import { discardMaybeLeft, inSubmodules, overwriteHiddenEdits, setIndex, writeFiles } from "../files.ts";
import { takenByAnswers, withoutTakenHunks } from "../hunks.ts";
import { type Pathspec, pathspecOf } from "../pathspec.ts";
import { filesNamed, filesOrHead } from "../revisions.ts";
import type { GitRun, Verb } from "../run.ts";
import { forceTo, indexDiffering } from "../unpack.ts";
import { FROM_FILE, PATCH } from "./staging.ts";
import { guess, SWITCHING, switchTo } from "./switch.ts";

const RESTORING = `overlay 2,ours 3,theirs ${PATCH} ignore-skip-worktree-bits ${FROM_FILE}`;

interface RestoreOptions {
  readonly paths: readonly Word[];
  /** Undefined means the index. */
  readonly source: Listing | undefined;
  readonly index: boolean;
  readonly disk: boolean;
  /** Files that the source does not hold are left alone. */
  readonly overlay: boolean;
}

export const restore: Verb = {
  options: `s,source= S,staged W,worktree ignore-unmerged q,quiet recurse-submodules? progress m,merge conflict=
    ${RESTORING}`,
  reach: ["tracked"],
  run(git) {
    const { args } = git;
    const named = args.value("source");
    const index = args.has("staged");
    const source = named ? filesOrHead(git, named) : index ? git.checkout.headFiles : undefined;
    git.refuseIf(index && !named && !git.checkout.head);
    if (args.operands.length === 0 && !args.has("patch", "pathspec-from-file")) git.refuse();
    const disk = args.has("worktree") || !index;
    restoreFiles(git, { paths: args.operands, source, index, disk, overlay: args.has("overlay") });
  },
};

export const checkoutVerb: Verb = {
  options: `${SWITCHING} b= B= l ${RESTORING}`,
  reach: ["tracked", "commits"],
  run(git) {
    const { args } = git;
    const newBranch = args.value("b") ?? args.value("B");
    const { target, paths } = splitOperands(git);
    const switches = newBranch !== undefined || args.has("detach", "orphan", "track");
    if (paths.length > 0 || args.has("patch", "pathspec-from-file")) {
      if (switches) git.refuse();
      const source = target && filesOrHead(git, target);
      const overlay = args.flag("overlay") ?? !args.has("patch");
      return restoreFiles(git, { paths, source, index: source !== undefined, disk: true, overlay });
    }
    if (args.has("ours", "theirs")) git.refuse();
    if (target && !target.known && !isRevision(target) && !switches && args.separator === undefined) {
      if (git.isInScript) git.stopAt(target);
      git.unresolved(target, ["tracked"]);
    }
    switchTo(git, { target, newBranch, resets: args.has("B") });
  },
};

/** Without `--`, the first word is a revision if it can be one. */
function splitOperands(git: GitRun): { target?: Word; paths: Word[] } {
  const { operands, separator } = git.args;
  const [first, ...rest] = operands;
  if (!first || separator === 0) return { paths: operands };
  if (separator !== undefined && separator > 1) git.refuse();
  if (separator === 1 || git.args.has("b", "B", "detach", "orphan", "track")) return { target: first, paths: rest };
  if (!first.known)
    return rest.length > 0 || first.prefix?.includes("/") ? { paths: operands } : { target: first, paths: [] };
  if (filesNamed(git, first.text)) return { target: first, paths: rest };
  const path = git.setup.pathOf(first, false);
  if (rest.length > 0 || (path && git.world.kindOf(path))) return { paths: operands };
  // A fetch or a script may have brought a branch of this name.
  const mayBeNew =
    (!git.sure || git.repository.fetchedUnseen.size > 0) &&
    pathspecOf(git, [first]).selectIn(git.checkout.index.files).length === 0;
  return mayBeNew || guess(git, first.text) ? { target: first, paths: [] } : { paths: operands };
}

function restoreFiles(git: GitRun, { paths, source, index, disk, overlay }: RestoreOptions): void {
  const { args, checkout } = git;
  const named = pathspecOf(git, paths, true);
  const fromHead = !disk && !args.has("source") ? "staged" : undefined;
  const pathspec = takenByAnswers(git, named, source ? fromHead : "unstaged");
  if (pathspec.isEmpty && !args.has("patch")) git.refuse();
  if (source && args.has("ours", "theirs", "merge", "conflict")) git.refuseIf(true, !args.has("ours", "theirs"));
  const changes = source ? fromCommit(git, source, pathspec, overlay) : fromIndex(git, pathspec);
  if (!source) for (const [file, version] of withoutTakenHunks(git, named)) changes.set(file, version);
  const { conflicted } = checkout.index;
  if (changes.size > 0 && [...changes.keys()].every((file) => conflicted.has(file))) git.use.wayOut = "resolves";
  if (disk) {
    discardMaybeLeft(git, (work, untracked) => !untracked && work.layer === "file" && pathspec.matches(work.path));
    if (!args.has("patch")) overwriteHiddenEdits(git, source ?? checkout.index.files, pathspec);
    writeFiles(git, changes, { pathspec });
    inSubmodules(git, (inner, file) => pathspec.matches(file) && forceTo(inner, inner.checkout.headFiles));
  }
  if (index) setIndex(git, changes, pathspec);
  if (args.has("patch")) git.loseTrack();
}

function fromCommit(git: GitRun, source: Listing, pathspec: Pathspec, overlay: boolean): Map<string, FileState> {
  const differing = pathspec.select([...indexDiffering(git, source), ...git.checkout.unstaged(pathspec)]);
  const changes = new Map([...source.versions(differing)].filter(([, version]) => !overlay || exists(version)));
  git.refuseIf(pathspec.unmatched([...changes.keys()], source).length > 0, !git.args.has("patch"));
  return changes;
}

function fromIndex(git: GitRun, pathspec: Pathspec): Map<string, FileState> {
  const { args, checkout, world } = git;
  const { files, conflicted, intended } = checkout.index;
  const modified = checkout.unstaged(pathspec);
  git.refuseIf(pathspec.unmatched(modified, files).length > 0, !args.has("patch"));
  const resolves = args.has("ours", "theirs", "merge", "conflict");
  const meetsConflict = modified.some((file) => conflicted.has(file));
  git.refuseIf(meetsConflict && !resolves && !args.has("force", "ignore-unmerged", "patch"));
  if (meetsConflict && resolves) git.doubt();
  const versionOf = (file: string): FileState => {
    if (conflicted.has(file)) return world.newVersion();
    return intended.has(file) ? world.newVersion(EMPTY) : files.get(file);
  };
  return new Map(modified.filter((file) => resolves || !conflicted.has(file)).map((file) => [file, versionOf(file)]));
}
