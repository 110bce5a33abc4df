import type { GitSetting } from "../../system/git/settings.ts";
import { nearest, shellWord } from "../../system/text.ts";
import type { Outcome } from "../shell/types.ts";
import { type Word, wordOf } from "../shell/words.ts";
import type { Setup } from "./setup.ts";

/** Aliases by lower-case name. An alias that the line sets to an unknown value maps to undefined. */
export function aliasesIn(settings: readonly GitSetting[]): Map<string, string | undefined> {
  const aliases = settings.filter(({ key }) => key.startsWith("alias."));
  return new Map(
    aliases.map(({ key, value }) => [key.replace(/^alias\.\.?|(?<=\..+)\.command$/g, "").toLowerCase(), value]),
  );
}

/** Splits an alias as git does: quotes and backslashes count, and nothing is expanded. */
export function aliasWords(text: string): Word[] {
  const words = text.match(/(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\])+/gs) ?? [];
  const unquoted = (word: string): string =>
    word.replace(
      /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/gs,
      (_, single, double, plain) => single ?? double?.replace(/\\(.)/gs, "$1") ?? plain,
    );
  return words.map((word) => wordOf(unquoted(word)));
}

/** The command that `help.autocorrect` would run for a mistyped name. */
export function corrected(
  name: string,
  settings: readonly GitSetting[],
  commands: readonly string[],
): string | undefined {
  const mode = settings.findLast(({ key }) => key === "help.autocorrect")?.value ?? "0";
  return /^(0|false|off|no|show|never|prompt|)$/i.test(mode) ? undefined : nearest(name, commands);
}

/** Predicts a line that git hands to `sh`, with `args` after it, as for a `!` alias. */
export function runInShell(
  setup: Setup,
  script: string,
  args: readonly Word[],
  cwd: string | undefined,
  variables: Readonly<Record<string, string>> = {},
): Outcome {
  const env = new Map(setup.env);
  for (const [name, value] of Object.entries(variables)) env.set(name, wordOf(value));
  env.set("GIT_CONFIG_COUNT", wordOf(String(setup.overrides.length)));
  setup.overrides.forEach(({ key, value }, index) => {
    env.set(`GIT_CONFIG_KEY_${index}`, wordOf(key));
    env.set(`GIT_CONFIG_VALUE_${index}`, value === undefined ? { text: key, known: false } : wordOf(value));
  });
  // Arguments are passed in variables, since an unknown word cannot be written into the line.
  const passed = args.map((word, index) => {
    env.set(`GIT_ARGUMENT_${index}`, word);
    return `"$GIT_ARGUMENT_${index}"`;
  });
  const line = args.length === 0 ? script : `sh -c ${shellWord(`${script} "$@"`)} git ${passed.join(" ")}`;
  return setup.world.runLine?.(line, cwd, env) ?? {};
}
