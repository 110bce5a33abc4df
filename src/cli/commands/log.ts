import { type LogLine, readLog } from "../../features/log/log.ts";
import { printable } from "../../system/text.ts";
import { ago } from "../../system/time.ts";
import { asCount, asTime, CliCommand, type Flags } from "../command.ts";
import { inScope } from "../context.ts";
import { paint, print, printJson, type Style, table } from "../output.ts";
import { shownTurns, turnRow } from "../turns.ts";

interface Options extends Flags {
  readonly limit: number;
  readonly since?: number;
  readonly session?: string;
  readonly turns?: boolean;
}

export const logCommand = new CliCommand("log")
  .summary("list what sessions changed, and what the guard said")
  .description(
    "Lists changes, commits, refusals, overrides, losses and internal errors, newest first. Secrets in commands are masked.",
  )
  .option("-n, --limit <count>", "how many lines", asCount, 50)
  .option("--since <time>", "only the last 10m, 2h, 3d …", asTime)
  .option("--session <session>", "only this session's")
  .option("--turns", "a line for each turn that changed files")
  .flags("json")
  .examples("cotenant log", "cotenant log --session fix-login --since 1h --json")
  .action((options: Options) => {
    const context = inScope();
    const { scope, sessions } = context;
    const now = scope.runtime.now();
    const session = options.session === undefined ? undefined : sessions.named(options.session).id;
    const since = options.since === undefined ? undefined : now - options.since;
    if (options.turns) {
      const all = shownTurns(context, session === undefined ? undefined : sessions.find(session));
      const turns = all.filter(({ at }) => at >= (since ?? 0)).slice(0, options.limit);
      if (options.json) return printJson({ turns });
      return print(turns.length > 0 ? table(turns.map((turn) => turnRow(turn, now))) : "No turn has changed a file.");
    }
    const entries = readLog(sessions, { since, session }).slice(0, options.limit);
    if (options.json) printJson({ entries });
    else if (entries.length > 0) print(table(entries.map((entry) => logRow(entry, now))));
    else if (session === undefined && since === undefined) print("Nothing has happened here yet.");
    else print("Nothing in the log fits that.");
  });

const COLOURS = new Map<string, Style>([
  ["block", "red"],
  ["loss", "red"],
  ["error", "red"],
  ["ask", "yellow"],
  ["warn", "yellow"],
  ["override", "yellow"],
]);

export function logRow({ at, kind, name, summary }: LogLine, now: number): string[] {
  const colour = COLOURS.get(kind);
  const label = colour ? paint(colour, kind) : printable(kind, 12);
  return [paint("dim", ago(at, now)), printable(name ?? "-", 30), label, printable(summary, 400)];
}
