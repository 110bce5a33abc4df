// Task: the tasks of a Taskfile and of those that it includes.

import path from "node:path";
import type { Document } from "yaml";
import { cached } from "../../system/collections.ts";
import { orUndefined } from "../../system/errors.ts";
import { SYSTEM } from "../../system/platform/system.ts";
import { quoted } from "../../system/text.ts";
import type { Program, Run } from "../programs/run.ts";
import { HOLE, isKnown, sketchOf, wordOf } from "../shell/words.ts";
import {
  asShellText,
  lineAt,
  listOf,
  nearestFile,
  type Table,
  Tasks,
  tableOf,
  textsOf,
  withinLimits,
  yaml,
} from "./tasks.ts";

const NAMES = ["", ".dist"].flatMap((dist) =>
  ["yml", "yaml"].flatMap((end) => [`Taskfile${dist}.${end}`, `taskfile${dist}.${end}`]),
);
const OPTIONS = `d,dir= t,taskfile= o,output= C,concurrency= f,force s,silent v,verbose y,yes p,parallel x,exit-code l,list
  a,list-all`;
const FOLLOWED = "dir taskfile output concurrency force silent verbose yes parallel exit-code".split(" ");
const PLATFORM = SYSTEM.isPosix ? SYSTEM.name : "windows";

type Values = ReadonlyMap<string, string>;
type Key = string | number;

interface Taskfile {
  readonly file: string;
  readonly text: string;
  readonly document: Document;
  readonly fields: Table;
  /** Where its tasks run. */
  readonly cwd: string;
  readonly values: Map<string, string>;
  readonly parent?: Taskfile;
}

export const task: Program = (run) => {
  const options = run.options(OPTIONS, { wholeNames: true });
  const start = run.pathOf(options.value("taskfile") ?? options.value("dir") ?? wordOf("."));
  const file = start && (run.isFolder(start) ? nearestFile(run, start, NAMES) : start);
  if (!file) return run.opaque();
  if (!options.only(...FOLLOWED)) return options.has("list", "list-all", "summary") ? {} : run.opaque();
  const words = options.operands.slice(0, options.separator).map(sketchOf);
  const given = new Map(
    words.flatMap((word) => (word.includes("=") ? [word.split(/=(.*)/s, 2) as [string, string]] : [])),
  );
  given.set("CLI_ARGS", asShellText(options.operands.slice(words.length)));
  const cwd =
    options.has("dir") && options.has("taskfile")
      ? run.pathOf(options.value("dir") ?? wordOf("."))
      : path.dirname(file);
  given.set("ROOT_DIR", cwd ?? HOLE).set("USER_WORKING_DIR", run.command.cwd ?? HOLE);
  const names = words.filter((word) => !word.includes("="));
  return withinLimits(
    run,
    () => new TaskRun(run, given).follow(file, cwd ?? HOLE, names.length > 0 ? names : ["default"]).result,
  );
};

class TaskRun {
  private readonly tasks: Tasks;
  private readonly files = new Map<string, Taskfile | undefined>();
  private calls = 0;

  constructor(
    private readonly run: Run,
    /** From the command line. */
    private readonly given: Values,
  ) {
    this.tasks = new Tasks(run);
  }

  follow(file: string, cwd: string, names: readonly string[]): Tasks {
    const root = this.read(file, cwd);
    for (const name of names) this.call(root, name, new Map(), true);
    return this.tasks;
  }

  private read(file: string, cwd: string, parent?: Taskfile, passed?: unknown): Taskfile | undefined {
    const text = this.run.readScript(file);
    const document = text === undefined ? undefined : yaml().parseDocument(text, { merge: true, logLevel: "silent" });
    const fields = document?.errors.length === 0 ? orUndefined(() => tableOf(document.toJS())) : undefined;
    if (text === undefined || !document || !fields) return undefined;
    const values = new Map([...(parent?.values ?? this.given), ["TASKFILE_DIR", path.dirname(file)]]);
    const taskfile = { file, text, document, fields, cwd, values, parent };
    for (const variables of [fields.env, fields.vars, passed])
      this.define(values, variables, taskfile, cwd, this.given);
    return taskfile;
  }

  /** Adds `variables` to `values`, except those that are `fixed`. */
  private define(values: Map<string, string>, variables: unknown, from: Taskfile, cwd: string, fixed?: Values): void {
    for (const [name, value] of Object.entries(tableOf(variables))) {
      const [command] = textsOf(tableOf(value).sh);
      const script = {
        file: from.file,
        text: this.render(command ?? "", values, from),
        lineOf: () => lineAt(from.text, from.text.indexOf(command ?? "")),
      };
      const plain = typeof value === "object" ? HOLE : this.render(String(value), values, from);
      values.set(name, fixed?.get(name) ?? (command ? this.tasks.output(script, { cwd }) : plain));
    }
  }

  /** Of a template, variables and their defaults are filled in. With a condition or a loop in it, all of it is unknown. */
  private render(text: string, values: Values, { fields }: Taskfile): string {
    if (/\{\{-?\s*(if|range|with)\b/.test(text)) return HOLE;
    return text.replace(/\{\{-?\s*(.*?)\s*-?\}\}/gs, (_, inner: string) => {
      const [, name, fallback] = /^\.(\w+)(?:\s*\|\s*default\s+"([^"\\]*)")?$/.exec(inner) ?? [];
      if (!name) return HOLE;
      const value =
        values.get(name) ?? this.run.variable(name) ?? (fallback === undefined || fields.dotenv ? HOLE : "");
      return value || (fallback ?? "");
    });
  }

  /** `docs:serve` may be a task of this file, or the task `serve` of the file included as `docs`. */
  private call(from: Taskfile | undefined, name: string, passed: Values, certain: boolean): void {
    if (from?.parent && name.startsWith(":")) {
      this.call(from.parent, from.parent.parent ? name : name.slice(1), passed, certain);
      return;
    }
    const all = tableOf(from?.fields.tasks);
    const key =
      name in all ? name : Object.keys(all).find((each) => textsOf(tableOf(all[each]).aliases).includes(name));
    const [space = "", inner = "default"] = name.split(/:(.*)/s);
    if (!from || (key === undefined && !(space in tableOf(from.fields.includes)))) this.tasks.opaque();
    else if (key === undefined) this.call(this.included(from, space), inner, passed, certain);
    else if (this.tasks.begins(String(++this.calls))) this.runTask(from, key, all[key], passed, certain);
  }

  private included(parent: Taskfile, space: string): Taskfile | undefined {
    return cached(this.files, `${parent.file}\0${space}`, () => {
      const entry = tableOf(parent.fields.includes)[space];
      const { taskfile = entry, dir, vars } = tableOf(entry);
      const pathOf = (name: unknown): string => this.folder(path.dirname(parent.file), name, parent.values, parent);
      const named = pathOf(taskfile);
      const file = this.run.isFolder(named)
        ? NAMES.map((each) => path.join(named, each)).find((each) => this.run.disk.kindOf(each))
        : named;
      return file && isKnown(file) ? this.read(file, dir ? pathOf(dir) : parent.cwd, parent, vars) : undefined;
    });
  }

  private folder(base: string, name: unknown, values: Values, from: Taskfile): string {
    const rendered = this.render(textsOf(name)[0] ?? ".", values, from);
    return isKnown(base + rendered) && !/^~|\$/.test(rendered) ? path.resolve(base, rendered) : HOLE;
  }

  private runTask(from: Taskfile, name: string, definition: unknown, passed: Values, isReached: boolean): void {
    const isShort = typeof definition === "string" || Array.isArray(definition);
    const fields = isShort ? { cmds: definition } : tableOf(definition);
    if (!isForThisSystem(fields)) return;
    const values = new Map([...from.values, ...passed, ["TASK", name]]);
    const cwd = this.folder(from.cwd, fields.dir, values, from);
    this.define(values, fields.vars, from, cwd);
    const exported = new Map(values);
    this.define(exported, fields.env, from, cwd);
    const env = Object.keys({ ...tableOf(from.fields.env), ...tableOf(fields.env) }).map((each): [string, string] => [
      each,
      exported.get(each) ?? HOLE,
    ]);
    const hasUnknownVariables = Boolean(fields.dotenv ?? from.fields.dotenv);
    const certain = isReached && !fields.sources && !fields.status && !fields.preconditions && !fields.if;

    const runStep = (step: unknown, keys: readonly Key[], isDependency = false): void => {
      const own = tableOf(typeof step === "string" ? { [isDependency ? "task" : "cmd"]: step } : step);
      const [command, called] = [own.cmd, own.task].map(
        (text) => textsOf(text).map((each) => this.render(each, values, from))[0],
      );
      if (!isForThisSystem(own)) return;
      if (own.for || own.if) this.tasks.opaque();
      else if (called !== undefined) {
        const inner = new Map(values);
        this.define(inner, own.vars, from, cwd);
        this.call(
          from,
          called,
          new Map([...inner].filter(([each]) => each in tableOf(own.vars))),
          isDependency ? isReached : certain,
        );
      } else if (command !== undefined) {
        const lineOf = (index: number): number => firstLineOf(from, ["tasks", name, ...keys]) + index;
        const script = { file: from.file, text: command, task: `task ${quoted(name)}`, lineOf, hasUnknownVariables };
        const mayFail =
          Boolean(own.ignore_error ?? fields.ignore_error) || keys.includes("status") || keys.includes("defer");
        this.tasks.command(script, { cwd, env, shell: ["sh", "-ec"], mayFail, certain });
      }
    };
    for (const step of listOf(fields.deps)) runStep(step, [], true);
    for (const [at, step] of listOf(fields.status).entries()) runStep(step, ["status", at]);
    // Task keeps the checksums of sources in a folder of its own.
    if (fields.sources || fields.preconditions) this.run.meansToChange();
    const steps = [...listOf(fields.cmds ?? fields.cmd).entries()];
    const keysOf = (at: number): Key[] => [...(isShort ? [] : [fields.cmds ? "cmds" : "cmd"]), at];
    for (const [at, step] of steps) runStep(step, keysOf(at));
    for (const [at, step] of steps.reverse()) runStep(tableOf(step).defer, [...keysOf(at), "defer"]);
  }
}

const isForThisSystem = ({ platforms }: Table): boolean =>
  !platforms ||
  textsOf(platforms).some((name) => name.startsWith(PLATFORM) || !/^(linux|darwin|windows|\w+bsd)/.test(name));

/** The line on which the text at these keys begins. A key that the file leaves out, as a short form does, is passed over. */
function firstLineOf({ document, text }: Taskfile, keys: readonly Key[]): number {
  const { isCollection, isNode } = yaml();
  const node = [...keys, "cmd"].reduce<unknown>(
    (outer, key) => (isCollection(outer) && outer.get(key, true)) || outer,
    document.contents,
  );
  const start = (isNode(node) && node.range?.[0]) || 0;
  return lineAt(text, start) + Number(/[|>]/.test(text.charAt(start)));
}
