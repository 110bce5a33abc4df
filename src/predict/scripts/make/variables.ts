// make's variables. Of its functions only `shell` and `wildcard` are followed, and the others give an unknown value.
import type { Env } from "../../../system/runtime.ts";
import { LIMITS, LimitError } from "../../shell/limits.ts";
import { bounded, HOLE, isKnown } from "../../shell/words.ts";

const BUILT_IN: Env = { MAKE: "make", RM: "rm -f", CC: "cc", CXX: "c++", AR: "ar", AS: "as", LD: "ld", SHELL: "sh" };
/** make sets these itself. */
const SET_BY_MAKE = /^(\W|MAKE|MFLAGS$|[A-Z]+\.\w+$|CPP$|FC$|LEX$|YACC$)/;
/** These may stand for whole commands, or change the makefile. */
const RUNS_CODE = /^(call|eval|file|foreach|guile|if|let)$/;

/** What the variables need of the world. */
export interface Surroundings {
  /** Undefined for a variable that the environment does not have. */
  inherited(name: string): string | undefined;
  shell(command: string): string;
  wildcard(pattern: string): string[];
  opaque(): string;
}

export class Variables {
  private readonly expanding = new Set<string>();
  private expansions = 0;

  constructor(
    private readonly world: Surroundings,
    /** Those from the command line, which the makefile cannot change. */
    private readonly fixed: ReadonlyMap<string, string>,
    /** The text of each, still to be expanded. */
    private readonly values = new Map<string, string>(),
  ) {}

  /** For one target's own variables. */
  copy(): Variables {
    return new Variables(this.world, this.fixed, new Map(this.values));
  }

  setLiteral(name: string, text: string): void {
    this.values.set(name, text.replaceAll("$", "$$$$"));
  }

  assign(name: string, operator: string, text: string): void {
    if (operator === "?=") this.values.set(name, this.raw(name) ?? text);
    else if (operator === "+=") this.values.set(name, `${this.raw(name) ?? ""} ${text}`.trimStart());
    else if (operator === "=") this.values.set(name, text);
    else this.setLiteral(name, this.expand(operator === "!=" ? `$(shell ${text})` : text));
  }

  /** Undefined if it is not set. */
  raw(name: string): string | undefined {
    const builtIn = Object.hasOwn(BUILT_IN, name) ? BUILT_IN[name] : SET_BY_MAKE.test(name) ? HOLE : undefined;
    return (
      this.fixed.get(name) ?? this.values.get(name) ?? builtIn ?? this.world.inherited(name)?.replaceAll("$", "$$$$")
    );
  }

  expand(text: string): string {
    let [result, at] = ["", 0];
    for (let dollar = text.indexOf("$"); dollar >= 0; dollar = text.indexOf("$", at)) {
      const end = referenceEnd(text, dollar);
      const inner = end > dollar + 2 ? text.slice(dollar + 2, end - 1) : text.charAt(dollar + 1);
      result = bounded(result + text.slice(at, dollar) + (inner === "$" ? inner : this.reference(inner)));
      at = end;
    }
    return result + text.slice(at);
  }

  private reference(inner: string): string {
    if (++this.expansions > LIMITS.words) throw new LimitError("what so large a makefile does");
    const [, called, argument = ""] = /^([a-z-]+)[ \t]+(.*)$/s.exec(inner) ?? [];
    if (called === "shell") return this.world.shell(this.expand(argument)).replaceAll("\n", " ");
    if (called === "wildcard") return wordsIn(this.expand(argument)).flatMap(this.world.wildcard).join(" ");
    if (called) return RUNS_CODE.test(called) || /\$[({]shell\s/.test(argument) ? this.world.opaque() : HOLE;
    const [name = "", from, to = ""] = this.expand(inner).split(/:(.*?)=/s);
    if (!isKnown(name) || this.expanding.has(name)) return HOLE;
    this.expanding.add(name);
    const value = this.expand(this.raw(name) ?? "");
    this.expanding.delete(name);
    return from === undefined ? value : substituted(value, from, to);
  }
}

export const wordsIn = (text: string): string[] => text.match(/\S+/g) ?? [];

/** Where the reference that begins with the `$` at `start` ends. */
export function referenceEnd(text: string, start: number): number {
  const open = text.charAt(start + 1);
  if (open !== "(" && open !== "{") return start + 2;
  let depth = 0;
  for (let at = start + 1; at < text.length; at++) {
    if (text[at] === open) depth++;
    else if (text[at] === (open === "(" ? ")" : "}") && --depth === 0) return at + 1;
  }
  return text.length + 1;
}

/** What `%` stands for, if the name fits the pattern. */
export function stemOf(name: string, pattern: string): string | undefined {
  const [start = "", end = ""] = pattern.split("%");
  const fits = name.length >= start.length + end.length && name.startsWith(start) && name.endsWith(end);
  return fits ? name.slice(start.length, name.length - end.length) : undefined;
}

/** `$(SOURCES:.c=.o)` */
function substituted(value: string, from: string, to: string): string {
  const [pattern, replacement] = from.includes("%") ? [from, to] : [`%${from}`, `%${to}`];
  if (!isKnown(value)) return HOLE;
  const replaced = wordsIn(value).map((word) => {
    const stem = stemOf(word, pattern);
    return stem === undefined ? word : replacement.replace("%", () => stem);
  });
  return replaced.join(" ");
}
