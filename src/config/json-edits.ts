// Edits to JSON with comments that touch no other byte. `removed` is the exact inverse of `appended`, except in a
// container that was empty. jsonc-parser's own edits reformat their neighbours, so only its parser is used.
import type { Node } from "jsonc-parser";
import { endOf, jsonc, lineAt, parse } from "./jsonc.ts";

export type { Node };
export type JsonPath = readonly (string | number)[];

const COMMENTS = /\/\/[^\r\n]*|\/\*[\s\S]*?\*\//g;
const BLANKS_AND_COMMENTS = new RegExp(`^(?:[\\s\\u200b]|${COMMENTS.source})*`);

export class JsonMistake extends Error {
  readonly line: number;

  constructor(message: string, text: string, offset: number) {
    super(message);
    this.line = lineAt(text, offset);
  }
}

/** Undefined for a text of only blanks and comments. */
export function parsed(text: string): Node | undefined {
  const { root, mistake } = parse(text);
  if (mistake) throw new JsonMistake(mistake.message, text, mistake.offset);
  return root;
}

/** Of two properties with one name the last counts, as it does for the client. */
export const nodeAt = (text: string, route: JsonPath): Node | undefined =>
  route.reduce<Node | undefined>(
    (node, step) =>
      typeof step === "number"
        ? node?.children?.[step]
        : node?.children?.findLast(({ type, children }) => type === "property" && children?.[0]?.value === step)
            ?.children?.[1],
    parsed(text),
  );

export const valueIn = (node: Node | undefined): unknown => node && jsonc().getNodeValue(node);

export const sourceOf = (text: string, node: Node): string => text.slice(node.offset, endOf(node));

export const replaced = (text: string, node: Node, source: string): string =>
  spliced(text, node.offset, endOf(node), source);

const lineEndOf = (text: string): string => /\r\n?|\n/.exec(text)?.[0] ?? "\n";

/** Gives a text that is empty, or holds only comments, an object at its root. */
export const withRoot = (text: string): string =>
  parsed(text) ? text : `${text && text + lineEndOf(text)}{}${lineEndOf(text)}`;

export function containerAt(text: string, route: JsonPath, type: "object" | "array"): Node {
  const node = nodeAt(text, route);
  if (node?.type === type) return node;
  const name = route.length > 0 ? `"${route.join(".")}"` : "the file";
  throw new JsonMistake(`${name} should be a JSON ${type}`, text, node?.offset ?? 0);
}

/** Sets a key, and makes the objects above it that are missing. */
export function withValue(text: string, keys: readonly string[], value: unknown): string {
  const [node, above, key = ""] = [nodeAt(text, keys), keys.slice(0, -1), keys.at(-1)];
  if (node) return replaced(text, node, JSON.stringify(value));
  if (!nodeAt(text, above)) return withValue(text, above, { [key]: value });
  return appended(text, containerAt(text, above, "object"), value, key);
}

/** Adds a last item to an array or, with a key, to an object, laid out like the rest of the text. */
export function appended(text: string, container: Node, value: unknown, key?: string): string {
  const close = endOf(container) - 1;
  const last = container.children?.at(-1);
  const at = text.slice(0, close).trimEnd().length;
  const isOneLine = !/[\r\n]/.test(last ? sourceOf(text, container) : text.trim());
  const compact = isOneLine && (last !== undefined || container.parent !== undefined);
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const outer = lineEndOf(text) + indentAt(text, container.offset);
  const item = `${key === undefined ? "" : `${JSON.stringify(key)}: `}${JSON.stringify(value, undefined, compact ? "" : unit)}`;
  const laidOut = compact ? ` ${item}` : `\n${item}`.replaceAll("\n", outer + unit);
  if (!last) return spliced(text, at, at, laidOut + (compact || /[\r\n]/.test(text.slice(at, close)) ? "" : outer));
  if (commaAfter(text, last) !== undefined) return spliced(text, at, at, `${laidOut},`);
  return spliced(spliced(text, at, at, laidOut), endOf(last), endOf(last), ",");
}

/** Takes an item out of its array, or a value with its key out of its object. */
export function removed(text: string, value: Node): string {
  const item = value.parent?.type === "property" ? value.parent : value;
  const siblings = item.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(item) - 1];
  const after = commaAfter(text, item);
  const end = after === endOf(item) ? after + 1 : endOf(item);
  const before = text.slice(0, item.offset).trimEnd();
  const lastComment = before
    .slice(previous ? endOf(previous) : item.parent?.offset)
    .match(COMMENTS)
    ?.at(-1);
  // What is left of the item's line must not slide into a comment on the line above.
  const keepsLine =
    lastComment?.startsWith("//") && before.endsWith(lastComment) && !/^[ \t]*[\r\n]/.test(text.slice(end));
  const start = keepsLine ? item.offset : before.length;
  if (after !== undefined) return spliced(spliced(text, after, after + 1, ""), start, endOf(item), "");
  const rest = spliced(text, start, end, "");
  const comma = previous && commaAfter(text, previous);
  return comma === undefined ? rest : spliced(rest, comma, comma + 1, "");
}

const spliced = (text: string, from: number, to: number, insert: string): string =>
  text.slice(0, from) + insert + text.slice(to);

function indentAt(text: string, offset: number): string {
  const lines = text.slice(0, offset).split(/[\r\n]/);
  return /^[ \t]*/.exec(lines.at(-1) ?? "")?.[0] ?? "";
}

function commaAfter(text: string, node: Node): number | undefined {
  const next = endOf(node) + (BLANKS_AND_COMMENTS.exec(text.slice(endOf(node)))?.[0].length ?? 0);
  return text[next] === "," ? next : undefined;
}
