// A restore that a message offers puts back what was lost, and keeps what has been written since.
import { expect, test } from "vitest";
import { LINES } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";
import { as, linesBy, owners } from "./support.ts";

const offered = (text) => /cotenant restore[^`\n]*/.exec(text)[0];

function wiped(script, work = (ana) => ana.edits("a.txt", 2)) {
  const box = scene();
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  box.program("tidy", script);
  work(ana, box);
  ben.runs("tidy");
  return { box, ana, ben, line: offered(ana.hears()) };
}

test.each(["ben", "ana", "the person"])("a lost line that %s has rewritten is kept in both versions", (who) => {
  const { box, ana, ben, line } = wiped("git checkout -q .", (ana) => [2, 9].map((n) => ana.edits("a.txt", n)));
  const writer = { ana, ben }[who];
  if (writer) writer.runs({ file: "a.txt", from: "line 2\n", to: "newer\n" });
  else box.write("a.txt", LINES.replace("line 2\n", "newer\n"));
  expect(ana.runs(line)).toMatchObject({ status: 0, stdout: expect.stringContaining("conflict markers in a.txt") });
  const both = "<<<<<<< restored\nline 2 by ana\n=======\nnewer\n>>>>>>> written since\n";
  expect(box.read("a.txt")).toBe(linesBy({ 9: "ana" }).replace("line 2\n", both));
  expect(ben.hears().includes("conflict markers")).toBe(who === "ben");
  expect(ben.runs(line).stdout).toContain("Nothing to restore");
});

test("a file that was made anew keeps both texts, and a binary one waits for its new owner's consent", () => {
  const { box, ana, line } = wiped("git clean -fq", (ana) => ana.runs("echo old > n.md; printf 'o\\0' > n.bin"));
  box.sh("echo new > n.md; printf 'n\\0' > n.bin");
  expect(ana.runs(line).stderr).toContain("newer work of the person in n.bin");
  box.sh("rm n.bin");
  ana.runs(line);
  expect([box.read("n.md"), box.read("n.bin")]).toEqual([expect.stringMatching(/old\n=+\nnew\n/), "o\0"]);
});

test("what the wipe brought from another commit stays", () => {
  const { box, ana, line } = wiped("git reset -q --hard next", (ana, box) => {
    box.sh(
      "git switch -qc next && sed -i 's/^line 15$/line 15 by upstream/' a.txt && git commit -qam up && git switch -q -",
    );
    ana.edits("a.txt", 2);
  });
  ana.runs(line);
  expect([box.read("a.txt"), owners(box)]).toEqual([linesBy({ 2: "ana", 15: "upstream" }), { "a.txt": ["ana"] }]);
});

test("a peer's write that raced with the lost one stays", () => {
  const box = scene();
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  const write = ben.propose({ file: "a.txt", content: linesBy({ 9: "ben" }) });
  ana.edits("a.txt", 2);
  write.finish();
  expect(ana.runs(offered(ana.hears()))).toMatchObject({ stderr: "", status: 0 });
  expect([box.read("a.txt"), owners(box)]).toEqual([linesBy({ 2: "ana", 9: "ben" }), { "a.txt": ["ana", "ben"] }]);
});

test("an earlier edit that a rollback put back stays, and is still its author's", () => {
  const box = scene();
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  ana.edits("a.txt", 2);
  const script = ben.propose("./hook");
  box.sh("git diff > ../patch && git checkout -q .");
  ana.edits("a.txt", 12);
  ana.hears();
  box.sh("git checkout -q . && git apply ../patch");
  script.report();
  ana.runs(offered(ana.hears()));
  expect([box.read("a.txt"), owners(box)]).toEqual([linesBy({ 2: "ana", 12: "ana" }), { "a.txt": ["ana"] }]);
});

test.each(["a.txt", "new.txt"])("a line that came with a stale editor's save of %s during a script stays", (file) => {
  const box = scene();
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  box.write(file, LINES);
  ana.edits(file, 2);
  const script = ben.propose("./build");
  box.write(file, linesBy({ 9: "the person" }));
  script.report();
  ana.runs(offered(ana.hears()));
  expect(box.read(file)).toContain("line 9 by the person");
  expect(box.read(file)).toContain("line 2 by ana");
});

test("what a script wrote over the whole file does not stay", () => {
  const { box, ana, line } = wiped("echo junk > a.txt");
  ana.runs(line);
  expect(box.read("a.txt")).toBe(linesBy({ 2: "ana" }));
});

test("taking back an undo, a restore or a careless write keeps later edits", () => {
  const box = scene();
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  ana.edits("a.txt", 2);
  const undone = box.sh("cotenant undo --yes ana");
  ben.edits("a.txt", 9);
  const restored = box.sh(offered(undone));
  expect(box.read("a.txt")).toBe(linesBy({ 2: "ana", 9: "ben" }));
  box.edit("a.txt", 15);
  box.sh(offered(restored.split("\n").at(-1)));
  expect(box.read("a.txt")).toBe(linesBy({ 9: "ben", 15: "the person" }));

  ana.runs({ file: "n.md", content: LINES });
  const { text } = ana.runs({ file: "n.md", content: "line 20\n" });
  ben.runs("echo more >> n.md");
  ana.runs(offered(text));
  expect(box.read("n.md")).toBe(`${LINES}more\n`);

  ana.runs("echo first > o.md");
  ana.runs("rm o.md");
  const back = box.sh("cotenant restore --yes o.md");
  ben.runs("echo last >> o.md");
  box.sh(offered(back));
  expect(box.read("o.md")).toBe("last\n");
});

test("plain restore keeps later edits, and a session's restore of a version spares the person's newer lines", () => {
  const box = scene();
  const ana = box.start("ana");
  ana.edits("a.txt", 2);
  ana.runs("git checkout -q a.txt");
  ana.edits("a.txt", 9);
  box.sh("cotenant restore --yes");
  expect(box.read("a.txt")).toBe(linesBy({ 2: "ana", 9: "ana" }));
  box.edit("a.txt", 15);
  expect(() => as(box, ana).restore({ paths: ["a.txt"] })).toThrow("newer work of the person");
});
