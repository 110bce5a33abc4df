// Who runs a cotenant command: a session, from its agent's shell, or the person.

import type { Scope } from "../store/repository.ts";
import { shortHash } from "../system/hash.ts";
import type { Env } from "../system/runtime.ts";
import { shapeOf } from "../system/state/shape.ts";
import { HOUR } from "../system/time.ts";
import type { Identity } from "./identity.ts";
import { ancestry } from "./process.ts";
import { noteOf, type Sessions } from "./registry.ts";
import type { Session } from "./session.ts";

/** Set in an agent's shell by its client, or by cotenant's own plugin where the client sets none. */
const SESSION_VARIABLES = [
  { name: "COTENANT_SESSION", client: "agent" },
  { name: "CLAUDE_CODE_SESSION_ID", client: "claude-code" },
  { name: "CODEX_SESSION_ID", client: "codex" },
  { name: "PI_SESSION_ID", client: "pi" },
  { name: "OPENCODE_SESSION_ID", client: "opencode" },
  { name: "COPILOT_AGENT_SESSION_ID", client: "copilot" },
];

/** The cotenant commands in a call that a hook has let through. */
interface Announcement {
  readonly at: number;
  readonly commands: readonly (readonly string[])[];
}

const isAnnouncement = shapeOf<Announcement>({ at: "number", commands: "array" });

const ANNOUNCED = "commands";

/** Subagents share their parent's variables and process, so only the hook knows which of them runs a command. */
export function announceCommands(
  { registry, runtime }: Scope,
  session: Session,
  callId: string,
  commands: Announcement["commands"],
): void {
  registry.write(noteOf(session.id, `${ANNOUNCED}/${shortHash(callId)}.json`), { at: runtime.now(), commands });
}

/** Ends the announcement of one call, or of all the session's calls. */
export function withdrawCommands({ registry }: Scope, session: Session, callId?: string): void {
  const folder = noteOf(session.id, ANNOUNCED);
  for (const name of registry.list(folder)) {
    if (callId === undefined || name === `${shortHash(callId)}.json`) registry.remove(`${folder}/${name}`);
  }
}

/** The session that a process acts for, given its command line's arguments. Undefined for the person. */
export function callerOf(sessions: Sessions, pid: number, args: readonly string[] = []): Session | undefined {
  const { env } = sessions.scope.runtime;
  const present = sessions.present().filter((session) => !session.foreign);
  const ids = SESSION_VARIABLES.flatMap(({ name }) => env[name] || []);
  const named = ids.flatMap((id) => present.find((session) => session.id === id) ?? sessions.find(id) ?? []);
  const isNamed = (session: Session): boolean =>
    named.some(({ id, sessionId }) => id === session.id || sessionId === session.sessionId);
  // The nearest client wins: one that another spawned has the variables of both.
  const nearest = inNearestClient(
    present.filter((session) => session.endedAt === undefined),
    pid,
  );
  const both = nearest.filter(isNamed);
  const trustsAncestry = nearest.some(({ soleSession }) => soleSession) || named.length === 0;
  const candidates =
    both.length > 0 ? both : trustsAncestry && nearest.length > 0 ? nearest : [...named, ...present.filter(isNamed)];
  const thread = candidates.find(({ agentId }) => agentId !== undefined && agentId === env.CODEX_THREAD_ID);
  const chosen =
    thread ??
    announcer(sessions.scope, candidates, args) ??
    named.find(({ id }) => candidates.some((other) => other.id === id));
  const fallback = candidates.filter(({ agentId, soleSession }) => !agentId && (soleSession || ids.length > 0));
  const caller = chosen ?? fallback.sort((a, b) => b.seenAt - a.seenAt)[0];
  return caller?.heir ? sessions.holderOf(caller.id) : caller;
}

/** What an agent's shell says of its session, for when no hook has. Undefined in the person's shell. */
export function identityIn(env: Env): Identity | undefined {
  const [said] = SESSION_VARIABLES.flatMap(({ name, client }) => (env[name] ? { client, sessionId: env[name] } : []));
  const pid = (said?.client === "claude-code" && Number(env.CLAUDE_PID)) || undefined;
  return said && { ...said, pid, unhooked: true };
}

function inNearestClient(sessions: readonly Session[], start: number): Session[] {
  if (sessions.length === 0) return [];
  for (const { pid, started } of ancestry(start)) {
    const hosted = sessions.filter(({ process }) => process?.pid === pid && process.started === started);
    if (hosted.length > 0) return hosted;
  }
  return [];
}

/** The candidate whose open call has these very arguments or, failing that, this subcommand. */
function announcer(
  { registry, runtime }: Scope,
  candidates: readonly Session[],
  args: readonly string[],
): Session | undefined {
  const open = candidates
    .flatMap((session) => {
      const folder = noteOf(session.id, ANNOUNCED);
      const announcements = registry
        .list(folder)
        .flatMap((name) => registry.read(`${folder}/${name}`, isAnnouncement) ?? []);
      return announcements.flatMap(({ at, commands }) => commands.map((command) => ({ session, at, command })));
    })
    .filter(({ at }) => runtime.now() - at < HOUR)
    .sort((a, b) => b.at - a.at);
  const same = open.find(({ command }) => command.join("\0") === args.join("\0"));
  return (same ?? open.find(({ command }) => command[0] === args[0]))?.session;
}
