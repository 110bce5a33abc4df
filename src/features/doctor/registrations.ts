// Compares each registration with what `install` writes. Nothing is run here.

import fs from "node:fs";
import path from "node:path";
import { CLIENTS } from "../../clients/catalog.ts";
import { folderOf } from "../../clients/client.ts";
import { textOf } from "../../clients/payload.ts";
import { applyPlan } from "../../clients/registration/apply.ts";
import { registrationsOf } from "../../clients/registration/find.ts";
import { expectedHooks } from "../../clients/registration/hooks.ts";
import { launcherFile } from "../../clients/registration/own-files.ts";
import { planInstall } from "../../clients/registration/plan.ts";
import type { Client, Hook, HookFormat, Registration } from "../../clients/registration/setup.ts";
import type { LoadedConfig } from "../../config/config.ts";
import { Trust } from "../../config/trust.ts";
import { type Check, problem, warning } from "../../system/check.ts";
import { groupBy, unique } from "../../system/collections.ts";
import { orUndefined, UserError } from "../../system/errors.ts";
import { treesOf } from "../../system/git/trees.ts";
import { lstat, readTextIfAny } from "../../system/paths.ts";
import { SYSTEM } from "../../system/platform/system.ts";
import type { Runtime } from "../../system/runtime.ts";
import { listed, shellLine, shown } from "../../system/text.ts";
import { readTextFile } from "../../system/text-file.ts";
import { duration } from "../../system/time.ts";
import type { DoctorContext } from "./context.ts";

export const checkRegistrations = (context: DoctorContext, client: Client, found: readonly Registration[]): Check[] => [
  ...found.flatMap((registration) => checkHooks(context, client, registration)),
  ...found.flatMap((registration) => checkServer(context, client, registration)),
  ...checkDoubles(client, found),
  ...checkOtherTrees(context, client, found),
];

export const isBeforeCall = ({ adapter }: Client, { event }: Hook): boolean =>
  adapter?.().events[event] === "before-call";

export function timeoutOf({ handler }: Hook, { timeoutKey, timeoutScale }: HookFormat): number | undefined {
  const value = handler[timeoutKey];
  return typeof value === "number" && value > 0 ? Math.ceil((value / timeoutScale) * 1000) : undefined;
}

function checkHooks(context: DoctorContext, client: Client, registration: Registration): Check[] {
  const { format, editor } = client.setup();
  if (!format) return [];
  const { file, hooks, scope } = registration;
  const wanted = expectedHooks(client, { scope, env: context.runtime.env, platform: context.source.platform });
  const judging = hooks.filter((hook) => isBeforeCall(client, hook));
  const skipped = editor.whySkipped?.(fs.readFileSync(file));
  const fix = reinstall(context, client, registration);
  // Without these a session is still guarded, as it was by earlier releases' registrations.
  const { mcpTools, readTool } = client.adapter?.() ?? {};
  const misses = (tool?: string): boolean =>
    wanted.some(
      ({ event, matcher }) =>
        tool &&
        matcher?.split("|").includes(tool) &&
        reaching(
          hooks.filter((hook) => hook.event === event),
          tool,
        ) === 0,
    );
  const needed = wanted
    .filter(({ matcher }) => !matcher || matcher !== mcpTools)
    .map((hook) => ({ ...hook, matcher: hook.matcher?.replace(`|${readTool}`, "") }));
  return [
    ...(misses(mcpTools)
      ? [warning("matcher", `${shown(file)}: the hooks miss the tools of MCP servers`, ...fix)]
      : []),
    ...(misses(readTool)
      ? [warning("matcher", `${shown(file)}: the hooks miss ${readTool}, so its reads are not noted`, ...fix)]
      : []),
    ...(skipped
      ? [problem("client-settings", `the client skips ${shown(file)}: ${skipped}`, "Save it as plain JSON.")]
      : []),
    ...[...gapsIn(hooks, needed), ...judging.flatMap(waysPast)].map(([id, words]) =>
      problem(id, `${shown(file)}: ${words}`, ...fix),
    ),
    ...judging.flatMap((hook) => checkTimeout(context, format, file, hook)),
  ];
}

/** What a new install would mend. */
type Fault = readonly [id: string, message: string];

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

function checkTimeout({ loaded: { config } }: DoctorContext, format: HookFormat, file: string, hook: Hook): Check[] {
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
  return orUndefined(() => new RegExp(matcher).test(tool)) ?? false;
}

function checkServer(context: DoctorContext, client: Client, registration: Registration): Check[] {
  const { env } = context.runtime;
  const file = client.serverFile && path.join(folderOf(client, env), client.serverFile);
  if (!file || registration.scope !== "user" || registration.packageRoot || !lstat(file)) return [];
  const withoutVersion = (text: string): string => text.replace(/"version":.*|\s/g, "");
  if (
    withoutVersion(readTextIfAny(file) ?? "") ===
    withoutVersion(client.setup().serverManifest?.(env, context.source.platform) ?? "")
  )
    return [];
  return [
    problem("resident", `${shown(file)} is not as \`install\` wrote it`, ...reinstall(context, client, registration)),
  ];
}

function checkDoubles({ id }: Client, found: readonly Registration[]): Check[] {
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
function checkOtherTrees({ runtime, tree }: DoctorContext, client: Client, found: readonly Registration[]): Check[] {
  if (!tree || found.some(({ scope, file }) => scope === "user" || file.endsWith(".local.json"))) return [];
  const bare = treesOf(tree.commonDir).filter(
    ({ root }) => lstat(root) && registrationsOf(client, runtime.env, root).found.length === 0,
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

/** The fix for a registration that is wrong, and its repair. A project's files are the team's, and are not changed unasked. */
export function reinstall(
  context: DoctorContext,
  client: Client,
  { scope, packageRoot }: Registration,
): [string, (() => void)?] {
  if (packageRoot) return ["Install the package again through the client, or use `cotenant install` in its place."];
  if (scope === "project") return [`Run \`cotenant install ${client.id} --project\`.`];
  return [`Run \`cotenant install ${client.id}\`.`, () => installAgain(context, client)];
}

function installAgain({ runtime: { env }, source }: DoctorContext, client: Client): void {
  const plan = planInstall({ ...source, clients: [client], env });
  const [obstacle] = plan.problems;
  if (obstacle) throw new UserError(`${shown(obstacle.file)}: ${obstacle.message}`);
  applyPlan(plan, env);
  fs.chmodSync(launcherFile(env), 0o755);
}

// A project's registration came with the clone, and may say anything. It is run only if it is word for word what
// `install --project` writes, or if the person has trusted it as it is now.

const KEY = "hooks";

/** The line that the client runs on this system. Undefined for a hook that is no command. */
export function commandOf({ handler }: Hook, { commandKey, windowsKey = commandKey }: HookFormat): string | undefined {
  const command = textOf(!SYSTEM.isPosix ? (handler[windowsKey] ?? handler[commandKey]) : handler[commandKey]);
  return command && Array.isArray(handler.args) ? shellLine([command, ...handler.args.map(String)]) : command;
}

/** What a registration would run that `install` does not write. */
export function customCode({ env }: Runtime, client: Client, { scope, file, hooks }: Registration): string[] {
  const { format, editor } = client.setup();
  if (!format) {
    const source = readTextFile(file).replaceAll("\r\n", "\n");
    return source === editor.add(undefined, { hooks: [] }).text ? [] : [source];
  }
  const commandsOf = (some: readonly Hook[]): string[] => unique(some.flatMap((hook) => commandOf(hook, format) ?? []));
  const own = commandsOf(expectedHooks(client, { scope, env, platform: SYSTEM.name }));
  return commandsOf(hooks).filter((command) => !own.includes(command));
}

/** The project's registrations that wait for `cotenant trust`, in the form that `trustSettings` takes. */
export const untrustedHooks = (runtime: Runtime, treeRoot: string | undefined): LoadedConfig["untrusted"] =>
  CLIENTS.flatMap((client) =>
    registrationsOf(client, runtime.env, treeRoot)
      .found.filter(({ scope }) => scope === "project")
      .map((registration) => ({ file: registration.file, key: KEY, value: customCode(runtime, client, registration) }))
      .filter(({ file, value }) => value.length > 0 && !new Trust(runtime, file).covers(KEY, value)),
  );
