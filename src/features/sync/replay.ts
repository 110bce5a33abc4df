// Makes commits anew on top of another, as a rebase does, but with no tree, index or ref.
import type { Blame } from "../../ownership/blame.ts";
import { marksOfCommits } from "../../ownership/commits.ts";
import { clashingLines } from "../../ownership/lines/clashes.ts";
import { linesOf } from "../../ownership/lines/lines.ts";
import { Makers, recordMade } from "../../ownership/makers.ts";
import { unique } from "../../system/collections.ts";
import { Refusal } from "../../system/errors.ts";
import { authorOf, writeCommit } from "../../system/git/committing.ts";
import { type CommitSummary, listCommits, shortId } from "../../system/git/log.ts";
import { entriesAt } from "../../system/git/objects.ts";
import { type Git, GitError, nulFields } from "../../system/git/run.ts";
import { SCRATCH_AUTHOR } from "../../system/git/scratch.ts";
import { printable, quoted } from "../../system/text.ts";
import type { Requester } from "../shared/requester.ts";
import { type NamedTangle, ownersOf, tanglesTitle } from "../shared/work.ts";

export interface Replayed {
  readonly tip: string;
  /** Each old commit that is in the result, oldest first. `now` is its id there. */
  readonly commits: readonly (CommitSummary & { readonly now: string })[];
}

/** Somebody's lines stand in the way. */
export class Conflict extends Refusal {
  constructor(
    message: string,
    hint: string,
    readonly places: readonly NamedTangle[],
  ) {
    super(`nothing was changed, since ${message}: ${tanglesTitle(places)}`, hint);
  }
}

/** What `tip` has and `base` lacks, oldest first. Merges are left out, and so is what `base` has under another id. */
export function commitsToReplay(git: Git, base: string, tip: string, ...but: readonly string[]): CommitSummary[] {
  const range = ["--right-only", "--cherry-pick", `${base}...${tip}`, ...but.map((commit) => `^${commit}`)];
  const commits = listCommits(git, ["--reverse", "--topo-order", "--no-merges", ...range, "--"]) ?? [];
  if (commits.every(({ parents }) => parents.length > 0)) return commits;
  throw new Refusal(`nothing was changed, since ${shortId(tip)} and ${shortId(base)} have no commit in common`);
}

/** Throws `Conflict`, with `hint`, if one does not apply. A commit whose changes are there already is left out. */
export function replay(
  who: Requester,
  blame: Blame,
  git: Git,
  wanted: { commits: readonly CommitSummary[]; onto: string; hint: string },
): Replayed {
  const treeOf = (commit: string): string => git.text(["rev-parse", `${commit}^{tree}`]);
  const commits: Replayed["commits"][number][] = [];
  let tip = wanted.onto;
  for (const commit of wanted.commits) {
    const [parent = ""] = commit.parents;
    if (parent !== tip) {
      // Before git 2.40 a merge base cannot be named, so the tip's files get a stand-in commit on the same parent.
      const standIn = git
        .with(SCRATCH_AUTHOR)
        .text(["commit-tree", "--no-gpg-sign", "-m", "", "-p", parent, treeOf(tip)]);
      const merge = git.run(["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", standIn, commit.id]);
      const [tree, ...conflicts] = nulFields(merge.stdout);
      if (!tree) throw new GitError(`git merge-tree failed: ${printable(merge.stderr.trim(), 400)}`);
      if (merge.status !== 0) {
        const places = placesOf(who, blame, git, unique(conflicts), [parent, commit.id, tip]);
        throw new Conflict(`commit ${shortId(commit.id)} ${quoted(commit.subject)} conflicts`, wanted.hint, places);
      }
      if (tree === treeOf(tip) && treeOf(commit.id) !== treeOf(parent)) continue;
      const { env, message } = authorOf(git, commit.id);
      tip = writeCommit(git.with(env), tree, [tip], message);
    } else tip = commit.id;
    commits.push({ ...commit, now: tip });
  }
  return { tip, commits };
}

function placesOf(
  who: Requester,
  blame: Blame,
  git: Git,
  paths: readonly string[],
  sides: readonly [string, string, string],
): NamedTangle[] {
  const owners = ownersOf(who, marksOfCommits(blame, new Makers(who.scope), [sides[1]]).get(sides[1]) ?? []);
  const entries = sides.map((commit) => entriesAt(git, commit, paths));
  return paths.map((path) => {
    const [base = [], ours = [], theirs = []] = entries.map((each) => linesOf(blame.contents, each.get(path) ?? null));
    const [from = 0, to = 0] = clashingLines(base, ours, theirs)[0] ?? [];
    return { path, lines: from > 0 ? [from, Math.max(from, to - 1)] : undefined, with: owners };
  });
}

/** Gives each new commit the owners of the old ones that it stands for. */
export function keepOwners({ scope }: Requester, blame: Blame, { commits }: Replayed): void {
  const changed = commits.filter(({ id, now }) => id !== now);
  const marks = marksOfCommits(
    blame,
    new Makers(scope),
    changed.map(({ id }) => id),
  );
  for (const key of unique(changed.map(({ now }) => now))) {
    const old = changed.filter(({ now }) => now === key).flatMap(({ id }) => marks.get(id) ?? []);
    const sessions = unique(old.flatMap(({ by }) => by));
    const owners = [...(sessions.length > 0 ? [sessions] : []), ...(old.some(({ by }) => by.length === 0) ? [[]] : [])];
    // Only the first says that earlier makers no longer count.
    recordMade(
      scope,
      owners.map((by, index) => ({ what: "commit", key, by, adopted: index === 0 || undefined })),
    );
  }
}
