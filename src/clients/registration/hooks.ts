// The hooks that a registration should hold. Several clients refuse a call when its hook fails, so every command line
// exits 0 even if cotenant is missing.

import { SILENT } from "../../guard/verdict.ts";
import type { Env } from "../../system/runtime.ts";
import type { Adapter } from "../adapter.ts";
import { inQuotes } from "./launcher.ts";
import { launcherFile } from "./own-files.ts";
import type { Client, Hook, Registration } from "./setup.ts";

interface Target {
  readonly scope: Registration["scope"];
  readonly env: Env;
  readonly platform: NodeJS.Platform;
}

/** Timeouts in seconds. The guard keeps a shorter deadline of its own. The end of a turn may run a gate of ten minutes. */
const [BRIEF, USUAL, GATE] = [3, 30, 660];

export function expectedHooks(client: Client, target: Target): Hook[] {
  const [{ format }, adapter] = [client.setup(), client.adapter?.()];
  if (!format || !adapter) return [];
  return Object.entries(adapter.events).flatMap(([event, type]) => {
    const args = `hook ${client.id}${format.namesEvent ? ` ${event}` : ""}`;
    const onWindows = target.scope === "user" && target.platform === "win32";
    const windows = windowsLine(args, target);
    const isToolCall = type === "before-call" || type === "after-call";
    const posix = onWindows ? windows : posixLine(args, target, replyIfMissing(adapter, event, target.scope));
    const isBrief = type === "session-end" || format.briefEvents?.includes(event);
    const seconds = isBrief ? BRIEF : type === "turn-end" ? GATE : USUAL;
    // With a pattern in it, the whole list of names would be read as a pattern. Codex would also cease to trust it.
    const matchers =
      isToolCall && !format.hasNoMatchers
        ? [
            [...adapter.tools, ...(type === "before-call" && adapter.readTool ? [adapter.readTool] : [])].join("|"),
            ...(adapter.mcpTools ? [adapter.mcpTools] : []),
          ]
        : [undefined];
    return matchers.map((matcher) => ({
      event,
      matcher,
      handler: {
        type: "command",
        [format.commandKey]: posix,
        ...(format.windowsKey && (onWindows || target.scope === "project") ? { [format.windowsKey]: windows } : {}),
        [format.timeoutKey]: Math.min(seconds, format.longestTimeout ?? seconds) * format.timeoutScale,
      },
    }));
  });
}

/** A command line that starts cotenant's hook and nothing else first, whoever wrote it. */
export const isOurCommand = (command: string): boolean =>
  /^(?:[^;&|"']|"[^"]*"|'[^']*')*?(?:["'][^"']*)?(?<![\w-])cotenant(?:\.cmd|[\\/]dist[\\/]cli\.js)?["']? hook [a-z]/.test(
    command,
  );

/** Whoever installed the guard should hear that it is gone, once a session. A teammate who never had it should not. */
function replyIfMissing({ events, reply }: Adapter, event: string, scope: Target["scope"]): string {
  const toPerson = "cotenant did not start, so this session is not guarded. Run cotenant install again.";
  if (scope === "user" && events[event] === "session-start") return reply({ ...SILENT, toPerson }, event);
  return reply(SILENT, event) === "" ? "" : "{}";
}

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
