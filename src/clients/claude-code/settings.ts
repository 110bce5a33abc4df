// Claude Code's settings, merged as it merges them.

import path from "node:path";
import { uniqueBy } from "../../system/collections.ts";
import { primaryTree, type Tree } from "../../system/git/trees.ts";
import { canonical, homeFolder, lstat, namesIn, upwards } from "../../system/paths.ts";
import { SYSTEM } from "../../system/platform/system.ts";
import type { Env } from "../../system/runtime.ts";
import { quoted } from "../../system/text.ts";
import { readBytesIfAny } from "../../system/text-file.ts";
import { folderOf } from "../client.ts";
import { type Fields, fieldsOf, textOf } from "../payload.ts";
import { fieldsIn, lastSetting } from "../registration/find.ts";
import { GROUPED, whyClientSkips } from "../registration/json-hooks.ts";
import type { HookFormat } from "../registration/setup.ts";
import { claudeCode } from "./client.ts";
import { LISTS, type PermissionRule, parseRule } from "./permissions/rule.ts";

export interface SettingsFile {
  readonly level: "user" | "project" | "local" | "managed";
  readonly file: string;
  /** Where a rule's path starts if it begins with one slash. */
  readonly base: string;
  readonly fields: Fields;
  /** Why the client ignores the whole file. */
  readonly rejected?: string;
}

export interface Permissions {
  readonly rules: readonly PermissionRule[];
  /** The rules that are written down but never loaded. */
  readonly dropped: readonly PermissionRule[];
  readonly mode: string;
  /** Present when sandboxed commands need no approval. */
  readonly sandbox?: { readonly excluded: readonly string[] };
}

export const FORMAT: HookFormat = { ...GROUPED, tolerates: "byte order mark" };

const MODES = ["default", "manual", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions"];
/** A repository cannot choose these for the person. */
const OWN_MODES = ["auto", "bypassPermissions"];

const MANAGED_FOLDERS: Readonly<Record<string, string>> = {
  darwin: "/Library/Application Support/ClaudeCode",
  win32: "C:\\Program Files\\ClaudeCode",
};

function layerAt(level: SettingsFile["level"], file: string, base: string): SettingsFile[] {
  const bytes = lstat(file) && readBytesIfAny(file);
  if (!bytes || bytes.toString().trim() === "") return [];
  const fields = fieldsIn(file);
  const mode = fieldsOf(fields.permissions).defaultMode;
  const isWrongMode = mode !== undefined && !MODES.includes(String(mode));
  const wrongMode = isWrongMode ? `its "defaultMode" is ${quoted(String(mode))}, which is no mode` : undefined;
  return [{ level, file, base, fields, rejected: whyClientSkips(bytes, FORMAT) ?? wrongMode }];
}

/** The file that a team commits. */
export const projectSettings = (root: string): SettingsFile[] =>
  layerAt("project", path.join(root, ".claude/settings.json"), root);

/** The files that are there, weakest first. */
export function claudeSettings(env: Env, tree: Tree | undefined): SettingsFile[] {
  const own = folderOf(claudeCode, env);
  const managed = MANAGED_FOLDERS[SYSTEM.name] ?? "/etc/claude-code";
  const dropIns = namesIn(path.join(managed, "managed-settings.d")).filter((name) => name.endsWith(".json"));
  const roots = tree ? [(primaryTree(tree.commonDir) ?? tree).root, tree.root] : [];
  const layers = [
    ...layerAt("user", path.join(own, "settings.json"), own),
    ...(tree ? projectSettings(tree.root) : []),
    ...roots.flatMap((root) => layerAt("local", path.join(root, ".claude/settings.local.json"), tree?.root ?? root)),
    ...["managed-settings.json", ...dropIns.sort().map((name) => `managed-settings.d/${name}`)].flatMap((name) =>
      layerAt("managed", path.join(managed, name), managed),
    ),
  ];
  return uniqueBy(layers, ({ file }) => canonical(file));
}

/** Whether the person has accepted the client's trust dialog for this tree. */
export function isTrustedByClaude(env: Env, tree: Tree): boolean {
  const file = path.join(env.CLAUDE_CONFIG_DIR || homeFolder(env), ".claude.json");
  const projects = fieldsOf(fieldsIn(file).projects);
  return [...upwards(tree.root), primaryTree(tree.commonDir)?.root ?? tree.root].some(
    (folder) => fieldsOf(projects[folder.replaceAll(path.sep, "/")]).hasTrustDialogAccepted === true,
  );
}

const textsIn = (value: unknown): string[] => (Array.isArray(value) ? value.flatMap((item) => textOf(item) ?? []) : []);

export function permissionsOf(
  layers: readonly SettingsFile[],
  { trusted }: { readonly trusted: boolean },
): Permissions {
  const counting = layers.filter(({ rejected }) => !rejected);
  const managedOnly = counting.some(
    ({ level, fields }) => level === "managed" && fields.allowManagedPermissionRulesOnly,
  );
  const whyDropped = ({ layer, list }: PermissionRule): PermissionRule["dropped"] => {
    if (layer.rejected) return "rejected";
    if (managedOnly && layer.level !== "managed") return "managed";
    return layer.level === "project" && list === "allow" && !trusted ? "untrusted" : undefined;
  };
  const written = layers.flatMap((layer) =>
    LISTS.flatMap((list) =>
      textsIn(fieldsOf(layer.fields.permissions)[list]).map((text) => parseRule(text, list, layer)),
    ),
  );
  const rules = written.map((rule) => ({ ...rule, dropped: whyDropped(rule) }));
  const modes = counting.flatMap(({ level, fields }) => {
    const mode = textOf(fieldsOf(fields.permissions).defaultMode);
    return mode && (level === "user" || level === "managed" || !OWN_MODES.includes(mode)) ? [mode] : [];
  });
  const isOn = (name: string): boolean =>
    lastSetting(counting, ({ sandbox }) => fieldsOf(sandbox)[name])?.value === true;
  const excluded = counting.flatMap(({ fields }) => textsIn(fieldsOf(fields.sandbox).excludedCommands));
  return {
    rules: rules.filter(({ dropped }) => !dropped),
    dropped: rules.filter(({ dropped }) => dropped),
    mode: modes.at(-1) ?? "default",
    sandbox: isOn("enabled") && isOn("autoAllowBashIfSandboxed") ? { excluded } : undefined,
  };
}
