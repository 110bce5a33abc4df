// Python and Node, where the script stands in the command.
import { sketchOf, type Word, wordsOf } from "../shell/words.ts";
import { isKnownProgram } from "./known/match.ts";
import type { Program, Run, RunResult } from "./run.ts";

interface Language {
  /** Each match's first group is a list of modules. */
  readonly imports: RegExp;
  /** Modules that change no file, except through a word of `acts`. */
  readonly harmless: RegExp;
  /** Words that write, start a program or load code by a computed name. */
  readonly acts: RegExp;
}

const PYTHON: Language = {
  imports: /(?:^|[;:])\s*(?:from\s+([\w.]+)\s+import|import\s+([\w., \t]+))/gm,
  harmless:
    /^(json|sys|re|os|os\.path|pathlib|glob|math|time|datetime|collections|itertools|functools|statistics|string|textwrap|pprint|base64|binascii|hashlib|struct|uuid|random|secrets|csv|ast|difflib|unicodedata|html|yaml|tomllib|urllib\.parse|platform)$/,
  acts: /(?<!std(out|err)\.)\bwrite|\b(remove\w*|unlink|rename\w*|rmdir|mkdir|makedirs|touch|truncate|chmod|\w*link(_to)?|system|popen|spawn\w*|exec\w*|eval|__import__|getattr|copy(_into)?|move(_into)?)\(|\b(os|Path\(.*\))\.(replace|open)\(|\bopen\(.*(["'][rbt]*[wax+][bt+]*["']|mode)|from os import/,
};

const NODE: Language = {
  imports: /\b(?:require\s*\(|import\s*\(|from(?=\s*["'])|import(?=\s*["']))\s*["'`]?([^"'`)\s]*)/g,
  harmless: /^((node:)?(fs|fs\/promises|path|os|url|util|crypto|assert|buffer|zlib|readline)|.*\.json)$/,
  acts: /(?<!std(out|err)\.)\bwrite|\b(append\w*|rm|rmdir|unlink|rename|mkdir|mkdtemp|copyFile|cp|\w*truncate|chmod|\w*link|open|createWriteStream|createRequire|getBuiltinModule|eval|Function)(Sync)?\b|\b(Bun|Deno)\b/,
};

/**
 * A script that shows no way to write claims nothing. It is bounded and not read-only, since words are weak evidence.
 * Any other is opaque, and owns its changes to the files that it names.
 */
function runInline(run: Run, script: Word | undefined, { imports, harmless, acts }: Language): RunResult {
  const text = script?.known ? script.text : undefined;
  if (text === undefined || acts.test(text)) return run.opaque();
  const modules = [...text.matchAll(imports)].flatMap((match) => (match[1] ?? match[2] ?? "").split(","));
  return modules.every((name) => harmless.test(name.trim().split(" ")[0] ?? "")) ? run.bounded() : run.opaque();
}

const fedScript = ({ command }: Run, [first]: readonly Word[]): Word | undefined =>
  !first || first.text === "-" ? command.stdin : undefined;

export const python: Program = (run) => {
  const { args } = run.command;
  // What follows a module's name is the module's own.
  const at = args.findIndex(({ text }) => text === "-m");
  const [module, ...rest] =
    at >= 0 && args.slice(0, at).every(({ text }) => /^-[^c]/.test(text)) ? args.slice(at + 1) : [];
  if (module?.text === "json.tool" && rest.filter(({ text }) => !/^(-|\d+$)/.test(text)).length < 2) return {};
  if (module) return isKnownProgram(sketchOf(module)) ? run.launch([...wordsOf(module.text), ...rest]) : run.opaque();
  const options = run.options("c= W= X=", { stopAtOperand: true });
  if (args.length === 1 && options.has("V")) return {};
  return runInline(run, options.value("c") ?? fedScript(run, options.operands), PYTHON);
};

/** For `node`, and for `bun` with a script in the command. */
export const inlineNode: Program = (run) => {
  const options = run.options("e,eval= p,print c,check test r,require= import= input-type=", { stopAtOperand: true });
  const printed = options.has("print") ? options.operands[0] : undefined;
  if (options.has("test"))
    return run.bounded({ writes: [{ path: run.command.cwd ?? "", globs: ["*.snapshot"] }], fixes: [] });
  if (options.has("check")) return {};
  if (options.has("require", "import")) return run.opaque();
  return runInline(run, options.value("eval") ?? printed ?? fedScript(run, options.operands), NODE);
};
