import fc from "fast-check";
import { expect, test } from "vitest";
import { State } from "../../src/system/state/state.ts";
import { twoSessions } from "../guard/support.ts";
import { sandbox } from "../support/sandbox.ts";

/** Every place in a JSON value, as the keys that lead there. */
const placesIn = (value, above = []) =>
  typeof value === "object" && value !== null
    ? Object.entries(value).flatMap(([key, inner]) => [[...above, key], ...placesIn(inner, [...above, key])])
    : [];

function withValue(line, choice, value) {
  const record = JSON.parse(line);
  const places = placesIn(record);
  const keys = places[choice % places.length];
  keys.slice(0, -1).reduce((inner, key) => inner[key], record)[keys.at(-1)] = value;
  return JSON.stringify(record);
}

test("whatever one record holds, the hook answers, and a harmful call is stopped or the person told", () => {
  const { world, one, two } = twoSessions();
  one.commits("c.txt");
  one.propose("./build.sh");
  const files = world.sh("find .git/cotenant -name '*.json' -o -name '*.jsonl'").split("\n");
  world.sh("cp -a .git/cotenant ../pristine");
  const odd = fc.oneof(
    fc.constantFrom(null, undefined, "", 0, -1, [], [null], {}, "../../x", true),
    fc.jsonValue({ maxDepth: 1 }),
  );
  const spoiling = fc.oneof(
    fc.tuple(fc.nat(), odd).map(
      ([choice, value]) =>
        (line) =>
          withValue(line, choice, value),
    ),
    fc.tuple(fc.nat(), fc.string({ unit: "binary", maxLength: 5 })).map(
      ([at, text]) =>
        (line) =>
          line.slice(0, at % line.length) + text,
    ),
  );
  fc.assert(
    fc.property(fc.constantFrom(...files), fc.nat(), spoiling, (file, row, spoil) => {
      world.sh("rm -rf .git/cotenant && cp -a ../pristine .git/cotenant");
      const lines = world.read(file).split("\n").filter(Boolean);
      world.write(file, lines.map((line, index) => (index === row % lines.length ? spoil(line) : line)).join("\n"));
      expect(two.propose("ls").decision).toBeUndefined();
      const { decision, toPerson } = two.propose("git reset --hard HEAD~1");
      expect(decision ?? toPerson).toBeTruthy();
    }),
    { numRuns: Number(process.env.FUZZ_RUNS ?? 100) },
  );
});

test("a record that is cut at the edge of a page is being written, and one cut elsewhere is damaged", () => {
  const box = sandbox();
  const read = (text, from) => {
    box.write("log.jsonl", text);
    const state = new State(box.repo);
    return [state.readLog("log.jsonl", () => true, from).map(({ n }) => n), state.damage.size];
  };
  const log = [1, 2, 3].map((n) => `${JSON.stringify({ v: 1, n, filler: "x".repeat(3000) })}\n`).join("");
  expect(read(log.slice(0, 4096))).toEqual([[1], 0]);
  expect(read(log, 4096)).toEqual([[3], 0]);
  expect(read(log.slice(0, 4000))).toEqual([[1], 1]);
});
