// just: each recipe after its dependencies. Of expressions, strings, variables, `+`, `/` and backticks are followed.
import path from "node:path";
import { cached } from "../../../system/collections.ts";
import { orUndefined } from "../../../system/errors.ts";
import { quoted } from "../../../system/text.ts";
import type { Program, Run } from "../../programs/run.ts";
import { shellOf } from "../../programs/script-file.ts";
import type { Args } from "../../shell/options.ts";
import { HOLE, isKnown, sketchOf, wordOf, wordsOf } from "../../shell/words.ts";
import { nearestFile, Tasks, withinLimits } from "../tasks.ts";
import {
  type Dependency,
  type Expression,
  type Justfile,
  type Place,
  type Recipe,
  readJustfile,
  STRING,
} from "./justfile.ts";

const OPTIONS =
  "f,justfile= d,working-directory= q,quiet v,verbose yes unstable no-deps color= l,list s,show= n,dry-run";
const FOLLOWED = ["justfile", "working-directory", "quiet", "verbose", "yes", "unstable", "no-deps", "color"];
const TOKEN = new RegExp(String.raw`${STRING}|#.*|[\w-]+\((?:${STRING}|[\s,])*\)|[\w-]+|\S`, "g");

export const just: Program = (run) => {
  const options = run.options(OPTIONS, { stopAtOperand: true, wholeNames: true });
  if (options.has("list", "show", "summary", "dump", "dry-run")) return {};
  const { cwd } = run.command;
  const named = options.value("justfile");
  const file = named ? run.pathOf(named) : cwd && nearestFile(run, cwd, ["justfile", "Justfile", ".justfile"]);
  if (!file || !options.only(...FOLLOWED)) return run.opaque();
  return withinLimits(run, () => new Just(run, options, file).follow().result);
};

type Values = ReadonlyMap<string, string>;

class Just {
  private readonly tasks: Tasks;
  private readonly justfile: Justfile = {
    settings: new Map(),
    variables: new Map(),
    aliases: new Map(),
    recipes: new Map(),
  };
  private readonly values = new Map<string, string>();
  private cwd: string;

  constructor(
    private readonly run: Run,
    private readonly options: Args,
    private readonly file: string,
  ) {
    this.tasks = new Tasks(run);
    const given = options.value("working-directory");
    this.cwd = given ? (run.pathOf(given) ?? HOLE) : path.dirname(file);
  }

  follow(): Tasks {
    const { settings, variables, recipes } = this.justfile;
    this.read(this.file, false);
    this.cwd = this.folder(settings.get("working-directory"));
    const words = this.options.operands.map(sketchOf);
    while (/^[\w-]+=/.test(words[0] ?? "")) {
      const [name = "", value = ""] = words.shift()?.split(/=(.*)/s) ?? [];
      this.values.set(name, value);
    }
    // just works out every variable before it runs anything.
    for (const name of variables.keys()) this.variable(name);
    if (words.length === 0) {
      const own = [...recipes.values()].filter(({ file }) => file === this.file);
      words.push((own.find(({ attributes }) => /[[,]\s*default\b/.test(attributes)) ?? own[0])?.name ?? HOLE);
    }
    for (let name = words.shift(); name !== undefined; name = words.shift()) {
      const parameters = this.recipe(name)?.parameters;
      this.runRecipe(
        name,
        words.splice(0, !parameters || parameters.at(-1)?.takesRest ? words.length : parameters.length),
      );
    }
    return this.tasks;
  }

  private read(file: string, isOptional: boolean): void {
    if (!this.tasks.begins(file) || (isOptional && !this.run.disk.kindOf(file))) return;
    const text = this.run.readScript(file);
    if (text === undefined) this.tasks.opaque();
    else
      readJustfile(file, text, this.justfile, (name, optional) =>
        this.read(path.resolve(path.dirname(file), name), optional),
      );
  }

  private recipe(name: string): Recipe | undefined {
    return this.justfile.recipes.get(this.justfile.aliases.get(name) ?? name);
  }

  private isOn(setting: string): boolean {
    return (this.justfile.settings.get(setting) ?? "false") !== "false";
  }

  private get hasDotenv(): boolean {
    return ["load", "filename", "path", "required"].some((end) => this.isOn(`dotenv-${end}`));
  }

  private folder(literal: string | undefined): string {
    const name = literal === undefined ? "." : stringOf(literal);
    return isKnown(this.cwd + name) ? path.resolve(this.cwd, name) : HOLE;
  }

  private variable(name: string): string {
    const expression = this.justfile.variables.get(name);
    if (!expression) return this.values.get(name) ?? HOLE;
    return cached(this.values, name, () => {
      // A variable that depends on itself stays unknown.
      this.values.set(name, HOLE);
      return this.evaluate(expression, new Map());
    });
  }

  private evaluate({ text, ...place }: Expression, own: Values): string {
    const tokens = (text.match(TOKEN) ?? []).filter(
      (token) => !token.startsWith("#") && token !== "(" && token !== ")",
    );
    const isPlain =
      !/\w\((?!\s*["')])|"""|'''|```/.test(text) &&
      tokens.every((token, at) => /^[+/]$/.test(token) === (at % 2 === 1));
    if (!isPlain) return /`|\bshell\(/.test(text) ? this.tasks.opaque() : HOLE;
    return tokens.map((token) => this.valueOf(token, own, place)).join("");
  }

  private valueOf(token: string, own: Values, { file, line }: Place): string {
    if (token === "+" || token === "/") return token === "/" ? token : "";
    if (token.startsWith("`"))
      return this.tasks.output({ file, text: token.slice(1, -1), lineOf: () => line }, { cwd: this.cwd });
    if (/^["']/.test(token)) return stringOf(token);
    const [, called, rest = ""] = /^([\w-]+)\((.*)\)$/s.exec(token) ?? [];
    const [name = "", fallback = HOLE] = (rest.match(new RegExp(STRING, "g")) ?? []).map(stringOf);
    if (!called) return own.get(token) ?? this.variable(token);
    if (/^justfile_dir(ectory)?$/.test(called)) return path.dirname(this.file);
    if (/^invocation_dir(ectory)?$/.test(called)) return this.run.command.cwd ?? HOLE;
    if (called === "just_executable") return "just";
    if (/^env(_var(_or_default)?)?$/.test(called) && !this.hasDotenv) return this.run.variable(name) ?? fallback;
    return called === "shell" || rest.includes("`") ? this.tasks.opaque() : HOLE;
  }

  private runRecipe(name: string, args: readonly string[]): void {
    const recipe = this.recipe(name);
    if (!recipe) this.tasks.opaque();
    if (!recipe || !this.tasks.begins(JSON.stringify([recipe.name, args]))) return;
    const own = new Map<string, string>();
    const evaluate = (text: string): string => this.evaluate({ file: recipe.file, line: recipe.line, text }, own);
    for (const [at, { name: parameter, takesRest, fallback }] of recipe.parameters.entries()) {
      const given = args.slice(at, takesRest ? undefined : at + 1);
      own.set(parameter, given.length > 0 ? given.join(" ") : fallback ? evaluate(fallback) : HOLE);
    }
    const runAll = (dependencies: readonly Dependency[]): void => {
      if (!this.options.has("no-deps"))
        for (const each of dependencies) this.runRecipe(each.name, each.args.map(evaluate));
    };
    runAll(recipe.before);
    const body = recipe.body.map((line) =>
      line.replace(/\{\{\{\{|\{\{(.*?)\}\}/g, (_, inner) => (inner ? evaluate(inner) : "{{")),
    );
    this.runBody(recipe, body, own, args);
    runAll(recipe.after);
  }

  private runBody(recipe: Recipe, body: readonly string[], own: Values, args: readonly string[]): void {
    const { file, name, attributes, parameters } = recipe;
    const { settings, variables } = this.justfile;
    const exported = [...[...variables].map(([each, { isExported }]) => ({ name: each, isExported })), ...parameters]
      .filter(({ isExported }) => isExported || this.isOn("export"))
      .map(({ name: each }): [string, string] => [each, own.get(each) ?? this.variable(each)]);
    const folder = /working-directory\s*[(:]\s*("[^"]*"|'[^']*')/.exec(attributes)?.[1];
    const isPositional = this.isOn("positional-arguments") || attributes.includes("positional-arguments");
    const options = {
      cwd: attributes.includes("no-cd") ? (this.run.command.cwd ?? HOLE) : this.folder(folder),
      env: exported,
      args: isPositional ? [wordOf(name), ...wordsOf(...args)] : [],
    };
    const scriptAt = (start: number, text: string): Parameters<Tasks["command"]>[0] => ({
      ...{ file, text, task: `recipe ${quoted(name)}`, hasUnknownVariables: this.hasDotenv },
      lineOf: (index) => recipe.line + 1 + start + index,
    });
    if (body[0]?.startsWith("#!") || /[[,]\s*script\b/.test(attributes)) {
      const shell = body[0]?.startsWith("#!") ? shellOf(body[0]) : undefined;
      if (shell) this.tasks.command(scriptAt(0, body.join("\n")), { ...options, shell: [...shell, "-c"] });
      else this.tasks.opaque();
      return;
    }
    const shell = settings.get("shell")?.match(new RegExp(STRING, "g"))?.map(stringOf);
    for (let start = 0, end = 1; start < body.length; start = end++) {
      while (body[end - 1]?.endsWith("\\") && end < body.length) end++;
      const [, marks = "", text = ""] = /^([@-]*)(.*)$/s.exec(body.slice(start, end).join("\n")) ?? [];
      if (text.trim()) this.tasks.command(scriptAt(start, text), { ...options, shell, mayFail: marks.includes("-") });
    }
  }
}

const stringOf = (literal: string): string =>
  /^'[^']*'$/.test(literal)
    ? literal.slice(1, -1)
    : literal.startsWith('"')
      ? (orUndefined(() => JSON.parse(literal)) ?? HOLE)
      : HOLE;
