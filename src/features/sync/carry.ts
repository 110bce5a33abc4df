// Carries uncommitted changes from one commit onto another. Every line keeps its owner.
import { clashingLines } from "../../ownership/lines/clashes.ts";
import { compareWith } from "../../ownership/lines/compare.ts";
import { linesOf } from "../../ownership/lines/lines.ts";
import { merged } from "../../ownership/lines/merge.ts";
import { owningMarks, type Weave, weaveIn, workIn } from "../../ownership/lines/weave.ts";
import type { Contents } from "../../store/contents.ts";
import { sameVersion, type Version } from "../../store/version.ts";
import type { Entry } from "../../system/git/dirty-paths.ts";
import type { Git } from "../../system/git/run.ts";
import type { Requester } from "../shared/requester.ts";
import { type NamedTangle, ownersOf } from "../shared/work.ts";

/** A file in the old commit and in the new. */
export interface Bases {
  readonly before: Version | null;
  readonly after: Version | null;
}

/** Undefined where the changes clash. */
export function carried(
  contents: Contents,
  version: Version | null,
  { before, after }: Bases,
): Version | null | undefined {
  if (sameVersion(version, after)) return version;
  const [base = [], ours = [], theirs = []] = [before, version, after].map((each) => linesOf(contents, each));
  const both = clashingLines(base, ours, theirs).length > 0 ? undefined : merged(contents, before, version, after);
  return both && { ...both, perm: both.mode === version?.mode ? version.perm : undefined };
}

/** The owners of the lines of `version`, which `carried` has made, as compared with the new commit. */
export const carriedWeave = (contents: Contents, weave: Weave, version: Version | null, base: Entry | null): Weave =>
  compareWith(
    weaveIn(weave, linesOf(contents, version), { by: [], at: contents.repo.runtime.now() }, false),
    linesOf(contents, base),
  );

/** The lines that clash, with their owners. `weave` is that of the changed file. */
export function clashesIn(
  who: Requester,
  contents: Contents,
  path: string,
  weave: Weave,
  { before, after }: Bases,
): NamedTangle[] {
  const live = weave.flatMap((line, index) => (line.live ? index : []));
  const ours = live.map((index) => weave[index]?.text ?? "");
  const work = workIn(weave);
  const ranges = clashingLines(linesOf(contents, before), ours, linesOf(contents, after));
  // Line 0 stands for the file itself.
  if (ranges.length === 0 || ranges.some(([from]) => from === 0))
    return [{ path, with: ownersOf(who, owningMarks(work)) }];
  return ranges.map(([from, to]) => {
    const near = work.filter(({ index }) => index > (live[from - 1] ?? 0) && index < (live[to] ?? weave.length));
    return {
      path,
      lines: [from, Math.max(from, to - 1)],
      with: ownersOf(who, owningMarks(near.length > 0 ? near : work)),
    };
  });
}

/** Writes a version that is in git's form already into the repository. */
export function asEntry(git: Git, contents: Contents, version: Version | null): Entry | null {
  const input = version && contents.read(version.blob);
  if (input) git.text(["hash-object", "-w", "--stdin", "--no-filters"], { input });
  return version && { mode: version.mode, blob: version.blob };
}
