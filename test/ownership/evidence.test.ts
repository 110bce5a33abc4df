// Which writes a change is credited to, where the result is not quite the predicted one.
import { expect, test } from "vitest";
import { numberedLines } from "../../harness/sandbox.mjs";
import { inBursts } from "../../src/ownership/timeline/bursts.ts";
import { owners } from "../gc/support.ts";
import { owners as ownersByFile, pair } from "../guard/support.ts";
import { scene } from "../support/scene.ts";

const heard = (...agents) => agents.map((agent) => agent.prompt().text).join("\n");
const ALARM = /wiped out|already replaced/;

test("a declined deletion is not committed", () => {
  const { box, ana } = pair();
  ana.edits("a.txt", 15);
  ana.propose({ file: "a.txt", from: "line 2\n", to: "" });
  box.edit("a.txt", 2);
  ana.prompt();
  ana.runs("cotenant commit -m x");
  expect(box.sh("git show HEAD:a.txt")).toContain("line 2\n");
});

test("a declined deletion is not undone", () => {
  const { box, ana } = pair();
  ana.propose({ file: "a.txt", from: "line 2\n", to: "" });
  box.edit("a.txt", 2);
  ana.prompt();
  const before = box.read("a.txt");
  ana.runs("cotenant undo ana --yes");
  expect(box.read("a.txt")).toBe(before);
});

test("a declined insertion does not own the same line elsewhere", () => {
  const { box, ana } = pair();
  ana.propose({ file: "a.txt", from: "line 2\n", to: "line 2\ndebugger;\n" });
  box.edit("a.txt", 15, "line 15\ndebugger;");
  ana.prompt();
  expect(owners(box, "a.txt")).toEqual(["added debugger;: nobody"]);
});

test("a declined Write loses nothing when the person deletes the file", () => {
  const { box, ana } = pair();
  ana.propose({ file: "a.txt", content: "line 1\n" });
  box.sh("rm a.txt");
  expect(heard(ana)).not.toMatch(ALARM);
});

test("a failed edit owns nothing", () => {
  const { box, ana } = pair();
  const call = ana.propose({ file: "a.txt", from: "nope", to: "x" });
  box.edit("a.txt", 9);
  call.report(1);
  expect(ana.asks("git checkout a.txt").text).toContain("touch-unowned-work");
});

test("a waiting write of unknown content hides no wipe", () => {
  const { box, ana, ben } = pair();
  ana.edits("a.txt");
  const call = ana.propose("date >> a.txt");
  box.program("gen", "echo stock > a.txt");
  expect(ben.runs("gen").text + call.finish().text + heard(ana, ben)).toMatch(/wiped out/);
});

test("a Write that a fixer hook rewrites can be committed", () => {
  const { box, ana } = pair();
  const call = ana.propose({ file: "n.js", content: "var a = 1\nuse(a)\n" });
  call.perform();
  box.sh("sed -i s/var/const/ n.js");
  call.report();
  expect(ana.runs("cotenant commit -m x").stderr).not.toContain("nothing was committed");
});

test("two parallel edits of one line are the session's", () => {
  const { box, ana } = pair({ "a.txt": "x\nalpha and omega\ny\n" });
  const calls = ["alpha", "omega"].map((from) => ana.propose({ file: "a.txt", from, to: from.toUpperCase() }));
  for (const call of calls) call.perform();
  const text = calls.map((call) => call.report().text).join("");
  expect([ALARM.test(text), owners(box, "a.txt").join().includes("nobody")]).toEqual([false, false]);
});

test("swapped lines stay the session's beside the person's save", () => {
  const { box, ana } = pair();
  const call = ana.propose({ file: "a.txt", from: "line 2\nline 3\n", to: "line 3\nline 2\n" });
  call.perform();
  box.edit("a.txt", 15);
  call.report();
  expect(owners(box, "a.txt").join()).toContain("ana");
});

test("the person's saves get checkpoints", () => {
  const box = scene({ "a.txt": numberedLines(100) });
  const ana = box.start("ana");
  box.program("noop", "true");
  for (let line = 1; line <= 40; line++) {
    box.edit("a.txt", line);
    ana.runs("noop");
  }
  expect(box.run("grep -rl checkpoint .git/cotenant/v2/timelines").stdout).not.toBe("");
});

test("a line that replaces a write's with other words is not the write's", () => {
  const { box, ana } = pair();
  const call = ana.propose({ file: "a.txt", from: "line 2\n", to: "retry(3)\n" });
  call.perform();
  box.sh("sed -i 's/retry(3)/give up/' a.txt");
  expect(call.report().text).toContain("already replaced");
  expect(owners(box, "a.txt")).toContain("added give up: nobody");
});

test("other sessions' edits during a script make no burst of the person's save", () => {
  const names = Array.from({ length: 10 }, (_, index) => `${index}.txt`);
  const box = scene([...names, "mine.txt"]);
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  const script = ana.propose("./build");
  const edits = names.map((file) => ben.propose({ file, from: "line 2\n", to: "two\n" }));
  for (const edit of edits.slice(0, 5)) edit.perform();
  box.edit("mine.txt", 2);
  for (const edit of edits.slice(5)) edit.perform();
  script.report();

  expect(ownersByFile(box)["mine.txt"]).toBe("? ~ana");
});

/** The files of the changes that count as a program's. Each change is a file and its time. */
function burstAmong(changes) {
  const version = { blob: "1", mode: "100644" };
  const seen = changes.map(([path, at]) => ({ path, at, version, was: version, during: [{ opaque: true }] }));
  return [...inBursts(seen)].map(({ path }) => path);
}

const oneByOne = (count, pause, start = 0) =>
  Array.from({ length: count }, (_, index) => [`${index}.txt`, start + index * pause]);

test.each([1, 2, 3])("%i files that are saved again and again make no burst of slow saves between them", (count) => {
  const autosaves = Array.from({ length: 70 }, (_, index) => [`open${index % count}.txt`, index * 300 + 100]);
  expect(burstAmong([...oneByOne(10, 2000), ...autosaves])).toEqual([]);
});

test("a program that goes over its files twice makes one burst", () => {
  expect(burstAmong([...oneByOne(10, 200), ...oneByOne(10, 200, 2000)])).toHaveLength(20);
});

test("saves before and after a quick burst are no part of it, however many", () => {
  const saves = [100, 400, 700, 1300, 1600, 1610, 1900].map((at) => [`saved${at}.txt`, at]);
  const burst = oneByOne(30, 1, 1000);
  expect(burstAmong([...saves, ...burst])).toEqual(burst.map(([file]) => file));
});

test.each([2, 3])("a program that writes %i files at a time makes one burst", (size) => {
  const changes = oneByOne(12, 0).map(([file], index) => [file, Math.floor(index / size) * 200]);
  expect(burstAmong(changes)).toHaveLength(12);
});
