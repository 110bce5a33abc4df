import { describe, expect, test } from "vitest";
import { adapterFor, answerHook, HOOK_CLIENTS, senderOf } from "../../src/clients/hook.ts";
import { sandbox } from "../support/sandbox.ts";

const runtime = (env = {}) => ({ cwd: "/elsewhere", env, now: Date.now });

function read(client, payload, { env, name = payload.hook_event_name } = {}) {
  return senderOf(client, payload, env ?? {}).read(payload, name, runtime(env));
}

const event = (hook_event_name, fields) => ({ session_id: "s1", cwd: "/repo", hook_event_name, ...fields });
const tool = (tool_name, tool_input, name = "PreToolUse") => event(name, { tool_name, tool_input, tool_use_id: "c1" });
const shell = (command, dialect = "bash") => ({ kind: "shell", command, dialect });
const edit = (fields) => ({ kind: "edit", edits: [fields] });
const changeOf = (path, all = false) => edit({ type: "change", path, replacements: [{ from: "a", to: "b", all }] });

const PATCH =
  "*** Begin Patch\n*** Add File: new.txt\n+hi\n*** Update File: a\n*** Move to: b\n*** Delete File: old\n*** End Patch\n";
const BLOCK = { level: "block", findings: [{ rule: "move-head" }], reason: "No." };
const ASK = { ...BLOCK, level: "ask" };
const WARN = { level: "warn", findings: [], context: "Mind.", toPerson: "Look." };
const HOLD = { level: "allow", findings: [], holdTurn: "Go on." };
const reply = (client, verdict, name) => JSON.parse(adapterFor(client).reply(verdict, name));

describe("Claude Code", () => {
  test.each([
    ["Bash", { command: "ls" }, shell("ls")],
    ["Monitor", { command: "ls" }, shell("ls")],
    ["Edit", { file_path: "/f", old_string: "a", new_string: "b", replace_all: true }, changeOf("/f", true)],
    ["Edit", { file_path: "/f", old_string: "", new_string: "b" }, edit({ type: "write", path: "/f", content: "b" })],
    ["MultiEdit", { file_path: "/f", edits: [{ old_string: "a", new_string: "b" }] }, changeOf("/f")],
    ["Write", { file_path: "/f", content: "" }, edit({ type: "write", path: "/f", content: "" })],
    ["NotebookEdit", { notebook_path: "/n", new_source: "x" }, edit({ type: "change", path: "/n" })],
  ])("%s is a call", (name, input, call) => {
    expect(read("claude-code", tool(name, input)).call).toEqual(call);
    expect(read("claude-code", tool(name, input, "PostToolUseFailure"))).toMatchObject({
      type: "after-call",
      callId: "c1",
    });
  });

  test("the PowerShell tool is read as PowerShell", () => {
    expect(read("claude-code", tool("PowerShell", { command: "ri x" })).call).toEqual(shell("ri x", "powershell"));
  });

  test.each([
    [event("SessionStart", { source: "resume" }), { type: "session-start", source: "resume" }],
    [event("SessionStart", { source: "compact" }), { type: "heartbeat", source: undefined, mute: false }],
    [event("SessionEnd", { reason: "clear" }), { type: "session-end", source: "clear", mute: true }],
    [
      event("UserPromptSubmit", { prompt: "Tidy", source: "resume" }),
      { type: "prompt", prompt: "Tidy", source: undefined },
    ],
    [event("Stop", { stop_hook_active: true }), { type: "turn-end", cannotHold: true, mute: true }],
    [event("SubagentStart", { agent_id: "a1", agent_type: "plan" }), { agentId: "a1", agentType: "plan" }],
    [event("constructor"), { type: "heartbeat", mute: true }],
    [tool("Read", { file_path: "/f" }), { type: "heartbeat" }],
    [tool("Bash", { command: "make", run_in_background: true }), { background: true }],
    [tool("EnterWorktree", {}, "PostToolUse"), { type: "heartbeat", movedHome: true }],
    [tool("EnterWorktree", {}, "PostToolUseFailure"), { movedHome: false }],
  ])("%j", (payload, expected) => expect(read("claude-code", payload)).toMatchObject(expected));

  test("its process is the one that its variable names, and only then holds one conversation", () => {
    const env = { CLAUDE_PID: "77", CLAUDE_CODE_SESSION_ATTENDED: "0" };
    expect(read("claude-code", event("Stop"), { env })).toMatchObject({ pid: 77, soleSession: true, unattended: true });
    expect(read("claude-code", event("Stop"))).toMatchObject({
      pid: process.ppid,
      soleSession: false,
      unattended: false,
    });
  });

  test("leaving a worktree with remove is its removal", () => {
    const box = sandbox({ "sub/a": "" });
    const payload = { ...tool("ExitWorktree", { action: "remove", discard_changes: true }), cwd: box.path("sub") };
    expect(read("claude-code", payload).call.command).toContain(`git worktree remove --force ${box.repo}`);
  });

  test("replies", () => {
    const decision = (permissionDecision) => ({
      hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision, permissionDecisionReason: "No." },
    });
    expect(reply("claude-code", BLOCK, "PreToolUse")).toEqual(decision("deny"));
    expect(reply("claude-code", ASK, "PreToolUse")).toEqual(decision("ask"));
    expect(reply("codex", ASK, "PreToolUse")).toEqual(decision("deny"));
    expect(reply("claude-code", HOLD, "Stop")).toEqual({ decision: "block", reason: "Go on." });
    expect(reply("claude-code", WARN, "SessionEnd")).toEqual({ systemMessage: "Look." });
    expect(reply("claude-code", WARN, "PreToolUse")).toEqual({
      systemMessage: "Look.",
      hookSpecificOutput: { hookEventName: "PreToolUse", additionalContext: "Mind." },
    });
  });
});

test("Codex: a patch names every file, an interrupted turn is not held, and there is no process", () => {
  const { call, pid, canAsk } = read("codex", tool("apply_patch", { command: PATCH }), { env: { CLAUDE_PID: "77" } });
  expect(new Set(call.edits.flatMap(({ path, to }) => [path, to ?? path]))).toEqual(
    new Set(["new.txt", "a", "b", "old"]),
  );
  expect([pid, canAsk]).toEqual([undefined, false]);
  expect(read("codex", event("Interrupt"))).toMatchObject({ type: "turn-end", cannotHold: true });
});

test("Gemini CLI: a call runs in its dir_path, and is refused in Gemini's own words", () => {
  const call = read("gemini", tool("run_shell_command", { command: "ls", dir_path: "../other" }, "BeforeTool"));
  expect(call).toMatchObject({ cwd: "/other", cwdIsGuess: false, canAsk: false, mute: true, soleSession: false });
  const replace = tool("replace", { file_path: "f", old_string: "a", new_string: "b" }, "AfterTool");
  expect(read("gemini", replace, { env: { GEMINI_SESSION_ID: "s1" } })).toMatchObject({
    call: changeOf("f"),
    mute: false,
    soleSession: true,
  });
  expect(reply("gemini", ASK, "BeforeTool")).toEqual({ decision: "deny", reason: "No." });
});

describe("Copilot CLI", () => {
  const native = (toolName, toolArgs) => ({ sessionId: "s1", cwd: "/repo", timestamp: 1, toolName, toolArgs });

  test.each([
    ["bash", "Bash", { command: "ls" }],
    ["create", "Write", { path: "/f", file_text: "x" }],
    ["edit", "Edit", { path: "/f", old_str: "a", new_str: "b" }],
    ["apply_patch", "Edit", PATCH],
  ])("%s through Claude Code's hook is the same event", (name, tool_name, tool_input) => {
    const own = read("copilot", native(name, tool_input), { name: "preToolUse" });
    const borrowed = event("PreToolUse", { timestamp: "now", tool_name, tool_input });
    expect(own).toMatchObject({ type: "before-call", client: "copilot" });
    expect(read("claude-code", borrowed, { env: { COPILOT_CLI: "1" } })).toEqual(own);
  });

  test("a subagent belongs to its parent, and the end of its turn is its stop", () => {
    const payload = { sessionId: "a1", cwd: "/repo", agentId: "a1", agentType: "explore", parentAgentId: "s1" };
    expect(read("copilot", payload, { name: "agentStop" })).toMatchObject({
      type: "subagent-stop",
      sessionId: "s1",
      agentId: "a1",
    });
  });

  test("a Claude Code that was started from its shell is still Claude Code", () => {
    expect(read("claude-code", event("Stop"), { env: { COPILOT_CLI: "1" } }).client).toBe("claude-code");
  });

  test("a call is judged even if the registration names no event", () => {
    expect(read("copilot", native("bash", '{"command":"ls"}'), { name: "" })).toMatchObject({
      type: "before-call",
      call: shell("ls"),
    });
  });

  test("a line for the person comes before the reply", () => {
    expect(adapterFor("copilot").reply(WARN, "preToolUse")).toBe(
      '{"type":"progress","message":"Look."}\n{"additionalContext":"Mind."}',
    );
  });
});

describe("Cursor", () => {
  const payload = (input) => ({
    conversation_id: "s1",
    cursor_version: "3",
    workspace_roots: ["/repo"],
    hook_event_name: "preToolUse",
    tool_name: "Shell",
    tool_input: { command: "ls", ...input },
  });

  test("a call that does not say where it runs is marked as a guess", () => {
    expect(read("cursor", payload())).toMatchObject({ cwd: "/repo", cwdIsGuess: true });
    expect(read("cursor", payload({ working_directory: "sub" }))).toMatchObject({
      cwd: "/repo/sub",
      cwdIsGuess: false,
    });
  });

  test("through Claude Code's hook it is the same event, and it asks only where that is enforced", () => {
    expect(read("claude-code", payload())).toEqual(read("cursor", payload()));
    expect(reply("cursor", ASK, "preToolUse")).toEqual({
      permission: "deny",
      user_message: "No.",
      agent_message: "No.",
    });
    expect(reply("cursor", ASK, "beforeShellExecution").permission).toBe("ask");
  });
});

test("the generic payload is the event itself, and a wrong field is named", () => {
  const call = edit({ type: "move", path: "a", to: "b" });
  const payload = { type: "before-call", client: "mine", sessionId: "s1", cwd: "/repo", pid: 7, call };
  expect(read("generic", payload)).toMatchObject({ ...payload, canAsk: false });
  expect(() => read("generic", { ...payload, call: edit({ type: "move", path: "a" }) })).toThrow('no text in "to"');
  expect(() => read("generic", { ...payload, type: "before_call" })).toThrow('"type" is "before_call"');
  expect(read("generic", { ...payload, type: "after-call", succeeded: true }).succeeded).toBe(true);
  expect(read("generic", { ...payload, type: "heartbeat" }).type).toBe("heartbeat");
  expect(reply("generic", BLOCK)).toEqual({ level: "block", rules: ["move-head"], reason: "No." });
});

test.each(["", "{", "[]", "null", '{"hook_event_name":"PreToolUse"}', '{"session_id":7,"cwd":{}}'])(
  "%j gets a valid reply that stops nothing, from every adapter",
  (payload) => {
    const box = sandbox({ a: "" });
    for (const client of HOOK_CLIENTS) {
      const answer = answerHook(client, payload, box.runtime());
      for (const line of answer.split("\n")) expect(JSON.parse(line)).toBeTypeOf("object");
      expect(answer).not.toMatch(/"(deny|ask|block)"/);
    }
  },
);
