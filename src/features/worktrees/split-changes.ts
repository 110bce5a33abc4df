// Works out which of a tree's uncommitted changes go with the caller, and what each file and index entry becomes.

import type { Blame, Subject } from "../../ownership/blame.ts";
import { dirtySubjects } from "../../ownership/dirty.ts";
import { type IsChosen, onlyWorkOf, withoutWorkOf } from "../../ownership/lines/split.ts";
import { type Weave, workIn } from "../../ownership/lines/weave.ts";
import { ownersFrom } from "../../ownership/owner.ts";
import type { Sessions } from "../../sessions/registry.ts";
import type { Session } from "../../sessions/session.ts";
import type { Version } from "../../store/version.ts";
import type { DirtyPath } from "../../system/git/dirty-paths.ts";
import type { Tree } from "../../system/git/trees.ts";
import { withCommasMended } from "../shared/formats.ts";
import { doubtfulAmong } from "../shared/work.ts";

export interface Half {
  readonly version: Version | null;
  readonly weave: Weave;
}

/** A file or an index entry, split into the part that moves and the part that stays. */
export interface Halves {
  readonly before: Version | null;
  readonly going: Half;
  /** Absent when nothing stays but what HEAD has. */
  readonly staying?: Half;
}

export interface SplitFile {
  readonly entry: DirtyPath;
  readonly file?: Halves;
  readonly staged?: Halves;
  /** Some of the change is only presumed the caller's: it appeared during the caller's opaque call. */
  readonly presumed: boolean;
}

export interface Stuck {
  readonly path: string;
  readonly why: string;
}

export interface SplitPlan {
  readonly files: readonly SplitFile[];
  readonly stuck: readonly Stuck[];
  /** The paths with changes that may be the caller's or the person's. Those stay. */
  readonly inDoubt: readonly string[];
}

/** A session takes the changes that it alone owns. The person takes those that no live or idle session owns. */
export const choiceOf =
  (sessions: Sessions, caller: Session | undefined): IsChosen =>
  (mark) =>
    ownersFrom(sessions, caller, [mark]).every(({ relation }) => relation === (caller ? "caller" : "unowned"));

export function splitChanges(blame: Blame, tree: Tree, isChosen: IsChosen): SplitPlan {
  blame.prepare(dirtySubjects(blame, tree));
  const results = blame.statuses
    .of(tree)
    .dirty.values()
    .filter(({ submodule }) => !submodule)
    .flatMap((entry) => splitFile(blame, tree, entry, isChosen) ?? []);
  return {
    files: results.filter((result): result is SplitFile => "entry" in result),
    stuck: results.filter((result): result is Stuck => "why" in result),
    inDoubt: doubtfulAmong(blame, tree, blame.statuses.of(tree).dirty.values(), isChosen),
  };
}

function splitFile(blame: Blame, tree: Tree, entry: DirtyPath, isChosen: IsChosen): SplitFile | Stuck | undefined {
  const { path } = entry;
  const subject = (layer: Subject["layer"]): Subject => ({ tree, path, layer });
  const chosen = [...blame.marks(subject("file")), ...(entry.staged ? blame.marks(subject("staged")) : [])].filter(
    isChosen,
  );
  if (chosen.length === 0) return undefined;
  if (entry.conflicted) return { path, why: "it has a conflict" };
  const file = halve(blame, subject("file"), isChosen);
  const staged = entry.staged ? halve(blame, subject("staged"), isChosen) : undefined;
  if (typeof file === "string") return { path, why: file };
  if (typeof staged === "string") return { path, why: staged };
  return { entry, file, staged, presumed: chosen.some(({ presumed }) => presumed) };
}

/** Undefined if no change of this layer moves. A string is the reason why the layer cannot be split. */
function halve(blame: Blame, subject: Subject, isChosen: IsChosen): Halves | string | undefined {
  const marks = blame.marks(subject);
  if (!marks.some(isChosen)) return undefined;
  const before = blame.question(subject).content;
  if (before?.skipped) return `it could not be saved first (${before.skipped})`;
  const weave = blame.weave(subject);
  const rest = withoutWorkOf(blame.contents, weave, isChosen);
  if (marks.every(isChosen)) {
    // If the caller had replaced another session's lines, those lines come back in the old tree.
    const staying = rest.tangles || workIn(rest.weave).length === 0 ? undefined : rest;
    return { before, going: { version: before, weave }, staying };
  }
  if (!blame.isWork(subject)) return "it is generated, and others have changed it too";
  const own = onlyWorkOf(blame.contents, weave, isChosen);
  if (own.tangles || rest.tangles) return "its changes cannot be told from somebody else's";
  const mended = (half: Half): Half =>
    withCommasMended(blame.contents, subject.path, half, [before, blame.base(subject.tree, subject.path)]);
  const going = mended(own);
  return { before, going: { ...going, version: withBitsOf(before, going.version) }, staying: mended(rest) };
}

const withBitsOf = (model: Version | null, version: Version | null): Version | null =>
  version && version.mode === model?.mode ? { ...version, perm: model.perm } : version;
