// Which of a project's skills, commands, agents, hooks and scripts change git state, and whether they do it safely.
import fs from "node:fs";
import { unique, uniqueBy } from "../../system/collections.ts";
import { messageOf } from "../../system/errors.ts";
import { lstat } from "../../system/paths.ts";
import type { Runtime } from "../../system/runtime.ts";
import { decodeText, printable } from "../../system/text.ts";
import { CHECKS, changesGitState, isIsolated } from "./checks.ts";
import { type Exemption, excuses, exemptionsIn } from "./exemptions.ts";
import { type FileKind, filesToAudit, kindOf, nameFrom } from "./files.ts";
import { type Snippet, snippetsOf } from "./snippets.ts";
import { type Gap, Trace, type TraceStep } from "./trace.ts";

interface AuditFinding {
  readonly file: string;
  readonly line: number;
  readonly check: string;
  readonly message: string;
  readonly fix: string;
}

export interface AuditedFile {
  readonly file: string;
  readonly kind: FileKind;
  /** The git commands by which it changes state. */
  readonly changes: readonly string[];
  /** Whether it makes all those changes in a tree of its own. Absent if it makes none. */
  readonly isolated?: boolean;
  /** The reason that it states for being exempt. */
  readonly exempt?: string;
  /** What could not be read. */
  readonly unchecked: readonly Gap[];
}

export interface AuditReport {
  readonly files: readonly AuditedFile[];
  readonly findings: readonly AuditFinding[];
}

type FindingInFile = Omit<AuditFinding, "file">;

type Result = AuditedFile & { readonly findings: readonly AuditFinding[] };

const LARGEST_FILE = 1024 * 1024;
/** The client itself puts the agent in a worktree. */
const CLIENT_ISOLATES = /^isolation:\s*["']?worktree|^(?!.*tools:).*\bEnterWorktree\b/m;

/** Nothing that it reads is run. */
export function audit(runtime: Runtime, paths: readonly string[]): AuditReport {
  const results = filesToAudit(runtime, paths).flatMap((absolute) => auditFile(runtime, absolute) ?? []);
  return { files: results.map(({ findings, ...file }) => file), findings: results.flatMap(({ findings }) => findings) };
}

function auditFile(runtime: Runtime, absolute: string): Result | undefined {
  const file = nameFrom(runtime, absolute);
  const about = { file, kind: kindOf(file) };
  const unread = (why: string): Result | undefined =>
    snippetsOf(absolute, "") && {
      ...about,
      changes: [],
      findings: [],
      unchecked: [{ line: 1, why: `what a file does that ${why}` }],
    };
  if ((lstat(absolute)?.size ?? 0) > LARGEST_FILE) return unread("is over 1 MiB");
  let text: string;
  try {
    text = decodeText(fs.readFileSync(absolute)).replace(/\r\n?/g, "\n");
  } catch (error) {
    return unread(`cannot be read (${printable(messageOf(error))})`);
  }
  if (text.includes("\0")) return unread("is not text");
  const snippets = snippetsOf(absolute, text);
  if (!snippets || (snippets.length === 0 && !/\.md[cx]?$/.test(file))) return undefined;
  const { steps, gaps } = traced(runtime, text, snippets);
  const changing = steps.filter(changesGitState);
  const exemptions = exemptionsIn(text);
  return {
    ...about,
    changes: unique(changing.map(({ git }) => git?.verb ?? "checkout")),
    isolated: changing.length === 0 ? undefined : changing.every(isIsolated) && makesOrUsesTree(steps),
    exempt: exemptions.find(({ check, reason }) => check === undefined && reason !== "")?.reason,
    unchecked: gaps,
    findings: findingsIn(steps, text, exemptions).map((finding) => ({ file, ...finding })),
  };
}

const makesOrUsesTree = (steps: readonly TraceStep[]): boolean =>
  steps.some(({ directory, git }) => directory.isolated || git?.verb === "worktree add");

function traced(runtime: Runtime, text: string, snippets: readonly Snippet[]): Trace {
  const trace = new Trace(runtime, CLIENT_ISOLATES.test(text));
  for (const snippet of snippets) {
    try {
      trace.follow(snippet);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      trace.gaps.push({ line: snippet.line, why: "what code nested so deeply does" });
    }
  }
  return trace;
}

function findingsIn(steps: readonly TraceStep[], text: string, exemptions: readonly Exemption[]): FindingInFile[] {
  const found = Object.entries(CHECKS)
    .flatMap(([check, { find, fix }]) => find(steps, text).map((fault) => ({ check, ...fault, fix })))
    .filter(({ check, line }) => !exemptions.some((exemption) => excuses(exemption, check, line)));
  const all = [...found, ...exemptions.flatMap(mistakesIn)];
  return uniqueBy(all, ({ check, line, message }) => `${check} ${line} ${message}`).sort((a, b) => a.line - b.line);
}

function mistakesIn({ line, check, reason }: Exemption): FindingInFile[] {
  const mistake = (message: string, fix: string): FindingInFile[] => [{ check: "bad-exemption", line, message, fix }];
  if (check !== undefined && !Object.hasOwn(CHECKS, check))
    return mistake("allows a check that does not exist", `Name one of ${Object.keys(CHECKS).join(", ")}.`);
  if (reason === "")
    return mistake("states an exemption with no reason", "Give the reason after it, on the same line.");
  return [];
}
