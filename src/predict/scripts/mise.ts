// mise: tasks in its TOML files, and tasks that are scripts in its folders.
import path from "node:path";
import { parse as parseToml } from "smol-toml";
import { lazy } from "../../system/collections.ts";
import { orUndefined } from "../../system/errors.ts";
import { Pattern } from "../../system/glob.ts";
import { upwards } from "../../system/paths.ts";
import { quoted } from "../../system/text.ts";
import type { Program, Run } from "../programs/run.ts";
import { shellOf } from "../programs/script-file.ts";
import { Args } from "../shell/options.ts";
import { HOLE, isKnown, sketchOf, type Word, wordOf, wordsOf } from "../shell/words.ts";
import { asShellText, lineAt, listOf, type Table, Tasks, tableOf, textsOf, withinLimits } from "./tasks.ts";

/** In each folder, a later file overrules an earlier one. */
const CONFIGS = `.config/mise/config.toml .config/mise.toml .mise/config.toml mise/config.toml mise.toml .mise.toml
  mise.local.toml .mise.local.toml`.split(/\s+/);
const TASK_FOLDERS = ["mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks"];

const OPTIONS = "C,cd= E,env= j,jobs= o,output= s,shell= t,tool= timeout= c,command= n,dry-run";
const LEADING = { stopAtOperand: true, wholeNames: true };
const READING = /^(ls|list|current|which|where|version|doctor|env|tasks( (ls|info|deps).*)?)$/;
/** mise's own commands come before tasks of the same name. These are the ones that tasks are often called too. */
const OWN_VERBS = /^(fmt|generate|install|lock|prepare|prune|set|sync|tasks|up|upgrade|watch)$/;

interface Task {
  readonly fields: Table;
  /** The folder of the project that defines the task. */
  readonly root: string;
  readonly file: string;
  readonly text: string;
  /** The whole file is the task's command. */
  readonly isScript?: boolean;
}

export const mise: Program = (run) => {
  const options = new Args(run.command.args, OPTIONS, LEADING);
  const [verb, ...rest] = options.operands;
  const inner = new Args(rest, OPTIONS, LEADING);
  const folder = inner.value("cd") ?? options.value("cd");
  if (!verb || READING.test(verb.text === "tasks" ? options.operands.map(sketchOf).join(" ") : verb.text)) return {};
  if (/^(exec|x)$/.test(verb.text)) {
    const [divider, line] = [rest.findIndex(({ text }) => text === "--"), new Args(rest, OPTIONS).value("command")];
    if (divider >= 0) return run.launch(rest.slice(divider + 1), { cwd: folder });
    return line ? run.launch([...wordsOf("sh", "-c"), line], { cwd: folder }) : run.opaque();
  }
  const isRun = /^r(un)?$/.test(verb.text);
  const cwd = run.pathOf(folder ?? wordOf("."));
  const isOther =
    options.has("env") || (isRun ? inner.has("env", "shell", "dry-run", "skip-deps") : OWN_VERBS.test(verb.text));
  if (cwd === undefined || isOther) return run.opaque();
  return withinLimits(run, () => new Mise(run, cwd).follow(isRun ? inner.operands : options.operands).result);
};

class Mise {
  private readonly tasks: Tasks;
  private readonly defined = new Map<string, () => Task>();
  private readonly env = new Map<string, unknown>();
  private readonly vars = new Map<string, unknown>();

  constructor(
    private readonly run: Run,
    cwd: string,
  ) {
    this.tasks = new Tasks(run);
    for (const root of [...upwards(cwd)].reverse()) {
      for (const folder of TASK_FOLDERS) this.readFolder(root, path.join(root, folder), []);
      for (const name of CONFIGS) this.readConfig(root, path.join(root, name));
    }
  }

  follow(words: readonly Word[]): Tasks {
    const calls: Word[][] = [[]];
    for (const word of words) word.text === ":::" ? calls.push([]) : calls.at(-1)?.push(word);
    for (const [name = wordOf("default"), ...args] of calls)
      this.runAll(sketchOf(name), args.slice(Number(args[0]?.text === "--")));
    return this.tasks;
  }

  private readConfig(root: string, file: string): void {
    if (!this.run.disk.kindOf(file)) return;
    const text = this.run.readScript(file) ?? HOLE;
    const config = orUndefined(() => parseToml(text));
    // Hooks and other task files are not followed.
    if (!config || config.hooks || config.task_config) this.tasks.opaque();
    for (const [name, value] of Object.entries(tableOf(config?.env))) this.env.set(name, value);
    for (const [name, value] of Object.entries(tableOf(config?.vars))) this.vars.set(name, value);
    for (const [name, value] of Object.entries(tableOf(config?.tasks))) {
      const fields = textsOf(value).length > 0 ? { run: value } : tableOf(value);
      this.defined.set(name, () => ({ fields, root, file, text }));
    }
  }

  /** `test/unit.sh` is the task `test:unit`. Its settings are TOML behind `#MISE`. */
  private readFolder(root: string, folder: string, parents: readonly string[]): void {
    const { disk } = this.run;
    for (const entry of disk.list(folder)) {
      const file = path.join(folder, entry);
      if (disk.kindOf(file) === "folder") this.readFolder(root, file, [...parents, entry]);
      if (this.run.isFolder(file)) continue;
      const read = (): Task => {
        const text = this.run.readScript(file) ?? HOLE;
        const settings = [...text.matchAll(/^# ?\[?MISE\]? (.*)/gim)].map(([, setting]) => setting).join("\n");
        return {
          fields: orUndefined(() => parseToml(settings)) ?? { depends: HOLE },
          root,
          file,
          text,
          isScript: true,
        };
      };
      this.defined.set([...parents, ...(entry === "_default" ? [] : [path.parse(entry).name])].join(":"), lazy(read));
    }
  }

  private runAll(pattern: string, args: readonly Word[]): void {
    const wanted = new Pattern(pattern.replaceAll(":", "/"), { dialect: "git", byFolder: true });
    const all = [...this.defined];
    const named = all.filter(([name]) => wanted.matches(name.replaceAll(":", "/")));
    const found = named.length > 0 ? named : all.filter(([, task]) => textsOf(task().fields.alias).includes(pattern));
    if (found.length === 0) this.tasks.opaque();
    for (const [name, task] of found)
      if (this.tasks.begins(`${name} ${asShellText(args)}`)) this.runTask(name, task(), args);
  }

  /** Another task is named as `"lint --fix"`, or as a table. */
  private runOthers(references: unknown): void {
    for (const reference of listOf(references)) {
      const { task = reference, tasks, args } = tableOf(reference);
      for (const each of listOf(tasks ?? task)) {
        const [name = HOLE, ...rest] = typeof each === "string" ? each.trim().split(/\s+/) : [];
        this.runAll(name, wordsOf(...rest, ...textsOf(args)));
      }
    }
  }

  private runTask(name: string, task: Task, args: readonly Word[]): void {
    const { fields, root, file, text: whole, isScript } = task;
    this.runOthers(fields.depends);
    const render = (text: string): string => this.render(text, root);
    const folder = render(textsOf(fields.dir)[0] ?? ".");
    const variables = new Map([...this.env, ...Object.entries(tableOf(fields.env))]);
    const env = new Map(
      [...variables].map(([each, value]) => [each, typeof value === "object" ? HOLE : render(String(value))]),
    );
    const options = {
      cwd: isKnown(folder) ? path.resolve(root, folder) : HOLE,
      env: env.set("MISE_CONFIG_ROOT", root).set("MISE_PROJECT_ROOT", root),
      certain: fields.sources === undefined,
    };
    const commands = isScript
      ? [whole]
      : listOf(fields.run ?? textsOf(fields.file).map((each) => asShellText(wordsOf(path.resolve(root, each)))));
    for (const [at, command] of commands.entries()) {
      if (typeof command !== "string") {
        this.runOthers(command);
        continue;
      }
      const text = isScript ? command : render(command);
      const given =
        at === commands.length - 1 && !fields.usage && !/\{\{-?\s*(arg|option|flag)\(/.test(command) ? args : [];
      const isWhole = isScript || text.startsWith("#!");
      const shell = isWhole ? shellOf(text)?.concat("-c") : (textsOf(fields.shell)[0] ?? "sh -e -c").split(" ");
      const lineOf = (index: number): number => index + (isScript ? 1 : firstLineOf(whole, name, command));
      const hasUnknownVariables = variables.has("_") || Boolean(fields.usage) || /^# ?\[?USAGE/m.test(text);
      const script = { file, lineOf, hasUnknownVariables, task: `task ${quoted(name)}` };
      if (!shell) this.tasks.opaque();
      else if (isWhole)
        this.tasks.command(
          { ...script, text },
          { ...options, shell, args: [wordOf(isScript ? file : HOLE), ...given] },
        );
      else this.tasks.command({ ...script, text: `${text.trimEnd()} ${asShellText(given)}` }, { ...options, shell });
    }
    this.runOthers(fields.depends_post);
  }

  /** Of a template, plain variables are filled in. With a condition or a loop in it, all of it is unknown. */
  private render(text: string, root: string): string {
    if (/\{%|\bexec\(/.test(text)) return this.tasks.opaque();
    return text.replace(/\{\{-?\s*(.*?)\s*-?\}\}/gs, (_, name: string) => {
      const value = name.startsWith("vars.") ? this.vars.get(name.slice("vars.".length)) : undefined;
      const fixed = name === "config_root" ? root : name === "cwd" ? this.run.command.cwd : undefined;
      return fixed ?? (typeof value === "string" && !value.includes("{") ? value : HOLE);
    });
  }
}

/** The parser gives no positions, so a command is looked for by its first line, after the name of its task. */
function firstLineOf(toml: string, task: string, command: string): number {
  const names = [...toml.matchAll(/^\s*(?:\[\s*tasks\s*\.\s*)?["']?([^\s"'=\]]+)["']?\s*[\]=]/gm)];
  const header = names.find(([, name]) => name === task);
  const start = header ? header.index + header[0].length : 0;
  const found = toml.indexOf(command.trimStart().split(/["\\\n]/)[0] ?? "", start);
  return lineAt(toml, found < 0 ? start : found) - lineAt(command, command.search(/\S/)) + 1;
}
