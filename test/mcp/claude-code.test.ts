// The real Claude Code, with the resident hook and its standby.
import fs from "node:fs";
import { expect, test, vi } from "vitest";
import { shellLine } from "../../src/system/text.ts";
import { CLAUDE, claudeEnv, startClaude } from "../support/claude.ts";
import { offline } from "../support/mock-model.ts";
import { installPacked } from "../support/packed.ts";
import { scene } from "../support/scene.ts";

const PIPES = "../home/.local/state/cotenant/resident";
const HOOK_EVENTS = ["--output-format", "stream-json", "--verbose", "--include-hook-events"];
const TOOLS = "mcp__plugin_cotenant_guard";

/** Ana has work in a.txt. Each Node that runs cotenant notes its start, and a server first runs `inServer`. */
async function beside(inServer = "", install = (box) => box.sh("cotenant install claude-code --yes")) {
  const box = scene();
  install(box);
  const ana = box.start("ana");
  ana.edits("a.txt");
  box.write(
    "../preload.cjs",
    `const fs = require("fs");
    const role = /serve.mjs$/.test(process.argv[1]) ? "mcp" : process.argv[2];
    fs.appendFileSync("${box.base}/starts", role + " " + process.pid + "\\n");
    if (role === "mcp") { ${inServer} }`,
  );
  const env = { NODE_OPTIONS: `--require ${box.base}/preload.cjs` };
  const agent = await startClaude(box, { env, args: ["--allowedTools", TOOLS, ...HOOK_EVENTS] });
  const starts = (role) =>
    [...box.read("../starts").matchAll(new RegExp(`^${role} (\\d+)`, "gm"))].map(([, pid]) => +pid);
  const isStopped = async (command = "git reset --hard") => {
    expect(await agent.runs(command)).toContain("discard-peer-work");
    expect(box.read("a.txt")).toContain("by ana");
  };
  return { box, ana, agent, starts, isStopped };
}

const INSTALLS = {
  "cotenant install": undefined,
  "the plugin": (box) => {
    const plugin = (...args) => box.sh(shellLine(offline([CLAUDE, "plugin", ...args])), { env: claudeEnv(box) });
    plugin("marketplace", "add", installPacked(box));
    plugin("install", "cotenant@cotenant");
  },
};

test.each(Object.keys(INSTALLS))(
  "with %s, the server judges calls and serves tools, and no Node starts",
  async (way) => {
    const { box, ana, agent, starts, isStopped } = await beside("", INSTALLS[way]);
    await agent.runs("ls");
    const before = starts("hook");

    await isStopped();
    // The client must not take this for a template of its own.
    await isStopped(`cwd=reset; git \${cwd} --hard`);
    const large = "a line of a large file\n".repeat(20_000);
    ana.runs("cotenant claim large --path large.txt");
    expect(await agent.calls("Write", { file_path: box.path("large.txt"), content: large })).toContain("claimed-path");
    await agent.runs("echo failed > b.txt; false");
    const status = JSON.parse(/^\{.*\}/m.exec(await agent.calls(`${TOOLS}__status`, {}))[0]);
    expect(status.sessions).toContainEqual(
      expect.objectContaining({ id: status.caller, files: ["b.txt", "large.txt"] }),
    );
    await agent.calls(`${TOOLS}__tell`, { session: "ana", text: "hello" });
    expect(ana.hears()).toContain("hello");
    expect(await agent.calls(`${TOOLS}__hook`, {})).toContain("No such tool");
    box.write("c.txt", "the person's\n");
    box.configure({ unattended: "warn" });
    await agent.runs("git restore -- 'c*'");
    expect(box.read("c.txt")).toContain("line 1");
    expect(starts("hook")).toEqual(before);

    expect(await agent.finishes()).toBe(0);
    expect(agent.output.split("\n").filter((line) => line.includes('"outcome":"error"'))).toEqual([]);
    await vi.waitFor(() => expect(fs.readdirSync(box.path(PIPES))).toEqual([]), 10_000);
  },
);

test("while the server is not up yet, a harmful call is stopped", async () => {
  const untilSpawnedHook = `
    const hooks = () => fs.readFileSync(__dirname + "/starts", "utf8").split("hook").length - 1;
    while (hooks() < 3) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);`;
  const { isStopped } = await beside(untilSpawnedHook);
  await isStopped();
});

test("when the server fails to start, a harmful call is stopped and an edit is attributed", async () => {
  const { box, agent, isStopped } = await beside("process.exit(1)");
  await isStopped();
  await agent.edits("b.txt", "line 2\n", "mine\n");
  expect(JSON.parse(box.sh("cotenant status --json")).sessions[1].files).toEqual(["b.txt"]);
});

test("when the server dies, between calls or in the middle of one, a harmful call is stopped", async () => {
  const dieOnCall = `
    const { parse } = JSON;
    JSON.parse = (text, ...rest) => {
      if (String(text).includes("# fatal")) {
        // Long enough for the standby to have found it alive.
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000);
        process.kill(process.pid, "SIGKILL");
      }
      return parse(text, ...rest);
    };`;
  const { agent, starts, isStopped } = await beside(dieOnCall);
  await agent.runs("ls");
  process.kill(starts("mcp").at(-1), "SIGKILL");
  await isStopped();
  await agent.runs("ls");
  await isStopped("git reset --hard # fatal");
  await agent.runs("ls");
  expect(starts("mcp")).toHaveLength(3);
});
