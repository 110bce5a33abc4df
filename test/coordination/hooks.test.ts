import { expect, test } from "vitest";
import { loadConfig, trustSettings } from "../../src/config/load.ts";
import { scene } from "../support/scene.ts";

test("a claim made in an agent's shell warns others off its paths until the session ends", () => {
  const repo = scene();
  const [ana, ben] = [repo.start("ana"), repo.start("ben")];
  expect(ana.runs("cotenant claim letters --path '[ab].txt' --branch feature").status).toBe(0);
  expect(ben.runs("cotenant claim letters")).toMatchObject({ status: 1, stderr: expect.stringContaining('"ana"') });
  expect(ben.edits("a.txt").rules).toContain("claimed-path");
  expect(ana.edits("c.txt").rules).toContain("branch-intent");
  ana.end();
  expect(ben.edits("b.txt").rules).not.toContain("claimed-path");
  expect(ben.runs("cotenant claim letters").status).toBe(0);
});

test("the gate holds the session that changed files through a script, and not the one that read", () => {
  const repo = scene().configure({ gate: "! grep -n broken a.txt" });
  trustSettings(repo.runtime(), loadConfig(repo.runtime(), [repo.repo]).untrusted);
  repo.program("generate", "echo broken >> a.txt");
  const [ana, ben] = [repo.start("ana"), repo.start("ben")];
  ana.runs("generate");
  ben.runs("cat a.txt");
  expect(ben.fire("Stop").text).toBe("");
  expect(ana.fire("Stop").text).toContain("| 21:broken");
  expect(ana.fire("Stop", { stop_hook_active: true }).text).toBe("");
});
