// For each client: is cotenant registered, whole and switched on, does the hook work, and has it been seen?

import { CLIENTS, clientNamed, findClient } from "../../clients/catalog.ts";
import { fileOf } from "../../clients/client.ts";
import { type FileProblem, registrationsOf } from "../../clients/registration/find.ts";
import { readReceipt } from "../../clients/registration/own-files.ts";
import type { Client } from "../../clients/registration/setup.ts";
import { checkVersion } from "../../clients/registration/version.ts";
import { Sessions } from "../../sessions/registry.ts";
import { attempt, type Check, couldNotRun, note, ok, problem, warning } from "../../system/check.ts";
import { shown } from "../../system/text.ts";
import { type ClientStatus, clientStatuses, describeStatus } from "./client-status.ts";
import type { DoctorContext } from "./context.ts";
import { HookTest } from "./hook-test.ts";
import { checkRegistrations } from "./registrations.ts";

export function checkClients(context: DoctorContext, hasGit: boolean): Check[] {
  const statuses = clientStatuses(context.runtime, context.scope);
  const hookTest = hasGit ? new HookTest(context) : undefined;
  try {
    const checks = statuses.flatMap((status) => about(status.client, checkClient(context, status, hookTest)));
    return statuses.some(({ installed }) => installed) ? checks : [...checks, nothingInstalled(context)];
  } finally {
    hookTest?.close();
  }
}

export const checkPermissions = ({ runtime, tree }: DoctorContext): Check[] =>
  CLIENTS.flatMap(({ id, setup }) => about(id, setup().checkPermissions?.(runtime, tree) ?? []));

const about = (client: string, checks: readonly Check[]): Check[] => checks.map((check) => ({ ...check, client }));

function checkClient(context: DoctorContext, status: ClientStatus, hookTest: HookTest | undefined): Check[] {
  const client = clientNamed(status.client);
  const [{ runtime, tree }, { checkSwitches, unguarded }] = [context, client.setup()];
  runtime.progress?.(`Checking ${client.id}`);
  const { found, problems } = registrationsOf(client, runtime.env, tree?.root);
  const unread = problems.map(unreadSettings);
  if (found.length === 0) return unread.length > 0 ? unread : checkAbsence(context, client, status);
  return [
    checkSeen(context, client, status, found[0]?.scope === "project"),
    ...checkVersion(client, runtime.env),
    ...(unguarded ? [note("unguarded", `it is not guarded ${unguarded}`)] : []),
    ...unread,
    ...attempt("registration", () => checkRegistrations(context, client, found)),
    ...found.flatMap((registration) => [
      ...attempt("switched-on", () => checkSwitches?.(registration, runtime.env, tree, status.seenAt) ?? []),
      ...attempt("hook-runs", () => [
        hookTest?.run(client, registration) ??
          couldNotRun("hook-runs", "the hook cannot be tried without a working git"),
      ]),
    ]),
  ];
}

function checkAbsence({ runtime }: DoctorContext, client: Client, status: ClientStatus): Check[] {
  const file = fileOf(client, runtime.env);
  const install = `Run \`cotenant install ${client.id}\``;
  if (file in readReceipt(runtime.env).files)
    return [
      problem(
        "installed",
        `the registration in ${shown(file)} is gone, or no longer starts cotenant`,
        `${install}, or \`cotenant uninstall ${client.id}\` if that was meant.`,
      ),
    ];
  const isInUse = status.found || status.seenAt !== undefined;
  return isInUse ? [warning("installed", describeStatus(status, runtime.now()), `${install}.`)] : [];
}

const unreadSettings = ({ file, line, message }: FileProblem): Check =>
  problem(
    "client-settings",
    `${shown(file)}${line ? `:${line}` : ""}: ${message}, so no hook in this file runs`,
    "Correct the file.",
  );

function checkSeen({ runtime, scope }: DoctorContext, client: Client, status: ClientStatus, inProject: boolean): Check {
  if (!scope) return note("seen", "installed");
  const words = describeStatus(status, runtime.now());
  if (status.seenAt !== undefined) return ok("seen", words);
  const { afterwards, afterwardsInProject } = client.setup();
  const steps = [afterwards, inProject && afterwardsInProject, "Give it a prompt here, then look again."];
  return note("seen", words, steps.filter(Boolean).join(" "));
}

/** A client that uses the generic hook or the library has no registration to find. */
function nothingInstalled({ scope }: DoctorContext): Check {
  const others = scope && new Sessions(scope).active().some(({ client, foreign }) => !foreign && !findClient(client));
  return others
    ? note("installed", "no known client has cotenant installed, but another one is using it here")
    : problem("installed", "cotenant is not installed in any client, so nothing is guarded", "Run `cotenant install`.");
}
