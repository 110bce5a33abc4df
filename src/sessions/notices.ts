// Short messages that wait for a session and are delivered once, with its next hook reply.

import type { Scope } from "../store/repository.ts";
import { freshId, shortHash } from "../system/hash.ts";
import { pidExists } from "../system/platform/process.ts";
import { shapeOf } from "../system/state/shape.ts";
import { SECOND } from "../system/time.ts";
import { noteOf } from "./registry.ts";

export interface Notice {
  /** Ready for a model: others' words in it are already quoted. */
  readonly text: string;
  /** The person should see it too. */
  readonly toPerson?: boolean;
  /** It is about lost work, or from somebody, and is worth stopping a call for where nothing else reaches the model. */
  readonly urgent?: boolean;
  /** The model need not see it. */
  readonly onlyToPerson?: boolean;
}

const isNotice = shapeOf<Notice>({ text: "string" });

export function sendNotice({ registry, runtime }: Scope, sessionId: string, notice: Notice): void {
  registry.write(noteOf(sessionId, `inbox/${runtime.now()}-${freshId()}.json`), notice);
}

export const hasUrgentNotice = ({ registry }: Scope, sessionId: string): boolean =>
  registry
    .apart()
    .readAll(noteOf(sessionId, "inbox"), isNotice)
    .some(({ urgent }) => urgent);

/** A hook has given up on the watcher by then. */
const CARRIED_FOR = SECOND;

/**
 * Of two hooks that look at once, the one that takes a notice delivers it. The watcher only marks it until its reply is out,
 * since the call goes on without that reply if the watcher dies.
 */
export function takeNotices({ registry, runtime }: Scope, sessionId: string): Notice[] {
  const inbox = noteOf(sessionId, "inbox");
  return registry.list(inbox).flatMap((name) => {
    const [file = "", carrier, since] = `${inbox}/${name}`.split("@");
    if (carrier && pidExists(Number(carrier)) && Math.abs(Date.now() - Number(since)) < CARRIED_FOR) return [];
    const notice = registry.readExpendable(`${inbox}/${name}`, isNotice);
    const carried = `${file}@${process.pid}@${Date.now()}`;
    const isTaken = runtime.afterReply
      ? registry.move(`${inbox}/${name}`, carried)
      : registry.remove(`${inbox}/${name}`);
    if (isTaken)
      runtime.afterReply?.((isPrinted) => (isPrinted ? registry.remove(carried) : registry.move(carried, file)));
    return isTaken && notice ? [notice] : [];
  });
}

export const warningTopic = (rule: string, topic: string): string => `${rule} ${topic}`;

const mentionOf = (sessionId: string, topic: string): string => noteOf(sessionId, `said/${shortHash(topic)}.json`);

/** `carrier` is the watcher whose reply is not out yet. If another process judges the call, that reply never came. */
const isMention = shapeOf<{ readonly carrier?: number }>({});

export function hasBeenTold({ registry }: Scope, sessionId: string, topic: string): boolean {
  const mention = registry.readExpendable(mentionOf(sessionId, topic), isMention);
  return mention !== undefined && (mention.carrier ?? process.pid) === process.pid;
}

/** True the first time that it is asked about this topic for this session. */
export function isFirstMention(scope: Scope, sessionId: string, topic: string): boolean {
  const [{ registry, runtime }, file] = [scope, mentionOf(sessionId, topic)];
  const mention = { carrier: runtime.afterReply && process.pid };
  if (!registry.has(file)) {
    if (!registry.create(file, mention)) return false;
  } else if (hasBeenTold(scope, sessionId, topic)) return false;
  else registry.write(file, mention);
  runtime.afterReply?.((isPrinted) => {
    if (isPrinted) registry.write(file, {});
    // Unless the spawned hook has said it meanwhile.
    else if (registry.readExpendable(file, isMention)?.carrier === process.pid) registry.remove(file);
  });
  return true;
}
