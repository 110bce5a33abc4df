// What all trees of a repository share, as it will be: refs, the stash and config.
import path from "node:path";
import { cached, lazy } from "../../system/collections.ts";
import { type GitSetting, readConfig, readRefs } from "../../system/git/settings.ts";
import { refValue, stashOf } from "../../system/git/trees.ts";
import { lstat } from "../../system/paths.ts";
import type { Runtime } from "../../system/runtime.ts";
import type { DropCommits, MoveRef, TakeStash } from "../effect.ts";
import type { EffectLog } from "./effect-log.ts";
import { CommitGraph } from "./history.ts";
import { Objects } from "./objects.ts";

export interface Stashed {
  readonly commit: string;
  /** The step that made it may not run. */
  readonly doubtful?: boolean;
}

/** What a repository needs of the `World` that holds it. */
export interface RepositoryContext {
  readonly runtime: Runtime;
  readonly log: EffectLog;
  /** The settings that hold outside any repository, and those among them that the line writes. */
  readonly userSettings: { all(): GitSetting[]; readonly added: GitSetting[] };
}

export class SimulatedRepository {
  /** `real` exists already. `made` comes from the line and is known in full. A clone of a URL is `unknown`. */
  readonly origin: "real" | "made" | "unknown";
  readonly objects: Objects;
  readonly history: CommitGraph;
  /** Settings that the line writes. One without a value is unset. */
  readonly newSettings: GitSetting[] = [];
  /** The remotes on other machines that the line fetches from. After that, their tracking refs may be anything. */
  readonly fetchedUnseen = new Set<string>();
  /** The commits of detached HEADs that the line has moved, by git dir. */
  readonly detached = new Map<string, string | undefined>();
  /** Entries that a rebase or merge of the line holds outside the stash. */
  readonly autostashes = new Set<string>();
  /** The refs of each remote that the line has dealt with, as they will be. */
  readonly remoteRefs = new Map<string, Map<string, string>>();
  /** By remote, every tip that it has held during the line. Pushing one of them again publishes nothing. */
  readonly published = new Map<string, Set<string>>();
  /** Top first. */
  readonly stash: () => Stashed[];
  private readonly changedRefs = new Map<string, string | undefined>();
  private readonly reflogs = new Map<string, (string | undefined)[]>();
  private readonly realRefs: () => Map<string, string>;
  private readonly realSettings = new Map<string, GitSetting[]>();
  private readonly values = new Map<string, string | undefined>();

  constructor(
    private readonly world: RepositoryContext,
    readonly commonDir: string,
    origin: SimulatedRepository["origin"],
  ) {
    this.origin = origin;
    this.objects = new Objects(world.runtime, commonDir);
    this.history = new CommitGraph(this.objects);
    this.stash = lazy(() => (origin === "real" ? stashOf(world.runtime, commonDir) : []));
    this.realRefs = lazy(() => (origin === "real" ? readRefs(this.objects.git) : new Map()));
  }

  /** The value of a full ref name. */
  ref(name: string): string | undefined {
    if (name === "refs/stash") return this.stash()[0]?.commit;
    return this.changedRefs.has(name) ? this.changedRefs.get(name) : this.refBefore(name);
  }

  refBefore(name: string): string | undefined {
    if (this.origin !== "real" || !isRefName(name)) return undefined;
    return cached(this.values, name, () => refValue(this.world.runtime, this.commonDir, name));
  }

  setRef(name: string, commit: string | undefined): void {
    this.reflogs.set(name, [this.ref(name), ...this.earlierValues(name)]);
    this.changedRefs.set(name, commit);
    this.world.log.changed();
  }

  noteMoved(ref: string, how: MoveRef["how"]): void {
    this.world.log.note({ kind: "move-ref", commonDir: this.commonDir, ref, how, from: this.refBefore(ref) });
  }

  /** Notes that these commits, if there are any, leave a ref. By default nothing else holds them. */
  noteDropped(ref: string, commits: readonly string[], details?: Partial<DropCommits>): void {
    const [tip] = commits;
    const dropped = { commonDir: this.commonDir, ref, commits, orphaned: commits, rewritten: false };
    if (tip) this.world.log.note({ kind: "drop-commits", ...dropped, tip, ...details });
  }

  /** Notes that a stash entry is used, unless the line itself made the entry. */
  noteTaken(commit: string | undefined, how: TakeStash["how"]): void {
    if (commit && !this.history.isMade(commit))
      this.world.log.note({ kind: "take-stash", commonDir: this.commonDir, commit, how });
  }

  /** Notes a setting that the line writes or, with no value, unsets. */
  configure(key: string, value: string | undefined): void {
    this.newSettings.push({ key, value });
  }

  addRemote(name: string, url: string | undefined): void {
    this.configure(`remote.${name}.url`, url);
    this.configure(`remote.${name}.fetch`, `+refs/heads/*:refs/remotes/${name}/*`);
  }

  setUpstream(branch: string, remote?: string, ref?: string): void {
    this.configure(`branch.${branch}.remote`, remote);
    this.configure(`branch.${branch}.merge`, ref);
  }

  /** What a ref held before each move in the line, latest first. */
  earlierValues(name: string): (string | undefined)[] {
    return this.reflogs.get(name) ?? [];
  }

  /** Makes the commits of another real repository known here, as a fetch or a clone would. */
  borrowFrom(commonDir: string): void {
    if (this.origin !== "real" && this.objects.home === this.commonDir) this.objects.home = commonDir;
    else this.objects.borrowed.add(path.join(commonDir, "objects"));
  }

  hasChanged(name: string): boolean {
    return this.changedRefs.has(name);
  }

  /** The refs under a prefix with their commits, but for the stash and symbolic refs. */
  refs(prefix = "refs/"): Map<string, string> {
    const all = [...new Map([...this.realRefs(), ...this.changedRefs])];
    return new Map(all.flatMap(([name, commit]) => (commit && name.startsWith(prefix) ? [[name, commit]] : [])));
  }

  /** Every setting in the order that git reads them, for one of its git dirs. */
  settings(gitDir: string): GitSetting[] {
    const known = lstat(gitDir) ? gitDir : this.commonDir;
    const read = (): GitSetting[] =>
      this.origin === "real" ? readConfig(this.objects.gitAt(known)) : this.world.userSettings.all();
    return [...cached(this.realSettings, known, read), ...this.world.userSettings.added, ...this.newSettings];
  }

  /** The commits that the line made and that a ref, a detached HEAD or the stash still reaches. */
  keptCommits(): string[] {
    if (!this.history.hasMade) return [];
    const moved = [...this.changedRefs.values(), ...this.detached.values()].filter((tip) => tip !== undefined);
    return this.history.split([...moved, ...this.autostashes, ...this.stash().map(({ commit }) => commit)]).made;
  }
}

/** Git's `check-ref-format`. A name that passes cannot lead out of the git dir with `..`. */
export const isRefName = (name: string): boolean =>
  !/[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/\/|(^|\/)\.|\.lock(\/|$)|[./]$|^\/|^@?$/u.test(name);
