// The end of a call is reported from wherever the shell then stands. When that is not where the call acted, a note in
// the user's own state folder leads back there.
import { shortHash } from "../base/hash.ts";
import { userFolder } from "../base/paths.ts";
import type { Runtime } from "../base/runtime.ts";
import { commonDirAt } from "../git/trees.ts";
import { shapeOf } from "../state/shape.ts";
import { State } from "../state/state.ts";
import type { HookEvent } from "./event.ts";

const FOLDER = "open-calls";

const isNote = shapeOf<{ commonDirs: string[] }>({ commonDirs: "array" });

const stateOf = ({ env }: Runtime): State => new State(userFolder("state", env));

const speaker = ({ sessionId, agentId }: HookEvent): string => shortHash(`${sessionId}/${agentId}`);

/** What pairs the end of a call with its start. */
export const callKey = ({ callId, call }: HookEvent): string => callId ?? JSON.stringify(call);

export function noteCallPlaces(runtime: Runtime, event: HookEvent, commonDirs: readonly string[]): void {
  stateOf(runtime).write(`${FOLDER}/${speaker(event)}-${shortHash(callKey(event))}.json`, { commonDirs });
}

/** For the end of a call, its own repositories. For any other event, those of all the speaker's calls. */
export function takeCallPlaces(runtime: Runtime, event: HookEvent): string[] {
  const state = stateOf(runtime);
  const ofOneCall = event.type === "after-call";
  const prefix = ofOneCall ? `${speaker(event)}-${shortHash(callKey(event))}` : speaker(event);
  return state
    .list(FOLDER)
    .filter((name) => name.startsWith(prefix))
    .flatMap((name) => {
      const note = state.read(`${FOLDER}/${name}`, isNote);
      if (!event.background) state.remove(`${FOLDER}/${name}`);
      return note?.commonDirs.filter((commonDir) => commonDirAt(commonDir) === commonDir) ?? [];
    });
}
