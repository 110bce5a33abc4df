// For whom a tool acts, and where. Neither comes from the tool's arguments.
import path from "node:path";
import type { Requester } from "../features/shared/requester.ts";
import { isSameProcess, type ProcessId } from "../sessions/process.ts";
import { Sessions } from "../sessions/registry.ts";
import type { Session } from "../sessions/session.ts";
import { isRepository, repositoriesOf, type Scope, scopeAt } from "../store/repository.ts";
import { Refusal, UserError } from "../system/errors.ts";
import { commonDirAt, type Tree, treeAt } from "../system/git/trees.ts";
import { canonical, isWithin, lstat } from "../system/paths.ts";
import { type Runtime, withDeadline } from "../system/runtime.ts";
import { shown } from "../system/text.ts";
import { SECOND } from "../system/time.ts";
import { inertRuntime } from "./inert.ts";
import type { Sighting } from "./sightings.ts";

export interface Visitor {
  readonly scope: Scope;
  readonly sessions: Sessions;
  /** Undefined if no hook has seen a session in the client's process. */
  readonly caller: Session | undefined;
  /** Whether a canonical path lies in the repository that the server was started in. */
  readonly isInside: (place: string) => boolean;
}

/** Hook calls wait while a tool runs, and the client lets a call through whose hook does not answer in time. */
const TOOL_TIME = 10 * SECOND;

/** What the server is for: a repository's common dir, or a workspace. It outlasts the tree that it started in. */
export function domainAt(runtime: Runtime): string | undefined {
  const scope = scopeAt(runtime);
  return scope && isRepository(scope) ? scope.commonDir : scope?.workspace;
}

export function visitorOf(base: Runtime, domain: string | undefined, client: ProcessId, seen?: Sighting): Visitor {
  const runtime = withDeadline(base, TOOL_TIME);
  const home = domain === undefined ? undefined : scopeAt(runtime, domain);
  if (!home) {
    throw new UserError(`${shown(runtime.cwd)} is not in a git repository`, "Start the client inside one.");
  }
  const commonDirs = repositoriesOf(home).map(({ commonDir }) => commonDir);
  const isInside = (place: string): boolean => {
    const commonDir = commonDirAt(place, runtime.env);
    if (commonDir !== undefined) return commonDirs.includes(commonDir);
    return !isRepository(home) && isWithin(place, home.workspace ?? "");
  };
  const caller = callerIn(new Sessions(home), client, seen);
  const cwd = [seen?.cwd, caller?.tree, runtime.cwd, domain]
    .flatMap((place) => (place && lstat(place) ? canonical(place) : []))
    .find(isInside);
  const scope = cwd === undefined ? undefined : scopeAt(inertRuntime({ ...runtime, cwd }, commonDirs));
  if (!scope) throw new UserError(`${shown(runtime.cwd)} is no longer in a git repository`);
  return { scope, sessions: new Sessions(scope), caller, isInside };
}

function callerIn(sessions: Sessions, client: ProcessId, seen?: Sighting): Session | undefined {
  const hosted = sessions
    .active()
    .filter((each) => (each.process ? isSameProcess(each.process, client) : each.client === seen?.client));
  const fitting = hosted.filter(
    ({ sessionId, agentId }) => agentId === seen?.agentId && (!seen || sessionId === seen.sessionId),
  );
  // A client that holds several conversations does not say which of them calls.
  return fitting.length === 1 ? fitting[0] : undefined;
}

/** With no session a tool would act as the person. */
export function sessionOf({ caller }: Visitor): Session {
  if (caller) return caller;
  throw new Refusal(
    "the server cannot tell which session is calling",
    "Run the `cotenant` command of the same name in your shell. `cotenant doctor` checks the hooks.",
  );
}

export function requesterOf({ scope, sessions, caller }: Visitor): Requester {
  if (isRepository(scope)) return { scope, sessions, caller };
  throw new UserError(`${shown(scope.runtime.cwd)} is a workspace`, "Change to one of its repositories first.");
}

export function treeOf({ scope: { runtime } }: Visitor): Tree {
  const tree = treeAt(runtime.cwd, runtime.env);
  if (!tree) throw new UserError(`${shown(runtime.cwd)} is not in a working tree`);
  return tree;
}

/** Gives the path back as it was written. */
export function confined({ scope, isInside }: Visitor, given: string): string {
  if (isInside(canonical(path.resolve(scope.runtime.cwd, given)))) return given;
  throw new Refusal(`${shown(given)} lies outside this repository`);
}
