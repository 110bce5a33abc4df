import fs from "node:fs";
import { expect, test } from "vitest";
import { recentLosses } from "../../src/features/restore/offers.ts";
import { MINUTE } from "../../src/system/time.ts";
import { LINES } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";
import { as, linesBy, owners, shown, status } from "./support.ts";

const lastCall = (box, text) =>
  as(box)
    .snapshots()
    .find(({ call }) => call.includes(text)).id;

test("a lost file comes back with its owners, only on --yes, and a second restore takes the first back", () => {
  const box = scene({ "a.txt": LINES });
  box.program("wipe", "git checkout -q a.txt");
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  ana.edits("a.txt", 2);
  box.edit("a.txt", 9);
  ben.runs("wipe");
  const asked = box.run("cotenant restore a.txt");
  expect([asked.status, asked.stdout]).toEqual([1, expect.stringContaining("+line 2 by ana")]);
  expect(box.read("a.txt")).toBe(LINES);

  expect(ana.runs(/`(cotenant restore .*?)`/.exec(ana.hears())[1]).status).toBe(0);
  expect(box.read("a.txt")).toBe(linesBy({ 2: "ana", 9: "the person" }));
  expect(owners(box)).toEqual({ "a.txt": ["ana", "person"] });
  as(box).restore({ paths: ["a.txt"] });
  expect(box.read("a.txt")).toBe(LINES);
});

test("going back to a snapshot leaves later commits and new files alone", () => {
  const box = scene();
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  ana.edits("a.txt", 2);
  ana.runs("sh -c 'sort a.txt | ./nothing'");
  ana.edits("a.txt", 9);
  ben.commits("b.txt");
  box.write("notes.md", "mine\n");
  as(box, ana).restore({ paths: ["."], from: lastCall(box, "nothing") });
  expect([box.read("a.txt"), box.read("b.txt")]).toEqual([linesBy({ 2: "ana" }), linesBy({ 2: "ben" })]);
  expect(status(box)).toEqual([" M a.txt", "?? notes.md"]);
});

test("odd names, binaries, links and permission bits come back exactly, a folder at once", () => {
  const box = scene({ ".gitignore": ".env\n", "dir/clean.txt": LINES });
  box.program("wipe", "rm -rf dir");
  box.sh(`cd dir && echo 一 > 日本語.txt && echo x > ' lead' && echo y > -rf && echo z > ':(top)*' && printf 'a\\0\\377' > bin
    printf 'a\\r\\nb' > run.sh && chmod 750 run.sh && echo KEY=1 > .env && chmod 600 .env && ln -s nowhere link`);
  const survey = () =>
    fs.readdirSync(box.path("dir")).map((name) => {
      const [file, stats] = [box.path(`dir/${name}`), fs.lstatSync(box.path(`dir/${name}`))];
      return [name, stats.mode, stats.isFile() ? fs.readFileSync(file) : fs.readlinkSync(file)];
    });
  const before = survey();
  const ana = box.start("ana");
  ana.runs("wipe");
  const { stdout } = ana.runs("cotenant restore --yes dir");
  expect(survey()).toEqual(before);
  expect(stdout).not.toContain("KEY");
});

test("a clean file that a script overwrote comes back as it was checked out", () => {
  const box = scene({
    ".gitattributes": "*.txt text eol=crlf\n*.up filter=case\n",
  });
  box.program("wipe", "echo x | tee a.txt b.up");
  box.sh("git config filter.case.clean 'tr A-Z a-z' && git config filter.case.smudge 'tr a-z A-Z'");
  box.sh("printf 'one\\r\\n' > a.txt && echo LOUD > b.up && git add -A && git commit -qm more");
  box.start("ana").runs("wipe");
  as(box).restore({ from: lastCall(box, "wipe") });
  expect([box.read("a.txt"), box.read("b.up")]).toEqual(["one\r\n", "LOUD\n"]);
});

test("a session needs the override to overwrite a peer's newer work, the person does not, and the owner is told", () => {
  const box = scene();
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  ana.edits("a.txt", 2);
  ben.edits("a.txt", 9);
  expect(() => as(box, ana).restore({ paths: ["a.txt"] })).toThrow('newer work of "ben"');
  expect(as(box).plan({ paths: ["a.txt"] }).files[0].overwrites).toMatchObject([{ name: "ben" }]);
  as(box, ana, { COTENANT_OVERRIDE: "1" }).restore({ paths: ["a.txt"] });
  expect(box.read("a.txt")).toBe(linesBy({ 2: "ana" }));
  expect(ben.hears()).toContain("took out uncommitted lines of yours");
});

test("a time picks the version of then, and each listed version has an id that brings it back", () => {
  const box = scene();
  const ana = box.start("ana");
  for (const line of [1, 2, 3]) {
    ana.edits("a.txt", line);
    box.skew += 10 * MINUTE;
  }
  const listed = as(box).snapshots("a.txt");
  as(box).restore({ paths: ["a.txt"], from: "15m" });
  expect(box.read("a.txt")).toBe(linesBy({ 1: "ana", 2: "ana" }));
  const counts = listed.map(({ id }) => {
    as(box).restore({ paths: ["a.txt"], from: id });
    return box.read("a.txt").split("by ana").length - 1;
  });
  expect(counts).toEqual([3, 2, 1, 0]);
});

test("the staged version, a stash entry and a branch outlive git's gc", () => {
  const box = scene();
  const ana = box.start("ana");
  ana.runs("git switch -qc side");
  ana.commits("c.txt");
  ana.runs("git switch -q main");
  ana.edits("b.txt");
  ana.runs("git stash push -qm idea");
  ana.edits("a.txt", 2);
  ana.runs("git add a.txt");
  ana.edits("a.txt", 9);
  ana.runs("git restore --staged a.txt");
  ana.runs("git stash drop");
  ana.runs("git branch -D side");
  box.sh("git reflog expire --expire=now --all && git gc -q --prune=now");
  const { who, tree } = as(box);
  expect(
    recentLosses(who, tree)
      .map(({ call }) => call?.what)
      .slice(0, 2),
  ).toEqual(["git branch -D side", "git stash drop"]);

  as(box).restore({ paths: ["a.txt"], staged: true });
  expect([shown(box, ":a.txt"), box.read("a.txt")]).toEqual([linesBy({ 2: "ana" }), linesBy({ 2: "ana", 9: "ana" })]);
  as(box).restore({ stash: true, branch: "side" });
  expect(box.sh("git stash list")).toBe("stash@{0}: On main: idea");
  expect([shown(box, "stash:b.txt"), shown(box, "side:c.txt")]).toEqual([linesBy({ 2: "ana" }), linesBy({ 2: "ana" })]);
});

test("commits that a reset dropped come back on a branch of their own", () => {
  const box = scene();
  const ana = box.start("ana");
  ana.commits("a.txt");
  const tip = box.sh("git rev-parse --short=7 HEAD");
  ana.runs("git reset -q --hard HEAD~");
  as(box).restore({ from: lastCall(box, "reset") });
  expect(box.sh("git branch --format='%(refname:short) %(objectname:short=7)' --no-merged")).toBe(
    `main-restored-${tip} ${tip}`,
  );
});

test.each([
  ["git", "git worktree remove --force ../side && git branch -D side"],
  ["rm", "rm -rf ../side"],
])("a worktree that %s removed comes back with its branch, files and index", (_, command) => {
  const box = scene({ ".gitignore": ".env\n", "a.txt": LINES, "b.txt": LINES });
  const ana = box.start("ana");
  ana.runs("git worktree add -qb side ../side");
  ana.runs("cd ../side && echo one > a.txt && git commit -qam One && echo two > b.txt && git add b.txt");
  ana.runs("cd ../side && echo three > b.txt && echo KEY > .env && echo new > new.txt");
  ana.runs(`COTENANT_OVERRIDE=1 ${command}`);
  as(box).restore({ paths: ["../side"] });
  expect(box.sh("git status -sb && cat a.txt b.txt .env && git show :b.txt", { cwd: "../side" })).toBe(
    "## side\nMM b.txt\n?? new.txt\none\nthree\nKEY\ntwo",
  );
});

test("what the person lost outside any call is offered first", () => {
  const box = scene();
  const ana = box.start("ana");
  ana.edits("a.txt");
  ana.writes("new.txt");
  ana.commits("b.txt");
  box.sh("git reset -q --hard && git clean -fq");
  box.sh("cotenant restore --yes");
  expect(owners(box)).toEqual({ "a.txt": ["ana"], "new.txt": ["ana"] });
});

test("with no snapshot, the stash, the reflog and dangling objects are searched", () => {
  const box = scene(["a.txt", "b.txt", "c.txt", "d.txt"]);
  box.sh(`echo reset >> b.txt && git commit -qam Gone && git reset -q --hard HEAD~
    echo dropped >> c.txt && git stash -q && git stash drop -q
    echo staged >> d.txt && git add d.txt && git reset -q --hard
    echo stashed >> a.txt && echo untracked > new.txt && git stash -qu`);
  const paths = ["a.txt", "new.txt", "b.txt", "c.txt", "d.txt"];
  expect(
    as(box)
      .plan({ paths })
      .files.map(({ origin }) => origin.kind),
  ).toEqual(["stash", "stash", "reflog", "dangling", "dangling"]);
  as(box).restore({ paths });
  expect(paths.map((file) => box.read(file).split("\n").at(-2))).toEqual([
    "stashed",
    "untracked",
    "reset",
    "dropped",
    "staged",
  ]);
  expect(() => as(box).plan({ paths: ["never.txt"] })).toThrow("nothing is kept of never.txt");
});

test("nothing is written through a symlink, and then nothing at all", () => {
  const box = scene();
  const ana = box.start("ana");
  ana.runs("mkdir dir && echo x > dir/file && echo y > a-new.txt");
  ana.runs("rm -r dir a-new.txt");
  box.sh("mkdir ../outside && ln -s ../outside dir");
  expect(() => as(box).restore({ from: lastCall(box, "rm -r") })).toThrow("dir is a symlink now");
  expect(() => as(box).restore({ paths: ["dir/file"] })).toThrow("/dir leads out of the tree");
  expect([fs.readdirSync(box.path("../outside")), status(box)]).toEqual([[], ["?? dir"]]);
});

test("a symlink comes back as a link, and one that never changed stands for its target", () => {
  const box = scene();
  box.sh("ln -s a.txt alias && git add alias && git commit -qm Link");
  const ana = box.start("ana");
  ana.runs("ln -s b.txt link");
  ana.runs("ln -sfn nowhere link");
  ana.edits("alias");
  ana.runs("git checkout -- a.txt");

  expect(as(box).snapshots("alias")).toEqual(as(box).snapshots("a.txt"));
  as(box).restore({ paths: ["link", "alias"] });

  expect(["link", "alias"].map((name) => fs.readlinkSync(box.path(name)))).toEqual(["b.txt", "a.txt"]);
  expect(box.read("a.txt")).toBe(linesBy({ 2: "ana" }));
});

test("a rename and a popped stash entry are not offered as losses, and a dropped entry is", () => {
  const box = scene();
  const ana = box.start("ana");
  const offered = () => recentLosses(as(box).who, as(box).tree).map(({ call }) => call?.what);
  ana.edits("a.txt");
  ana.runs("git mv a.txt y.txt");
  ana.runs("mv b.txt z.txt");
  expect(offered()).toEqual([]);

  ana.runs("git add -A && git commit -qm Rename");
  ana.edits("c.txt");
  ana.runs("git stash");
  ana.runs("git stash pop");
  expect(offered()).toEqual([]);

  ana.edits("c.txt", 9);
  ana.runs("git stash");
  ana.runs("git stash drop");
  expect(offered()).toContain("git stash drop");
});

test("a deleted branch whose name another now rules out comes back under a spare one", () => {
  const box = scene();
  const ana = box.start("ana");
  ana.runs("git switch -qc fix/cart");
  ana.commits("a.txt");
  const tip = box.sh("git rev-parse HEAD");
  ana.runs("git switch -q main && git branch -D fix/cart && git branch fix");

  as(box).restore({ branch: "fix/cart" });

  expect(box.sh(`git rev-parse fix-cart-restored-${tip.slice(0, 7)}`)).toBe(tip);
});

test.each(["mv", "git mv -f"])("the file that %s landed on is among what the call lost", (move) => {
  const box = scene();
  const ana = box.start("ana");
  ana.edits("a.txt", 2);
  ana.edits("b.txt", 9);
  ana.runs(`${move} a.txt b.txt`);

  expect(recentLosses(as(box).who, as(box).tree).map(({ lost }) => lost)).toEqual([["b.txt"]]);
  as(box).restore({ from: lastCall(box, move) });

  expect([box.read("a.txt"), box.read("b.txt")]).toEqual([linesBy({ 2: "ana" }), linesBy({ 9: "ana" })]);
});
