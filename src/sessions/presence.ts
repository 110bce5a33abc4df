// Any event proves that a session is here: a start event can be missed.

import { announceToLegacy, withdrawFromLegacy } from "../config/checkout-guard.ts";
import { headOf, treeAt } from "../system/git/trees.ts";
import { shortHash } from "../system/hash.ts";
import { identifyProcess, isSameProcess, livenessOf, type ProcessId } from "../system/platform/process.ts";
import { printable } from "../system/text.ts";
import type { Identity } from "./identity.ts";
import type { Sessions } from "./registry.ts";
import { inNearestClient, type Session, type SessionRecord } from "./session.ts";
import { zoneAt } from "./zones.ts";

export interface Arrival {
  readonly session: Session;
  /** It has not been seen here before. */
  readonly isNew: boolean;
  /** How long it had been silent. */
  readonly silence: number;
}

/** Finds or makes the session's record and gives it a heartbeat. `cwd` is canonical. */
export function arrive(sessions: Sessions, identity: Identity, cwd: string): Arrival {
  const { agentId } = identity;
  if (agentId === undefined)
    return titled(sessions, enter(sessions, identity, cwd, idOf(sessions, identity)), identity);
  // A subagent may stand in another tree, so the parent gets the heartbeat but keeps its own position.
  const known = sessions.find(idOf(sessions, identity));
  const top = { ...identity, agentId: undefined };
  const parent = enter(sessions, top, known?.tree ?? cwd, idOf(sessions, top)).session;
  return enter(sessions, identity, cwd, `${parent.id}/${agentId}`, parent);
}

/** `COTENANT_NAME` counts for more than the client's name, and no two sessions get the same. */
function titled(sessions: Sessions, arrival: Arrival, { title }: Identity): Arrival {
  const { session } = arrival;
  if (!title?.trim() || title === session.title || sessions.scope.runtime.env.COTENANT_NAME) return arrival;
  const wanted = printable(title.trim(), 55);
  const isTaken = sessions.active().some(({ id, name }) => name === wanted && id !== session.id);
  const name = isTaken ? `${wanted}-${shortHash(session.id).slice(0, 4)}` : wanted;
  return { ...arrival, session: sessions.update(session, { title, name }) };
}

/** The session's record, if it has one. Changes nothing. */
export function recognise(sessions: Sessions, identity: Identity): Session | undefined {
  const id = idOf(sessions, identity);
  return sessions.find(identity.agentId === undefined ? id : `${id}/${identity.agentId}`);
}

export function moveHome(sessions: Sessions, session: Session, folder: string): Session {
  return sessions.update(session, { ...homeAt(sessions, folder), moved: undefined });
}

export function leave(sessions: Sessions, session: Session): void {
  sessions.save({ ...session, endedAt: sessions.scope.runtime.now() });
  if (session.agentId === undefined) withdrawFromLegacy(sessions.scope, session);
}

function enter(sessions: Sessions, identity: Identity, cwd: string, id: string, parent?: Session): Arrival {
  const now = sessions.scope.runtime.now();
  const known = sessions.find(id);
  const position = positionAt(sessions, cwd, known);
  const silence = known ? now - known.seenAt : 0;
  const sameRun = known && known.endedAt === undefined && known.process?.pid === identity.pid && !identity.source;
  const isSamePosition = known && known.tree === position.tree && known.branch === position.branch;
  if (sameRun && isSamePosition && !known.unhooked && (known.home || !position.tree)) {
    return { session: sessions.beat(known), isNew: false, silence };
  }
  const process = sameRun ? known.process : identity.pid ? identifyProcess(identity.pid) : undefined;
  const replaced = sameRun || parent ? undefined : predecessorOf(sessions, identity, id, process, position.tree);
  const restarted = known !== undefined && !isSameProcess(known.process, process) && identity.source !== undefined;
  const withHome = restarted ? undefined : [known, replaced].find((earlier) => earlier?.home);
  const session = sessions.save({
    ...(known ?? newRecord(sessions, identity, id, position.branch, parent)),
    ...position,
    ...(withHome ? { home: withHome.home, isolated: withHome.isolated } : homeAt(sessions, cwd)),
    ...(!known && replaced ? { writing: replaced.writing } : {}),
    parent: parent?.id ?? (sameRun ? known.parent : spawnerOf(sessions, process)),
    process,
    soleSession: identity.soleSession,
    unhooked: identity.unhooked,
    treesIn: identity.treesIn ?? known?.treesIn,
    shellScript: identity.shellScript ?? known?.shellScript,
    endedAt: undefined,
    heir: undefined,
  });
  if (replaced) {
    sessions.update(replaced, { heir: id, endedAt: replaced.endedAt ?? now });
    withdrawFromLegacy(sessions.scope, replaced);
  }
  if (!parent) announceToLegacy(sessions.scope, session, process?.pid);
  return { session, isNew: !known, silence };
}

/** One conversation resumed in two terminals is two sessions. */
function idOf(sessions: Sessions, { sessionId, pid }: Identity): string {
  const first = sessions.find(sessionId);
  if (!first?.process || pid === undefined || first.process.pid === pid) return sessionId;
  const second = `${sessionId}~${pid}`;
  const firstRuns = first.endedAt === undefined && livenessOf(first.process) === "alive";
  return firstRuns || sessions.find(second) ? second : sessionId;
}

function positionAt({ scope }: Sessions, cwd: string, known?: Session): Pick<SessionRecord, "tree" | "branch"> {
  const tree = treeAt(cwd, scope.runtime.env);
  return tree
    ? { tree: tree.root, branch: headOf(scope.runtime, tree).branch }
    : { tree: known?.tree, branch: known?.branch };
}

function homeAt({ scope }: Sessions, folder: string): Pick<SessionRecord, "home" | "isolated"> {
  const zone = zoneAt(scope, folder);
  return { home: zone?.root, isolated: zone?.isolated };
}

function newRecord(
  sessions: Sessions,
  identity: Identity,
  id: string,
  branch?: string,
  parent?: Session,
): SessionRecord {
  const { runtime, config } = sessions.scope;
  const { client, sessionId, agentId, agentType } = identity;
  const suffix = shortHash(id).slice(0, 4);
  const onFeature = branch !== undefined && !config.protectedBranches.includes(branch);
  const wanted = runtime.env.COTENANT_NAME || (onFeature ? branch.split("/").at(-1) : undefined);
  const free = wanted && !sessions.present().some(({ name }) => name === wanted);
  const own = free ? wanted : `${wanted ?? client.replace(/-code$/, "")}-${suffix}`;
  const name = parent ? `${parent.name}/${agentType ?? "agent"}-${suffix}` : own;
  return { id, sessionId, agentId, client, name: printable(name, 60), startedAt: runtime.now() };
}

/** The conversation that this one replaces, after `/clear` or a resume in the same terminal. */
function predecessorOf(
  sessions: Sessions,
  identity: Identity,
  id: string,
  process?: ProcessId,
  tree?: string,
): Session | undefined {
  const { client, source, soleSession } = identity;
  if (source !== "clear" && !(soleSession && source !== "startup")) return undefined;
  const earlier = sessions
    .present()
    .filter((other) => other.id !== id && other.client === client && !other.agentId && !other.heir);
  if (process)
    return earlier.filter((other) => isSameProcess(other.process, process)).sort((a, b) => b.seenAt - a.seenAt)[0];
  // With no process to go by, only a lone candidate is sure.
  const here = earlier.filter((other) => !other.process && other.tree === tree && sessions.stateOf(other) !== "dead");
  return here.length === 1 ? here[0] : undefined;
}

/** The session whose shell started this client. */
function spawnerOf(sessions: Sessions, process?: ProcessId): string | undefined {
  const isCandidate = (other: Session): boolean =>
    !!other.soleSession && !other.agentId && other.endedAt === undefined && other.process?.pid !== process?.pid;
  return process && inNearestClient(sessions.present().filter(isCandidate), process.pid)[0]?.id;
}
