// The real Claude Code, with the MCP server, and its hooks answered by the watcher.

import { expect, test } from "vitest";
import { PROJECT, until } from "../../harness/sandbox.mjs";
import { shellLine } from "../../src/system/text.ts";
import { CLAUDE, claudeEnv, startClaude } from "../support/claude.ts";
import { offline } from "../support/mock-model.ts";
import { installPacked } from "../support/packed.ts";
import { builtRelease, hasRelease } from "../support/release.ts";
import { scene } from "../support/scene.ts";

const RELEASE = "f3f4edf";
const HOOK_EVENTS = ["--output-format", "stream-json", "--verbose", "--include-hook-events"];
const TOOLS = "mcp__plugin_cotenant_guard";

/** Ana has work in a.txt. Each Node that runs cotenant notes its start. */
async function beside(install = (box) => box.sh("cotenant install claude-code --yes")) {
  const box = scene();
  install(box);
  const ana = box.start("ana");
  ana.edits("a.txt");
  box.write(
    "../preload.cjs",
    `const fs = require("fs");
    const role = /serve.mjs$/.test(process.argv[1]) ? "mcp" : process.argv[2];
    fs.appendFileSync("${box.base}/starts", role + " " + process.pid + "\\n");`,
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

test.each(Object.keys(INSTALLS))("with %s, calls are judged and tools are served, and no Node starts", async (way) => {
  const { box, ana, agent, starts, isStopped } = await beside(INSTALLS[way]);
  await agent.runs("ls");
  await until(() => box.listeningWatcher());
  const before = starts("hook");

  await isStopped();
  // The client must not take this for a template of its own.
  await isStopped(`cwd=reset; git \${cwd} --hard`);
  const large = "a line of a large file\n".repeat(20_000);
  ana.runs("cotenant claim large --path large.txt");
  expect(await agent.calls("Write", { file_path: box.path("large.txt"), content: large })).toContain("claimed-path");
  await agent.runs("echo failed > b.txt; false");
  const status = JSON.parse(/^\{.*\}/m.exec(await agent.calls(`${TOOLS}__status`, {}))[0]);
  expect(status.sessions).toContainEqual(expect.objectContaining({ id: status.caller, files: ["b.txt", "large.txt"] }));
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
});

test.skipIf(!hasRelease(RELEASE))(
  "with the release's registration and this build, a harmful call is stopped and no hook fails",
  async () => {
    const { agent, isStopped } = await beside((box) => {
      box.sh(shellLine([process.execPath, builtRelease(RELEASE), "install", "claude-code", "--yes"]));
      box.sh(
        `cd ../home/.local/share/cotenant/package && rm -r dist plugin && cp -r ${PROJECT}/dist ${PROJECT}/plugin .`,
      );
    });
    await isStopped();
    expect(await agent.finishes()).toBe(0);
    expect(agent.output).not.toContain('"outcome":"error"');
  },
);
