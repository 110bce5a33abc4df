import { clientTitle, findClient } from "../../../clients/catalog.ts";
import { describeClaim } from "../../../coordination/claims.ts";
import { type ClientStatus, describeStatus } from "../../../features/doctor/client-status.ts";
import { type Health, troubles } from "../../../features/status/health.ts";
import type { FileReport, SessionReport, StatusReport, TreeReport } from "../../../features/status/status.ts";
import type { Runtime } from "../../../system/runtime.ts";
import { counted, printable, shown } from "../../../system/text.ts";
import { ago } from "../../../system/time.ts";
import { cutEnd, cutStart, fromHome, paint, table, widthOf } from "../../output.ts";
import { logRow } from "../log.ts";

export interface PageOptions {
  readonly runtime: Runtime;
  readonly caller: string | undefined;
  readonly clients: readonly ClientStatus[];
  readonly width: number;
  readonly all?: boolean;
}

const FILES_SHOWN = 12;
const STATE_COLOURS = { live: "green", idle: "yellow", ended: "dim", dead: "dim" } as const;

export function statusPage(report: StatusReport, options: PageOptions): string {
  const now = options.runtime.now();
  const elsewhere = report.sessions.filter(({ tree }) => !report.trees.some(({ root }) => root === tree));
  const sessionsIn = ({ root }: TreeReport): SessionReport[] => report.sessions.filter(({ tree }) => tree === root);
  const claims = report.claims.map((claim) => describeClaim(claim, now));
  const sections = [
    ...report.trees.map((tree) => treeSection(tree, sessionsIn(tree), options)),
    section("Elsewhere", sessionLines(elsewhere, options)),
    section("Claims", claims),
    section("Recent", tableLines(report.recent.map((entry) => logRow(entry, now)))),
    section("Health", healthLines(report, options)),
  ];
  return sections
    .filter((part) => part.length > 0)
    .map((part) => part.map((line) => cutEnd(line, options.width)).join("\n"))
    .join("\n\n");
}

const tableLines = (rows: readonly string[][]): string[] => table(rows).split("\n").filter(Boolean);

const indented = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);

const section = (title: string, body: readonly string[]): string[] =>
  body.length > 0 ? [paint("bold", title), ...indented(body)] : [];

function treeSection(tree: TreeReport, sessions: readonly SessionReport[], options: PageOptions): string[] {
  const notes = [
    paint("cyan", printable(tree.branch ?? "detached", 32)),
    ...(tree.isolated ? ["isolated"] : []),
    ...(tree.operation ? [paint("red", `${tree.operation} stopped`)] : []),
    ...(tree.problem ? [paint("red", printable(tree.problem))] : []),
  ].join(", ");
  const root = printable(fromHome(tree.root, options.runtime.env), 1000);
  const files = options.all
    ? tree.files
    : [...tree.files].sort((a, b) => interest(b) - interest(a)).slice(0, FILES_SHOWN);
  const more = tree.files.length - files.length;
  const fileLines = tableLines(files.map((file) => fileRow(file, options.width)));
  if (more > 0) fileLines.push(paint("dim", `and ${more} more; --all lists them`));
  return [
    `${paint("bold", cutStart(root, Math.max(20, options.width - widthOf(notes) - 2)))}  ${notes}`,
    ...indented(sessions.length > 0 ? sessionLines(sessions, options) : [paint("dim", "no session")]),
    ...indented(indented(fileLines)),
  ];
}

/** A file's rank: shared files come first, then those of one session. */
const interest = ({ owners }: FileReport): number => owners.length + (owners.some(({ session }) => session) ? 1 : 0);

function sessionLines(sessions: readonly SessionReport[], { runtime, caller }: PageOptions): string[] {
  const rows = sessions.map(({ id, name, client, state, activity, seenAt, topic, servers }) => [
    printable(name, 32) + (id === caller ? " (you)" : ""),
    clientTitle(client),
    paint(STATE_COLOURS[state], state === "live" && activity === "waiting" ? activity : state),
    ago(seenAt, runtime.now()),
    [
      ...servers.map((each) => `${printable(each.name)} :${each.ports.join(" :")}`),
      paint("dim", printable(topic ?? "")),
    ].join("  "),
  ]);
  return tableLines(rows);
}

function fileRow({ path, staged, untracked, owners }: FileReport, width: number): string[] {
  const names = owners.map(({ name, presumed }) =>
    name === null
      ? presumed
        ? "perhaps the person"
        : "unowned"
      : printable(name, 32) + (presumed ? " (presumed)" : ""),
  );
  const owned = names.length > 1 ? paint("yellow", names.join(" + ")) : (names[0] ?? paint("dim", "generated"));
  const unstaged = untracked ? "new" : "changed";
  return [paint("dim", staged ? "staged" : unstaged), cutStart(printable(path, 1000), Math.floor(width / 2)), owned];
}

function healthLines({ health, sessions }: StatusReport, { clients, runtime }: PageOptions): string[] {
  // A client that uses the generic hook or the library has no registration to find.
  const hasOtherClient = sessions.some(({ client }) => !findClient(client));
  const isGuarded = hasOtherClient || clients.some(({ installed, seenAt }) => installed || seenAt !== undefined);
  return [
    ...(health.switchedOff ? [paint("red", "switched off by a variable in this environment")] : []),
    ...troubles(health).map((trouble) => `${paint("red", trouble)}: run cotenant doctor`),
    ...(health.untrusted.length > 0
      ? [`${counted(health.untrusted.length, "setting")} left out until you run cotenant trust`]
      : []),
    ...clients.map((status) => `${clientTitle(status.client)}: ${describeStatus(status, runtime.now())}`),
    ...(isGuarded ? [] : [paint("yellow", "no client is guarded: run cotenant install")]),
    ...watcherLines(health),
    `preset ${health.preset}`,
  ];
}

function watcherLines({ watcher }: Health): string[] {
  if (!watcher) return ["no watcher is running"];
  const unwatched = watcher.unwatched.map(({ root, why }) =>
    paint("yellow", `not all of ${shown(root)} is watched: ${printable(why)}`),
  );
  return [`watcher: ${watcher.ready ? counted(watcher.folders, "folder") : "starting"}`, ...unwatched];
}
