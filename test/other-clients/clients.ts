// How each real client runs headless against the mock model, and what its shell and edit tools are called.

import path from "node:path";
import { shellLine } from "../../src/system/text.ts";
import { offline } from "../support/mock-model.ts";
import { NODE_22 } from "./node22.ts";

const installed = (file) => path.join(import.meta.dirname, "node_modules", file);
const PLATFORM = `${process.platform}-${process.arch}`;

/** Adds to a JSON settings file in the sandbox's home, which `cotenant install` may have written already. */
function configure(box, name, settings) {
  const file = path.join(box.home, name);
  box.write(file, JSON.stringify({ ...(box.exists(file) ? JSON.parse(box.read(file)) : {}), ...settings }));
}

export const PI = [NODE_22, installed(".bin/pi")];

export const pi = (box, args = [], prompts = ["go"]) => ({
  command(url) {
    const mock = { baseUrl: `${url}/v1`, api: "openai-completions", apiKey: "dummy", models: [{ id: "m" }] };
    configure(box, ".pi/agent/models.json", { providers: { mock } });
    return { argv: [...PI, "--provider", "mock", "--model", "m", ...args, "-p", ...prompts], env: { PI_OFFLINE: "1" } };
  },
  shell: (command) => ["bash", { command }],
  read: (file) => ["read", { path: file }],
  edit: (file, oldText, newText) => ["edit", { path: file, edits: [{ oldText, newText }] }],
});

const CODEX = installed(".bin/codex");

export const codex = (box, sandbox = "danger-full-access") => ({
  command(url) {
    const settings = [
      'model = "mock"',
      'model_provider = "mock"',
      "check_for_update_on_startup = false",
      "analytics.enabled = false",
      "feedback.enabled = false",
      `projects."${box.repo}".trust_level = "trusted"`,
      `model_providers.mock = { name = "mock", base_url = "${url}/v1", env_key = "MOCK_KEY", wire_api = "responses" }`,
    ];
    box.write(path.join(box.home, ".codex/config.toml"), settings.join("\n"));
    // The flag stands for the person's approval of the hooks, which only the interactive client can ask for.
    return {
      argv: [CODEX, "exec", "--dangerously-bypass-hook-trust", "-s", sandbox, "go"],
      env: { MOCK_KEY: "dummy" },
    };
  },
  shell: (cmd) => ["exec_command", { cmd, login: false }],
  slow: (cmd) => ["exec_command", { cmd, login: false, yield_time_ms: 300 }],
  read: (file) => ["exec_command", { cmd: `cat ${file}`, login: false }],
  edit(file, from, to) {
    const patch = `*** Begin Patch\n*** Update File: ${file}\n@@\n-${from}\n+${to}\n*** End Patch`;
    return this.shell(`apply_patch <<'EOF'\n${patch}\nEOF`);
  },
});

export const gemini = (box) => ({
  command(url) {
    configure(box, ".gemini/settings.json", {
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    });
    return {
      argv: [installed(".bin/gemini"), "-m", "gemini-2.5-flash", "--yolo", "-p", "go"],
      env: { GEMINI_API_KEY: "dummy", GOOGLE_GEMINI_BASE_URL: url, GEMINI_CLI_TRUST_WORKSPACE: "true" },
    };
  },
  shell: (command) => ["run_shell_command", { command }],
  slow: (command) => ["run_shell_command", { command, is_background: true }],
  read: (file) => ["read_file", { file_path: file }],
  edit: (file, from, to) => ["replace", { file_path: file, old_string: from, new_string: to, instruction: "Edit" }],
});

export const copilot = () => ({
  command: (url) => ({
    argv: [installed(".bin/copilot"), "--allow-all-tools", "-p", "go"],
    env: {
      COPILOT_OFFLINE: "true",
      COPILOT_AUTO_UPDATE: "false",
      COPILOT_MODEL: "gpt-4.1",
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_API_KEY: "dummy",
      GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS: "true",
      // The program unpacks itself there on its first start.
      XDG_CACHE_HOME: installed(".cache"),
    },
  }),
  shell: (command) => ["bash", { command, description: "Run" }],
  slow: (command) => ["bash", { command, description: "Run", initial_wait: 1 }],
  read: (file) => ["view", { path: file }],
  edit: (file, from, to) => ["edit", { path: file, old_str: from, new_str: to }],
});

const opencodeAs = (box, argv) => (url) => {
  const mock = { npm: "@ai-sdk/openai-compatible", options: { baseURL: `${url}/v1`, apiKey: "dummy" } };
  configure(box, ".config/opencode/opencode.json", {
    model: "mock/m",
    enabled_providers: ["mock"],
    share: "disabled",
    provider: { mock: { ...mock, models: { m: {} } } },
  });
  const off = ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"];
  const env = Object.fromEntries(off.map((name) => [`OPENCODE_DISABLE_${name}`, "1"]));
  return { argv, env: { ...env, npm_config_offline: "true" } };
};

export const opencode = (box) => ({
  command: opencodeAs(box, [installed(`opencode-${PLATFORM}/bin/opencode`), "run", "go"]),
  shell: (command) => ["bash", { command }],
  read: (filePath) => ["read", { filePath }],
  edit: (filePath, oldString, newString) => ["edit", { filePath, oldString, newString }],
});

export const opencode2 = (box) => ({
  command: opencodeAs(box, [installed(`@opencode/cli-${PLATFORM}/bin/opencode`), "run", "--standalone", "go"]),
  shell: (command) => ["shell", { command }],
  read: (file) => ["read", { path: file }],
  edit: (file, oldString, newString) => ["edit", { path: file, oldString, newString }],
});

export const qwen = (box) => ({
  command(url) {
    configure(box, ".qwen/settings.json", {
      security: { auth: { selectedType: "openai" } },
      privacy: { usageStatisticsEnabled: false },
      general: { enableAutoUpdate: false },
    });
    return {
      argv: [NODE_22, installed(".bin/qwen"), "--yolo", "-p", "go"],
      env: { OPENAI_API_KEY: "dummy", OPENAI_BASE_URL: `${url}/v1`, OPENAI_MODEL: "mock" },
    };
  },
  shell: (command) => ["run_shell_command", { command }],
  slow: (command) => ["run_shell_command", { command, is_background: true }],
  read: (file) => ["read_file", { file_path: box.path(file) }],
  edit: (file, from, to) => ["edit", { file_path: box.path(file), old_string: from, new_string: to }],
});

const lowRisk = { summary: "Run", riskLevel: "low", riskLevelReason: "It is a test" };

export const droid = (box) => ({
  command(url) {
    const mock = { model: "mock", displayName: "mock", baseUrl: `${url}/v1`, apiKey: "dummy" };
    configure(box, ".factory/settings.json", {
      customModels: [{ ...mock, provider: "generic-chat-completion-api" }],
      cloudSessionSync: false,
    });
    const program = installed(`@factory/cli-${PLATFORM}/bin/droid`);
    return {
      argv: [program, "exec", "--auto", "high", "-m", "custom:mock-0", "go"],
      env: { FACTORY_DROID_AUTO_UPDATE_ENABLED: "false", OTEL_SDK_DISABLED: "true" },
    };
  },
  shell: (command) => ["Execute", { command, ...lowRisk }],
  slow: (command) => ["Execute", { command, fireAndForget: true, ...lowRisk }],
  read: (file) => ["Read", { file_path: box.path(file) }],
  edit: (file, from, to) => ["Edit", { file_path: box.path(file), old_str: from, new_str: to }],
});

export const kimi = () => ({
  command: (url) => ({
    argv: [NODE_22, installed(".bin/kimi"), "-p", "go"],
    env: {
      KIMI_MODEL_NAME: "mock",
      KIMI_MODEL_API_KEY: "dummy",
      KIMI_MODEL_BASE_URL: `${url}/v1`,
      KIMI_MODEL_PROVIDER_TYPE: "openai",
      KIMI_DISABLE_TELEMETRY: "1",
      KIMI_CODE_NO_AUTO_UPDATE: "1",
      KIMI_CODE_MODEL_CATALOG_REFRESH_ON_START: "0",
    },
  }),
  shell: (command) => ["Bash", { command }],
  slow: (command) => ["Bash", { command, timeout: 1 }],
  read: (file) => ["Read", { path: file }],
  edit: (file, from, to) => ["Edit", { path: file, old_string: from, new_string: to }],
});

const CLINE = installed(`@cline/cli-${PLATFORM}/bin/cline`);

export const cline = (box) => ({
  command(url) {
    configure(box, ".cline/data/settings/global-settings.json", { telemetryOptOut: true, autoUpdateEnabled: false });
    box.sh(
      shellLine(offline([CLINE, "auth", "-p", "openai-compatible", "-k", "dummy", "-m", "mock", "-b", `${url}/v1`])),
    );
    // It takes a single word for a command of its own.
    return { argv: [CLINE, "--auto-approve", "true", "go on"] };
  },
  shell: (command) => ["run_commands", { commands: [command] }],
  read: (file) => ["read_files", { files: [{ path: box.path(file) }] }],
  edit: (file, from, to) => ["editor", { path: box.path(file), old_text: from, new_text: to }],
  finish: ["submit_and_exit", { summary: "All of the work is done.", verified: true }],
});
