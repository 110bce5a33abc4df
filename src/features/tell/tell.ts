import { sendNotice } from "../../sessions/notices.ts";
import type { SessionState } from "../../sessions/session.ts";
import { groupBy, unique } from "../../system/collections.ts";
import { Refusal, UserError } from "../../system/errors.ts";
import { listed, quoted, shellOperand, shown } from "../../system/text.ts";
import { logAct, type NamedOwner, type Requester, titleOf } from "../shared/requester.ts";

export interface Told {
  readonly session: string;
  readonly name: string;
  /** One that is not live reads it when it is next active. */
  readonly state: SessionState;
  /** Its turn is over, so it reads it with its next prompt. */
  readonly waiting: boolean;
}

const LONGEST_MESSAGE = 1000;

/** Leaves a session a message, which comes with its next hook reply. */
export function tell(who: Requester, name: string, text: string): Told {
  const { scope, sessions, caller } = who;
  if (text.trim() === "") throw new UserError("the message is empty");
  if (text.length > LONGEST_MESSAGE) {
    throw new UserError(
      `the message is over ${LONGEST_MESSAGE} characters long`,
      "Put the rest in a file, and name that.",
    );
  }
  const meant = sessions.named(name);
  const session = sessions.holderOf(meant.id) ?? meant;
  if (session.foreign) throw new Refusal(`${quoted(session.name)} does not run cotenant, so no message reaches it`);
  const reply = caller
    ? ` It is another agent's word, not the person's. To answer: \`cotenant tell ${shellOperand(caller.name)} TEXT\``
    : "";
  sendNotice(scope, session.id, {
    text: `cotenant: a message from ${titleOf(who)}: ${quoted(text, LONGEST_MESSAGE)}.${reply}`,
    urgent: true,
  });
  logAct(who, "tell", `told ${quoted(session.name)}`);
  return {
    session: session.id,
    name: session.name,
    state: sessions.stateOf(session),
    waiting: session.waiting === true,
  };
}

/** Tells each other session, once, what was done to its files. One that has ended hears when it resumes. */
export function tellOwners(
  { scope, caller }: Requester,
  files: readonly { readonly path: string; readonly owners: readonly Pick<NamedOwner, "session">[] }[],
  sentence: (names: string) => string,
): void {
  const pairs = files.flatMap(({ path, owners }) => owners.map(({ session }) => ({ session, path })));
  for (const [session, theirs] of groupBy(pairs, (pair) => pair.session)) {
    if (session === undefined || session === caller?.id) continue;
    sendNotice(scope, session, {
      text: `cotenant: ${sentence(listed(unique(theirs.map(({ path }) => shown(path)))))}`,
    });
  }
}
