// The caller's share of the work that a step concerns, and commands that name it.
import path from "node:path";
import type { Step, Work } from "../../predict/effect.ts";
import { unique } from "../../system/collections.ts";
import { relativeTo } from "../../system/paths.ts";
import { listed, shown } from "../../system/text.ts";
import type { Facts } from "../facts.ts";
import { isCaller } from "../rule.ts";
import { type Argv, type Command, commandIn, shellFolder } from "./remedy.ts";

/** A command with more paths than this is too long to offer. */
const MOST_PATHS = 40;

export interface Share {
  /** Files in which all changes are the caller's. */
  readonly whole: readonly Work[];
  /** Files that others have changed too, and whose lines come apart. */
  readonly shared: readonly Work[];
  /** Those whose lines do not. */
  readonly tangled: readonly Work[];
}

export function shareOf(works: readonly Work[], how: "commit" | "undo", { work: facts }: Facts): Share {
  const ownersOf = (work: Work) => (["file", "staged"] as const).flatMap((layer) => facts.ownersOf({ ...work, layer }));
  const own = works.filter((work) => ownersOf(work).some(isCaller));
  const whole = own.filter((work) => ownersOf(work).every(isCaller));
  const mixed = own.filter((work) => !whole.includes(work));
  const shared = mixed.filter((work) => facts.comesApart(work, how));
  const isSure = (work: Work): boolean => ownersOf(work).some((owner) => isCaller(owner) && !owner.presumed);
  return { whole, shared, tangled: mixed.filter((work) => !shared.includes(work) && isSure(work)) };
}

export const namesOf = (works: readonly Work[]): string => listed(unique(works.map((work) => shown(work.path))));

export const noteOnTangled = ({ tangled }: Share): string | false =>
  tangled.length > 0 && `That leaves out ${namesOf(tangled)}, where your lines cannot be told from others'.`;

/** The command `start` with the works' paths after it, in the place of `step`. */
export function onPaths(step: Step, facts: Facts, start: Argv, works: readonly Work[]): Command | undefined {
  const tree = works[0]?.tree;
  if (!tree || works.some((work) => work.tree.root !== tree.root)) return undefined;
  const { folder } = commandIn(tree, step, facts, start);
  const from = folder === undefined ? shellFolder(step, facts) : tree.root;
  const paths = unique(works.map((work) => relativeTo(from, path.join(tree.root, work.path))));
  const literal = (name: string): string =>
    start[0] === "git" && /^:|[*?[\\]/.test(name) ? `:(literal)${name}` : name;
  return paths.length > MOST_PATHS ? undefined : { argv: [...start, "--", ...paths.map(literal)], folder };
}
