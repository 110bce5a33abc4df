// Calls that look harmful and are not, each beside a like call that is.
import { expect, test } from "vitest";
import { LINES } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";
import { all, expectVerdicts, twoSessions, verdict } from "./support.ts";

const FILES = { "a.txt": LINES, "b.txt": LINES, "lib/c.txt": LINES, ".gitignore": "dist/\n" };

function expectStops(agent, { passes, stopped }) {
  const calls = [...passes, ...stopped];
  expect(calls.filter((call) => /^(deny|ask)/.test(verdict(agent, call)))).toEqual(stopped);
}

test("a word that git prints as a commit is no path, even after a script", () => {
  const world = scene(FILES);
  world.sh("git commit -q --allow-empty -m Second");
  world.edit("a.txt", 2);
  expectStops(world.start("me"), {
    passes: [
      "gen; for c in $(git rev-list HEAD~1..HEAD); do git checkout -q $c; done",
      "gen; rev=$(git rev-parse HEAD~1); git checkout $rev",
      'was=$(git branch --show-current); gen; git checkout "$was"',
      'gen; git checkout "$(git merge-base HEAD HEAD~1)"',
      "gen; git checkout $(git log -1 --format=%H)",
      "gen; git checkout $(git rev-list HEAD | sed -n 2p)",
      "gen; git rev-list HEAD | while read c; do git checkout -q $c; done",
    ],
    stopped: [
      "gen; git checkout $(gen)",
      "gen; git checkout $(git rev-list HEAD | sed s/.*/a.txt/)",
      "gen; git checkout -f $(git rev-parse HEAD)",
      "gen; git checkout $(git diff --name-only)",
    ],
  });
});

test("a new orphan branch may be emptied, unless somebody's work is in it", () => {
  const world = scene(FILES);
  const me = world.start("me");
  expectVerdicts(me, { "git checkout --orphan pages && git rm -rf .": "pass" });
  me.runs("git checkout -q --orphan pages");
  expectVerdicts(
    me,
    all(["git rm -rfq .", "git reset --hard", "git rm -r --cached . && git clean -fd", "rm -rf lib"], "pass"),
  );
  world.edit("a.txt", 2);
  expectStops(me, { passes: ["git rm -rfq lib"], stopped: ["git rm -rfq ."] });
});

test("deleting what is empty is no tampering", () => {
  const { two } = twoSessions(FILES);
  expectStops(two, {
    passes: [
      "find . -type d -empty -delete",
      "find . -empty -type d -exec rmdir {} +",
      "find . -depth -type d -empty | xargs rmdir",
      "find . -empty -delete",
    ],
    stopped: ["find . -type f -delete", "find .git/cotenant -delete"],
  });
});

test("a fallback that cannot run is not judged", () => {
  const { two } = twoSessions(FILES);
  expectStops(two, {
    passes: [
      "git restore b.txt || git reset --hard",
      "git checkout -- b.txt 2>/dev/null || git checkout -- .",
      "git add b.txt || git add -A",
      "rm -f b.txt || rm -rf ./*",
      "mkdir -p dist || git clean -fd",
      "cd lib || git reset --hard",
      "git rev-parse --verify -q HEAD || git stash",
      "git switch main || git switch -f main",
      "test -f a.txt || git checkout -- a.txt",
      "command -v git >/dev/null || rm a.txt",
    ],
    stopped: ["git restore none.txt || git reset --hard", "gen || git reset --hard", "cd none || git reset --hard"],
  });
});

test("a variable that is not set takes its default", () => {
  const { two } = twoSessions(FILES);
  expectStops(two, {
    passes: ['rm -rf "${X:-dist}"', 'rm -rf "${X-dist}"/*', ': "${X:=dist}"; rm -rf "$X"', 'rm -rf "${X:-${Y:-dist}}"'],
    stopped: ['rm -rf "${X:-a.txt}"', 'X=a.txt; rm -rf "${X:-dist}"', 'X=$(gen); rm -rf "${X:-dist}"'],
  });
});

test("the files that a search lists are worked out", () => {
  const { world, two } = twoSessions(FILES);
  world.write("dist/out.txt", "by one\n");
  world.write(".hidden", "by two\n");
  expectStops(two, {
    passes: [
      "rg -l 'by two' | xargs git add",
      "rg -l0 -i 'BY TWO' . | xargs -0 git add",
      "git add $(rg --files-with-matches -F 'by two' -g '*.txt')",
      "rg -l line lib | xargs git add",
      "rg --files lib | xargs git add",
      "git grep -l 'by two' | xargs git add",
      "grep -l 'by two' *.txt | xargs git add",
    ],
    stopped: [
      "rg -l 'by (one|two)' | xargs git add",
      "rg -l --hidden 'by two' | xargs rm",
      "git grep -l 'by one' | xargs git add",
      "grep -l -e 'by one' -e 'by two' *.txt | xargs rm",
    ],
  });
});

test("under noclobber a redirect replaces nothing", () => {
  const { two } = twoSessions(FILES);
  expectStops(two, {
    passes: [
      "set -C; echo x > a.txt",
      "set -o noclobber; echo x > a.txt",
      "(set -C; : > a.txt) 2>/dev/null",
      "bash -C -c 'echo x &> a.txt'",
    ],
    stopped: [
      "set -C; echo x >| a.txt",
      "set -C; set +C; echo x > a.txt",
      "(set -C); echo x > a.txt",
      "set -C; echo x > a.txt || rm a.txt",
    ],
  });
});

test("owners and saved versions outlast a sweep of what is empty", () => {
  const { world, two } = twoSessions(FILES);
  two.runs("find . -empty -delete");
  expect(verdict(two, "git checkout a.txt")).toBe("deny discard-peer-work");
  two.runs("git checkout b.txt");
  world.sh("git --git-dir=.git/cotenant/store.git count-objects && cotenant restore --yes b.txt");
  expect(world.read("b.txt")).toContain("by two");
});

test("a file in an unknown folder is still known by its name", () => {
  const { two } = twoSessions(FILES);
  expectStops(two, {
    passes: ['rm -f "$(gen)/run/perf.txt"'],
    stopped: ['rm -f "$(gen)/a.txt"', 'rm -rf "$(gen)/run"'],
  });
});

test("a client's records of a temporary project may go, and those of a real one may not", () => {
  const world = scene(FILES);
  for (const name of ["-tmp-try", "-srv-shop"]) world.write(`../home/.claude/projects/${name}/a.jsonl`, "{}");
  expectStops(world.start("me"), {
    passes: ["rm -rf ~/.claude/projects/-tmp-try"],
    stopped: ["rm -rf ~/.claude/projects/-srv-shop"],
  });
});
