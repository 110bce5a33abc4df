import { journalFrom, ofType, readJournal, writeJournal } from "../../store/journal.ts";
import { type Repository, repositoriesOf, type Scope } from "../../store/repository.ts";
import { type Check, ok, problem } from "../../system/check.ts";
import { groupBy } from "../../system/collections.ts";
import { SET_ASIDE } from "../../system/state/damage.ts";
import type { State } from "../../system/state/state.ts";
import { counted, listed, printable, shown } from "../../system/text.ts";
import { ago, DAY } from "../../system/time.ts";
import { flawsIn, isRepairable, repairRecords } from "./repair/repair.ts";
import type { Flaw } from "./repair/survey.ts";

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
