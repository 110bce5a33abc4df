// The real Claude Code, with a mock model that shows what reaches it.
import { expect, test } from "vitest";
import { startClaude } from "../support/claude.ts";
import { LINES, sandbox } from "../support/sandbox.ts";

test("the briefing, a drift notice and a failed gate reach the model", async () => {
  const box = sandbox({ "a.txt": LINES });
  const gate = { command: "if grep -q broken a.txt; then echo 'a.txt does not build'; exit 1; fi" };
  box.write("../home/.config/cotenant/config.json", JSON.stringify({ gate }));
  box.sh("cotenant install claude-code --yes");
  const agent = await startClaude(box);
  expect(JSON.stringify(agent.request.messages)).toContain("cotenant: this session is");

  box.sh("git switch -qc other");
  expect(await agent.edits("a.txt", "line 2\n", "broken\n")).toContain("HEAD was switched from main to other");

  expect(await agent.triesToStop()).toContain("a.txt does not build");
  expect(await agent.edits("a.txt", "broken\n", "mended\n")).not.toContain("switched");
  expect(await agent.finishes()).toBe(0);
});
