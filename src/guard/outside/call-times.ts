// When each session's calls ran. Outside a repository nothing is watched, so a file counts as a session's if it came
// into being during one of them.
import { shortHash } from "../../system/hash.ts";
import { userFolder } from "../../system/paths.ts";
import type { Runtime } from "../../system/runtime.ts";
import { shapeOf } from "../../system/state/shape.ts";
import { State } from "../../system/state/state.ts";
import type { HookEvent } from "../event.ts";
import { callKey } from "../repo-notes.ts";

export const CALL_TIMES = "call-times";

interface Edge {
  /** By the file system's clock at a start, since that runs a little behind. */
  readonly at: number;
  /** Absent at the edge of a turn, which ends every call. */
  readonly call?: string;
  readonly starts?: boolean;
}

const isEdge = shapeOf<Edge>({ at: "number" });
const RECENT_BYTES = 4000;

const stateOf = ({ env }: Runtime): State => new State(userFolder("state", env));
/** A session and its subagents share one. */
const fileOf = (sessionId: string): string => `${CALL_TIMES}/${shortHash(sessionId)}.jsonl`;

export function noteCallStart(runtime: Runtime, event: HookEvent): void {
  const [state, file] = [stateOf(runtime), fileOf(event.sessionId)];
  // This record is written only to read the file system's clock.
  state.append(file, { at: 0, call: "" });
  state.append(file, { at: state.modifiedAt(file), call: shortHash(callKey(event)), starts: true });
}

export function noteCallEnd(runtime: Runtime, event: HookEvent): void {
  const [state, file] = [stateOf(runtime), fileOf(event.sessionId)];
  const call = event.type === "after-call" ? shortHash(callKey(event)) : undefined;
  const hasStarted = call
    ? state.readLogEnd(file, isEdge, RECENT_BYTES).some((edge) => edge.call === call)
    : state.has(file);
  if (hasStarted && !event.background && (call || event.agentId === undefined))
    state.append(file, { at: Date.now() + 1, call });
}

/** Tells whether one of the session's calls was running at a time. */
export function callTimesOf(runtime: Runtime, sessionId: string): (time: number) => boolean {
  const spans: { call?: string; from: number; to?: number }[] = [];
  let open: typeof spans = [];
  for (const { at, call, starts } of stateOf(runtime).readLog(fileOf(sessionId), isEdge)) {
    for (const span of open) if (!starts && (call ?? span.call) === span.call) span.to = at;
    open = open.filter(({ to }) => to === undefined);
    if (!starts) continue;
    const span = { call, from: at };
    spans.push(span);
    open.push(span);
  }
  return (time) => spans.some(({ from, to = time }) => from <= time && time <= to);
}
