// The spawned hook is linked in its own way, which tests that run in this process never meet.
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import vm from "node:vm";
import { expect, test } from "vitest";
import { twoSessions } from "../guard/support.ts";
import { CLI, PROJECT, sandbox } from "../support/sandbox.ts";

test("every import in the hook's parts names something that is there", () => {
  const folder = path.join(PROJECT, "dist/hook");
  const sources = fs.readdirSync(folder).map((name) => fs.readFileSync(path.join(folder, name), "utf8"));
  const modules = Object.assign({}, ...sources.map((source) => vm.runInThisContext(source)));
  const loaded = {};
  const load = (name, id) => {
    if (id === undefined) return createRequire(import.meta.url)(name);
    if (!loaded[id]) {
      loaded[id] = { exports: {} };
      modules[id](loaded[id], load);
    }
    return loaded[id].exports;
  };
  const uses = [...sources.join().matchAll(/\("(\w+)",(\d+)\)\)\.(\w+)/g)];
  expect(uses.length).toBeGreaterThan(1000);
  expect(uses.filter(([, part, id, name]) => load(part, id)[name] === undefined).map(([use]) => use)).toEqual([]);
});

test("the spawned hook reads a config, PowerShell and shared lines alike with no cache, a cache and a spoiled one", () => {
  const { world, two } = twoSessions();
  world.configure({ rules: { "take-peer-work": "ask" }, policies: [{ level: "block", path: "**/*.sql" }] });
  const calls = [
    ["Bash", { command: "git add -A" }],
    ["Bash", { command: "echo x > one.sql" }],
    ["PowerShell", { command: "Remove-Item new.txt" }],
    ["Write", { file_path: world.path("a.txt"), content: "line 1\n" }],
  ];
  const answers = () =>
    calls.map(([tool_name, tool_input]) => {
      const input = two.payload("PreToolUse", { tool_name, tool_input });
      const { hookSpecificOutput, systemMessage } = JSON.parse(
        world.sh("cotenant hook claude-code", { input, env: two.env }),
      );
      return systemMessage ?? hookSpecificOutput.permissionDecision;
    });
  const expected = ["ask", "deny", "deny", "deny"];
  expect([answers(), answers()]).toEqual([expected, expected]);
  world.sh("for file in ../home/.cache/cotenant/*/*; do echo spoiled > $file; done");
  expect(answers()).toEqual(expected);
});

/** A preload that names each part as the hook reads it. */
const PROBE = `const fs = require("fs");
const read = fs.readFileSync;
fs.readFileSync = (file, ...rest) => {
  const part = /hook.(\\w+)\\.js$/.exec(file);
  if (part) fs.writeSync(2, part[1] + " ");
  return read(file, ...rest);
};`;

const powerShell = (command) => ({ tool: "PowerShell", input: { command } });

test.each([
  ["a line that plainly reads", "git log -5 | head", "core", "core"],
  ["a loop that only reads", "for f in a b; do cat $f.txt; done", "core programs rules shell", "core"],
  ["an edit", { file: "b.txt", from: "line 9\n", to: "nine\n" }, "core rules", "core rules"],
  ["a script", "./build.sh", "core programs rules shell", "core rules"],
  ["an everyday git verb", "git commit -qm work -- b.txt", "core git rules shell", "core rules"],
  ["a rarer git verb", "git branch other", "core git history rules shell", "core rules"],
  ["PowerShell", powerShell("Set-Content mine.txt x"), "core powershell programs rules shell", "core rules"],
])("the hooks of %s load no more parts than they need", (_, call, before, after) => {
  const { world, two } = twoSessions();
  world.write("../probe.cjs", PROBE);
  const fields = two.fieldsOf(call);
  const partsLoaded = (event) => {
    const hook = [process.execPath, "--require", "../probe.cjs", CLI, "hook", "claude-code"];
    const { stdout, stderr } = world.exec(hook, { input: two.payload(event, fields), env: two.env });
    expect(JSON.parse(stdout)).toEqual({});
    return stderr.trim().split(" ").sort().join(" ");
  };
  expect(partsLoaded("PreToolUse")).toBe(before);
  if (call.file) two.applyEdit(call);
  else world.run(call.tool ? "echo x > mine.txt" : call);
  expect(partsLoaded("PostToolUse")).toBe(after);
});

test("the build fails when a file that a part names has been renamed", () => {
  const box = sandbox();
  for (const entry of ["src", "scripts", "plugin", "package.json"])
    fs.cpSync(path.join(PROJECT, entry), box.path(entry), { recursive: true });
  fs.symlinkSync(path.join(PROJECT, "node_modules"), box.path("node_modules"));
  fs.renameSync(box.path("src/guard/plainly-reads.ts"), box.path("src/guard/only-reads.ts"));
  for (const file of fs.readdirSync(box.path("src"), { recursive: true }).filter((each) => each.endsWith(".ts")))
    box.write(`src/${file}`, box.read(`src/${file}`).replaceAll("/plainly-reads.ts", "/only-reads.ts"));
  expect(box.run("node scripts/build.mjs")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("no module of the hook is at src/guard/plainly-reads."),
  });
});
