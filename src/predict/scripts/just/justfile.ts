// Reads a justfile into its settings, variables and recipes. Expressions stay text until a recipe needs them.
import { SYSTEM } from "../../../system/platform/system.ts";

export interface Place {
  readonly file: string;
  readonly line: number;
}

export interface Expression extends Place {
  readonly text: string;
}

export interface Parameter {
  readonly name: string;
  readonly isExported: boolean;
  readonly takesRest: boolean;
  readonly fallback?: string;
}

export interface Dependency {
  readonly name: string;
  /** Expressions. */
  readonly args: readonly string[];
}

export interface Recipe extends Place {
  readonly name: string;
  readonly parameters: readonly Parameter[];
  readonly before: readonly Dependency[];
  readonly after: readonly Dependency[];
  /** The text of the lines such as `[no-cd]` above it. */
  readonly attributes: string;
  /** Its lines without their indent, blank ones too. */
  readonly body: readonly string[];
}

export interface Justfile {
  readonly settings: Map<string, string>;
  readonly variables: Map<string, Expression & { readonly isExported: boolean }>;
  readonly aliases: Map<string, string>;
  readonly recipes: Map<string, Recipe>;
}

export const STRING = String.raw`"(?:[^"\\]|\\.)*"|'[^']*'|\x60[^\x60]*\x60`;
const GROUP = String.raw`\((?:${STRING}|[^()"'\x60]|\([^()]*\))*\)`;
const VALUE = String.raw`${STRING}|${GROUP}|[\w-]+(?:${GROUP})?`;
const PARAMETER = new RegExp(String.raw`([+*]?)(\$?)([\w-]+)(?:\s*=\s*(${VALUE}))?`, "g");
const HEADER = new RegExp(String.raw`^@?([\w-]+)((?:${STRING}|[^:"'\x60])*):(?!=)((?:${STRING}|[^#"'\x60])*)`, "s");
const SYSTEMS: Readonly<Record<string, string>> = { linux: "linux|unix", darwin: "macos|unix", win32: "windows" };

/** `include` gets each file that is imported. */
export function readJustfile(
  file: string,
  text: string,
  into: Justfile,
  include: (name: string, isOptional: boolean) => void,
): void {
  const lines = text.split("\n");
  let attributes = "";
  for (let index = 0; index < lines.length; index++) {
    const place = { file, line: index + 1 };
    let line = lines[index] ?? "";
    if (/^(\s|#|$)/.test(line)) continue;
    while (index + 1 < lines.length && isUnfinished(line)) line = `${line.replace(/\\$/, "")}\n${lines[++index]}`;
    const [, keyword = "", name = "", value = "true"] =
      /^(?:(set|alias|export)\s+)?([\w-]+)\s*(?::=\s*(.*)|#.*|)$/s.exec(line) ?? [];
    const [, optional, imported] = /^import(\??)\s+["'](.*?)["']/.exec(line) ?? [];
    const header = name ? null : HEADER.exec(line);
    if (keyword === "set") into.settings.set(name, value.replace(/\s*#[^"']*$/, "").trim());
    else if (keyword === "alias") into.aliases.set(name, value.replace(/[\s#].*/s, ""));
    else if (name) into.variables.set(name, { ...place, text: value, isExported: keyword === "export" });
    else if (imported) include(imported, optional === "?");
    else if (header) {
      const recipe = recipeOf(header, { file, line: index + 1 }, attributes);
      const body: string[] = [];
      while (/^(\s|$)/.test(lines[index + 1] ?? "end")) body.push(lines[++index] ?? "");
      const indent = body.find((each) => each.trim())?.search(/\S/);
      if (isForThisSystem(attributes))
        into.recipes.set(recipe.name, { ...recipe, body: body.map((each) => each.slice(indent)) });
    }
    attributes = line.startsWith("[") ? attributes + line : "";
  }
}

/** A string or a bracket is still open, or the line ends in a backslash. */
function isUnfinished(line: string): boolean {
  const code = line.replace(
    new RegExp(String.raw`("""|'''|\x60{3})[^]*?\1|(?!"""|'''|\x60{3})(?:${STRING})|#.*`, "g"),
    "",
  );
  return /["'`]|\\$/.test(code) || code.split(/[([{]/).length > code.split(/[)\]}]/).length;
}

function isForThisSystem(attributes: string): boolean {
  const named = attributes.replace(new RegExp(STRING, "g"), "").match(/\b(linux|macos|unix|windows|\w+bsd)\b/g);
  return !named || named.some((system) => (SYSTEMS[SYSTEM.name] ?? "unix").split("|").includes(system));
}

function recipeOf(
  [, name = "", head = "", tail = ""]: RegExpExecArray,
  place: Place,
  attributes: string,
): Omit<Recipe, "body"> {
  const parameters = [...head.matchAll(PARAMETER)].map(([, many, dollar, parameter = "", fallback]) => ({
    name: parameter,
    isExported: dollar === "$",
    takesRest: many !== "",
    fallback: fallback ?? (many === "*" ? "''" : undefined),
  }));
  const items: string[] = tail.match(new RegExp(String.raw`&&|${GROUP}|[\w:-]+`, "g")) ?? [];
  const dependencies = items.map((item): Dependency => {
    const [, called = item, rest = ""] = /^\(\s*([\w:-]+)(.*)\)$/s.exec(item) ?? [];
    return {
      name: called,
      args: rest.match(new RegExp(String.raw`(?:${VALUE})(?:\s*[+/]\s*(?:${VALUE}))*`, "g")) ?? [],
    };
  });
  const divider = items.includes("&&") ? items.indexOf("&&") : items.length;
  const [before, after] = [dependencies.slice(0, divider), dependencies.slice(divider + 1)];
  return { ...place, name, parameters, before, after, attributes };
}
