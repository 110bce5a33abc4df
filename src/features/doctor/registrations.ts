// What a registration says, set beside what it should say. Nothing is run here.
import fs from "node:fs";
import path from "node:path";
import { adapterFor } from "../../clients/hook.ts";
import { whyClientSkips } from "../../clients/registration/find.ts";
import { expectedHooks, type Hook } from "../../clients/registration/hooks.ts";
import { manifestFor } from "../../clients/registration/resident.ts";
import { type Client, folderOf, type HookFormat } from "../../config/clients.ts";
import { groupBy, unique } from "../../system/collections.ts";
import { treesOf } from "../../system/git/trees.ts";
import { lstat, readTextIfAny } from "../../system/paths.ts";
import { listed, shown } from "../../system/text.ts";
import { duration } from "../../system/time.ts";
import { type Check, problem, type Site, warning } from "./check.ts";
import { type Installation, installationsOf } from "./installations.ts";
import { reinstall } from "./reinstall.ts";

export const checkRegistrations = (site: Site, client: Client, found: readonly Installation[]): Check[] => [
  ...found.flatMap((installation) => (client.format ? checkHooks(site, client, client.format, installation) : [])),
  ...found.flatMap((installation) => checkResident(site, client, installation)),
  ...checkDoubles(client, found),
  ...checkOtherTrees(site, client, found),
];

export const isBeforeCall = ({ id }: Client, { event }: Hook): boolean =>
  adapterFor(id).events[event] === "before-call";

export function timeoutOf({ handler }: Hook, { timeoutKey, timeoutScale }: HookFormat): number | undefined {
  const value = handler[timeoutKey];
  return typeof value === "number" && value > 0 ? Math.ceil((value / timeoutScale) * 1000) : undefined;
}

function checkHooks(site: Site, client: Client, format: HookFormat, installation: Installation): Check[] {
  const { file, hooks, scope } = installation;
  const wanted = expectedHooks(client, { scope, env: site.runtime.env, platform: site.source.platform });
  const judging = hooks.filter((hook) => isBeforeCall(client, hook));
  const skipped = whyClientSkips(fs.readFileSync(file), format);
  const fix = reinstall(site, client, installation);
  return [
    ...(skipped
      ? [problem("client-settings", `the client skips ${shown(file)}: ${skipped}`, "Save it as plain JSON.")]
      : []),
    ...[...gapsIn(hooks, wanted), ...judging.flatMap(waysPast)].map(([id, words]) =>
      problem(id, `${shown(file)}: ${words}`, ...fix),
    ),
    ...judging.flatMap((hook) => checkTimeout(site, format, file, hook)),
  ];
}

/** What a new install would mend. */
type Fault = readonly [id: string, words: string];

/** The events and tools that reach no hook, or more than one. */
function* gapsIn(hooks: readonly Hook[], wanted: readonly Hook[]): Generator<Fault> {
  const found = groupBy(hooks, ({ event }) => event);
  const expected = groupBy(wanted, ({ event }) => event);
  const absent = [...expected.keys()].filter((event) => !found.has(event));
  if (absent.length > 0) yield ["events", `there is no hook for ${listed(absent)}`];
  for (const [event, want] of expected) {
    const have = found.get(event);
    if (!have) continue;
    const tools = unique(want.flatMap(({ matcher }) => matcher?.split("|") ?? []));
    const missed = tools.filter((tool) => reaching(have, tool) === 0);
    if (missed.length > 0) yield ["matcher", `the matcher of ${event} misses ${missed.join(", ")}`];
    const isDoubled =
      tools.length > 0 ? tools.some((tool) => reaching(have, tool) > reaching(want, tool)) : have.length > want.length;
    if (isDoubled) yield ["double", `the hook for ${event} is registered twice`];
  }
}

const reaching = (hooks: readonly Hook[], tool: string): number =>
  hooks.filter(({ matcher }) => fits(matcher, tool)).length;

/** How a call can get past a hook that should judge it. */
function waysPast({ event, handler }: Hook): Fault[] {
  const faults: Fault[] = [];
  if (handler.async === true) faults.push(["async", `the ${event} hook is "async", so it stops nothing`]);
  if (handler.if !== undefined) faults.push(["matcher", `the "if" of ${event} keeps calls from the hook`]);
  return faults;
}

function checkTimeout({ loaded: { config } }: Site, format: HookFormat, file: string, hook: Hook): Check[] {
  const timeout = timeoutOf(hook, format);
  if (timeout === undefined || timeout >= config.deadline) return [];
  return [
    warning(
      "timeout",
      `${shown(file)}: the client lets a call through after ${duration(timeout)}, and the guard may take ${duration(config.deadline)}`,
      `Raise the hook's "${format.timeoutKey}", or lower the config's "deadline".`,
    ),
  ];
}

/** A list of plain names is compared name by name. Anything else is a regular expression. */
function fits(matcher: string | undefined, tool: string): boolean {
  if (!matcher || matcher === "*") return true;
  if (/^[\w|, -]+$/.test(matcher)) return matcher.split(/\s*[|,]\s*/).includes(tool);
  try {
    return new RegExp(matcher).test(tool);
  } catch {
    return false;
  }
}

/** The command hooks stand by while the server answers, so a call that the manifest leaves out is judged by neither. */
function checkResident(site: Site, client: Client, installation: Installation): Check[] {
  const { env } = site.runtime;
  const file = client.residentFile && path.join(folderOf(client, env), client.residentFile);
  if (!file || installation.scope !== "user" || installation.packageRoot || !lstat(file)) return [];
  const essence = (text: string): string => text.replace(/"version":.*|\s/g, "");
  if (essence(readTextIfAny(file) ?? "") === essence(manifestFor(env, site.source.platform))) return [];
  return [
    problem(
      "resident",
      `${shown(file)} is not as \`install\` wrote it, so calls may go unjudged`,
      ...reinstall(site, client, installation),
    ),
  ];
}

function checkDoubles({ id }: Client, found: readonly Installation[]): Check[] {
  if (found.length < 2) return [];
  const files = found.map(({ file }) => shown(file));
  return [
    warning(
      "double",
      `registered twice, in ${listed(files, " and ")}: a call counts once, but waits for each hook`,
      `Keep one. \`cotenant uninstall ${id}\` removes yours, and with --project the team's.`,
    ),
  ];
}

/** A project's registration counts only in the trees that have the file. */
function checkOtherTrees({ runtime, tree }: Site, client: Client, found: readonly Installation[]): Check[] {
  if (!tree || found.some(({ scope, file }) => scope === "user" || file.endsWith(".local.json"))) return [];
  const bare = treesOf(tree.commonDir).filter(
    ({ root }) => lstat(root) && installationsOf(client, runtime.env, root).found.length === 0,
  );
  if (bare.length === 0) return [];
  return [
    problem(
      "worktrees",
      `sessions that start in ${listed(bare.map(({ root }) => shown(root)))} are not guarded: the project's registration is not there`,
      `Commit it and bring it to those branches, or run \`cotenant install ${client.id}\` for yourself.`,
    ),
  ];
}
