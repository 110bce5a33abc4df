// The expander against real bash.

import fc from "fast-check";
import { expect, test } from "vitest";
import { predictIn, rowsOf, sharedBox } from "./support.ts";

const box = sharedBox();
const SET_UP = `a='one  two'; e=; g='*.txt'; p=src/deep/z.test.ts; n=3; l=(x 'y z' ''); unset u; set -- 1 '2 3'`;

/** The arguments of each `probe`, as predicted and as bash gives them. */
function bothWays(lines) {
  const script = lines.map((line) => `(${SET_UP}; ${line}\n); printf '\\2'`).join("\n");
  const probe = `probe() { for word; do printf '%s\\0' "$word"; done; printf '\\1'; }`;
  const { stdout } = box.run(`${probe}\n${script}`, { env: { LC_ALL: "C.UTF-8" } });
  const real = stdout.split("\x02").map((text) =>
    text
      .split("\x01")
      .slice(0, -1)
      .map((call) => call.split("\0").slice(0, -1)),
  );
  return lines.map((line, index) => {
    // Output is only worked out when a change depends on it.
    const commands = predictIn(box, `${SET_UP}; ${line}\ncd "$unknown"`).steps.map(({ command }) => command);
    const calls = commands.filter(({ program }) => program === "probe");
    return [line, calls.map(({ args }) => args.map((word) => (word.known ? word.text : undefined))), real[index]];
  });
}

test.each(
  bothWays(
    rowsOf(`
      probe $a "$a" '$a' \\$a x$a"y" $e "$e" $u ""$e
      probe "$@" $@ "$*" x"$@"y $# $2 "\${@:2}" "\${3:-none}"
      probe "\${l[@]}" \${l[@]} "\${l[*]}" \${#l[@]} "\${l[1]}" "\${l[-2]}" "\${l[@]:1:1}" "\${l[@]/#/-}"
      l+=(w); l[0]=v; a+=!; probe "\${l[@]}" "$a"
      probe \${p#*/} \${p##*/} \${p%.*} \${p%%.*} \${p/e/E} \${p//e} \${p/%ts/js} \${p:4:4} \${p: -2} \${#p} \${p^^}
      probe \${u:-a b} "\${u:-a b}" \${e-x} \${e:+x} \${a:+"q r"} \${u:=set} $u
      v=a; probe \${!v}
      probe $g "$g" *.md src/*.ts s*/*/ ./.h* [ab].txt [!a].txt ?.txt \\*.txt no*match */a.txt src/../[[:alpha:]].txt
      shopt -s globstar nullglob; probe **/*.ts no*match
      shopt -s dotglob; probe *n
      set -f; probe *
      probe {a,b}.txt {1..3} {03..1} {a..e..2} x{,y} {a,{b,c}}d {a} {} "{a,b}" {a,"b c",$n} {*.md,src} {a\\,b,c}
      probe ~ ~/x "~" a~ ~+ x=~/y {~,b}/c
      probe $'a\\tb\\x41\\'' "a\\b\\$\\"" a\\ b
      probe $((n * 2 + 1)) $((n++)) $n $((7 / 2)) $((n > 3 ? 1 : 0)) $(( $n - 1 ))
      IFS=:; v='a::b c:'; probe $v "$*"
      probe $(echo a b) "$(printf '%s-%02d\\n' a 1 b 2)" \`echo c\` "$(< a.txt)" "$(echo -n x; echo -e 'y\\tz')"
      probe "$(cat <<EOF⏎$a \\$a "q" \\\\⏎EOF⏎)" "$(cat <<'EOF'⏎$a⏎EOF⏎)" "$(cat <<< $n)"
      read -r x y <<< ' 1  2 3 '; IFS=, read -ra z <<< 'a,b'; probe "$x" "$y" "\${z[@]}"
      probe $(basename $p .ts) $(dirname $p) $(seq 2 2 6) $(ls src) $(realpath src/..) $(cd src && pwd)
      probe $(ls | tail -n 2 | cut -c1-3) $(echo a:b:c | cut -d: -f2-) $(ls src | grep -v deep | sed 's/\\.ts$/.js/' | tac)
      probe $(find src -name deep -prune -o -type f -print | sort) $(find . -maxdepth 1 ! -name '*.txt' -type f -iname '.H*')
      for i in {1..3}; do case $i in 1) continue;; 2) probe two;& *) probe $i;; esac; done
      f() { local n=$1; [ $n -gt 0 ] || return; probe $n; f $((n - 1)); probe $n; }; f 2; probe $n
      i=0; while (( i < 2 )); do probe $i; i=$((i + 1)); done`),
  ),
)("expands as bash does: %s", (_, predicted, real) => {
  expect(predicted).toEqual(real);
});

test("generated words expand as in bash, or are said to be unknown", () => {
  const pieces = `a . / x * ? [ab] {a,b} {1..2} $a "$a" $e "$e" $g "$g" "$@" $@ $* '' ' ' \\* \${u:-$a} "\${u:-$g}"
    \${p%/*} \${p//[a-e]/_} \${l[@]} "\${l[@]}" $(echo $a) src/ .txt , } ~ = - !`;
  const piece = fc.constantFrom(...pieces.match(/\$\(.*?\)|' '|\S+/g));
  const words = fc.sample(fc.array(piece, { minLength: 1, maxLength: 4 }), { numRuns: 400 });
  const lines = words
    .map((word) => word.join(""))
    .filter((word) => !word.startsWith("/"))
    .map((word) => `probe ${word}`);
  const answered = bothWays(lines).filter(([, [args]]) => !args.includes(undefined));
  expect(answered.length).toBeGreaterThan(lines.length * 0.8);
  expect(answered.filter(([, predicted, real]) => JSON.stringify(predicted) !== JSON.stringify(real))).toEqual([]);
});
