// Hooks as `[[hooks]]` tables in a TOML file. Kimi drops comments when it saves the file, so ours are known by their command.
import { parse, stringify } from "smol-toml";
import { orUndefined } from "../../system/errors.ts";
import { type Fields, listOf, textOf } from "../payload.ts";
import { isOurCommand } from "../registration/hooks.ts";
import type { Hook, PriorState, RegistrationEditor } from "../registration/setup.ts";

/** A table with the empty line before it, up to its last key. Comments after that belong to what follows. */
const TABLE = /(?:^\r?\n)?^[ \t]*\[\[\s*hooks\s*\]\].*(?:(?:\r?\n[ \t]*(?:#.*)?)*\r?\n[ \t]*[^\s[#].*)*(?:\r?\n)?/gm;
const EMPTY_LIST = /^hooks[ \t]*=[ \t]*\[\s*\]/m;
/** TOML allows no table beside `hooks = []`, so that line is made a comment for the time being. */
const SET_ASIDE = "# Until cotenant is uninstalled: ";

const ownTables = (text: string): Fields[] =>
  listOf(parse(text).hooks).filter(({ command }) => isOurCommand(textOf(command) ?? ""));

const hooksIn = (text: string): Hook[] =>
  ownTables(text).map(({ event, matcher, ...handler }) => ({
    event: textOf(event) ?? "",
    matcher: textOf(matcher),
    handler,
  }));

/** The client rejects a key that it does not know. */
const tableOf = ({ event, matcher, handler: { command, timeout } }: Hook): string =>
  `${stringify({ hooks: [{ event, matcher, command, timeout }] }).trim()}\n`;

const withoutHooks = (text: string): string =>
  text.replace(TABLE, (table) => (orUndefined(() => ownTables(table).length) ? "" : table));

export const tomlHooks: RegistrationEditor = {
  find: (text) => (hooksIn(text).length > 0 ? hooksIn(text) : undefined),
  add: (original, { hooks }, earlier = {}) => {
    const text = original ?? "";
    const [have, want] = [hooksIn(text), hooks].map((some) => some.map(tableOf).join("\n"));
    const isEnded = /(^|\n)$/.test(text);
    const prior: PriorState = have ? earlier : original === undefined ? {} : { file: isEnded ? "" : "unended" };
    if (have === want) return { text, prior };
    const rest = withoutHooks(text).replace(EMPTY_LIST, (line) => SET_ASIDE + line.replace(/\r?\n/g, ""));
    const gap = rest === "" ? "" : rest.endsWith("\n") ? "\n" : "\n\n";
    const result = rest + `${gap}${want}`.replaceAll("\n", text.includes("\r\n") ? "\r\n" : "\n");
    if (orUndefined(() => hooksIn(result).length) !== hooks.length)
      throw new Error("its hooks are one inline list, which cannot be added to. Write them as [[hooks]] tables");
    return { text: result, prior };
  },
  remove: (text, prior = {}) => {
    if (!text.includes("cotenant") || hooksIn(text).length === 0) return text;
    const without = withoutHooks(text);
    const rest = "hooks" in parse(without) ? without : without.replace(SET_ASIDE, "");
    if (prior.file === undefined && rest.trim() === "") return undefined;
    return prior.file === "unended" ? rest.replace(/\r?\n$/, "") : rest;
  },
};
