// An internal error lets the call through, but never silently.

import { isFirstMention } from "../sessions/notices.ts";
import { writeJournal } from "../store/journal.ts";
import type { ErrorRecord } from "../store/records.ts";
import { isRepository, type Scope } from "../store/repository.ts";
import { uniqueBy } from "../system/collections.ts";
import { codeOf, messageOf, orUndefined } from "../system/errors.ts";
import { shortHash } from "../system/hash.ts";
import { DeadlineError } from "../system/runtime.ts";
import { printable, shown } from "../system/text.ts";
import { HOUR } from "../system/time.ts";
import { noteLateness } from "./deadline.ts";
import type { Reply } from "./reply.ts";

/** Logs the stages that failed, and tells the person of them, of damaged records and of config mistakes, each once. */
export function reportTroubles(reply: Reply, scope: Scope | undefined, session: string | undefined): void {
  const tell = (topic: string, text: string): void => {
    if (isNews(scope, session, topic)) reply.toPerson.push(text);
  };
  for (const { doing, error } of uniqueBy(reply.failures, (failure) => failure.doing)) {
    const message = printable(messageOf(error), 300);
    log(scope, {
      type: "error",
      at: scope?.runtime.now() ?? 0,
      session,
      doing,
      message,
      summary: `could not ${doing}: ${message}`,
    });
    tell(
      `${doing} ${codeOf(error) ?? message}`,
      `cotenant could not ${doing}: ${message}. \`cotenant doctor\` has more.`,
    );
  }
  if (!scope) return;
  if (reply.failures.some(({ error }) => error instanceof DeadlineError)) orUndefined(() => noteLateness(scope));
  const [damage] = [...scope.registry.damage.values(), ...(isRepository(scope) ? scope.state.damage.values() : [])];
  if (damage) {
    const repair = damage.newer ? "Upgrade cotenant." : "`cotenant doctor --fix` repairs it.";
    tell(damage.file, `cotenant cannot read ${shown(damage.file)} (${printable(damage.why)}). ${repair}`);
  }
  for (const { file, line, message } of scope.loaded.problems.slice(0, 3)) {
    tell(`${file} ${message}`, `cotenant: ${shown(file)}:${line}: ${printable(message, 300)}`);
  }
  if (scope.loaded.untrusted.length > 0) {
    const keys = scope.loaded.untrusted
      .map(({ key }) => printable(key, 40))
      .slice(0, 5)
      .join(", ");
    tell(
      `untrusted ${shortHash(JSON.stringify(scope.loaded.untrusted))}`,
      `cotenant: the config's ${keys} will count once you run \`cotenant trust\`.`,
    );
  }
}

/** With no session to remember it by, it is news once an hour. Where nothing can be written, it is news each time. */
function isNews(scope: Scope | undefined, session: string | undefined, topic: string): boolean {
  try {
    return (
      !scope ||
      isFirstMention(scope, session ?? "", session ? topic : `${topic} ${Math.floor(scope.runtime.now() / HOUR)}`)
    );
  } catch {
    return true;
  }
}

function log(scope: Scope | undefined, entry: ErrorRecord): void {
  try {
    if (scope) writeJournal(isRepository(scope) ? scope.state : scope.registry, entry);
  } catch {
    // The failure may be that nothing can be written. The person is told all the same.
  }
}
