import path from "node:path";
import type { GitSetting } from "../../system/git/settings.ts";
import type { Tree } from "../../system/git/trees.ts";
import { homeFolder, isDevice, isWithin, relativeTo } from "../../system/paths.ts";
import { shown } from "../../system/text.ts";
import type { GitUse, Reach } from "../effect.ts";
import type { Args } from "../shell/options.ts";
import type { Outcome } from "../shell/types.ts";
import { type Word, wordOf } from "../shell/words.ts";
import type { Checkout } from "../world/checkout.ts";
import type { CommitGraph } from "../world/history.ts";
import type { GitLocation } from "../world/repositories.ts";
import type { SimulatedRepository } from "../world/repository.ts";
import type { World } from "../world/world.ts";
import type { Setup } from "./setup.ts";

/** The model of one git command. */
export interface Verb {
  /** Its table of options, as `optionsIn` reads it. */
  readonly options?: string;
  /** What it could harm when its target is not known. */
  readonly reach?: Reach;
  readonly readOnly?: (args: Args) => boolean;
  /** It needs no repository. */
  readonly anywhere?: boolean;
  /** Its options end at the first operand, since the rest is another command. */
  readonly runsOperands?: boolean;
  readonly run: (git: GitRun) => void;
  /** What a read-only use prints, worked out from the model. */
  readonly prints?: Computed<string>;
  /** How git itself can be asked for the output, when `prints` gives no answer. */
  readonly query?: SafeQuery;
  /** Whether a read-only use succeeds, if an argument that fits `when` shows that it is run as a test. */
  readonly succeeds?: Computed<boolean> & { readonly when: RegExp };
}

export interface Computed<Answer> {
  /** With any other option there is no answer. */
  readonly options: string;
  readonly answer: (git: GitRun, args: Args) => Answer | undefined;
}

export interface SafeQuery {
  /** The options that are known to write nothing and to start no program. With any other, git is not asked. */
  readonly options: string;
  /** Options to pass whatever the line says. */
  readonly always?: readonly string[];
  /** It shows files, and not only refs and commits. */
  readonly ofFiles?: boolean;
  /** For a command that is safe to ask only in some forms. */
  readonly only?: (git: GitRun, args: Args) => boolean;
}

/** Ends the model of a command early. */
class Stop extends Error {}

/** Runs part of a model. The result is undefined if the model ends early. */
export function unlessRefused<T>(part: () => T): T | undefined {
  try {
    return part();
  } catch (error) {
    if (error instanceof Stop) return undefined;
    throw error;
  }
}

/** One run of git: where it is, what it was told, and how it is going. */
export class GitRun {
  readonly world: World;
  /** The model fills this in as it goes. */
  readonly use: { -readonly [Key in keyof GitUse]: GitUse[Key] };
  /** Whether the model showed the true state when the command began. */
  readonly sure: boolean;
  private failed = false;
  private rejected = false;
  private doubtful: boolean;

  constructor(
    readonly setup: Setup,
    readonly verb: Verb,
    readonly args: Args,
    use: GitUse,
    readonly location: GitLocation | undefined,
  ) {
    this.world = setup.world;
    this.use = use;
    this.sure = this.world.log.sure;
    this.doubtful = args.unrecognized;
  }

  get outcome(): Outcome {
    if (this.rejected) return { succeeds: false };
    return this.doubtful || !this.sure ? {} : { succeeds: !this.failed };
  }

  get isInScript(): boolean {
    return this.world.log.step.command?.inScript !== undefined;
  }

  get repository(): SimulatedRepository {
    return this.world.repos.repository((this.location ?? this.refuse()).commonDir);
  }

  get history(): CommitGraph {
    return this.repository.history;
  }

  /** Git refuses to go on without a tree. */
  get checkout(): Checkout {
    return this.ownCheckout ?? this.refuse();
  }

  get ownCheckout(): Checkout | undefined {
    return this.location?.tree && this.world.repos.checkout(this.location.tree, this.location.root);
  }

  /** The folder that it runs in, as the index spells it. */
  get prefix(): string {
    const { cwd } = this.setup;
    return cwd && isWithin(cwd, this.checkout.root) ? relativeTo(this.checkout.root, cwd) : "";
  }

  /** The same command at work in another tree, such as a submodule. */
  inside(tree: Tree): GitRun {
    const { gitDir, commonDir } = tree;
    return new GitRun(this.setup, this.verb, this.args, this.use, { gitDir, commonDir, tree });
  }

  settings(): GitSetting[] {
    return settingsAt(this.setup, this.location);
  }

  setting(key: string): string | undefined {
    return this.settings().findLast((setting) => setting.key === key)?.value;
  }

  enabled(key: string): boolean | undefined {
    const value = this.setting(key);
    return value === undefined ? undefined : !isOff(value);
  }

  /** The text of a file that git is told to read, where `-` is standard input. */
  input(file: Word = wordOf("-")): Word {
    if (file.known && (file.text === "-" || file.text === "/dev/stdin")) return this.setup.stdin ?? wordOf("");
    const fullPath = this.setup.pathOf(file);
    const bytes = fullPath === undefined ? undefined : this.world.read(fullPath);
    if (fullPath && !this.world.kindOf(fullPath) && !isDevice(fullPath)) this.refuseIf(true);
    return bytes ? wordOf(bytes.toString()) : { text: file.text, known: false };
  }

  /** Git stops here with an error. */
  refuse(): never {
    this.failed = true;
    throw new Stop();
  }

  /** Git stops with an error if `condition` holds. When the model may be out of date, the prediction goes on. */
  refuseIf(condition: boolean, sure = true): void {
    if (condition && sure && this.sure) this.refuse();
    if (condition) this.loseTrack();
  }

  /** `--abort` and its like fail when nothing is stopped. Of earlier steps, only git is taken to stop anything. */
  requireStopped(isStopped: boolean): void {
    const mayHaveStopped = this.world.log.steps.some(({ git }) => git?.mayStop && !git.wayOut);
    if (!isStopped && !mayHaveStopped) this.refuse();
    this.refuseIf(!isStopped);
  }

  /** Git goes on, and exits with a failure. */
  fail(): void {
    this.failed = true;
  }

  /** A hook, a signing key or a server may reject the command here. */
  mayBeRejected(): void {
    this.rejected = this.world.assumesRejection;
    if (this.rejected) this.refuse();
    this.world.log.firstRejectable ??= this.world.log.step;
    this.doubt();
  }

  /** Its exit status cannot be known. */
  doubt(): void {
    this.doubtful = true;
  }

  /** Neither its exit status nor the state that it leaves can be known. */
  loseTrack(): void {
    this.doubt();
    this.world.log.sure = false;
  }

  opaque(): void {
    this.doubt();
    this.world.note({ kind: "opaque", cwd: this.setup.cwd });
  }

  unresolved(target: Word | string, reach = this.verb.reach ?? [], within?: string): void {
    const why = typeof target === "string" ? target : `what ${shown(target.text)} names`;
    const folder =
      within ?? this.location?.root ?? this.location?.tree?.root ?? this.setup.cwd ?? this.world.runtime.cwd;
    this.doubt();
    this.world.note({ kind: "unresolved", why, within: folder, reach });
  }

  /** The rest of the command depends on a target that is not known, so its model ends here. */
  stopAt(target: Word | string): never {
    this.unresolved(target);
    throw new Stop();
  }

  /** The files of those of these hooks that exist. */
  hooks(...names: string[]): string[] {
    const configured = this.setting("core.hookspath")?.replace(/^~(?=\/)/, () => homeFolder(this.world.runtime.env));
    const folder = path.resolve(this.location?.root ?? "", configured ?? path.join(this.repository.commonDir, "hooks"));
    return names.map((name) => path.join(folder, name)).filter((file) => this.world.kindOf(file));
  }
}

export function settingsAt({ world, overrides }: Setup, location: GitLocation | undefined): GitSetting[] {
  const own = location
    ? world.repos.repository(location.commonDir).settings(location.gitDir)
    : world.userSettings.all();
  return [...own, ...overrides];
}

export const isOff = (value: string): boolean => /^(false|no|off|0|)$/i.test(value);
