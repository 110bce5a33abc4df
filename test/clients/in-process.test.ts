// The pi extension and the OpenCode plugin, as built, under stand-ins for what a headless client cannot show.
import path from "node:path";
import { expect, test } from "vitest";
import { LINES, PROJECT, sandbox } from "../support/sandbox.ts";

/** Runs a script in a process of its own, as these read their host's environment. Gives what it logs. */
function hosting(box, bundle, script) {
  box.write("../host.mjs", `import plugin from ${JSON.stringify(path.join(PROJECT, "dist", bundle))};\n${script}`);
  return box
    .sh("node ../host.mjs")
    .split("\n")
    .map((line) => JSON.parse(line));
}

const PI_HOST = `
  const handlers = {};
  plugin({ on: (name, handler) => (handlers[name] = handler), registerCommand() {} });
  const context = (agrees) => ({
    cwd: process.cwd(),
    hasUI: true,
    sessionManager: { getSessionId: () => "s1" },
    ui: { confirm: async () => agrees, notify() { throw new Error("stale"); } },
  });
  const call = async (toolName, input, agrees) =>
    console.log(JSON.stringify((await handlers.tool_call({ toolName, input, toolCallId: String(Math.random()) }, context(agrees))) ?? null));`;

test("pi puts an ask to the person, and a call that it cannot read goes through", () => {
  const box = sandbox({ "a.txt": LINES });
  box.write("a.txt", "the person's\n");
  const script = `${PI_HOST}
    await call("bash", { command: "git reset --hard" }, false);
    await call("bash", { command: "git reset --hard" }, true);
    await call("edit", null);`;
  expect(hosting(box, "pi.mjs", script)).toEqual([
    { block: true, reason: expect.stringContaining("a.txt") },
    null,
    null,
  ]);
});

test("what the person's own command in pi destroys can be restored", () => {
  const box = sandbox({ "a.txt": LINES });
  box.write("a.txt", "the person's\n");
  const script = `${PI_HOST}
    const event = { type: "user_bash", command: "git checkout .", cwd: process.cwd() };
    console.log(JSON.stringify((await handlers.user_bash(event, context())) ?? null));`;
  expect(hosting(box, "pi.mjs", script)).toEqual([null]);
  box.sh("git checkout . && cotenant restore --yes -- a.txt");
  expect(box.read("a.txt")).toBe("the person's\n");
});

test("pi's spellings of a path all name the file", () => {
  const box = sandbox({ "a b.txt": LINES });
  box.write(".cotenant.json", '{ "rules": { "protected-branch": "block" } }');
  const spellings = ["@a\u00A0b.txt", "~/../repo/a b.txt", `file://${box.repo}/a%20b.txt`];
  const script = `${PI_HOST} for (const path of ${JSON.stringify(spellings)}) await call("write", { path, content: "" });`;
  expect(hosting(box, "pi.mjs", script)).toEqual(
    spellings.map(() => ({ block: true, reason: expect.stringContaining("a b.txt") })),
  );
});

test("OpenCode's subagents are peers of each other, and each one's shell says who it is", () => {
  const box = sandbox({ "a.txt": LINES });
  const script = `
    import fs from "node:fs";
    const hooks = await plugin.server({ directory: process.cwd(), client: {} });
    for (const id of ["one", "two"])
      await hooks.event({ event: { type: "session.created", properties: { info: { id, parentID: "top" } } } });
    const write = { tool: "write", sessionID: "one", callID: "c1", args: { filePath: "a.txt", content: "mine" } };
    await hooks["tool.execute.before"](write, write);
    fs.writeFileSync("a.txt", "mine");
    await hooks["tool.execute.after"](write, { output: "" });
    const reset = { tool: "bash", sessionID: "two", callID: "c2", args: { command: "git reset --hard" } };
    await hooks["tool.execute.before"](reset, reset).catch(({ message }) => console.log(JSON.stringify(message)));
    const env = {};
    await hooks["shell.env"](reset, { env });
    console.log(JSON.stringify(env));`;
  expect(hosting(box, "opencode.mjs", script)).toEqual([
    expect.stringContaining("discard-peer-work"),
    { COTENANT_SESSION: "top/two", COTENANT_PORT: box.sh("cotenant port") },
  ]);
});
