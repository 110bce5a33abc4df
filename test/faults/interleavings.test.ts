// Two sessions make one call each on one file, in every order in which their judging, running and reporting can fall.
import { expect, test } from "vitest";
import { owners } from "../guard/support.ts";
import { LINES } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";

/** All but the revert leave the line "by NAME" in the file. */
const CALLS = {
  edit: (file, name, line) => ({ file, from: `line ${line}\n`, to: `line ${line}\nby ${name}\n` }),
  write: (file, name) => ({ file, content: `${LINES}by ${name}\n` }),
  append: (file, name) => `echo by ${name} >> ${file}`,
  "unpredicted append": (file, name) => `date '+by ${name}' >> ${file}`,
  revert: (file) => `git checkout -q HEAD -- ${file}`,
  script: (file, name) => `sign ${name} ${file}`,
};

/** Every way to shuffle the two sessions' steps, as in "aabbab". */
function orders(a, b) {
  const starting = (name, rests) => rests.map((rest) => name + rest);
  if (a === 0 || b === 0) return ["a".repeat(a) + "b".repeat(b)];
  return [...starting("a", orders(a - 1, b)), ...starting("b", orders(a, b - 1))];
}

const ORDERS = orders(3, 3);

function setUp() {
  const world = scene(Object.fromEntries(ORDERS.map((order) => [`${order}.txt`, LINES])));
  world.program("sign", 'echo "by $1" >> "$2"');
  return { world, agents: { a: world.start("a"), b: world.start("b") } };
}

/** What goes wrong in one order. */
function play({ world, agents }, kinds, order) {
  const file = `${order}.txt`;
  const heard = { a: "", b: "" };
  const isThere = (name) => world.read(file).includes(`by ${name}\n`);
  // What no hook has predicted or seen, none can miss.
  const known = new Set();
  const look = () => ["a", "b"].filter(isThere).map((name) => known.add(name));
  function* steps(name, line) {
    const call = agents[name].propose(CALLS[kinds[name]](file, name, line));
    if (call.decision) return;
    look();
    yield;
    call.perform();
    if (["edit", "write", "append"].includes(kinds[name])) known.add(name);
    yield;
    heard[name] += call.report().text;
    if (isThere(name)) known.add(name);
  }
  const reverter = ["a", "b"].find((name) => kinds[name] === "revert");
  agents[reverter]?.edits(file, 9, "nine");
  const running = { a: steps("a", 3), b: steps("b", 15) };
  const faults = [...order].flatMap((name, step) => {
    running[name].next();
    const found = owners(world)[file] ?? "";
    return ["a", "b"]
      .filter((writer) => isThere(writer) && !found.includes(writer))
      .map((writer) => `${order}, step ${step + 1}: the line by ${writer} belongs to "${found}"`);
  });
  for (const name of ["a", "b"]) heard[name] += agents[name].prompt().text;
  const untold = [...known].filter((name) => !isThere(name) && !heard[name].includes("your uncommitted"));
  world.sh("git checkout -q HEAD -- .");
  return [...faults, ...untold.map((name) => `${order}: ${name} was not told of its loss`)];
}

const KINDS = Object.keys(CALLS);
// A call that names its file but not the content keeps all that it finds there, or any test run would cast doubt on it.
const PAIRS = KINDS.flatMap((a, index) => KINDS.slice(index).map((b) => ({ a, b }))).filter(
  ({ a, b }) => a !== "unpredicted append" || b !== "script",
);

test.each(PAIRS)("$a beside $b: a line is its writer's for as long as it is there, and its loss is told", (kinds) => {
  const stage = setUp();
  expect(ORDERS.flatMap((order) => play(stage, kinds, order))).toEqual([]);
});
