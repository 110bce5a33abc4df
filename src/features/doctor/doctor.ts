// Is the guard alive? Each check looks at one thing and changes nothing. Repairs run only when they are asked for.

import type { InstallSource } from "../../clients/registration/plan.ts";
import { checkLegacyRegistry } from "../../config/checkout-guard.ts";
import { loadConfig, offSwitchesIn } from "../../config/load.ts";
import { scopeAt } from "../../store/repository.ts";
import { attempt, type Check, couldNotRun, note, ok, problem, warning } from "../../system/check.ts";
import { groupBy } from "../../system/collections.ts";
import { messageOf } from "../../system/errors.ts";
import { currentTree } from "../../system/git/trees.ts";
import type { Runtime } from "../../system/runtime.ts";
import { listed, printable, shown } from "../../system/text.ts";
import { checkClients, checkPermissions } from "./clients.ts";
import type { DoctorContext } from "./context.ts";
import { checkGit, checkHooksPath, checkIndexLocks } from "./git.ts";
import { checkBackups, checkDisk, checkErrors, checkRecords, checkStoreSize } from "./storage.ts";
import { checkWatcher } from "./watcher.ts";

export function examine(runtime: Runtime, source: InstallSource): Check[] {
  const scope = scopeAt(runtime);
  const tree = currentTree(runtime);
  const context: DoctorContext = { runtime, scope, tree, loaded: scope?.loaded ?? loadConfig(runtime, []), source };
  const git = attempt("git", () => checkGit(context));
  const hasGit = git.every(({ status }) => status === "ok" || status === "warning");
  const everywhere = [
    ...attempt("clients", () => checkClients(context, hasGit)),
    ...attempt("permissions", () => checkPermissions(context)),
    ...checkOffSwitch(context),
    ...checkConfig(context),
    ...git,
  ];
  const unseen = "this is no git repository, so its config, records and hooks were not looked at";
  if (!scope)
    return [...everywhere, couldNotRun("repository", unseen, "Run `cotenant doctor` where your agents work.")];
  return [
    ...everywhere,
    ...attempt("index-lock", () => checkIndexLocks(scope)),
    ...attempt("hooks-path", () => checkHooksPath(context, hasGit)),
    ...attempt("records", () => checkRecords(scope)),
    ...attempt("errors", () => checkErrors(scope)),
    ...attempt("legacy-registry", () => checkLegacyRegistry(scope)),
    ...attempt("watcher", () => checkWatcher(scope)),
    ...attempt("disk", () => checkDisk(scope)),
    ...attempt("store-size", () => checkStoreSize(scope)),
    ...attempt("backup", () => checkBackups(scope)),
  ];
}

/** One repair can uncover the next: a journal that is readable again shows the errors in it. */
const ROUNDS = 3;

/** Applies the safe fixes and examines again. Only what is then gone counts as fixed. */
export function examineAndFix(runtime: Runtime, source: InstallSource): Check[] {
  const tried = new Map<string, Check>();
  const failures: Check[] = [];
  let checks = examine(runtime, source);
  for (let round = 0; round < ROUNDS; round++) {
    const due = checks.filter((check) => check.repair && !tried.has(keyOf(check)));
    if (due.length === 0) break;
    for (const check of due) {
      tried.set(keyOf(check), check);
      failures.push(...applied(check));
    }
    checks = examine(runtime, source);
  }
  const isGone = ({ id, client }: Check): boolean =>
    !checks.some(
      (left) => left.id === id && left.client === client && (left.repair || left.status === "could-not-run"),
    );
  const fixed = [...tried.values()].filter(isGone).map(({ id, client, message }) => ({ id, client, message }));
  return [...checks, ...fixed.map((check): Check => ({ ...check, status: "fixed" })), ...failures];
}

const keyOf = ({ id, client, message }: Check): string => `${id} ${client} ${message}`;

function applied({ id, client, repair }: Check): Check[] {
  try {
    repair?.();
    return [];
  } catch (error) {
    return [{ ...couldNotRun("repair", `the fix for ${id} failed: ${printable(messageOf(error), 300)}`), client }];
  }
}

const checkOffSwitch = (context: DoctorContext): Check[] =>
  offSwitchesIn(context.runtime.env).map((name) =>
    problem(
      "off-switch",
      `${name} is set, so cotenant is off in every client that starts from this shell`,
      `Run \`unset ${name}\`, take it out of your shell's profile, and restart the clients.`,
    ),
  );

/** Of a policy, only the reason waits for trust. */
const waitingPart = ({ key }: { readonly key: string }): string =>
  key === "policies" ? "the reasons of policies" : shown(key);

function checkConfig({ loaded: { config, files, problems, untrusted } }: DoctorContext): Check[] {
  const mistakes = problems.map(({ file, line, message }) =>
    problem("config", `${shown(file)}:${line}: ${printable(message, 300)}`, "Correct that line."),
  );
  const waiting = [...groupBy(untrusted, ({ file }) => file)].map(([file, settings]) =>
    warning(
      "config-trust",
      `these settings in ${shown(file)} are not trusted, and do not count: ${listed(settings.map(waitingPart))}`,
      "Read them with `cotenant trust`.",
    ),
  );
  const origin = files.length > 0 ? `from ${listed(files.map(shown))}` : "with no config file";
  const summary =
    config.preset === "observe"
      ? note("config", `preset observe, ${origin}: calls get warnings and are not stopped`)
      : ok("config", `preset ${config.preset}, ${origin}`);
  return [...(mistakes.length > 0 ? mistakes : [summary]), ...waiting];
}
