import type { Owner } from "../ownership/owner.ts";
import type { Work } from "../predict/effect.ts";
import type { Act, Facts } from "./facts.ts";

export type Argv = readonly string[];

/** What a rule has against a command, before it has a level. */
export interface Objection {
  readonly harm: string;
  readonly items: readonly Item[];
  /** Commands that might do the caller's part, best first. The guard offers the first that it would itself pass. */
  readonly advice?: () => readonly (Argv | undefined)[];
  readonly hint?: string;
  /** It keeps something open that must stay open, so it may warn but never stop. */
  readonly warnOnly?: boolean;
}

export interface Item {
  /** Uncommitted work, or words that are ready to print. */
  readonly what: Work | string;
  readonly owner?: Owner;
  /** What makes a warning about it a repeat. By default `what` itself. */
  readonly topic?: string;
}

export type Rule = (act: Act, facts: Facts) => Objection | undefined;

/** An objection, if there is anything to object to. */
export const objection = (items: readonly Item[], rest: Omit<Objection, "items">): Objection | undefined =>
  items.length > 0 ? { items, ...rest } : undefined;

export const isPeer = ({ relation }: Owner): boolean => relation === "peer";
export const isPeerOrKin = ({ relation }: Owner): boolean => relation === "peer" || relation === "kin";
export const isUnowned = ({ relation }: Owner): boolean => relation === "unowned";
export const isCaller = ({ relation }: Owner): boolean => relation === "caller";

export const itemsFor = (what: Item["what"], owners: readonly Owner[]): Item[] =>
  owners.map((owner) => ({ what, owner }));

export const commitName = (commit: string): string => `commit ${commit.slice(0, 7)}`;

export const topicOf = ({ what, topic }: Item): string =>
  topic ?? (typeof what === "string" ? what : `${what.tree.root}/${what.path}`);
