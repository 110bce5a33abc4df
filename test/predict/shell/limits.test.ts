import fc from "fast-check";
import { expect, test } from "vitest";
import { parsePatch } from "../../../src/predict/patch.ts";
import { LIMITS } from "../../../src/predict/shell/limits.ts";
import { DeadlineError, withDeadline } from "../../../src/system/runtime.ts";
import { harmsOf, predictIn, sharedBox } from "./support.ts";

const box = sharedBox();
const RUNS = Number(process.env.FUZZ_RUNS ?? 500);

test.each([
  ["a line that is too long", `echo ${"x".repeat(LIMITS.lineLength)}; rm a.txt`, "?. opaque"],
  ["a harmless line that is too long", `echo ${"x".repeat(LIMITS.lineLength)}`, "opaque"],
  ["a long here-document", `cat > a.txt <<'EOF'\n${"rm -rf src\n".repeat(50_000)}EOF`, "!a.txt"],
  ["deep nesting", `${"( ".repeat(200)}rm a.txt${" )".repeat(200)}`, "?. opaque"],
  ["deep substitutions", `${"echo $(".repeat(5_000)}rm a.txt${")".repeat(5_000)}`, "?. opaque"],
  ["endless recursion", "f() { f; f; }; f; rm a.txt", "?. opaque"],
  ["an eval that feeds itself", `x='eval "$x"'; eval "$x"; rm a.txt`, "?. opaque"],
  ["too many commands", "for a in {1..999}; do for b in {1..999}; do :; done; done; rm a.txt", "?. opaque"],
  ["too many turns", "for n in {1..5000}; do rm -f src/$n; done", "?src"],
  ["an endless counter", "i=0; while :; do i=$((i + 1)); done; rm a.txt", "!a.txt"],
  ["exploding braces", `rm src/${"{a,b}".repeat(40)}`, "?src"],
  ["a doubling value", `x=a; ${"x=$x$x; ".repeat(60)}rm src/$x`, "?src"],
  ["a doubling list", `x=(a); ${'x=("${x[@]}" "${x[@]}"); '.repeat(60)}rm "\${x[@]}"`, "?."],
  ["a backtracking glob", `[[ ${"a".repeat(200)} == ${"*a".repeat(30)}b ]] || rm a.txt`, "!a.txt"],
  ["a backtracking regular expression", `echo ${"a".repeat(60)} | grep -E '(a+)+b' | xargs rm`, "?."],
])("%s gets an answer, and no destructive verb is waved through", (_, line, harms) => {
  expect(harmsOf(box, predictIn(box, line))).toBe(harms);
});

test("the runtime's deadline stops the work", () => {
  expect(() => predictIn(box, "ls", withDeadline(box.runtime(), -1))).toThrow(DeadlineError);
});

/** Text made of a language's own pieces, which gets further into a parser than random characters do. */
const soupOf = (pieces) =>
  fc
    .array(
      fc.oneof(
        { weight: 30, arbitrary: fc.constantFrom(...pieces.split(/\s+/), "\n", "\0") },
        fc.string({ unit: "binary", maxLength: 3 }),
      ),
      { maxLength: 30, size: "max" },
    )
    .chain((words) =>
      fc
        .array(fc.constantFrom(" ", " ", " ", ""), { minLength: 30, maxLength: 30 })
        .map((gaps) => words.map((word, at) => word + gaps[at]).join("")),
    );

const BASH = `; ; ; && || | & ( ) { } $( \` " ' \\ $x \${x \${x:- \${x[@]} $(( )) << <<< < > >> 2>&1 <( if then else fi for in do done
  while case esac ;; f() f x= x=( * ? [ ] [[ ]] {a,b} {1..3} ~ ! -- - a.txt src . 1 cd pushd popd eval sh -c xargs read set -e shift
  local export trap exit break return printf %s echo rm -rf mv cp ln -s sed -i s/a/b/ find -exec -delete -o tar xf rsync awk tee
  env sudo parallel ::: cmd /c pwsh patch -R cut tr head grep -l mktemp npx __proto__ constructor`;

const POWERSHELL = `; ; | && || & , ( ) { } $( @( @{ " ' \` @' '@ <# #> $x $_ $env:A = += > >> 2>&1 if else foreach in try % ? -not
  -eq -like -replace + .Name [0] :: rm -Recurse -Path -Path: Set-Content Move-Item Rename-Item New-Item gci cd popd iex start a.txt
  src * \\ constructor`;

const generated = (pieces, starts) =>
  fc.oneof(
    soupOf(pieces),
    fc
      .tuple(
        fc.constantFrom(...starts.split(" ")),
        fc.array(fc.constantFrom(...pieces.split(/\s+/).filter((piece) => /^[\w*~.-]|^\$\w/.test(piece)))),
      )
      .map((line) => line.flat().join(" ")),
  );

test.each([
  [
    "bash",
    generated(BASH, "rm mv cp ln sed find tar rsync awk xargs parallel patch cut tr grep printf read cd test seq dd"),
  ],
  ["powershell", generated(POWERSHELL, "rm Move-Item Rename-Item New-Item gci Out-File start cd % ? $x")],
])(
  "any %s text gets a prediction",
  (dialect, lines) => {
    fc.assert(
      fc.property(lines, (command) => {
        const { kind, effects } = predictIn(
          box,
          { kind: "shell", dialect, command },
          withDeadline(box.runtime(), 20_000),
        );
        expect(kind === "read-only" && effects.length > 0).toBe(false);
      }),
      { numRuns: RUNS },
    );
  },
  600_000,
);

test("any patch text gives edits that name a file", () => {
  const line = fc.oneof(
    fc.constantFrom("*** Begin Patch", "*** End Patch", "*** End of File", "@@", "", "+a", "-b", " c", "\\"),
    fc
      .tuple(fc.constantFrom("Add File", "Update File", "Delete File", "Move to"), fc.string())
      .map(([verb, name]) => `*** ${verb}: ${name}`),
    fc.string({ unit: "binary" }),
  );
  fc.assert(
    fc.property(fc.array(line, { size: "medium" }), (lines) =>
      parsePatch(lines.join("\n")).every((edit) => edit.path && edit.to !== ""),
    ),
    { numRuns: RUNS },
  );
});
