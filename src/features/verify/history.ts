// Branches and commits: whether they are here, on the remote, and merged. Nothing is fetched.

import type { Repository } from "../../store/repository.ts";
import { cached } from "../../system/collections.ts";
import { type DefaultBranch, defaultBranch } from "../../system/git/branches.ts";
import { type AskGh, mergedPulls } from "../../system/git/gh.ts";
import { commitsBeyond, isAncestor } from "../../system/git/log.ts";
import { mergedInto } from "../../system/git/merged.ts";
import { hadOwnCommits } from "../../system/git/reflog.ts";
import { listRemote, type RemoteAnswer, remoteGit, remotesOf } from "../../system/git/remote.ts";
import type { Git } from "../../system/git/run.ts";
import { readRefs } from "../../system/git/settings.ts";
import { gitOf, headOf, treesOf } from "../../system/git/trees.ts";
import { counted, quoted, shown } from "../../system/text.ts";
import { type LookUp, unknowable } from "./reference.ts";

/** Whether a tip is merged, in words that follow "and". `merged` is absent where that cannot be told. */
interface MergeAnswer {
  readonly merged?: boolean;
  readonly words?: string;
}

/** A branch's tip here, as last fetched, and on the remote now. */
interface Copies {
  readonly name: string;
  /** Ready to be shown. */
  readonly remote?: string;
  readonly local?: string;
  readonly fetched?: string;
  readonly published?: string;
  /** All the remote's branches, or else in `gap` why they are not known. */
  readonly heads?: ReadonlyMap<string, string>;
  readonly gap?: string;
}

interface Comparison {
  readonly pushed?: boolean;
  readonly isBehind?: boolean;
  readonly differences: readonly string[];
}

export class RefChecker {
  private readonly git: Git;
  private readonly refs: ReadonlyMap<string, string>;
  private readonly trunk: DefaultBranch | undefined;
  private readonly remotes: readonly string[];
  private readonly answers = new Map<string, RemoteAnswer>();

  constructor(
    private readonly repo: Repository,
    private readonly gh: AskGh,
  ) {
    this.git = gitOf(repo.runtime, repo.commonDir);
    this.refs = readRefs(this.git);
    this.trunk = defaultBranch(repo.runtime, repo.commonDir);
    this.remotes = remotesOf(this.git);
  }

  /** Local branches, and fetched ones with and without their remote's name. */
  branchNames(): Set<string> {
    const names = [...this.refs.keys()].flatMap((ref) => {
      const [, space, name = ""] = /^refs\/(heads|remotes)\/(.+)/.exec(ref) ?? [];
      return space === "remotes" ? [name, name.slice(name.indexOf("/") + 1)] : space ? [name] : [];
    });
    return new Set(names);
  }

  isTag(name: string): boolean {
    return this.refs.has(`refs/tags/${name}`);
  }

  branch(written: string): LookUp {
    const copies = this.copiesOf(written);
    const { name, local, published, heads, gap } = copies;
    const tip = local ?? published;
    if (!tip) return gap ? unknowable(`it is not here, and ${gap}`) : this.goneBranch(copies);
    const { pushed, isBehind, differences } = this.compare(copies);
    const { merged, words } = this.landing(name, isBehind && published ? published : tip, heads);
    const summary = sentence([`exists ${whereIs(copies)}`, ...differences, words]);
    return { kind: "branch", summary, states: { exists: true, merged, pushed: gap ? undefined : pushed }, gap };
  }

  commit(id: string): LookUp {
    const tagged = this.refs.get(`refs/tags/${id}`);
    if (!tagged && !/^[0-9a-f]{4,64}$/i.test(id)) return unknowable("that is not a commit id");
    const commit = this.git.ask(["rev-parse", "-q", "--verify", `${tagged ?? id}^{commit}`]);
    if (!commit) {
      if (this.git.lines(["rev-parse", `--disambiguate=${id}`]).length > 1) return unknowable("the id is ambiguous");
      if (this.git.ask(["rev-parse", "--is-shallow-repository"]) === "true")
        return { ...unknowable("it is not in this shallow clone"), neverSeen: true };
      return { kind: "commit", summary: "is not in this clone", states: { exists: false }, neverSeen: true };
    }
    const holders = this.git.lines(["for-each-ref", "--format=%(refname)", "--contains", commit]);
    const isCheckedOut = (): boolean =>
      treesOf(this.repo.commonDir).some((tree) =>
        isAncestor(this.git, commit, headOf(this.repo.runtime, tree).commit ?? commit),
      );
    const exists = holders.length > 0 || isCheckedOut();
    const answer = this.trunk?.remote === undefined ? undefined : this.ask(this.trunk.remote);
    const { merged, words } = this.mergedState(commit, answer && "refs" in answer ? answer.refs : undefined);
    const subject = quoted(this.git.text(["rev-list", "-1", "--no-commit-header", "--format=%s", commit]), 60);
    const pushed = holders.some((ref) => ref.startsWith("refs/remotes/"));
    const parts = [
      exists ? `exists as ${subject}` : "is on no branch any more",
      exists && !pushed && this.remotes.length > 0 ? "is not pushed" : undefined,
      words,
    ];
    return { kind: "commit", summary: sentence(parts), states: { exists, merged, pushed } };
  }

  private copiesOf(written: string): Copies {
    const { name, remote, isRemoteOnly } = this.locate(written);
    const local = isRemoteOnly ? undefined : this.refs.get(`refs/heads/${name}`);
    if (remote === undefined) return { name, local };
    const known = { name, local, remote: shown(remote), fetched: this.refs.get(`refs/remotes/${remote}/${name}`) };
    const answer = this.ask(remote);
    if ("failure" in answer) return { ...known, gap: `${known.remote} could not be asked (${answer.failure})` };
    return { ...known, heads: answer.refs, published: answer.refs.get(`refs/heads/${name}`) };
  }

  private goneBranch({ name, remote, fetched, heads }: Copies): LookUp {
    const { merged, words } = fetched ? this.landing(name, fetched, heads) : this.landingByPr(name);
    const summary = sentence([
      remote ? `does not exist here or on ${remote}` : "does not exist",
      merged ? words : undefined,
    ]);
    const states = { exists: false, merged: merged || undefined };
    return { kind: "branch", summary, states, neverSeen: !fetched && !merged };
  }

  /** The local branch against the remote's, whose newest commits may not be here. */
  private compare({ remote, local, published, fetched }: Copies): Comparison {
    if (!local || !published) return { pushed: published !== undefined, differences: [] };
    const base = this.has(published) ? published : fetched;
    const unpushed = base === undefined ? undefined : commitsBeyond(this.git, base, local)?.length;
    const hasNewer = !isAncestor(this.git, published, local);
    const differences = [
      ...(unpushed ? [`has ${counted(unpushed, "unpushed commit")}`] : []),
      ...(hasNewer ? [`has newer commits on ${remote}`] : []),
    ];
    return {
      pushed: unpushed === undefined ? undefined : unpushed === 0,
      isBehind: hasNewer && !unpushed,
      differences,
    };
  }

  private locate(written: string): { name: string; remote?: string; isRemoteOnly?: boolean } {
    const name = written.replace(/^refs\/(heads|remotes)\//, "");
    const prefix = this.refs.has(`refs/heads/${name}`)
      ? undefined
      : this.remotes.find((remote) => name.startsWith(`${remote}/`));
    if (prefix) return { name: name.slice(prefix.length + 1), remote: prefix, isRemoteOnly: true };
    const usual = [this.trunk?.remote ?? [], this.remotes].flat();
    return { name, remote: usual.find((remote) => this.refs.has(`refs/remotes/${remote}/${name}`)) ?? usual[0] };
  }

  private ask(remote: string): RemoteAnswer {
    return cached(this.answers, remote, () =>
      listRemote(remoteGit(this.repo.runtime, this.repo.commonDir), remote, ["refs/heads/*"], { ownGroup: true }),
    );
  }

  private landing(name: string, tip: string, heads: ReadonlyMap<string, string> | undefined): MergeAnswer {
    if (name === this.trunk?.name) return { merged: false, words: "is the default branch" };
    const found = this.mergedState(tip, heads);
    // A branch that was never used is contained in the default branch too.
    const isUnused =
      found.merged &&
      this.trunk?.refs.some((ref) => isAncestor(this.git, tip, ref)) &&
      hadOwnCommits(this.git, name) === false;
    if (isUnused) return { merged: false, words: "has no commits of its own" };
    const byPr = found.merged === undefined ? this.landingByPr(name, tip) : undefined;
    return byPr?.merged === undefined ? found : byPr;
  }

  private mergedState(tip: string, heads: ReadonlyMap<string, string> | undefined): MergeAnswer {
    const { runtime, commonDir } = this.repo;
    if (!this.trunk) return {};
    const { name, remote, refs } = this.trunk;
    if (!this.has(tip)) return { words: "has not been fetched" };
    const latest = heads?.get(`refs/heads/${name}`);
    const results = [...refs, ...(latest && this.has(latest) ? [latest] : [])].map((target) =>
      mergedInto(runtime, commonDir, tip, target),
    );
    if (results.includes("merged")) return { merged: true, words: `was merged into ${shown(name)}` };
    if (remote !== undefined && (!heads || (latest && !this.has(latest))))
      return { words: `was not merged into ${shown(name)} as of the last fetch` };
    const conflict = results.includes("unknown") ? ", which it conflicts with" : "";
    return { merged: false, words: `is not merged into ${shown(name)}${conflict}` };
  }

  /** GitHub knows of a merge that has not been fetched, and of a branch that has been deleted since. */
  private landingByPr(name: string, tip?: string): MergeAnswer {
    const [pr] = this.trunk && this.remotes.length > 0 ? mergedPulls(this.gh, this.git, name, this.trunk.name) : [];
    return pr && (tip === undefined || pr.headRefOid === tip)
      ? { merged: true, words: `was merged as PR #${pr.number}` }
      : {};
  }

  private has(commit: string): boolean {
    return this.git.run(["cat-file", "-e", commit]).status === 0;
  }
}

function whereIs({ remote, local, published, heads }: Copies): string {
  if (!local) return `on ${remote} only`;
  if (published) return `here and on ${remote}`;
  return heads ? `here but not on ${remote}` : "here";
}

function sentence(parts: readonly (string | undefined)[]): string {
  const said = parts.filter(Boolean);
  return said.length < 2 ? said.join("") : `${said.slice(0, -1).join(", ")}, and ${said.at(-1)}`;
}
