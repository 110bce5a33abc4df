// Permission rules that can never do what they say. A rule is named only when that is sure for every call.

import path from "node:path";
import { type Check, ok, problem, warning } from "../../../system/check.ts";
import { groupBy } from "../../../system/collections.ts";
import type { Tree } from "../../../system/git/trees.ts";
import { homeFolder, lstat } from "../../../system/paths.ts";
import type { Runtime } from "../../../system/runtime.ts";
import { counted, listed, nearest, quoted, shown } from "../../../system/text.ts";
import { claudeSettings, isTrustedByClaude, type Permissions, permissionsOf } from "../settings.ts";
import { partsOf } from "./line.ts";
import {
  anchored,
  fitsCommand,
  fitsFile,
  formsOf,
  isExact,
  LISTS,
  type PermissionRule,
  prefixOf,
  type RuleFolders,
} from "./rule.ts";

export interface DeadRule {
  readonly rule: PermissionRule;
  /** Completes "… never fires: ". */
  readonly why: string;
  /** Where or how it would work. */
  readonly fix: string;
  /** Calls that the rule is meant to stop go ahead. */
  readonly letsThrough: boolean;
}

type Diagnosis = Pick<DeadRule, "why" | "fix"> & { readonly stillStopped?: boolean };

const TOOLS = "Bash PowerShell Read Edit Write NotebookEdit WebFetch WebSearch Agent Skill".split(" ");
/** These tools take a path, but the client looks paths up under `Edit` alone. */
const NO_PATH_RULES = ["Write", "MultiEdit", "NotebookEdit"];

export function deadRules(permissions: Permissions, folders: RuleFolders): DeadRule[] {
  const working = permissions.rules.filter((rule) => !misspelt(rule) && !unmatchable(rule, folders));
  const diagnosed = [
    ...permissions.dropped.map((rule) => ({ rule, found: notLoaded(rule) })),
    ...permissions.rules.map((rule) => ({
      rule,
      found:
        misspelt(rule) ??
        unmatchable(rule, folders) ??
        shadowed(rule, working, folders) ??
        overruled(rule, permissions),
    })),
  ];
  return diagnosed.flatMap(({ rule, found }) => {
    if (!found) return [];
    const hasTwin = NO_PATH_RULES.includes(rule.tool ?? "") && working.some((other) => isEditTwin(other, rule));
    return [
      { rule, why: found.why, fix: found.fix, letsThrough: rule.list !== "allow" && !found.stillStopped && !hasTwin },
    ];
  });
}

const isEditTwin = (other: PermissionRule, { list, content }: PermissionRule): boolean =>
  other.tool === "Edit" && other.list === list && other.content === content;

function notLoaded({ layer, dropped }: PermissionRule): Diagnosis {
  if (dropped === "rejected")
    return { why: `the client skips the whole file, since ${layer.rejected}`, fix: "Correct the file." };
  if (dropped === "managed")
    return {
      why: 'the managed settings have "allowManagedPermissionRulesOnly"',
      fix: 'It would work in the managed settings, or among cotenant\'s "policies".',
    };
  return {
    why: "a project's allow rules wait until the folder is trusted",
    fix: "Start `claude` here and trust the folder. It would work at once in .claude/settings.local.json.",
  };
}

function misspelt({ tool }: PermissionRule): Diagnosis | undefined {
  if (tool === undefined)
    return { why: "it is malformed", fix: "Write it as Tool or Tool(pattern), with no space outside the brackets." };
  const meant = nearest(tool, TOOLS);
  const isTypo =
    meant !== undefined && meant !== tool && (meant.toLowerCase() === tool.toLowerCase() || /^[a-z]+$/.test(tool));
  return isTypo ? { why: `no tool is called ${quoted(tool)}`, fix: `Write ${meant}.` } : undefined;
}

function unmatchable(rule: PermissionRule, folders: RuleFolders): Diagnosis | undefined {
  const { tool = "", content } = rule;
  if (content === undefined) return undefined;
  if (NO_PATH_RULES.includes(tool))
    return {
      why: `the client looks a path up under Edit, never under ${tool}`,
      fix: `It would work as ${quoted(`Edit(${content})`, 200)}.`,
    };
  if (tool === "Bash") return unmatchableCommand(content);
  if ((tool !== "Edit" && tool !== "Read") || !/^\/[^/]/.test(content)) return undefined;
  const [base, glob] = anchored(rule, folders);
  const start = glob
    .split("/")
    .slice(0, 2)
    .filter((name) => !/[*?[]/.test(name));
  const isMeantAbsolute =
    start.length > 0 && lstat(path.join("/", ...start)) && !lstat(path.join(base, start[0] ?? ""));
  return isMeantAbsolute
    ? {
        why: `one slash starts a path at ${shown(base)}`,
        fix: `An absolute path takes two: ${quoted(`${tool}(/${content})`, 200)}.`,
      }
    : undefined;
}

function unmatchableCommand(pattern: string): Diagnosis | undefined {
  const prefix = prefixOf(pattern);
  if (prefix !== undefined && /\*| $/.test(prefix)) {
    const wildcard = /(?<! )\*$/.test(prefix) ? "*" : " *";
    const meant = `Bash(${prefix.replace(/[ *]+$/, "")}${wildcard})`;
    return {
      why: "before `:*`, a star or a last space is taken literally",
      fix: `It would work as ${quoted(meant, 200)}.`,
    };
  }
  const spansCommands = /\s(\||\|\||&&)\s|;\s/.test(pattern) && !/\$\(|`/.test(pattern) && partsOf(pattern).length > 1;
  if (isExact(pattern) || !spansCommands) return undefined;
  return {
    why: "the client splits a line at |, && and ; before it tries a rule with a wildcard",
    fix: "It would work as a rule for one of the commands.",
  };
}

function shadowed(
  rule: PermissionRule,
  others: readonly PermissionRule[],
  folders: RuleFolders,
): Diagnosis | undefined {
  const earlier = LISTS.slice(0, LISTS.indexOf(rule.list));
  const shadow = earlier
    .flatMap((list) => others.filter((other) => other.list === list))
    .find((other) => covers(other, rule, folders));
  return (
    shadow && {
      why: `${shadow.list} rule ${quoted(shadow.text, 200)} in ${shown(shadow.layer.file)} covers all of it, and ${shadow.list} comes before ${rule.list}`,
      fix: `It would work at the ${rule.list} level once that ${shadow.list} rule is narrowed to leave it out. Otherwise delete it.`,
      stillStopped: true,
    }
  );
}

/** Replaces each wildcard of the narrower rule. Only a wildcard of the wider rule can match this character. */
const ANYTHING = "\u0001";

function covers(wide: PermissionRule, narrow: PermissionRule, folders: RuleFolders): boolean {
  const { tool = "", content } = narrow;
  if (wide.content === undefined) {
    const server = wide.tool?.startsWith("mcp__") ? wide.tool.replace(/__\*$/, "") : undefined;
    // An Edit rule with a path also applies to the other file tools, which a bare Edit rule does not cover.
    if (wide.tool === tool) return tool !== "Edit" || content === undefined;
    return server?.split("__").length === 2 && tool.startsWith(`${server}__`);
  }
  const readCoversEdit = wide.tool === "Read" && wide.list === "deny" && tool === "Edit";
  if (content === undefined || (wide.tool !== tool && !readCoversEdit)) return false;
  if (tool === "Bash") return formsOf(content).every((form) => fitsCommand(wide.content ?? "", form.join(ANYTHING)));
  if (tool !== "Edit" && tool !== "Read") return wide.content === content;
  const [folder, glob] = anchored(narrow, folders);
  const samples = ["", `${ANYTHING}/${ANYTHING}/${ANYTHING}/`].map((depth) =>
    glob
      .replaceAll("**/", depth)
      .replaceAll("**", depth + ANYTHING)
      .replace(/\*|\?|\[.*?\]/g, ANYTHING.repeat(9)),
  );
  return samples.every((sample) => fitsFile(wide, path.join(folder, sample), folders));
}

function overruled({ list, tool, content }: PermissionRule, { mode, sandbox }: Permissions): Diagnosis | undefined {
  if (list !== "ask") return undefined;
  if (sandbox && tool === "Bash" && content === undefined)
    return {
      why: '"sandbox.autoAllowBashIfSandboxed" lets a command run before an ask rule for all of Bash is read, unless it leaves the sandbox',
      fix: 'It would work as a rule that names the command, such as "Bash(mv *)", or at the hook, as {"command": "*", "level": "ask"} among cotenant\'s "policies".',
    };
  if (mode !== "dontAsk") return undefined;
  return {
    why: 'the mode "dontAsk" turns every question into a denial',
    fix: 'It would work with another "defaultMode".',
    stillStopped: true,
  };
}

export function checkPermissions({ env, cwd }: Runtime, tree?: Tree): Check[] {
  const trusted = tree !== undefined && isTrustedByClaude(env, tree);
  const permissions = permissionsOf(claudeSettings(env, tree), { trusted });
  const dead = deadRules(permissions, { cwd: tree?.root ?? cwd, home: homeFolder(env) });
  const alike = groupBy(dead, ({ rule, why, fix }) => `${rule.layer.file} ${rule.list} ${why} ${fix}`);
  const checks = [...alike.values()].map((same) => {
    const [{ rule, why, fix, letsThrough }] = same;
    const texts = listed(same.map((each) => quoted(each.rule.text, 200)));
    const subject = `${rule.list} ${same.length > 1 ? "rules" : "rule"} ${texts} in ${shown(rule.layer.file)}`;
    return (letsThrough ? problem : warning)("permissions", `${subject} can never fire: ${why}`, fix);
  });
  if (checks.length === 0 && permissions.rules.length > 0)
    checks.push(ok("permissions", `${counted(permissions.rules.length, "permission rule")}, and none is shadowed`));
  return checks;
}
