// From a chain to its weave: the owner of each line.
import type { Handed } from "../../store/records.ts";
import { sameVersion } from "../../store/version.ts";
import { compareWith } from "../lines/compare.ts";
import { isWorded, withoutSpace } from "../lines/text.ts";
import { type Line, NOBODY, type Weave, weaveIn } from "../lines/weave.ts";
import { type Chain, isSameAuthor, type Point } from "./chain.ts";
import type { Texts } from "./prediction.ts";

/** Beyond this many steps, as after a migration, each run of one author's steps is one diff: cheaper, but less exact. */
const MOST_STEPS_APART = 100;

/** The chain's weave, compared with its base. */
export function replay(chain: Chain, texts: Texts, mostSteps = MOST_STEPS_APART): Weave {
  const steps = chain.steps.filter((step, index, all) => all.length <= mostSteps || !isRun(step, all[index + 1]));
  const weave = withoutWiped(woven({ ...chain, steps }, texts), chain.steps);
  const { longer, base } = chain;
  // A missing line is as often one that HEAD gained later, and only a chain that starts at the base can explain it.
  const isUnexplained = ({ live, added, removed, committed }: Line): boolean =>
    live ? !added && committed === undefined : removed === NOBODY && sameVersion(longer?.start.version, base);
  return longer && weave.some(isUnexplained) ? replay(longer, texts, mostSteps) : weave;
}

function woven({ start, steps, base }: Chain, texts: Texts): Weave {
  const { lines } = texts;
  const stored = start.handed && !sameVersion(start.version, base) ? handedWeave(start.handed, texts) : undefined;
  const [first, firstBase] = stored ? [stored, start.handed?.base] : [cleanWeave(lines(start.version)), start.version];
  const onwards = (weave: Weave): Weave =>
    steps.reduce((last, { version, mark }) => weaveIn(last, lines(version), mark), weave);
  if (firstBase !== undefined && sameVersion(firstBase, base)) return onwards(first);
  const committed = lines(base);
  const compared = compareWith(first, committed);
  // Comparing first leaves less to guess, but is right only while none of the steps has been committed.
  return hasCommittedSteps(compared, steps, lines) ? compareWith(onwards(first), committed) : onwards(compared);
}

const cleanWeave = (lines: readonly string[]): Weave => lines.map((text) => ({ text, live: true, committed: text }));

/** A checkpoint of a file with one owner needs no weave of its own. */
function handedWeave(handed: Handed, { lines, weaveOf }: Texts): Weave | undefined {
  const { weave, base, version, owners, at } = handed;
  const [owner] = owners;
  if (weave !== undefined || base === undefined || !owner) return weaveOf(handed);
  return weaveIn(cleanWeave(lines(base)), lines(version), { ...owner, at });
}

const isRun = (step: Point, next: Point | undefined): boolean =>
  next !== undefined && isSameAuthor(step.mark, next.mark);

/** Whether the commit has lines that only came with later steps. A brace counts only where there is nothing else. */
function hasCommittedSteps(compared: Weave, steps: readonly Point[], lines: Texts["lines"]): boolean {
  const missing = compared.flatMap(({ live, committed }) =>
    live || committed === undefined ? [] : withoutSpace(committed),
  );
  const signs = new Set(missing.some(isWorded) ? missing.filter(isWorded) : missing);
  return signs.size > 0 && steps.some(({ version }) => lines(version).some((line) => signs.has(withoutSpace(line))));
}

/** Lines that a wipe took and that have not come back are for `restore`, and no longer anybody's change to undo. */
function withoutWiped(weave: Weave, steps: readonly Point[]): Weave {
  const wipedAt = steps.findLast(({ wiped }) => wiped)?.mark.at;
  if (wipedAt === undefined) return weave;
  return weave.filter(
    ({ live, committed, removed = NOBODY }) => live || committed !== undefined || removed.at > wipedAt,
  );
}
