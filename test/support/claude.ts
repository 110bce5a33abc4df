// The real Claude Code, as the project pins it.
import path from "node:path";
import { onTestFinished } from "vitest";
import { killGroup, quote } from "../../harness/sandbox.mjs";
import { startAgent } from "./mock-model.ts";
import { PROJECT } from "./sandbox.ts";

export const CLAUDE = path.join(PROJECT, "node_modules/.bin/claude");

export const claudeEnv = (box) => ({
  CLAUDE_CODE_TMPDIR: box.env.TMPDIR,
  XDG_RUNTIME_DIR: box.env.TMPDIR,
  DISABLE_TELEMETRY: "1",
  DISABLE_AUTOUPDATER: "1",
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
});

/**
 * Starts `claude -p` in the sandbox, with whatever hooks are installed there. See mock-model.ts for what the agent can
 * do. `permissions` replaces the flags that allow the shell and edit tools.
 */
export async function startClaude(box, { prompt = "go", args = [], permissions = ALLOW_TOOLS, cwd, env } = {}) {
  const agent = await startAgent(
    box,
    {
      command: (url) => ({
        argv: [CLAUDE, "-p", prompt, ...permissions, "--output-format", "json", ...args],
        env: { ...claudeEnv(box), ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: "dummy" },
      }),
      shell: (command) => ["Bash", { command }],
      slow: (command) => ["Bash", { command, run_in_background: true }],
      read: (file) => ["Read", { file_path: file }],
    },
    { cwd, env },
  );
  // The client refuses to edit a file that its model has not read.
  agent.edits = async (file, from, to) => {
    await agent.calls("Read", { file_path: box.path(file) });
    return agent.calls("Edit", { file_path: box.path(file), old_string: from, new_string: to });
  };
  return agent;
}

/** Starts the interactive client, past its first-run questions. util-linux's `script` gives it a terminal. */
export async function startClaudeInTerminal(box) {
  const projects = { [box.repo]: { hasTrustDialogAccepted: true } };
  const answers = { hasCompletedOnboarding: true, customApiKeyResponses: { approved: ["dummy"] }, projects };
  box.write(path.join(box.home, ".claude.json"), JSON.stringify(answers));
  const agent = await startAgent(box, {
    hasTerminal: true,
    command: (url) => ({
      argv: [
        "script",
        "-qfec",
        `stty cols 160 rows 50; echo $$ > ../client.pid; exec ${quote(CLAUDE)} --permission-mode default go`,
        "/dev/null",
      ],
      env: { ...claudeEnv(box), TERM: "xterm", ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: "dummy" },
    }),
    shell: (command) => ["Bash", { command }],
  });
  // The terminal puts it in a process group of its own.
  onTestFinished(() => killGroup(Number(box.read("../client.pid"))));
  return agent;
}

const ALLOW_TOOLS = ["--permission-mode", "default", "--allowedTools", "Bash,Edit,Write,Read"];
