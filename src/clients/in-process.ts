// The guard inside another program, where a throw blocks a call or ends the client.

import { execFile } from "node:child_process";
import path from "node:path";
import { fileURLToPath } from "node:url";
import type { HookEvent } from "../guard/event.ts";
import { handleEvent, handleFailure } from "../guard/pipeline.ts";
import type { Verdict } from "../guard/verdict.ts";
import { findProgram } from "../system/platform/find-program.ts";
import { type Env, processRuntime, type Runtime } from "../system/runtime.ts";
import { KNOWN_CLIENTS } from "./catalog.ts";
import { launcherFile } from "./registration/own-files.ts";

/** What one of the host's events adds to the fields that all of its events share. */
export type EventFields = Pick<HookEvent, "type"> & Partial<HookEvent>;

/** This module is bundled into a file beside cli.js. */
export function hostRuntime(cwd?: string, env?: Env): Runtime {
  const own = processRuntime();
  const runtime = { ...own, cwd: path.resolve(own.cwd, cwd ?? ""), env: env ?? own.env, clients: KNOWN_CLIENTS };
  // The host may be a single binary that runs no script, as OpenCode is.
  const node = /^node/i.test(path.basename(process.execPath)) ? process.execPath : findProgram("node", runtime.env);
  const self = node ? [node, fileURLToPath(new URL("cli.js", import.meta.url))] : [launcherFile(runtime.env)];
  return { ...runtime, self };
}

/** Never throws, even if the event cannot be read. */
export function judgeIn(runtime: Runtime, readEvent: (runtime: Runtime) => HookEvent): Verdict {
  try {
    return handleEvent(readEvent(runtime), runtime);
  } catch (error) {
    return handleFailure(error, runtime);
  }
}

interface Output {
  readonly ok: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

/** Runs a cotenant command without holding up the host. Never rejects. */
export function runCotenant({ self = [], cwd, env }: Runtime, args: readonly string[], input = ""): Promise<Output> {
  const [program = "cotenant", ...start] = self;
  return new Promise<Output>((resolve) => {
    const child = execFile(program, [...start, ...args], { cwd, env, windowsHide: true }, (error, stdout, stderr) =>
      resolve({ ok: !error, stdout, stderr: stderr || (error?.message ?? "") }),
    );
    child.stdin?.on("error", () => undefined).end(input);
  }).catch((error: unknown) => ({ ok: false, stdout: "", stderr: String(error) }));
}
