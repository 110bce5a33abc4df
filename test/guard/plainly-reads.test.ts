import fc from "fast-check";
import { expect, test } from "vitest";
import { plainlyReads } from "../../src/guard/plainly-reads.ts";
import { predict } from "../../src/predict/predict.ts";
import { Statuses } from "../../src/system/git/statuses.ts";
import { sandbox } from "../support/sandbox.ts";

test("everyday reading is known by sight", () => {
  const lines = [
    "ls -la src",
    "git log --oneline -5 && grep -rn 'a > b' src | head -20",
    'cd src; rg "x; y" 2>/dev/null || true',
  ];
  expect(lines.filter((line) => !plainlyReads(line))).toEqual([]);
});

test("whatever is known by sight is read-only for the interpreter too", () => {
  const box = sandbox({ "a.txt": "a\n" });
  const runtime = box.runtime();
  const programs = fc.constantFrom(
    "ls",
    "cat",
    "echo",
    "cd",
    "rg",
    "grep",
    "git log",
    "git diff",
    "git grep",
    "git show",
    "git stash",
    "rm",
    "lsof",
    "git log-x",
  );
  const words = fc.constantFrom(
    ...[
      "a.txt",
      "*",
      "-n",
      "HEAD~1",
      "2>&1",
      "2>/dev/null",
      "'; rm a.txt'",
      '"x y"',
      "2>/dev/nullx",
      "2>&1x",
      "> a.txt",
      "$(rm a.txt)",
      '"$(rm a.txt)"',
      "`rm a.txt`",
    ],
    ...[
      "--output=a.txt",
      "--out'p'ut=a.txt",
      "'--output'",
      "-O",
      "-nOrm",
      "--open-files-in-pager",
      "--pre=rm",
      "--pre",
      "'",
      '"',
      "\\",
      "\nrm a.txt",
      "&",
      "#",
    ],
  );
  const command = fc
    .tuple(programs, fc.array(words, { maxLength: 3 }))
    .map(([program, args]) => [program, ...args].join(" "));
  const lines = fc
    .tuple(fc.array(command, { minLength: 1, maxLength: 2 }), fc.constantFrom(" && ", "; ", " | ", "||", " "))
    .map(([commands, joint]) => commands.join(joint));
  const plain = fc.sample(lines, { numRuns: 20_000 }).filter(plainlyReads);
  const kindOf = (line) =>
    predict(
      { kind: "shell", dialect: "bash", command: line },
      { runtime, statuses: new Statuses(runtime), cwd: box.repo },
    ).kind;
  expect(plain.length).toBeGreaterThan(500);
  expect([...new Set(plain)].filter((line) => kindOf(line) !== "read-only")).toEqual([]);
});
