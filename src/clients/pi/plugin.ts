// The pi extension.

import { fileURLToPath } from "node:url";
import { portVariableAt } from "../../coordination/ports.ts";
import type { HookEvent } from "../../guard/event.ts";
import type { Verdict } from "../../guard/verdict.ts";
import { orUndefined } from "../../system/errors.ts";
import type { Env, Runtime } from "../../system/runtime.ts";
import { changeCall, isStopped, readsIn, refusalOf, shellCall, type Tools, together, writeCall } from "../adapter.ts";
import { type EventFields, hostRuntime, judgeIn, runCotenant } from "../in-process.ts";
import { withHome, withPaths } from "../paths.ts";
import { entryFor, type Fields, fieldsOf, listOf, nameOf, parsePayload, requiredName, textOf } from "../payload.ts";
import { toolCall } from "../tool-call.ts";

/** The parts of pi's API that are used here. */
interface Pi {
  on(name: string, handler: (event: Fields, context: Context) => Promise<unknown>): void;
  registerCommand(
    name: string,
    command: { description: string; handler: (args: string, context: Context) => Promise<unknown> },
  ): void;
}

interface Context {
  readonly cwd: string;
  readonly hasUI: boolean;
  readonly sessionManager: { getSessionId(): string; getSessionName?(): string | undefined };
  readonly ui: {
    confirm(title: string, text: string): Promise<boolean>;
    notify(text: string, level: "info" | "warning"): void;
  };
}

const SOURCES: Readonly<Record<string, HookEvent["source"]>> = {
  startup: "startup",
  resume: "resume",
  new: "clear",
  fork: "clear",
};

export default function cotenant(pi: Pi): void {
  /** The stop gate made pi go on with the turn that is running. */
  let held = false;
  const on = (name: string, handler: (event: Fields, context: Context) => unknown): void =>
    // pi's own API can throw, as when its context has gone stale, and a throw would block the call.
    pi.on(name, (event, context) => (async () => handler(event, context))().catch(() => undefined));

  on("session_start", ({ reason }, context) => {
    judge(context, () => ({ type: "session-start", source: entryFor(SOURCES, reason), mute: true }));
    Object.assign(process.env, portVariableAt(process.env, context.cwd));
  });
  on("before_agent_start", ({ prompt }, context) => {
    held = false;
    const notices = judge(context, () => ({ type: "prompt", prompt: textOf(prompt) })).context;
    return notices ? { message: messageOf(notices) } : undefined;
  });
  on("tool_call", async (event, context) => {
    const verdict = judge(context, (runtime) => ({ ...callFields("before-call", event, runtime), mute: true }));
    if (!isStopped(verdict)) return undefined;
    const reason = refusalOf(verdict);
    const agreed = verdict.level === "ask" && (await context.ui.confirm("cotenant", reason).catch(() => false));
    return agreed ? undefined : { block: true, reason };
  });
  on("tool_result", (event, context) => {
    const text = judge(context, (runtime) => callFields("after-call", event, runtime)).context;
    return text ? { content: [...listOf(event.content), { type: "text", text }] } : undefined;
  });
  on("user_bash", (event, context) => {
    const cwd = nameOf(event.cwd) ?? context.cwd;
    judge(context, () => ({ type: "person-command", call: shellCall(event), cwd, mute: true }));
  });
  on("agent_before_settle", async ({ outcome, entries }, context) => {
    const reason = await endTurn(context, held || outcome !== "completed");
    held = reason !== undefined;
    return (
      reason && { entries: [...listOf(entries), { type: "custom_message", ...messageOf(reason) }], continue: true }
    );
  });
  on("session_compact", (_, context) => {
    judge(context, () => ({ type: "heartbeat", compacted: true, mute: true }));
  });
  on("session_shutdown", ({ reason }, context) => {
    if (reason !== "reload")
      judge(context, () => ({ type: "session-end", source: entryFor(SOURCES, reason), mute: true }));
  });
  pi.registerCommand("undo", {
    description: "Take back the last turn, or `/undo N` turns, and keep everybody else's work.",
    handler: (args, context) => undoCommand(args.trim() || "1", context).catch(() => undefined),
  });
  pi.registerCommand("sessions", {
    description: "Show who works in this repository. `/sessions claim <text>` says what you are on.",
    handler: (args, context) => sessionsCommand(args, context).catch(() => undefined),
  });
}

const messageOf = (content: string): Fields => ({ customType: "cotenant", content, display: true });

const eventOf = (context: Context, fields: EventFields): HookEvent => ({
  client: "pi",
  sessionId: context.sessionManager.getSessionId(),
  title: context.sessionManager.getSessionName?.(),
  pid: process.pid,
  soleSession: true,
  cwd: context.cwd,
  canAsk: context.hasUI,
  unattended: !context.hasUI,
  ...fields,
});

function judge(context: Context, readFields: (runtime: Runtime) => EventFields): Verdict {
  const verdict = judgeIn({ ...hostRuntime(context.cwd), shell: "bash" }, (runtime) =>
    eventOf(context, readFields(runtime)),
  );
  if (verdict.toPerson) tell(context, verdict.toPerson, "warning");
  return verdict;
}

/** The verdict counts even if the line cannot be shown. */
function tell(context: Context, text: string, level: "info" | "warning"): void {
  orUndefined(() => (context.hasUI ? context.ui.notify(text, level) : process.stderr.write(`${text}\n`)));
}

const TOOLS: Tools = {
  bash: shellCall,
  powershell: (input) => shellCall(input, "powershell"),
  write: (input) => writeCall(requiredName(input, "path"), input.content),
  edit: (input) =>
    changeCall(requiredName(input, "path"), ...listOf(input.edits).map(({ oldText, newText }) => [oldText, newText])),
};

function callFields(type: "before-call" | "after-call", event: Fields, { cwd, env }: Runtime): EventFields {
  const input = fieldsOf(event.input);
  const call = toolCall(TOOLS, undefined, { name: event.toolName, input, cwd });
  const failureOutput = event.isError ? together(...listOf(event.content).map(({ text }) => textOf(text))) : undefined;
  const fields: EventFields = call
    ? { type, call, callId: nameOf(event.toolCallId), failureOutput }
    : { type: "heartbeat", reads: readsIn(event.toolName === "read" && type === "before-call", input) };
  return withPaths(fields, (file) => locate(file, env));
}

/** pi tidies a path in these ways, but only after an extension has seen it. */
function locate(given: string, env: Env): string {
  const file = withHome(given.replace(/[\u00A0\u2000-\u200A\u202F\u205F\u3000]/g, " ").replace(/^@/, ""), env);
  return file.startsWith("file://") ? fileURLToPath(file) : file;
}

/** The gate may run for minutes, which in this process would freeze the screen. Gives the reason to go on, if any. */
async function endTurn(context: Context, cannotHold: boolean): Promise<string | undefined> {
  const event = eventOf(context, { type: "turn-end", cannotHold, mute: true });
  const { stdout } = await runCotenant(hostRuntime(context.cwd), ["hook", "generic"], JSON.stringify(event));
  const { toPerson, holdTurn } = parsePayload(stdout);
  if (typeof toPerson === "string") tell(context, toPerson, "warning");
  return nameOf(holdTurn);
}

async function sessionsCommand(args: string, context: Context): Promise<void> {
  const [, verb = "", text = ""] = /^\s*(\S*)\s*(.*?)\s*$/s.exec(args) ?? [];
  const takesText = verb === "claim" || verb === "release";
  if (takesText ? text === "" : verb !== "")
    return tell(context, "Use /sessions, /sessions claim <text> or /sessions release <text>.", "warning");
  await runAndTell(context, takesText ? [verb, "--", text] : ["status"]);
}

async function undoCommand(turns: string, context: Context): Promise<void> {
  const plan = await runAsSession(context, ["undo", `--turns=${turns}`, "--dry-run"]);
  const hasPlan = plan.ok && !plan.text.startsWith("Nothing");
  if (!hasPlan) return tell(context, plan.text, "warning");
  if (await context.ui.confirm("Take this back?", plan.text))
    await runAndTell(context, ["undo", `--turns=${turns}`, "--yes"]);
}

async function runAsSession(context: Context, args: readonly string[]): Promise<{ ok: boolean; text: string }> {
  judge(context, () => ({ type: "heartbeat", mute: true }));
  const runtime = hostRuntime(context.cwd);
  const env = { ...runtime.env, COTENANT_SESSION: context.sessionManager.getSessionId() };
  const { ok, stdout, stderr } = await runCotenant({ ...runtime, env }, args);
  return { ok, text: together(stdout.trim(), stderr.trim()) ?? "Done." };
}

async function runAndTell(context: Context, args: readonly string[]): Promise<void> {
  const { ok, text } = await runAsSession(context, args);
  tell(context, text, ok ? "info" : "warning");
}
