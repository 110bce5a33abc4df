// What a tool does that no adapter lists, going by its name and the shape of its arguments.
import type { Call } from "../predict/call.ts";
import { changeCall, patchCall, systemShellCall, writeCall } from "./adapter.ts";
import { type Fields, nameOf, textOf } from "./payload.ts";

const READING =
  /^(get|list|ls|read|search|find|grep|glob|query|fetch|show|view|describe|lookup|resolve|check|count|status|diff|log|info|tree|docs|think|sequentialthinking|instructions|overview|diagnostics|errors|usages|lsp|snapshot|navigate)$/;
const WRITING =
  /^(write|edit|create|update|delete|remove|replace|insert|move|rename|apply|patch|save|set|add|fix|format|run|exec|execute|download|generate|install|restore|reset|conflicts?)$/;

/** An argument that is longer names no path. */
const LONGEST_PATH = 256;
const MOST_ARGUMENTS = 100;

const wordsOf = (name: string): string[] =>
  (name.split("__").at(-1) ?? "").split(/[^a-zA-Z]+|(?<=[a-z])(?=[A-Z])/).map((word) => word.toLowerCase());

export const onlyReads = (name: string): boolean =>
  wordsOf(name).some((word) => READING.test(word)) && !wordsOf(name).some((word) => WRITING.test(word));

/** For a tool that may write any file. */
export function opaqueCall(name: string, input: Fields): Call {
  const texts = Object.values(input).flatMap((value) => [value].flat().flatMap((each) => nameOf(each) ?? []));
  return { kind: "tool", name, args: texts.filter(({ length }) => length < LONGEST_PATH).slice(0, MOST_ARGUMENTS) };
}

/** The first argument whose name fits, in any of the usual spellings. */
const argument = (input: Fields, name: RegExp): unknown =>
  Object.entries(input).find(([key]) => name.test(key.replace(/[_-]/g, "").toLowerCase()))?.[1];

/** For one of a client's own tools. Undefined if it carries neither a command nor a path. */
export function callByShape(name: string, input: Fields): Call | undefined {
  // A tool with a prompt starts an agent, whose calls are reported one by one.
  if (onlyReads(name) || "prompt" in input) return undefined;
  const patch = Object.values(input).find((value) => textOf(value)?.trimStart().startsWith("*** Begin Patch"));
  if (patch) return patchCall(String(patch));
  const file = nameOf(argument(input, /^(target|absolute|notebook)?(file(path|name)?|path)$/));
  if (file === undefined) {
    const command = nameOf(argument(input, /^(command(line)?|cmd)$/));
    return command === undefined ? undefined : systemShellCall({ command });
  }
  const [from, to] = [/^old(str(ing)?|text)$/, /^new(str(ing)?|text)$/].map((key) => argument(input, key));
  const content = argument(input, /^(contents?|filetext)$/);
  const has = (verb: RegExp): boolean => wordsOf(name).some((word) => verb.test(word));
  if (from !== undefined) return changeCall(file, [from, to]);
  if (has(/^(append|insert)$/)) return changeCall(file);
  if (content !== undefined) return writeCall(file, content);
  if (has(/^(delete|remove)$/) && Object.keys(input).every((key) => !/line|cell|symbol/i.test(key)))
    return { kind: "edit", edits: [{ type: "delete", path: file }] };
  if (input.command === "view") return undefined;
  return has(/^(edit|editor|replace|patch)$/) ? changeCall(file) : opaqueCall(name, input);
}
