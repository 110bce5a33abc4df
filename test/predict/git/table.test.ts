import { expect, test } from "vitest";
import { READING_VERBS } from "../../../src/guard/plainly-reads.ts";
import { reachOf } from "../../../src/predict/programs/destructive.ts";
import { predicted, project } from "./support.ts";

test("every verb that the hook knows by sight only reads, by the table too", () => {
  const box = project();
  const kindOf = (verb) => predicted(box, `git ${verb} HEAD`).kind;
  expect(READING_VERBS.split("|").filter((verb) => kindOf(verb) !== "read-only")).toEqual([]);
});

test("a step carries what the table says of its verb", () => {
  const box = project();
  const traitsOf = (line) => {
    const { git = {}, destructive } = predicted(box, line).steps.at(-1);
    const traits = { ...git, destructive };
    const names = ["commits", "stashes", "mayStop", "movesOnlyHead", "destructive"].filter((name) => traits[name]);
    return [...names, git.risky].filter(Boolean).join(" ");
  };
  const expected = {
    "git commit --amend": "commits movesOnlyHead always",
    "git revert HEAD": "commits mayStop",
    "git rebase other": "commits mayStop movesOnlyHead destructive with-peers",
    "git rebase other clash": "commits mayStop destructive with-peers",
    "git stash": "stashes destructive with-peers",
    "git stash pop": "destructive with-peers",
    "git stash list": "",
    "git checkout a": "movesOnlyHead destructive",
    "git checkout -B other": "destructive with-peers",
    "git add a": "",
    "git add .": "with-peers",
    "git -c alias.wipe='reset --hard' wipe": "movesOnlyHead destructive always",
    "rm a": "destructive",
    "touch a": "",
  };
  expect(Object.fromEntries(Object.keys(expected).map((line) => [line, traitsOf(line)]))).toEqual(expected);
});

test.each([
  ["git commit -m x", ""],
  ["git commit --amend", "commits"],
  ["git branch x", ""],
  ["git branch  -D x", "commits"],
  ["git worktree  remove x", "trees"],
  ["git worktree add x", ""],
  ["$tool reset --hard", "commits tracked"],
  ["make clean", ""],
])("by its spelling alone, `%s` could harm: %s", (text, reach) => {
  expect(reachOf(text).toSorted().join(" ")).toBe(reach);
});
