import { expect, test } from "vitest";
import { clientStatuses } from "../../src/features/doctor/client-status.ts";
import { scopeAt } from "../../src/store/repository.ts";
import { Agent, scene } from "../support/scene.ts";

/** An agent whose client has no hooks: only its shell's variables tell of it. */
function unhooked(box, name) {
  const agent = new Agent(box, { name, cwd: box.repo, client: box.client() });
  return Object.assign(agent, { shell: (line) => box.run(line, { env: agent.env }) });
}

test("an agent that no hook has seen does not pass for the person", async () => {
  const box = scene();
  const ana = unhooked(box, "ana");
  box.edit("a.txt", 2);

  expect(ana.shell("cotenant commit -m Mine")).toMatchObject({ status: 1, stderr: expect.stringContaining("no hook") });
  expect(ana.shell("cotenant claim schema && cotenant claim schema").status).toBe(0);
  expect(box.run("cotenant claim schema")).toMatchObject({ status: 1, stderr: expect.stringContaining('by "ana"') });
  await ana.crash();
  expect(box.run("cotenant claim schema").status).toBe(0);
});

test("its commands are no proof that hooks fire, and its first hook is", () => {
  const box = scene();
  const ana = unhooked(box, "ana");
  const isSeen = () => clientStatuses(box.runtime(), scopeAt(box.runtime())).some(({ seenAt }) => seenAt);
  ana.shell("cotenant claim schema");
  expect(isSeen()).toBe(false);

  ana.edits("a.txt");
  expect(isSeen()).toBe(true);
  expect(ana.runs("cotenant commit -m Mine && cotenant release schema")).toMatchObject({ status: 0, stderr: "" });
});

test("with no terminal and no --yes the exit status is 1, even if there is nothing to do", () => {
  const box = scene();
  box.start("ana");
  for (const command of ["worktree retire", "undo ana", "restore a.txt --from HEAD"]) {
    const statuses = ["", "--yes", "--dry-run"].map((flag) => box.run(`cotenant ${command} ${flag}`).status);
    expect(statuses, command).toEqual([1, 0, 0]);
  }
});

test("a name with a leading dash stays a name, in advice and in a message", () => {
  const box = scene();
  const [ana, dash] = [box.start("ana"), box.start("-y")];
  const advised = (text) => /(cotenant (release|snapshots|tell) [^`\n]*)/.exec(text)[1];

  expect(box.sh(advised(box.sh("cotenant claim -- --force")))).toBe('Released "--force".');
  expect(box.sh(advised(box.run("cotenant restore -- -n").stderr))).toBe("No snapshot holds -n.");
  dash.runs("cotenant tell ana '--frozen is what broke it'");
  const heard = ana.hears();
  expect(heard).toContain('"--frozen is what broke it"');
  ana.runs(advised(heard));
  expect(dash.hears()).toContain('"TEXT"');
});

test("no control character reaches the terminal through a usage error or JSON", () => {
  const box = scene();
  const name = "a\u009b31m\u202e\u001b[2K";
  const [misuse, json] = ['cotenant "$NAME"', 'cotenant claim "$NAME" --json'].map((line) =>
    box.run(line, { env: { NAME: name } }),
  );
  expect(misuse.stderr + json.stdout).toMatch(/^[ -~\n]+$/);
  expect([misuse.status, JSON.parse(json.stdout).claim.name]).toEqual([2, name]);
});

test("diff takes a path where a session could stand", () => {
  const box = scene();
  const ana = box.start("ana");
  ana.edits("a.txt");
  ana.runs("rm b.txt");
  expect(["a.txt", "b.txt"].map((word) => ana.runs(`cotenant diff --stat ${word}`).stdout)).toEqual([
    "a.txt (+1 -1)\n",
    "b.txt (deleted, -20)\n",
  ]);
  expect(box.run("cotenant diff nobody").stderr).toContain('no session is called "nobody"');
});
