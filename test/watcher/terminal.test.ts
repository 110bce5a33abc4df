import { stripVTControlCharacters } from "node:util";
import { expect, test } from "vitest";
import { until } from "../../harness/sandbox.mjs";
import { startClaudeInTerminal } from "../support/claude.ts";
import { LINES } from "../support/sandbox.ts";
import { watchedScene } from "./support.ts";

test("a save made while Claude Code's approval prompt waits is restored afterwards", async () => {
  const box = watchedScene();
  box.sh("cotenant install claude-code --yes");
  const claude = await startClaudeInTerminal(box);
  const screen = () => stripVTControlCharacters(claude.output).replace(/\s/g, "");
  await box.ready();

  let heard: string | undefined;
  void claude.runs("git reset --hard").then((text) => (heard = text));
  await until(() => screen().includes("Doyouwanttoproceed?"));
  await box.saves("a.txt", `${LINES}typed while it asked\n`);
  // The client ignores keys for a moment after it has drawn its question.
  await until(() => heard ?? claude.types("\r"));
  expect(box.read("a.txt")).toBe(LINES);

  await until(() => screen().includes("cotenantrestore"));
  box.sh(/`(cotenant restore[^`]*)`/.exec(heard)[1]);
  expect(box.read("a.txt")).toContain("typed while it asked");
});
