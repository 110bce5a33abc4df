// The start of each session's prompts, by which the person tells sessions and turns apart. A prompt may hold a secret, so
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
const fileOf = (sessionId: string): string => `${TOPICS}/${shortHash(sessionId)}.jsonl`;

const isPrompt = shapeOf<{ turn: number; text: string }>({ turn: "number", text: "string" });

export const notePrompt = (runtime: Runtime, sessionId: string, turn: number, prompt: string): void =>
  stateOf(runtime).append(fileOf(sessionId), { turn, text: printable(prompt, LONGEST) });

/** By the number of the turn. */
export const promptsOf = (runtime: Runtime, sessionId: string): Map<number, string> =>
  new Map(
    stateOf(runtime)
      .readLog(fileOf(sessionId), isPrompt)
      .map(({ turn, text }) => [turn, text]),
  );

/** Its first prompt. */
export const topicOf = (runtime: Runtime, sessionId: string): string | undefined =>
  promptsOf(runtime, sessionId).values().next().value;
