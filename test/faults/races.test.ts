import { expect, test } from "vitest";
import { owners, twoSessions } from "../guard/support.ts";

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
