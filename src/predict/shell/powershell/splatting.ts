// `Remove-Item @params`. Each entry of a table is kept as a variable of its own.
import { sketchOf, wordsOf } from "../words.ts";
import { splitAt, type Token, tokenize } from "./tokens.ts";
import { type Frame, outputOf, variableKey } from "./values.ts";

/** The first item of a table's variable. The others are its keys. */
const TABLE = "\uffff table";

/** False unless the value is one table with plain keys. */
export function assignTable(name: string, value: readonly Token[], frame: Frame): boolean {
  const [part, extra] = value.length === 1 ? (value[0]?.parts ?? []) : [];
  if (part?.type !== "table" || extra) return false;
  const entries = splitAt(part.tokens, ";").flatMap(({ tokens: [first, ...rest] }) => {
    const text = first && frame.scope.source.slice(first.pos, (rest.at(-1) ?? first).end);
    return text ? [/^['"]?(\w+)['"]?\s*=(.*)$/s.exec(text)] : [];
  });
  if (!entries.every((entry) => entry !== null)) return false;
  for (const [, key, source = ""] of entries) {
    const items = outputOf(tokenize(source) ?? [], { ...frame, scope: { ...frame.scope, source } });
    frame.state.set(variableKey(`${name}.${key}`), items, false);
  }
  frame.state.set(variableKey(name), wordsOf(TABLE, ...entries.map(([, key = ""]) => key)), false);
  return true;
}

/** The arguments with each `@name` spelled out. Undefined if one of those is not known. */
export function unsplatted(tokens: readonly Token[], { state }: Frame): Token[] | undefined {
  const spelled = tokens.map((token): Token[] | undefined => {
    const name = /^@(\w+)$/.exec(token.text)?.[1];
    if (name === undefined) return [token];
    const [first, ...keys] = state.items(variableKey(name)) ?? [];
    if (first && sketchOf(first) === TABLE)
      return keys.map(({ text: key }) => ({
        ...token,
        text: `-${key}:$value`,
        parts: [
          { type: "bare", text: `-${key}:` },
          { type: "variable", name: `${name}.${key}` },
        ],
      }));
    const items = first ? [first, ...keys] : [];
    if (!first || items.some(({ known }) => !known)) return undefined;
    return items.map(({ text }) => ({
      ...token,
      text: "$item",
      parts: [{ type: "quoted", parts: [{ type: "bare", text }] }],
    }));
  });
  return spelled.every((each) => each !== undefined) ? spelled.flat() : undefined;
}
