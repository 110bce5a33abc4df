// The hooks that a registration should hold. Several clients refuse a call when its hook fails, so every command line
// ends well even if cotenant is missing.

import type { Client, HookFormat, InstallScope } from "../../config/clients.ts";
import type { HookEvent } from "../../guard/event.ts";
import { SILENT } from "../../guard/verdict.ts";
import type { Env } from "../../system/runtime.ts";
import { adapterFor } from "../hook.ts";
import type { Fields } from "../payload.ts";
import { launcherFile } from "./places.ts";

export interface Hook {
  readonly event: string;
  readonly matcher?: string;
  /** The handler as the client's file holds it. */
  readonly handler: Fields;
}

export interface Target {
  readonly scope: InstallScope;
  readonly env: Env;
  readonly platform: NodeJS.Platform;
}

/** The guard keeps a shorter deadline of its own. The end of a turn may run a gate of ten minutes. */
function secondsFor(event: string, type: HookEvent["type"]): number {
  if (type === "session-end" || event === "Interrupt") return 3;
  return type === "turn-end" ? 660 : 30;
}

export function expectedHooks({ id, format, residentFile }: Client, target: Target): Hook[] {
  if (!format) return [];
  const { events, tools } = adapterFor(id);
  return Object.entries(events).map(([event, type]) => {
    const args = `hook ${id}${format.namesEvent ? ` ${event}` : ""}`;
    const onWindows = target.scope === "user" && target.platform === "win32";
    const windows = windowsLine(args, target);
    const isToolCall = type === "before-call" || type === "after-call";
    const standby = residentFile && isToolCall ? "COTENANT_STANDBY=$PPID " : "";
    const posix = onWindows ? windows : standby + posixLine(args, target, replyIfMissing(id, event, target.scope));
    return {
      event,
      matcher: isToolCall ? tools.join("|") : undefined,
      handler: {
        type: "command",
        [format.commandKey]: posix,
        ...(format.windowsKey && (onWindows || target.scope === "project") ? { [format.windowsKey]: windows } : {}),
        [format.timeoutKey]: secondsFor(event, type) * format.timeoutScale,
      },
    };
  });
}

/** One item of an event's list. */
export const entryOf = ({ matcher, handler }: Hook, { grouped }: HookFormat): Fields =>
  grouped ? { matcher, hooks: [handler] } : { matcher, ...handler };

/** What the plugin runs before its hook. */
const STANDBY = /^COTENANT_STANDBY=\$PPID sh "[^"]*" \|\| /;

/** A command line that starts cotenant's hook and nothing else first, whoever wrote it. */
export const isOurCommand = (command: string): boolean =>
  /^(?:[^;&|"']|"[^"]*"|'[^']*')*?(?:["'][^"']*)?(?<![\w-])cotenant(?:\.cmd|[\\/]dist[\\/]cli\.js)?["']? hook [a-z]/.test(
    command.replace(STANDBY, ""),
  );

/** Whoever installed the guard should hear that it is gone, once a session. A teammate who never had it should not. */
function replyIfMissing(client: string, event: string, scope: InstallScope): string {
  const { events, reply } = adapterFor(client);
  const toPerson = "cotenant did not start, so this session is not guarded. Run cotenant install again.";
  return scope === "user" && events[event] === "session-start" ? reply({ ...SILENT, toPerson }, event) : "{}";
}

/** For sh, bash, zsh and fish alike, which `shellWord` is not. */
export const inQuotes = (word: string): string => `'${word.replaceAll("'", `'"'"'`)}'`;

function posixLine(args: string, { scope, env }: Target, fallback: string): string {
  const start =
    scope === "user"
      ? `${inQuotes(launcherFile(env))} ${args}`
      : `PATH="$XDG_DATA_HOME/cotenant/bin:$HOME/.local/share/cotenant/bin:$PATH" cotenant ${args} 2>/dev/null`;
  return `${start} || echo ${fallback.split("\n").map(inQuotes).join(" && echo ")}`;
}

function quotedIfOdd(name: string): string {
  if (/^[\w.:-]*$/.test(name)) return name;
  return name.includes("'") ? `"${name}"` : `'${name}'`;
}

/** Git Bash and PowerShell read this alike. To PowerShell, a word that starts with a quote is no command. */
function windowsLine(args: string, { scope, env }: Target): string {
  const launcher = `${launcherFile(env)}.cmd`.split(/[\\/]/).map(quotedIfOdd).join("/");
  return `${scope === "user" ? launcher : "cotenant"} ${args} ; exit 0`;
}
