import { planSlot, type SlotPlan, type SlotRequest } from "../../features/slots/plan.ts";
import { type Job, Pool, poolNames } from "../../features/slots/pool.ts";
import { type QueuePosition, queueOf } from "../../features/slots/queue.ts";
import { runInSlot } from "../../features/slots/run.ts";
import type { Runtime } from "../../system/runtime.ts";
import { listed, nearest, printable, quoted, shown } from "../../system/text.ts";
import { duration, SECOND } from "../../system/time.ts";
import { asCountUpTo, CliCommand, type Flags } from "../command.ts";
import { commandRuntime, warnOfMistakes } from "../context.ts";
import { print, printJson, remark, table, warn } from "../output.ts";
import { endLike, passThrough } from "../pass-through.ts";

interface Options extends Flags, Omit<SlotRequest, "command"> {
  readonly list?: boolean;
}

type ListedJob = Pick<Job, "command" | "tree" | "since"> & { pool: string; slot: number | null; pid: number };

const LARGEST_POOL = 1024;
const REMIND_EVERY = 30 * SECOND;

export const slotCommand = new CliCommand("slot")
  .summary("run a heavy build in one of a few shared slots")
  .description(
    "Runs a command when one of the pool's slots is free. Pools are shared by the whole machine, first come first served. The slot's lasting cache folder is given as COTENANT_SLOT_DIR. Exit status and signals pass through.",
  )
  .usage("[options] -- <command...>")
  .argument("[command...]", "the program and its arguments")
  .option("--pool <name>", 'which pool (default: "default")')
  .option(
    "--size <n>",
    "how many slots it has (default: the config's, else one for four cores)",
    asCountUpTo(LARGEST_POOL),
  )
  .option(
    "--tree <folder>",
    "the tree that the command runs for (default: by its --manifest-path or -C, else this one)",
  )
  .option("--list", "show what runs and waits")
  .flags("json")
  .passThroughOptions()
  .examples("cotenant slot -- npm run build", "cotenant slot --pool cargo --size 2 -- cargo test")
  .action(([first, ...rest]: string[], options: Options, command: CliCommand) => {
    const reports = options.list || options.json;
    if (reports && first !== undefined) command.error("error: --list and --json take no command");
    if (reports) return list(commandRuntime(), options);
    if (!first) return command.error("error: missing the command to run, after --");
    return run(commandRuntime(), { ...options, command: [first, ...rest] });
  });

async function run(runtime: Runtime, request: SlotRequest): Promise<void> {
  const plan = planSlot(runtime, request);
  warnOfConfig(plan);
  const { ending, missing } = await runInSlot(runtime, plan, {
    onWait: reporter(runtime, plan),
    run: (env, onStart) => passThrough(plan.command, env, onStart),
  });
  if (missing.length > 0) warn(`the command left no ${listed(missing.map(shown))} in its slot`);
  endLike(ending);
}

function warnOfConfig({ pool, loaded }: SlotPlan): void {
  const { config, untrusted } = loaded;
  warnOfMistakes(loaded);
  const waiting = untrusted.filter(({ key }) => key.startsWith(`slots.${pool}.`)).map(({ key }) => shown(key));
  if (waiting.length > 0) warn(`left out until \`cotenant trust\`: ${listed(waiting)}`);
  const meant = waiting.length > 0 ? pool : nearest(pool, Object.keys(config.slots));
  if (meant && meant !== pool) warn(`the config has no pool ${quoted(pool)}; did you mean ${quoted(meant)}?`);
}

/** A line when the queue moves and now and then, but not so many that they fill an agent's context. */
function reporter({ now }: Runtime, { pool }: SlotPlan): (progress: QueuePosition) => void {
  const start = now();
  let last = { ahead: Number.POSITIVE_INFINITY, at: start };
  return ({ ahead, running }) => {
    if (ahead >= last.ahead && now() - last.at < REMIND_EVERY) return;
    last = { ahead, at: now() };
    const jobs = running.map(({ command, tree }) => `${quoted(command, 60)} in ${shown(tree)}`);
    const position = `${ahead === 0 ? "next in line" : `${ahead} ahead`}, ${duration(now() - start)} so far`;
    remark(
      `cotenant: waiting for a slot in pool ${pool} (${position}).${jobs.length > 0 ? ` Running: ${listed(jobs)}.` : ""}`,
    );
  };
}

/** The running jobs, then the waiting ones, which have no slot. */
const jobsIn = (pool: Pool): ListedJob[] =>
  [...pool.running(), ...queueOf(pool).map(({ job }) => ({ ...job, slot: null }))].map(
    ({ slot, command, tree, since, process: { pid } }) => ({ pool: pool.name, slot, command, tree, since, pid }),
  );

function list(runtime: Runtime, { pool: only, json }: Options): void {
  const jobs = poolNames(runtime)
    .filter((name) => only === undefined || name === only)
    .flatMap((name) => jobsIn(new Pool(runtime, name)));
  const rows = jobs.map(({ pool, slot, command, tree, since }) => [
    shown(pool),
    slot === null ? "waiting" : `slot ${slot}`,
    duration(runtime.now() - since),
    shown(tree),
    printable(command, 80),
  ]);
  if (json) printJson({ jobs });
  else print(table(rows) || "No slot is in use.");
}
