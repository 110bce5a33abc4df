// A scratch repository in which made-up sessions act through the real hook. Nothing in it reaches the user's own
// repositories, home or git config.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import type { GenericEvent, GenericReply } from "../../clients/generic/protocol.ts";
import { answerHook } from "../../clients/hook.ts";
import { CONFIG_FILE } from "../../config/load.ts";
import { scopeAt } from "../../store/repository.ts";
import { orUndefined } from "../../system/errors.ts";
import { Git } from "../../system/git/run.ts";
import { makeScratchFolder } from "../../system/git/scratch.ts";
import type { Runtime } from "../../system/runtime.ts";

/** What a program needs to start at all. The rest of the user's environment stays out. */
const INHERITED = /^(PATH|PATHEXT|SYSTEMROOT|COMSPEC|TMPDIR|TEMP|TMP|LANG)$/i;

const GIT_CONFIG = "[user]\nname = Scratch\nemail = scratch@example.com\n[init]\ndefaultBranch = main\n";

export type ScratchCall = NonNullable<GenericEvent["call"]>;

export class ScratchRepo {
  readonly folder: string;
  readonly repo: string;
  readonly runtime: Runtime;
  readonly git: Git;
  private calls = 0;

  /** `identity` is added to every event, and says which client the sessions appear to run in. */
  constructor(
    outer: Runtime,
    files: Readonly<Record<string, string>>,
    private readonly identity: Partial<GenericEvent> = {},
  ) {
    this.folder = makeScratchFolder(outer);
    this.repo = path.join(this.folder, "repo");
    const home = path.join(this.folder, "home");
    const inherited = Object.fromEntries(Object.entries(outer.env).filter(([name]) => INHERITED.test(name)));
    const env = {
      ...inherited,
      HOME: home,
      USERPROFILE: home,
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_CEILING_DIRECTORIES: this.folder,
    };
    this.runtime = { ...outer, cwd: this.repo, env };
    this.git = new Git(this.runtime, this.repo);
    try {
      this.write(path.join(home, ".gitconfig"), GIT_CONFIG);
      // If the temporary folder lies in a workspace, a config here keeps the made-up sessions out of that workspace.
      if (scopeAt(this.runtime, this.folder)?.workspace) this.write(path.join(this.folder, CONFIG_FILE), "{}");
      for (const [name, content] of Object.entries(files)) this.write(name, content);
      for (const command of ["init -q", "add -A", "commit -qm Start"]) this.git.text(command.split(" "));
    } catch (error) {
      this.remove();
      throw error;
    }
  }

  write(name: string, content: string): void {
    const file = path.resolve(this.repo, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
  }

  read(name: string): string {
    return fs.readFileSync(path.resolve(this.repo, name), "utf8");
  }

  /** Runs cotenant's command line in a session's shell, and gives all that it printed. */
  cotenant(args: readonly string[], session: string, input = ""): string {
    const [program = "cotenant", ...start] = this.runtime.self ?? [];
    const env = { ...this.runtime.env, CLAUDE_CODE_SESSION_ID: session, COTENANT_NAME: session };
    const options = { cwd: this.repo, env, input, windowsHide: true, encoding: "utf8" } as const;
    const { stdout, stderr } = spawnSync(program, [...start, ...args], options);
    return `${stdout}${stderr}`.trimEnd();
  }

  /** Sends the hook one event. If the runtime can start cotenant the hook is spawned, and else it runs here. */
  fire(session: string, event: Omit<GenericEvent, "sessionId">): GenericReply {
    const payload = JSON.stringify({ cwd: this.repo, canAsk: true, ...this.identity, ...event, sessionId: session });
    if (this.runtime.self) return JSON.parse(this.cotenant(["hook", "generic"], session, payload));
    const env = { ...this.runtime.env, COTENANT_NAME: session };
    return JSON.parse(answerHook("generic", payload, { ...this.runtime, env }));
  }

  /** Asks the hook about a call. If it may go ahead and `perform` is given, it is performed and reported. */
  call(session: string, cwd: string, call: ScratchCall, perform?: () => void): GenericReply {
    const event = { cwd, call, callId: `call-${++this.calls}` };
    const before = this.fire(session, { ...event, type: "before-call" });
    if (before.reason || !perform) return before;
    perform();
    const after = this.fire(session, { ...event, type: "after-call", succeeded: true });
    return { ...before, context: [before.context, after.context].filter(Boolean).join("\n") };
  }

  /** A session writes a whole file with its edit tool. */
  writeAs(session: string, cwd: string, name: string, content: string): void {
    const file = path.join(cwd, name);
    this.call(session, cwd, { kind: "edit", edits: [{ type: "write", path: file, content }] }, () =>
      this.write(file, content),
    );
  }

  /** Never throws. Something may still write there or hold a file open, and a folder left behind does no harm. */
  remove(): void {
    orUndefined(() => fs.rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 }));
  }
}
