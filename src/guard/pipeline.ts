import type { Runtime } from "../base/runtime.ts";
import type { HookEvent } from "./event.ts";
import { SILENT, type Verdict } from "./verdict.ts";

/** Answers one event. It never throws, and keeps the configured deadline. */
export function handleEvent(_event: HookEvent, _runtime: Runtime): Verdict {
  return SILENT;
}

/** Logs a failure outside the pipeline, such as a payload that cannot be read, and words it for the person. Never throws. */
export function handleFailure(_error: unknown, _runtime: Runtime): Verdict {
  return SILENT;
}
