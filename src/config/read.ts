// From a file's text to its settings. A mistake drops only the setting or list item that it is in.
import type { Node } from "jsonc-parser";
import * as v from "valibot";
import { groupBy, uniqueBy } from "../system/collections.ts";
import { nearest, quoted, shown } from "../system/text.ts";
import { endOf, jsonc, lineAt, parse, salvagePairs } from "./jsonc.ts";
import type { Schema } from "./schema.ts";

export interface ConfigEntry {
  /** Its sections, then its own name. A list is one setting. */
  readonly path: readonly string[];
  readonly value: unknown;
  /** A mistake may have changed the setting's meaning, so it counts only where it makes the guard no looser. */
  readonly doubtful: boolean;
}

export interface ParsedConfig {
  readonly settings: readonly ConfigEntry[];
  readonly mistakes: readonly { readonly line: number; readonly message: string }[];
}

/** The parts of valibot's schemas that say what lies inside them. */
interface Layout {
  readonly wrapped?: Schema;
  readonly entries?: Readonly<Record<string, Schema>>;
  readonly key?: Schema;
  readonly value?: Schema;
  readonly item?: Schema;
  readonly options?: readonly (Schema | string)[];
}

type Path = readonly string[];

export const keyOf = (path: Path): string => path.join(".");

export function readSettings(text: string, schema: Schema): ParsedConfig {
  const { root, mistake } = parse(text);
  const reader = new Reader(text, schema, mistake?.offset);
  if (mistake) {
    reader.addMistake(mistake.offset, `${mistake.message}; from here on, only what loosens nothing counts`);
    const sound = root?.type === "object" ? (root.children ?? []).filter(({ offset }) => offset < mistake.offset) : [];
    const children = uniqueBy([...sound, ...salvagePairs(text, namesIn(schema))], ({ offset }) => offset);
    reader.visit({ type: "object", offset: 0, length: text.length, children }, schema, []);
  } else if (root) reader.visit(root, schema, []);
  return reader;
}

class Reader implements ParsedConfig {
  readonly settings: ConfigEntry[] = [];
  readonly mistakes: { line: number; message: string }[] = [];

  constructor(
    private readonly text: string,
    private readonly top: Schema,
    private readonly brokenAt = Number.POSITIVE_INFINITY,
  ) {}

  addMistake(offset: number, message: string): void {
    this.mistakes.push({ line: lineAt(this.text, offset), message });
  }

  visit(node: Node, schema: Schema, path: Path): void {
    const inner = schemaFor(node, schema);
    if (node.type === "object" && isSection(inner)) {
      for (const member of this.members(node, inner, path)) this.visit(member.node, member.schema, member.path);
      return;
    }
    const before = this.mistakes.length;
    const value = this.cleanValue(node, inner, path);
    if (value === undefined) return;
    if (this.settings.some((earlier) => keyOf(earlier.path) === keyOf(path))) {
      this.addMistake(node.offset, `${shown(keyOf(path))} is set twice; where one is stricter, that one counts`);
    }
    this.settings.push({ path, value, doubtful: this.mistakes.length > before || endOf(node) > this.brokenAt });
  }

  /** The value with its wrong parts left out. Undefined if it is wrong itself. */
  private cleanValue(node: Node, schema: Schema, path: Path, part = ""): unknown {
    const { item } = layoutOf(schema);
    if (item && node.type === "array") {
      const items = (node.children ?? []).map((child) => this.cleanValue(child, item, path, "an item of "));
      return items.filter((value) => value !== undefined);
    }
    const isRecord = node.type === "object" && isSection(schema);
    const written = isRecord ? this.recordOf(node, schema, path) : plainValue(node, schema);
    // Valibot would take a list for an object.
    const result = v.safeParse(schema, node.type === "array" ? null : written, { abortEarly: true });
    if (result.success) return result.output;
    this.addMistake(node.offset, part + wrongValue(path, written, schema, result.issues[0]));
    return undefined;
  }

  private recordOf(node: Node, schema: Schema, path: Path): object {
    const fields = [...groupBy(this.members(node, schema, path), ({ name }) => name)];
    const entries = fields.map(([name, [field, again]]) => {
      if (!again) return [name, this.cleanValue(field.node, schemaFor(field.node, field.schema), field.path)];
      this.addMistake(again.node.offset, `${keyOf(again.path)} is set twice, so neither counts`);
      return [name, undefined];
    });
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }

  private *members(
    section: Node,
    schema: Schema,
    path: Path,
  ): Generator<{ name: string; node: Node; schema: Schema; path: Path }> {
    for (const pair of section.children ?? []) {
      const [key, node] = pair.children ?? [];
      if (!key || !node) continue;
      const name = String(key.value);
      const own = memberSchema(schema, name);
      // After a missing brace, the settings that follow seem to lie inside the section. They are salvaged.
      if (Number.isFinite(this.brokenAt) && path.length > 0 && memberSchema(this.top, name)) return;
      if (own) yield { name, node, schema: own, path: [...path, name] };
      else this.addMistake(key.offset, unknownKey(name, schema, path, this.top));
    }
  }
}

/** A word from a fixed set is also accepted in capitals, or with spaces round it. */
const plainValue = (node: Node, schema: Schema): unknown =>
  node.type === "string" && schema.type === "picklist" ? node.value.trim().toLowerCase() : jsonc().getNodeValue(node);

const layoutOf = (schema: Schema): Layout => schema as Layout;

const isSection = (schema: Schema): boolean => Boolean(layoutOf(schema).entries ?? layoutOf(schema).key);

/** The schema without its "optional". For a union and an object node, the union's branch that takes an object. */
function schemaFor(node: Node | undefined, schema: Schema): Schema {
  const inner = layoutOf(schema).wrapped ?? schema;
  if (inner.type !== "union" || node?.type !== "object") return inner;
  return (layoutOf(inner).options as readonly Schema[]).find(isSection) ?? inner;
}

function memberSchema(section: Schema, name: string): Schema | undefined {
  const { entries = {}, key, value } = layoutOf(section);
  if (key) return v.is(key, name) && !(name in Object.prototype) ? value : undefined;
  return Object.hasOwn(entries, name) ? entries[name] : undefined;
}

const namesIn = (schema: Schema): string[] => Object.keys(layoutOf(schemaFor(undefined, schema)).entries ?? {});

const suggestion = (meant: string | undefined): string => (meant ? `; did you mean "${meant}"?` : "");

function unknownKey(name: string, section: Schema, path: Path, top: Schema): string {
  const { key } = layoutOf(section);
  const sectionName = shown(keyOf(path));
  if (key)
    return `${quoted(name)} in ${sectionName} must be ${v.safeParse(key, name).issues?.[0].message ?? "renamed"}`;
  const what = keyOf(path) === "rules" ? `rule ${quoted(name)}` : `key ${quoted(name)}`;
  const unknown = `unknown ${what}${path.length > 0 && path[0] !== "rules" ? ` in ${sectionName}` : ""}`;
  if (namesIn(top).includes(name)) return `${unknown}; it belongs at the top level`;
  const home = Object.entries(layoutOf(top).entries ?? {}).find(([, inner]) => namesIn(inner).includes(name));
  return unknown + (home ? `; it belongs inside "${home[0]}"` : suggestion(nearest(name, namesIn(section))));
}

function wrongValue(path: Path, written: unknown, schema: Schema, issue: v.BaseIssue<unknown>): string {
  const subject = path.length === 0 ? "the file" : shown(keyOf(path));
  const missing = issue.path?.[0]?.key;
  if (missing !== undefined) return `${subject} has no usable "${missing}"`;
  if (typeof written === "object" && written !== null) return `${subject} must be ${issue.message}`;
  const words = (layoutOf(schema).options ?? []).filter((option) => typeof option === "string");
  const found = typeof written === "string" ? quoted(written) : String(written);
  const meant = written === false ? words.find((word) => word === "off") : nearest(String(written), words);
  return `${subject} must be ${issue.message}, not ${found}${suggestion(meant)}`;
}
