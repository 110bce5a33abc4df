// Binds a cmdlet's arguments to its parameters.
import path from "node:path";
import { hasWildcard, Pattern } from "../../../system/glob.ts";
import { homeFolder } from "../../../system/paths.ts";
import { glob } from "../glob.ts";
import { recordsOf, reworded, sketchOf, type Word, wordOf } from "../words.ts";
import type { Token } from "./tokens.ts";
import { type Frame, tokenValue, truthOf } from "./values.ts";

const VALUED =
  `path literalpath lp pspath filter include exclude encoding erroraction ea warningaction wa errorvariable ev
  outvariable informationaction depth name itemtype type width totalcount tail stream workingdirectory`.split(/\s+/);
const SWITCHES = "force recurse append whatif confirm noclobber nonewline file directory raw parent leaf".split(" ");
const ALIASES = new Map(
  Object.entries({ lp: "literalpath", pspath: "literalpath", filepath: "path", type: "itemtype" }),
);

export class CmdletArgs {
  private readonly values = new Map<string, Word[]>();

  /** `positional` names the parameters that may be given without a name, in order. */
  constructor(
    tokens: readonly Token[],
    positional: readonly string[],
    readonly frame: Frame,
    switches: readonly string[] = [],
  ) {
    const unnamed: Word[][] = [];
    let [open, waiting]: [Word[] | undefined, boolean] = [undefined, false];
    for (const token of tokens) {
      const [, written, attached] = /^[-–]([a-z]+)(?::(.*))?$/is.exec(token.text) ?? [];
      if (written) {
        const known = [...switches, ...positional, ...SWITCHES, ...VALUED];
        const name = parameterFor(written.toLowerCase(), known);
        const valued = [...positional, ...VALUED].includes(name) && !switches.includes(name);
        open = attached ? [...tokenValue(afterColon(token), frame)] : [];
        waiting = attached === "" || (valued && attached === undefined);
        this.values.set(ALIASES.get(name) ?? name, open);
      } else if (token.parts) {
        if (!waiting || !open) open = unnamed[unnamed.push([]) - 1];
        for (const word of tokenValue(token, frame)) open?.push(word);
        waiting = false;
      } else waiting = true;
    }
    const free = positional.map((name) => ALIASES.get(name) ?? name).filter((name) => !this.values.has(name));
    const names = free.filter((name) => name !== "path" || !this.values.has("literalpath"));
    for (const [index, words] of unnamed.entries()) {
      const name = names[index] ?? names.at(-1) ?? "";
      this.values.set(name, [...(this.values.get(name) ?? []), ...words]);
    }
  }

  isOn(name: string): boolean {
    const value = this.values.get(name);
    return value !== undefined && (value.length === 0 || truthOf(value) !== false);
  }

  all(name: string): Word[] | undefined {
    return this.values.get(name);
  }

  text(name: string): string | undefined {
    return this.all(name)?.map(sketchOf).join(" ");
  }

  /** A parameter's paths as they are, with forward slashes and `~` filled in. */
  literal(name: string): Word[] {
    const home = homeFolder(this.frame.scope.line.host.runtime.env);
    const spelled = (text: string): string => text.replaceAll("\\", "/").replace(/^~(?=\/|$)/, () => home);
    return (this.all(name) ?? []).map((word) => reworded(word, spelled));
  }

  /** The items to work on: those named, with wildcards expanded, or else those piped in. */
  paths(): Word[] {
    const { state, scope } = this.frame;
    const piped = (): Word[] =>
      recordsOf(scope.stdin?.rest ?? "").map((line) =>
        wordOf(line, { source: `the output of ${scope.stdin?.source}`, indirect: true }),
      );
    if (!this.all("path") && !this.all("literalpath")) return piped();
    const rules = { dotglob: true, nocaseglob: true };
    const expanded = (word: Word): Word[] =>
      word.known && hasWildcard(word.text)
        ? glob(word.text, state.cwd, scope.line.host.files, rules).map((name) =>
            wordOf(name, { source: word.text, indirect: true }),
          )
        : [word];
    return [...this.literal("literalpath"), ...this.literal("path").flatMap(expanded)];
  }

  /** Whether `-Filter`, `-Include` and `-Exclude` let a path through. */
  admits(file: Word): boolean {
    const name = path.posix.basename(file.text).toLowerCase();
    const matches = (pattern: Word): boolean => new Pattern(pattern.text.toLowerCase()).matches(name);
    const wanted = (parameter: string): boolean =>
      this.all(parameter)?.some((word) => !word.known || matches(word)) ?? true;
    return !file.known || (wanted("filter") && wanted("include") && !this.all("exclude")?.some(matches));
  }
}

/** A parameter's name may be shortened. `-rf` is accepted, because on Linux and macOS `rm` is the real rm. */
function parameterFor(written: string, known: readonly string[]): string {
  if (/^(rf|fr)$/.test(written)) return "recurse";
  if (written === "f") return "force";
  return known.find((name) => name === written) ?? known.find((name) => name.startsWith(written)) ?? written;
}

function afterColon(token: Token): Token {
  const [first, ...rest] = token.parts ?? [];
  const text = first?.type === "bare" ? first.text.slice(first.text.indexOf(":") + 1) : "";
  return { ...token, parts: text === "" ? rest : [{ type: "bare", text }, ...rest] };
}
