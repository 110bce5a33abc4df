import { commandOf, programName } from "../scope.ts";
import { asScript, scriptNamed } from "../scripts.ts";
import { ending } from "../state.ts";
import { HOLE, sketchOf } from "../words.ts";
import { inFolder, inNewShell, joined, type Wrapper } from "./wrapper.ts";

export const posixShell: Wrapper = (invocation) => {
  const { name, state, scope } = invocation;
  const args = [...invocation.args];
  const options = programName(name) === "zsh" ? ["zsh"] : [];
  let flags = "";
  while (/^[-+]/.test(args[0]?.text ?? "")) {
    const flag = args.shift()?.text ?? "";
    if (flag === "--" || flag === "-") break;
    if (flag === "--version" || flag === "--help") return ending(state, true);
    if (/^-\w+$/.test(flag)) flags += flag;
    const value = /^[-+]\w*[oO]$|^--(rcfile|init-file)$/.test(flag) ? args.shift() : undefined;
    if (value && flag.startsWith("-")) options.push(value.text);
  }
  if (flags.includes("n")) return ending(state, undefined);
  if (flags.includes("e")) options.push("errexit");
  if (flags.includes("C")) options.push("noclobber");
  const [first, ...rest] = args;
  if (flags.includes("c")) return inNewShell(first ? sketchOf(first) : "", invocation, { args: rest, options });
  if (first && !flags.includes("s") && first.text !== "/dev/stdin") {
    const piped = scope.line.pipes.get(first.text);
    if (piped !== undefined) return inNewShell(piped, invocation, { args, options });
    const script = scriptNamed(first, invocation);
    if (script) scope.line.host.mention(commandOf(invocation));
    return script && asScript(script, invocation, (inner) => inNewShell(script.text, inner, { args, options }));
  }
  const source = `${scope.stdin?.source} | ${invocation.source}`;
  const unfed = { ...invocation, source, scope: { ...scope, stdin: undefined } };
  return scope.stdin && inNewShell(scope.stdin.rest, unfed, { args: [name, ...args], options });
};

export const powerShell: Wrapper = (invocation) => {
  const { state, scope } = invocation;
  const args = [...invocation.args];
  const run = (text: string): ReturnType<Wrapper> => inNewShell(text, invocation, { dialect: "powershell" });
  while (/^[-/]\w/.test(args[0]?.text ?? "")) {
    const flag = (args.shift()?.text ?? "").slice(1).toLowerCase();
    if ("command".startsWith(flag)) return run(args[0]?.text === "-" ? (scope.stdin?.rest ?? HOLE) : joined(args));
    if ("file".startsWith(flag)) return undefined;
    if (flag === "ec" || "encodedcommand".startsWith(flag)) {
      return run(args[0]?.known ? Buffer.from(args[0].text, "base64").toString("utf16le") : HOLE);
    }
    if (/^(wd$|wo)/.test(flag)) inFolder(args.shift(), state, scope);
    else if (/^(ex|ep$|w|o|inp|if$|v|conf|set)/.test(flag)) args.shift();
  }
  if (args.length === 0) return scope.stdin && run(scope.stdin.rest);
  return programName(invocation.name) === "powershell" ? run(joined(args)) : undefined;
};

/** cmd's file commands, as the PowerShell that does the same. */
const CMD_VERBS: readonly (readonly [RegExp, string])[] = [
  [/^(del|erase)$/i, "Remove-Item -Force"],
  [/^(rd|rmdir)$/i, "Remove-Item"],
  [/^(cd|chdir)$/i, "Set-Location"],
  [/^move$/i, "Move-Item -Force"],
  [/^x?copy$/i, "Copy-Item"],
];

export const cmd: Wrapper = (invocation) => {
  const start = invocation.args.findIndex(({ text }) => /^\/\/?[ck]$/i.test(text));
  if (start < 0) return undefined;
  const words = invocation.args.slice(start + 1).map(sketchOf);
  const line = words.map((word) => (words.length > 1 && /\s/.test(word) ? `"${word}"` : word)).join(" ");
  const parts = line.replace(/%(\w+)%/g, "$${env:$1}").match(/(?:"[^"]*"|>&|[^&|])+|&&|\|\||[&|]/g) ?? [];
  const translated = parts.map((part) => (part === "&" ? ";" : asPowerShell(part)));
  return inNewShell(translated.join(" "), invocation, { dialect: "powershell" });
};

function asPowerShell(command: string): string {
  const [verb = "", ...args] = command.match(/(?:"[^"]*"|\S)+/g) ?? [];
  const cmdlet = CMD_VERBS.find(([pattern]) => pattern.test(verb))?.[1];
  if (!cmdlet) return command;
  const isSwitch = (arg: string): boolean => /^(\/\/?[a-z-](:\w+)?)+$/i.test(arg);
  const deep = args.some((arg) => isSwitch(arg) && /\/[se]/i.test(arg));
  const operands = args.filter((arg) => !isSwitch(arg));
  const separator = cmdlet.startsWith("Remove") ? "," : " ";
  // `del /s NAME` looks for the name in every folder.
  if (deep && cmdlet === "Remove-Item -Force") return `Get-ChildItem -Recurse -File ${operands.join()} | ${cmdlet}`;
  return `${cmdlet} ${deep ? "-Recurse " : ""}${operands.join(separator)}`;
}
