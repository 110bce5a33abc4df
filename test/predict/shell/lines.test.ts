import { describe, expect, test } from "vitest";
import { predictIn, rowsOf, sharedBox, testHarms } from "./support.ts";

const box = sharedBox();

describe("lists and branches", () =>
  testHarms(
    box,
    `
    true && rm a.txt ⇒ !a.txt
    false && rm a.txt ⇒
    false || rm a.txt ⇒ !a.txt
    ! true || rm a.txt ⇒ !a.txt
    make && rm a.txt || rm b.txt ⇒ !a.txt !b.txt opaque
    test -d src && rm a.txt ⇒ !a.txt
    [ -f missing ] && rm a.txt ⇒
    [[ -e missing || ! -d src ]] && rm a.txt ⇒
    make; [ -f missing ] && rm a.txt ⇒ !a.txt opaque
    exit 0; rm a.txt ⇒
    (exit 1); rm a.txt ⇒ !a.txt
    set -e; false; rm a.txt ⇒
    set -euo pipefail; false || true; false && true; rm a.txt ⇒ !a.txt
    set -e; set +e; false; rm a.txt ⇒ !a.txt
    if [ -d src ]; then rm a.txt; else rm b.txt; fi ⇒ !a.txt
    if false; then :; elif cmp -s a.txt b.txt; then rm a.txt; else rm b.txt; fi ⇒ !a.txt !b.txt
    if cmp -s a.txt b.txt; then f=a.txt; else f=b.txt; fi; rm "$f" ⇒ !a.txt !b.txt
    case x.ts in *.md) rm a.txt;; *.ts) rm b.txt;; *) rm .hidden;; esac ⇒ !b.txt
    case $unknown in a) rm a.txt;; *) rm b.txt;; esac ⇒ !a.txt !b.txt
    rm a.txt & wait ⇒ !a.txt
    time rm a.txt ⇒ !a.txt
    trap 'rm -f "$f"' EXIT; f=a.txt ⇒ !a.txt
    trap 'rm a.txt' EXIT; trap - EXIT ⇒
    f() { rm "$1"; }; f a.txt ⇒ !a.txt
    f() { rm a.txt; } ⇒
    f() { local x=b.txt; return; rm $x; }; x=a.txt; f; rm $x ⇒ !a.txt
    f() { while [ $# -gt 0 ]; do rm "$1"; shift; done; }; f a.txt b.txt ⇒ !a.txt !b.txt
    rm() { :; }; rm a.txt; command rm b.txt ⇒ !b.txt
    exec rm a.txt; rm b.txt ⇒ !a.txt`,
  ));

describe("folders", () =>
  testHarms(
    box,
    `
    cd docs && rm a.txt ⇒ !docs/a.txt
    (cd docs); rm a.txt ⇒ !a.txt
    cd docs | cat; rm a.txt ⇒ !a.txt
    cd missing; rm a.txt ⇒ !a.txt
    cd missing && rm ../a.txt ⇒
    cd missing || exit; rm a.txt ⇒
    cd docs; cd -; rm a.txt ⇒ !a.txt
    pushd docs; pushd ../src; popd; rm a.txt; popd; rm b.txt ⇒ !b.txt !docs/a.txt
    cmp -s a.txt b.txt && cd docs; rm a.txt ⇒ !a.txt !docs/a.txt
    cd "$somewhere" && rm a.txt ⇒ ?.
    cd "$somewhere" && rm -rf ~/x ⇒
    mkdir -p new && cd new && rm -f a.txt ⇒
    mkdir new && cd $_ && rm -f a.txt ⇒
    cd "$(mktemp -d)" && rm -rf ./* ⇒
    d=$(mktemp -d); trap 'rm -rf "$d"' EXIT; cp -r src "$d" ⇒
    rm "$(pwd)/a.txt" "$PWD/b.txt" ⇒ !a.txt !b.txt
    cd "$(dirname "$(realpath docs/a.txt)")" && rm a.txt ⇒ !docs/a.txt
    ln -s src/deep l && cd l && rm ../x.ts ⇒ !src/x.ts
    ln -s src/deep l && cd l && cd .. && rm a.txt ⇒ !a.txt`,
  ));

describe("loops", () =>
  testHarms(
    box,
    `
    for f in a.txt b.txt; do rm "$f"; done ⇒ !a.txt !b.txt
    for f in *.txt; do rm "$f"; done ⇒ -a.txt -b.txt
    for f in a.txt b.txt; do rm "$f"; break; done ⇒ !a.txt
    for f in *.txt; do [ "$f" = a.txt ] && continue; rm "$f"; done ⇒ -b.txt
    for f in $(make); do rm "src/$f"; done ⇒ ?src opaque
    ls src | grep '\\.ts$' | while read -r f; do rm "src/$f"; done ⇒ -src/x.ts -src/y.ts
    while IFS= read -r -d '' f; do rm "$f"; done < <(find . -name '*.md' -print0) ⇒ -two words.md
    while read f; do rm "$f"; done < a.txt ⇒ -a.txt
    make | while read f; do rm "$f"; done ⇒ ?. opaque
    mapfile -t all < <(ls *.txt); rm "\${all[@]}" ⇒ -a.txt -b.txt
    until cmp -s a.txt b.txt; do sleep 1; done; rm a.txt ⇒ !a.txt
    while true; do sleep 1; done; rm a.txt ⇒ !a.txt
    n=(a b); for ((i = 0; i < 2; i++)); do rm \${n[i]}.txt; done ⇒ !a.txt !b.txt
    f=none; while cmp -s a.txt b.txt; do rm -f $f; f=a.txt; done ⇒ ?.`,
  ));

describe("wrappers", () =>
  testHarms(
    box,
    `
    env -i A=1 nice -n 5 timeout -s KILL 5 nohup stdbuf -oL setsid rm a.txt ⇒ !a.txt
    sudo -u root -- doas /bin/rm a.txt ⇒ !a.txt
    env -C docs rm a.txt; rm b.txt ⇒ !b.txt !docs/a.txt
    env -S 'rm a.txt' ⇒ !a.txt
    flock lock -c 'rm a.txt'; flock -w 1 lock rm b.txt ⇒ !a.txt !b.txt
    watch -n 1 rm a.txt ⇒ !a.txt
    rtk proxy busybox rm a.txt ⇒ !a.txt
    "$(command -v rm)" a.txt; \\rm b.txt ⇒ !a.txt !b.txt
    bash -lc 'cd docs && rm a.txt'; rm b.txt ⇒ !b.txt !docs/a.txt
    sh -c 'rm "$1"' _ a.txt ⇒ !a.txt
    f=a.txt sh -c 'rm $f' ⇒ !a.txt
    sh -c "rm a.txt; echo $unknown" ⇒ !a.txt
    sh -c "rm src/$unknown" ⇒ ?src
    bash -n -c 'rm a.txt' ⇒
    echo 'rm a.txt' | bash ⇒ !a.txt
    bash <<'EOF'⏎rm a.txt⏎EOF ⇒ !a.txt
    sh <<< 'rm a.txt'; . <(echo rm b.txt) ⇒ !a.txt !b.txt
    eval 'cd docs'; eval "rm a.txt" ⇒ !docs/a.txt
    eval "$(ssh-agent)" ⇒ opaque
    make | sed 's/^/rm /' | sh ⇒ ?. opaque
    $RM -rf src ⇒ ?. opaque
    $PYTHON build.py ⇒ opaque
    bash tidy.sh; ./rm a.txt ⇒ opaque
    echo a.txt b.txt | xargs rm ⇒ -a.txt -b.txt
    ls *.md | tr '\\n' '\\0' | xargs -0 rm ⇒ -two words.md
    ls *.txt | sort -r | head -1 | xargs -I{} mv {} {}.old ⇒ ~b.txt
    echo 'x a.txt' | awk '{print $2}' | xargs -n1 sh -c 'rm "$0"' ⇒ -a.txt
    grep -rl y.ts src | xargs rm ⇒ -src/y.ts
    make | xargs rm ⇒ ?. opaque
    parallel rm {} ::: a.txt b.txt ⇒ -a.txt -b.txt
    npx -y rimraf@5 docs ⇒ -docs/a.txt
    cotenant slot --pool big -- rm a.txt ⇒ !a.txt
    cotenant worktree run topic -- rm a.txt ⇒`,
  ));

describe("with git", () =>
  testHarms(
    box,
    `
    git ls-files --others --exclude-standard -z docs | xargs -0 rm ⇒ -docs/a.txt
    cd src; root=$(git rev-parse --show-toplevel 2>/dev/null || pwd); rm "$root/a.txt" ⇒ !a.txt
    cd src; git -c alias.x='!rm' x a.txt ⇒ !a.txt
    git -c alias.x='!git -c alias.x=log x; rm a.txt' x ⇒ !a.txt
    git archive HEAD | tar x ⇒
    git archive $X | tar x ⇒ ?. opaque`,
  ));

describe("redirects", () =>
  testHarms(
    box,
    `
    > a.txt ⇒ !a.txt
    echo x >| a.txt; ls &> b.txt ⇒ !a.txt !b.txt
    ls 2> a.txt ⇒ !a.txt
    exec > a.txt ⇒ !a.txt
    { cd docs; echo x; } > a.txt ⇒ !a.txt
    echo x >> a.txt; cat <> b.txt ⇒
    echo x > >(tee a.txt) ⇒ !a.txt
    ls > "out-$(date +%s).log"; ls > "$LOG" ⇒ opaque`,
  ));

describe("what cannot be worked out", () =>
  testHarms(
    box,
    `
    rm -rf "$dir" ⇒ ?.
    rm -rf "$HOME/$x" ⇒ ?../home
    rm -rf src/$x/../../y ⇒ ?..
    rm -rf sr$x ⇒ ?src
    rm -f out.$$ ⇒ opaque
    rm -rf "\${TMPDIR:-/tmp}/cache" ⇒
    rm a.txt; echo "unclosed; rm b.txt ⇒ !a.txt ?. opaque
    echo "unclosed ⇒ opaque
    echo $(if; git reset --hard) ⇒ ?. opaque`,
  ));

test.each(
  rowsOf(`
    grep -rn 'rm -rf src' docs || true
    echo "never run rm -rf src" # rm a.txt
    cat <<'EOF'⏎$(rm a.txt)⏎EOF
    ls > /dev/null 2>&1; echo x >&2; echo y > /dev/stderr
    cd src && ls -la | sort | uniq -c | head -3
    sed -n '1,5p' a.txt; sed -n "\${n}p" a.txt; awk '$1 > 5 { print $2 }' a.txt
    find . -name '*.ts' -exec grep -l x {} +
    find src -type f | xargs wc -l
    cd "$(git rev-parse --show-toplevel)" && git ls-files | wc -l
    git diff --name-only | wc -l; echo "$(git ls-files)"
    for f in $(git ls-files); do head -1 "$f"; done
    node --version; npm ls; gh pr view 3; curl -sS localhost:1 | jq .
    cotenant status --json; npx cotenant worktree list; cotenant restore --help
    tar tzf a.tgz; unzip -l a.zip; rsync -an --delete src/ docs/`),
)("is read-only, with no git on the PATH: %s", (line) => {
  expect(predictIn(box, line, box.runtime(".", { PATH: "" }))).toMatchObject({ kind: "read-only", effects: [] });
});

test.each(
  rowsOf(`
    rg --pre ./convert x
    sed 'w out' a.txt
    sed 's/a/b/e' a.txt
    awk '{ print > "out" }' a.txt
    awk 'BEGIN { system("x") }'
    tree -o out
    npm test
    source env.sh`),
)("is opaque: %s", (line) => {
  expect(predictIn(box, line).kind).toBe("opaque");
});

const probes = (line) =>
  predictIn(box, line).steps.flatMap(({ command }) => (command.program === "probe" ? [command] : []));

test.each([
  ["A=1 probe", { A: "1" }],
  ["A=1; probe", {}],
  ["A=1 true; probe", {}],
  ["A=1; export A B=2; probe", { A: "1", B: "2" }],
  ["(export A=1); probe", {}],
  ["A=1 env B=2 sudo C=3 sh -c probe", { A: "1", B: "2", C: "3" }],
  ["f() { probe; }; A=1 f", { A: "1" }],
  ["export A=1 B=2; unset A; env -u B probe", {}],
])("a command's environment holds only what the line exports to it: %s", (line, expected) => {
  const [{ env }] = probes(line);
  expect(Object.fromEntries([...env].map(([name, { text }]) => [name, text]))).toEqual(expected);
});

test.each([
  ["true && probe", true],
  ["make; probe", true],
  ["make || true; probe", true],
  ["if make; then a=1; fi; probe", true],
  ["make && probe; ls", false],
  ["if make; then probe; fi; ls", false],
])("a command is certain only if no unknown outcome decides on it: %s", (line, certain) => {
  expect(probes(line).map((command) => command.certain)).toEqual([certain]);
});

test("what a pipe writes over its own input is unknown, since the file may be emptied first", () => {
  const contents = ["b.txt", "a.txt"].map((file) => predictIn(box, `cat a.txt | sort > ${file}`).effects[0].content);
  expect(contents).toEqual([{ bytes: Buffer.from("a.txt\n") }, undefined]);
});

test("the shell's last folder is known only when every way leads there", () => {
  expect(predictIn(box, "cd src; (cd deep)").finalCwd).toBe(box.path("src"));
  expect(predictIn(box, "make && cd src").finalCwd).toBeUndefined();
});

test.each(["cotenant", "npx -y cotenant@latest", "pnpm dlx cotenant", "bunx cotenant", "node /x/cotenant/dist/cli.js"])(
  "cotenant's own command is seen through %s",
  (start) => {
    const { effects } = predictIn(box, `${start} undo other --yes`);
    expect(effects).toMatchObject([{ kind: "cotenant", cwd: box.repo, args: ["undo", "other", "--yes"] }]);
  },
);
