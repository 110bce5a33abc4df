import { setTimeout as pause } from "node:timers/promises";
import { isatty } from "node:tty";
import { CLIENTS } from "../../../clients/catalog.ts";
import { claimAsJson, remoteLeases } from "../../../coordination/claims.ts";
import { clientStatuses } from "../../../features/doctor/client-status.ts";
import { statusOf } from "../../../features/status/status.ts";
import { identitiesIn } from "../../../sessions/caller.ts";
import { Sessions } from "../../../sessions/registry.ts";
import { repositoriesOf, scopeAt } from "../../../store/repository.ts";
import { printableJson } from "../../../system/text.ts";
import { SECOND } from "../../../system/time.ts";
import { CliCommand, type Flags } from "../../command.ts";
import { commandRuntime, inScope } from "../../context.ts";
import { clearProgress, print, progress } from "../../output.ts";
import { statusLine } from "./line.ts";
import { statusPage } from "./page.ts";

interface Options extends Flags {
  readonly watch?: boolean;
  readonly line?: boolean;
  readonly all?: boolean;
  readonly remote?: boolean;
}

const REDRAW_EVERY = 2 * SECOND;
const [HOME, CLEAR_LINE, CLEAR_BELOW] = ["\x1b[H", "\x1b[K", "\x1b[J"];
const [OWN_SCREEN, OLD_SCREEN] = ["\x1b[?1049h\x1b[?25l", "\x1b[?25h\x1b[?1049l"];

export const statusCommand = new CliCommand("status")
  .summary("show who is here, where, and owning what")
  .description(
    "Shows the trees, the sessions in them, who owns each uncommitted file, claims, recent refusals and the guard's health.",
  )
  .option("--watch", "keep the page up to date until Ctrl-C")
  .option("--line", "one line, for a status bar")
  .option("--all", "list every file, and the sessions that are over")
  .option("--remote", "ask the remote for its leases first")
  .flags("json", "as")
  .examples("cotenant status --watch", "cotenant status --json")
  .action(async (options: Options) => {
    // A status bar runs this in every folder, and has no room for an error.
    if (options.line && !scopeAt(commandRuntime())) return;
    const { scope, caller } = inScope(options);
    if (options.remote) {
      progress("Asking the remote");
      for (const repo of repositoriesOf(scope)) remoteLeases(repo);
    }
    const render = (): string => rendered(new Sessions(scopeAt(scope.runtime) ?? scope), caller?.id, options);
    if (options.watch) await watch(render, Boolean(process.stdout.isTTY) && !options.json && !options.line);
    else print(render());
  });

function rendered(sessions: Sessions, caller: string | undefined, options: Options): string {
  const { json, line, all } = options;
  if (line && !json) return statusLine(sessions);
  const { runtime } = sessions.scope;
  const isAtTerminal = [0, 1].some(isatty) && identitiesIn(runtime.env, CLIENTS).length === 0;
  const report = statusOf(sessions, {
    all,
    withPrompts: isAtTerminal && caller === undefined,
  });
  const clients = clientStatuses(runtime, sessions.scope).filter(
    ({ found, installed, seenAt }) => found || installed || seenAt,
  );
  if (!json) return statusPage(report, { runtime, caller, clients, all, width: process.stdout.columns || 80 });
  const text = printableJson({ ...report, claims: report.claims.map(claimAsJson), clients, caller: caller ?? null });
  // A program that reads --watch expects one report on each line.
  return options.watch ? text.replace(/\n */g, "") : text;
}

/** On a terminal the page is redrawn in place. Into a pipe it is printed again whenever it changes. */
async function watch(render: () => string, inPlace: boolean): Promise<never> {
  clearProgress();
  if (inPlace) {
    process.stdout.write(OWN_SCREEN);
    process.on("exit", () => process.stdout.write(OLD_SCREEN));
  }
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(0));
  for (let last = ""; ; await pause(REDRAW_EVERY)) {
    const page = render();
    const fitting = page.split("\n").slice(0, process.stdout.rows);
    if (inPlace) process.stdout.write(HOME + fitting.join(`${CLEAR_LINE}\n`) + CLEAR_BELOW);
    else if (page !== last) print(page);
    last = page;
  }
}
