// Who runs a cotenant command: a session, from its agent's shell, or the person.

import type { Scope } from "../store/repository.ts";
import { shortHash } from "../system/hash.ts";
import type { Env } from "../system/runtime.ts";
import { shapeOf } from "../system/state/shape.ts";
import { HOUR } from "../system/time.ts";
import type { Identity } from "./identity.ts";
import { noteOf, type Sessions } from "./registry.ts";
import { inNearestClient, type Session } from "./session.ts";

/** The names of the variables that a client sets in its agent's shell. */
export interface ShellVariables {
  readonly sessionId: string;
  /** For a client that names the subagent too. */
  readonly agentId?: string;
  readonly pid?: string;
}

type ClientShell = { readonly id: string; readonly shell?: ShellVariables };

/** Any client can set this variable. cotenant's own plugin does where the client has none. */
const ANY_CLIENT: ClientShell = { id: "agent", shell: { sessionId: "COTENANT_SESSION" } };

/** What a shell's variables say of its session. A client that another client started has the variables of both. */
export const identitiesIn = (env: Env, clients: readonly ClientShell[]): Identity[] =>
  [ANY_CLIENT, ...clients].flatMap(({ id, shell }) => {
    const [sessionId, agentId, pid] = [shell?.sessionId, shell?.agentId, shell?.pid].map((name) => name && env[name]);
    return sessionId ? { client: id, sessionId, agentId, pid: Number(pid) || undefined, unhooked: true } : [];
  });

/** The cotenant commands in a call that a hook has let through. */
interface Announcement {
  readonly at: number;
  /** Each one's subcommand and whole list of arguments, as hashes: an argument may be a secret. */
  readonly hashes: readonly (readonly [string, string])[];
}

const hashesOf = (args: readonly string[]): [string, string] => [shortHash(args[0] ?? ""), shortHash(args.join("\0"))];

const isAnnouncement = shapeOf<Announcement>({ at: "number", hashes: "array" });

const ANNOUNCED = "announced";

/** Subagents share their parent's variables and process, so only the hook knows which of them runs a command. */
export function announceCommands(
  { registry, runtime }: Scope,
  session: Session,
  callId: string,
  commands: readonly (readonly string[])[],
): void {
  registry.write(noteOf(session.id, `${ANNOUNCED}/${shortHash(callId)}.json`), {
    at: runtime.now(),
    hashes: commands.map(hashesOf),
  });
}

/** Ends the announcement of one call, or of all the session's calls. */
export function withdrawCommands({ registry }: Scope, session: Session, callId?: string): void {
  const folder = noteOf(session.id, ANNOUNCED);
  for (const name of registry.list(folder)) {
    if (callId === undefined || name === `${shortHash(callId)}.json`) registry.remove(`${folder}/${name}`);
  }
}

/** The session that a process acts for, given its shell's identities and its arguments. Undefined for the person. */
export function callerOf(
  sessions: Sessions,
  identities: readonly Identity[],
  pid: number,
  args: readonly string[],
): Session | undefined {
  const present = sessions.present().filter((session) => !session.foreign);
  const ids = identities.map(({ sessionId }) => sessionId);
  const named = ids.flatMap((id) => present.find((session) => session.id === id) ?? sessions.find(id) ?? []);
  const isNamed = (session: Session): boolean =>
    named.some(({ id, sessionId }) => id === session.id || sessionId === session.sessionId);
  // Variables are inherited, so the nearest client process above the command counts for more than they do.
  const nearest = inNearestClient(
    present.filter((session) => session.endedAt === undefined),
    pid,
  );
  const both = nearest.filter(isNamed);
  const trustsAncestry = nearest.some(({ soleSession }) => soleSession) || named.length === 0;
  const candidates =
    both.length > 0 ? both : trustsAncestry && nearest.length > 0 ? nearest : [...named, ...present.filter(isNamed)];
  const subagent = candidates.find(({ agentId }) => agentId && identities.some((each) => each.agentId === agentId));
  const chosen =
    subagent ??
    announcer(sessions.scope, candidates, args) ??
    named.find(({ id }) => candidates.some((other) => other.id === id));
  const fallback = candidates.filter(({ agentId, soleSession }) => !agentId && (soleSession || ids.length > 0));
  const caller = chosen ?? fallback.sort((a, b) => b.seenAt - a.seenAt)[0];
  return caller?.heir ? sessions.holderOf(caller.id) : caller;
}

/** The candidate that announced a command with these arguments or, failing that, with this subcommand. */
function announcer(
  { registry, runtime }: Scope,
  candidates: readonly Session[],
  args: readonly string[],
): Session | undefined {
  const open = candidates
    .flatMap((session) => {
      const announcements = registry.readAll(noteOf(session.id, ANNOUNCED), isAnnouncement);
      return announcements.flatMap(({ at, hashes }) => hashes.map((command) => ({ session, at, command })));
    })
    .filter(({ at }) => runtime.now() - at < HOUR)
    .sort((a, b) => b.at - a.at);
  const [subcommand, whole] = hashesOf(args);
  const same = open.find(({ command }) => command[1] === whole);
  return (same ?? open.find(({ command }) => command[0] === subcommand))?.session;
}
