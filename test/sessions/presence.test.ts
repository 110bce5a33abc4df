import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { expect, test } from "vitest";
import { MINUTE } from "../../src/system/time.ts";
import { owners, status, twoSessions, verdict } from "../guard/support.ts";
import { Agent, scene } from "../support/scene.ts";

const states = (world, options) =>
  Object.fromEntries(status(world, options).sessions.map(({ name, state }) => [name, state]));

function changeRecord(world, name, change) {
  for (const file of fs
    .readdirSync(world.path(".git/cotenant/sessions"))
    .map((entry) => `.git/cotenant/sessions/${entry}`)) {
    const record = JSON.parse(world.read(file));
    if (record.name === name)
      world.write(file, JSON.stringify({ ...record, process: { ...record.process, ...change } }));
  }
}

test("any event makes a session present, with all that is known of it", () => {
  const world = scene().addRemote();
  const agent = new Agent(world, { name: "one", cwd: world.repo, client: world.client() });
  agent.edits("a.txt");
  const head = world.sh("git rev-parse HEAD");
  expect(status(world).sessions).toMatchObject([
    {
      id: agent.id,
      name: "one",
      client: "claude-code",
      state: "live",
      pid: agent.client.pid,
      tree: world.repo,
      branch: "main",
      files: ["a.txt"],
      touched: ["a.txt"],
      baseline: { head, upstream: head },
    },
  ]);
});

test("a killed session leaves no ghost, even if its pid is used again, and has its work when it returns", async () => {
  const { world, one, two } = twoSessions();
  changeRecord(world, "one", { started: "1" });
  expect(states(world)).toEqual({ one: "dead", two: "live" });
  await one.crash();
  expect(two.asks("git reset --hard")).toMatchObject({
    decision: "ask",
    text: expect.stringContaining('left by "one"'),
  });
  expect(verdict(two, "git switch -c x")).toBe("pass");

  world.start("three");
  expect(fs.readdirSync(world.path(".git/cotenant/archive"))).toHaveLength(1);
  one.client = world.client();
  one.fire("SessionStart", { source: "resume" });
  expect(verdict(two, "git reset --hard")).toBe("deny discard-peer-work");
});

test.runIf(process.platform === "linux")("a zombie is dead", async () => {
  const world = scene();
  const parent = spawn("sh", ["-c", "sleep 600 & echo $!; exec sleep 600"]);
  world.keep(parent);
  const pid = Number(String((await once(parent.stdout, "data"))[0]));
  new Agent(world, { name: "one", cwd: world.repo, client: { pid } }).edits("a.txt");
  await expect.poll(() => fs.readFileSync(`/proc/${parent.pid}/comm`, "utf8")).toBe("sleep\n");
  process.kill(pid, "SIGKILL");
  await expect.poll(() => fs.readFileSync(`/proc/${pid}/stat`, "utf8")).toContain(") Z ");
  expect(states(world)).toEqual({ one: "dead" });
});

test("a session whose process cannot be checked keeps its protection for twelve hours", () => {
  const { world, two } = twoSessions();
  changeRecord(world, "one", { pid: 2 ** 22 - 1, space: "pid:[1]" });
  expect(verdict(two, "git reset --hard")).toBe("deny discard-peer-work");
  world.skew = 13 * 60 * MINUTE;
  expect(states(world).one).toBe("dead");
});

test("an idle session stops nobody unless it owns work, and then the person is asked", () => {
  const world = scene();
  const [reader, writer, agent] = [world.start("reader"), world.start("writer"), world.start("agent")];
  world.skew = 16 * MINUTE;
  expect(agent.runs("git switch -qc x").rules).toEqual([]);
  expect(reader.hears()).toContain("x");
  writer.edits("a.txt");
  world.skew *= 2;
  expect(verdict(agent, "git reset --hard")).toBe("ask discard-peer-work");
  expect(verdict(agent, "git switch main")).toBe("ask move-head");
});

test("a session is not idle while its call runs", () => {
  const world = scene();
  world.start("one").propose("./long-build.sh");
  world.skew = 16 * MINUTE;
  expect(states(world)).toEqual({ one: "live" });
});

test.each(["with", "without"])("a new conversation in the same terminal inherits the work, %s a start event", (how) => {
  const { world, one } = twoSessions();
  const next = new Agent(world, { name: "next", cwd: world.repo, client: one.client });
  if (how === "with") {
    one.fire("SessionEnd", { reason: "clear" });
    next.fire("SessionStart", { source: "clear" });
  }
  expect(verdict(next, "git restore a.txt")).toBe("pass");
  expect(states(world)).toEqual({ next: "live", two: "live" });
  expect(owners(world)["a.txt"]).toBe("next");
});

test("one conversation resumed in two terminals is two sessions", () => {
  const { world, one } = twoSessions();
  const twin = new Agent(world, { name: "twin", cwd: world.repo, client: world.client(), id: one.id });
  twin.fire("SessionStart", { source: "resume" });
  expect(states(world)).toEqual({ one: "live", two: "live", twin: "live" });
  expect(verdict(twin, "git restore a.txt")).toBe("deny discard-peer-work");
});

test("subagents are peers of each other, kin of their parent, and leave it their work", () => {
  const world = scene();
  const parent = world.start("parent");
  const [left, right] = [parent.subagent("left"), parent.subagent("right")];
  left.edits("a.txt");
  expect(verdict(right, "git restore a.txt")).toBe("deny discard-peer-work");
  expect(verdict(right, "git add a.txt")).toBe("deny take-peer-work");
  expect(verdict(parent, "git restore a.txt")).toBe("deny discard-peer-work");
  expect(verdict(parent, "git commit -am all")).toBe("pass");
  left.end();
  expect(owners(world)).toEqual({ "a.txt": "parent" });
  expect(states(world).parent).toBe("live");
});

test("a command in a subagent's shell acts as that subagent", () => {
  const world = scene();
  const parent = world.start("parent");
  const child = parent.subagent("child");
  parent.edits("b.txt");
  child.edits("a.txt");
  expect(child.runs("cotenant diff").stdout).toContain("line 2 by child");
  child.runs("cotenant commit -m child");
  expect(owners(world)).toEqual({ "b.txt": "parent" });
});

test.runIf(process.platform !== "win32")("a client that a session spawns is its child", async () => {
  const world = scene();
  const outer = spawn("sh", ["-c", "sleep 600 & echo $!; wait"]);
  const pid = Number(String((await once(outer.stdout, "data"))[0]));
  world.keep({ kill: () => process.kill(pid) });
  world.keep(outer);
  const parent = new Agent(world, { name: "parent", cwd: world.repo, client: outer });
  parent.prompt();
  const child = new Agent(world, { name: "child", cwd: world.repo, client: { pid } });
  child.edits("a.txt");
  expect(verdict(parent, "git commit -am all")).toBe("pass");
  child.end();
  expect(owners(world)).toEqual({ "a.txt": "parent" });
});

test("an idle session that owns nothing does not hold its worktree", () => {
  const world = scene();
  world.sh("git worktree add -qb side ../side");
  world.start("forgotten", "../side");
  const agent = world.start("agent");
  expect(verdict(agent, "git worktree remove ../side")).toBe("deny remove-tree");
  world.skew = 16 * MINUTE;
  expect(agent.runs("git worktree remove ../side").status).toBe(0);
});
