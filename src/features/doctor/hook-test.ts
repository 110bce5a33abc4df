// Runs a registration as its client would, against a scratch repository in which a peer has uncommitted work.

import path from "node:path";
import { pathToFileURL } from "node:url";
import { CLIENTS } from "../../clients/catalog.ts";
import { hookVariables, refusalIn, samplePayload } from "../../clients/registration/probe.ts";
import type { Client, Hook, HookSetup, Registration, SampleCall } from "../../clients/registration/setup.ts";
import { OFF_SWITCHES } from "../../config/load.ts";
import { type Check, couldNotRun, ok, problem } from "../../system/check.ts";
import { uniqueBy } from "../../system/collections.ts";
import { codeOf, messageOf } from "../../system/errors.ts";
import { withoutGitRedirection } from "../../system/git/run.ts";
import { lstat } from "../../system/paths.ts";
import { findProgram } from "../../system/platform/find-program.ts";
import { type Ran, runProgram } from "../../system/platform/program.ts";
import { SYSTEM } from "../../system/platform/system.ts";
import { type Env, withDeadline } from "../../system/runtime.ts";
import { printable, shown } from "../../system/text.ts";
import { readTextFile } from "../../system/text-file.ts";
import { MINUTE } from "../../system/time.ts";
import { FILES, Scenario } from "../scratch/scenario.ts";
import type { DoctorContext } from "./context.ts";
import { commandOf, customCode, isBeforeCall, reinstall, timeoutOf, untrustedHooks } from "./registrations.ts";

const HARMFUL = "git reset --hard";
const HARMLESS = "git status";
const LONGEST_RUN = MINUTE;
/** The children of a hook that is cut off would otherwise go on writing to the scratch repository. */
const HOOK_RUN = { ownGroup: true, encoding: "utf8" } as const;

/** These would make the hook act for the session that runs `doctor`. The off switches have a check of their own. */
const isSessionVariable = (name: string): boolean =>
  name.startsWith("COTENANT_") ||
  OFF_SWITCHES.includes(name) ||
  CLIENTS.some(({ setup }) => setup().sessionVariables?.test(name));

/** A program that loads a plugin, makes one shell call through the client's stand-in, and prints any refusal. */
const hostProgram = (standIn: string): string => `
import fs from "node:fs";
const call = JSON.parse(fs.readFileSync(0, "utf8"));
const refusal = await (${standIn})((await import(call.url)).default, call);
if (refusal === undefined) console.error("it finds no copy of cotenant to load: the package was moved or deleted");
else fs.writeSync(1, refusal);
process.exit(0);
`;

/** Puts one shell call to the hook. */
type Ask = (call: SampleCall) => { ran: Ran; refusal: string | undefined };

export class HookTest {
  private built: Scenario | undefined;
  private sessions = 0;

  constructor(private readonly context: DoctorContext) {}

  run(client: Client, registration: Registration): Check {
    const { runtime, tree } = this.context;
    const file = shown(registration.file);
    if (untrustedHooks(runtime, tree?.root).some((waiting) => waiting.file === registration.file))
      return couldNotRun(
        "hook-runs",
        `${file} came with the repository and is not what cotenant writes, so it was not run`,
        `Read it with \`cotenant trust\`, or run \`cotenant install ${client.id} --project\`.`,
      );
    const setup = client.setup();
    const commands = registration.hooks.filter((hook) => setup.format && commandOf(hook, setup.format));
    const module = setup.format ? undefined : moduleUrl(client, registration);
    if (!module && !commands.some((hook) => isBeforeCall(client, hook)))
      return couldNotRun("hook-runs", `${file} has nothing that can be started from here to judge a call`);
    const failure = setup.format
      ? this.tryCommands(client, setup, { ...registration, hooks: commands })
      : this.tryVerdicts(this.throughModule(setup.standIn, module ?? ""));
    return failure
      ? problem(
          "hook-runs",
          `the hook in ${file} does not work: ${failure}`,
          ...reinstall(this.context, client, registration),
        )
      : ok("hook-runs", `the hook in ${file} blocked a harmful call and passed a harmless one`);
  }

  close(): void {
    this.built?.remove();
  }

  private get scenario(): Scenario {
    this.built ??= new Scenario(withDeadline(this.context.runtime, LONGEST_RUN), ["peer-dirty"]);
    return this.built;
  }

  /** Each different command line is run once. The first failure, if any. */
  private tryCommands(client: Client, setup: HookSetup, registration: Registration): string | undefined {
    const judging = registration.hooks.filter((hook) => isBeforeCall(client, hook));
    for (const hook of uniqueBy([...judging, ...registration.hooks], (each) => commandOf(each, setup.format))) {
      const ask = this.throughCommand(client, setup, registration, hook);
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

  /** A hook's command exits 0 even when cotenant is gone, so only the session's record proves that the guard ran. */
  private tryOnce(ask: Ask, command: string): { refusal?: string; failure?: string } {
    const sessionId = `doctor-${++this.sessions}`;
    try {
      const { ran, refusal } = ask({ sessionId, callId: sessionId, command, cwd: this.scenario.cwd });
      return ran.status === 0 && this.scenario.knows(sessionId) ? { refusal } : { failure: causeOf(ran) };
    } catch {
      return { failure: "it prints something other than the reply, so the client ignores its verdict" };
    }
  }

  private throughCommand(client: Client, setup: HookSetup, registration: Registration, hook: Hook): Ask {
    const { runtime, tree } = this.context;
    // Stderr is kept only to explain a failure. The verdict is read from stdout alone.
    const line = (commandOf(hook, setup.format) ?? "").replaceAll(" 2>/dev/null", "");
    // A command that the person wrote may depend on the folder that the client starts it in.
    const cwd = (customCode(runtime, client, registration).length > 0 && tree?.root) || this.scenario.cwd;
    const env = { ...this.environment(), ...hookVariables(cwd, registration.packageRoot) };
    const allowed = isBeforeCall(client, hook) ? timeoutOf(hook, setup.format) : undefined;
    const timeout = Math.min(allowed ?? LONGEST_RUN, LONGEST_RUN);
    const shell = SYSTEM.isPosix || findProgram(line.includes("||") ? "bash" : "powershell", env);
    return (call) => {
      const input = samplePayload(setup, call, hook.event);
      const ran = runProgram(line, [], { ...HOOK_RUN, shell, cwd, env, input, timeout });
      return { ran, refusal: ran.status === 0 ? refusalIn(setup, ran.stdout) : undefined };
    };
  }

  private throughModule(standIn: string, url: string): Ask {
    return (call) => {
      const input = JSON.stringify({ ...call, url });
      const options = { ...HOOK_RUN, cwd: call.cwd, env: this.environment(), input, timeout: LONGEST_RUN };
      const ran = runProgram(this.context.source.node, ["--input-type=module", "-e", hostProgram(standIn)], options);
      return { ran, refusal: ran.stdout || undefined };
    };
  }

  /** The user's environment, which decides whether the hook starts, without the user's config and state. */
  private environment(): Env {
    const own = Object.entries(withoutGitRedirection(this.context.runtime.env));
    const { folder } = this.scenario;
    return {
      ...Object.fromEntries(own.filter(([name]) => !isSessionVariable(name))),
      XDG_CONFIG_HOME: path.join(folder, "home/.config"),
      XDG_STATE_HOME: path.join(folder, "home/.local/state"),
      XDG_CACHE_HOME: path.join(folder, "home/.cache"),
    };
  }
}

/** A loader is an ES module in a `.js` file, which the clients accept and an older Node does not. */
function moduleUrl({ id }: Client, { file, packageRoot }: Registration): string | undefined {
  if (!packageRoot) return `data:text/javascript,${encodeURIComponent(readTextFile(file))}`;
  const built = path.join(packageRoot, "dist", `${id}.mjs`);
  return lstat(built) && pathToFileURL(built).href;
}

const missing = (name: string): string =>
  /[\\/]/.test(name) ? `${shown(name)} is missing: it was moved or deleted` : `${shown(name)} is not on the PATH`;

/** What Node, `env` and the shells say, and what it means. The first that fits counts. */
const SYMPTOMS: readonly (readonly [RegExp, (name: string) => string])[] = [
  [
    /found no Node\.js()/,
    () => "its runtime is missing: there is no Node.js 20 or later on the PATH or in the usual places",
  ],
  [/Cannot find module '([^']+)'/, missing],
  [/env: \W?([\w.-]+)\W?: No such file/, (name) => `its runtime is missing: ${missing(name)}`],
  [/: ([^:\n]+): Permission denied/, (name) => `${shown(name)} is not executable`],
  [/: ([^:\n]+): (?:(?:command )?not found|No such file)/, missing],
  [/^(\w*Error\b.*)/m, (error) => `it crashes with ${printable(error, 200)}`],
];

/** Why a run of the hook never reached the guard. */
function causeOf({ error, status, signal, stdout, stderr, timedOut }: Ran): string {
  if (timedOut) return "it gave no answer within its time limit";
  if (codeOf(error) === "ENOBUFS") return "it prints without end";
  // A hook that cannot start does not read its payload either.
  if (error && codeOf(error) !== "EPIPE") return `it cannot be started: ${printable(messageOf(error))}`;
  for (const [pattern, explain] of SYMPTOMS) {
    const name = pattern.exec(`${stderr}\n${stdout}`)?.[1];
    if (name !== undefined) return explain(name);
  }
  const said = printable(stderr.trim(), 300);
  if (status !== 0) return `it ends with ${signal ?? `exit status ${status}`}${said && `: ${said}`}`;
  return said || "it ends without reaching the guard, so it lets every call through";
}
