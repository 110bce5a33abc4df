import fc from "fast-check";
import { expect, test } from "vitest";
import { patched, readPatch, reversed } from "../../../src/predict/git/patch.ts";
import { verbFor } from "../../../src/predict/git/verbs/table.ts";
import { Args, optionsIn } from "../../../src/predict/shell/options.ts";
import { wordOf } from "../../../src/predict/shell/words.ts";
import { quotePath, unquotePath } from "../../../src/system/git/quoting.ts";
import { Pattern } from "../../../src/system/glob.ts";
import { sandbox } from "../../support/sandbox.ts";

const TABLE = "f,force n,dry-run d m,message= S,gpg-sign? no-verify hard";
const read = (...words) =>
  new Args(
    words.map((word) => (typeof word === "string" ? wordOf(word) : word)),
    TABLE,
    { git: true },
  );
const summary = (args) => ({ ...Object.fromEntries(args.inForce()), _: args.operands.map(({ text }) => text) });

test.each([
  ["-fdm text x", { force: [], d: [], message: ["text"], _: ["x"] }],
  ["-fmtext", { force: [], message: ["text"], _: [] }],
  ["x --ha --mess=a=b", { hard: [], message: ["a=b"], _: ["x"] }],
  ["-f --no-force -n --no-dry", { _: [] }],
  ["--no-verify --verify", { _: [] }],
  ["-m -n -- -f", { message: ["-n"], _: ["-f"] }],
  ["-S key -Sother", { "gpg-sign": ["other"], _: ["key"] }],
  ["--end-of-options -f - --", { _: ["-f", "-"] }],
])("reads %s", (line, expected) => {
  expect(summary(read(...line.split(" ")))).toEqual(expected);
});

test("an unknown word is a value after a known option, and an operand anywhere else", () => {
  const unknown = (text, prefix) => ({ text, prefix, known: false });
  expect(read("-m", unknown("$X"), unknown("--message=$Y", "--message="), unknown("-m$Z", "-m")).operands).toEqual([]);
  expect(read(unknown("-f$X", "-f"), unknown("--$Y", "--")).operands).toHaveLength(2);
});

const MODELLED =
  `add rm mv commit reset checkout restore switch clean apply am merge pull rebase cherry-pick revert branch tag
  update-ref symbolic-ref push fetch read-tree checkout-index update-index merge-file init clone stash:push stash:pop
  stash:drop worktree:add worktree:remove worktree:move worktree:prune`.split(/\s+/);

test("the tables hold every long option of this git, and agree on which take a value", () => {
  const box = sandbox({});
  const wrong = MODELLED.flatMap((command) => {
    const [name, ...rest] = command.split(":");
    const { options } = verbFor(
      name,
      rest.map((text) => wordOf(text)),
    ).verb;
    const listed = box.run(`git ${name} ${rest} --git-completion-helper-all`).stdout.split(/\s+/);
    const own = listed.filter((word) => /^--./.test(word) && !word.startsWith("--no-"));
    return own.flatMap((word) => {
      const args = new Args([wordOf(word.replace(/=$/, "")), wordOf("next")], options, { git: true });
      const exact = optionsIn(options).some(
        (option) => option.name.replace(/^no-/, "") === word.replace(/^--|=$/g, ""),
      );
      return exact && (!word.endsWith("=") || args.operands.length === 0) ? [] : [`${command} ${word}`];
    });
  });
  expect(wrong).toEqual([]);
});

const anyWord = fc.oneof(
  fc.constantFrom(
    "-f",
    "-fd",
    "-m",
    "-S",
    "--",
    "--no-",
    "--no-force",
    "--message",
    "--=",
    "-",
    "--end-of-options",
    "x",
  ),
  fc.string(),
  fc.string().map((text) => `-${text}`),
);

test("any words are read without an error, and whatever follows `--` is an operand", () => {
  fc.assert(
    fc.property(fc.array(anyWord), fc.array(anyWord), (before, after) => {
      const { operands } = read(...before, "x", "--", ...after);
      expect(operands.slice(operands.length - after.length).map(({ text }) => text)).toEqual(after);
    }),
    { numRuns: 2000 },
  );
});

test("bundled, split, long and abbreviated spellings read alike", () => {
  const spellings = { f: ["-f", "--force", "--fo"], n: ["-n", "--dry-run", "--dry"], d: ["-d", "-d", "-d"] };
  fc.assert(
    fc.property(fc.array(fc.constantFrom("f", "n", "d"), { minLength: 1 }), fc.nat(2), (letters, way) => {
      expect(summary(read("x", ...letters.map((letter) => spellings[letter][way])))).toEqual(
        summary(read(`-${letters.join("")}`, "x")),
      );
    }),
  );
});

test("any text is read as a glob or a patch without an error, and any name survives quoting", () => {
  const pieces = (...parts) =>
    fc.array(fc.oneof(fc.constantFrom(...parts), fc.string({ maxLength: 3 }))).map((all) => all.join(""));
  const patch = pieces(
    "diff --git a/x b/x\n",
    "--- a/x\n",
    "+++ b/x\n",
    "@@ -1,2 +1 @@\n",
    "-a\n",
    "+b\n",
    " c\n",
    "\\ No\n",
  );
  fc.assert(
    fc.property(
      pieces("*", "**/", "[", "]", "[!", "\\", "-", "[:alpha:]"),
      patch,
      fc.string({ unit: "grapheme" }),
      (glob, text, name) => {
        expect(typeof new Pattern(glob, { dialect: "git", byFolder: true }).matches(name)).toBe("boolean");
        for (const each of readPatch(text, 1)) patched(name, reversed(each));
        expect(unquotePath(quotePath(name))).toBe(name);
      },
    ),
    { numRuns: 1000 },
  );
});

test.each([
  ["*.ts", "src/a.ts", false, true],
  ["*.ts", "src/a.ts", true, false],
  ["**/a.ts", "a.ts", true, true],
  ["src/**/a.ts", "src/x/y/a.ts", true, true],
  ["src/**", "src/x/y", true, true],
  ["[!a-c]x", "bx", false, false],
  ["[[:digit:]]\\*", "1*", false, true],
  ["{a,b}", "a", false, false],
  ["@(a|b)", "a", false, false],
  ["[[:alpha:]]", "é", false, false],
  [`${"*a".repeat(40)}b`, "a".repeat(200), false, false],
])("glob %s against %s", (pattern, text, byFolder, expected) => {
  expect(new Pattern(pattern, { dialect: "git", byFolder }).matches(text)).toBe(expected);
});
