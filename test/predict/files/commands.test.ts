// Each line is predicted and then really run. The two must agree on which files lose their place, and on any content
// that the prediction gives.
import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { LINES, sandbox } from "../../support/sandbox.ts";
import { FILES, fill, harmsOf, predictIn, rowsOf, sharedBox, testHarms } from "../shell/support.ts";

const isFile = (place) => fs.statSync(place, { throwIfNoEntry: false })?.isFile();

function expectAgreement(box, line) {
  const prediction = predictIn(box, line);
  box.run(line);
  const kept = (file) =>
    isFile(box.path(file)) &&
    box
      .read(file)
      .split(/[\n\0]/)
      .includes(file);
  const harmed = prediction.effects.flatMap((effect) => (FILES.includes(effect.work?.path) ? effect.work.path : []));
  expect(harmsOf(box, prediction)).not.toMatch(/\?|opaque/);
  expect(new Set(harmed)).toEqual(new Set(FILES.filter((file) => !kept(file))));
  const lastWrites = new Map(
    prediction.effects.flatMap((effect) => (effect.kind === "write" ? [[effect.file, effect]] : [])),
  );
  for (const [file, { content }] of lastWrites)
    if (content && isFile(file)) expect(content.bytes.toString()).toBe(box.read(file));
  return lastWrites;
}

describe.runIf(process.platform === "linux")("with the GNU tools", () => {
  test.each(
    rowsOf(`
      rm a.txt src missing b.txt
      rm src --rec -f
      rm -rf . src/..
      rm -rf ./* && rm -d src
      ln -s src link; rm -r link
      ln -s src link; rm -rf link/
      rmdir docs; unlink a.txt
      mv a.txt b.txt
      mv a.txt docs
      mv -n a.txt docs/
      mv -t src a.txt b.txt
      mv -T src docs
      mv src docs && rm docs/src/x.ts
      mv a.txt missing/a.txt
      mv -b a.txt b.txt
      cp a.txt b.txt
      cp src docs/a.txt b.txt
      cp -r docs/. .
      cp -rn docs/. .
      cp -rT docs .
      cp -r docs src
      cp /dev/null a.txt
      ln -s a.txt link; echo x > link
      install -D -m 644 a.txt src/x.ts
      ln -s a.txt b.txt
      ln -sf a.txt b.txt
      touch a.txt new; chmod -x a.txt; mkdir -p src/new
      echo x | tee a.txt b.txt; echo x | tee -a .hidden
      cat a.txt > a.txt
      cat a.txt b.txt > src/x.ts; printf '%s\\n' a b >> b.txt
      { echo x; cat a.txt; } > a.txt
      truncate -s 0 a.txt; truncate -s +1 b.txt; truncate --size=2 .hidden
      dd if=a.txt of=b.txt; shred -u .hidden
      sort -o b.txt a.txt; uniq a.txt .hidden
      sed -i d a.txt; sed -ni s/x/y/ b.txt
      gzip a.txt; gzip -k b.txt; gzip -c .hidden
      find . -name '*.txt' -not -path './docs/*' -delete
      find . -regex '.*/[xy]+\\.\\(ts\\|js\\)' -delete
      find src -mindepth 2 -delete
      find . -path ./src -prune -o \\( -name '*.ts' -o -name '*.md' \\) -exec rm {} +
      find . -maxdepth 1 -type d -name 'd*' -exec rm -r {} \\;
      find src -name z.ts -execdir mv {} ../x.ts \\;
      find . -type f -mtime +1 -delete; find docs -empty -delete; find src -size -2 -mmin -9 -name 'x*' -delete
      find src -type f -print0 | xargs -0 -n1 sh -c 'mv "$0" "\${0%.ts}.js"'`),
  )("%s", (line) => {
    expectAgreement(fill(sandbox({})), line);
  });

  test.each([
    ["tar czf ../t.tgz -C docs .", "tar xzf ../t.tgz"],
    ["tar cf ../t.tar docs", "tar -xf ../t.tar --strip-components=1"],
    ["tar cf ../t.tar -C docs a.txt", "tar -xkf ../t.tar; tar xfC ../t.tar src"],
    ["printf 'old\\n' | diff -u --label a/a.txt --label b/a.txt - a.txt > ../p; true", "patch -R -p1 < ../p"],
    ["printf 'a.txt\\nmore' | diff -u --label a.txt --label a.txt a.txt - > ../p; true", "patch -i ../p"],
  ])("after %s: %s", (setUp, line) => {
    const box = fill(sandbox({}));
    box.sh(setUp);
    expectAgreement(box, line);
  });

  test.each(
    rowsOf(`
      's/line 1$/one/'
      -e 2d -e '5,$d'
      '/line 3/,/line 6/!d'
      -E 's|(line) ([0-9]+)|\\2 $& \\1\\t\\&|g'
      's/\\(l\\)i\\+/(\\1)+/;3q'
      's/[[:digit:]]\\{2\\}/[x]/I'
      -n '/^line 2/p'
      -e '2a after' -e '3i\\before' -e '4c changed'`),
  )("the result of sed -i %s is known", (script) => {
    const box = fill(sandbox({}));
    box.write("lines", LINES);
    expect(expectAgreement(box, `sed -i ${script} lines`).get(box.path("lines"))).toMatchObject({
      how: script.startsWith("-n") ? "replace" : "edit",
      content: {},
    });
  });
});

describe("with tools that may not be installed", () =>
  testHarms(
    sharedBox(),
    `
    sed -i '' d a.txt ⇒ !a.txt
    sed -i .bak 's/a/b/' a.txt ⇒
    perl -pi -e 's/a/b/g' a.txt; gawk -i inplace '{ print $1 }' b.txt ⇒
    perl -e 'unlink "a.txt"' ⇒ opaque
    cat b.txt | sponge a.txt; trash docs ⇒ !a.txt -docs/a.txt
    rimraf 'src/**/z.*' ⇒ -src/deep/z.ts
    rsync -a docs/ . ⇒ -a.txt
    rsync -a docs . ⇒
    rsync -a --delete --exclude deep docs/ src ⇒ -src/x.ts -src/y.ts
    rsync -a --delete host:site/ src ⇒ ?src
    curl -fsSLo a.txt localhost:1; curl -O localhost:1/b.txt\\?x; wget -qO- localhost:1 ⇒ !a.txt !b.txt
    wget -O a.txt localhost:1 ⇒ !a.txt
    tar xf missing.tar ⇒ opaque
    make | patch -R -p1 ⇒ ?. opaque
    mv "$from" docs ⇒ ?.
    mv a.txt "$to" ⇒ opaque ~a.txt
    cp a.txt "$to" ⇒ opaque
    truncate -s 0 "docs/$x" ⇒ ?docs
    find "$dir" -name x -delete ⇒ ?.
    fd -e ts . src -x rm ⇒ ?src
    find docs -perm 600 -delete ⇒ -docs/a.txt
    apply_patch <<'EOF'⏎*** Begin Patch⏎*** Delete File: a.txt⏎*** End Patch⏎EOF ⇒ !a.txt`,
  ));

test("a verb that finds nothing to remove is still not read-only", () => {
  const box = sandbox({});
  expect(predictIn(box, "rm -rf dist")).toMatchObject({ kind: "understood", effects: [] });
});

test("unzip overwrites only when told to", () => {
  const box = fill(sandbox({}));
  box.sh("git add a.txt && git archive --format=zip -o ../z.zip $(git write-tree) && git rm -q --cached a.txt");
  expect(
    ["unzip ../z.zip", "unzip -o ../z.zip", "unzip -od docs ../z.zip"].map((line) =>
      harmsOf(box, predictIn(box, line)),
    ),
  ).toEqual(["", "-a.txt", "-docs/a.txt"]);
});

test("a huge folder of dependencies leaves only itself unresolved", () => {
  const box = fill(sandbox({}));
  box.sh("mkdir node_modules && cd node_modules && seq 2500 | xargs touch");
  expect(harmsOf(box, predictIn(box, "find . -name z.ts -delete"))).toBe("-src/deep/z.ts ?node_modules");
  expect(harmsOf(box, predictIn(box, "find . -name z.ts ! -path './node_modules/*' -delete"))).toBe("-src/deep/z.ts");
});
