// The shell tool of a home-made agent, behind the guard: node guarded-shell.mjs 'git reset --hard'
import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { judge } from "cotenant";

const session = { client: "my-agent", sessionId: randomUUID(), pid: process.pid, cwd: process.cwd() };

/** Gives the text for the model. */
function shellTool(command) {
  const event = { ...session, callId: randomUUID(), call: { kind: "shell", command } };
  const before = judge({ ...event, type: "before-call" });
  if (before.level === "block") return before.reason;
  const { stdout, stderr } = spawnSync("bash", ["-c", command], { encoding: "utf8" });
  const after = judge({ ...event, type: "after-call" });
  return [stdout, stderr, before.context, after.context].filter(Boolean).join("\n");
}

console.log(shellTool(process.argv[2]));
judge({ ...session, type: "session-end" });
