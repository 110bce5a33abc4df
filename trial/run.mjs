// Scores a guard on real git. See README.md.
import path from "node:path";
import { parseArgs } from "node:util";
import { cases } from "./cases.mjs";
import { Stage } from "./stage.mjs";
import { tryCall } from "./trial.mjs";
import { project, worlds } from "./worlds.mjs";

const [text, flag] = [{ type: "string" }, { type: "boolean" }];
const { values: options } = parseArgs({
  options: {
    cli: text,
    hook: text,
    spawned: flag,
    "no-watch": flag,
    world: text,
    only: text,
    dir: text,
    verbose: flag,
  },
});

const guard = {
  cli: options.cli && path.resolve(options.cli),
  hook:
    options.hook ?? (options.spawned || options.cli || options["no-watch"] ? "cotenant hook claude-code" : undefined),
  parent: options.dir,
  // Another guard or build may have no watcher.
  watch: options.hook || options.cli ? undefined : !options["no-watch"],
};

const label = ({ command, file, content }) => command ?? `${content === undefined ? "Edit" : "Write"} ${file}`;
const oneLine = (value) => value.replaceAll("\n", "⏎").slice(0, 300);
const tally = new Map();

for (const world of options.world?.split(",") ?? Object.keys(cases)) {
  if (!cases[world]) throw new Error(`there is no world "${world}", only ${Object.keys(cases).join(", ")}`);
  const calls = cases[world]
    .map((entry) => (typeof entry === "string" ? { command: entry } : entry))
    .filter((call) => new RegExp(options.only ?? "").test(label(call)));
  if (calls.length === 0) continue;
  const stage = new Stage(guard);
  try {
    project(stage);
    const me = await worlds[world](stage);
    stage.save();
    for (const call of calls) {
      const { truth, stopped, results } = await tryCall(stage, me, call, { canRestore: !options.hook });
      if (options.verbose) console.log(`${stopped ? "stop" : "pass"}  ${world}: ${oneLine(label(call))}  [${truth}]`);
      for (const { check, ok, detail } of results) {
        const [held, tried] = tally.get(check) ?? [0, 0];
        tally.set(check, [held + Number(ok), tried + 1]);
        if (!ok) console.log(`NOT ${check}  ${world}: ${oneLine(label(call))}  (${oneLine(detail)})`);
      }
    }
  } finally {
    stage.remove();
  }
}

const totals = [...tally].sort().map(([check, [held, tried]]) => `${check} ${held}/${tried}`);
console.log(totals.join(", ") || "no case matched");
process.exitCode = tally.size > 0 && [...tally.values()].every(([held, tried]) => held === tried) ? 0 : 1;
