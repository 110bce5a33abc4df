// Which commits are worth a trial merge. Git is asked about each commit, and not about each pair.
import { cached } from "../../system/collections.ts";
import type { Git } from "../../system/git/run.ts";
import { withParents } from "../../system/paths.ts";

/** The places in `commits` of each two that have both changed some path since they parted, in order. */
export function pairsThatMayConflict(git: Git, commits: readonly string[]): [number, number][] {
  const shared = commits.length > 1 ? git.ask(["merge-base", "--octopus", ...commits]) : undefined;
  const histories = commits.map((commit) => historyOf(git, commit, shared));
  const pairs = commits.flatMap((_, one) =>
    commits.slice(one + 1).map((_, gap): [number, number] => [one, one + 1 + gap]),
  );
  return pairs.filter(([one, two]) => {
    const [ours = new Map(), theirs = new Map()] = [histories[one], histories[two]];
    const [mine, yours] = [changedOnlyIn(ours, theirs), changedOnlyIn(theirs, ours)];
    return meets(mine, yours) || meets(yours, mine);
  });
}

interface Change {
  readonly path: string;
  /** Git's letter for it: A, D, M or T. */
  readonly how: string;
}

/** By commit, what each has changed, back to `shared`. A merge counts with all that differs from any parent. */
function historyOf(git: Git, tip: string, shared: string | undefined): Map<string, Change[]> {
  const input = git.bytes(["rev-list", tip, ...(shared ? [`^${shared}`] : []), "--"]);
  const args = "diff-tree --stdin -r -m --root -z --no-renames --name-status --ignore-submodules=none".split(" ");
  const history = new Map<string, Change[]>();
  const fields = git.fields(args, { input });
  for (let [at, changes] = [0, [] as Change[]]; at < fields.length; at++) {
    const field = fields[at] ?? "";
    if (field.length > 1) changes = cached(history, field, () => []);
    else changes.push({ path: fields[++at] ?? "", how: field });
  }
  return history;
}

const changedOnlyIn = (history: ReadonlyMap<string, Change[]>, other: ReadonlyMap<string, Change[]>): Change[] =>
  [...history].flatMap(([commit, changes]) => (other.has(commit) ? [] : changes));

/** A file also meets a folder of its name. One that moves may take its folder along, to which the other side has added. */
function meets(changes: readonly Change[], others: readonly Change[]): boolean {
  const reach = (some: readonly Change[]): Set<string> => new Set(some.flatMap(({ path }) => withParents(path)));
  const [changed, added] = [reach(others), reach(others.filter(({ how }) => how === "A"))];
  const mayMove = changes.some(({ how }) => how === "A");
  return changes.some(
    ({ path, how }) =>
      changed.has(path) || (mayMove && how === "D" && withParents(path).some((name) => added.has(name))),
  );
}
