// make: each goal's prerequisites and then its recipe, unless the target is up to date. Pattern rules and make's own
// rules are not followed, so a target that may need one makes the run opaque.
import path from "node:path";
import { cached, unique } from "../../../system/collections.ts";
import { quoted } from "../../../system/text.ts";
import type { Program, Run } from "../../programs/run.ts";
import { type Answer, anyTrue } from "../../shell/answers.ts";
import { glob } from "../../shell/glob.ts";
import type { Args } from "../../shell/options.ts";
import { HOLE, isKnown, sketchOf, wordOf } from "../../shell/words.ts";
import { Tasks, withinLimits } from "../tasks.ts";
import { Makefile, type RecipeLine, type Rule } from "./makefile.ts";
import { stemOf, Variables, wordsIn } from "./variables.ts";

const OPTIONS = `C,directory= f,makefile,file= I,include-dir= j,jobs? l,load-average? O,output-sync? k,keep-going
  i,ignore-errors B,always-make s,quiet,silent w,print-directory r,no-builtin-rules`;
const FOLLOWED =
  `directory file jobs load-average output-sync keep-going ignore-errors always-make silent print-directory
  no-print-directory no-builtin-rules`.split(/\s+/);

/** Stands in for MAKEFLAGS, and names the variables that came from the command line. */
const HANDED_DOWN = "MAKEOVERRIDES";

export const make: Program = (run) => {
  const options = run.options(OPTIONS, { wholeNames: true });
  const cwd = run.pathOf(wordOf(options.values("directory").map(sketchOf).reduce(below, ".")));
  if (cwd === undefined || !options.only(...FOLLOWED)) return run.opaque();
  const usual = ["GNUmakefile", "makefile", "Makefile"].find((name) => run.disk.list(cwd).includes(name));
  const files = options.has("file") ? options.values("file").map(sketchOf) : [usual ?? HOLE];
  return withinLimits(run, () => new Make(run, options, run.disk.resolve(cwd)).follow(files).result);
};

const below = (folder: string, name: string): string => (path.isAbsolute(name) ? name : `${folder}/${name}`);

class Make {
  private readonly tasks: Tasks;
  private readonly given = new Map<string, string>();
  private readonly goals: string[] = [];
  private readonly variables: Variables;
  private readonly makefile: Makefile;
  /** Whether each target is made anew. */
  private readonly remade = new Map<string, Answer>();
  private readonly outputs = new Map<string, string>();
  /** A part of the makefile could not be read, so any variable may be set there. */
  private isIncomplete = false;

  constructor(
    private readonly run: Run,
    private readonly options: Args,
    private readonly cwd: string,
  ) {
    this.tasks = new Tasks(run);
    for (const text of options.operands.map(sketchOf)) {
      const [, name, value = ""] = /^([^=:]+):?=(.*)$/s.exec(text) ?? [];
      if (name) this.given.set(name, value);
      else if (!options.has("jobs", "load-average") || !/^[\d.]+$/.test(text)) this.goals.push(text);
    }
    // A make that another started has that one's variables from the command line.
    for (const name of wordsIn(run.command.env.get(HANDED_DOWN)?.text ?? "")) {
      if (!this.given.has(name)) this.given.set(name, sketchOf(run.command.env.get(name) ?? wordOf(HOLE)));
    }
    this.variables = new Variables(
      {
        inherited: (name) => this.inherited(name),
        shell: (text) => cached(this.outputs, text, () => this.shell(text)),
        wildcard: (pattern) => (isKnown(pattern) ? glob(pattern, cwd, run.disk, {}) : [HOLE]),
        opaque: () => this.tasks.opaque(),
      },
      this.given,
    );
    this.makefile = new Makefile(this.variables, (name, isOptional) => this.read(name, isOptional));
  }

  follow(files: readonly string[]): Tasks {
    const { variables, makefile } = this;
    const own = { CURDIR: this.cwd, MAKECMDGOALS: this.goals.join(" "), ".DEFAULT_GOAL": "", ".SHELLFLAGS": "-c" };
    for (const [name, value] of Object.entries(own)) variables.setLiteral(name, value);
    for (const file of files) this.read(file, false);
    const usual = variables.expand("$(.DEFAULT_GOAL)").trim() || (makefile.firstTarget ?? HOLE);
    for (const goal of this.goals.length > 0 ? this.goals : [usual]) this.update(goal, variables);
    return this.tasks;
  }

  private read(name: string, isOptional: boolean): void {
    const file = path.resolve(this.cwd, name);
    if (isOptional && isKnown(name) && !name.includes("*") && !this.run.disk.kindOf(file)) return;
    const text =
      isKnown(name) && this.tasks.begins(file)
        ? this.run.readScript(file, /env/i.test(path.basename(file)))
        : undefined;
    this.isIncomplete ||= text === undefined;
    if (text === undefined) this.tasks.opaque();
    else this.makefile.read(file, text);
  }

  private inherited(name: string): string | undefined {
    return this.run.variable(name) ?? (this.isIncomplete ? HOLE : undefined);
  }

  private shell(text: string): string {
    const { file, line } = this.makefile.place;
    return this.tasks.output({ file, text, lineOf: () => line }, { cwd: this.cwd });
  }

  private update(target: string, outer: Variables): Answer {
    const { rules } = this.makefile;
    if (!this.tasks.begins(`target ${target}`)) return this.remade.get(target);
    const rule = isKnown(target) ? rules.get(target) : undefined;
    const isPhony = rules.get(".PHONY")?.prerequisites.includes(target) === true;
    const isSource = this.run.disk.kindOf(path.resolve(this.cwd, target)) && !this.mayHaveImplicitRule(target);
    const isForeseen = isPhony || Boolean(rule?.recipe.length) || (rule ? !this.mayHaveImplicitRule(target) : isSource);
    const variables = outer.copy();
    for (const assignment of rule?.assignments ?? []) variables.assign(...assignment);
    const changes = (rule?.prerequisites ?? []).map((each) =>
      anyTrue([this.update(each, variables), this.isNewer(each, target)]),
    );
    for (const each of rule?.orderOnly ?? []) this.update(each, variables);
    if (!isForeseen) this.tasks.opaque();

    const isMissing = !this.run.disk.kindOf(path.resolve(this.cwd, target));
    const isDue = isPhony || isMissing || (rule && this.options.has("always-make")) || anyTrue(changes);
    this.remade.set(target, isForeseen ? isDue : undefined);
    if (rule && isDue !== false) this.runRecipe(target, rule, variables, isDue === true);
    return this.remade.get(target);
  }

  /** make has rules of its own for objects and programs that are made from a source of the same name. */
  private mayHaveImplicitRule(target: string): boolean {
    const fits = (name: string): boolean =>
      !isKnown(name) ||
      /^\.\w+\.\w+$|^\.DEFAULT$/.test(name) ||
      (name.includes("%") && stemOf(target, name) !== undefined);
    const hasSource = ["c", "cc", "cpp", "o", "sh"].some((end) =>
      this.run.disk.kindOf(path.resolve(this.cwd, `${target}.${end}`)),
    );
    return !isKnown(target) || target.endsWith(".o") || hasSource || [...this.makefile.rules.keys()].some(fits);
  }

  private isNewer(prerequisite: string, target: string): Answer {
    const [own, other] = [prerequisite, target].map((name) =>
      this.run.disk.modifiedAt(this.run.disk.resolve(path.resolve(this.cwd, name))),
    );
    return own === undefined || other === undefined ? undefined : own > other;
  }

  private runRecipe(target: string, { prerequisites, recipe }: Rule, outer: Variables, certain: boolean): void {
    const { makefile, options, cwd } = this;
    const variables = outer.copy();
    const automatic = { "@": target, "<": prerequisites[0] ?? "", "^": unique(prerequisites).join(" ") };
    for (const [name, value] of Object.entries(automatic)) variables.setLiteral(name, value);
    const names = recipe.length > 0 ? [...makefile.exported, ...this.given.keys()] : [];
    const env = new Map(names.map((name) => [name, variables.expand(`$(${name})`)]));
    env.set(HANDED_DOWN, [...this.given.keys()].join(" "));
    const shell = wordsIn(variables.expand("$(SHELL) $(.SHELLFLAGS)"));
    const lines = recipe.flatMap((line): RecipeLine[] => {
      makefile.place = line;
      return variables
        .expand(line.text)
        .split(/(?<!\\)\n/)
        .map((text) => ({ ...line, text }));
    });
    const withoutMarks = ({ text }: RecipeLine): string => text.replace(/^[\s@+-]*/, "");
    for (const group of makefile.rules.has(".ONESHELL") ? [lines] : lines.map((line) => [line])) {
      const [first] = group;
      if (!first) continue;
      const mayFail = /^[\s@+]*-/.test(first.text) || options.has("keep-going", "ignore-errors");
      const text = group.map(withoutMarks).join("\n");
      const script = {
        file: first.file,
        text,
        task: `target ${quoted(target)}`,
        lineOf: (index: number) => first.line + index,
      };
      this.tasks.command(script, { cwd, env, shell, mayFail, certain });
    }
  }
}
