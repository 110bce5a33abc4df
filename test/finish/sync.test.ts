import { expect, test } from "vitest";
import {
  change,
  everything,
  follow,
  hook,
  linesBy,
  owners,
  shown,
  status,
  subjects,
  team,
  upstream,
} from "./support.ts";

test("sync replays the commits and carries everybody's staged and unstaged lines, each with its owner", () => {
  const { box, ana, ben } = team();
  ben.commits("b.txt");
  ben.edits("a.txt", 2);
  ben.runs("git add a.txt");
  ana.edits("a.txt", 9);
  ana.writes("new.txt");
  box.edit("c.txt", 5);
  upstream(box, `${change("a.txt", 10)} && ${change("c.txt", 18)}`);

  expect(ana.runs("cotenant sync").stdout).toContain("1 new commit from origin/main, 1 replayed");

  expect(subjects(box)).toEqual(["Change line 2 of b.txt", "Upstream", "first"]);
  expect(box.read("a.txt")).toBe(linesBy({ 2: "ben", 9: "ana", 10: "mate" }));
  expect(shown(box, ":a.txt")).toBe(linesBy({ 2: "ben", 10: "mate" }));
  expect(box.read("c.txt")).toBe(linesBy({ 5: "the person", 18: "mate" }));
  expect(owners(box)).toEqual({ "a.txt": "ana ben", "c.txt": "?", "new.txt": "ana" });
  expect(ana.asks("git reset -q --soft HEAD~1").rules).toContain("drop-peer-commits");
  expect(box.sh("git stash list")).toBe("");
  expect(ben.hears()).toMatch(/main was moved .* by session "ana": 1 new commit \("Upstream"\)/);
});

test.each([
  ["an uncommitted line", (ben) => ben.edits("a.txt", 4)],
  ["a commit", (ben) => ben.commits("a.txt", 4)],
])("a conflict with %s changes nothing, and names the line and its owner", (_, work) => {
  const { box, ana, ben } = team();
  work(ben);
  ana.edits("b.txt");
  upstream(box, `${change("a.txt", 4)} && ${change("c.txt", 4)}`);
  const before = everything(box);

  const { status: code, stderr } = ana.runs("cotenant sync");

  expect(code).toBe(1);
  expect(stderr).toMatch(/a\.txt.*\b4\b.*"ben"/);
  expect(everything(box)).toBe(before);
});

test("a new file upstream does not replace an untracked one of the same name", () => {
  const { box, ana, ben } = team();
  ben.writes("new.txt");
  upstream(box, "echo theirs > new.txt");

  expect(ana.runs("cotenant sync").stderr).toContain("new.txt");
  expect(box.read("new.txt")).toBe("written by ben\n");
});

test("uncommitted lines follow a file that upstream has renamed", () => {
  const { box, ana, ben } = team({ "a.txt": linesBy({}), "b.txt": "b\n" });
  ben.edits("a.txt");
  upstream(box, "git mv a.txt moved.txt");

  expect(ana.runs("cotenant sync").status).toBe(0);

  expect(box.exists("a.txt")).toBe(false);
  expect(box.read("moved.txt")).toBe(linesBy({ 2: "ben" }));
  expect(owners(box)).toEqual({ "moved.txt": "ben" });
});

test("--dry-run changes nothing, and --undo goes back and keeps what was written since", () => {
  const { box, ana, ben } = team();
  ana.commits("b.txt");
  ben.edits("a.txt");
  upstream(box, change("a.txt", 10));
  const [before, head] = [everything(box), box.sh("git rev-parse HEAD")];
  expect(JSON.parse(ana.runs("cotenant sync --dry-run --json").stdout)).toMatchObject({ gained: 1, merged: ["a.txt"] });
  expect(everything(box)).toBe(before);

  ana.runs("cotenant sync");
  ben.edits("a.txt", 15);
  ana.runs("cotenant sync --undo");

  expect(box.sh("git rev-parse HEAD")).toBe(head);
  expect(box.read("a.txt")).toBe(linesBy({ 2: "ben", 15: "ben" }));
  expect(owners(box)).toEqual({ "a.txt": "ben" });
});

/** Runs `line` once, just before the first git command of this kind. */
function beforeGit(box, pattern, line) {
  const git = box.sh("command -v git");
  box.program(
    "git",
    `case "$*" in *${pattern}*) if mkdir '${box.base}/once' 2>/dev/null; then (cd '${box.repo}' && ${line}); fi;; esac\nexec '${git}' "$@"`,
  );
}

const STAGES = ["'read-tree -m -u'", "update-ref"];

test.each(STAGES)("saves that race with it at %s are kept", (stage) => {
  const { box, ana, ben } = team();
  ben.edits("a.txt");
  upstream(box, `${change("a.txt", 10)} && ${change("b.txt", 10)}`);
  beforeGit(box, stage, "echo late >> a.txt && echo late >> b.txt");

  expect(ana.runs("cotenant sync").status).toBe(0);

  expect(box.read("a.txt")).toBe(`${linesBy({ 2: "ben", 10: "mate" })}late\n`);
  expect(box.read("b.txt")).toBe(`${linesBy({ 10: "mate" })}late\n`);
  expect(status(box)).toEqual([" M a.txt", " M b.txt"]);
});

test.each(STAGES)("killed at %s, it loses nothing, is reported, and the next run finishes", (stage) => {
  const { box, ana, ben } = team();
  ben.edits("a.txt");
  upstream(box, `${change("a.txt", 10)} && ${change("b.txt", 10)}`);
  const git = box.sh("command -v git");
  box.program("git", `case "$*" in *${stage}*) rm "$0"; kill -9 $PPID; exit 1;; esac\nexec '${git}' "$@"`);

  expect(ana.runs("cotenant sync").status).not.toBe(0);
  expect(ben.prompt().text).toContain("was killed half-way");
  expect(ana.runs("cotenant sync").status).toBe(0);

  expect(box.read("a.txt")).toBe(linesBy({ 2: "ben", 10: "mate" }));
  expect(status(box)).toEqual([" M a.txt"]);
  expect(owners(box)).toEqual({ "a.txt": "ben" });
  expect(subjects(box)).toEqual(["Upstream", "first"]);
});

test("a commit that upstream has already is left out, and no commit hook runs", () => {
  const { box, ana } = team();
  ana.edits("a.txt", 2, "line 2 by mate");
  ana.runs("git commit -qam Mine");
  upstream(box, change("a.txt", 2));
  hook(box, "pre-commit", "exit 1");

  expect(ana.runs("cotenant sync").stdout).toMatch(/Left out.*"Mine"/);
  expect(subjects(box)).toEqual(["Upstream", "first"]);
});

test.each([
  ["--onto nowhere", "names no commit"],
  ["--undo", "no sync to take back"],
])("sync %s says what is wrong", (args, message) => {
  expect(team().ana.runs(`cotenant sync ${args}`).stderr).toContain(message);
});

test.each(["git stash && git pull --rebase && git stash pop", "git fetch && git rebase --autostash origin/main"])(
  "it is the advice for `%s`",
  (line) => {
    const { box, ana, ben } = team();
    ana.commits("c.txt");
    ana.edits("a.txt");
    ben.edits("b.txt");
    upstream(box, change("b.txt", 10));
    box.sh("git fetch -q");

    expect(follow(ana, line).advice).toContain("cotenant sync");

    expect(subjects(box)).toEqual(["Change line 2 of c.txt", "Upstream", "first"]);
    expect(owners(box)).toEqual({ "a.txt": "ana", "b.txt": "ben" });
  },
);

test("it is pointed to where git itself will refuse a dirty tree", () => {
  const { ana, ben } = team();
  ben.edits("b.txt");

  expect(ana.asks("git pull --rebase").text).toContain("`cotenant sync`");
});
