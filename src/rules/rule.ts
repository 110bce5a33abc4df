import type { Owner } from "../ownership/owner.ts";
import type { Step } from "../predict/effect.ts";
import type { Remedies } from "./advice/remedy.ts";
import type { Item } from "./evidence.ts";
import type { Act, Facts } from "./facts.ts";
import type { Finding } from "./finding.ts";

/** A finding while the guard still works on it. Its evidence and advice are not in words yet, which takes git. */
export interface DraftFinding extends Pick<Finding, "rule" | "level" | "harm" | "hint"> {
  readonly step: Step;
  readonly items: readonly Item[];
  /** The guard offers the first of these that leads to a line which it would itself pass. */
  readonly advice?: () => Remedies;
  /** No snapshot would bring back what goes. */
  readonly isFinal?: boolean;
  /** The command must stay possible, as the way out of a rebase must. The rule may warn but not stop it. */
  readonly warnOnly?: boolean;
}

/** The part of a finding that a rule gives, if it finds anything. `judge` adds the rest. */
export type RuleResult = Omit<DraftFinding, "rule" | "level" | "step"> | undefined;

export type Rule = (act: Act, facts: Facts) => RuleResult;

/** A finding, unless there is no evidence. */
export const findingOn = (
  items: readonly Item[],
  rest: Pick<DraftFinding, "harm"> & Partial<DraftFinding>,
): RuleResult => (items.length > 0 ? { items, ...rest } : undefined);

export const isPeer = ({ relation }: Owner): boolean => relation === "peer";
export const isPeerOrKin = ({ relation }: Owner): boolean => relation === "peer" || relation === "kin";
export const isUnowned = ({ relation }: Owner): boolean => relation === "unowned";
export const isCaller = ({ relation }: Owner): boolean => relation === "caller";
export const isNotCaller = ({ relation }: Owner): boolean => relation !== "caller";

export const asPeer = (session: Owner["session"]): Owner => ({ relation: "peer", session, presumed: false });
