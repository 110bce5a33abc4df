import { expect, test } from "vitest";
import { explain } from "../dist/index.mjs";
import { twoSessions } from "./guard/support.ts";

const shell = (command) => ({ kind: "shell", command });

test("the library's explain gives what the command prints, for a session or a newcomer, and records nothing", () => {
  const { world } = twoSessions();
  const where = { cwd: world.repo, env: world.env };
  const state = () => world.sh("find .git -type f | sort | xargs cksum");
  const before = state();
  const answers = [
    explain(shell("git checkout -- a.txt"), { ...where, as: "one" }),
    explain(shell("git checkout -- a.txt"), { ...where, as: "two" }),
    explain(shell("git checkout -- a.txt"), where),
    explain({ ...shell("Remove-Item new.txt"), dialect: "powershell" }, where),
    explain({ kind: "edit", edits: [{ type: "change", path: "c.txt" }] }, where),
  ];
  expect(state()).toBe(before);
  expect(answers.map(({ level }) => level)).toEqual(["allow", "block", "block", "block", "warn"]);
  const printed = [
    "--as one 'git checkout -- a.txt'",
    "--as two 'git checkout -- a.txt'",
    "'git checkout -- a.txt'",
    "--powershell 'Remove-Item new.txt'",
    "--edit c.txt",
  ].map((args) => world.run(`cotenant explain --json ${args}`).stdout);
  const timeless = (json) => JSON.parse(json.replace(/\d+ (s|min) ago/g, "lately"));
  expect(answers.map((answer) => timeless(JSON.stringify(answer)))).toEqual(printed.map(timeless));
});

test("the library's explain names what is wrong with its arguments", () => {
  const { world } = twoSessions();
  const where = { cwd: world.repo, env: world.env };
  expect(() => explain("git stash", where)).toThrow('must be of kind "shell" with a command');
  expect(() => explain(shell("ls"), { ...where, as: "three" })).toThrow("three");
  expect(() => explain(shell("ls"), { ...where, cwd: world.home })).toThrow("is not in a git repository");
});
