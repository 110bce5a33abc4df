import { cached } from "../base/collections.ts";
import { canonical, lstat } from "../base/paths.ts";
import { type Runtime, withDeadline } from "../base/runtime.ts";
import { DEFAULTS } from "../config/config.ts";
import { type Tree, treeAt } from "../git/trees.ts";
import { isRepository, openRepository, type Repository, type Scope, scopeAt } from "../repository/repository.ts";
import type { Arrival } from "../sessions/presence.ts";
import { Sessions } from "../sessions/registry.ts";
import type { Session } from "../sessions/session.ts";
import { type JournalPosition, journalPosition } from "../state/journal.ts";

/** The speaker in one repository or workspace. */
export interface Visit<Place extends Scope = Repository> {
  readonly scope: Place;
  readonly sessions: Sessions;
  /** Undefined for the person, and for a new session that could not be recorded. */
  session: Session | undefined;
  readonly arrival?: Arrival;
  /** Where the journal ended when the visit began. A workspace has none. */
  readonly journal?: JournalPosition;
}

export type Greet = (sessions: Sessions, cwd: string) => Pick<Visit, "session" | "arrival">;

/** The places that one event concerns. They are found anew each time, from the call and never from the hook's own folder. */
export class Visits {
  /** With the deadline running. */
  readonly runtime: Runtime;
  /** By the real clock, to compare with files' times. */
  readonly startedAt: number = Date.now();
  readonly cwd: string;
  readonly tree: Tree | undefined;
  /** Where the session stands. Undefined outside any repository or workspace. */
  readonly here: Visit<Scope> | undefined;
  private readonly byCommonDir = new Map<string, Visit>();
  private readonly greet: Greet;

  /** `lastPlace` names the repository for a folder that is gone, as a removed worktree is. */
  constructor(runtime: Runtime, cwd: string, greet: Greet, lastPlace?: () => string | undefined) {
    this.greet = greet;
    this.cwd = canonical(cwd);
    const fallback = lstat(this.cwd) ? undefined : lastPlace?.();
    const scope =
      scopeAt(runtime, this.cwd) ?? (fallback === undefined ? undefined : openRepository(runtime, fallback));
    this.runtime = withDeadline({ ...runtime, cwd: this.cwd }, (scope?.config ?? DEFAULTS).deadline);
    this.tree = treeAt(this.cwd, runtime.env);
    this.here = scope && this.visit({ ...scope, runtime: this.runtime });
    if (this.here && isInRepository(this.here)) this.byCommonDir.set(this.here.scope.commonDir, this.here);
  }

  to(commonDir: string): Visit {
    return cached(this.byCommonDir, commonDir, () => this.visit(openRepository(this.runtime, commonDir)));
  }

  /** All that have been visited so far, `here` first. */
  all(): Visit<Scope>[] {
    return [...new Set([...(this.here ? [this.here] : []), ...this.byCommonDir.values()])];
  }

  private visit<Place extends Scope>(scope: Place): Visit<Place> {
    const sessions = new Sessions(scope);
    const journal = isRepository(scope) ? journalPosition(scope.state, scope.runtime.now()) : undefined;
    return { scope, sessions, journal, ...this.greet(sessions, this.cwd) };
  }
}

export const isInRepository = (visit: Visit<Scope>): visit is Visit => isRepository(visit.scope);
