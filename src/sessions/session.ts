import { shortHash } from "../system/hash.ts";
import { ancestry, type ProcessId } from "../system/platform/process.ts";

export type SessionState = "live" | "idle" | "ended" | "dead";

export interface SessionRecord {
  /** The client's id, with `/AGENT` for a subagent and `~PID` for a second terminal on the same conversation. */
  readonly id: string;
  /** The client's id alone, as it is in the shell's variables and in marker files. */
  readonly sessionId: string;
  readonly agentId?: string;
  readonly name: string;
  /** The name that its client last gave it. */
  readonly title?: string;
  readonly client: string;
  /** How many prompts it has had. */
  readonly turn?: number;
  /** Its turn is over, and it waits for the next prompt. */
  readonly waiting?: boolean;
  readonly process?: ProcessId;
  readonly soleSession?: boolean;
  /** No hook has seen the session, only a cotenant command in its shell. So its changes are not recorded. */
  readonly unhooked?: boolean;
  /** The session that it is a subagent of, or that spawned its client. */
  readonly parent?: string;
  /** The conversation that replaced this one, as after `/clear`, and now owns its work. */
  readonly heir?: string;
  /** The root of the tree that it started in. */
  readonly home?: string;
  /** The home is an isolated tree. Kept here, since the tree may be gone when it matters. */
  readonly isolated?: boolean;
  /** The root and branch of the tree that it last stood in. */
  readonly tree?: string;
  readonly branch?: string;
  /** The trees that it has written in, by root. */
  readonly writing?: Readonly<Record<string, { readonly since: number; readonly branch?: string }>>;
  /** It has moved to its home with `worktree move`, and its client may not have followed. */
  readonly moved?: boolean;
  /** These two are as in its `Identity`. */
  readonly treesIn?: string;
  readonly shellScript?: string;
  readonly startedAt: number;
  readonly endedAt?: number;
}

export interface Session extends SessionRecord {
  /** Its last heartbeat. */
  readonly seenAt: number;
  /** The session is known only from another tool's registry, so its work is not recorded. */
  readonly foreign?: boolean;
  /** What a foreign session has announced that it works on. */
  readonly claim?: string;
}

/** A session's folder name. Ids come from clients, so they are never used as paths. */
export const keyOf = (id: string): string => shortHash(id);

/** The sessions of the nearest process, from `start` upwards, that has any of them. */
export function inNearestClient(sessions: readonly Session[], start: number): Session[] {
  if (sessions.length === 0) return [];
  for (const { pid, started } of ancestry(start)) {
    const hosted = sessions.filter(({ process }) => process?.pid === pid && process.started === started);
    if (hosted.length > 0) return hosted;
  }
  return [];
}
