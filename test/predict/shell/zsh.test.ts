// Each row is predicted, and also run by the real zsh where that is installed.
import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { sandbox } from "../../support/sandbox.ts";
import { FILES, fill, harmsOf, predictIn, rowsOf, sharedBox } from "./support.ts";

const box = sharedBox();
const hasZsh = !spawnSync("zsh", ["--version"]).error;
const harmsIn = (command, shell) => harmsOf(box, predictIn(box, command, { ...box.runtime(), shell }));

test.each(
  rowsOf(`
    f=(a.txt b.txt); rm $f ⇒ !a.txt !b.txt
    f=(a.txt b.txt); rm $f[1] ⇒ !a.txt
    f=(a.txt b.txt); rm "\${f[2]}" ⇒ !b.txt
    f=(a.txt b.txt src/x.ts); rm $f[2,-1] ⇒ !b.txt !src/x.ts
    f=(a.txt b.txt); f[1]=src/x.ts; rm "$f[1]" ⇒ !src/x.ts
    f=(a.txt b.txt); f=src/x.ts; rm $f ⇒ !src/x.ts
    f="a.txt b.txt"; rm $f ⇒
    f="two words.md"; rm $f ⇒ !two words.md
    f="a.txt b.txt"; rm $=f ⇒ !a.txt !b.txt
    f="a.txt b.txt"; rm \${=f} ⇒ !a.txt !b.txt
    f="*.txt"; rm $f ⇒
    f="*.txt"; rm \${~f} ⇒ ?.
    rm $(echo a.txt b.txt) ⇒ -a.txt -b.txt
    rm -r src/*(.) ⇒ -src/x.ts -src/y.ts
    rm -r src/*(/) ⇒ -src/deep/z.ts
    rm *.nope(N) a.txt ⇒ !a.txt
    rm -f .h*(D.) ⇒ -.hidden
    rm src/*(om[1]) ⇒ ?src
    rm src/(x|y).ts ⇒ ?. opaque
    rm **/z.ts ⇒ -src/deep/z.ts
    rm *.nope a.txt ⇒
    setopt NULL_GLOB; rm *.nope a.txt ⇒ !a.txt
    unsetopt nomatch; rm *.nope a.txt ⇒ !a.txt
    noglob rm *.txt ⇒
    f=src/deep/z.ts; rm -r $f:h ⇒ -src/deep/z.ts
    f=docs/a.txt; rm \${f:t} ⇒ !a.txt
    f=b.md; rm "$f:r.txt" ⇒ !b.txt
    f=a.txt; rm $f:s/a/b/ ⇒ ?.
    echo x >! a.txt ⇒ !a.txt
    echo x >!a.txt ⇒ !a.txt
    echo x >>! a.txt ⇒
    echo x > *.txt ⇒ -a.txt -b.txt
    echo a.txt | read f; rm $f ⇒ -a.txt
    bash -c 'f="a.txt b.txt"; rm $f' ⇒ !a.txt !b.txt`).map((row) => row.split(/ *⇒ */)),
)("%s", (command, harms) => {
  expect(harmsIn(command, "zsh")).toBe(harms);
  if (!hasZsh || harms.includes("?")) return;
  const real = fill(sandbox());
  real.exec(["zsh", "-fc", command], { cwd: real.repo });
  const lost = FILES.filter((file) => !real.exists(file) || !real.read(file).includes(file));
  expect(lost.sort()).toEqual(
    harms
      .split(/ ?[-!]/)
      .slice(1)
      .sort(),
  );
});

test("a client that always runs bash is read as bash, whatever the user's shell", () => {
  const runtime = { ...box.runtime(box.repo, { SHELL: "/bin/zsh" }) };
  const command = 'f="a.txt b.txt"; rm $f';
  expect(harmsOf(box, predictIn(box, command, runtime))).toBe("");
  expect(harmsOf(box, predictIn(box, command, { ...runtime, shell: "bash" }))).toBe("!a.txt !b.txt");
});

test.each([
  ["find src -depth 1 -name '*.ts' -delete", "-src/x.ts -src/y.ts"],
  ["find -E src -depth +1 -type f -delete", "-src/deep/z.ts"],
  ["ditto docs .", "-a.txt"],
  ["arch -arm64 rm a.txt", "!a.txt"],
  ["xcrun --sdk macosx rm a.txt", "!a.txt"],
  ["xcrun -f rm", ""],
])("on a Mac: %s", (command, harms) => expect(harmsIn(command, "zsh")).toBe(harms));
