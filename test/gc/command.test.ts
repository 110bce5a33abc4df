import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, test, vi } from "vitest";
import { CLI } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";
import { opened, owners, STATE, stateHolds } from "./support.ts";

const startGc = (box) => spawn(process.execPath, [CLI, "gc", "--auto"], { cwd: box.repo, env: box.env });

test("it says what it purged and what it could not, and --auto says nothing", () => {
  const box = scene();
  box.start("ana").writes("conf/key.txt", "hunter\n");

  const purge = box.run("cotenant gc --forget key.txt", { cwd: "conf" });

  expect(purge.stdout).toContain("Purged 1 saved version of conf/key.txt.");
  expect(purge.stderr).toContain("the next snapshot will save what is still on disk");
  expect(stateHolds(box, "hunter")).toBe(false);
  expect(box.run("cotenant gc --auto")).toEqual({ status: 0, stdout: "", stderr: "" });
  expect(JSON.parse(box.sh("cotenant gc --json"))).toMatchObject({ snapshots: { expired: 0 }, excess: 0 });
  expect(box.run("cotenant gc --forget ../elsewhere")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("lies outside"),
  });
});

test("edits made while collections run, race and are killed all keep their owners", async () => {
  const box = scene().configure({ snapshots: { keep: "0s" } });
  const agents = [box.start("ana"), box.start("ben")];
  const expected = [];
  for (let line = 1; line <= 18; line++) {
    const collectors = line % 3 === 1 ? [startGc(box), startGc(box)] : [];
    const exits = collectors.map((collector) => once(collector, "exit"));
    const isOver = () => collectors.every(({ exitCode }) => exitCode !== null);
    await vi.waitUntil(() => isOver() || box.exists(`${STATE}/collector`), { interval: 5, timeout: 60_000 });
    const agent = agents[line % 2];
    expect(agent.edits("a.txt", line).toPerson).toBe("");
    expected.push(`added line ${line} by ${agent.name}: ${agent.name}`);
    if (line % 2 === 1) for (const collector of collectors) collector.kill("SIGKILL");
    await Promise.all(exits);
  }

  box.sh("cotenant gc");

  expect(owners(box, "a.txt").filter((line) => line.startsWith("added"))).toEqual(expected);
  expect(opened(box).scope.state.list("collector")).toEqual([]);
});
