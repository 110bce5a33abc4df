import { expect, test } from "vitest";
import { scene } from "../support/scene.ts";
import { filledIn, serverOf, spawnedServer } from "./support.ts";

const shell = (box, command, more = {}) => ({
  hook_event_name: "PreToolUse",
  session_id: "resident",
  cwd: box.repo,
  tool_name: "Bash",
  tool_input: { command },
  tool_use_id: "toolu_1",
  ...more,
});

test("the command answers the hook on stdio, for its parent's process whatever it inherits", async () => {
  const box = scene();
  const ana = box.start("ana");
  ana.edits("a.txt");
  const { client, hook, call } = await spawnedServer(box, { CLAUDE_PID: String(ana.client.pid) });
  expect((await client.listTools()).tools.map(({ name }) => name).join(" ")).toBe(
    "status explain diff conflicts snapshots claim release tell",
  );
  expect((await hook(shell(box, "git reset --hard"))).hookSpecificOutput.permissionDecision).toBe("deny");
  expect(await hook(shell(box, "ls"))).toEqual({});
  expect(await call("status")).toMatchObject({
    caller: "resident",
    sessions: [{ name: "ana", state: "live" }, { pid: process.pid }],
  });
});

test("a model cannot call the hook, and a payload cannot speak for another client's session", async () => {
  const box = scene();
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  ana.edits("a.txt");
  const { call, hook } = await serverOf(ben);
  const asAna = shell(box, "git reset --hard", { session_id: ana.id });
  expect((await call("hook", filledIn(asAna), { "claudecode/toolUseId": "x" })).error).toContain("no tool");
  expect((await hook(asAna)).hookSpecificOutput.permissionDecision).toBe("deny");
  await hook({ hook_event_name: "SessionEnd", session_id: ana.id, cwd: box.repo });
  expect((await call("status")).sessions).toContainEqual(expect.objectContaining({ id: ana.id, state: "live" }));
});

test("arguments that are no payload get a valid reply that says so", async () => {
  const box = scene();
  const { call } = await serverOf(box.start("ana"));
  expect((await call("hook", {})).systemMessage).toContain("session_id");
  const cut = { ...filledIn(shell(box, "ls")), tool_input: '{"command": "l' };
  expect((await call("hook", cut)).systemMessage).toContain("command");
});
