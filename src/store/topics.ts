// The start of each session's first prompt, by which the person tells sessions apart. A prompt may hold a secret, so
// it is kept in the user's own folder, and never in the repository.
import { shortHash } from "../system/hash.ts";
import { userFolder } from "../system/paths.ts";
import type { Runtime } from "../system/runtime.ts";
import { shapeOf } from "../system/state/shape.ts";
import { State } from "../system/state/state.ts";
import { printable } from "../system/text.ts";

export const TOPICS = "topics";
const LONGEST = 70;

const stateOf = ({ env }: Runtime): State => new State(userFolder("state", env));
const fileOf = (sessionId: string): string => `${TOPICS}/${shortHash(sessionId)}.json`;

/** Only the first one counts. A later prompt keeps it from expiring. */
export function noteTopic(runtime: Runtime, sessionId: string, prompt: string): void {
  const [state, file] = [stateOf(runtime), fileOf(sessionId)];
  if (state.has(file)) state.touch(file, runtime.now());
  else state.write(file, { topic: printable(prompt, LONGEST) });
}

export const topicOf = (runtime: Runtime, sessionId: string): string | undefined =>
  stateOf(runtime).readExpendable(fileOf(sessionId), shapeOf<{ topic: string }>({ topic: "string" }))?.topic;
