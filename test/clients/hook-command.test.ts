import { expect, test } from "vitest";
import { CLI, LINES, sandbox } from "../support/sandbox.ts";

function withUnsavedWork() {
  const box = sandbox({ "a.txt": LINES });
  box.write("a.txt", "the person's\n");
  const call = { kind: "shell", command: "git reset --hard" };
  box.write(
    "../payload",
    JSON.stringify({ type: "before-call", sessionId: "s1", cwd: box.repo, call, prompt: "é".repeat(200_000) }),
  );
  return box;
}

test("a long payload that comes late, in pieces and with a byte order mark, through a pipe that does not block, is read", () => {
  const box = withUnsavedWork();
  // Touching process.stdin makes the descriptor non-blocking.
  box.write("../preload.cjs", "process.stdin");
  const slowly = String.raw`(sleep 0.3; printf '\357\273\277'; sleep 0.1; cat ../payload)`;
  expect(JSON.parse(box.sh(`${slowly} | node -r ../preload.cjs '${CLI}' hook generic`)).level).toBe("block");
});

test("no input, and input without end, get a valid reply that tells the person", () => {
  const box = withUnsavedWork();
  expect(JSON.parse(box.sh("cotenant hook claude-code </dev/null")).systemMessage).toContain("payload is empty");
  expect(JSON.parse(box.sh("yes | cotenant hook generic")).toPerson).toContain("larger than 128 MiB");
});

test("a call that is too large to read is stopped", () => {
  const start = '{"session_id":"s","hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"';
  const reply = JSON.parse(sandbox().sh(`(echo '${start}'; yes) | cotenant hook claude-code`));
  expect(reply.hookSpecificOutput).toMatchObject({
    permissionDecision: "deny",
    permissionDecisionReason: expect.stringContaining("128 MiB"),
  });
});

test("an unknown client is a usage error, and --help has an example", () => {
  const box = sandbox();
  expect(box.run("cotenant hook claud")).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringContaining("claude-code, codex"),
  });
  expect(box.sh("cotenant hook --help")).toContain("Examples:");
});
