import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Blame } from "../../src/ownership/blame.ts";
import { Contents } from "../../src/store/contents.ts";
import { scopeAt } from "../../src/store/repository.ts";
import { record } from "../../src/store/timelines.ts";
import { Statuses } from "../../src/system/git/statuses.ts";
import { owners, twoSessions, verdict } from "../guard/support.ts";
import { as } from "../recovery/support.ts";

test("a loss is told although a peer has edited the file again before the script's end is reported", () => {
  const { world, one, two } = twoSessions();
  const three = world.start("three");
  const script = two.propose("./tidy.sh");
  world.sh("git checkout -q a.txt");
  three.edits("a.txt", 18);
  expect(script.report().text).toContain('wiped out uncommitted work of "one" in a.txt');
  expect(one.hears()).toContain("your uncommitted work in a.txt was wiped out");
  expect(owners(world)["a.txt"]).toBe("three");
});

test("a session whose earlier lines are wiped just before its own append is told", () => {
  const { world, one, two } = twoSessions();
  const [script, append] = [two.propose("./tidy.sh"), one.propose("echo more >> a.txt")];
  world.sh("git checkout -q a.txt");
  script.report();
  expect(append.finish().text).toContain("your uncommitted work in a.txt was wiped out");
});

test("what the person stages during a session's commit stays the person's", () => {
  const { world, two } = twoSessions();
  const commit = two.propose("git commit -qm mine -- b.txt");
  world.edit("c.txt", 2);
  world.sh("git add c.txt");
  commit.finish();
  expect(owners(world)["c.txt"]).toBe("?");
});

test("a loss is told although the victim's next edit has begun when the script ends", () => {
  const { world, one, two } = twoSessions();
  const script = two.propose("./tidy.sh");
  world.sh("git checkout -q a.txt");
  const edit = one.propose({ file: "a.txt", from: "line 9\n", to: "nine\n" });
  script.report();
  expect(edit.finish().text).toContain("your uncommitted work in a.txt was wiped out");
});

test("what the person saves right after a session's revert stays the person's", () => {
  const { world, two } = twoSessions();
  const revert = two.propose("git checkout -q b.txt");
  revert.perform();
  world.edit("b.txt", 9);
  revert.report();
  expect(owners(world)["b.txt"]).toBe("?");
});

test("a script keeps its part in a change although a peer edits the file before the script ends", () => {
  const { world, one, two } = twoSessions();
  const script = two.propose("./generate.sh");
  world.edit("c.txt", 2, "generated");
  one.edits("c.txt", 18);
  script.report();
  expect(owners(world)["c.txt"]).toBe("? one ~two");
});

/** Does something in the midst of a hook: just before its next use of a method. */
function interruptAt(type, method, act) {
  const original = type.prototype[method];
  const spy = vi.spyOn(type.prototype, method).mockImplementation(function (...args) {
    spy.mockRestore();
    act();
    return original.apply(this, args);
  });
  onTestFinished(() => spy.mockRestore());
}

test("an edit that begins and ends while a script's end is looked into is not taken for the script's", () => {
  const { world, one, two } = twoSessions();
  const script = two.propose("./test.sh");
  interruptAt(Statuses, "of", () => one.edits("c.txt"));
  script.report();
  expect(owners(world)["c.txt"]).toBe("one");
});

test("an edit whose end is reported while a revert of its file is judged is protected", () => {
  const { one, two } = twoSessions();
  const edit = one.propose({ file: "c.txt", from: "line 2\n", to: "two\n" });
  edit.perform();
  interruptAt(Blame, "questionAbout", () => edit.report());
  expect(verdict(two, "git checkout c.txt")).toBe("deny discard-peer-work");
});

test.each([0, 4096])("an overwrite that is judged when a save in place has written %i bytes is refused", (written) => {
  const { world, one, two } = twoSessions();
  const filler = "some committed line\n".repeat(400);
  world.write("long.txt", `${filler}end\n`);
  world.sh("git add long.txt && git commit -qm Long -- long.txt");
  one.runs({ file: "long.txt", from: "end\n", to: "end\nby one\n" });
  const whole = world.read("long.txt");
  interruptAt(Contents, "lookOnceWritten", () => {
    vi.useFakeTimers({ toFake: ["Date"] });
    world.write("long.txt", whole.slice(0, written));
  });
  const waiting = vi.spyOn(Atomics, "wait").mockImplementation(() => world.write("long.txt", whole));
  onTestFinished(() => [waiting.mockRestore(), vi.useRealTimers()]);

  expect(verdict(two, { file: "long.txt", content: "mine\n" })).toMatch(/^deny .*discard-peer-work/);
  expect(waiting).toHaveBeenCalled();
});

test.each([
  ["a write", { file: "b.txt", content: "precious\n" }, "git checkout -q b.txt", undefined],
  ["a write", { file: "b.txt", content: "precious\n" }, "echo other > b.txt", "? two"],
  ["a redirect", "echo precious > b.txt", "git checkout -q b.txt", undefined],
])("%s that no hook saw replaced before its end was reported is told of and restores", (_, call, wipe, owner) => {
  const { world, two } = twoSessions();
  const write = two.propose(call);
  write.perform();
  world.sh(wipe);
  expect(write.report().text).toContain("something else has already replaced your uncommitted change to b.txt");
  expect(owners(world)["b.txt"]).toBe(owner);
  world.sh("cotenant restore --yes b.txt");
  expect(world.read("b.txt")).toBe("precious\n");
});

test("every version of an overtaken edit is listed under an id that brings back that version", () => {
  const { world, one, two } = twoSessions();
  const edit = (line) => ({ file: "c.txt", from: `line ${line}\n`, to: `new ${line}\n` });
  const [first, second] = [one.propose(edit(2)), two.propose(edit(18))];
  const held = [world.read("c.txt")];
  for (const call of [first, second]) {
    call.perform();
    held.unshift(world.read("c.txt"));
  }
  first.report();
  const listed = as(world).snapshots("c.txt");
  expect(listed.map(({ when }) => when)).toContain("during");
  const restored = listed.map(({ id }) => {
    world.write("c.txt", "other\n");
    as(world).restore({ paths: ["c.txt"], from: id });
    return world.read("c.txt");
  });
  expect(restored).toEqual(held);
});

test("a loss is told when the victim's own script ends first, with a peer's edit on top of the wiped file", () => {
  const { world, one, two } = twoSessions();
  const tests = one.propose("./test.sh");
  const edit = world.start("three").propose({ file: "a.txt", from: "line 9\n", to: "nine\n" });
  two.propose("./tidy.sh");
  world.sh("git checkout -q a.txt");
  edit.perform();
  expect(tests.report().text).toContain("your uncommitted work in a.txt was wiped out");
});

test("a loss to a race is not left for a script to find that began only after it", () => {
  const { world, one, two } = twoSessions();
  const revert = two.propose("git checkout -q c.txt");
  one.edits("c.txt");
  revert.perform();
  world.start("three").propose("./test.sh");
  revert.report();
  expect(one.hears()).toContain("your uncommitted work in c.txt was wiped out");
});

describe("a slow hook's record of an older version, which arrives after a session's edit,", () => {
  function lateRecord() {
    const { world, one, two } = twoSessions();
    world.edit("c.txt", 18);
    world.sh("git commit -qm Mine -- c.txt");
    const version = { mode: "100644", blob: world.sh("git rev-parse HEAD:c.txt") };
    const late = { type: "seen", tree: ".", path: "c.txt", n: 1, look: "slow", during: [], at: Date.now(), version };
    one.edits("c.txt", 2);
    return { world, one, two, arrives: () => record(scopeAt(world.runtime()).state, [late]) };
  }

  test("leaves the edit its writer's, who hears when a script wipes it", () => {
    const { world, one, two, arrives } = lateRecord();
    arrives();
    two.edits("c.txt", 9);
    expect(owners(world)["c.txt"]).toBe("one two");
    world.program("tidy", "git checkout -q c.txt");
    two.runs("tidy");
    expect(one.hears()).toContain("your uncommitted work in c.txt was wiped out");
  });

  test("does not make a script that began after the edit its writer", () => {
    const { world, two, arrives } = lateRecord();
    const script = two.propose("./test.sh");
    arrives();
    script.report();
    expect(owners(world)["c.txt"]).toBe("one");
  });
});
