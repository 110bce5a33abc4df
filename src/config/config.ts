import { DAY, HOUR, MINUTE } from "../system/time.ts";
import type { Level, Preset, RuleName } from "./rule-table.ts";

/** The settings in force. Times are in milliseconds and sizes in bytes; the file spells them "15m" and "50MB". */
export interface Config {
  readonly preset: Preset;
  readonly rules: Readonly<Partial<Record<RuleName, Level>>>;
  /** The user's own rules. Each names a command or a path. */
  readonly policies: readonly Policy[];
  /** Additions to the table of known programs. */
  readonly programs: readonly ProgramRule[];
  /** What `ask` becomes in a run with no person. */
  readonly unattended: "block" | "warn";
  /** How far `leave-tree` reaches. */
  readonly containment: "repository" | "everything";
  readonly isolatedTrees: "guarded" | "exempt";
  /** Names or globs. */
  readonly protectedBranches: readonly string[];
  /** A folder that holds one of these files is an isolated tree. */
  readonly markers: readonly string[];
  /** Globs for files that belong to nobody, beside lockfiles and `linguist-generated`. */
  readonly generated: readonly string[];
  readonly idleAfter: number;
  /** For a session whose process cannot be checked. */
  readonly deadAfter: number;
  readonly override: { readonly variable: string; readonly policy: "allow" | "ask" };
  /** The team's own line, put under each refusal. */
  readonly hint?: string;
  /** Absolute. Each repository gets a folder of its own inside it. */
  readonly stateDir?: string;
  /** Absolute. pi-checkout-guard's registry, where its config moved it. */
  readonly legacyRegistry?: string;
  /** How long a hook may judge. */
  readonly deadline: number;
  readonly snapshots: {
    readonly keep: number;
    readonly maxStoreSize: number;
    readonly maxFileSize: number;
    readonly maxFiles: number;
  };
  readonly worktrees: {
    /** Absolute. Where new trees go. */
    readonly folder?: string;
    /** When set, a branch must be named `<type>/<slug>`. The strict preset has a list of its own. */
    readonly types?: readonly string[];
    readonly link: readonly string[];
    readonly copy: readonly string[];
    readonly setup?: string;
  };
  /** Clones by `OWNER/NAME`, as absolute paths. */
  readonly clones: Readonly<Record<string, string>>;
  readonly watch: boolean;
  /** Whether to ask the remote if its default branch has moved. */
  readonly watchUpstream: boolean;
  /** Look-ups for `verify`: the command gets the id as its last argument. */
  readonly tickets: readonly { readonly pattern: string; readonly command: string }[];
  readonly remoteClaims: {
    readonly remote: string;
    readonly lease: number;
    readonly skew: number;
    /** Look for other machines' leases even before one has been seen. */
    readonly watch: boolean;
  };
  readonly slots: Readonly<Record<string, SlotPool>>;
  readonly gate?: { readonly command: string; readonly timeout: number };
}

export interface Policy {
  readonly level: "warn" | "ask" | "block";
  /** Words that a command starts with, where `*` stands for anything: "mv", "git push * main". */
  readonly command?: string;
  /** A glob, from the tree's root, for files that are written. */
  readonly path?: string;
  readonly reason?: string;
}

export interface ProgramRule {
  /** The program, its first operands, and options that stand anywhere: "acme lint --fix". */
  readonly command: string;
  readonly readOnly?: boolean;
  /** Globs from the folder that it runs in. */
  readonly writes?: readonly string[];
  readonly fixes?: readonly string[];
}

export interface SlotPool {
  readonly size?: number;
  /** Variables that are set to a folder inside the slot's cache: `{"CARGO_TARGET_DIR": "target"}`. */
  readonly env: Readonly<Record<string, string>>;
  /** What is copied back into the tree: paths or globs inside the slot's cache. */
  readonly outputs: readonly string[];
}

const MB = 1024 * 1024;

export const DEFAULTS: Config = {
  preset: "default",
  rules: {},
  policies: [],
  programs: [],
  unattended: "block",
  containment: "repository",
  isolatedTrees: "guarded",
  protectedBranches: ["main", "master"],
  markers: [".worktree", ".lane"],
  generated: [],
  idleAfter: 15 * MINUTE,
  deadAfter: 12 * HOUR,
  override: { variable: "COTENANT_OVERRIDE", policy: "allow" },
  deadline: 7000,
  snapshots: { keep: 7 * DAY, maxStoreSize: 1024 * MB, maxFileSize: 50 * MB, maxFiles: 20_000 },
  worktrees: { link: [], copy: [] },
  clones: {},
  watch: true,
  watchUpstream: true,
  tickets: [],
  remoteClaims: { remote: "origin", lease: 15 * MINUTE, skew: 2 * MINUTE, watch: false },
  slots: {},
};

/** A mistake in a config file. The setting that it concerns keeps its default. */
export interface ConfigProblem {
  readonly file: string;
  readonly line: number;
  readonly message: string;
}

export interface LoadedConfig {
  readonly config: Config;
  /** The files that were read, weakest first. */
  readonly files: readonly string[];
  readonly problems: readonly ConfigProblem[];
  /** Settings that wait for `cotenant trust` and are left out of `config` until then. */
  readonly untrusted: readonly { readonly file: string; readonly key: string; readonly value: unknown }[];
}
