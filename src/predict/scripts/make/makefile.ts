// Reads a makefile into its variables and rules.
import { cached } from "../../../system/collections.ts";
import { type Answer, allTrue, anyTrue, not } from "../../shell/answers.ts";
import { HOLE, isKnown } from "../../shell/words.ts";
import { referenceEnd, type Variables, wordsIn } from "./variables.ts";

export interface Place {
  readonly file: string;
  readonly line: number;
}

export interface RecipeLine extends Place {
  readonly text: string;
}

export interface Rule {
  readonly prerequisites: string[];
  /** Those after `|`, which never make the target out of date. */
  readonly orderOnly: string[];
  recipe: RecipeLine[];
  /** The target's own variables. */
  readonly assignments: [name: string, operator: string, text: string][];
}

const ASSIGNMENT = /^((?:(?:export|override|private)\s+)*)([^\s:=]+?)\s*(:{0,3}=|[?+!]=)\s*(.*)$/s;

export class Makefile {
  readonly rules = new Map<string, Rule>();
  readonly exported = new Set<string>();
  firstTarget: string | undefined;
  /** The line being read. */
  place: Place = { file: "", line: 1 };
  /** For each open conditional: whether its present branch is taken, and whether an earlier one was. */
  private readonly conditions: { taken: Answer; earlier: Answer }[] = [];
  /** The rules that the next recipe line belongs to. */
  private open: { readonly rules: Rule[]; replaces: boolean } | undefined;

  constructor(
    private readonly variables: Variables,
    private readonly include: (name: string, isOptional: boolean) => void,
  ) {}

  read(file: string, text: string): void {
    const lines = text.split("\n");
    for (let index = 0; index < lines.length; index++) {
      this.place = { file, line: index + 1 };
      let line = lines[index] ?? "";
      while (line.endsWith("\\") && index + 1 < lines.length) line += `\n${lines[++index]}`;
      if (line.startsWith("\t") && this.open) {
        this.addToRecipe(line.replace(/^\t/gm, ""));
        continue;
      }
      const plain = line
        .replace(/\s*\\\n\s*/g, " ")
        .replace(/(?<!\\)#.*/s, "")
        .replaceAll("\\#", "#")
        .trimStart();
      const [, name, operator = "="] = /^(?:(?:export|override)\s+)*define\s+([^\s:=?+]+)\s*(\S*=)?/.exec(plain) ?? [];
      if (name) {
        const length = lines.slice(index).findIndex((each) => /^\s*endef\b/.test(each));
        this.assign(name, operator, lines.slice(index + 1, index + length).join("\n"));
        index = length < 0 ? lines.length : index + length;
      } else if (plain.trim() !== "" && !this.readConditional(plain.trim()) && this.isActive !== false)
        this.readLine(plain);
    }
  }

  private get isActive(): Answer {
    return allTrue(this.conditions.map(({ taken }) => taken));
  }

  private readConditional(line: string): boolean {
    const [, isElse, keyword, rest = ""] = /^(else(?:\s+|$))?(?:(ifn?eq|ifn?def)(?![\w-])\s*(.*))?$/.exec(line) ?? [];
    if (line === "endif") this.conditions.pop();
    if (!isElse && !keyword) return line === "endif";
    const previous = isElse ? this.conditions.pop() : undefined;
    const earlier = previous ? anyTrue([previous.earlier, previous.taken]) : false;
    const isReached = this.isActive !== false && earlier !== true;
    this.conditions.push({
      earlier,
      taken: isReached && allTrue([not(earlier), !keyword || this.holds(keyword, rest)]),
    });
    return true;
  }

  private holds(keyword: string, text: string): Answer {
    const { variables } = this;
    const comma = indexOutside(text, ",");
    let sides = /^(["'])(.*?)\1\s+(["'])(.*)\3$/.exec(text)?.filter((_, group) => group === 2 || group === 4);
    if (text.startsWith("(") && comma > 0) sides = [text.slice(1, comma).trim(), text.slice(comma + 1, -1).trim()];
    const [left = HOLE, right = HOLE] = keyword.endsWith("def")
      ? [variables.raw(variables.expand(text)) ?? "", ""]
      : (sides ?? []).map((side) => variables.expand(side));
    return isKnown(left + right) ? (left === right) === /^(ifeq|ifndef)$/.test(keyword) : undefined;
  }

  private readLine(line: string): void {
    this.open = undefined;
    const [, prefixes, name, operator = "", value = ""] = ASSIGNMENT.exec(line) ?? [];
    const [, directive, rest = ""] =
      /^([-s]?include|(?:un)?export|vpath|undefine)(?:\s+([^:].*)|\s*)$/s.exec(line) ?? [];
    const colon = indexOutside(line, ":");
    if (name) this.assign(this.variables.expand(name), operator, value, prefixes?.includes("export"));
    else if (directive?.endsWith("include"))
      for (const file of wordsIn(this.variables.expand(rest))) this.include(file, directive !== "include");
    else if (directive === "export") for (const each of wordsIn(this.variables.expand(rest))) this.exported.add(each);
    else if (colon >= 0) this.readRule(line.slice(0, colon), line.slice(colon + 1));
    else this.variables.expand(line);
  }

  private assign(name: string, operator: string, text: string, isExported = false): void {
    if (isExported) this.exported.add(name);
    if (this.isActive) this.variables.assign(name, operator, text);
    else if (this.isActive === undefined) this.variables.setLiteral(name, HOLE);
  }

  private readRule(head: string, tail: string): void {
    const targets = wordsIn(this.variables.expand(head));
    const rules = targets.map((target) =>
      cached(this.rules, target, () => ({ prerequisites: [], orderOnly: [], recipe: [], assignments: [] })),
    );
    const rest = tail.replace(/^:/, "").trim();
    const semicolon = indexOutside(rest, ";");
    const listed = semicolon < 0 ? rest : rest.slice(0, semicolon);
    const [, prefixes, name, operator = "", value = ""] = (ASSIGNMENT.test(listed) && ASSIGNMENT.exec(rest)) || [];
    if (name) {
      if (prefixes?.includes("export")) this.exported.add(name);
      for (const rule of rules) rule.assignments.push([name, operator, this.isActive ? value : HOLE]);
      return;
    }
    // A second colon makes a static pattern rule, whose prerequisites are not worked out.
    const isPlain = this.isActive && indexOutside(listed, ":") < 0;
    const [usual = "", orderOnly = ""] = (isPlain ? this.variables.expand(listed) : HOLE).split("|");
    for (const rule of rules) {
      rule.prerequisites.push(...wordsIn(usual));
      rule.orderOnly.push(...wordsIn(orderOnly));
    }
    this.firstTarget ??= targets.find((target) => !/^\.[^/]*$|%/.test(target));
    this.open = { rules, replaces: !tail.startsWith(":") };
    if (semicolon >= 0) this.addToRecipe(rest.slice(semicolon + 1));
  }

  /** A line that only may count is an unknown command. */
  private addToRecipe(text: string): void {
    if (!this.open || this.isActive === false) return;
    for (const rule of this.open.rules) {
      if (this.open.replaces) rule.recipe = [];
      rule.recipe.push({ ...this.place, text: this.isActive ? text : HOLE });
    }
    this.open.replaces = false;
  }
}

/** The first such character that is not inside `$(…)`. */
function indexOutside(text: string, wanted: string): number {
  for (let at = 0; at < text.length; at = text[at] === "$" ? referenceEnd(text, at) : at + 1) {
    if (text[at] === wanted) return at;
  }
  return -1;
}
