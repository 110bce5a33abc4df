import { expect, test } from "vitest";
import { LINES } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";
import { owners, twoSessions, verdict } from "./support.ts";

test("edits, understood commands and failed calls are exact, and what a script leaves is in doubt", () => {
  const world = scene();
  world.program("generate", "echo x > made.txt");
  world.edit("c.txt", 2);
  const agent = world.start("one");
  agent.edits("c.txt", 9);
  expect(agent.runs("echo more >> a.txt && rm b.txt && false").status).toBe(1);
  agent.runs("generate");
  expect(owners(world)).toEqual({ "a.txt": "one", "b.txt": "one", "c.txt": "? one", "made.txt": "? ~one" });
});

test("ownership travels with content through mv, stash pop and reset --soft", () => {
  const { world, one, two } = twoSessions();
  two.runs("COTENANT_OVERRIDE=1 mv new.txt moved.txt");
  two.runs("COTENANT_OVERRIDE=1 git stash -uq");
  one.commits("a.txt", 15);
  two.runs("COTENANT_OVERRIDE=1 git stash pop");
  expect(owners(world)).toEqual({ "a.txt": "one", "b.txt": "two", "moved.txt": "one" });
  two.runs("git commit -qm mine -- b.txt");
  world.sh("git reset -q --soft HEAD~1");
  expect(owners(world)["b.txt"]).toBe("two");
});

test("a staged entry keeps its owner when the file moves on, and so does one that only the index has", () => {
  const { world, one, two } = twoSessions();
  one.runs("git add a.txt && git rm -q --cached c.txt");
  two.edits("a.txt", 18);
  expect(owners(world)["c.txt"]).toBe("one");
  expect(verdict(two, "git restore a.txt")).toBe("pass");
  expect(verdict(two, "git checkout HEAD -- a.txt")).toBe("deny discard-peer-work");
});

test("line ends that git converts make nobody an owner", () => {
  const world = scene();
  world.sh("git config core.autocrlf true && rm a.txt b.txt && git checkout -q .");
  const agent = world.start("one");
  agent.runs({ file: "a.txt", from: "line 2\r\n", to: "two\r\n" });
  expect(owners(world)).toEqual({ "a.txt": "one" });
  expect(agent.writes("b.txt").text).toBe("");
});

test("a filtered file is compared with what it looks like on disk", () => {
  const world = scene({ ".gitattributes": "*.txt filter=upper\n" });
  world.sh("git config filter.upper.clean 'tr a-z A-Z' && git config filter.upper.smudge 'tr A-Z a-z'");
  world.write("a.txt", LINES);
  world.sh("git add -A && git commit -qm filtered");
  world.start("one").edits("a.txt");
  expect(owners(world)).toEqual({ "a.txt": "one" });
});

test("what the person saves during a call is not the caller's", () => {
  const { world, two } = twoSessions(["a.txt", "b.txt", "c.txt", "d.txt", "e.txt"]);
  for (const [call, file] of [
    ["git add b.txt", "c.txt"],
    [{ file: "d.txt", from: "line 2\n", to: "two\n" }, "d.txt"],
  ]) {
    const waiting = two.propose(call);
    world.edit(file, 15);
    waiting.finish();
  }
  const testing = two.propose("./test.sh");
  world.edit("e.txt", 15);
  testing.finish();
  expect(owners(world)).toMatchObject({ "c.txt": "?", "d.txt": "? two", "e.txt": "? ~two" });
  expect(two.asks("git restore e.txt")).toMatchObject({
    decision: "ask",
    text: expect.stringContaining("e.txt"),
  });
});

test.each([
  ["first", [0, 1]],
  ["last", [1, 0]],
])("a file written during two scripts is in doubt with both, and a commit is its maker's (ending %s)", (_, order) => {
  const world = scene();
  const [one, two] = [world.start("one"), world.start("two")];
  const scripts = [one.propose("./x.sh"), two.propose("./y.sh")];
  world.write("made.txt", "x\n");
  for (const index of order) scripts[index].report();
  expect(owners(world)).toEqual({ "made.txt": "? ~one ~two" });

  two.edits("b.txt");
  const calls = [one.propose("./x.sh"), two.propose("git commit -qm mine -- b.txt")];
  calls[1].perform();
  for (const index of order) calls[index].report();
  expect(verdict(two, "git commit --amend -m again")).toBe("pass");
  expect(verdict(one, "git commit --amend -m again")).toBe("deny drop-peer-commits");
});

test("edits of one file that overlap keep their own lines", () => {
  const world = scene();
  const [one, two] = [world.start("one"), world.start("two")];
  const edits = [
    one.propose({ file: "a.txt", from: "line 2\n", to: "one\n" }),
    two.propose({ file: "a.txt", from: "line 18\n", to: "two\n" }),
  ];
  for (const edit of edits) edit.perform();
  for (const edit of edits) edit.report();
  expect(owners(world)).toEqual({ "a.txt": "one two" });
});

test("an edit whose end is not reported yet is protected already", () => {
  const world = scene();
  const [one, two] = [world.start("one"), world.start("two")];
  one.propose({ file: "a.txt", from: "line 2\n", to: "one\n" }).perform();
  expect(verdict(two, "git reset --hard")).toBe("deny discard-peer-work");
  one.prompt();
  expect(owners(world)).toEqual({ "a.txt": "one" });
});

test("a denied edit claims nothing that the person then writes", () => {
  const world = scene();
  const agent = world.start("one");
  agent.propose({ file: "a.txt", from: "line 2\n", to: "one\n" });
  world.edit("a.txt", 9);
  agent.prompt();
  expect(owners(world)).toEqual({ "a.txt": "?" });
});

test("an edit that slips in before a harmless reset runs is reported, and restores", () => {
  const world = scene();
  const [one, two] = [world.start("one"), world.start("two")];
  const reset = one.propose("git reset --hard");
  two.edits("b.txt");
  const edited = world.read("b.txt");
  expect(reset.finish().text).toContain('wiped out uncommitted work of "two"');
  two.runs(/`(cotenant restore.*)`/.exec(two.hears())[1]);
  expect(world.read("b.txt")).toBe(edited);
  expect(owners(world)).toEqual({ "b.txt": "two" });
});

test("an edit that is wiped out before its end is reported can still be restored", () => {
  const world = scene();
  const [one, two] = [world.start("one"), world.start("two")];
  const reset = one.propose("git reset --hard");
  const edit = two.propose({ file: "b.txt", from: "line 2\n", to: "two\n" });
  edit.perform();
  const edited = world.read("b.txt");
  reset.finish();
  expect(edit.report().text).toContain("already replaced your uncommitted change to b.txt");
  world.sh("cotenant restore --yes -- b.txt");
  expect(world.read("b.txt")).toBe(edited);
});

test("a loss during two scripts is told to both, though the victim's own ends first", () => {
  const { world, one, two } = twoSessions();
  const scripts = [one.propose("./test.sh"), two.propose("./tidy.sh")];
  world.sh("rm new.txt");
  for (const script of scripts) expect(script.report().text).toContain("new.txt was wiped out");
});

test("a formatter takes no file from its owner", () => {
  const world = scene({ "a.js": "const a = 1\nconst b = 2\n" });
  const [one, two] = [world.start("one"), world.start("two")];
  two.runs({ file: "a.js", from: "const b = 2\n", to: "const b = f(2,3)\nconst c = 'x'\n" });
  world.program("format", `printf 'const a = 1;\\nconst b = f(\\n  2,\\n  3,\\n);\\nconst c = "x";\\n' > a.js`);
  expect(one.runs("format").text).toBe("");
  expect(two.hears()).toBe("");
  expect(verdict(two, "git commit -m mine -- a.js")).toBe("pass");
});

test("after the person commits a session's edit, their next lines are their own", () => {
  const world = scene();
  world.start("one").edits("a.txt");
  world.sh("git commit -qam done");
  world.edit("a.txt", 9);
  expect(owners(world)).toEqual({ "a.txt": "?" });
});

test("a script that drops a peer's stash entry or branch is found out, and both come back", () => {
  const world = scene();
  const [one, two] = [world.start("one"), world.start("two")];
  one.runs(
    "git worktree add -qb side ../side && cd ../side && echo x >> a.txt && git commit -qam side && git switch -q --detach main",
  );
  one.edits("b.txt");
  one.runs("git stash -q");
  const before = world.sh("git rev-parse side stash");
  world.program("tidy", "git stash clear; git branch -qD side");
  expect(two.runs("tidy").text).toContain("It has been told");
  world.sh("git reflog expire --expire=now --all && git gc -q --prune=now");
  one.runs(/`(cotenant restore.*)`/.exec(one.hears())[1]);
  expect(world.sh("git rev-parse side stash")).toBe(before);
});

test("a script that reaches into another tree unannounced is found out", () => {
  const world = scene();
  world.sh("git worktree add -qb side ../side");
  const [one, two] = [world.start("one", "../side"), world.start("two")];
  one.writes("new.txt");
  world.program("tidy", "rm ../side/new.txt");
  expect(two.runs("tidy").text).toContain("new.txt");
  one.runs(/`(cotenant restore.*)`/.exec(one.hears())[1]);
  expect(world.read("../side/new.txt")).toBe("written by one\n");
});

test("a command in the background is checked when the turn ends", () => {
  const { world, one, two } = twoSessions();
  two.propose({ tool: "Bash", input: { command: "./watch.sh", run_in_background: true } }).report();
  world.sh("rm new.txt");
  two.fire("Stop");
  expect(one.hears()).toContain("new.txt was wiped out");
});

test("either of two presumed owners may commit the file by naming it", () => {
  const world = scene();
  const [one, two] = [world.start("one"), world.start("two")];
  const scripts = [one.propose("./x.sh"), two.propose("./y.sh")];
  world.write("made.txt", "x\n");
  for (const script of scripts) script.report();
  expect(one.runs("cotenant commit -m all").status).not.toBe(0);
  expect(one.runs("cotenant commit -m named -- made.txt").status).toBe(0);
  expect(owners(world)).toEqual({});
});

test("a folder's files are the caller's to have removed when a file takes its place in the same call", () => {
  const world = scene(["pkg/a.txt"]);
  world.start("one").runs("rm -r pkg && echo flat > pkg");
  expect(owners(world)).toEqual({ pkg: "one", "pkg/a.txt": "one" });
});

test("a mode that is set in the index alone is its session's", () => {
  const world = scene();
  const [one, two] = [world.start("one"), world.start("two")];
  one.runs("git update-index --chmod=+x b.txt");
  expect(two.asks("git reset --hard").rules).toEqual(["discard-peer-work"]);
});
