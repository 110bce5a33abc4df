// What Claude Code does with a call, in its own fixed order: a hook's block, deny rules, a hook's question, ask rules,
// the sandbox, the mode, allow rules. Only an ask rule for all of Bash comes after the sandbox.
import path from "node:path";
import type { Verdict } from "../../../guard/verdict.ts";
import { isWithin } from "../../../system/paths.ts";
import type { Permissions } from "../settings.ts";
import { type LinePart, partsOf, spellingsOf } from "./line.ts";
import { fitsCommand, fitsFile, isExact, type PermissionRule, type RuleFolders } from "./rule.ts";

export const OUTCOMES = ["denied", "asked", "run"] as const;

export interface Decision {
  readonly outcome: (typeof OUTCOMES)[number];
  /** What decided: "the hook", "deny Bash(rm *)". */
  readonly by: string;
}

/** `file` is absolute. */
export type ToolCall =
  { readonly tool: "Bash"; readonly command: string } | { readonly tool: "Edit" | "Write"; readonly file: string };

/** The commonest of the commands that the client runs unasked. Its own list is longer. */
const READ_ONLY =
  /^(ls|cat|echo|pwd|head|tail|grep|rg|wc|which|diff|stat|du|cd|true|git (status|log|diff|show|blame|stash list))( |$)/;
/** `acceptEdits` lets these through, and a deny rule for a path covers their arguments. */
const FILE_COMMANDS = /^(mkdir|touch|rm|rmdir|mv|cp|sed)$/;
const SENSITIVE = /(^|[\\/])\.(git|claude|vscode|idea)[\\/]/;

const byRule = (outcome: Decision["outcome"], { list, text }: PermissionRule): Decision => ({
  outcome,
  by: `${list} ${text}`,
});

export function decideCall(
  permissions: Permissions,
  call: ToolCall,
  hook: Verdict["level"],
  folders: RuleFolders,
): Decision {
  const decision = inOrder(permissions, call, hook, folders);
  return decision.outcome === "asked" && permissions.mode === "dontAsk"
    ? { outcome: "denied", by: "the mode dontAsk" }
    : decision;
}

function inOrder(permissions: Permissions, call: ToolCall, hook: Verdict["level"], folders: RuleFolders): Decision {
  const { rules, mode } = permissions;
  if (hook === "block") return { outcome: "denied", by: "the hook" };
  const denial = rules.find((rule) => rule.list === "deny" && restricts(rule, call, folders));
  if (denial) return byRule("denied", denial);
  if (hook === "ask") return { outcome: "asked", by: "the hook" };
  const sandboxed = isSandboxed(permissions, call);
  const question = rules.find(
    (rule) => rule.list === "ask" && !(sandboxed && rule.content === undefined) && restricts(rule, call, folders),
  );
  if (question) return byRule("asked", question);
  if (sandboxed) return { outcome: "run", by: "the sandbox" };
  if (mode === "bypassPermissions") return { outcome: "run", by: `the mode ${mode}` };
  if (mode === "plan" && call.tool !== "Bash") return { outcome: "denied", by: `the mode ${mode}` };
  const isAllowed =
    call.tool === "Bash"
      ? allowsLine(permissions, call.command, folders)
      : allowsFile(permissions, call.tool, call.file, folders);
  return isAllowed
    ? { outcome: "run", by: "an allow rule or the mode" }
    : { outcome: "asked", by: "no rule allows it" };
}

function restricts(rule: PermissionRule, call: ToolCall, folders: RuleFolders): boolean {
  const { tool, content, list } = rule;
  if (content === undefined) return tool === call.tool;
  const coversFile = (file: string): boolean =>
    (tool === "Edit" || (tool === "Read" && list === "deny")) &&
    fitsFile(rule, path.resolve(folders.cwd, file), folders);
  if (call.tool !== "Bash") return coversFile(call.file);
  const parts = partsOf(call.command);
  if (tool !== "Bash") return list === "deny" && parts.flatMap(filesOf).some(coversFile);
  const spellings = [
    ...(isExact(content) ? [call.command.trim()] : []),
    ...parts.flatMap((part) => spellingsOf(part, true)),
  ];
  return spellings.some((spelling) => fitsCommand(content, spelling));
}

const operandsOf = ({ words: [program = "", ...args] }: LinePart): string[] =>
  FILE_COMMANDS.test(program) ? args.filter((word) => !word.startsWith("-")) : [];

const filesOf = (part: LinePart): string[] => [...part.targets, ...operandsOf(part)];

const isSandboxed = ({ sandbox }: Permissions, call: ToolCall): boolean =>
  call.tool === "Bash" &&
  sandbox !== undefined &&
  !partsOf(call.command).every(({ words }) =>
    sandbox.excluded.some((pattern) => fitsCommand(pattern, words.join(" "))),
  );

function allowsLine(permissions: Permissions, line: string, folders: RuleFolders): boolean {
  const patterns = permissions.rules
    .filter(({ list, tool }) => list === "allow" && tool === "Bash")
    .map(({ content }) => content);
  if (patterns.some((pattern) => pattern === undefined || (isExact(pattern) && fitsCommand(pattern, line.trim()))))
    return true;
  const mayWrite = (file: string): boolean => allowsFile(permissions, "Edit", path.resolve(folders.cwd, file), folders);
  const mayRun = (part: LinePart): boolean =>
    spellingsOf(part, false).some(
      (text) => READ_ONLY.test(text) || patterns.some((pattern = "") => fitsCommand(pattern, text)),
    ) ||
    (permissions.mode === "acceptEdits" && operandsOf(part).length > 0 && operandsOf(part).every(mayWrite));
  return partsOf(line).every((part) => mayRun(part) && part.targets.every(mayWrite));
}

function allowsFile({ rules, mode }: Permissions, tool: string, file: string, folders: RuleFolders): boolean {
  if (SENSITIVE.test(path.relative(folders.cwd, file))) return false;
  const allows = (rule: PermissionRule): boolean =>
    rule.content === undefined ? rule.tool === tool : rule.tool === "Edit" && fitsFile(rule, file, folders);
  return (
    (mode === "acceptEdits" && isWithin(file, folders.cwd)) ||
    rules.some((rule) => rule.list === "allow" && allows(rule))
  );
}
