// What becomes of the scratch repository, and of the processes that were started in it.
import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { testPolicy } from "../../src/features/policy/run.ts";
import { identifyProcess, livenessOf } from "../../src/system/platform/process.ts";
import { LINES, sandbox } from "../support/sandbox.ts";
import { DATA, doctor, editJson, SETTINGS } from "./support.ts";

function installed() {
  const box = sandbox({ "a.txt": LINES });
  box.sh("cotenant install claude-code --yes");
  return box;
}

test.each([
  ["hangs", "wait", 2, /no answer within its time limit/],
  ["prints without end", "yes", 30, /it prints without end/],
])("a hook that %s is ended with all that it started", async (_, rest, timeout, cause) => {
  const box = installed();
  box.write(`${DATA}/bin/cotenant`, `#!/bin/sh\nsleep 600 &\necho $! >'${box.base}/child'\n${rest}\n`);
  editJson(box, SETTINGS, ({ hooks }) => (hooks.PreToolUse[0].hooks[0].timeout = timeout));
  const report = doctor(box);
  const child = identifyProcess(Number(box.read("../child")));
  onTestFinished(() => void (livenessOf(child) === "alive" && process.kill(child.pid)));
  expect(report).toMatch(cause);
  await expect.poll(() => livenessOf(child), { timeout: 30_000 }).toBe("dead");
  expect(fs.readdirSync(box.env.TMPDIR)).toEqual([]);
});

test("a scratch folder that cannot be removed costs no finding", () => {
  const box = installed();
  box.write("cases.json", JSON.stringify({ cases: [{ situation: "peer-dirty", run: "git stash", expect: "block" }] }));
  // No permission holds root back, and a real writer would be a race.
  const { rmSync } = fs;
  const removal = vi.spyOn(fs, "rmSync").mockImplementation((place, options) => {
    if (path.dirname(place) !== box.env.TMPDIR) return rmSync(place, options);
    throw Object.assign(new Error("directory not empty"), { code: "ENOTEMPTY" });
  });
  onTestFinished(() => removal.mockRestore());

  expect(doctor(box)).toMatch(/^ok hook-runs: .* blocked a harmful call/m);
  expect(testPolicy(box.runtime(), box.path("cases.json")).results).toMatchObject([{ passed: true }]);
  expect(fs.readdirSync(box.env.TMPDIR)).toHaveLength(2);
});
