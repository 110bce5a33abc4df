// What the programs that drive git share. Each is judged as the git commands that would do the same.
import { defaultBranch } from "../../../system/git/branches.ts";
import type { Tree } from "../../../system/git/trees.ts";
import type { MoveHead, Reach } from "../../effect.ts";
import type { Args } from "../../shell/options.ts";
import { type Word, wordOf } from "../../shell/words.ts";
import type { Checkout } from "../../world/checkout.ts";
import type { SimulatedRepository } from "../../world/repository.ts";
import type { Run, RunResult } from "../run.ts";

type Argument = string | Word | undefined | false;

/** One run of such a program in a tree. */
export class Driver {
  readonly repository: SimulatedRepository;
  readonly checkout: Checkout;
  /** The default branch. */
  readonly trunk: string;

  constructor(
    private readonly run: Run,
    private readonly cwd: string,
    tree: Tree,
    root: string | undefined,
  ) {
    this.repository = run.disk.repos.repository(tree.commonDir);
    this.checkout = run.disk.repos.checkout(tree, root);
    this.trunk = defaultBranch(run.runtime, tree.commonDir)?.name ?? "main";
  }

  /** False if the command surely fails. Arguments that are absent are left out. */
  git(...args: readonly Argument[]): boolean {
    return this.launch(args, true);
  }

  /** For a command that runs only if the server, or the program's own records, say so. */
  perhaps(...args: readonly Argument[]): boolean {
    return this.launch(args, false);
  }

  branches(): string[] {
    return [...this.repository.refs("refs/heads/").keys()].map((ref) => ref.slice("refs/heads/".length));
  }

  tipOf(branch: string): string | undefined {
    return this.repository.ref(`refs/heads/${branch}`);
  }

  /** The tips that the remotes have for a branch, as last fetched. */
  pushedTips(branch: string): string[] {
    const remote = [...this.repository.refs("refs/remotes/")];
    return remote.flatMap(([ref, tip]) => (ref.replace(/^refs\/remotes\/[^/]+\//, "") === branch ? tip : []));
  }

  /** The commits under these tips that neither the default branch nor any remote has. */
  unpushed(tips: readonly (string | undefined)[]): string[] {
    const { history } = this.repository;
    const landed = [...this.repository.refs("refs/remotes/").values(), ...[this.tipOf(this.trunk) ?? []].flat()];
    const known = tips.filter((tip) => tip !== undefined);
    return history.only(known, landed).filter((commit) => !history.isMade(commit));
  }

  /** Another tree that has the branch checked out. */
  holderOf(branch: string): Checkout | undefined {
    const all = this.run.disk.repos.checkoutsOf(this.repository);
    return all.find((other) => other !== this.checkout && other.branch === branch);
  }

  movesHead(how: MoveHead["how"]): void {
    this.run.disk.note({ kind: "move-head", tree: this.checkout.tree, how });
  }

  /** `why` completes "cotenant cannot tell …". */
  unresolved(why: string, reach: Reach, within = this.checkout.root): void {
    this.run.disk.note({ kind: "unresolved", why, within, reach });
  }

  private launch(args: readonly Argument[], certain: boolean): boolean {
    const words = ["git", ...args].flatMap((arg) => (typeof arg === "string" ? wordOf(arg) : arg || []));
    return this.run.launch(words, { cwd: wordOf(this.cwd), certain }).succeeds !== false;
  }
}

/** The model of one subcommand. `operands` are those after its name. */
export type Subcommand = (driver: Driver, options: Args, operands: readonly Word[]) => void;

/** The git commands are only a likeness, so the run is opaque as well. */
export function drive(run: Run, folder: Word | undefined, act: (driver: Driver) => void): RunResult {
  const cwd = run.pathOf(folder ?? wordOf("."));
  const { tree, root } = (cwd && run.disk.repos.locate(run.disk.resolve(cwd))) || {};
  if (cwd && tree) act(new Driver(run, cwd, tree, root));
  return run.opaque();
}
