// The timeline on real git: what it must get right between hooks, and what its checkpoints must not change.
import { expect, test, vi } from "vitest";
import { Blame } from "../../src/ownership/blame.ts";
import { workIn } from "../../src/ownership/lines/weave.ts";
import { withoutCheckpoints } from "../../src/ownership/timeline/history.ts";
import { owners, twoSessions } from "../guard/support.ts";
import { as, shown } from "../recovery/support.ts";
import { LINES } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";

const restoreLineIn = (text) => /`(cotenant restore[^`]*)`/.exec(text)[1];

test("a fixer's change to a version that only a commit hook wrote is committed as a replacement", () => {
  const world = scene();
  const [one, two] = [world.start("one"), world.start("two")];
  two.writes("t.js", "function f(){ var t = 1; return t }\n");
  const fixer = one.propose("./fix");
  world.write("t.js", "function f() {\n  var t = 1\n  return t\n}\n");
  world.sh("git add t.js && git commit -qm Tidy && sed -i.old 's/var t/const t/' t.js && rm t.js.old");
  expect(fixer.report().text + two.hears()).not.toContain("wiped out");
  as(world, one).commit({ paths: ["t.js"] });
  expect(shown(world, "HEAD:t.js")).toBe("function f() {\n  const t = 1\n  return t\n}\n");
});

test("a write that a look catches half done leaves others' lines theirs", () => {
  const { world, one, two } = twoSessions();
  const text = world.read("a.txt");
  const edit = two.propose({ file: "a.txt", from: "line 18\n", to: "eighteen\n" });
  world.write("a.txt", "");
  one.runs("touch other.txt");
  world.write("a.txt", text.replace("line 18\n", "eighteen\n"));
  edit.report();
  expect(one.hears()).not.toContain("wiped out");
  as(world).undo(two, { paths: ["a.txt"] });
  expect([world.read("a.txt"), owners(world)["a.txt"]]).toEqual([text, "one"]);
});

test("an edit that a formatter rewraps before its end is reported is its session's", () => {
  const world = scene({ "a.js": "start();\n" });
  const edit = world.start("one").propose({ file: "a.js", from: "start();\n", to: "start();\nadd(first,second)\n" });
  world.write("a.js", "start();\nadd(\n  first,\n  second,\n);\n");
  expect([edit.report().text, owners(world)]).toEqual(["", { "a.js": "one" }]);
});

test("lines that the person stashes, pulls under and pops are still their writer's", () => {
  const { world, one, two } = twoSessions();
  world.sh("git stash -q");
  two.runs("touch seen.txt");
  world.edit("a.txt", 18);
  world.sh("git commit -qam Upstream && git stash pop -q");
  expect(one.prompt().text).not.toContain("wiped out");
  expect(owners(world)).toMatchObject({ "a.txt": "one", "b.txt": "two" });
});

test("a file that a script moves keeps its owner, and nobody hears of a loss", () => {
  const { world, one, two } = twoSessions();
  world.program("sort-out", "mkdir done && mv new.txt done/");
  expect(two.runs("sort-out").text + one.hears()).toBe("");
  expect(owners(world)["done/new.txt"]).toBe("one");
});

test("a line that was written and wiped during one script comes back with the advised restore", () => {
  const { world, one, two } = twoSessions();
  const script = two.propose("./tidy");
  one.edits("a.txt", 9);
  const text = world.read("a.txt");
  world.sh("git checkout -q a.txt");
  script.report();
  one.runs(restoreLineIn(one.hears()));
  expect([world.read("a.txt"), owners(world)["a.txt"]]).toEqual([text, "one"]);
});

test("a loss is told once, however many calls were open", () => {
  const { world, one, two } = twoSessions();
  const scripts = [two.propose("./x"), world.start("three").propose("./y")];
  world.sh("rm new.txt");
  for (const script of scripts) script.report();
  expect(`${one.hears()}${one.prompt().text}`.match(/new\.txt was wiped out|Changed since/g)).toHaveLength(1);
});

/** Two sessions and the person take turns: each adds a line at the top, and every third rewrites its own last one. */
function edited(count) {
  const world = scene();
  const agents = [world.start("one"), world.start("two")];
  for (let turn = 0; turn < count; turn++) {
    const change =
      turn % 3 === 2 && turn > 4
        ? { from: `new ${turn - 2}\n`, to: `again ${turn}\n` }
        : { from: "line 1\n", to: `line 1\nnew ${turn}\n` };
    agents[turn % 2].runs({ file: "a.txt", ...change });
    if (turn === 10) world.edit("a.txt", 15);
  }
  return { world, agents };
}

function blameIn(world) {
  const { who, tree } = as(world);
  return { blame: new Blame(who.scope, who.sessions), subject: { tree, path: "a.txt", layer: "file" } };
}

test("a verdict reads no more versions after 120 edits than after 24, and finds the same owners as a full replay", () => {
  const reads = [24, 120].map((count) => {
    const { blame, subject } = blameIn(edited(count).world);
    const read = vi.spyOn(blame.contents, "read");
    const marksOf = (weave) => workIn(weave).map(({ index, how, mark }) => [weave[index].text, how, mark.by]);
    const quick = marksOf(blame.weave(subject));
    const versions = new Set(read.mock.calls.flat()).size;
    const history = withoutCheckpoints(blame.history(subject.tree, "a.txt"));
    expect(quick).toEqual(marksOf(blame.weaveFor(subject, { ...blame.question(subject), history })));
    return versions;
  });
  expect(Math.max(...reads)).toBeLessThanOrEqual(10);
});

test("checkpoints survive a commit of an earlier version, and its being taken back", () => {
  const { world, agents } = edited(12);
  world.sh("git add a.txt");
  for (let line = 2; line < 14; line++) agents[1].edits("a.txt", line);
  expect(owners(world)["a.txt"]).toBe("? one two");
  world.sh("git commit -qm Part");
  expect(owners(world)["a.txt"]).toBe("two");
  for (let line = 2; line < 14; line++)
    agents[1].runs({ file: "a.txt", from: `line ${line} by two`, to: `again, ${line}` });
  world.sh("git reset -q HEAD~1");
  expect(owners(world)["a.txt"]).toBe("? one two");
  for (const agent of agents) as(world).undo(agent);
  expect(world.read("a.txt")).toBe(LINES.replace("line 15", "line 15 by the person"));
});
