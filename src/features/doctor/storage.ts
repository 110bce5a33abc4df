// The records, and the disk that they lie on.

import fs from "node:fs";
import { ignoredStateOf } from "../../store/contents.ts";
import { journalFrom, ofType, readJournal, writeJournal } from "../../store/journal.ts";
import { type Repository, repositoriesOf, type Scope } from "../../store/repository.ts";
import { readKeptRefs } from "../../store/unpushed.ts";
import { type Check, couldNotRun, ok, problem, warning } from "../../system/check.ts";
import { groupBy } from "../../system/collections.ts";
import { codeOf, orUndefined } from "../../system/errors.ts";
import { lstat, upwards } from "../../system/paths.ts";
import { probeAtomicity } from "../../system/state/atomicity.ts";
import { leadsToFolder, SET_ASIDE } from "../../system/state/damage.ts";
import type { State } from "../../system/state/state.ts";
import { filesIn, sizeOf } from "../../system/state/sweep.ts";
import { counted, listed, printable, shown, sized } from "../../system/text.ts";
import { ago, DAY } from "../../system/time.ts";
import { flawsIn, isRepairable, repairRecords } from "./repair/repair.ts";
import type { Flaw } from "./repair/survey.ts";

const MB = 2 ** 20;
const LEAST_ROOM = 10 * MB;

export function checkDisk({ registry }: Scope): Check[] {
  // `doctor` must not make the state folder, so the nearest folder that exists is tested.
  const folder = [...upwards(registry.root)].find(leadsToFolder) ?? registry.root;
  const obstacle = whyUnwritable(folder);
  if (obstacle) return [obstacle, couldNotRun("atomicity", "claims were not raced, since nothing can be written")];
  const { atomic, problem: why = "", rounds } = probeAtomicity(folder);
  if (atomic) return [ok("atomicity", `claims are atomic here: ${rounds} races had one winner each`)];
  if (why.includes("could not be run")) return [couldNotRun("atomicity", `claims: ${printable(why, 300)}`)];
  return [
    problem(
      "atomicity",
      `claims are not atomic on the file system of ${shown(folder)}: ${why}`,
      'Set "stateDir" in your own config to a folder on a local disk.',
    ),
  ];
}

function whyUnwritable(folder: string): Check | undefined {
  try {
    fs.accessSync(folder, fs.constants.W_OK);
  } catch (error) {
    return problem(
      "disk",
      `${shown(folder)} is read-only (${codeOf(error)}), so no session is recorded and no snapshot is saved`,
      'In an agent\'s sandbox, run this outside it. Otherwise make the folder writable, or set "stateDir" in your own config.',
    );
  }
  const { bavail, bsize, blocks } = fs.statfsSync(folder);
  if (blocks === 0 || bavail * bsize >= LEAST_ROOM) return undefined;
  return problem(
    "disk",
    `the disk of ${shown(folder)} is full, with ${sized(bavail * bsize)} left, so snapshots fail`,
    "Free some room. `cotenant gc` frees what cotenant can spare.",
  );
}

export const checkStoreSize = (scope: Scope): Check[] =>
  repositoriesOf(scope).map((repo) => {
    const { state, config } = repo;
    const bytes = sizeOf([state, ignoredStateOf(repo)].flatMap((folder) => filesIn(folder)));
    const limit = config.snapshots.maxStoreSize;
    const message = `the store in ${shown(state.root)} takes ${sized(bytes)} of the ${sized(limit)} allowed`;
    return bytes > limit
      ? warning("store-size", message, 'Run `cotenant gc`, or raise "snapshots.maxStoreSize".')
      : ok("store-size", message);
  });

/** Says nothing while all is well. */
export const checkBackups = (scope: Scope): Check[] =>
  repositoriesOf(scope).flatMap(({ backup }) => {
    const folder = [...upwards(backup.root)].find((each) => lstat(each)) ?? backup.root;
    const isWritable = leadsToFolder(folder) && orUndefined(() => fs.accessSync(folder, fs.constants.W_OK) ?? true);
    if (!isWritable) {
      const message = `${shown(folder)} cannot be written, so there is no backup, and ignored files are not saved`;
      return warning("backup", message, "In an agent's sandbox, run this outside it. Otherwise set XDG_STATE_HOME.");
    }
    const lacking = readKeptRefs(backup)?.lacking;
    const hint = 'Push them, or raise "snapshots.maxStoreSize" and run `cotenant gc`.';
    return lacking ? warning("backup", `the backup lacks some unpushed commits (${lacking})`, hint) : [];
  });

const RECENT = DAY;
const KINDS_SHOWN = 5;
/** The journal entry after which earlier errors count as read. */
const ERRORS_READ = "checkup";

/** Each repository's state, and the workspace's. */
const statesOf = (scope: Scope): { state: State; repo?: Repository }[] => [
  ...repositoriesOf(scope).map((repo) => ({ state: repo.state, repo })),
  ...(scope.workspace ? [{ state: scope.registry }] : []),
];

export const checkRecords = (scope: Scope): Check[] =>
  statesOf(scope).flatMap(({ state, repo }) => {
    const flaws = flawsIn(state, repo);
    if (flaws.length === 0) return [ok("records", `the records in ${shown(state.root)} are whole`)];
    const named = (some: readonly Flaw[]): string =>
      `${counted(some.length, "file")} in ${shown(state.root)} (${listed(some.map(({ name }) => shown(name || ".")))})`;
    return [...groupBy(flaws, (flaw) => (isRepairable(flaw) ? "damaged" : flaw.kind))].map(([kind, some]) => {
      if (kind === "newer")
        return problem(
          "records-newer",
          `written by a newer cotenant, and left alone: ${named(some)}`,
          "Upgrade cotenant, and run `cotenant install` again.",
        );
      if (kind === "unreadable")
        return problem("records-unreadable", `cannot be read: ${named(some)}`, "Give your user access to them.");
      return problem(
        "records",
        `damaged: ${named(some)}`,
        `Repair keeps each good record, moves the rest to ${SET_ASIDE}/ and rebuilds what it can from the journal.`,
        () => repairRecords(state, repo),
      );
    });
  });

export function checkErrors(scope: Scope): Check[] {
  const now = scope.runtime.now();
  const checks = statesOf(scope).flatMap(({ state }) => {
    const recent = readJournal(state, journalFrom(now - RECENT));
    const unread = recent.slice(recent.findLastIndex(({ type }) => type === ERRORS_READ) + 1);
    const errors = ofType(unread, "error").filter(({ at }) => now - at < RECENT);
    const markAsRead = (): void =>
      writeJournal(state, {
        type: ERRORS_READ,
        at: scope.runtime.now(),
        summary: "earlier errors were marked as read",
      });
    return [...groupBy(errors.reverse(), ({ doing }) => doing).values()]
      .slice(0, KINDS_SHOWN)
      .map(([last, ...earlier], index) =>
        problem(
          "errors",
          `${counted(earlier.length + 1, "internal error")}, the last ${ago(last.at, now)}: could not ${printable(`${last.doing}: ${last.message}`, 400)}`,
          "`cotenant log` shows each. Once the cause is gone, mark them as read.",
          index === 0 ? markAsRead : undefined,
        ),
      );
  });
  return checks.length > 0 ? checks : [ok("errors", "no new internal error in the last day")];
}
