// Has the hook judge calls, each in a scratch repository that is set up as its situation. No call is ever run.
import path from "node:path";
import { type Decision, decideCall, type ToolCall } from "../../clients/claude-code/permissions/decide.ts";
import { permissionsOf, projectSettings } from "../../clients/claude-code/settings.ts";
import type { Config } from "../../config/config.ts";
import { RepoContexts } from "../../guard/repo-context.ts";
import { effectsByRepo } from "../../guard/repo-effects.ts";
import type { Verdict } from "../../guard/verdict.ts";
import type { Call } from "../../predict/call.ts";
import type { Prediction } from "../../predict/effect.ts";
import { predict } from "../../predict/predict.ts";
import { checkPolicy } from "../../rules/verbs.ts";
import { ofType, readJournal } from "../../store/journal.ts";
import { groupBy, unique } from "../../system/collections.ts";
import { Statuses } from "../../system/git/statuses.ts";
import { homeFolder, isWithin, lstat } from "../../system/paths.ts";
import type { Runtime } from "../../system/runtime.ts";
import { printable, shown } from "../../system/text.ts";
import { FIRST_LINE, Scenario } from "../scratch/scenario.ts";
import type { CaseCall } from "./file.ts";
import type { Team } from "./team.ts";

export interface CaseVerdict {
  readonly level: Verdict["level"];
  readonly rules: readonly string[];
  /** What the agent would read. */
  readonly message?: string;
  readonly client: Decision;
  /** The indexes, in the config's list, of the policies that fired. */
  readonly policies: readonly number[];
}

/** `error` says why there is no verdict. */
export type CaseOutcome = CaseVerdict | { readonly error: string };

export interface Observations {
  /** In the order of the attempts. */
  readonly outcomes: readonly CaseOutcome[];
  /** The team's config as the hook read it. */
  readonly config?: Config;
}

export function observe(
  runtime: Runtime,
  team: Team,
  files: readonly string[],
  attempts: readonly CaseCall[],
): Observations {
  const outcomes: CaseOutcome[] = [];
  let config: Config | undefined;
  for (const alike of groupBy(attempts.entries(), ([, attempt]) => situationKey(attempt)).values()) {
    const scenario = new Scenario(runtime, alike[0][1].situations, { files, configs: team.configs });
    try {
      config ??= scenario.open().config;
      for (const [index, attempt] of alike) {
        runtime.progress?.(`Trying case ${outcomes.filter(Boolean).length + 1} of ${attempts.length}`);
        outcomes[index] = scenario.thenRewind(() => observeOn(scenario, team, attempt));
      }
    } finally {
      scenario.remove();
    }
  }
  return { outcomes, config };
}

const situationKey = ({ situations }: CaseCall): string =>
  unique(situations.filter((name) => name !== "alone"))
    .sort()
    .join();

function observeOn(scenario: Scenario, team: Team, attempt: CaseCall): CaseOutcome {
  const { runtime, cwd } = scenario;
  const { config } = scenario.open();
  const { call, toolCall } = callsFor(attempt, cwd);
  const statuses = new Statuses(runtime);
  const prediction = predict(call, { runtime, statuses, cwd, config });
  const outside = repositoriesReached(scenario, prediction, statuses).find((repo) => !isWithin(repo, scenario.folder));
  if (outside) return { error: `it reaches the real repository ${shown(outside)}, so it was not put to the hook` };

  const { level, rules, reason, context } = scenario.judge(call);
  const [failure] = ofType(readJournal(scenario.open().state), "error");
  if (failure) return { error: printable(failure.summary ?? failure.message, 300) };
  const settings = projectSettings(team.root).map((layer) => ({ ...layer, base: cwd }));
  const folders = { cwd, home: homeFolder(runtime.env) };
  const client = decideCall(permissionsOf(settings, { trusted: true }), toolCall, level, folders);
  const policies = rules.includes("policy") ? policiesFiredBy(prediction, config) : [];
  return { level, rules, message: level === "allow" ? undefined : (reason ?? context), client, policies };
}

function callsFor({ action, subject }: CaseCall, cwd: string): { call: Call; toolCall: ToolCall } {
  if (action === "run")
    return { call: { kind: "shell", command: subject, dialect: "bash" }, toolCall: { tool: "Bash", command: subject } };
  const file = path.resolve(cwd, subject);
  const edit =
    action === "edit" && lstat(file)
      ? ({ type: "change", path: file, replacements: [{ from: FIRST_LINE, to: "edited\n", all: false }] } as const)
      : ({ type: "write", path: file, content: "written\n" } as const);
  return { call: { kind: "edit", edits: [edit] }, toolCall: { tool: action === "edit" ? "Edit" : "Write", file } };
}

/** The hook would write records in every repository that a call reaches. This finds those, and writes nothing. */
function repositoriesReached({ runtime, cwd }: Scenario, prediction: Prediction, statuses: Statuses): string[] {
  if (prediction.kind === "read-only") return [];
  const contexts = new RepoContexts(runtime, cwd, () => ({ session: undefined }));
  return effectsByRepo(prediction, contexts, statuses).map(({ context }) => context.scope.commonDir);
}

function policiesFiredBy({ steps, effects }: Prediction, { policies }: Config): number[] {
  const acts = steps.map((step) => ({ step, effects: effects.filter((effect) => effect.step === step) }));
  return policies.flatMap((policy, index) => (acts.some((act) => checkPolicy(policy, act)) ? [index] : []));
}
