// The policy file: what a team expects of its config, case by case.

import fs from "node:fs";
import path from "node:path";
import * as v from "valibot";
import { type Decision, OUTCOMES } from "../../clients/claude-code/permissions/decide.ts";
import { nodeAt } from "../../config/json-edits.ts";
import { lineAt } from "../../config/jsonc.ts";
import { readSettings } from "../../config/read.ts";
import { RULE_NAMES } from "../../config/rule-table.ts";
import { listOf, type Schema, section, text } from "../../config/schema.ts";
import type { Verdict } from "../../guard/verdict.ts";
import { isMissing, messageOf, UserError } from "../../system/errors.ts";
import { decodeText, listed, nearest, printable, quoted, shown } from "../../system/text.ts";
import { SITUATIONS, type Situation } from "../scratch/scenario.ts";

export const POLICY_FILE = ".cotenant.test.json";

const ACTIONS = ["run", "edit", "write"] as const;

export interface CaseCall {
  readonly situations: readonly Situation[];
  readonly action: (typeof ACTIONS)[number];
  /** The command, or the path from where the caller stands. */
  readonly subject: string;
}

export interface Case extends CaseCall {
  readonly line: number;
  readonly name?: string;
  readonly expect?: Verdict["level"];
  /** One of the rules that must fire. */
  readonly rule?: string;
  /** What Claude Code does in the end. */
  readonly client?: Decision["outcome"];
}

export interface PolicyFile {
  /** Committed in every scratch repository. */
  readonly files: readonly string[];
  readonly cases: readonly Case[];
}

type Written = Omit<Case, keyof CaseCall | "line"> & Partial<Record<CaseCall["action"] | "situation", string>>;

const oneOf = (words: readonly string[]): Schema => v.optional(v.picklist(words, `one of ${listed(words)}`));

const policySchema = (): Schema =>
  section({
    files: listOf(v.pipe(v.string("a path"), v.check(isPlainPath, "a file's path inside the repository"))),
    cases: listOf(
      section({
        ...Object.fromEntries(["name", "situation", ...ACTIONS].map((key) => [key, v.optional(text())])),
        expect: oneOf(["allow", "warn", "ask", "block"]),
        rule: oneOf(["policy", ...RULE_NAMES]),
        client: oneOf(OUTCOMES),
      }),
    ),
  });

/** The file is written into a scratch repository, so its path must not lead outside that or into `.git`. */
const isPlainPath = (name: string): boolean =>
  !/[:\0]/.test(name) && name.split(/[\\/]/).every((part) => !/^(\.{0,2}|\.git[. ]*|git~1)$/i.test(part));

/** Unlike in the config, a mistake stops everything: a skipped case would look like a passed one. */
export function readPolicyFile(file: string): PolicyFile {
  const source = readSource(file);
  const wrong = (line: number, message: string, hint?: string): UserError =>
    new UserError(`${shown(file)}:${line}: ${message}`, hint);
  const { settings, mistakes } = readSettings(source, policySchema());
  const [mistake] = mistakes;
  if (mistake)
    throw wrong(mistake.line, mistake.message.replace(/; (from here on|where one is stricter).*|, so neither.*/, ""));
  const list = <T>(key: string): T[] => (settings.find(({ path: [name] }) => name === key)?.value ?? []) as T[];
  const nodes = nodeAt(source, ["cases"])?.children ?? [];
  const cases = list<Written>("cases").map((written, index): Case => {
    const line = lineAt(source, nodes[index]?.offset ?? 0);
    try {
      return caseFrom(written, line);
    } catch (error) {
      throw wrong(line, messageOf(error), error instanceof UserError ? error.hint : undefined);
    }
  });
  if (cases.length === 0) throw wrong(1, 'there are no "cases"', "`cotenant test --init FILE` writes a starter.");
  return { files: list<string>("files"), cases };
}

function readSource(file: string): string {
  try {
    return decodeText(fs.readFileSync(file));
  } catch (error) {
    if (!isMissing(error)) throw new UserError(`${shown(file)} cannot be read: ${printable(messageOf(error))}`);
    const name = path.basename(file) === POLICY_FILE ? "" : " FILE";
    throw new UserError(`there is no policy file ${shown(file)}`, `\`cotenant test --init${name}\` writes a starter.`);
  }
}

function caseFrom(written: Written, line: number): Case {
  const { name, expect, rule, client, situation = "alone" } = written;
  const [action, second] = ACTIONS.filter((key) => written[key] !== undefined);
  if (!action || second) throw new UserError('a case needs exactly one of "run", "edit" and "write"');
  if (!expect && !client) throw new UserError('a case needs an "expect" or a "client", or it tests nothing');
  const situations = situation.split(/[,+]/).map(situationNamed);
  if (situations.includes("alone") && situations.some((each) => each.startsWith("peer")))
    throw new UserError("a session cannot be alone and have a peer");
  return { line, name, situations, action, subject: written[action] ?? "", expect, rule, client };
}

function situationNamed(word: string): Situation {
  const names = Object.keys(SITUATIONS) as Situation[];
  const spelled = word
    .trim()
    .toLowerCase()
    .replace(/[\s_]+/g, "-");
  const found = names.find((name) => name === spelled);
  if (found) return found;
  const meant = nearest(word.trim(), names);
  throw new UserError(
    `no situation is called ${quoted(word.trim())}`,
    meant ? `Did you mean "${meant}"?` : `The situations are ${names.join(", ")}. Commas combine them.`,
  );
}
