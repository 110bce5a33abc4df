// Hooks take time, and others act meanwhile. A story is played once for each moment at which one of its hooks touches
// the file or the records.
import fs from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { owners } from "../guard/support.ts";
import { LINES } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";

const CALLS = {
  edit: (file, mark, line) => ({ file, from: `line ${line}\n`, to: `line ${line}\n${mark}\n` }),
  write: (file, mark) => ({ file, content: `${LINES}${mark}\n` }),
  append: (file, mark) => `echo ${mark} >> ${file}`,
  revert: (file) => `git checkout -q HEAD -- ${file}`,
  sign: (file, mark) => `sign ${mark} ${file}`,
  wipe: (file) => `wipe ${file}`,
  test: () => "run-tests",
};
const PROGRAMS = { sign: 'echo "$1" >> "$2"', wipe: 'git checkout -q HEAD -- "$1"', "run-tests": "true" };
const FILES = Array.from({ length: 60 }, (_, index) => `file${index}.txt`);
const TOUCHES = ["lstatSync", "existsSync", "readFileSync", "appendFileSync", "unlinkSync"];
/** Long enough for the file system's clock to move on. */
const tick = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 15);

/** Runs `hook`, with `act` before the nth place that it touches. False if there are not so many. */
function interrupted(hook, file, nth, act) {
  const places = [];
  const stop = () => spies.map((spy) => spy.mockRestore());
  const spies = TOUCHES.map((method) => {
    const original = fs[method];
    return vi.spyOn(fs, method).mockImplementation((place, ...rest) => {
      const counts = String(place).endsWith(file) || /cotenant\/v2\/(timelines|journal|calls)/.test(place);
      if (counts && places.at(-1) !== place && places.push(place) === nth + 1) {
        stop();
        act();
      }
      return original(place, ...rest);
    });
  });
  try {
    hook();
  } finally {
    stop();
  }
  return places.length > nth;
}

/** What goes wrong when the bracketed steps fall at the nth moment. Undefined past the last. */
function play(world, agents, story, nth) {
  const file = FILES[nth];
  const [open, heard, written, givenUp] = [{}, { a: "", b: "", c: "" }, new Set(), new Set()];
  const marks = () => world.read(file).match(/by-\w-\d+/g) ?? [];
  const writerOf = (mark) => mark.split("-")[1];
  let line = 0;
  const step = (word) => {
    const [name, verb] = word.split(":");
    const listen = ({ text }) => Object.assign(heard, { [name]: heard[name] + text });
    if (verb === "prompt") return listen(agents[name].prompt());
    if (verb in CALLS) {
      const judged = agents[name].propose(CALLS[verb](file, `by-${name}-${++line}`, 3 * line));
      open[name] = { ...judged, doomed: verb === "revert" ? marks() : [] };
      return listen(judged);
    }
    if (open[name].decision) return;
    if (verb === "end") return listen(open[name].report());
    const before = marks();
    open[name].perform();
    // It is no loss if its writer takes it away, or would have.
    for (const mark of [...open[name].doomed, ...before.filter((mark) => !marks().includes(mark))])
      if (writerOf(mark) === name) givenUp.add(mark);
    for (const mark of marks()) written.add(mark);
  };
  for (const [, word, inside] of story.matchAll(/(\w:\w+)(?: \[(.*?)\])?/g)) {
    const act = () => [tick(), inside.split(" ").map(step), tick()];
    if (!inside) step(word);
    else if (!interrupted(() => step(word), file, nth, act)) return undefined;
  }
  const found = owners(world)[file] ?? "";
  for (const name in agents) heard[name] += agents[name].prompt().text;
  const faults = [...written].flatMap((mark) => {
    const writer = writerOf(mark);
    if (marks().includes(mark)) return found.includes(writer) ? [] : `${mark} belongs to "${found}"`;
    return givenUp.has(mark) || heard[writer].includes("your uncommitted") ? [] : `${mark} is gone, and nobody said so`;
  });
  world.sh("git checkout -q HEAD -- .");
  return faults.map((fault) => `moment ${nth}: ${fault}`);
}

function faultsOf(story) {
  const world = scene(Object.fromEntries(FILES.map((file) => [file, LINES])));
  for (const [name, script] of Object.entries(PROGRAMS)) world.program(name, script);
  const agents = { a: world.start("a"), b: world.start("b"), c: world.start("c") };
  const plays = [];
  do plays.push(play(world, agents, story, plays.length));
  while (story.includes("[") && plays.at(-1));
  expect(plays[0]).toBeDefined();
  return plays.flatMap((faults) => faults ?? []);
}

// "a:edit" has a's edit judged, "a:run" makes it, and "a:end" reports it. Steps in brackets fall inside the hook before.
// A call that is declined, or whose end is never reported, stays open until "a:prompt".
test.each([
  "a:edit [b:sign b:run] a:run b:end a:end",
  "a:write a:run a:end [b:edit b:run b:end]",
  "b:write a:edit a:run a:end [b:run b:end]",
  "a:append a:run a:end [b:wipe b:run b:end]",
  "a:edit a:run a:end b:sign a:revert a:run a:end [b:run] b:end",
  "a:write b:edit a:run c:test [b:run b:end] a:end c:run c:end",
  "a:edit a:run a:end [c:edit c:run b:append c:end] b:run b:end",
  "c:revert [a:append a:run a:end] c:run c:end",
  "c:wipe a:edit a:run a:end [b:edit b:run b:end] c:run c:end",
  "c:edit a:edit a:run a:end c:run c:end [a:append a:run a:end]",
  "a:revert b:append c:edit c:run b:run b:end [c:end a:run a:end]",
  "b:write b:run c:append c:run c:end b:end [a:wipe a:run a:end]",
  "c:revert b:edit b:run b:end a:edit c:run c:end b:append b:run b:end a:run a:end",
  "b:revert a:write a:run a:end a:test a:run b:run a:end b:end",
  "a:edit a:run a:end a:revert a:append a:run a:end b:wipe b:run a:prompt b:end",
  "c:revert a:edit a:run a:end a:test a:run c:run c:end a:end",
  "c:revert b:write b:run b:end b:wipe c:run c:end a:write a:run a:end b:run b:end",
  "a:edit a:run a:end c:wipe b:test b:append b:run c:run c:end b:end",
  "a:edit a:run a:end a:revert b:wipe b:run b:end",
  "a:edit a:run a:end a:revert a:append a:run a:end b:wipe b:run b:end b:edit b:run b:end",
  "a:edit b:append b:run b:end a:run c:wipe c:run c:end c:edit c:run c:end a:end",
  "b:revert c:test c:edit c:run c:end b:run a:append a:run b:end a:end",
])("a line stays its writer's, and its loss is told: %s", (story) => {
  expect(faultsOf(story)).toEqual([]);
});

test("a write that lands while an edit is judged stays its writer's, although the file system's clock lags", () => {
  const { now } = Date;
  Date.now = () => now() + 500;
  onTestFinished(() => Object.assign(Date, { now }));
  expect(faultsOf("b:write a:edit [b:run] a:run b:end a:end")).toEqual([]);
});
