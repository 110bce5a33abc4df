// One of Claude Code's permission rules, and what it matches. test/doctor/claude-permissions.test.ts compares this
// with the real client.
import path from "node:path";
import { covers, escapePattern, Pattern } from "../../../system/glob.ts";
import { isWithin, relativeTo } from "../../../system/paths.ts";

/** In the order in which the client consults them. */
export const LISTS = ["deny", "ask", "allow"] as const;

export interface PermissionRule {
  readonly text: string;
  readonly list: (typeof LISTS)[number];
  readonly layer: { readonly level: string; readonly file: string; readonly base: string; readonly rejected?: string };
  /** Undefined if the rule is malformed. */
  readonly tool?: string;
  /** The text in the parentheses. Undefined for a rule about the whole tool. */
  readonly content?: string;
  /** Why the client never loads the rule. */
  readonly dropped?: "rejected" | "untrusted" | "managed";
}

/** The folders that a rule's path can start at. */
export interface RuleFolders {
  readonly cwd: string;
  readonly home: string;
}

export function parseRule(text: string, list: PermissionRule["list"], layer: PermissionRule["layer"]): PermissionRule {
  const [, tool, content] = /^([^\s()]+)(?:\((.*)\))?$/s.exec(text) ?? [];
  return { text, list, layer, tool, content: content === "*" || content === "" ? undefined : content };
}

/** `npm run:*` is the older spelling of `npm run *`. Its other stars are plain characters. */
export const prefixOf = (pattern: string): string | undefined => /^(.+):\*$/s.exec(pattern)?.[1];

const STAR = /(?<!\\)\*/;

export const isExact = (pattern: string): boolean => !STAR.test(pattern);

/** The pattern as the text between its wildcards. `ls *` has two forms, since it also fits `ls` alone. */
export function formsOf(pattern: string): string[][] {
  const prefix = prefixOf(pattern);
  if (prefix !== undefined) return [[prefix], [`${prefix} `, ""]];
  const parts = pattern
    .trim()
    .split(STAR)
    .map((part) => part.replace(/\\([*()\\])/g, "$1"));
  const [first = "", last] = parts;
  return parts.length === 2 && last === "" && first.endsWith(" ") ? [[first.trimEnd()], parts] : [parts];
}

export const fitsCommand = (pattern: string, command: string): boolean =>
  formsOf(pattern).some((parts) =>
    new Pattern(parts.map(escapePattern).join("*"), { dialect: "git" }).matches(command),
  );

/** The folder that a path rule starts at, and its glob from there. */
export function anchored(
  { content = "**", list, layer }: PermissionRule,
  { cwd, home }: RuleFolders,
): [string, string] {
  const glob = (text: string): string => text.replace(/\/+$/, "");
  if (content.startsWith("//")) return [path.parse(cwd).root, glob(content.slice(2))];
  if (content.startsWith("~/")) return [home, glob(content.slice(2))];
  if (content.startsWith("/")) return [layer.base, glob(content.slice(1))];
  const relative = glob(content.replace(/^\.\//, ""));
  // A rule that restricts takes `secrets/**` for a folder of that name at any depth.
  const name = list === "allow" ? relative : relative.replace(/\/\*\*$/, "");
  return [cwd, name.includes("/") ? relative : `**/${relative}`];
}

export function fitsFile(rule: PermissionRule, file: string, folders: RuleFolders): boolean {
  const [folder, glob] = anchored(rule, folders);
  return glob !== "" && isWithin(file, folder) && covers(glob, relativeTo(folder, file), "git");
}
