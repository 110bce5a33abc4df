// An adapter only translates: a client's payload into an event, and a verdict into that client's reply.
import path from "node:path";
import type { HookEvent } from "../guard/event.ts";
import type { Verdict } from "../guard/verdict.ts";
import type { Call, Replacement } from "../predict/call.ts";
import { parsePatch } from "../predict/patch.ts";
import type { Dialect } from "../predict/shell/types.ts";
import { ancestry } from "../sessions/process.ts";
import { type Env, isOn, type Runtime } from "../system/runtime.ts";
import { entryFor, type Fields, nameOf, textOf } from "./payload.ts";

export interface Adapter {
  /** The events and tools that it needs to hear of, by the client's names. `install` registers for these. */
  readonly events: EventTypes;
  readonly tools: readonly string[];
  /** `name` is the client's name for the event. Throws a UserError for a payload that lacks what the event needs. */
  readonly read: (payload: Fields, name: string, runtime: Runtime) => HookEvent;
  /** The text for stdout. */
  readonly reply: (verdict: Verdict, name: string) => string;
}

export type EventTypes = Readonly<Record<string, HookEvent["type"]>>;

/** For each tool that can change a file, what a call of it does. Undefined if this call changes none. */
export type Tools = Readonly<Record<string, (input: Fields) => Call | undefined>>;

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

export const shellCall = (command: string, dialect: Dialect = "bash"): Call => ({ kind: "shell", command, dialect });

/** For a client with one shell tool, which is PowerShell on Windows. */
export const systemShellCall = (command: string): Call =>
  shellCall(command, process.platform === "win32" ? "powershell" : "bash");

export const patchCall = (patch: string): Call => ({ kind: "edit", edits: parsePatch(patch) });

export const writeCall = (file: string, content: unknown): Call => ({
  kind: "edit",
  edits: [{ type: "write", path: file, content: textOf(content) }],
});

/** What a payload gives as `[from, to, all]`. */
type RawReplacement = readonly unknown[];

/** If one of them cannot be read, the result is not known beforehand. */
export function replacementsOf(raw: readonly RawReplacement[]): Replacement[] | undefined {
  const replacements = raw.flatMap(([from, to, all]): Replacement[] =>
    typeof from === "string" && typeof to === "string" ? [{ from, to, all: all === true }] : [],
  );
  return replacements.length > 0 && replacements.length === raw.length ? replacements : undefined;
}

export const changeCall = (file: string, ...raw: readonly RawReplacement[]): Call => ({
  kind: "edit",
  edits: [{ type: "change", path: file, replacements: replacementsOf(raw) }],
});

/** For an edit tool that makes a new file when the text to replace is empty. */
export const replaceCall = (file: string, from: unknown, to: unknown, all?: unknown): Call =>
  from === "" ? writeCall(file, to) : changeCall(file, [from, to, all]);

/** Where a call runs: the folder that the call itself names, from the one that the client reports. */
export function placeOf(runtime: Runtime, reported: unknown, named?: unknown): Pick<HookEvent, "cwd" | "cwdIsGuess"> {
  const [base, own] = [nameOf(reported), nameOf(named)];
  const cwd = own === undefined ? (base ?? runtime.cwd) : path.resolve(base ?? runtime.cwd, own);
  return { cwd, cwdIsGuess: base === undefined && !path.isAbsolute(own ?? "") };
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

export const isStopped = ({ level }: Verdict): boolean => level === "ask" || level === "block";

/** The texts that are there, as one. */
export const together = (...texts: readonly (string | undefined)[]): string | undefined =>
  texts.filter(Boolean).join("\n\n") || undefined;

/** Why the call is stopped, with the notices that would otherwise wait for a tool result that never comes. */
export const refusalOf = ({ reason, context }: Verdict): string =>
  together(reason, context) ?? "cotenant stopped this call.";

/** For a client that cannot ask. */
export const withoutAsk = (verdict: Verdict): Verdict =>
  verdict.level === "ask" ? { ...verdict, level: "block" } : verdict;
