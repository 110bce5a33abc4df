import type { Config, Policy } from "../../config/config.ts";
import { presetLevel, RULE_NAMES } from "../../config/rule-table.ts";
import { levelOf } from "../../rules/judge.ts";
import type { Runtime } from "../../system/runtime.ts";
import { quoted } from "../../system/text.ts";
import { type Case, readPolicyFile } from "./file.ts";
import { type CaseOutcome, type CaseVerdict, observe } from "./observe.ts";
import { type Team, teamOf } from "./team.ts";

export interface CaseResult extends Case {
  readonly actual: CaseOutcome;
  readonly passed: boolean;
}

export interface PolicyReport {
  readonly team: Team;
  readonly results: readonly CaseResult[];
  /** The rules that the config turns on, changes or adds, and that no case fires. */
  readonly unfired: readonly string[];
}

export function testPolicy(runtime: Runtime, file: string): PolicyReport {
  const { files, cases } = readPolicyFile(file);
  const team = teamOf(runtime, file);
  const { outcomes, config } = observe(runtime, team, files, cases);
  const results = cases.map((each, index): CaseResult => {
    const actual = outcomes[index] ?? { error: "it was not tried" };
    return { ...each, actual, passed: holds(each, actual) };
  });
  const observed = outcomes.filter((outcome) => "level" in outcome);
  return { team, results, unfired: config ? unfiredIn(config, observed) : [] };
}

const holds = ({ expect, rule, client }: Case, actual: CaseOutcome): boolean =>
  "level" in actual &&
  (expect === undefined || expect === actual.level) &&
  (rule === undefined || actual.rules.includes(rule)) &&
  (client === undefined || client === actual.client.outcome);

function unfiredIn(config: Config, observed: readonly CaseVerdict[]): string[] {
  const configured = RULE_NAMES.filter((name) => {
    const level = levelOf(config, name);
    const isSetByPreset = config.preset === "strict" && level !== presetLevel(name, "default");
    return level !== "off" && (name in config.rules || isSetByPreset);
  });
  return [
    ...configured.filter((name) => !observed.some(({ rules }) => rules.includes(name))),
    ...config.policies.filter((_, index) => !observed.some(({ policies }) => policies.includes(index))).map(policyName),
  ];
}

const policyName = ({ command, path }: Policy): string =>
  `policy ${[command, path].flatMap((part) => (part === undefined ? [] : quoted(part))).join(" on ")}`;
