import { expect } from "vitest";
import { statusOf } from "../../src/features/status/status.ts";
import { Sessions } from "../../src/sessions/registry.ts";
import { scopeAt } from "../../src/store/repository.ts";
import { scene } from "../support/scene.ts";

/** "one" has changed a.txt and made new.txt; "two" has changed b.txt. */
export function twoSessions(files) {
  const world = scene(files);
  const [one, two] = [world.start("one"), world.start("two")];
  one.edits("a.txt");
  one.writes("new.txt");
  two.edits("b.txt");
  return { world, one, two };
}

export const status = (world, options, cwd) => statusOf(new Sessions(scopeAt(world.runtime(cwd))), options);

/** Each dirty file's owners by name: "?" for unowned, and "~" before a presumed one. */
export function owners(world, root = world.repo) {
  const { files } = status(world).trees.find((tree) => tree.root === world.path(root));
  const label = ({ name, presumed }) => (name === null ? "?" : `${presumed ? "~" : ""}${name}`);
  return Object.fromEntries(files.map((file) => [file.path, file.owners.map(label).sort().join(" ")]));
}

/** The verdict in a word, with the leading rule: "deny take-peer-work", "ask …", "warn …" or "pass". */
export function verdict(agent, call) {
  const { decision, rules } = agent.asks(call);
  return decision
    ? `${decision} ${rules.at(decision === "ask" ? 0 : -1)}`
    : rules.length > 0
      ? `warn ${rules[0]}`
      : "pass";
}

/** Checks a table of calls and verdicts at once, so that a failure shows all that differ. */
export function expectVerdicts(agent, table) {
  expect(Object.fromEntries(Object.keys(table).map((call) => [call, verdict(agent, call)]))).toEqual(table);
}

export const all = (calls, outcome) => Object.fromEntries(calls.map((call) => [call, outcome]));

/** Two sessions that have changed nothing yet. */
export function pair(files) {
  const box = scene(files);
  return { box, ana: box.start("ana"), ben: box.start("ben") };
}
