// Gives the timeline's pure functions the contents behind their ids.
import type { Contents } from "../store/contents.ts";
import type { Handed } from "../store/records.ts";
import type { Version } from "../store/version.ts";
import { cached } from "../system/collections.ts";
import { checkDeadline } from "../system/runtime.ts";
import { linesOf, versionFrom } from "./lines/lines.ts";
import { merged } from "./lines/merge.ts";
import { decodeWeave } from "./lines/stored-weave.ts";
import type { Weave } from "./lines/weave.ts";
import type { Texts } from "./timeline/prediction.ts";

/** Enough for the steps between two checkpoints. */
const MOST_KEPT = 40;

export function textsOf(contents: Contents): Texts {
  const kept = new Map<string, string[]>();
  const lines = (version: Version | null): string[] => {
    checkDeadline(contents.repo.runtime, "working out who wrote what");
    if (kept.size > MOST_KEPT) kept.clear();
    return cached(kept, `${version?.blob} ${version?.mode}`, () => linesOf(contents, version));
  };
  const weaveOf = ({ weave, version }: Handed): Weave | undefined => {
    const bytes = weave === undefined ? undefined : contents.read(weave);
    return bytes && decodeWeave(bytes, lines(version));
  };
  return {
    lines,
    weaveOf,
    versionOf: (each) => versionFrom(contents, each),
    merge: (base, ours, theirs) => merged(contents, base, ours, theirs),
  };
}
