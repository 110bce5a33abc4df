// The spawned hook is linked in its own way, which tests that run in this process never meet.
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import vm from "node:vm";
import { expect, test } from "vitest";
import { twoSessions } from "../guard/support.ts";
import { PROJECT } from "../support/sandbox.ts";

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

test.each([
  ["a line that plainly reads", "Bash", { command: "git log -5 | head" }, ["core.js"]],
  ["an edit", "Edit", { file_path: "b.txt", old_string: "line 9\n", new_string: "nine\n" }, ["core.js", "rules.js"]],
])("both hooks of %s load no more parts than they need", (_, tool_name, tool_input, parts) => {
  const { world, two } = twoSessions();
  fs.cpSync(path.join(PROJECT, "dist/cli.js"), world.path("../few/cli.js"));
  for (const part of parts) fs.cpSync(path.join(PROJECT, "dist/hook", part), world.path(`../few/hook/${part}`));
  const replies = ["PreToolUse", "PostToolUse"].map((event) => {
    if (event === "PostToolUse" && tool_name === "Edit") world.edit("b.txt", 9, "nine");
    const input = two.payload(event, { tool_name, tool_input, tool_use_id: "call" });
    return JSON.parse(world.sh("node ../few/cli.js hook claude-code", { input, env: two.env }));
  });
  expect(replies).toEqual([{}, {}]);
});
