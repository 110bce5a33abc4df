// Interactive sessions share one daemon, so there is no process to name: Codex's sessions live by their heartbeat.

import type { HookEvent } from "../../guard/event.ts";
import type { Runtime } from "../../system/runtime.ts";
import {
  type Adapter,
  type EventTypes,
  isPipeline,
  patchCall,
  placeOf,
  systemShellCall,
  type Tools,
  withoutAsk,
} from "../adapter.ts";
import { entryFor, type Fields, fieldsOf, required } from "../payload.ts";
import { CLAUDE_EVENTS, claudeStyleReply, claudeStyleStep } from "./claude-style.ts";

const { PostToolUseFailure: _, ...SHARED_EVENTS } = CLAUDE_EVENTS;
const EVENTS: EventTypes = { ...SHARED_EVENTS, Interrupt: "turn-end" };

const TOOLS: Tools = {
  Bash: (input) => systemShellCall(required(input, "command")),
  apply_patch: (input) => patchCall(required(input, "command")),
};

function read(payload: Fields, name: string, runtime: Runtime): HookEvent {
  const input = fieldsOf(payload.tool_input);
  const tool = payload.tool_target_is_remote === true ? undefined : entryFor(TOOLS, payload.tool_name);
  const step = claudeStyleStep(EVENTS, payload, name, () => tool?.(input));
  return {
    ...step,
    ...placeOf(runtime, payload.cwd),
    client: "codex",
    // It answers `ask` by running the call.
    canAsk: false,
    unattended: isPipeline(runtime.env),
    cannotHold: step.cannotHold || name === "Interrupt",
  };
}

export const codex: Adapter = {
  events: EVENTS,
  tools: Object.keys(TOOLS),
  read,
  // One key that Codex does not know makes it ignore the whole reply.
  reply: (verdict, name) => claudeStyleReply(withoutAsk(verdict), name),
};
