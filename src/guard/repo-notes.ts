// Notes in the user's own state folder that lead back to a repository when an event's folder does not: the end of a
// call is reported from wherever the shell then stands, and a session's tree can be removed under it.

import { commonDirAt } from "../system/git/trees.ts";
import { shortHash } from "../system/hash.ts";
import { userFolder } from "../system/paths.ts";
import type { Runtime } from "../system/runtime.ts";
import { shapeOf } from "../system/state/shape.ts";
import { State } from "../system/state/state.ts";
import type { HookEvent } from "./event.ts";

export const CALL_PLACES = "open-calls";
export const SESSION_PLACES = "sessions";

const isNote = shapeOf<{ commonDirs: string[]; isToldGone?: boolean }>({ commonDirs: "array" });

const stateOf = ({ env }: Runtime): State => new State(userFolder("state", env));

const speaker = ({ sessionId, agentId }: HookEvent): string => shortHash(`${sessionId}/${agentId}`);

/** What pairs the end of a call with its start. */
export const callKey = ({ callId, call }: HookEvent): string => callId ?? JSON.stringify(call);

export function noteCallPlaces(runtime: Runtime, event: HookEvent, commonDirs: readonly string[]): void {
  stateOf(runtime).write(`${CALL_PLACES}/${speaker(event)}-${shortHash(callKey(event))}.json`, { commonDirs });
}

/** For the end of a call, its own repositories. For any other event, those of all the speaker's calls. */
export function takeCallPlaces(runtime: Runtime, event: HookEvent): string[] {
  const state = stateOf(runtime);
  const ofOneCall = event.type === "after-call";
  const prefix = ofOneCall ? `${speaker(event)}-${shortHash(callKey(event))}` : speaker(event);
  return state
    .list(CALL_PLACES)
    .filter((name) => name.startsWith(prefix))
    .flatMap((name) => {
      const note = state.read(`${CALL_PLACES}/${name}`, isNote);
      if (!event.background) state.remove(`${CALL_PLACES}/${name}`);
      return stillThere(note);
    });
}

const sessionFile = (event: HookEvent): string => `${SESSION_PLACES}/${speaker(event)}.json`;

/** The repository that the session was first seen in, if that is still there. */
export const placeOfSession = (runtime: Runtime, event: HookEvent): string | undefined =>
  stillThere(stateOf(runtime).read(sessionFile(event), isNote))[0];

/** The repository that the session was first seen in, the first time that it is found gone. */
export function takeLostPlace(runtime: Runtime, event: HookEvent): string | undefined {
  const note = stateOf(runtime).read(sessionFile(event), isNote);
  if (!note || note.isToldGone || stillThere(note).length > 0) return undefined;
  stateOf(runtime).write(sessionFile(event), { ...note, isToldGone: true });
  return note.commonDirs[0];
}

export function noteSessionPlace(runtime: Runtime, event: HookEvent, commonDir: string | undefined): void {
  if (commonDir === undefined) stateOf(runtime).remove(sessionFile(event));
  else stateOf(runtime).write(sessionFile(event), { commonDirs: [commonDir] });
}

const stillThere = (note: { commonDirs: string[] } | undefined): string[] =>
  note?.commonDirs.filter((commonDir) => commonDirAt(commonDir) === commonDir) ?? [];
