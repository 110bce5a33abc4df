import fs from "node:fs";
import { expect, test } from "vitest";
import { sandbox } from "../support/sandbox.ts";
import { Scene, scene } from "../support/scene.ts";
import { expectVerdicts, owners, status, twoSessions, verdict } from "./support.ts";

test.each([
  ["nothing", ""],
  ["text that is no JSON", "{oops"],
  ["JSON that is no object", "[1]"],
  ["a call with no command", '{"session_id":"s","hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":7}'],
])("given %s, the hook exits 0 with a valid reply that says nothing was checked", (_, input) => {
  const box = sandbox({});
  const { status: exit, stdout } = box.run("cotenant hook claude-code", { input });
  expect(exit).toBe(0);
  expect(JSON.parse(stdout)).toEqual({ systemMessage: expect.stringContaining("nothing was checked") });
  expect(status(box).health.errors).toBe(1);
});

test("an unknown event or tool is a sign of life, and outside a repository there is nothing to say", () => {
  const world = scene();
  const [inside, outside] = [world.start("inside"), world.start("outside", world.home)];
  expect(inside.fire("SomethingNew")).toMatchObject({ text: "", toPerson: "" });
  expect(verdict(inside, { tool: "Teleport", input: {} })).toBe("pass");
  expect(outside.runs("rm -rf x; git reset --hard")).toMatchObject({ text: "", toPerson: "" });
});

test("with no git a call passes, and the person is told once; a read-only one needs none", () => {
  const { world, two } = twoSessions();
  two.extraEnv = { PATH: world.home };
  expect(two.asks("git status && grep -r x . | wc -l")).toMatchObject({ text: "", toPerson: "" });
  expect(two.asks("git reset --hard")).toMatchObject({
    decision: undefined,
    toPerson: expect.stringContaining("git was not found"),
  });
  expect(two.asks("git reset --hard").toPerson).toBe("");
});

test("a repository with no commit is guarded like any other", ({ onTestFinished }) => {
  const world = new Scene();
  onTestFinished(() => world.remove());
  world.sh("git init -q");
  const [one, two] = [world.start("one"), world.start("two")];
  one.writes("a.txt");
  two.writes("b.txt");
  expectVerdicts(two, { "git clean -f": "deny discard-peer-work", "git add -A": "deny take-peer-work" });
  expect(two.runs("git add b.txt && git commit -qm first")).toMatchObject({ status: 0, toPerson: "" });
  expect(owners(world)).toEqual({ "a.txt": "one" });
});

test("a damaged record hides no other, and stops only destructive verbs, with the file and the repair named", () => {
  const { world, two } = twoSessions();
  world.write(".git/cotenant/sessions/0123456789abcdef.json", "\0\0garbage");
  for (const file of world.sh("find .git/cotenant/v2/timelines -type f").split("\n"))
    fs.appendFileSync(world.path(file), '{"v":1,"ty');
  expect(verdict(two, "git reset --hard")).toBe("deny discard-peer-work");
  const refusal = two.asks("git restore b.txt");
  expect(refusal.rules).toEqual(["unknown-state"]);
  expect(refusal.text).toMatch(/0123456789abcdef\.json[\s\S]*cotenant doctor --fix/);
  for (const call of [
    "git status",
    "npm test",
    "git add b.txt",
    "COTENANT_OVERRIDE=1 git restore b.txt",
    { file: "b.txt", content: "" },
  ]) {
    expect(two.asks(call).decision).toBeUndefined();
  }
});

test("when git hangs, a destructive verb is stopped and anything else passes, with a warning", () => {
  const { world, two } = twoSessions();
  world.configure({ deadline: "500ms" });
  world.program("git", "exec sleep 60");
  expect(verdict(two, "git reset --hard")).toBe("deny unknown-state");
  expect(two.asks("COTENANT_OVERRIDE=1 git reset --hard").decision).toBeUndefined();
  expect(two.asks("npm test")).toMatchObject({
    decision: undefined,
    toPerson: expect.stringContaining("did not answer in time"),
  });
});

test("a sweep that cannot be judged in time is stopped beside a peer, and the retry has time for a verdict", () => {
  const { world, two } = twoSessions();
  world.configure({ deadline: "2s" });
  world.program("git", `case "$1" in status) sleep 2.1;; esac; exec ${world.sh("command -v git")} "$@"`);
  expect(verdict(two, "git add -A && git commit -m x")).toBe("deny unknown-state");
  expect(verdict(two, "git commit -m x b.txt")).toBe("pass");
});

test("the hooks leave no trace in the repository, and their state is private", () => {
  const { world, one, two } = twoSessions();
  one.runs("git add a.txt");
  fs.utimesSync(world.path("c.txt"), 1e9, 1e9);
  const fingerprint = () => world.sh("find .git -path .git/cotenant -prune -o -type f -print | sort | xargs cksum");
  const before = fingerprint();
  for (const call of [
    "git reset --hard",
    "git stash -u",
    "git commit -m x -- b.txt",
    "git clean -fd",
    "npm test",
    { file: "c.txt", content: "" },
  ])
    two.asks(call);
  expect(fingerprint()).toBe(before);
  expect(world.sh("find .git/cotenant -perm /077")).toBe("");
});
