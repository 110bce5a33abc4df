// Which commits are worth a trial merge. Git is asked about each commit, and not about each pair.
import { cached, unique } from "../../system/collections.ts";
import type { Git } from "../../system/git/run.ts";
import { withParents } from "../../system/paths.ts";

/** A commit that is further than this from the hub is merged with every other. */
const MOST_COMMITS = 500;

/**
 * The places in `commits` of each two that have both changed some path since they parted, in order.
 * `hub` is any commit that most of them are near.
 */
export function pairsThatMayConflict(git: Git, commits: readonly string[], hub: string): [number, number][] {
  const distances = commits.map((commit) => distanceOf(git, commit, hub));
  const changes = changesOf(git, unique(distances.flatMap((each) => (each ? [...each.ahead, ...each.behind] : []))));
  const changedOnlyIn = (one: Distance, two: Distance): Change[] =>
    [...without(one.ahead, two.ahead), ...without(two.behind, one.behind)].flatMap((id) => changes.get(id) ?? []);
  const pairs = commits.flatMap((_, one) =>
    commits.slice(one + 1).map((_, gap): [number, number] => [one, one + 1 + gap]),
  );
  return pairs.filter(([one, two]) => {
    const [ours, theirs] = [distances[one], distances[two]];
    if (!ours || !theirs) return true;
    const [mine, yours] = [changedOnlyIn(ours, theirs), changedOnlyIn(theirs, ours)];
    return meets(mine, yours) || meets(yours, mine);
  });
}

/** The commits that a tip has and the hub lacks, and the reverse. */
interface Distance {
  readonly ahead: ReadonlySet<string>;
  readonly behind: ReadonlySet<string>;
}

interface Change {
  readonly path: string;
  /** Git's letter for it: A, D, M or T. */
  readonly how: string;
}

function distanceOf(git: Git, tip: string, hub: string): Distance | undefined {
  const rows = git.lines(["rev-list", "--left-right", `--max-count=${MOST_COMMITS + 1}`, `${tip}...${hub}`, "--"]);
  const marked = (mark: string): Set<string> => new Set(rows.flatMap((row) => (row[0] === mark ? row.slice(1) : [])));
  return rows.length > MOST_COMMITS ? undefined : { ahead: marked("<"), behind: marked(">") };
}

/** A merge counts with all that differs from any parent. */
function changesOf(git: Git, commits: readonly string[]): Map<string, Change[]> {
  const args = "diff-tree --stdin -r -m --root -z --no-renames --name-status --ignore-submodules=none".split(" ");
  const byCommit = new Map<string, Change[]>();
  const fields = git.fields(args, { input: commits.map((id) => `${id}\n`).join("") });
  for (let [at, changes] = [0, [] as Change[]]; at < fields.length; at++) {
    const field = fields[at] ?? "";
    if (field.length > 1) changes = cached(byCommit, field, () => []);
    else changes.push({ path: fields[++at] ?? "", how: field });
  }
  return byCommit;
}

const without = (ids: ReadonlySet<string>, others: ReadonlySet<string>): string[] =>
  [...ids].filter((id) => !others.has(id));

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
