// A scratch repository in which made-up sessions act through the real hook. Nothing in it reaches the user's own
// repositories, home or git config.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { CONFIG_FILE } from "../../config/load.ts";
import { scopeAt } from "../../store/repository.ts";
import { UserError } from "../../system/errors.ts";
import { Git } from "../../system/git/run.ts";
import type { Runtime } from "../../system/runtime.ts";

/** What a program needs to start at all. The rest of the user's environment stays out. */
const INHERITED = /^(PATH|PATHEXT|SYSTEMROOT|COMSPEC|TMPDIR|TEMP|TMP|LANG)$/i;

const GIT_CONFIG = "[user]\nname = Rehearsal\nemail = rehearsal@example.com\n[init]\ndefaultBranch = main\n";

export interface HookAnswer {
  readonly decision?: "deny" | "ask";
  /** All that the model would read. */
  readonly text: string;
}

export interface Ran {
  readonly status: number | null;
  readonly output: string;
}

export class Rehearsal {
  readonly folder: string;
  readonly repo: string;
  readonly runtime: Runtime;
  readonly git: Git;
  private calls = 0;

  constructor(outer: Runtime, files: Readonly<Record<string, string>>) {
    this.folder = fs.realpathSync.native(fs.mkdtempSync(path.join(outer.env.TMPDIR || tmpdir(), "cotenant-")));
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
      // Inside a workspace, the sessions would join its real ones.
      if (scopeAt(this.runtime, this.folder)?.workspace) this.write(path.join(this.folder, CONFIG_FILE), "{}");
      for (const [name, content] of Object.entries(files)) this.write(name, content);
      for (const args of [
        ["init", "-q"],
        ["add", "-A"],
        ["commit", "-qm", "Start"],
      ])
        this.git.text(args);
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

  /** Runs cotenant itself, as the person or as a session. */
  cotenant(args: readonly string[], session?: string, input = ""): Ran {
    const [program, ...start] = this.runtime.self ?? [];
    if (!program) throw new UserError("cotenant does not know how to start itself here");
    const identity =
      session === undefined
        ? {}
        : { CLAUDE_CODE_SESSION_ID: session, CLAUDE_PID: String(process.pid), COTENANT_NAME: session };
    const options = { cwd: this.repo, env: { ...this.runtime.env, ...identity }, input, windowsHide: true };
    const { status, stdout, stderr } = spawnSync(program, [...start, ...args], { ...options, encoding: "utf8" });
    return { status, output: `${stdout}${stderr}`.trimEnd() };
  }

  /** Sends the hook one event, in Claude Code's format. */
  fire(session: string, event: string, fields: object = {}): HookAnswer {
    const payload = JSON.stringify({ session_id: session, cwd: this.repo, hook_event_name: event, ...fields });
    const { hookSpecificOutput: reply = {} } = JSON.parse(
      this.cotenant(["hook", "claude-code"], session, payload).output,
    );
    return {
      decision: reply.permissionDecision,
      text: reply.permissionDecisionReason ?? reply.additionalContext ?? "",
    };
  }

  /** Asks the hook about a tool call and, if it may go ahead, performs and reports it. */
  call(session: string, tool: string, input: object, perform: () => void): HookAnswer {
    const fields = { tool_name: tool, tool_input: input, tool_use_id: `call-${++this.calls}` };
    const before = this.fire(session, "PreToolUse", fields);
    if (before.decision) return before;
    perform();
    return { text: [before.text, this.fire(session, "PostToolUse", fields).text].filter(Boolean).join("\n") };
  }

  /** Never throws: what was found here matters more than a folder left among the temporary files. */
  remove(): void {
    try {
      fs.rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
    } catch {
      // Something still writes there or, on Windows, holds a file open.
    }
  }
}
