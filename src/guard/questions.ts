// The questions that have been put to the person. No client reports a No: the call just never ends. So a question
// stands until its call is reported, and meanwhile no override gets past it.
import { topicOf } from "../rules/evidence.ts";
import type { DraftFinding } from "../rules/rule.ts";
import { sendNotice } from "../sessions/notices.ts";
import { noteOf } from "../sessions/registry.ts";
import type { Session } from "../sessions/session.ts";
import { writeJournal } from "../store/journal.ts";
import { isRepository, type Scope } from "../store/repository.ts";
import { shortHash } from "../system/hash.ts";
import { shapeOf } from "../system/state/shape.ts";
import { DAY } from "../system/time.ts";

interface Question {
  readonly at: number;
  /** The call, in the words that were understood. */
  readonly what: string;
  /** What it would have harmed. */
  readonly topics: readonly string[];
  /** The safe way, where that holds no words that may be secret. */
  readonly advice?: string;
  /** The turn has ended, and the session has been told. */
  readonly isDeclined?: boolean;
}

export type Answer = "open" | "no";

type Subject = Pick<DraftFinding, "rule" | "items">;

const isQuestion = shapeOf<Question>({ at: "number", what: "string", topics: "array" });

const ASKED = "asked";

const fileOf = ({ id }: Session, call: string): string => noteOf(id, `${ASKED}/${shortHash(call)}.json`);

const topicsOf = ({ rule, items }: Subject): string[] =>
  items.map(({ what }) => shortHash(typeof what === "string" ? `${rule} ${what}` : topicOf({ what })));

function questionsOf({ registry, runtime }: Scope, { id }: Session): [string, Question][] {
  return registry.list(noteOf(id, ASKED)).flatMap((name): [string, Question][] => {
    const file = noteOf(id, `${ASKED}/${name}`);
    const question = registry.readExpendable(file, isQuestion);
    return question && runtime.now() - question.at < DAY ? [[file, question]] : [];
  });
}

/** `call` is the key by which the call's end is reported. */
export function noteQuestion(
  { registry, runtime }: Scope,
  session: Session,
  call: string,
  about: Pick<Question, "what" | "advice"> & { readonly findings: readonly Subject[] },
): void {
  const { findings, ...words } = about;
  registry.write(fileOf(session, call), { ...words, at: runtime.now(), topics: findings.flatMap(topicsOf) });
}

/** What became of questions about the same work before other calls. "open": no answer is known yet. */
export function earlierAnswer(scope: Scope, session: Session, call: string, finding: Subject): Answer | undefined {
  const others = questionsOf(scope, session).filter(([file]) => file !== fileOf(session, call));
  const topics = new Set(others.length > 0 ? topicsOf(finding) : []);
  const same = others.filter(([, question]) => question.topics.some((topic) => topics.has(topic)));
  if (same.length === 0) return undefined;
  return same.some(([, { isDeclined }]) => isDeclined) ? "no" : "open";
}

/** A call that has ended was agreed to. That also takes back an earlier No to the same. */
export function takeAsAgreed(scope: Scope, session: Session, call: string): void {
  const agreed = scope.registry.readExpendable(fileOf(session, call), isQuestion);
  if (!agreed) return;
  for (const [file, { topics }] of questionsOf(scope, session))
    if (topics.every((topic) => agreed.topics.includes(topic))) scope.registry.remove(file);
  logAnswer(scope, session, "yes", agreed);
}

/** At the start of a turn. The model never saw the question, so it hears of it now. */
export function takeAsDeclined(scope: Scope, session: Session): void {
  for (const [file, question] of questionsOf(scope, session).filter(([, { isDeclined }]) => !isDeclined)) {
    scope.registry.write(file, { ...question, isDeclined: true });
    logAnswer(scope, session, "no", question);
    const way = question.advice ? `\nInstead: \`${question.advice}\`` : "";
    const text = `cotenant: the person was asked, and did not let \`${question.what}\` run. Do not reach the same end in another way.${way}`;
    sendNotice(scope, session.id, { text });
  }
}

function logAnswer(scope: Scope, { id }: Session, answer: "yes" | "no", { what }: Question): void {
  const record = {
    type: "answer",
    at: scope.runtime.now(),
    session: id,
    summary: `the person said ${answer} to ${what}`,
  } as const;
  writeJournal(isRepository(scope) ? scope.state : scope.registry, record);
}
