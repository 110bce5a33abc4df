// An adapter only translates: a client's payload into an event, and a verdict into that client's reply.
import path from "node:path";
import type { HookEvent } from "../guard/event.ts";
import type { Verdict } from "../guard/verdict.ts";
import type { Call } from "../predict/call.ts";
import { ancestry } from "../system/process.ts";
import { type Env, isOn, type Runtime } from "../system/runtime.ts";
import { entryFor, type Fields, nameOf } from "./payload.ts";

export interface Adapter {
  /** The events and tools that the guard needs, by the client's names. `install` registers for these. */
  readonly events: EventTypes;
  readonly tools: readonly string[];
  /** `name` is the client's name for the event. Throws a UserError for a payload that lacks what the event needs. */
  readonly read: (payload: Fields, name: string, runtime: Runtime) => HookEvent;
  /** The text for stdout. */
  readonly reply: (verdict: Verdict, name: string) => string;
  /** For a client that expects another form of reply from the hooks of other clients, which it also runs. */
  readonly replyToOthersHook?: Adapter["reply"];
  /** For a client that names the calling session in the `_meta` of an MCP request, where its model cannot write. */
  readonly mcpCaller?: (meta: Fields) => McpCaller | undefined;
}

/** Who calls one of the MCP server's tools. `client` is set where sessions have no process to be known by. */
export type McpCaller = Pick<HookEvent, "sessionId" | "agentId"> & Partial<Pick<HookEvent, "cwd" | "client">>;

export type EventTypes = Readonly<Record<string, HookEvent["type"]>>;

/** An event that is not known, and a call that changes no file, are only signs of life. */
export function typeAndCall(
  types: EventTypes,
  name: string,
  readCall: () => Call | undefined,
): Pick<HookEvent, "type" | "call"> {
  const type = entryFor(types, name) ?? "heartbeat";
  if (type !== "before-call" && type !== "after-call") return { type };
  const call = readCall();
  return call ? { type, call } : { type: "heartbeat" };
}

/** Where a call runs. The folder that the call has `named` may be relative to the one that the client has `reported`. */
export function cwdOf(runtime: Runtime, reported: unknown, named?: unknown): Pick<HookEvent, "cwd" | "cwdIsGuess"> {
  const [base, given] = [nameOf(reported), nameOf(named)];
  const cwd = given === undefined ? (base ?? runtime.cwd) : path.resolve(base ?? runtime.cwd, given);
  return { cwd, cwdIsGuess: base === undefined && !path.isAbsolute(given ?? "") };
}

/** For a client that does not say whether a person is there. */
export const isPipeline = (env: Env): boolean => isOn(env.CI);

/** Only start and end events say how a conversation began or ended. */
export function sourceOf(type: HookEvent["type"], word: unknown): HookEvent["source"] {
  if (type !== "session-start" && type !== "session-end") return undefined;
  return word === "startup" || word === "resume" || word === "clear" ? word : undefined;
}

const SHELLS = /^-?(sh|ash|bash|dash|zsh|ksh|mksh|fish|t?csh|busybox|pwsh|env|timeout)$/;

/** The program that ran this hook: the nearest process above it that is not a shell. */
export function hookRunnerPid(): number | undefined {
  for (const { pid, name } of ancestry(process.ppid)) if (!SHELLS.test(name)) return pid;
  return undefined;
}
