// What clients really do, played against real git through each client's own payloads.
import fs from "node:fs";
import { expect, test } from "vitest";
import { answerHook } from "../../src/clients/hook.ts";
import { callByShape } from "../../src/clients/unknown-tools.ts";
import { owners, status, twoSessions, verdict } from "../guard/support.ts";
import { LINES } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";

/** Sends payloads as the session "me" of a client, with the fields that Claude Code's form shares. */
const hookOf = (world, client, env) => (hook_event_name, tool_name, tool_input, more) => {
  const payload = { session_id: "me", cwd: world.repo, hook_event_name, tool_name, tool_input, ...more };
  return answerHook(client, JSON.stringify(payload), world.runtime(world.repo, { COTENANT_NAME: "me", ...env }));
};

test("Claude Code's worktree tools are judged by the branch that they reset or delete", () => {
  const world = scene();
  const [peer, me] = [world.start("peer"), world.start("me")];
  const call = (agent, tool_name, tool_input) => agent.fire("PreToolUse", { tool_name, tool_input, tool_use_id: "t" });
  peer.runs("git worktree add -q -b worktree-a+fix .claude/worktrees/a+fix");
  peer.runs("git -C .claude/worktrees/a+fix commit -q --allow-empty -m Theirs");
  expect(call(me, "EnterWorktree", { name: "a/fix" }).decision, "a tree that is there is only entered").toBeFalsy();

  me.cwd = world.path(".claude/worktrees/a+fix");
  expect(call(me, "ExitWorktree", { action: "remove", discard_changes: true }).rules).toContain("drop-peer-commits");
  expect(call(me, "ExitWorktree", { action: "keep" }).decision).toBeFalsy();

  me.cwd = world.repo;
  world.sh("git worktree remove -f -f .claude/worktrees/a+fix");
  expect(call(me, "EnterWorktree", { name: "a/fix" })).toMatchObject({
    decision: "deny",
    rules: ["drop-peer-commits"],
  });
  expect(call(me, "EnterWorktree", { name: "other" }).decision).toBeFalsy();
});

test("Qwen's exit_worktree is stopped over a peer's changes in that tree", () => {
  const world = scene();
  world.sh("git worktree add -q -b worktree-fix .qwen/worktrees/fix");
  world.start("peer", ".qwen/worktrees/fix").edits("a.txt");
  const input = { name: "fix", action: "remove", discard_changes: true };
  expect(hookOf(world, "qwen")("PreToolUse", "exit_worktree", input)).toContain('"deny"');
});

test.each([
  ["claude-code", "PreToolUse", "Write", { file_path: "~/../repo/a.txt", content: "" }],
  ["copilot", "preToolUse", "create", { path: "~/../repo/a.txt", file_text: "" }],
  ["kimi", "PreToolUse", "Write", { path: "~/../repo/a.txt", content: "" }],
  ["kimi", "PreToolUse", "Bash", { cwd: "~/../repo", command: "git checkout a.txt" }],
  ["gemini", "BeforeTool", "write_file", { file_path: "@a.txt", content: "" }],
  ["cursor", "preToolUse", "Shell", { cwd: "~/../repo", command: "git checkout a.txt" }],
])("%s: %s of %s finds the peer's file in %j", (client, ...call) => {
  expect(hookOf(twoSessions().world, client)(...call)).toContain("a.txt (+1 -1)");
});

test("Gemini keeps an @ that a folder has, and finds a file by its ending past ignored folders", () => {
  const files = { "@types/x.txt": LINES, "types/x.txt": LINES, "src/deep/cart.txt": LINES, ".gitignore": "dist\n" };
  const world = scene(files);
  world.write("dist/cart.txt", LINES);
  const send = hookOf(world, "gemini");
  for (const [file_path, real] of [
    ["@types/x.txt", "@types/x.txt"],
    ["cart.txt", "src/deep/cart.txt"],
  ]) {
    const input = { file_path, old_string: "line 3\n", new_string: "mine\n" };
    send("BeforeTool", "replace", input);
    world.edit(real, 3, "mine");
    send("AfterTool", "replace", input);
  }
  expect(owners(world)).toMatchObject({ "@types/x.txt": "me", "src/deep/cart.txt": "me" });
});

test("Droid reports no end of a failed command, so its next call ends it", () => {
  const { world, one } = twoSessions();
  const send = hookOf(world, "droid");
  send("PreToolUse", "Execute", { command: "./fails" });
  world.sh("git checkout a.txt");
  send("PreToolUse", "Execute", { command: "ls" });
  expect(one.hears()).toMatch(/wiped out while "me" ran `.\/fails`/);
  world.edit("c.txt", 2);
  expect(owners(world)["c.txt"]).toBe("?");
});

test("Codex's patch ends the shell call that wraps it", () => {
  const world = scene();
  const send = hookOf(world, "codex");
  const patch = "*** Begin Patch\n*** Add File: new.txt\n+hi\n*** End Patch";
  send("PreToolUse", "Bash", { command: `apply_patch <<'EOF'\n${patch}\nEOF` }, { tool_use_id: "outer" });
  const inner = { tool_use_id: "inner", parent_tool_use_id: "outer" };
  send("PreToolUse", "apply_patch", { command: patch }, inner);
  world.write("new.txt", "hi\n");
  send("PostToolUse", "apply_patch", { command: patch }, inner);
  expect(fs.readdirSync(world.path(".git/cotenant/v2/calls"))).toEqual([]);
  expect(owners(world)).toEqual({ "new.txt": "me" });
});

test("Kimi is stopped once to hear of a loss, and not for a warning", () => {
  const { world, one } = twoSessions();
  const send = hookOf(world, "kimi");
  const input = { path: "a.txt", old_string: "line 18\n", new_string: "mine\n" };
  expect(send("PreToolUse", "Edit", input)).toBe("{}");
  world.edit("a.txt", 18, "mine");
  expect(send("PostToolUse", "Edit", input)).toBe("{}");
  expect(send("UserPromptSubmit")).toContain("same-file");

  one.runs("COTENANT_OVERRIDE=1 git checkout a.txt");
  expect(send("PreToolUse", "Bash", { command: "ls" })).toMatch(/"deny".*cotenant restore.*held back only/);
  expect(send("PreToolUse", "Bash", { command: "ls" })).toBe("{}");
});

test("each of Cline's commands starts in the project's folder, however the list is written", () => {
  const { world } = twoSessions();
  const asks = (input) => hookOf(world, "cline")("tool_call", "", {}, clineCall(world, input));
  for (const input of [
    { commands: ["cd /", "git checkout a.txt"] },
    { commands: [{ command: "git", args: ["checkout", "a.txt"] }] },
    { command: "git checkout a.txt" },
    "git checkout a.txt",
  ])
    expect(JSON.parse(asks(input))).toEqual({
      overrideInput: { commands: [expect.stringMatching(/^exit 1/)] },
      contextModification: expect.stringContaining("a.txt"),
    });
});

const clineCall = (world, input) => ({
  taskId: "me",
  workspaceRoots: [world.repo],
  tool_call: { id: "c", name: "run_commands", input },
});

test.each(["vscode", "copilot", "claude-code"])("VS Code is guarded through the hook of %s", (owner) => {
  const { world } = twoSessions();
  const common = { session_id: undefined, sessionId: "v1", timestamp: new Date().toISOString() };
  const asks = (tool, input) => JSON.parse(hookOf(world, owner)("PreToolUse", tool, input, common)).hookSpecificOutput;
  expect(asks("run_in_terminal", { command: "git reset --hard" }).permissionDecision).toBe("deny");
  expect(asks("create_file", { filePath: world.path("a.txt"), content: "" }).permissionDecision).toBe("deny");
  expect(asks("tool_of_next_year", { command: "git reset --hard" }).permissionDecision).toBe("deny");
  expect(asks("list_dir", { path: world.repo })).toBeUndefined();
  expect(status(world).sessions.at(-1).client).toBe("vscode");
});

const edit = (fields) => ({ kind: "edit", edits: [{ path: "f", ...fields }] });

test.each([
  ["terminal", { cmd: "rm f" }, { kind: "shell", command: "rm f" }],
  ["save", { filePath: "f", contents: "x" }, edit({ type: "write", content: "x" })],
  ["str_replace_editor", { command: "create", path: "f", file_text: "x" }, edit({ type: "write", content: "x" })],
  ["StrReplace", { path: "f", old_str: "a", new_str: "b" }, edit({ replacements: [{ from: "a", to: "b" }] })],
  ["append_file", { path: "f", content: "x" }, edit({ type: "change" })],
  ["delete_file", { target_file: "f" }, edit({ type: "delete" })],
  ["patcher", { text: "*** Begin Patch\n*** Delete File: f\n*** End Patch" }, edit({ type: "delete" })],
  ["codemod", { path: "f" }, { kind: "tool", args: ["f"] }],
])("the unknown tool %s is judged by its shape", (name, input, call) => {
  expect(callByShape(name, input)).toMatchObject(call);
});

test.each([
  ["grep_search", { path: "f" }],
  ["task", { prompt: "Go", command: "/review" }],
  ["todo_write", { todos: [] }],
])("the unknown tool %s changes no file", (name, input) => {
  expect(callByShape(name, input)).toBeUndefined();
});

test("an MCP tool's command is judged, unless it runs on another machine", () => {
  const send = hookOf(twoSessions().world, "claude-code");
  const command = "git reset --hard";
  expect(send("PreToolUse", "mcp__commander__start_process", { command })).toContain('"deny"');
  expect(send("PreToolUse", "mcp__ssh__exec", { command })).not.toContain('"deny"');
  expect(send("PreToolUse", "mcp__ops__exec", { command, host: "web1" })).not.toContain('"deny"');
});

test("the person's own command is not judged, what it destroys is kept, and what it writes is not the session's", () => {
  const { world, one, two } = twoSessions();
  world.edit("c.txt", 2);
  const call = { kind: "shell", command: "git checkout . && echo x > mine.txt" };
  const event = { type: "person-command", sessionId: two.id, pid: two.client.pid, cwd: world.repo, call };
  expect(JSON.parse(answerHook("generic", JSON.stringify(event), world.runtime())).level).toBe("allow");
  world.sh(call.command);
  two.runs("touch later.txt");
  expect(owners(world)["mine.txt"]).toBe("?");
  expect(one.prompt().text).toMatch(/a\.txt was wiped out outside any call.*cotenant restore/s);
  world.sh("cotenant restore --yes -- c.txt");
  expect(world.read("c.txt")).toContain("by the person");
});

const presence = (world, name) =>
  `${JSON.stringify({ ts: Date.now(), type: "presence", name, pid: world.client().pid, cwd: world.repo })}\n`;

test("pi-checkout-guard's registry is found beside its config in every tree, and ended sessions leave it", () => {
  const world = scene({ "a.txt": LINES, ".pi-checkout-guard.json": "{}", ".gitignore": ".pi-checkout-guard\n" });
  world.sh("git worktree add -q ../side");
  const registry = ".pi-checkout-guard/registry.jsonl";
  const theirs = presence(world, "één");
  world.write(registry, theirs);
  world.write(`../side/${registry}`, presence(world, "bob"));
  const me = world.start("me");
  const names = status(world).sessions.map(({ name }) => name);
  expect(names.sort()).toEqual(["bob", "me", "één"]);
  expect(world.read(registry)).toContain('"me"');
  me.end();
  expect(world.read(registry).trim()).toBe(theirs.trim());
});

test("a cloned link in the place of that registry is not written to", () => {
  const world = scene({ ".pi-checkout-guard.json": "{}" });
  world.write("../home/.profile", "");
  world.sh("mkdir .pi-checkout-guard && ln -s ~/.profile .pi-checkout-guard/registry.jsonl");
  world.start("me");
  expect(world.read("../home/.profile")).toBe("");
});

test("a damaged line in that registry stops destructive calls until it is mended", () => {
  const world = scene();
  const me = world.start("me");
  me.edits("a.txt");
  world.write(".git/pi-checkout-guard/registry.jsonl", '{"ts":1,"type":"pres\n');
  expect(me.asks("git reset --hard").text).toMatch(/registry\.jsonl.*Delete the lines.*unknown-state/s);
  expect(verdict(me, "touch new.txt")).toBe("pass");
  world.write(".git/pi-checkout-guard/registry.jsonl", "");
  expect(verdict(me, "git reset --hard")).toBe("pass");
});

test("OWNER_SESSION may be a session's whole name", () => {
  const world = scene();
  world.sh("git worktree add -q ../lane");
  world.write("../lane/.lane", "OWNER_SESSION=fix login\r\n");
  const write = { file: "../lane/x.txt", content: "x" };
  expect(verdict(world.start("fix login"), write)).toBe("pass");
  expect(verdict(world.start("fix"), write)).toBe("warn enter-tree");
});
