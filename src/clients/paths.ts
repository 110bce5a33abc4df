// Hooks see a path as the model wrote it. Clients then read it in ways of their own, and the guard must mean the same file.
import path from "node:path";
import type { HookEvent } from "../guard/event.ts";
import type { FileEdit } from "../predict/call.ts";
import { homeFolder } from "../system/paths.ts";
import type { Env } from "../system/runtime.ts";

export const withHome = (file: string, env: Env): string =>
  /^~([\\/]|$)/.test(file) ? path.join(homeFolder(env), file.slice(1)) : file;

/** The event, with each path of a file tool as `locate` gives it. */
export function withPaths<Event extends Pick<HookEvent, "call" | "reads">>(
  event: Event,
  locate: (file: string, use: FileEdit["type"] | "read") => string,
): Event {
  const { call, reads } = event;
  const located = (edit: FileEdit): FileEdit => ({
    ...edit,
    path: locate(edit.path, edit.type),
    ...(edit.type === "move" ? { to: locate(edit.to, edit.type) } : {}),
  });
  return {
    ...event,
    call: call?.kind === "edit" ? { ...call, edits: call.edits.map(located) } : call,
    reads: reads?.map((file) => locate(file, "read")),
  };
}

/** For a client whose file tools expand `~`. */
export const withHomePaths = <Event extends Pick<HookEvent, "call" | "reads">>(event: Event, env: Env): Event =>
  withPaths(event, (file) => withHome(file, env));
