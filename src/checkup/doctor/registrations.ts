// What a registration says, set beside what it should say. Nothing is run here.
import fs from "node:fs";
import path from "node:path";
import { unique } from "../../base/collections.ts";
import { lstat, readTextIfAny } from "../../base/paths.ts";
import { listed, shown } from "../../base/text.ts";
import { duration } from "../../base/time.ts";
import { adapterFor } from "../../clients/hook.ts";
import { whyClientSkips } from "../../clients/registration/find.ts";
import { expectedHooks, type Hook } from "../../clients/registration/hooks.ts";
import { manifestFor } from "../../clients/registration/resident.ts";
import { type Client, folderOf, type HookFormat } from "../../config/clients.ts";
import { treesOf } from "../../git/trees.ts";
import { type Installation, installationsOf } from "../installations.ts";
import { type Check, problem, type Site, warning } from "./check.ts";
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
  const of = (some: readonly Hook[], event: string): Hook[] => some.filter((hook) => hook.event === event);
  const events = unique(wanted.map(({ event }) => event));
  const fix = reinstall(site, client, installation);
  const checks: Check[] = [];
  const flag = (finding: typeof problem, id: string, words: string): void =>
    void checks.push(finding(id, `${shown(file)}: ${words}`, ...fix));

  const skipped = whyClientSkips(fs.readFileSync(file), format);
  if (skipped)
    checks.push(problem("client-settings", `the client skips ${shown(file)}: ${skipped}`, "Save it as plain JSON."));
  const absent = events.filter((event) => of(hooks, event).length === 0);
  if (absent.length > 0) flag(problem, "events", `there is no hook for ${listed(absent)}`);
  for (const event of events.filter((each) => !absent.includes(each))) {
    const tools = unique(of(wanted, event).flatMap(({ matcher }) => matcher?.split("|") ?? []));
    const reaching = (some: readonly Hook[], tool?: string): number =>
      of(some, event).filter(({ matcher }) => tool === undefined || fits(matcher, tool)).length;
    const missed = tools.filter((tool) => reaching(hooks, tool) === 0);
    if (missed.length > 0) flag(problem, "matcher", `the matcher of ${event} misses ${missed.join(", ")}`);
    if ((tools.length > 0 ? tools : [undefined]).some((tool) => reaching(hooks, tool) > reaching(wanted, tool)))
      flag(problem, "double", `the hook for ${event} is registered twice`);
  }
  for (const hook of hooks.filter((each) => isBeforeCall(client, each))) {
    const timeout = timeoutOf(hook, format) ?? Number.POSITIVE_INFINITY;
    const { deadline } = site.loaded.config;
    if (hook.handler.async === true) flag(problem, "async", `the ${hook.event} hook is "async", so it stops nothing`);
    if (hook.handler.if !== undefined) flag(problem, "matcher", `the "if" of ${hook.event} keeps calls from the hook`);
    if (timeout < deadline)
      checks.push(
        warning(
          "timeout",
          `${shown(file)}: the client lets a call through after ${duration(timeout)}, and the guard may take ${duration(deadline)}`,
          `Raise the hook's "${format.timeoutKey}", or lower the config's "deadline".`,
        ),
      );
  }
  return checks;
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
  return [
    warning(
      "double",
      `registered twice, in ${listed(
        found.map(({ file }) => shown(file)),
        " and ",
      )}: a call counts once, but waits for each hook`,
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
