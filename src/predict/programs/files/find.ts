// find, walked over the simulated disk. A file for which a test cannot be answered counts as found.
import path from "node:path";
import { cached } from "../../../system/collections.ts";
import { checkDeadline } from "../../../system/runtime.ts";
import { type Answer, allTrue, anyTrue, not } from "../../shell/answers.ts";
import { LIMITS } from "../../shell/limits.ts";
import { HOLE, isKnown, sketchOf, type Word, wordOf } from "../../shell/words.ts";
import { neverWrites } from "../readers.ts";
import type { Program, Run } from "../run.ts";
import {
  EXECUTES,
  type Expression,
  type FindEntry,
  type Primary,
  parseFind,
  type Search,
  testOf,
} from "./find-expression.ts";
import { removeOne } from "./remove.ts";
import { writeTo } from "./write.ts";

/** Huge folders that seldom hold work. They each get a small part of the budget, and so cannot use it up. */
const BULKY = /^(node_modules|\.git|\.?venv|target|vendor|dist|build|\.next|\.cache|\.tox)$/;
const BULKY_ENTRIES = 1_000;

export const find: Program = (run) => {
  const search = parseFind(run.command.args);
  const reports = search.primaries.filter(({ name }) => /^-f(print|ls)/.test(name));
  for (const file of reports.flatMap(({ args }) => args.slice(0, 1))) writeTo(run, file, HOLE);
  if (search.primaries.some(({ name }) => name === "-delete")) run.meansToChange();
  if (!search.primaries.some(mayChange)) return { output: () => new Walk(run, search).finish() };
  return { stdout: new Walk(run, search).finish() };
};

const mayChange = ({ name, args }: Primary): boolean =>
  name === "-delete" || (EXECUTES.test(name) && !neverWrites(args[0]?.text ?? ""));

const isAction = ({ name }: Primary): boolean => EXECUTES.test(name) || /^-(f?print|f?ls|delete)/.test(name);

/** `-delete` takes only folders that are empty. */
const takesNoContent = (expression: Expression): boolean =>
  expression.type === "primary"
    ? expression.name === "-empty" || (expression.name === "-type" && expression.args[0]?.text === "d")
    : expression.type === "and" && expression.operands.some(takesNoContent);

class Walk {
  private readonly expression: Expression;
  private readonly tests = new Map<Primary, (found: FindEntry) => Answer>();
  private readonly batches = new Map<Primary, FindEntry[]>();
  private readonly depths: { readonly min: number; readonly max: number; readonly childrenFirst: boolean };
  private seen = 0;
  private output = "";
  private pruned = false;
  private isUnforeseen = false;

  constructor(
    private readonly run: Run,
    private readonly search: Search,
  ) {
    const option = (wanted: RegExp): Primary | undefined => search.primaries.find(({ name }) => wanted.test(name));
    const print: Primary = { type: "primary", name: "-print", args: [] };
    this.expression = search.primaries.some(isAction)
      ? search.expression
      : { type: "and", operands: [search.expression, print] };
    this.depths = {
      min: Number(option(/^-mindepth$/)?.args[0]?.text),
      max: Number(option(/^-maxdepth$/)?.args[0]?.text),
      childrenFirst: option(/^-(delete|depth|d)$/) !== undefined,
    };
  }

  /** Returns what is printed. */
  finish(): string {
    for (const start of this.search.starts.length > 0 ? this.search.starts : [wordOf(".")]) {
      const fullPath = this.run.pathOf(start);
      if (fullPath === undefined) this.unexplored(start.known ? `${start.text}/${HOLE}` : sketchOf(start));
      else if (start.text !== "") this.visit(start.text, fullPath, 0);
    }
    for (const [primary, found] of this.batches) this.execute(primary, found, true);
    if (this.isUnforeseen) this.run.opaque();
    return this.output;
  }

  /** False when more than `limit` entries have been seen. The folder that set the limit is then left unexplored. */
  private visit(name: string, fullPath: string, depth: number, limit: number = LIMITS.entries): boolean {
    const { disk, runtime } = this.run;
    const through = this.search.followsLinks || (depth === 0 && name.endsWith("/"));
    const found = { name, fullPath, depth, kind: disk.kindOf(through ? disk.resolve(fullPath) : fullPath) };
    if (!found.kind) return true;
    const { min, max, childrenFirst } = this.depths;
    this.pruned = false;
    if (!childrenFirst && !(depth < min)) this.evaluate(this.expression, found, true);
    if (found.kind === "folder" && !this.pruned && !(depth >= max)) {
      checkDeadline(runtime, "following find");
      const folder = name.endsWith("/") ? name : `${name}/`;
      const bulky = depth > 0 && limit === LIMITS.entries && BULKY.test(path.basename(fullPath));
      const inner = bulky ? this.seen + BULKY_ENTRIES : limit;
      const whole = disk
        .list(fullPath)
        .every(
          (child) => ++this.seen <= inner && this.visit(folder + child, path.join(fullPath, child), depth + 1, inner),
        );
      if (!whole && !bulky && depth > 0) return false;
      if (!whole) this.unexplored(folder + HOLE);
    }
    if (childrenFirst && !(depth < min)) this.evaluate(this.expression, found, true);
    return true;
  }

  /** Evaluates one unknown name, which stands for all the entries of a folder that was not walked. */
  private unexplored(name: string): void {
    this.evaluate(this.expression, { name, fullPath: name, kind: undefined }, false);
  }

  private evaluate(expression: Expression, found: FindEntry, sure: boolean): Answer {
    if (expression.type === "primary") return this.apply(expression, found, sure);
    if (expression.type === "not") return not(this.evaluate(expression.operand, found, sure));
    const answers: Answer[] = [];
    for (const operand of expression.operands) {
      const answer = this.evaluate(operand, found, sure && !answers.includes(undefined));
      answers.push(answer);
      if (answer === (expression.type === "or") && expression.type !== "list") break;
    }
    return expression.type === "list" ? answers.at(-1) : (expression.type === "or" ? anyTrue : allTrue)(answers);
  }

  private apply(primary: Primary, found: FindEntry, sure: boolean): Answer {
    const { name } = primary;
    if (!sure && this.run.command.inScript && isAction(primary)) {
      // In a script, a file that may or may not be found stays unknown.
      if (mayChange(primary)) this.isUnforeseen = true;
      this.output += this.output.endsWith(HOLE) ? "" : HOLE;
      return undefined;
    }
    if (EXECUTES.test(name)) {
      if (!primary.batched || name.endsWith("dir")) return this.execute(primary, [found], sure);
      cached(this.batches, primary, () => []).push(found);
    } else if (name === "-delete") this.remove(found, sure);
    else if (name === "-prune") this.pruned = sure;
    else if (/^-(print|ls)/.test(name))
      this.output += { "-print": `${found.name}\n`, "-print0": `${found.name}\0` }[name] ?? HOLE;
    else return this.test(primary, found);
    return true;
  }

  private test(primary: Primary, found: FindEntry): Answer {
    const answer = cached(this.tests, primary, () => testOf(primary, this.run))(found);
    // An unknown name gets no answer, except that `-path './folder/*'` holds for every entry of that folder.
    const holdsForAll = primary.name.endsWith("path") && primary.args[0]?.text.endsWith("*");
    return isKnown(found.name) ? answer : (holdsForAll && answer) || undefined;
  }

  private remove(found: FindEntry, sure: boolean): void {
    if (!isKnown(found.name) && takesNoContent(this.expression)) this.run.bounded();
    else if (sure || !isKnown(found.name)) removeOne(this.run, wordFor(found.name), { folders: "empty" });
    else this.run.launch([wordOf("rm"), wordOf("-d"), wordFor(found.fullPath)], { certain: false });
  }

  private execute(primary: Primary, found: readonly FindEntry[], certain: boolean): Answer {
    if (!mayChange(primary)) {
      this.output += this.output.endsWith(HOLE) ? "" : HOLE;
      return undefined;
    }
    const [first] = found;
    const beside =
      primary.name.endsWith("dir") && first && isKnown(first.name) ? path.parse(first.fullPath) : undefined;
    const names = beside ? [`./${beside.base}`] : found.map(({ name }) => name);
    const argv = primary.args.flatMap((word) =>
      word.text.includes("{}") ? names.map((name) => wordFor(sketchOf(word).split("{}").join(name))) : [word],
    );
    const { succeeds, stdout } = this.run.launch(argv, { cwd: beside && wordOf(beside.dir), certain });
    this.output += stdout ?? "";
    return succeeds;
  }
}

const wordFor = (name: string): Word =>
  wordOf(name, { source: "the list of files that find comes to", indirect: true });
