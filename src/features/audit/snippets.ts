// The shell code in a file: all of a script, the blocks of a Markdown file, the commands in settings.
import path from "node:path";
import { jsonc, lineAt } from "../../config/jsonc.ts";
import type { Dialect } from "../../predict/call.ts";

export interface Snippet {
  readonly code: string;
  /** The line on which it starts. */
  readonly line: number;
  readonly dialect?: Dialect;
  /** It is one line of the file, whatever newlines it holds. */
  readonly oneLine?: boolean;
  /** The text may be no shell code at all, so a failure to parse it is not reported as unchecked. */
  readonly guessed?: boolean;
  /** It starts in the folder where the snippet before it ended, as an agent's next call does. */
  readonly follows?: boolean;
}

const SHELL_BLOCK = /^(|(ba|z|k|da)?sh|shell(-?script|-?session)?|console|terminal|!)$/i;
const FENCE = /^([\s>]*(?:[-*+] +|\d+[.)] +)?)(`{3,}|~{3,})\s*([\w!+-]*)[^`]*$/;
const FORBIDS = /\b(never|not|don't|avoid|no|without|instead of|wrong|bad|forbidden)\b|n[’']t\b|❌/i;
/** A command that the client runs, or that a sentence tells the agent to run. */
const INLINE =
  /!`([^`]+)`|(?<=^\s*(?:[-*+]|\d+[.)]) +|(?:\b(?:run|running|execute|use|using|then|with|via|and|do)|:) +)`((?:git|gh|cd|cotenant) [^`]+)`/gi;
/** A command line, or a list that starts with "git", handed to a function that starts processes. */
const STARTED =
  /(?:\b(?:exec\w*|spawn\w*|run|call|check_\w+|system|[Pp]open|sh)\(\s*|\$(?=`))(?:f?(["'`])(git [^\n]*?)\1|\[?\s*["']git["']\s*,\s*\[?([^\])]{0,400}))/g;

/** Undefined for a kind of file that holds no commands. `text` has LF line ends. */
export function snippetsOf(file: string, text: string): Snippet[] | undefined {
  const extension = path.extname(file).toLowerCase();
  const interpreter = /^#!.*/.exec(text)?.[0];
  if (/^\.(md[cx]?|markdown|toml)$/.test(extension)) return inMarkdown(text);
  if (/^\.jsonc?$/.test(extension)) return inSettings(text);
  if (extension === ".ps1") return [{ code: text, line: 1, dialect: "powershell" }];
  if (/^\.([cm]?[jt]s|py|rb)$/.test(extension) || /\b(node|python\d?|ruby|bun|deno)\b/.test(interpreter ?? ""))
    return inProgram(text);
  const isShell = interpreter ? /\b(ba|z|k|da)?sh\b/.test(interpreter) : /^\.(ba|z)?sh$/.test(extension);
  if (isShell) return [{ code: text, line: 1 }];
  // Husky's hooks have neither an extension nor a first line.
  return !interpreter && extension === "" && /hooks$|\.husky$/.test(path.dirname(file))
    ? [{ code: text, line: 1, guessed: true }]
    : undefined;
}

function inMarkdown(text: string): Snippet[] {
  const lines = text.split("\n");
  const snippets: Snippet[] = [];
  let lead = "";
  for (let index = 0; index < lines.length; index++) {
    const row = lines[index] ?? "";
    const [, indent = "", fence, language = ""] = FENCE.exec(row) ?? [];
    if (!fence) {
      snippets.push(...inSentence(row, index + 1));
      lead = row.trim() || lead;
      continue;
    }
    const length = lines.slice(index + 1).findIndex((next) => next.replace(/^[\s>]*/, "").startsWith(fence));
    const body = lines.slice(index + 1, length < 0 ? undefined : index + 1 + length);
    const dialect = /^(powershell|pwsh|ps1)$/i.test(language) ? "powershell" : "bash";
    const isWarning = /^\W*(never|do not|don't|avoid|wrong|bad)\b|❌/i.test(lead);
    if ((SHELL_BLOCK.test(language) || dialect === "powershell") && !isWarning) {
      const code = asTyped(body.map((next) => next.replace(new RegExp(`^[\\s>]{0,${indent.length}}`), "")));
      snippets.push({ code, line: index + 2, dialect, guessed: language === "", follows: true });
    }
    index += body.length + 1;
    lead = "";
  }
  return snippets;
}

function inSentence(row: string, line: number): Snippet[] {
  if (!row.includes("`")) return [];
  return [...row.matchAll(INLINE)]
    .filter((match) => match[1] || !FORBIDS.test(row.slice(0, match.index).split(/[.;] /).at(-1) ?? ""))
    .map(([, run, told]) => ({ code: asTyped([run ?? told ?? ""]), line, guessed: true, follows: true }));
}

/** Without prompts and their output, and with a variable for each `<placeholder>` or `{{placeholder}}`. */
function asTyped(lines: readonly string[]): string {
  const hasPrompts = lines.some((line) => line.startsWith("$ "));
  const withoutOutput = (line: string, index: number): string => {
    if (line.startsWith("$ ")) return line.slice(2);
    return lines[index - 1]?.endsWith("\\") ? line : "";
  };
  return (hasPrompts ? lines.map(withoutOutput) : lines)
    .join("\n")
    .replaceAll("\u00a0", " ")
    .replace(/(?<!<)<([a-z][\w/ .-]*\w|\w)>|\{\{ *([\w.-]+) *\}\}|(?<![$@^])\{([a-z][\w-]*)\}/gi, (_, ...names) =>
      variable(names.slice(0, 3).find(Boolean)),
    );
}

const variable = (name: string): string => `\${_${name.replace(/\W+/g, "_")}}`;

/** Hook commands, and a package's scripts. */
function inSettings(text: string): Snippet[] {
  const snippets: Snippet[] = [];
  jsonc().visit(text, {
    onLiteralValue(code, _offset, _length, row, _column, pathOf) {
      const keys = pathOf();
      const isHook = keys.includes("hooks") && ["command", "bash"].includes(String(keys.at(-1)));
      if (typeof code === "string" && (isHook || keys[0] === "scripts"))
        snippets.push({ code, line: row + 1, oneLine: true });
    },
  });
  return snippets;
}

/** Another language is not parsed. Only git commands that it spells out in full are found. */
function inProgram(text: string): Snippet[] {
  return [...text.matchAll(STARTED)].flatMap((match) => {
    const [whole, , command, list = ""] = match;
    const before = text.slice(text.lastIndexOf("\n", match.index) + 1, match.index);
    if (/^\s*(#|\/\/|\*)/.test(before)) return [];
    const words = list.split(",").flatMap((item) => (/^\s*$|^\s*\w+=/.test(item) ? [] : [argument(item)]));
    const rest = text.slice(match.index, match.index + whole.length + 200).split("\n")[0] ?? "";
    const folder = /\bcwd\s*[:=]\s*([^,})]+)/.exec(rest)?.[1];
    const git = command === undefined ? `git ${words.join(" ")}` : interpolated(command);
    const code = folder === undefined ? git : `(cd ${argument(folder)} && ${git})`;
    return [{ code, line: lineAt(text, match.index), guessed: true, oneLine: true }];
  });
}

const interpolated = (text: string): string => text.replace(/[$#]?\{([^{}]+)\}/g, (_, name) => variable(name));

function argument(expression: string): string {
  const literal = /^\s*f?(["'`])(.*)\1\s*$/s.exec(expression)?.[2];
  return `"${literal === undefined ? variable(expression.trim()) : interpolated(literal).replaceAll('"', "")}"`;
}
