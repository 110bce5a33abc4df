import { DEFAULTS } from "../config/config.ts";
import type { Arrival } from "../sessions/presence.ts";
import { Sessions } from "../sessions/registry.ts";
import type { Session } from "../sessions/session.ts";
import { isRepository, openRepository, type Repository, type Scope, scopeAt } from "../store/repository.ts";
import { cached } from "../system/collections.ts";
import { type Tree, treeAt } from "../system/git/trees.ts";
import { canonical, lstat } from "../system/paths.ts";
import { type Runtime, withDeadline } from "../system/runtime.ts";
import { deadlineIn } from "./deadline.ts";

/** The speaker in one repository or workspace. */
export interface RepoContext<Where extends Scope = Repository> {
  readonly scope: Where;
  readonly sessions: Sessions;
  /** Undefined for the person, and for a new session that could not be recorded. */
  session: Session | undefined;
  readonly arrival?: Arrival;
}

export type Greet = (sessions: Sessions, cwd: string) => Pick<RepoContext, "session" | "arrival">;

/** The places that one event concerns. They are found anew each time, from the call and never from the hook's own folder. */
export class RepoContexts {
  /** With the deadline running. */
  readonly runtime: Runtime;
  readonly cwd: string;
  readonly tree: Tree | undefined;
  /** Where the session stands. Undefined outside any repository or workspace. */
  readonly here: RepoContext<Scope> | undefined;
  private readonly byCommonDir = new Map<string, RepoContext>();

  /** `lastPlace` names the repository for a folder that is gone, as a removed worktree is. */
  constructor(
    runtime: Runtime,
    cwd: string,
    private readonly greet: Greet,
    lastPlace?: () => string | undefined,
  ) {
    this.cwd = canonical(cwd);
    const fallback = lstat(this.cwd) ? undefined : lastPlace?.();
    // The config's own deadline is not known until it has been read.
    const opening = withDeadline(runtime, DEFAULTS.deadline);
    const scope =
      scopeAt(opening, this.cwd) ?? (fallback === undefined ? undefined : openRepository(opening, fallback));
    const deadline = scope ? deadlineIn(scope) : DEFAULTS.deadline;
    if (deadline > DEFAULTS.deadline) runtime.onLongDeadline?.(deadline);
    this.runtime = withDeadline({ ...runtime, cwd: this.cwd }, deadline);
    this.tree = treeAt(this.cwd, runtime.env);
    this.here = scope && this.context({ ...scope, runtime: this.runtime });
    if (this.here && isInRepository(this.here)) this.byCommonDir.set(this.here.scope.commonDir, this.here);
  }

  to(commonDir: string): RepoContext {
    return cached(this.byCommonDir, commonDir, () => this.context(openRepository(this.runtime, commonDir)));
  }

  /** All that have been visited so far, `here` first. */
  all(): RepoContext<Scope>[] {
    return [...new Set([...(this.here ? [this.here] : []), ...this.byCommonDir.values()])];
  }

  private context<Where extends Scope>(scope: Where): RepoContext<Where> {
    const sessions = new Sessions(scope);
    return { scope, sessions, ...this.greet(sessions, this.cwd) };
  }
}

export const isInRepository = (context: RepoContext<Scope>): context is RepoContext => isRepository(context.scope);
