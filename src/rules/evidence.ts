// A finding's evidence: a piece of work, once for each of its owners that the rule is about.
import type { Owner } from "../ownership/owner.ts";
import type { Discard, Work } from "../predict/effect.ts";
import type { Facts } from "./facts.ts";

/** One piece of evidence. */
export interface Item {
  /** Uncommitted work, or words that are ready to print. */
  readonly what: Work | string;
  readonly owner?: Owner;
  /** Two warnings with the same topic count as one. By default the topic is `what`. */
  readonly topic?: string;
}

export const topicOf = ({ what, topic }: Item): string =>
  topic ?? (typeof what === "string" ? what : `${what.tree.root}/${what.path}`);

type Whose = (owner: Owner) => boolean;

export const itemsFor = (what: Item["what"], owners: readonly Owner[]): Item[] =>
  owners.map((owner) => ({ what, owner }));

export const workItems = (facts: Facts, work: Work, whose: Whose): Item[] =>
  itemsFor(work, facts.work.ownersOf(work).filter(whose));

/** Only the owners whose lines the discard would really destroy. */
export const lossItems = (facts: Facts, discard: Discard, whose: Whose): Item[] =>
  itemsFor(discard.work, facts.work.losersBy(discard).filter(whose));

export const stashItems = (facts: Facts, commit: string, whose: Whose): Item[] =>
  itemsFor(stashName(facts, commit), facts.history.ownersOfStash(commit).filter(whose));

export const commitItems = (facts: Facts, commits: readonly string[], whose: Whose): Item[] =>
  [...facts.history.ownersOfCommits(commits)].flatMap(([commit, owners]) =>
    itemsFor(commitName(commit), owners.filter(whose)),
  );

export const commitName = (commit: string): string => `commit ${commit.slice(0, 7)}`;

export function stashName(facts: Facts, commit: string): string {
  const position = facts.history.stash().indexOf(commit);
  return position < 0 ? `stash entry ${commit.slice(0, 7)}` : `stash@{${position}}`;
}
