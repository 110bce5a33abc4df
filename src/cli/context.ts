import path from "node:path";
import { CLIENTS, KNOWN_CLIENTS } from "../clients/catalog.ts";
import type { InstallSource } from "../clients/registration/plan.ts";
import type { LoadedConfig } from "../config/config.ts";
import { callerOf, identitiesIn } from "../sessions/caller.ts";
import { arrive } from "../sessions/presence.ts";
import { Sessions } from "../sessions/registry.ts";
import type { Session } from "../sessions/session.ts";
import { ensureBackup, isRepository, type Repository, type Scope, scopeAt } from "../store/repository.ts";
import { UserError } from "../system/errors.ts";
import { currentTree, type Tree } from "../system/git/trees.ts";
import { canonical, isWithin } from "../system/paths.ts";
import { SYSTEM } from "../system/platform/system.ts";
import { processRuntime, type Runtime } from "../system/runtime.ts";
import { shown } from "../system/text.ts";
import type { Flags } from "./command.ts";
import { progress, warn } from "./output.ts";

/** Where a command runs, and for whom. */
export interface Context<Where extends Scope = Repository> {
  readonly scope: Where;
  readonly sessions: Sessions;
  /** Undefined for the person. */
  readonly caller: Session | undefined;
}

/** `cwd` replaces the folder that the command was started in. */
type Start = Flags & { readonly cwd?: string };

export const commandRuntime = (): Runtime => ({ ...processRuntime(), clients: KNOWN_CLIENTS, progress });

/** This code runs from the bundle in dist/. */
export const runningSource = (): InstallSource => ({
  node: process.execPath,
  packageRoot: path.dirname(__dirname),
  platform: SYSTEM.name,
});

/** In a repository or a workspace. Mistakes in the config are named on stderr. */
export function inScope(options: Start = {}, file?: string): Context<Scope> {
  const runtime = { ...commandRuntime(), ...(options.cwd !== undefined && { cwd: canonical(options.cwd) }) };
  // A submodule, or a repository inside an ignored folder, keeps its own records.
  const inner = file === undefined ? undefined : path.dirname(path.resolve(runtime.cwd, file));
  const scope = scopeAt(runtime, inner && isWithin(inner, runtime.cwd) ? inner : undefined);
  if (!scope) throw notInRepository(runtime.cwd);
  warnOfMistakes(scope.loaded);
  const sessions = new Sessions(scope);
  const caller =
    options.as === undefined
      ? callerOf(sessions, identitiesIn(runtime.env, CLIENTS), process.pid, process.argv.slice(2))
      : sessions.named(options.as);
  return { scope, sessions, caller };
}

/** With a `file` below the current folder, it is the repository that holds that file. */
export function inRepository(options?: Start, file?: string): Context {
  const { scope, ...rest } = inScope(options, file);
  if (!isRepository(scope)) throw notInRepository(scope.runtime.cwd);
  return { scope, ...rest };
}

/** For a command that reads what is saved. After a new clone in the same place, that comes back from the backup first. */
export function withSaved<Known extends Context>(context: Known): Known {
  if (context.scope.backup.has("")) ensureBackup(context.scope);
  return context;
}

export function inTree(options?: Start): Context & { readonly tree: Tree } {
  const context = inRepository(options);
  const { cwd, env } = context.scope.runtime;
  const tree = currentTree({ cwd, env });
  if (!tree) throw new UserError(`${shown(cwd)} is not in a working tree`, "Run this inside a checkout or a worktree.");
  return { ...context, tree };
}

/**
 * For a command that acts in its caller's name. An agent whose hooks have not fired here becomes a session now.
 * Otherwise the agent would count as the person, so it could commit the person's work, and its claims would never end.
 */
export function enrolled<Known extends Context<Scope>>(context: Known): Known {
  const { env, cwd } = context.scope.runtime;
  const [identity] = identitiesIn(env, CLIENTS);
  if (context.caller || !identity) return context;
  return { ...context, caller: arrive(context.sessions, { ...identity, agentId: undefined }, canonical(cwd)).session };
}

/** For a command that takes the caller's changes. */
export function warnIfUnhooked({ caller }: Context): void {
  if (caller?.unhooked)
    warn("no hook has seen this session, so no change is on record as its own. Run `cotenant doctor`.");
}

export function warnOfMistakes({ problems }: Pick<LoadedConfig, "problems">): void {
  for (const { file, line, message } of problems) warn(`${shown(file)}:${line}: ${message}`);
}

const notInRepository = (cwd: string): UserError =>
  new UserError(`${shown(cwd)} is not in a git repository`, "Run this inside the repository that your agents work in.");
