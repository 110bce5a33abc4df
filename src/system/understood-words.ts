// What may be kept of a command line. Any word can be a secret, so a word stays only if there is a reason to know it:
// `DB_PASS=x mysql -px shop < dump.sql` becomes `mysql -p… … < dump.sql`. Each word is judged alone, so a line that is
// split wrongly, or was cut short, loses words and reveals none.
import { printable } from "./text.ts";

const LEFT_OUT = "…";
const LONGEST_LINE = 20_000;
const MOST_WORDS = 200;

const wordSet = (words: string): ReadonlySet<string> => new Set(words.split(/\s+/));

/** No secret is attached to a bundle of their short options, such as `-rf`. */
const TAKE_BUNDLES = wordSet("git rm mv cp ln ls mkdir sed perl tar rsync grep xargs sh bash zsh set");

const SHELL_WORDS = wordSet(`if then else elif fi for in while until do done case esac sudo env time timeout nice nohup
  cd cotenant -delete -exec -name -type -Recurse -Force . .. - -- {} 2>&1`);

/** They count only straight after another word that was kept, where a program has its verb. */
const VERBS = wordSet(`add apply branch build check checkout cherry-pick ci clean clone commit compose config deploy dev
  diff down drop exec fetch fix fmt format generate init install lint list log login merge migrate move new pop prune pull
  push rebase remove reset restore retire revert run show start stash status switch sync tag test undo up update worktree`);

/** What follows these is the name of a script or a task. */
const BEFORE_TASK = /(?:^| )(?:(?:npm|pnpm|yarn|bun|uv|poetry) run|npx|make|just|python3? -m)$/;
const BEFORE_LINE = /(?:^| )(?:ba|z)?sh -l?c$/;

const HERE_DOCUMENT = /(?<!<)<<(?!<)-?\s*["'\\]?(\w+)["']?([^\n]*)\n(?:[\s\S]*?\n)??\t*\1(?=\n|$)/g;
const TOKEN = /2>&1|&&|\|\||\d?>>?|<+|[|;&\n]|(?:\\[\s\S]|'[^']*'?|"(?:\\[\s\S]|[^"\\])*"?|[^\s|;&<>'"\\])+/g;
const OPERATOR = /^(?:&&|\|\||\d?>>?|<+|[|;&])$/;
const SEPARATOR = /^[|;&]+$/;

const unquoted = (token: string): string => token.replace(/^[({]+(?=[\w./])|(?<=[\w./'"])\)+$|["']/g, "");

/** `isKnown` vouches for more words: the programs, paths and refs that the caller has found in the line. */
export function understoodWords(line: string, isKnown: (word: string) => boolean = () => false): string {
  const text = line.slice(0, LONGEST_LINE).replace(HERE_DOCUMENT, `<< ${LEFT_OUT}$2`).replaceAll("\\\n", " ");
  const kept: string[] = [];
  let takesBundles = false;
  for (const written of text.trim().match(TOKEN)?.slice(0, MOST_WORDS) ?? []) {
    const token = written === "\n" ? ";" : written;
    const last = kept.at(-1);
    const startsCommand = last === undefined || SEPARATOR.test(last);
    if (startsCommand && (/^\w+=/.test(token) || token === ";")) continue;
    const word = unquoted(token);
    const isWhole =
      OPERATOR.test(token) ||
      /^"?\$[A-Z_]+"?$|^\*$|^[\w./-]*\*+(?:\.\w{1,5}|\/[\w./*-]*)$/.test(token) ||
      SHELL_WORDS.has(word) ||
      TAKE_BUNDLES.has(word) ||
      (last === undefined && /^[\w./+-]+$/.test(word)) ||
      (VERBS.has(word) && /^[\w./]/.test(last ?? "")) ||
      (BEFORE_TASK.test(kept.slice(-2).join(" ")) && /^\w[\w:.-]*$/.test(word)) ||
      isKnown(word);
    const next = isWhole
      ? token
      : BEFORE_LINE.test(kept.slice(-2).join(" ")) && /^["']/.test(token)
        ? `'${understoodWords(token.replace(/^["']|["']$/g, ""), isKnown)}'`
        : optionIn(token, takesBundles);
    takesBundles = TAKE_BUNDLES.has(word) || (takesBundles && !SEPARATOR.test(token));
    if (next !== LEFT_OUT || last !== LEFT_OUT) kept.push(next);
  }
  return printable(kept.join(" ").replaceAll(" ;", ";"), 200).replaceAll("`", "'");
}

/** An option's name, without a value that is attached to it. */
function optionIn(token: string, takesBundles: boolean): string {
  if (takesBundles && /^-[A-Za-z]{1,4}$/.test(token)) return token;
  const name = /^--[a-z][a-z-]*(?:=|$)|^-[A-Za-z]/.exec(token)?.[0] ?? "";
  return name === token ? token : name + LEFT_OUT;
}
