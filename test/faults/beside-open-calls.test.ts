// Ordinary work goes on while somebody's call is open: a long script, or a call that waits for the person's yes.
import { describe, expect, test } from "vitest";
import { owners, twoSessions } from "../guard/support.ts";
import { as } from "../recovery/support.ts";
import { LINES } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";

const EDIT = { file: "c.txt", from: "line 2\n", to: "two\n" };

describe("what the person saves stays the person's", () => {
  test.each([
    ["an edit", EDIT],
    ["a write", { file: "c.txt", content: "new\n" }],
  ])("beside %s that is never made", (_, call) => {
    const { world, one, two } = twoSessions();
    two.propose(call);
    world.edit("c.txt", 9);
    one.runs("touch other.txt");
    two.prompt();
    expect(owners(world)["c.txt"]).toBe("?");
  });

  test("between two sessions' edits", () => {
    const { world, one, two } = twoSessions();
    const first = two.propose(EDIT);
    first.perform();
    world.edit("c.txt", 9);
    one.edits("c.txt", 18);
    first.report();
    expect(owners(world)["c.txt"]).toBe("? one two");
  });
});

/** Within a line, so that it suits either line end. */
const edit = (agent, file = "a.txt", line = 9) => agent.runs({ file, from: `line ${line}`, to: `mine ${line}` });
const commit = (agent) => agent.runs("git commit -qm mine -- a.txt");

/** What "one" does while a script of "two" runs, and who then owns a.txt. None of it loses anything. */
const HARMLESS = {
  "commits and edits": [({ one }) => [commit(one), edit(one)], "one"],
  "commits by cotenant and edits": [({ world, one }) => [as(world, one).commit(), edit(one)], "one"],
  "commits on a branch and leaves it": [
    ({ world, one }) => [world.sh("git switch -qc side"), commit(one), world.sh("git switch -q main")],
    undefined,
  ],
  "commits on a branch, leaves it and edits": [
    ({ world, one }) => [world.sh("git switch -qc side"), commit(one), world.sh("git switch -q main"), edit(one)],
    "one",
  ],
  "commits and reverts": [({ one }) => [commit(one), one.runs("git revert --no-edit HEAD"), edit(one)], "one"],
  "stashes, pops and edits": [
    ({ one }) => [one.runs("git stash -q -- a.txt"), one.runs("git stash pop -q"), edit(one)],
    "one",
  ],
  "undoes and edits": [({ world, one }) => [as(world, one).undo(one), edit(one)], "one"],
  "renames and edits": [({ one }) => [one.runs("git mv a.txt d.txt"), edit(one, "d.txt")], "one"],
  "deletes and writes": [({ one }) => [one.runs("rm a.txt"), one.writes("a.txt")], "one"],
  "edits twice at once": [
    ({ one }) => {
      const first = one.propose({ file: "a.txt", from: "line 9", to: "nine" });
      first.perform();
      return [edit(one, "a.txt", 18), first.report()];
    },
    "one",
  ],
  "tries an edit while its work is put aside": [
    ({ world, one }) => {
      world.sh("git stash -q");
      const failed = one.propose({ file: "a.txt", from: "mine 5", to: "five" }).report(1);
      world.sh("git stash pop -q");
      return [failed, edit(one)];
    },
    "one",
  ],
};

const SETTINGS = {
  "plain files": "true",
  autocrlf: "git config core.autocrlf true",
  "a filter":
    "git config filter.f.smudge 'sed s/^kept/KEPT/' && git config filter.f.clean 'sed s/^KEPT/kept/' && echo '*.txt filter=f' > .git/info/attributes",
};

describe.each(Object.keys(SETTINGS))("beside a peer's long script, with %s,", (setting) => {
  test.each(Object.keys(HARMLESS))("a session that %s keeps its lines, and nobody hears of a loss", (name) => {
    const [act, owner] = HARMLESS[name];
    const world = scene({ "a.txt": `${LINES}kept\n` });
    world.sh(`${SETTINGS[setting]} && rm a.txt && git checkout -q a.txt`);
    const [one, two] = [world.start("one"), world.start("two")];
    edit(one, "a.txt", 5);
    const script = two.propose("./test.sh");
    const replies = [...act({ world, one }), script.report(), one.prompt()];
    expect(replies.map((reply) => reply?.text).join("\n")).not.toMatch(/wiped out|your uncommitted/);
    expect(owners(world)["a.txt"]).toBe(owner);
  });
});

test("what a script wipes is told although its victim has committed other lines meanwhile", () => {
  const { world, one, two } = twoSessions();
  const script = two.propose("./tidy.sh");
  commit(one);
  edit(one);
  world.sh("git checkout -q a.txt");
  script.report();
  expect(one.hears()).toContain("your uncommitted work in a.txt was wiped out");
});

test("work that the person commits before switching branch during a script is no loss, but the rest is", () => {
  const { world, one, two } = twoSessions();
  world.sh("git branch other");
  const script = two.propose("./test.sh");
  world.sh("git commit -qm Keep -- a.txt && git switch -q other && rm new.txt");
  expect(script.report().text).toMatch(/wiped out uncommitted work of "one" in new\.txt\./);
  const heard = one.prompt().text;
  expect(heard).toContain("your uncommitted work in new.txt was wiped out");
  expect(heard).toMatch(/from main to other/);
});

test("a line that a script changes and puts back stays its writer's", () => {
  const { world, one, two } = twoSessions();
  const [script, text] = [two.propose("./mutate.sh"), world.read("a.txt")];
  world.write("a.txt", text.replace("line 2 by one", "mutant"));
  one.propose({ file: "a.txt", from: "line 2 by one", to: "two" }).report(1);
  world.write("a.txt", text);
  script.report();
  edit(one);
  expect(owners(world)["a.txt"]).toBe("one");
});

describe.each([
  ["an edit", EDIT],
  ["a write", { file: "c.txt", content: "new\n" }],
  ["an unpredicted edit", "perl -pi -e 's/absent/x/' c.txt"],
  ["an unpredicted append", "grep absent b.txt >> c.txt"],
  ["a revert", "git checkout -q c.txt"],
  ["a removal", "rm c.txt"],
])("%s that changes nothing takes none of a peer's edits meanwhile", (_, call) => {
  test.each([
    ["fails", (_two, open) => open.report(1)],
    ["is never made", (two) => two.prompt()],
  ])("when it %s", (_, end) => {
    const { world, one, two } = twoSessions();
    const open = two.propose(call);
    const replies = [edit(one, "c.txt", 9), edit(one, "c.txt", 18), end(two, open), one.prompt()];
    expect(owners(world)["c.txt"]).toBe("one");
    expect(replies.map(({ text }) => text).join("\n")).not.toMatch(/wiped out|your uncommitted/);
  });
});

test("an unpredicted edit whose end is reported late takes neither of a peer's next two edits", () => {
  const { world, one, two } = twoSessions();
  const first = two.propose("perl -pi -e 's/line 5/five/' c.txt");
  first.perform();
  edit(one, "c.txt", 9);
  edit(one, "c.txt", 18);
  first.report();
  as(world, two).undo(two);
  expect(world.read("c.txt")).toBe(LINES.replace("line 9", "mine 9").replace("line 18", "mine 18"));
});

describe("a call whose end is never reported is no loss to its own session", () => {
  test("a revert, when no peer has run a command", () => {
    const { one, two } = twoSessions();
    one.edits("c.txt");
    one.propose("git checkout HEAD -- c.txt").perform();
    two.edits("b.txt", 18);
    expect(one.prompt().text).not.toContain("wiped out");
  });

  test("a write that left what was predicted, whatever peers have run", () => {
    const { one, two } = twoSessions();
    one.edits("c.txt");
    one.propose({ file: "c.txt", content: "new\n" }).perform();
    two.runs("touch other.txt");
    expect(one.prompt().text).not.toContain("wiped out");
  });
});
