// What has become of a tree's commits: merged, only here, or never made.

import type { Repository } from "../../store/repository.ts";
import { type DefaultBranch, defaultBranch } from "../../system/git/branches.ts";
import { type AskGh, ghIn, type MergedPull, mergedPulls } from "../../system/git/gh.ts";
import { commitsOnlyAt } from "../../system/git/holdings.ts";
import { mergedInto } from "../../system/git/merged.ts";
import { hadOwnCommits, hasCommittedSinceCheckout } from "../../system/git/reflog.ts";
import { checkoutGit } from "../../system/git/remote.ts";
import type { Git } from "../../system/git/run.ts";
import { gitOf, type Tree } from "../../system/git/trees.ts";
import { shapeOf } from "../../system/state/shape.ts";
import { shown } from "../../system/text.ts";

export type Landing =
  | { readonly state: "merged"; readonly how: string }
  /** It never had a commit of its own. */
  | { readonly state: "unused" }
  /** `unsure`: it conflicts with the default branch, so it may have been squashed there and edited since. */
  | { readonly state: "unmerged"; readonly onlyHere: number; readonly unsure: boolean };

const isCommitList = shapeOf<{ commits: readonly { oid?: string }[] }>({ commits: "array" });

export class Landings {
  readonly base: DefaultBranch | undefined;
  private readonly git: Git;
  private readonly gh: AskGh;

  constructor(private readonly repo: Repository) {
    this.git = gitOf(repo.runtime, repo.commonDir);
    this.gh = ghIn(repo.runtime, checkoutGit(repo.runtime, repo.commonDir).cwd);
    this.base = defaultBranch(repo.runtime, repo.commonDir);
  }

  of(tree: Tree, tip: string | undefined, branch: string | undefined): Landing {
    if (!tip) return { state: "unused" };
    const { runtime, commonDir } = this.repo;
    const targets = this.base?.refs ?? [];
    if (!this.hasCommitted(tree, branch) && this.isOnAnotherBranch(tip, branch)) return { state: "unused" };
    let unsure = false;
    for (const target of targets) {
      const answer = mergedInto(runtime, commonDir, tip, target);
      if (answer === "merged") return { state: "merged", how: `merged into ${shortName(target)}` };
      unsure ||= answer === "unknown";
    }
    const pulls =
      branch === undefined || this.base?.remote === undefined
        ? []
        : mergedPulls(this.gh, this.git, branch, this.base.name);
    const pull = pulls.find((each) => this.contains(each, tip));
    if (pull) return { state: "merged", how: `merged in pull request #${pull.number}` };
    return { state: "unmerged", onlyHere: commitsOnlyAt(this.git, [tip], branch), unsure };
  }

  private hasCommitted(tree: Tree, branch: string | undefined): boolean {
    if (branch !== undefined && hadOwnCommits(this.git, branch)) return true;
    return hasCommittedSinceCheckout(gitOf(this.repo.runtime, tree.gitDir));
  }

  /** Whether the default branch or another local branch has every commit of `tip`. */
  private isOnAnotherBranch(tip: string, branch: string | undefined): boolean {
    const others = [...(this.base?.refs ?? []), ...(branch ? [`--exclude=${branch}`] : []), "--branches"];
    return this.git.text(["rev-list", "-1", tip, "--not", ...others, "--"]) === "";
  }

  private contains({ number, headRefOid }: MergedPull, tip: string): boolean {
    const { status } = this.git.run(["merge-base", "--is-ancestor", "--", tip, headRefOid]);
    if (status <= 1) return status === 0;
    // The pull request's head was never fetched, as when a reviewer added a commit.
    const view = this.gh(["pr", "view", String(number), "--json", "commits"]);
    return view.ok && isCommitList(view.value) && view.value.commits.some((commit) => commit?.oid === tip);
  }
}

const shortName = (ref: string): string => shown(ref.replace(/^refs\/(heads|remotes)\//, ""));
