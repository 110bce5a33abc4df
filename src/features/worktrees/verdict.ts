// Whether a linked tree may be retired, and every reason why not. What cannot be told counts as a reason.

import path from "node:path";
import { isClientRunning, isOnAnotherSystem, lockOn, sessionsIn } from "../../coordination/tree-locks.ts";
import type { Sessions } from "../../sessions/registry.ts";
import type { Session } from "../../sessions/session.ts";
import type { Repository } from "../../store/repository.ts";
import { lazy } from "../../system/collections.ts";
import { commitsOnlyAt, type Holdings, holdingsOf, submodulesWithWork } from "../../system/git/holdings.ts";
import { GitError } from "../../system/git/run.ts";
import { branchHeldBy, gitDirOf, gitOf, type Tree, treesOf } from "../../system/git/trees.ts";
import { matchesBranch } from "../../system/glob.ts";
import { isWithin, lstat, namesIn } from "../../system/paths.ts";
import { ancestry } from "../../system/platform/process.ts";
import { runningProcesses } from "../../system/platform/processes/open-files.ts";
import { counted, listed, printable, quoted, shellLine, shown } from "../../system/text.ts";
import { ago } from "../../system/time.ts";
import { type IgnoredFiles, ignoredFilesOf } from "./ignored.ts";
import { type Landing, Landings } from "./landing.ts";

export interface Reason {
  readonly code:
    | "primary"
    | "locked"
    | "kept"
    | "session"
    | "process"
    | "uncommitted"
    | "operation"
    | "nested"
    | "ignored"
    | "protected"
    | "unmerged"
    | "unused"
    | "unknown";
  readonly text: string;
}

export interface TreeVerdict {
  readonly tree: Tree;
  readonly branch?: string;
  /** Why it stays. None means that it may go. */
  readonly reasons: readonly Reason[];
  /** These are absent where git could not tell. */
  readonly holdings?: Holdings;
  readonly landing?: Landing;
  readonly ignored?: IgnoredFiles;
}

export interface Criteria {
  /** A tree that was asked for by name goes even if unused, or unmerged with all its commits elsewhere. */
  readonly named?: boolean;
  /** An unused tree goes once it has lain untouched this long. */
  readonly abandoned?: number;
  /** Ignored files that cannot be saved do not keep the tree. */
  readonly dropIgnored?: boolean;
  /** The shells that have started this command are leaving the tree. A client that runs in it is not. */
  readonly leaving?: boolean;
}

const because = (code: Reason["code"], text: string): Reason[] => [{ code, text }];

const when = (applies: unknown, code: Reason["code"], text: string): Reason[] => (applies ? because(code, text) : []);

/** Processes and sessions are read once, so a later look needs a new judge. */
export class TreeJudge {
  readonly landings: Landings;
  private readonly processes = lazy(runningProcesses);

  constructor(
    private readonly repo: Repository,
    private readonly sessions: Sessions,
    private readonly caller: Session | undefined,
  ) {
    this.landings = new Landings(repo);
  }

  judge(tree: Tree, criteria: Criteria = {}): TreeVerdict {
    this.repo.runtime.progress?.(`Looking at ${tree.root}`);
    const branch = branchHeldBy(this.repo.runtime, tree);
    try {
      const holdings = holdingsOf(this.repo.runtime, tree);
      if (!tree.linked) return { tree, branch, holdings, reasons: because("primary", "it is the primary tree") };
      const ignored = holdings.status && ignoredFilesOf(this.repo, tree, holdings.status);
      const landing = this.landings.of(tree, holdings.head.commit, branch);
      const unsavable = criteria.dropIgnored ? [] : (ignored?.unsavable ?? []);
      const reasons = [
        ...this.users(tree, criteria),
        ...this.work(tree, holdings),
        ...when(unsavable.length, "ignored", `it has ignored files that cannot be saved: ${listed(unsavable)}`),
        ...(holdings.status
          ? this.history(tree, branch, landing, criteria)
          : this.absence(tree, branch, landing, criteria)),
      ];
      return { tree, branch, holdings, landing, ignored, reasons };
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      return { tree, branch, reasons: because("unknown", `could not tell: ${error.message}`) };
    }
  }

  /** Locks on the tree, and sessions and processes inside it. */
  users(tree: Tree, { named, leaving }: Criteria): Reason[] {
    const { sessions, caller } = this;
    const lock = lockOn(tree);
    const writers = sessions.active().filter(({ id, writing }) => id !== caller?.id && writing?.[tree.root]);
    const hasLeft = (session: Session): boolean => Boolean(named) && session.id === caller?.id;
    const [resident] = [...sessionsIn(sessions, tree).filter((session) => !hasLeft(session)), ...writers];
    const processes = this.processes();
    const above = leaving ? [...ancestry(process.pid)].map(({ pid }) => pid) : [];
    const client = above.indexOf(caller?.process?.pid ?? -1);
    const shells = client < 0 ? above : above.slice(0, client);
    // The other stages of a pipe have the same parent as this command.
    const isLeaving = (pid: number): boolean =>
      leaving === true && (shells.includes(pid) || [...ancestry(pid)][1]?.pid === process.ppid);
    const inside =
      processes?.filter(({ pid, paths }) => paths.some((file) => isWithin(file, tree.root)) && !isLeaving(pid)) ?? [];
    const names = inside.map(({ pid, name }) => `${shown(printable(name, 30))} (pid ${pid})`);
    const isHere = isWithin(this.repo.runtime.cwd, tree.root);
    return [
      ...when(lock?.kind === "person", "locked", `it is locked${lock?.reason ? `: ${quoted(lock.reason)}` : ""}`),
      ...when(lock?.kind === "keep", "kept", `it is kept: ${quoted(lock?.reason ?? "")}`),
      ...when(lock?.kind === "client" && isClientRunning(lock), "session", "a running Claude Code has locked it"),
      ...when(resident, "session", `a session works in it: ${resident && sessions.describe(resident)}`),
      ...when(isHere, "process", "this command runs inside it"),
      ...when(!isHere && names.length, "process", `a process is inside it: ${listed(names)}`),
      ...when(!processes, "unknown", "could not tell whether a process is inside it"),
    ];
  }

  work(tree: Tree, { uncommitted, operation, status }: Holdings): Reason[] {
    const { runtime, commonDir } = this.repo;
    const inner = treesOf(commonDir).filter(({ id, root }) => id !== tree.id && isWithin(root, tree.root));
    const submodules = submodulesWithWork(runtime, tree);
    const git = gitOf(runtime, tree.gitDir);
    const privateTips = git.lines(["for-each-ref", "--format=%(objectname)", "refs/worktree"]);
    const names = (paths: readonly string[]): string => listed(paths.map(shown));
    return [
      ...when(operation, "operation", `a ${operation} is stopped in it`),
      ...when(uncommitted.length, "uncommitted", `it has uncommitted work: ${names(uncommitted)}`),
      ...when(inner.length, "nested", `another tree lies inside it: ${names(inner.map(({ root }) => root))}`),
      ...when(submodules.length, "unmerged", `a submodule holds commits found nowhere else: ${names(submodules)}`),
      ...when(
        privateTips.length && commitsOnlyAt(git, privateTips),
        "unmerged",
        "its refs/worktree hold commits found nowhere else",
      ),
      ...when(status?.unreadable.length, "unknown", `could not read ${names(status?.unreadable ?? [])}`),
    ];
  }

  isProtected(branch: string | undefined): boolean {
    const { protectedBranches } = this.repo.config;
    return branch !== undefined && (branch === this.landings.base?.name || matchesBranch(branch, protectedBranches));
  }

  private history(tree: Tree, branch: string | undefined, landing: Landing, { named, abandoned }: Criteria): Reason[] {
    if (this.isProtected(branch) && !named) return because("protected", "it is on a protected branch");
    if (landing.state === "merged") return [];
    if (landing.state === "unmerged") {
      if (landing.onlyHere > 0) return onlyHere(landing);
      return when(!named, "unmerged", "it is not merged, though its commits are on another ref");
    }
    const [touched, now] = [this.lastTouched(tree), this.repo.runtime.now()];
    const mayGo = named || (abandoned !== undefined && now - touched >= abandoned);
    return when(!mayGo, "unused", `it never had a commit of its own (last touched ${ago(touched, now)})`);
  }

  /** With the folder gone, only git's record of the tree is left to drop. A branch that is not merged outlives that. */
  private absence(tree: Tree, branch: string | undefined, landing: Landing, { named }: Criteria): Reason[] {
    if (lstat(tree.root))
      return because("unknown", "could not tell: its folder is no longer a tree of this repository");
    const renamed = renamedFolderOf(tree);
    if (renamed) {
      const repair = shellLine(["git", "worktree", "repair", renamed]);
      return because("unknown", `its folder was renamed without git, so run: ${repair}`);
    }
    const mayBeElsewhere = isOnAnotherSystem(this.sessions, tree) || !lstat(path.dirname(tree.root));
    return [
      ...when(mayBeElsewhere && !named, "unknown", "could not tell: it may be on another system or an absent drive"),
      ...(branch === undefined && landing.state === "unmerged" && landing.onlyHere > 0 ? onlyHere(landing) : []),
    ];
  }

  /** The index is left out, since an editor's `git status` rewrites it. */
  private lastTouched(tree: Tree): number {
    const { sessions } = this;
    const entries = namesIn(tree.root).map((name) => path.join(tree.root, name));
    const files = [tree.root, ...entries, ...["HEAD", "logs/HEAD"].map((name) => path.join(tree.gitDir, name))];
    const visits = sessions.all().filter((session) => session.tree === tree.root);
    return Math.max(...files.map((file) => lstat(file)?.mtimeMs ?? 0), ...visits.map(({ seenAt }) => seenAt));
  }
}

const onlyHere = ({ onlyHere: count, unsure }: Landing & { state: "unmerged" }): Reason[] =>
  because(
    "unmerged",
    `it holds ${counted(count, "commit")} found nowhere else${unsure ? ", in conflict with the default branch" : ""}`,
  );

/** A folder beside the missing one whose `.git` still names this tree. */
function renamedFolderOf({ root, gitDir }: Tree): string | undefined {
  const parent = path.dirname(root);
  return namesIn(parent)
    .map((name) => path.join(parent, name))
    .find((folder) => gitDirOf(folder) === gitDir);
}
