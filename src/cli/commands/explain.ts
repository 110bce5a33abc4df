import { explain } from "../../features/explain/explain.ts";
import type { EffectReport, Explanation } from "../../features/explain/explanation.ts";
import type { Call } from "../../predict/call.ts";
import { groupBy, unique } from "../../system/collections.ts";
import { UserError } from "../../system/errors.ts";
import { listed, printable, shellLine, shown } from "../../system/text.ts";
import { CliCommand, type Flags } from "../command.ts";
import { inScope } from "../context.ts";
import { paint, print, printJson, table } from "../output.ts";

interface Options extends Flags {
  readonly powershell?: boolean;
  readonly edit?: string;
}

const KINDS: Readonly<Record<Explanation["kind"], string>> = {
  "read-only": "It only reads.",
  understood: "Its effects can be worked out.",
  bounded: "It runs a program that keeps to known paths. The tree is saved before and checked after.",
  opaque: "It runs a program whose effects cannot be foreseen, so the tree is saved before and checked after.",
};

const COLOURS = { allow: "green", warn: "yellow", ask: "yellow", block: "red" } as const;

export const explainCommand = new CliCommand("explain")
  .summary("say what the guard would do with a command, and why")
  .description(
    "Gives the verdict on a command and its reasons, and runs and changes nothing. From your own terminal it judges as for a session that has just arrived. Exits 1 if the command would be stopped.",
  )
  .argument("[command...]", "the command line: in quotes, or after --")
  .allowUnknownOption()
  .option("--edit <path>", "judge an edit of this file instead")
  .option("--powershell", "read the command as PowerShell")
  .flags("json", "as")
  .examples("cotenant explain 'git reset --hard'", "cotenant explain --as fix-login -- git clean -fd")
  .action((words: string[], options: Options) => {
    const call = callOf(words, options);
    const { scope, caller } = inScope(options);
    const explanation = explain(call, scope.runtime, caller?.id);
    if (explanation.level === "block" || explanation.level === "ask") process.exitCode = 1;
    if (options.json) printJson(explanation);
    else show(explanation);
  });

function callOf(words: readonly string[], { edit, powershell }: Options): Call {
  if (edit !== undefined && words.length > 0)
    throw new UserError("`explain` takes a command or --edit, not both", "Ask about each by itself.");
  if (edit !== undefined) return { kind: "edit", edits: [{ type: "change", path: edit }] };
  const stray = /^-|\s/.test(words[0] ?? "") ? words.find((word) => word.startsWith("-")) : undefined;
  if (stray) throw new UserError(`unknown option ${shown(stray)}`, "Add --help to see how it is used.");
  const command = words.length === 1 ? words[0] : shellLine(words);
  if (!command?.trim())
    throw new UserError("`explain` needs a command", "For example: cotenant explain 'git reset --hard'");
  return { kind: "shell", command, dialect: powershell ? "powershell" : "bash" };
}

function show({ level, kind, effects, message }: Explanation): void {
  print(`${paint(COLOURS[level], level)}: ${KINDS[kind]}`);
  for (const [command, own] of groupBy(effects, (effect) => effect.command)) {
    const groups = groupBy(own, (effect) => (effect.how ? `${effect.kind} (${effect.how})` : effect.kind));
    const rows = [...groups].map(([name, same]) => [name, listed(unique(same.flatMap(subjectsOf)))]);
    print(`\n${paint("bold", command)}\n${table(rows, "  ")}`);
  }
  if (message) print(`\n${message}`);
}

const subjectsOf = ({ paths, detail }: EffectReport): string[] =>
  paths.length > 0 ? paths.map((file) => shown(file) + (detail ? ` (${detail})` : "")) : [printable(detail ?? "")];
