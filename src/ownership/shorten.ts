// A file that is edited and committed outside any call is never seen equal to the present HEAD, so its chain would grow
// for ever. Git's log shows where in the chain all of it had been committed.
import type { Revision } from "../system/git/log.ts";
import type { Chain } from "./replay.ts";

/** A shorter chain is not worth a git process. Nor is the log read further back than this many steps. */
const LONG_CHAIN = 32;

/** The chain from its last version that the base descends from. */
export function shortened(chain: Chain, revisionsSince: (time: number) => readonly Revision[]): Chain {
  const { steps, base } = chain;
  const farthest = steps.at(-LONG_CHAIN);
  if (!farthest) return chain;
  const revisions = revisionsSince(farthest.mark.at);
  const newest = revisions.findIndex(({ to }) => to === base?.blob);
  const ancestors = newest < 0 ? [] : revisions.slice(newest);
  const last = steps.findLastIndex(
    ({ to, mark }, index) =>
      // Going back to a version that HEAD has left behind is work.
      ancestors.some(({ from, at }) => from === to?.blob && mark.at < at) &&
      // A step that was recorded late may come after lines that it has not seen.
      steps.slice(0, index).every((earlier) => earlier.mark.at <= mark.at),
  );
  const start = steps[last]?.to;
  return start ? { start, steps: steps.slice(last + 1), base } : chain;
}
