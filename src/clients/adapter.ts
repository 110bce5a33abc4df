// An adapter only translates: a client's payload into an event, and a verdict into that client's reply.

import path from "node:path";
import type { HookEvent } from "../guard/event.ts";
import type { Verdict } from "../guard/verdict.ts";
import type { Call, Dialect, Replacement } from "../predict/call.ts";
import { parsePatch } from "../predict/patch.ts";
import { ancestry } from "../system/platform/process.ts";
import { SYSTEM } from "../system/platform/system.ts";
import { type Env, isOn, type Runtime } from "../system/runtime.ts";
import { entryFor, type Fields, nameOf, required, textOf } from "./payload.ts";

export interface Adapter {
  /** The events and tools that the guard needs, by the client's names. `install` registers for these. */
  readonly events: EventTypes;
  readonly tools: readonly string[];
  /** The tool that shows a file to the model. One hook, before it, is enough. */
  readonly readTool?: string;
  /** A regular expression for the names that the client gives to the tools of MCP servers. */
  readonly mcpTools?: string;
  /** For a client that runs commands in this shell, whichever the user has. */
  readonly shell?: Runtime["shell"];
  /** `name` is the client's name for the event. Throws a UserError for a payload that lacks what the event needs. */
  readonly read: (payload: Fields, name: string, runtime: Runtime) => HookEvent;
  /** The text for stdout. */
  readonly reply: (verdict: Verdict, name: string) => string;
  /** For a client that expects another form of reply from the hooks of other clients, which it also runs. */
  readonly replyToOthersHook?: Adapter["reply"];
  /** For a client that names the calling session in the `_meta` of an MCP request, where its model cannot write. */
  readonly mcpCaller?: (meta: Fields, env: Env) => McpCaller | undefined;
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
  if (type !== "before-call" && type !== "after-call" && type !== "person-command") return { type };
  const call = readCall();
  return call ? { type, call } : { type: "heartbeat" };
}

/** For a call of the client's read tool. Every client names the file in one of these ways. */
export function readsIn(isReadTool: boolean, input: Fields): string[] | undefined {
  const file = isReadTool ? nameOf(input.file_path ?? input.filePath ?? input.path) : undefined;
  return file === undefined ? undefined : [file];
}

/** For a client that says only in a command's output that it has failed. */
export function outputIfFailed(output: unknown): string | undefined {
  const text = textOf(output);
  return text && /\bexit(ed with)? (exit )?code:? [1-9]/i.test(text) ? text : undefined;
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
export function hookRunnerPid({ parentPid = process.ppid }: Runtime): number | undefined {
  for (const { pid, name } of ancestry(parentPid)) if (!SHELLS.test(name)) return pid;
  return undefined;
}

// Builds the guard's `Call` from the arguments of a client's tool.

/** For each tool that can change a file, what a call of it does. Undefined if this call changes none. */
export type Tools = Readonly<Record<string, (input: Fields) => Call | undefined>>;

/** Every client's shell tool has its line in `command`. */
export const shellCall = (input: Fields, dialect: Dialect = "bash"): Call => ({
  kind: "shell",
  command: required(input, "command"),
  dialect,
});

/** For a client with one shell tool, which is PowerShell on Windows. */
export const systemShellCall = (input: Fields): Call => shellCall(input, SYSTEM.shell);

export const patchCall = (patch: string): Call => ({ kind: "edit", edits: parsePatch(patch) });

export const writeCall = (file: string, content: unknown): Call => ({
  kind: "edit",
  edits: [{ type: "write", path: file, content: textOf(content) }],
});

/** What a payload gives as `[from, to, all]`. */
type RawReplacement = readonly unknown[];

/** Undefined if any replacement cannot be read: the edit's result is then not known beforehand. */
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

// What the replies of all clients share.

export const isStopped = ({ level }: Verdict): boolean => level === "ask" || level === "block";

/** Joins the texts that are given as paragraphs. */
export const together = (...texts: readonly (string | undefined)[]): string | undefined =>
  texts.filter(Boolean).join("\n\n") || undefined;

/** Why the call is stopped, with the notices that would otherwise wait for a tool result that never comes. */
export const refusalOf = ({ reason, context }: Verdict): string =>
  together(reason, context) ?? "cotenant stopped this call.";
