// What `install`, `uninstall`, `doctor` and `audit` need from a client's folder. No hook call loads any of it.
import type { Check } from "../../system/check.ts";
import type { Tree } from "../../system/git/trees.ts";
import type { Env, Runtime } from "../../system/runtime.ts";
import type { Adapter } from "../adapter.ts";
import type { ClientFacts } from "../client.ts";
import type { Fields } from "../payload.ts";
import type { Locations } from "./launcher.ts";

/** A row of the catalog. */
export interface Client extends ClientFacts {
  /** Absent for a client that loads a plugin and runs no hook command. */
  readonly adapter?: () => Adapter;
  readonly setup: () => ClientSetup;
}

/** What NAME/setup.ts exports. The client either runs hook commands, or loads the bundle of NAME/plugin.ts. */
export type ClientSetup = CommonSetup & (HookSetup | PluginSetup);

interface CommonSetup {
  readonly editor: RegistrationEditor;
  /** The oldest version that is known to be guarded and, if that is known too, what is wrong with an older one. */
  readonly oldest: { readonly version: string; readonly why?: string };
  /** When the client runs no hook. It ends the sentence "It is not guarded …". */
  readonly unguarded?: string;
  /** The text of each of the client's `otherFiles`, if `install` is to write them. */
  readonly otherFilesText?: string;
  /** What the person must still do after `install`. */
  readonly afterwards: string;
  readonly afterwardsInProject?: string;
  /** The variables by which a hook knows the client or its session. `doctor` runs hooks without them. */
  readonly sessionVariables?: RegExp;
  /** Where a project keeps what this client's agents run, for `audit`. The default is the project's folder. */
  readonly auditPaths?: readonly string[];
  /** The folder that slash commands go in. */
  readonly commandsFolder?: string;
  /** The text of the client's `serverFile`. */
  readonly serverManifest?: (env: Env, platform: NodeJS.Platform) => string;
  /** Shell code that the launcher runs before it starts Node. `bin` is the launcher's folder. */
  readonly launcherLines?: (bin: string) => string;
  /** The copies of cotenant that the client's own package manager has installed. */
  readonly packages?: (env: Env, treeRoot?: string) => Registration[];
  /** Finds the client's settings that keep it from calling a registration. `seenAt` is when a hook last fired. */
  readonly checkSwitches?: (registration: Registration, env: Env, tree?: Tree, seenAt?: number) => Check[];
  readonly checkPermissions?: (runtime: Runtime, tree?: Tree) => Check[];
  readonly allowRules?: AllowRules;
}

/** The client's permission rules for cotenant's harmless commands, in the text of its `file`. */
export interface AllowRules {
  readonly lacking: (text: string) => string[];
  readonly add: (text: string, prior: PriorState) => { text: string; prior: PriorState };
  readonly remove: (text: string, prior?: PriorState) => string;
}

export interface HookSetup {
  readonly format: HookFormat;
  /** The client's side of a shell call, with which `doctor` tries the hook. */
  readonly sample: {
    readonly event: string;
    readonly payload: (call: SampleCall) => Fields;
    readonly decision: (reply: Fields) => readonly [decision: unknown, reason: unknown];
  };
}

interface PluginSetup {
  readonly format?: undefined;
  /**
   * The client's side of a shell call, as the source of an async function of the plugin and a `SampleCall`. It gives the
   * refusal, or "" if there is none, or undefined if the plugin registered no handler.
   */
  readonly standIn: string;
}

export type SampleCall = Readonly<Record<"sessionId" | "cwd" | "command" | "callId", string>>;

/** Works on the text of the client's `file`. An undefined text stands for no file. */
export interface RegistrationEditor {
  /** cotenant's hooks, which for a plugin are none. Undefined if cotenant is not registered in this text. */
  readonly find: (text: string) => Hook[] | undefined;
  /** `locations` is absent for a project. `earlier` is what the last install recorded. */
  readonly add: (
    text: string | undefined,
    wanted: { readonly hooks: readonly Hook[]; readonly locations?: Locations },
    earlier?: PriorState,
  ) => { text: string; prior: PriorState };
  readonly remove: (text: string, prior?: PriorState) => string | undefined;
  /** Why the client will skip a file that cotenant can read, if it will. */
  readonly whySkipped?: (bytes: Buffer) => string | undefined;
}

/** An editor's notes on how a file was before `install`, for `uninstall`. They hold none of the user's settings. */
export type PriorState = Readonly<Record<string, string>>;

/** How a client's settings spell one hook. */
export interface HookFormat {
  /** An entry is `{matcher, hooks: [handler]}`. Otherwise it is the handler itself, and the file has a `version`. */
  readonly grouped: boolean;
  readonly commandKey: string;
  /** For a second command line, which Windows runs instead of the first. */
  readonly windowsKey?: string;
  readonly timeoutKey: string;
  /** Timeout units in a second. */
  readonly timeoutScale: number;
  /** The events, beside the end of a session, for which the client allows only a few seconds. */
  readonly briefEvents?: readonly string[];
  /** In seconds. The client rejects a longer one. */
  readonly longestTimeout?: number;
  /** Every tool reaches the hook. */
  readonly hasNoMatchers?: boolean;
  /** The payload does not name its event, so the command does. */
  readonly namesEvent?: boolean;
  /** What the client accepts beyond plain JSON. On anything else it skips the file, often silently. */
  readonly tolerates?: "comments" | "byte order mark";
}

export interface Hook {
  readonly event: string;
  readonly matcher?: string;
  /** The handler as the client's file holds it. */
  readonly handler: Fields;
}

/** One file by which a client calls cotenant. */
export interface Registration {
  readonly scope: "user" | "project";
  readonly file: string;
  /** Only cotenant's. */
  readonly hooks: readonly Hook[];
  /** The package's folder, where the client's own package manager installed it. */
  readonly packageRoot?: string;
}
