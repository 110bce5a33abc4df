import { expect, test } from "vitest";
import { change, team, upstream } from "../finish/support.ts";
import { pair } from "../guard/support.ts";
import { linesBy } from "../recovery/support.ts";
import { LINES } from "../support/sandbox.ts";

const reads = (box, agent, file) =>
  agent.fire("PreToolUse", { tool_name: "Read", tool_input: { file_path: box.path(file) }, tool_use_id: "read" });
/** Warnings aside. */
function verdict(agent, call) {
  const { decision, rules } = agent.asks(call);
  return decision ? `${decision} ${rules.at(-1)}` : "pass";
}
const REWRITE = { file: "a.txt", content: `${LINES}mine\n` };
const STALE = "deny stale-write";

test("a rewrite from an old read is stopped, shows the lines, and passes after a new read", () => {
  const { box, ana, ben } = pair();
  reads(box, ana, "a.txt");
  ben.commits("a.txt", 5);

  const { text, decision } = ana.asks(REWRITE);
  expect(decision).toBe("deny");
  expect(text).toMatch(/a\.txt: "ben".*\n +line 5 by ben\nRead it again, as with `cat a\.txt`/);
  expect(verdict(ana, REWRITE)).toBe(STALE);
  expect(box.sh("cotenant log --json")).not.toContain("line 5 by ben");

  reads(box, ana, "a.txt");
  expect(verdict(ana, REWRITE)).toBe("pass");
});

test.each([
  ["cat a.txt", STALE],
  ["sed -n '1,20p' a.txt", STALE],
  ["cd . && head -50 ./a.txt | tail -40; npm test", STALE],
  ['nl -ba "a.txt" | sed -n 1,9p', STALE],
  ["cat a.txt | wc -l", "pass"],
  ["cat a.txt > ../copy", "pass"],
  ["grep line a.txt", "pass"],
  ["cat <<EOF\ncat a.txt\nEOF", "pass"],
])("after `%s` the rewrite gets: %s", (line, expected) => {
  const { ana, ben } = pair();
  ana.runs(line);
  ben.commits("a.txt", 5);

  expect(verdict(ana, REWRITE)).toBe(expected);
});

test.each([
  ["the person's save", (box) => box.edit("a.txt", 5)],
  ["the person's commit", (box) => box.sh(`${change("a.txt", 5)} && git commit -qam Theirs`)],
  ["the caller's own pull", (box, ana) => [upstream(box, change("a.txt", 5)), ana.runs("git pull -q")]],
  ["a sync", (box, ana) => [upstream(box, change("a.txt", 5)), ana.runs("cotenant sync")]],
])("lines that came by %s count, for a here-document too", (_, happen) => {
  const { box, ana } = team();
  ana.runs("cat a.txt");
  happen(box, ana);

  expect(ana.asks(`cat > a.txt <<'EOF'\n${LINES}EOF`).rules).toContain("stale-write");
});

test("a read that follows a pull in one line has seen what the pull brought", () => {
  const { box, ana } = team();
  upstream(box, change("a.txt", 5));
  ana.runs("git pull -q && cat a.txt");

  expect(verdict(ana, REWRITE)).toBe("pass");
});

test("the caller's own lines, a formatter's layout, and lines that the rewrite keeps stop nothing", () => {
  const { box, ana, ben } = pair();
  ben.edits("a.txt", 1);
  reads(box, ana, "a.txt");
  ben.runs("git commit -qam Seen");
  ana.edits("a.txt", 9);
  ana.runs("echo extra >> a.txt");
  box.sh("sed -i.bak 's/^line 3$/  line 3;/' a.txt && rm a.txt.bak && git commit -qam Layout");
  expect(verdict(ana, REWRITE)).toBe("pass");

  ben.commits("a.txt", 5);
  ana.edits("a.txt", 12);
  expect(verdict(ana, REWRITE)).toBe(STALE);
  expect(verdict(ana, { file: "a.txt", content: linesBy({ 5: "ben" }) })).toBe("pass");
});

test("a session that wrote a file has seen it", () => {
  const { box, ana } = pair();
  ana.writes("new.txt", "one\n");
  box.sh("echo 'by the person' >> new.txt && git add -A && git commit -qm More");

  expect(verdict(ana, { file: "new.txt", content: "two\n" })).toBe("deny stale-write");
});

test("a checkout with CRLF line ends is guarded too", () => {
  const { box, ana } = pair();
  box.sh("git config core.autocrlf true && rm a.txt && git checkout -q a.txt");
  ana.runs("cat a.txt");
  box.sh("printf 'theirs\\r\\n' >> a.txt && git commit -qam Theirs");

  expect(ana.asks(REWRITE).text).toMatch(/\n +theirs\nRead/);
});

test("an ignored file's lines are not shown", () => {
  const { ana, ben } = pair({ ".gitignore": ".env\n" });
  ana.writes(".env", "A=1\n");
  ana.runs("cat .env");
  ben.runs("echo B=hunter2 >> .env");

  const { text, rules } = ana.asks({ file: ".env", content: "A=2\n" });
  expect(rules).toContain("stale-write");
  expect(text).not.toContain("hunter2");
});

test("before an edit a session hears once of the files that it read and others changed, and of no other", () => {
  const { box, ana, ben } = pair(["a.txt", "b.txt", "c.txt", "d.txt", "e.txt"]);
  ana.runs("cat a.txt b.txt c.txt");
  ana.runs("sed -i.bak s/^line.3/three/ c.txt");
  ben.edits("a.txt");
  ben.edits("d.txt");
  box.edit("b.txt", 2);

  const { text } = ana.edits("e.txt");

  expect(text).toContain('Changed since you read it, by session "ben" and the person or a script: a.txt, b.txt.');
  ben.edits("a.txt", 9);
  expect(ana.edits("e.txt", 9).text).toBe("");
  ana.runs("cat a.txt");
  ben.edits("a.txt", 12);
  expect(ana.runs("git commit -qm Mine e.txt").text).toContain("since you read it");
});

test("a read of some turns ago is no longer mentioned", () => {
  const { ana, ben } = pair();
  ana.runs("cat a.txt");
  for (let turn = 0; turn < 3; turn++) ana.prompt();
  ben.edits("a.txt");

  expect(ana.edits("b.txt").text).not.toContain("a.txt");
});

test("a read starts no git process", () => {
  const { box, ana } = pair();
  box.program("git", `echo "$*" >> '${box.base}/started'; exit 1`);

  reads(box, ana, "a.txt");
  ana.runs("cat a.txt; sed -n 1,5p b.txt");

  expect(box.exists("../started")).toBe(false);
});

test("after a compaction the briefing comes again, with the session's own trees and claims", () => {
  const { box, ana } = pair();
  ana.runs("cotenant claim cart && cotenant worktree new part");

  const { text } = ana.fire("SessionStart", { source: "compact" });

  expect(text).toMatch(/this session is "ana".*"ben".*Your own claims:\n +"?cart/s);
  expect(text).toContain(`Your own trees: ${box.repo}-part on part.`);
});
