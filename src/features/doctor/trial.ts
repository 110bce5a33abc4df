// Runs a registration as its client would, against a scratch repository in which a peer has uncommitted work.
import { type SpawnSyncOptions, type SpawnSyncReturns, spawnSync } from "node:child_process";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { parsePayload } from "../../clients/payload.ts";
import type { Hook } from "../../clients/registration/hooks.ts";
import { probeOf } from "../../clients/registration/probe.ts";
import type { Client, HookFormat } from "../../config/clients.ts";
import { uniqueBy } from "../../system/collections.ts";
import { withoutGitRedirection } from "../../system/git/run.ts";
import { lstat } from "../../system/paths.ts";
import { endGroup } from "../../system/process-group.ts";
import { type Env, withDeadline } from "../../system/runtime.ts";
import { shown } from "../../system/text.ts";
import { readTextFile } from "../../system/text-file.ts";
import { MINUTE } from "../../system/time.ts";
import { FILES, Stage } from "../scratch/stage.ts";
import { causeOf } from "./causes.ts";
import { type Check, couldNotRun, ok, problem, type Site } from "./check.ts";
import { commandOf, foreignCode, untrustedHooks } from "./hook-trust.ts";
import type { Installation } from "./installations.ts";
import { MODULE_HOST } from "./module-host.ts";
import { isBeforeCall, timeoutOf } from "./registrations.ts";
import { reinstall } from "./reinstall.ts";

const HARMFUL = "git reset --hard";
const HARMLESS = "git status";
const LONGEST_RUN = MINUTE;

/** These would make the hook speak for the session that runs the checkup. The off switch has a check of its own. */
const OF_A_SESSION = /^(CLAUDE|COTENANT_|CHECKOUT_GUARD_|COPILOT_CLI$|PLUGIN_ROOT$|GEMINI_SESSION|CURSOR_|PI_SESSION)/;

/** One call put to the hook. */
interface Answer {
  readonly ran: SpawnSyncReturns<string>;
  readonly refusal: string | undefined;
}

type Ask = (sessionId: string, command: string) => Answer;

export class Trial {
  private readonly site: Site;
  private built: Stage | undefined;
  private sessions = 0;

  constructor(site: Site) {
    this.site = site;
  }

  run(client: Client, installation: Installation): Check {
    const { runtime, tree } = this.site;
    const file = shown(installation.file);
    if (untrustedHooks(runtime, tree?.root).some((waiting) => waiting.file === installation.file))
      return couldNotRun(
        "hook-runs",
        `${file} came with the repository and is not what cotenant writes, so it was not run`,
        `Read it with \`cotenant trust\`, or run \`cotenant install ${client.id} --project\`.`,
      );
    const { format } = client;
    const commands = installation.hooks.filter((hook) => format && commandOf(hook, format));
    const module = format ? undefined : moduleUrl(client.bundle, installation);
    if (!module && !commands.some((hook) => isBeforeCall(client, hook)))
      return couldNotRun("hook-runs", `${file} has nothing that can be started from here to judge a call`);
    const failure = format
      ? this.tryCommands(client, format, { ...installation, hooks: commands })
      : this.tryVerdicts(this.throughModule(client, module ?? ""));
    return failure
      ? problem(
          "hook-runs",
          `the hook in ${file} does not work: ${failure}`,
          ...reinstall(this.site, client, installation),
        )
      : ok("hook-runs", `the hook in ${file} blocked a harmful call and passed a harmless one`);
  }

  close(): void {
    this.built?.remove();
  }

  private get stage(): Stage {
    this.built ??= new Stage(withDeadline(this.site.runtime, LONGEST_RUN), ["peer-dirty"]);
    return this.built;
  }

  /** Each different command line is run once. The first failure, if any. */
  private tryCommands(client: Client, format: HookFormat, installation: Installation): string | undefined {
    const judging = installation.hooks.filter((hook) => isBeforeCall(client, hook));
    for (const hook of uniqueBy([...judging, ...installation.hooks], (each) => commandOf(each, format))) {
      const ask = this.throughCommand(client, format, installation, hook);
      const failure = judging.includes(hook) ? this.tryVerdicts(ask) : this.tryOnce(ask, HARMLESS).failure;
      if (failure) return `on ${hook.event}, ${failure}`;
    }
    return undefined;
  }

  private tryVerdicts(ask: Ask): string | undefined {
    const harmful = this.tryOnce(ask, HARMFUL);
    if (harmful.failure) return harmful.failure;
    if (!harmful.refusal?.includes(FILES.peer)) return `it did not block \`${HARMFUL}\` over a peer's work`;
    const harmless = this.tryOnce(ask, HARMLESS);
    return harmless.failure ?? (harmless.refusal === undefined ? undefined : `it refused \`${HARMLESS}\``);
  }

  /** A registration ends well even when cotenant is gone, so the proof that it arrived is the session's record. */
  private tryOnce(ask: Ask, command: string): { refusal?: string; failure?: string } {
    const sessionId = `checkup-${++this.sessions}`;
    try {
      const { ran, refusal } = ask(sessionId, command);
      return ran.status === 0 && this.stage.knows(sessionId) ? { refusal } : { failure: causeOf(ran) };
    } catch {
      return { failure: "it prints something other than the reply, so the client ignores its verdict" };
    }
  }

  private throughCommand(client: Client, format: HookFormat, installation: Installation, hook: Hook): Ask {
    const { runtime, tree } = this.site;
    // Only so that a failure can be explained. The verdict is read from stdout alone.
    const line = (commandOf(hook, format) ?? "").replaceAll(" 2>/dev/null", "");
    // A line of the person's own may lean on the folder that the client starts it in.
    const cwd = (foreignCode(runtime, client, installation).length > 0 && tree?.root) || this.stage.cwd;
    const env = { ...this.environment(), CLAUDE_PROJECT_DIR: cwd, CLAUDE_PLUGIN_ROOT: installation.packageRoot };
    const allowed = isBeforeCall(client, hook) ? timeoutOf(hook, format) : undefined;
    const timeout = Math.min(allowed ?? LONGEST_RUN, LONGEST_RUN);
    const shell = process.platform !== "win32" || (line.includes("||") ? "bash" : "powershell.exe");
    return (sessionId, command) => {
      const probe = probeOf(client.id, { sessionId, command, cwd: this.stage.cwd, callId: sessionId });
      const payload = parsePayload(probe?.payload ?? "");
      const input = JSON.stringify(format.namesEvent ? payload : { ...payload, hook_event_name: hook.event });
      const ran = runInOwnGroup(line, [], { shell, cwd, env, input, timeout });
      if (ran.status !== 0) return { ran, refusal: undefined };
      // Only a client that takes a line for the person first reads more than one.
      if (format.grouped && ran.stdout.trim()) parsePayload(ran.stdout);
      return { ran, refusal: probe?.refusalIn(ran.stdout) };
    };
  }

  private throughModule(client: Client, url: string): Ask {
    const { cwd } = this.stage;
    return (sessionId, command) => {
      const input = JSON.stringify({ client: client.id, url, sessionId, command, cwd });
      const options = { cwd, env: this.environment(), input, timeout: LONGEST_RUN };
      const ran = runInOwnGroup(this.site.source.node, ["--input-type=module", "-e", MODULE_HOST], options);
      return { ran, refusal: ran.stdout || undefined };
    };
  }

  /** The user's own, which decides whether the hook starts, but with none of their config or state. */
  private environment(): Env {
    const own = Object.entries(withoutGitRedirection(this.site.runtime.env));
    const { folder } = this.stage;
    return {
      ...Object.fromEntries(own.filter(([name]) => !OF_A_SESSION.test(name))),
      XDG_CONFIG_HOME: path.join(folder, "home/.config"),
      XDG_STATE_HOME: path.join(folder, "home/.local/state"),
      XDG_CACHE_HOME: path.join(folder, "home/.cache"),
    };
  }
}

/** A hook that is cut off is ended with all that it started, which would otherwise go on writing to the stage. */
function runInOwnGroup(program: string, args: readonly string[], options: SpawnSyncOptions): SpawnSyncReturns<string> {
  const ownGroup = { detached: process.platform !== "win32" };
  const ran = spawnSync(program, args, {
    ...options,
    ...ownGroup,
    encoding: "utf8",
    killSignal: "SIGKILL",
    windowsHide: true,
  });
  if (ran.error) endGroup(ran.pid);
  return ran;
}

/** A loader is an ES module in a `.js` file, which the clients accept and an older Node does not. */
function moduleUrl(bundle: string, { file, packageRoot }: Installation): string | undefined {
  if (!packageRoot) return `data:text/javascript,${encodeURIComponent(readTextFile(file))}`;
  const built = path.join(packageRoot, "dist", bundle);
  return lstat(built) && pathToFileURL(built).href;
}
