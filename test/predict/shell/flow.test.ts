// Generated lines against real bash: which commands run, and in which folder.

import fc from "fast-check";
import { expect, test } from "vitest";
import { predictIn, sharedBox } from "./support.ts";

const box = sharedBox();
const RUNS = Number(process.env.FUZZ_RUNS ?? 300);

const KNOWN =
  `probe $v|probe $v|probe $v|true|false|cd src|cd docs|cd ..|cd missing|v=b|v=c|[ -d src ]|[ $v = a ]|exit 1
  |set +e|pushd src|popd`.split(/\s*\|/);

const linesOf = (commands) =>
  fc.letrec((tie) => {
    const shaped = (shape) => fc.tuple(tie("line"), tie("line"), tie("line")).map((parts) => shape(...parts));
    const shapes = [
      (a, b) => `${a}; ${b}`,
      (a, b, c) => `${a}; ${b}; ${c}`,
      (a, b) => `${a} && ${b}`,
      (a, b) => `${a} || ${b}`,
      (a) => `( ${a} )`,
      (a) => `{ ! { ${a}; }; }`,
      (a, b) => `{ { ${a}; } > /dev/null | { ${b}; }; }`,
      (a, b, c) => `if ${a}; then ${b}; else ${c}; fi`,
      (a, b) => `for v in a b; do ${a} || continue; ${b}; done`,
      (a, b) => `for v in a b; do ${a} && break; ${b}; done`,
      (a, b) => `{ f() { ${a} || return; ${b}; }; f; }`,
      (a) => `w=$( ${a} )`,
    ];
    const leaf = { weight: 3, arbitrary: fc.constantFrom(...commands) };
    return { line: fc.oneof({ maxDepth: 3 }, leaf, ...shapes.map(shaped)) };
  }).line;

test("no command that really runs is missed, and none is called certain that does not run", () => {
  // The outcome of grep is not known beforehand.
  const commands = [...KNOWN, "grep -q a /dev/null", "grep -qv a ~/.gitconfig"];
  const lines = fc
    .sample(linesOf(commands), { numRuns: RUNS })
    .map(
      (line, index) => `${["", "set -e;", "grep -qv a ~/.gitconfig && set -e;"][index % 3]} v=a; ${line}; probe end`,
    );
  const script = lines.map((line, index) => `( probe() { echo "${index} $PWD $1" >&3; }; ${line} )`).join("\n");
  const ran = new Set(box.run("bash 3>&1 >/dev/null 2>&1", { input: script }).stdout.split("\n").filter(Boolean));
  const wrong = lines.filter((line, index) => {
    const steps = predictIn(box, `probe() { : "$1"; }; ${line}`).steps.map(({ command }) => command);
    const probes = steps.filter(({ program }) => program === ":");
    const keyOf = ({ cwd, args }) => `${index} ${cwd} ${args[0].text}`;
    const vague = probes.some(({ cwd, args }) => cwd === undefined || !args[0].known);
    const missed = [...ran].some((key) => key.startsWith(`${index} `) && !probes.map(keyOf).includes(key));
    return !vague && (missed || probes.some((probe) => probe.certain && !ran.has(keyOf(probe))));
  });
  expect(ran.size).toBeGreaterThan(RUNS / 2);
  expect(wrong.sort((a, b) => a.length - b.length).slice(0, 5)).toEqual([]);
}, 600_000);
