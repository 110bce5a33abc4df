import type { Word } from "../../shell/words.ts";
import type { Listing } from "../../world/listing.ts";
import { discardMaybeLeft, setIndex } from "../files.ts";
import { takenByAnswers } from "../hunks.ts";
import { leaveFiles } from "../lagging.ts";
import { pathspecOf, WILDCARD } from "../pathspec.ts";
import { moveHead, noteMove } from "../refs.ts";
import { commitNamed, filesNamed } from "../revisions.ts";
import type { GitRun, Verb } from "../run.ts";
import { backOutTo, forceTo, forgetMerge, indexDiffering, switchFiles } from "../unpack.ts";
import { FROM_FILE, PATCH } from "./staging.ts";

type Mode = "hard" | "mixed" | "soft" | "merge" | "keep";

export const reset: Verb = {
  options: `hard mixed soft merge keep q,quiet no-refresh recurse-submodules? ${PATCH} N,intent-to-add ${FROM_FILE}`,
  reach: ["tracked", "commits"],
  run(git) {
    const { args, checkout } = git;
    const mode = args.last<Mode>("hard", "mixed", "soft", "merge", "keep");
    const { revision, paths } = splitOperands(git, mode);
    const pathspec = takenByAnswers(git, pathspecOf(git, paths, true), revision ? undefined : "staged");
    if (pathspec.isEmpty && !args.has("patch")) return resetHead(git, mode ?? "mixed", revision);
    if (mode && mode !== "mixed") git.refuse();
    const source = (revision?.known ? filesNamed(git, revision.text) : undefined) ?? checkout.headFiles;
    if (revision && !filesNamed(git, revision.text)) commitNamed(git, revision);
    setIndex(git, source.versions(pathspec.select(indexDiffering(git, source))), pathspec);
    if (args.has("patch", "intent-to-add")) git.loseTrack();
  },
};

/** Without `--`, a first word that is no revision must look like a path. */
function splitOperands(git: GitRun, mode: Mode | undefined): { revision?: Word; paths: Word[] } {
  const { operands, separator } = git.args;
  const [first, ...rest] = operands;
  if (!first || separator === 0) return { paths: operands };
  if (separator !== undefined || !first.known || filesNamed(git, first.text)) return { revision: first, paths: rest };
  const path = git.setup.pathOf(first, false);
  const isPath = (path && git.world.kindOf(path)) || WILDCARD.test(first.text) || first.text.startsWith(":");
  // An earlier step may have deleted a tracked file of this name, so the word may still be a path.
  const maybePath = !git.sure && !mode && git.checkout.isTracked(first.text);
  return isPath || maybePath ? { paths: operands } : { revision: first, paths: rest };
}

function resetHead(git: GitRun, mode: Mode, revision: Word | undefined): void {
  const { checkout } = git;
  const named = revision ? commitNamed(git, revision) : checkout.head;
  if (revision && !named) {
    // With no mode given, an unknown word may be `--hard` itself.
    git.unresolved(revision, revision.known || git.args.has(mode) ? ["commits"] : undefined);
    noteMove(git, "reset");
  }
  const target = named ?? checkout.head;
  resetFiles(git, mode, git.history.filesOf(target));
  checkout.pseudoRefs.set("ORIG_HEAD", checkout.head);
  if (mode === "soft" || mode === "mixed") leaveFiles(git);
  else checkout.leftAt = undefined;
  moveHead(git, target, "reset");
  forgetMerge(git);
  if (git.args.has("intent-to-add")) git.loseTrack();
}

function resetFiles(git: GitRun, mode: Mode, target: Listing): void {
  const { checkout } = git;
  if (mode === "soft" || mode === "keep") {
    const mindsConflicts = checkout.stopped !== undefined || mode === "keep";
    git.refuseIf(checkout.isStoppedIn("merge") || (mindsConflicts && checkout.hasConflicts));
  }
  if (mode === "hard") forceTo(git, target);
  if (mode === "merge") backOutTo(git, target);
  if (mode === "keep") switchFiles(git, checkout.headFiles, target);
  if (mode === "mixed" || mode === "keep") setIndex(git, target.versions(indexDiffering(git, target)));
  if (mode === "merge") discardMaybeLeft(git, (work) => work.layer === "staged");
}
