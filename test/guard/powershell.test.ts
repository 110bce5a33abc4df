// The advice for a PowerShell call is run by the real PowerShell, where that is installed.
import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { PWSH } from "../support/shells.ts";
import { twoSessions } from "./support.ts";

const asks = (agent, command) =>
  agent.fire("PreToolUse", { tool_name: "PowerShell", tool_input: { command }, tool_use_id: command });

test.skipIf(spawnSync("pwsh", ["--version"]).error).each([
  ["Remove-Item *.md", (world) => expect([world.exists("it's.md"), world.exists("theirs.md")]).toEqual([false, true])],
  [
    "git add -A; git commit -m 'My work'",
    (world) => expect(world.sh("git show --name-only --format=%s")).toBe("My work\n\nb.txt\nit's.md"),
  ],
  ["Remove-Item *.txt", (world) => expect(world.sh("git -C ../repo-feature-two status -s")).toContain(" D c.txt")],
  ["git checkout -b mine; git status", (world) => expect(world.sh("git worktree list")).toContain("[mine]")],
])("the advice for `%s` does the job", (command, check) => {
  const { world, one, two } = twoSessions();
  one.writes("theirs.md");
  two.writes("it's.md");
  const [, advice] = /Instead: `([^`]+)`/.exec(asks(two, command).text);
  expect(asks(two, advice).decision).toBeFalsy();
  expect(world.exec([...PWSH.argv, advice], { env: { ...two.env, ...PWSH.env } })).toMatchObject({ status: 0 });
  check(world);
  expect(world.read("a.txt")).toContain("by one");
});

test("the override is offered as PowerShell writes it, and works", () => {
  const { two } = twoSessions();
  const [, override] = /put `(.+)` before/.exec(asks(two, "git reset --hard").text);
  expect(asks(two, `${override} git reset --hard`).decision).toBeFalsy();
});

test("a replacement across lines is not taken for one that changes nothing", () => {
  const command = "(Get-Content a.txt -Raw) -replace 'line 1\\n.*\\n', '' | Set-Content a.txt";
  expect(asks(twoSessions().two, command).decision).toBe("deny");
});

test("a filter that cannot be worked out is said to be so", () => {
  const { text } = asks(twoSessions().two, "gci *.txt | ? { $_.LastWriteTime -lt $cutoff } | Remove-Item");
  expect(text).toMatch(/cannot tell which files the filter .*LastWriteTime.* so it may discard/);
});

test.each([
  "(Get-Content a.txt) -replace 'line 18', 'mine' | Set-Content a.txt",
  "(Get-Content a.txt -Raw).Replace('line 18', 'mine') | Set-Content a.txt -NoNewline",
  "(Get-Content a.txt) | ForEach-Object { $_ -replace 'line\\s+18$', 'mine' } | Set-Content a.txt",
  "$t = [IO.File]::ReadAllText('a.txt'); [IO.File]::WriteAllText('a.txt', $t.Replace('line 18', 'mine'))",
])("`%s` keeps the peer's line, and is an edit", (command) => {
  expect(asks(twoSessions().two, command)).toMatchObject({ rules: ["same-file"] });
});
