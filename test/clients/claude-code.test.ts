// Real Claude Code processes, with the packed product in a throwaway home.
import { expect, test } from "vitest";
import { shellLine } from "../../src/system/text.ts";
import { CLAUDE, claudeEnv, startClaude } from "../support/claude.ts";
import { offline } from "../support/mock-model.ts";
import { installPacked } from "../support/packed.ts";
import { LINES, sandbox } from "../support/sandbox.ts";

const sessionsIn = (box) => JSON.parse(box.sh("cotenant status --json")).sessions;

const INSTALLS = {
  "cotenant install": (box) => box.sh("cotenant install claude-code --yes"),
  "the plugin": (box, folder) => {
    const plugin = (...args) => box.sh(shellLine(offline([CLAUDE, "plugin", ...args])), { env: claudeEnv(box) });
    plugin("marketplace", "add", folder);
    plugin("install", "cotenant@cotenant");
  },
};

test.each(Object.keys(INSTALLS))("with %s, two sessions in one checkout cannot wreck each other", async (way) => {
  const box = sandbox({ "auth.ts": LINES, "cart.ts": LINES });
  INSTALLS[way](box, installPacked(box));
  const [one, two] = await Promise.all([startClaude(box), startClaude(box)]);
  expect(JSON.stringify(one.request.messages)).toMatch(/- (cotenant:)?cotenant: /);
  await one.edits("auth.ts", "line 2\n", "half done\n");
  await two.edits("cart.ts", "line 2\n", "a dead end\n");
  expect(sessionsIn(box)).toMatchObject([
    { client: "claude-code", state: "live" },
    { client: "claude-code", state: "live" },
  ]);

  const refusal = await two.runs("git reset --hard");
  expect(refusal).toContain("cotenant blocked `git reset --hard`");
  expect(refusal).toContain("auth.ts");

  await two.runs(/Instead: `(.+?)`/.exec(refusal)[1]);
  expect(box.read("cart.ts")).toBe(LINES);
  await two.runs("cotenant restore cart.ts --yes");
  expect(box.read("cart.ts")).toContain("a dead end");
  expect(box.read("auth.ts")).toContain("half done");

  expect(await Promise.all([one.finishes(), two.finishes()])).toEqual([0, 0]);
  expect(sessionsIn(box).filter(({ state }) => state === "live")).toEqual([]);
});

test("registered for the user and for the project, it acts once, and /sessions reaches the model", async () => {
  const box = sandbox({ "a.txt": LINES });
  box.sh("cotenant install claude-code --yes && cotenant install claude-code --project --yes");
  const one = await startClaude(box, { prompt: "/sessions claim the login page" });
  expect(one.heard).toContain("arguments: claim the login page");
  await one.edits("a.txt", "line 2\n", "first\n");
  const two = await startClaude(box);
  const heard = await two.edits("a.txt", "line 18\n", "second\n");
  expect(heard.match(/same-file/g)).toHaveLength(1);
  expect(sessionsIn(box)).toHaveLength(2);
});

test("under -p, the config's `unattended` decides what becomes of a question", async () => {
  const box = sandbox({ "a.txt": LINES });
  box.sh("cotenant install claude-code --yes");
  box.write("a.txt", "the person's\n");
  const agent = await startClaude(box);
  expect(await agent.runs("git reset --hard")).toContain("discard-unowned-work");
  expect(box.read("a.txt")).toBe("the person's\n");
  box.write("../home/.config/cotenant/config.json", '{ "unattended": "warn" }');
  await agent.runs("git reset --hard");
  expect(box.read("a.txt")).toBe(LINES);
});

test("the agent's shell has `cotenant` even when the user's PATH has not", async () => {
  const box = sandbox({ "a.txt": LINES });
  box.sh("cotenant install claude-code --yes && rm ../bin/cotenant");
  const agent = await startClaude(box);
  expect(await agent.runs("cotenant --version")).toMatch(/^\d+\.\d+\.\d+/);
});

test("its own worktree entry moves its home, and it may remove its own tree", async () => {
  const box = sandbox({ "a.txt": LINES });
  box.sh("cotenant install claude-code --yes");
  const agent = await startClaude(box, { args: ["--allowedTools", "EnterWorktree,ExitWorktree"] });
  await agent.calls("EnterWorktree", { name: "side" });
  expect(await agent.runs(`echo x > ${box.path("a.txt")}`)).toMatch(/leave-tree|isolated in the worktree/);
  expect(sessionsIn(box)).toMatchObject([{ branch: "worktree-side" }]);
  await agent.calls("ExitWorktree", { action: "remove" });
  expect(box.exists(".claude/worktrees/side")).toBe(false);
  await agent.edits("a.txt", "line 2\n", "back home\n");
  expect(box.read("a.txt")).toContain("back home");
});

test("a failing gate holds the turn once", async () => {
  const box = sandbox({ "a.txt": LINES });
  box.sh("cotenant install claude-code --yes");
  box.write(
    "../home/.config/cotenant/config.json",
    JSON.stringify({ gate: { command: "echo two tests fail; false" } }),
  );
  const agent = await startClaude(box);
  await agent.edits("a.txt", "line 2\n", "broken\n");
  expect(await agent.triesToStop()).toContain("two tests fail");
  expect(await agent.finishes()).toBe(0);
});
