// Makes a remedy's changes in a line of PowerShell. What it adds also runs in version 5, which has no `&&`.
import { splitAt, tokenize } from "../../predict/shell/powershell/tokens.ts";
import type { Command, Move } from "../../rules/advice/remedy.ts";
import { relativeTo } from "../../system/paths.ts";

const word = (text: string): string =>
  /^(--?)?[\w./:+][\w./:=+-]*$|^--$/.test(text) && !/^-\w.*[.:]/.test(text)
    ? text
    : `'${text.replace(/['‘’]/g, "$&$&")}'`;

function spelled({ argv: [program = "", ...args], folder }: Command): string {
  if (program === "rm") {
    const paths = args
      .filter((arg, index) => index > 0 && arg !== "--")
      .map((name) => word(folder ? `${folder}/${name}` : name));
    return `Remove-Item ${args[0] === "-rf" ? "-Recurse " : ""}-Force -LiteralPath ${paths.join(", ")}`;
  }
  const line = (...words: string[]): string => words.map(word).join(" ");
  if (folder === undefined) return line(program, ...args);
  return program === "git"
    ? line("git", "-C", folder, ...args)
    : `Push-Location ${word(folder)}; ${line(program, ...args)}; Pop-Location`;
}

/** Each runs only if the one before has worked. */
const chained = (commands: readonly string[]): string =>
  commands.reduceRight((rest, command) => `${command}; if ($?) { ${rest} }`);

/** `changes` are by the offsets of whole statements. Undefined where the result would not be one sound line. */
export function inPowerShell(
  line: string,
  changes: ReadonlyMap<number, readonly Command[]>,
  move: (Move & { readonly offset: number }) | undefined,
): string | undefined {
  const statements = splitAt(tokenize(line) ?? [], ";", "&&", "||").flatMap(({ after = "", tokens }) => {
    const [pos, end] = [tokens[0]?.pos, tokens.at(-1)?.end];
    if (pos === undefined) return [];
    const commands = changes.get(pos)?.map(spelled);
    const isPlain = !/^(if|try|while|for|do|switch|function)\b|^\$\w+\s*=/i.test(line.slice(pos));
    const text = commands ? (commands.length > 0 ? chained(commands) : "") : line.slice(pos, end);
    return { pos, after: after === "&&" || after === "||" ? ` ${after} ` : "; ", text, isSound: !commands || isPlain };
  });
  const isListed = (offset: number): boolean => statements.some(({ pos }) => pos === offset);
  const canJoin = statements.every(
    ({ text, isSound }, at) =>
      isSound && !/[\r\n]/.test(text) && !(text.includes("if ($?)") && statements[at + 1]?.after.match(/[&|]/)),
  );
  if (!canJoin || ![...changes.keys(), ...(move ? [move.offset] : [])].every(isListed)) return undefined;
  const joined = (some: typeof statements): string =>
    some
      .filter(({ text }) => text)
      .map(({ after, text }, at) => (at === 0 ? text : after + text))
      .join("");
  if (!move) return joined(statements) || undefined;
  const earlier = joined(statements.filter(({ pos }) => pos < move.offset));
  const rest = joined(statements.filter(({ pos }) => pos >= move.offset));
  // A path into the old tree would undo the move.
  if (rest.replaceAll("\\", "/").includes(move.from.replaceAll("\\", "/"))) return undefined;
  const folder = relativeTo(move.from, move.before.command?.typed?.cwd ?? move.from);
  const entering = `Set-Location -LiteralPath ${folder ? `(Join-Path $tree ${word(folder)})` : "$tree"}`;
  const moving = rest ? `$tree = ${spelled(move)}; if ($tree) { ${entering}; ${rest} }` : spelled(move);
  return [earlier, moving].filter(Boolean).join("; ");
}
