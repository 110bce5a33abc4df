// The shell passes the words typed so far to a hidden command, so completion always fits the installed version.
import { Argument, type Command as Commander } from "commander";
import { Sessions } from "../../sessions/registry.ts";
import { scopeAt } from "../../store/repository.ts";
import { CliCommand } from "../command.ts";
import { commandRuntime } from "../context.ts";
import { print } from "../output.ts";

const SCRIPTS: Readonly<Record<string, string>> = {
  bash: `_cotenant() {
  local IFS=$'\\n'
  COMPREPLY=($(cotenant complete-word -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _cotenant cotenant`,
  zsh: `_cotenant() {
  local -a found=(\${(f)"$(cotenant complete-word -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
compdef _cotenant cotenant`,
  fish: `complete -c cotenant -a '(cotenant complete-word -- (commandline -opc)[2..] (commandline -ct | string collect -a) 2>/dev/null)'`,
  powershell: `Register-ArgumentCompleter -Native -CommandName cotenant -ScriptBlock {
  param($word, $ast)
  $typed = @($ast.CommandElements | Select-Object -Skip 1 | ForEach-Object { "$_" })
  if ($word) { cotenant complete-word '--' @typed } else { cotenant complete-word --next '--' @typed }
}`,
};

export const completionCommand = new CliCommand("completion")
  .summary("print a script for tab completion")
  .description(
    "Prints a script that completes commands, options and session names. Load it from your shell's start-up file.",
  )
  .addArgument(new Argument("<shell>").choices(Object.keys(SCRIPTS)))
  .examples('eval "$(cotenant completion bash)"', "cotenant completion fish | source")
  .action((shell: string) => print(SCRIPTS[shell]));

export const completeWordCommand = new CliCommand("complete-word")
  .argument("[words...]")
  .option("--next", "the word to complete is not begun; some shells drop an empty argument")
  .action((words: string[], { next }: { next?: boolean }, command) => {
    const [typed, begun] = next ? [words, ""] : [words.slice(0, -1), words.at(-1) ?? ""];
    for (const word of candidates(command.parent ?? command, typed, begun)) if (word.startsWith(begun)) print(word);
  });

function candidates(program: Commander, typed: readonly string[], begun: string): string[] {
  const command = typed.reduce<Commander>(
    (found, word) => found.commands.find((child) => child.name() === word) ?? found,
    program,
  );
  const help = command.createHelp();
  const valued = command.options.find(({ long, short, required }) => required && [long, short].includes(typed.at(-1)));
  if (valued) return valued.argChoices ?? (valued.flags.includes("<session") ? sessionNames() : []);
  if (begun.startsWith("-")) return help.visibleOptions(command).flatMap(({ long }) => long ?? []);
  if (command.commands.length > 0) return help.visibleCommands(command).map((child) => child.name());
  const [first] = command.registeredArguments;
  return (
    first?.argChoices ?? (first?.name().includes("session") && typed.at(-1) === command.name() ? sessionNames() : [])
  );
}

/** Only names that a shell takes as plain words. */
function sessionNames(): string[] {
  const scope = scopeAt(commandRuntime());
  return (scope ? new Sessions(scope).present() : []).map(({ name }) => name).filter((name) => /^[\w./-]+$/.test(name));
}
