// What each client reads, as data. `install`, `doctor` and the `tamper` rule all work from this list.
import path from "node:path";
import { UserError } from "../system/errors.ts";
import { homeFolder } from "../system/paths.ts";
import type { Env, Runtime } from "../system/runtime.ts";
import { nearest, quoted } from "../system/text.ts";

export type InstallScope = "user" | "project";

/** Hooks in a JSON file, as `{"hooks": {EVENT: [entry, …]}}`. */
export interface HookFormat {
  /** An entry is `{matcher, hooks: [handler]}`. Otherwise it is the handler itself, and the file has a `version`. */
  readonly grouped: boolean;
  readonly commandKey: string;
  /** For a second command line, which Windows runs in place of the first. */
  readonly windowsKey?: string;
  readonly timeoutKey: string;
  /** Timeout units in a second. */
  readonly timeoutScale: number;
  /** The payload does not name its event, so the command does. */
  readonly namesEvent?: boolean;
  /** What the client puts up with beyond plain JSON. On anything else it skips the file, often without a word. */
  readonly tolerates?: "comments" | "byte order mark";
}

/** File names are relative to the client's folder in a scope. */
interface ClientFacts {
  readonly id: string;
  /** Any of these on the PATH, or the user's folder, shows that the client is on this machine. */
  readonly programs: readonly string[];
  readonly userFolder: (env: Env) => string;
  readonly projectFolder: string;
  /** The file that holds the registration. */
  readonly file: string;
  /** Other files in which hooks can be registered, trusted or switched off. */
  readonly otherFiles: readonly string[];
  readonly hasCommands?: boolean;
  /** For a client that can send its hook calls to `cotenant mcp`: the file that has it do so. */
  readonly residentFile?: string;
  /** What the person must still do. */
  readonly afterwards: string;
  readonly afterwardsInProject?: string;
}

/** Its file is either settings with hooks, or a module that loads one of cotenant's bundles. */
export type Client = ClientFacts &
  ({ readonly format: HookFormat } | { readonly format?: undefined; readonly bundle: string });

const inHome = (env: Env, folder: string): string => path.join(homeFolder(env), folder);

const GROUPED: HookFormat = { grouped: true, commandKey: "command", timeoutKey: "timeout", timeoutScale: 1 };

export const CLIENTS: readonly Client[] = [
  {
    id: "claude-code",
    programs: ["claude"],
    userFolder: (env) => env.CLAUDE_CONFIG_DIR || inHome(env, ".claude"),
    projectFolder: ".claude",
    file: "settings.json",
    format: { ...GROUPED, tolerates: "byte order mark" },
    otherFiles: ["settings.local.json"],
    hasCommands: true,
    // It loads a skill that has a manifest as a plugin, so no more of the user's files need editing.
    residentFile: "skills/cotenant/.claude-plugin/plugin.json",
    afterwards: "Restart running sessions.",
    afterwardsInProject: "It reads a project's hooks only when started at the root of the tree.",
  },
  {
    id: "codex",
    programs: ["codex"],
    userFolder: (env) => env.CODEX_HOME || inHome(env, ".codex"),
    projectFolder: ".codex",
    file: "hooks.json",
    format: { ...GROUPED, windowsKey: "commandWindows" },
    otherFiles: ["config.toml"],
    afterwards: "Start `codex` and trust the new hooks when it asks. Until then `codex exec` skips them silently.",
    afterwardsInProject: "The project must be trusted too.",
  },
  {
    id: "gemini",
    programs: ["gemini"],
    userFolder: (env) => path.join(env.GEMINI_CLI_HOME || homeFolder(env), ".gemini"),
    projectFolder: ".gemini",
    file: "settings.json",
    format: { ...GROUPED, timeoutScale: 1000, tolerates: "comments" },
    otherFiles: [],
    afterwards: "Restart running sessions. No hook runs in a folder that it does not trust.",
    afterwardsInProject: "It reads a project's hooks only when started at the root of the tree.",
  },
  {
    id: "copilot",
    programs: ["copilot"],
    userFolder: (env) => env.COPILOT_HOME || inHome(env, ".copilot"),
    projectFolder: ".github",
    file: "hooks/cotenant.json",
    format: {
      grouped: false,
      commandKey: "bash",
      windowsKey: "powershell",
      timeoutKey: "timeoutSec",
      timeoutScale: 1,
      namesEvent: true,
    },
    otherFiles: [],
    afterwards: "Restart running sessions.",
    afterwardsInProject: "Trust the folder, or `copilot -p` skips its hooks silently.",
  },
  {
    id: "cursor",
    programs: ["cursor", "cursor-agent"],
    userFolder: (env) => inHome(env, ".cursor"),
    projectFolder: ".cursor",
    file: "hooks.json",
    format: { ...GROUPED, grouped: false },
    otherFiles: [],
    afterwards: "Restart it. These hooks follow its documentation and are untested.",
  },
  {
    id: "pi",
    programs: ["pi"],
    userFolder: (env) => env.PI_CODING_AGENT_DIR || inHome(env, ".pi/agent"),
    projectFolder: ".pi",
    file: "extensions/cotenant.js",
    bundle: "pi.mjs",
    otherFiles: ["settings.json"],
    afterwards: "Type /reload in running sessions.",
    afterwardsInProject: "Trust the project and start at its root. `pi -p` needs --approve.",
  },
  {
    id: "opencode",
    programs: ["opencode", "opencode2"],
    userFolder: (env) => path.join(env.XDG_CONFIG_HOME || inHome(env, ".config"), "opencode"),
    projectFolder: ".opencode",
    file: "plugins/cotenant.js",
    bundle: "opencode.mjs",
    otherFiles: ["opencode.json", "opencode.jsonc"],
    afterwards: "Restart it, and its background service if it has one.",
  },
];

/** By its id, or by the name of its program. */
export function clientNamed(word: string): Client {
  const client = CLIENTS.find(({ id, programs }) => [id, ...programs].includes(word.toLowerCase()));
  if (client) return client;
  const ids = CLIENTS.map(({ id }) => id);
  const meant = nearest(word, ids);
  throw new UserError(
    `no client is called ${quoted(word)}`,
    meant ? `Did you mean ${meant}?` : `The clients are ${ids.join(", ")}.`,
  );
}

/** The client's folder for the user or, given the root of a tree, for that project. */
export const folderOf = (client: Client, env: Env, treeRoot?: string): string =>
  treeRoot === undefined ? path.resolve(client.userFolder(env)) : path.join(treeRoot, client.projectFolder);

/** The files of one client and scope that may hold a registration, or switch one off. */
export const filesOf = (client: Client, env: Env, treeRoot?: string): string[] =>
  [client.file, ...client.otherFiles].map((name) => path.join(folderOf(client, env, treeRoot), name));

/** The same for every client, for the user and for this tree. It reads nothing. */
export const registrationFiles = ({ env }: Runtime, treeRoot: string): string[] =>
  CLIENTS.flatMap((client) => [
    ...filesOf(client, env),
    ...filesOf(client, env, treeRoot),
    ...(client.residentFile ? [path.join(folderOf(client, env), client.residentFile)] : []),
  ]);
