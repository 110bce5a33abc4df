// For whom a tool acts, and where. Neither comes from the tool's arguments.
import path from "node:path";
import type { McpCaller } from "../clients/adapter.ts";
import type { Requester } from "../features/shared/requester.ts";
import { Sessions } from "../sessions/registry.ts";
import type { Session } from "../sessions/session.ts";
import { isRepository, repositoriesOf, type Scope, scopeAt } from "../store/repository.ts";
import { Refusal, UserError } from "../system/errors.ts";
import { commonDirAt, type Tree, treeAt } from "../system/git/trees.ts";
import { canonical, isWithin, lstat } from "../system/paths.ts";
import { isSameProcess, type ProcessId } from "../system/platform/process.ts";
import { type Runtime, withDeadline } from "../system/runtime.ts";
import { shown } from "../system/text.ts";
import { SECOND } from "../system/time.ts";
import { inertRuntime } from "./inert.ts";

export interface ToolContext {
  readonly scope: Scope;
  readonly sessions: Sessions;
  /** Undefined if no hook has seen a session in the client's process. */
  readonly caller: Session | undefined;
  /** Whether a canonical path lies in the repository that the server was started in. */
  readonly isInside: (file: string) => boolean;
}

const TOOL_TIME = 10 * SECOND;

/** The common dir or the workspace that the server serves. That folder outlasts the tree that the server started in. */
export function servedFolderAt(runtime: Runtime): string | undefined {
  const scope = scopeAt(runtime);
  return scope && isRepository(scope) ? scope.commonDir : scope?.workspace;
}

export function toolContextOf(
  base: Runtime,
  served: string | undefined,
  client: ProcessId,
  named?: McpCaller,
): ToolContext {
  const runtime = withDeadline(base, TOOL_TIME);
  const home = served === undefined ? undefined : scopeAt(runtime, served);
  if (!home) {
    throw new UserError(`${shown(runtime.cwd)} is not in a git repository`, "Start the client inside one.");
  }
  const commonDirs = repositoriesOf(home).map(({ commonDir }) => commonDir);
  const isInside = (file: string): boolean => {
    const commonDir = commonDirAt(file, runtime.env);
    if (commonDir !== undefined) return commonDirs.includes(commonDir);
    return !isRepository(home) && isWithin(file, home.workspace ?? "");
  };
  const caller = callerIn(new Sessions(home), client, named);
  const cwd = [named?.cwd, caller?.tree, runtime.cwd, served]
    .flatMap((file) => (file && lstat(file) ? canonical(file) : []))
    .find(isInside);
  const scope = cwd === undefined ? undefined : scopeAt(inertRuntime({ ...runtime, cwd }, commonDirs));
  if (!scope) throw new UserError(`${shown(runtime.cwd)} is no longer in a git repository`);
  return { scope, sessions: new Sessions(scope), caller, isInside };
}

function callerIn(sessions: Sessions, client: ProcessId, named?: McpCaller): Session | undefined {
  const hosted = sessions
    .active()
    .filter((each) => (each.process ? isSameProcess(each.process, client) : each.client === named?.client));
  const fitting = hosted.filter(
    ({ sessionId, agentId }) => agentId === named?.agentId && (!named || sessionId === named.sessionId),
  );
  // A client that holds several conversations does not say which of them calls.
  return fitting.length === 1 ? fitting[0] : undefined;
}

/** Refuses if no session fits, since the tool would then act as the person. */
export function sessionOf({ caller }: ToolContext): Session {
  if (caller) return caller;
  throw new Refusal(
    "the server cannot tell which session is calling",
    "Run the `cotenant` command of the same name in your shell. `cotenant doctor` checks the hooks.",
  );
}

export function requesterOf({ scope, sessions, caller }: ToolContext): Requester {
  if (isRepository(scope)) return { scope, sessions, caller };
  throw new UserError(`${shown(scope.runtime.cwd)} is a workspace`, "Change to one of its repositories first.");
}

export function treeOf({ scope: { runtime } }: ToolContext): Tree {
  const tree = treeAt(runtime.cwd, runtime.env);
  if (!tree) throw new UserError(`${shown(runtime.cwd)} is not in a working tree`);
  return tree;
}

/** Refuses a path outside the repository. Any other is given back as it was written. */
export function confined({ scope, isInside }: ToolContext, given: string): string {
  if (isInside(canonical(path.resolve(scope.runtime.cwd, given)))) return given;
  throw new Refusal(`${shown(given)} lies outside this repository`);
}
