import fc from "fast-check";
import picomatch from "picomatch";
import { expect, test } from "vitest";
import { covers, matchesBranch, matchesGlob } from "../../src/system/glob.ts";
import { sandbox } from "../support/sandbox.ts";

const joined = (...names) =>
  fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 3 }).map((parts) => parts.join("/"));
const PLAIN = ["a", "src", "*", "**", "*.ts", "?", "a*", "[ab]", "[a-c].ts", "[[:digit:]]", ".*", "\\*"];
const paths = joined("a", "b", "ab", "src", "a.ts", "b.js", ".env", "2", "é", "[id]", "*");

test("the config's globs mean what they mean to picomatch, the matcher that most JavaScript tools use", () => {
  const more = ["{a,src}", "*.{ts,js}", "{a,{b,2}}", "{src/a,b}", "{1..3}", "@(a|b)", "+(a|b)", "(a|b)", "[id]"];
  const globs = joined(...PLAIN, ...more).filter((glob) => !/\*.*\/\*\*$/.test(glob));
  fc.assert(
    fc.property(globs, paths, (glob, path) => {
      const fits = picomatch(glob, { dot: true });
      const folders = path.split("/").map((_, at, names) => names.slice(0, at + 1).join("/"));
      expect(matchesGlob(path, [`/${glob}`])).toBe(folders.some((folder) => fits(folder)));
    }),
    { numRuns: 5000 },
  );
});

test("git's dialect ignores what git ignores", () => {
  const box = sandbox({});
  const files = fc.sample(paths, { numRuns: 100 }).filter((file) => !file.includes("é"));
  box.write("../files", files.join("\n"));
  const globs = fc.sample(joined(...PLAIN, "[!a]", "{a,b}", "@(a)"), { numRuns: 60 });
  for (const glob of globs.filter((each) => !each.endsWith("**"))) {
    box.write(".gitignore", `/${glob}\n`);
    const ignored = box.run("tr '\\n' '\\0' < ../files | git check-ignore -z --stdin");
    expect(ignored.stderr).toBe("");
    expect(
      files.filter((file) => covers(glob, file, "git")),
      glob,
    ).toEqual(ignored.stdout.split("\0").filter(Boolean));
  }
});

test.each([
  ["*.sql", "db/a.sql", true],
  ["dist/", "web/dist/a.js", true],
  ["dist/**", "dist", true],
  ["/dist", "web/dist/a.js", false],
  ["app/(auth)/*", "app/(auth)/page.tsx", true],
  ["src/!(gen)/*", "src/gen/a", false],
  ["src/!(gen)/*", "src/lib/a", true],
  ["!docs/**", "src/a", true],
  ["!docs/**", "docs/a", false],
])("%s covers %s: %s", (glob, path, expected) => {
  expect(matchesGlob(path, [glob])).toBe(expected);
});

test("a branch is matched whole", () => {
  const branches = ["main", "feature/main", "release/1", "release/1/fix", "v1"];
  const matching = (glob) => branches.filter((branch) => matchesBranch(branch, [glob]));
  expect(["main", "release/*", "release/**", "{main,v?}"].map(matching)).toEqual([
    ["main"],
    ["release/1"],
    ["release/1", "release/1/fix"],
    ["main", "v1"],
  ]);
});
