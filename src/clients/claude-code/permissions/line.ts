// A command line as Claude Code takes it apart. Unlike the guard, it expands nothing and does not look into `sh -c`.
import path from "node:path";
import { parseBash, type SimpleCommand } from "../../../predict/shell/bash/syntax.ts";

export interface LinePart {
  /** With variables and wrappers in front, without redirects. */
  readonly words: readonly string[];
  /** The same as written, with their quotes. */
  readonly written: readonly string[];
  /** The files that its output goes to. */
  readonly targets: readonly string[];
}

/** Every simple command, those in substitutions too. */
export const partsOf = (line: string): LinePart[] => commandsIn(parseBash(line)).map(partOf);

function commandsIn(node: unknown): SimpleCommand[] {
  if (typeof node !== "object" || node === null) return [];
  const { type, parts, script } = node as { type?: string; parts?: unknown; script?: unknown };
  // The parser works these two out on demand, so they are not among a node's own values.
  const inner = [...new Set([...Object.values(node), parts, script])].flatMap(commandsIn);
  return type === "Command" ? [node as SimpleCommand, ...inner] : inner;
}

function partOf({ prefix, name, args, redirects }: SimpleCommand): LinePart {
  const all = [...prefix.filter((item) => item.type === "Assignment"), ...(name ? [name] : []), ...args];
  return {
    words: all.map((word) => (word.type === "Word" ? word.value : word.text)),
    written: all.map(({ text }) => text),
    targets: redirects
      .flatMap((each) =>
        each.type === "Redirect" && /^&?>[>|]?$/.test(each.operator) ? (each.target?.value ?? []) : [],
      )
      .filter((target) => target !== "/dev/null"),
  };
}

/** An `allow` rule sees through these, which change nothing about what runs. */
const HARMLESS_WRAPPER = /^(timeout|time|nice|nohup|stdbuf|command|builtin)$/;
const ANY_WRAPPER = /^(timeout|time|nice|nohup|stdbuf|command|builtin|env|sudo|xargs|\w+=.*)$/s;

/** The texts that a rule is matched against. A deny or ask rule is matched against more of them. */
export function spellingsOf({ words, written }: LinePart, restricts: boolean): string[] {
  const wrapper = restricts ? ANY_WRAPPER : HARMLESS_WRAPPER;
  const starts = [0];
  for (let at = 0; wrapper.test(words[at] ?? ""); starts.push(at)) {
    at++;
    while (/^(-|\d)/.test(words[at] ?? "")) at++;
  }
  return starts.flatMap((start) => {
    const [program = "", ...rest] = words.slice(start);
    const byName = restricts ? [[path.posix.basename(program), ...rest]] : [];
    return [written.slice(start), words.slice(start), ...byName].map((spelling) => spelling.join(" "));
  });
}
