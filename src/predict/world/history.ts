// The commit graph: git's own, with the commits that the line makes on top of it.
import { cached, unique } from "../../system/collections.ts";
import { shortHash } from "../../system/hash.ts";
import type { Work } from "../effect.ts";
import { Listing } from "./listing.ts";
import type { Objects } from "./objects.ts";

interface MadeCommit {
  readonly parents: readonly string[];
  readonly files: Listing;
  /** The uncommitted work that went into the commit. */
  readonly work: readonly Work[];
}

/** No session's commits lie further back than this, and listing all of history would cost too much. */
const MOST_COMMITS = 5000;

export class CommitGraph {
  private readonly made = new Map<string, MadeCommit>();
  private readonly parents = new Map<string, readonly string[]>();

  constructor(private readonly objects: Objects) {}

  make(parents: readonly (string | undefined)[], files: Listing, work: readonly Work[] = []): string {
    const id = `made-${shortHash(this.objects.commonDir)}-${this.made.size + 1}`;
    this.made.set(id, { parents: parents.filter((parent) => parent !== undefined), files: files.with(), work });
    return id;
  }

  get hasMade(): boolean {
    return this.made.size > 0;
  }

  isMade(commit: string): boolean {
    return this.made.has(commit);
  }

  filesOf(commit: string | undefined): Listing {
    return this.made.get(commit ?? "")?.files.with() ?? new Listing(this.objects, commit);
  }

  workOf(commit: string | undefined): readonly Work[] {
    return this.made.get(commit ?? "")?.work ?? [];
  }

  parentsOf(commit: string): readonly string[] {
    const ask = (): string[] =>
      this.objects.ask(["rev-list", "--parents", "-1", commit, "--"])?.split(" ").slice(1) ?? [];
    return this.made.get(commit)?.parents ?? cached(this.parents, commit, ask);
  }

  /** Splits what `tips` reach into commits that the line made, newest first, and the real commits under those. */
  split(tips: readonly string[]): { made: string[]; real: string[] } {
    const reached = new Set(tips);
    for (const commit of reached) for (const parent of this.made.get(commit)?.parents ?? []) reached.add(parent);
    return {
      made: [...this.made.keys()].filter((commit) => reached.has(commit)).reverse(),
      real: [...reached].filter((commit) => !this.made.has(commit)),
    };
  }

  /** The commits that `tips` reach and `others` do not, newest first. */
  only(tips: readonly string[], others: readonly string[]): string[] {
    const [wanted, unwanted] = [this.split(tips), this.split(others)];
    const made = wanted.made.filter((commit) => !unwanted.made.includes(commit));
    const real = wanted.real.filter((commit) => !unwanted.real.includes(commit));
    if (real.length === 0) return made;
    const input = [...real, ...unwanted.real.map((commit) => `^${commit}`)].join("\n");
    const args = ["rev-list", "--parents", "--topo-order", "--ignore-missing", `-${MOST_COMMITS}`, "--stdin"];
    const rows = (this.objects.ask(args, { input: `${input}\n` }) ?? "").split("\n").filter(Boolean);
    const found = rows.map((row) => {
      const [commit = "", ...parents] = row.split(" ");
      this.parents.set(commit, parents);
      return commit;
    });
    return [...made, ...found];
  }

  reaches(tip: string, ancestor: string): boolean {
    return this.only([ancestor], [tip]).length === 0;
  }

  mergeBase(a: string, b: string): string | undefined {
    const [left, right] = [this.split([a]), this.split([b])];
    const shared = left.made.find((commit) => right.made.includes(commit));
    if (shared || left.real.length === 0 || right.real.length === 0) return shared;
    const bases = unique(left.real.flatMap((tip) => this.objects.ask(["merge-base", tip, ...right.real]) ?? []));
    return bases.find((base) => bases.every((other) => other === base || !this.reaches(other, base)));
  }
}
