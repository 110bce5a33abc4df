// Damaged records: what the hook does meanwhile, and what `doctor --fix` makes of them.

import fs from "node:fs";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { answerHook } from "../../src/clients/hook.ts";
import { flawsIn, repairRecords } from "../../src/features/doctor/repair/repair.ts";
import { timelineFile } from "../../src/store/timelines.ts";
import { probeOf } from "../clients/probe.ts";
import { gc, opened, owners, STATE, wait } from "../gc/support.ts";
import { LINES } from "../support/sandbox.ts";
import { Scene, scene } from "../support/scene.ts";
import { doctor, remember } from "./support.ts";

const GARBAGE = Buffer.from("\0\xff{garbage\n\x80 of no use", "latin1");
const HISTORY = `${STATE}/${timelineFile(".", "a.txt")}`;

const filesUnder = (box, folder = STATE) => box.sh(`find ${folder} -type f`).split("\n").filter(Boolean);
const flaws = (box, { scope } = opened(box)) => flawsIn(scope.state, scope);
const repair = (box, { scope } = opened(box)) => repairRecords(scope.state, scope);
const setAside = (box) => filesUnder(box, `${STATE}/damaged`).map((file) => fs.readFileSync(box.path(file)));
const entriesIn = (box, file) =>
  box
    .read(file)
    .split("\n")
    .filter(Boolean)
    .map((line) => ({ ...JSON.parse(line), at: undefined }));

describe("with two sessions at work", () => {
  let [box, one, two, reset] = [];

  beforeAll(() => {
    box = new Scene().init({ "a.txt": LINES, "b.txt": LINES, "c.txt": LINES });
    [one, two] = [box.start("one"), box.start("two")];
    one.edits("a.txt");
    one.runs("git branch spare $(git commit-tree -m spare 'HEAD^{tree}')");
    one.runs("git branch -D spare");
    gc(box);
    one.commits("c.txt");
    one.edits("a.txt", 10);
    two.edits("a.txt", 18);
    two.edits("b.txt");
    box.sh("cotenant claim login", { env: one.env });
    one.propose("npm test");
    reset = remember(box, STATE);
  });
  afterEach(() => reset());
  afterAll(() => box.remove());

  function expectGuardToWork() {
    one.prompt();
    expect(two.asks("git reset --hard").rules.join()).toMatch(/discard-(peer|unowned)-work/);
    two.writes("new.txt");
    expect(two.runs("rm new.txt")).toMatchObject({ toPerson: "" });
    expect(flaws(box)).toEqual([]);
  }

  test("whole records have no flaw, and a repair changes no byte of them", () => {
    const digest = () => box.sh(`find ${STATE} -type f -exec cksum {} + | sort`);
    const before = digest();
    expect(before).toMatch(/objects\/pack\/.*claims\/|claims\/.*objects\/pack\//s);
    expect(flaws(box)).toEqual([]);
    repair(box);
    expect(digest()).toBe(before);
  });

  test("damage stops a destructive call and no harmless one, and the advised repair ends that", () => {
    const before = owners(box, "a.txt");
    box.write(HISTORY, GARBAGE);
    const refusal = two.asks("git checkout -- a.txt");
    expect(refusal).toMatchObject({ decision: "deny", toPerson: expect.stringContaining("cotenant doctor --fix") });
    expect(two.asks("git status").decision).toBeUndefined();
    expect(doctor(box)).toMatch(/^problem records: damaged: 1 file .*timelines\//m);

    expect(box.run("cotenant doctor --fix").stdout).toMatch(/fixed +damaged: 1 file/);
    expect(owners(box, "a.txt")).toEqual(before);
    expect(two.asks("git checkout -- a.txt").rules).toContain("discard-peer-work");
    expect(setAside(box).map((bytes) => bytes.subarray(0, GARBAGE.length))).toEqual([GARBAGE]);
  });

  const DAMAGE = {
    "filled with garbage": () => GARBAGE,
    "cut in half": (bytes) => bytes.subarray(0, bytes.length / 2 - 3),
    emptied: () => "",
  };

  test.each(Object.keys(DAMAGE))("with every file %s, the repair leaves a working guard", (how) => {
    for (const file of filesUnder(box)) box.write(file, DAMAGE[how](fs.readFileSync(box.path(file))));
    expect(two.asks("ls").decision).toBeUndefined();
    repair(box);
    expect(flaws(box)).toEqual([]);
    expectGuardToWork();
    gc(box);
    box.sh("cotenant claim other && cotenant snapshots a.txt");
  });

  test.each(Object.keys(DAMAGE))("histories and makers that are %s come back as they were", (how) => {
    const views = [...filesUnder(box, `${STATE}/v2/timelines`), `${STATE}/makers.jsonl`];
    const before = views.map((file) => entriesIn(box, file));
    for (const file of views) box.write(file, DAMAGE[how](fs.readFileSync(box.path(file))));
    box.skew = 120_000;
    repair(box);
    box.skew = 0;
    expect(views.map((file) => entriesIn(box, file))).toEqual(before);
  });

  test("a file in the place of any folder, and a folder in the place of any file, is set aside", () => {
    const kinds = (type) => {
      const names = box.sh(`find ${STATE} -type ${type} ! -name .keep`).split("\n");
      return new Map(names.map((name) => [name.replace(/\b[0-9a-f]{2,}\b/g, "X"), name])).values();
    };
    for (const [type, replace] of Object.entries({
      d: (name) => box.write(name, GARBAGE),
      f: (name) => box.write(`${name}/x`, ""),
    })) {
      for (const name of [...kinds(type)]) {
        fs.rmSync(box.path(name), { recursive: true });
        replace(name);
        expect(flaws(box), name).not.toEqual([]);
        repair(box);
        expect(flaws(box), name).toEqual([]);
        reset();
      }
    }
  });

  test("with files in the place of the state's folders, the repair leaves a working guard", () => {
    const before = owners(box, "a.txt");
    box.sh("for name in v2/timelines notes v2/calls claims v2/latest; do rm -r $name && echo x > $name; done", {
      cwd: STATE,
    });
    repair(box);
    expect(owners(box, "a.txt")).toEqual(before);
    expectGuardToWork();
  });

  test("histories that were deleted come back from the journal", () => {
    const before = owners(box, "a.txt");
    box.sh(`rm -r ${STATE}/v2/timelines`);
    box.skew = 120_000;
    repair(box);
    box.skew = 0;
    expect(owners(box, "a.txt")).toEqual(before);
  });

  test("the good lines of a damaged journal stay where they are", () => {
    const [journal] = filesUnder(box, `${STATE}/v2/journal`);
    const lines = box.read(journal).split("\n");
    const middle = lines.findIndex((line) => line.includes('"change"'));
    const damaged = lines.with(middle, "x".repeat(20)).join("\n");
    box.write(journal, damaged);
    repair(box);
    expect(box.read(journal)).toBe(lines.with(middle, "\n".repeat(20)).join("\n"));
    expect(setAside(box).map(String)).toEqual([damaged]);
  });

  test("a lost pack index is made again, and a damaged object is saved anew from the tree", () => {
    const before = owners(box, "a.txt");
    const id = box.sh("git hash-object a.txt");
    const index = filesUnder(box).find((file) => file.endsWith(".idx"));
    for (const file of [index, `${STATE}/store.git/objects/${id.slice(0, 2)}/${id.slice(2)}`]) box.write(file, GARBAGE);
    expect(flaws(box)).toHaveLength(2);
    repair(box);
    expect(box.sh(`git --git-dir=${STATE}/store.git cat-file blob ${id}`)).toBe(box.read("a.txt").trim());
    expect(box.exists(index)).toBe(true);
    expect(owners(box, "a.txt")).toEqual(before);
  });

  test("what a newer version wrote is named and never touched, and the rest is repaired", () => {
    const newer = {
      [`${STATE}/sessions/new.json`]: '{"v":3,"who":"?"}\n',
      [HISTORY]: `${box.read(HISTORY)}{"v":3}\nits own kind of line\n`,
    };
    for (const [file, text] of Object.entries(newer)) box.write(file, text);
    box.write(`${STATE}/makers.jsonl`, GARBAGE);
    const report = doctor(box, { fix: true });
    expect(report).toMatch(/^problem records-newer: written by a newer cotenant, and left alone: 2 files.*Upgrade/m);
    expect(report).toMatch(/^fixed records: .*makers.jsonl/m);
    for (const [file, text] of Object.entries(newer)) expect(box.read(file)).toBe(text);
  });
});

test("what a collection has shortened is not taken for damage, and outlasts a rebuild", () => {
  const box = scene();
  const one = box.start("one");
  one.commits("b.txt");
  for (const line of [2, 4, 6]) one.edits("a.txt", line);
  wait(box, 30);
  one.edits("c.txt");
  one.runs("git restore c.txt");
  gc(box, { forget: ["c.txt"] });
  wait(box, 1);
  expect(flaws(box)).toEqual([]);
  const before = owners(box, "a.txt");
  fs.appendFileSync(box.path(HISTORY), GARBAGE);
  repair(box);
  expect(owners(box, "a.txt")).toEqual(before);
});

test("a payload that cannot be read gets each client's valid reply, and doctor shows the errors until they are read", () => {
  const box = scene();
  for (const client of ["claude-code", "codex", "gemini", "copilot", "cursor"]) {
    const reply = answerHook(client, "{ not json", box.runtime());
    expect(
      probeOf(client, { sessionId: "s", cwd: box.repo, command: "ls", callId: "c" }).refusalIn(reply),
    ).toBeUndefined();
    if (client === "claude-code") expect(JSON.parse(reply).systemMessage).toContain("`cotenant doctor` has more");
  }
  expect(doctor(box)).toMatch(/^problem errors: 5 internal errors, the last \d+ s ago: .*payload is not JSON/m);
  expect(doctor(box, { fix: true })).toMatch(/^ok errors.*^fixed errors/ms);
  answerHook("claude-code", "", box.runtime());
  expect(doctor(box)).toMatch(/^problem errors: 1 internal error,/m);
  wait(box, 2);
  expect(doctor(box)).toMatch(/^ok errors/m);
});

test("when time runs out a destructive call is refused, a harmless one passes, and doctor says why", () => {
  const box = scene().configure({ deadline: "1s" });
  const one = box.start("one");
  box.edit("a.txt", 2);
  box.program("git", "exec sleep 60");
  expect(one.asks("git reset --hard").rules).toContain("unknown-state");
  expect(one.asks("ls").decision).toBeUndefined();
  expect(doctor(box)).toMatch(/^problem errors: .*did not answer in time/m);
});
