// What a call of an MCP server's tool does. Users name their servers, so a tool is known by its own name and arguments.
import path from "node:path";
import type { Call } from "../predict/call.ts";
import { lstat, upwards } from "../system/paths.ts";
import { shellLine } from "../system/text.ts";
import { changeCall, systemShellCall, writeCall } from "./adapter.ts";
import { type Fields, listOf, nameOf, textOf } from "./payload.ts";

/** Gives the path that an argument names. */
type PathIn = (key: string) => string;

interface FileTool {
  /** The end of the name that the client gives it. */
  readonly name: RegExp;
  /** Arguments that must hold text. Without them it is another server's tool. */
  readonly needs: readonly string[];
  readonly call: (input: Fields, pathIn: PathIn) => Call | undefined;
}

const FILE_TOOLS: readonly FileTool[] = [
  // The filesystem server.
  {
    name: /write_file$/,
    needs: ["path"],
    call: (input, pathIn) =>
      input.mode === "append" ? changeCall(pathIn("path")) : writeCall(pathIn("path"), input.content),
  },
  {
    name: /edit_file$/,
    needs: ["path"],
    call: ({ dryRun, edits }, pathIn) =>
      dryRun === true
        ? undefined
        : changeCall(pathIn("path"), ...listOf(edits).map((each) => [each.oldText, each.newText])),
  },
  {
    name: /move_file$/,
    needs: ["source", "destination"],
    call: (_, pathIn) => ({
      kind: "edit",
      edits: [{ type: "move", path: pathIn("source"), to: pathIn("destination") }],
    }),
  },
  { name: /create_directory$/, needs: ["path"], call: () => undefined },

  // Serena.
  {
    name: /create_text_file$/,
    needs: ["relative_path"],
    call: ({ content }, pathIn) => writeCall(pathIn("relative_path"), content),
  },
  {
    name: /(replace_(content|regex|lines|symbol_body)|insert_(at_line|(after|before)_symbol)|delete_(lines|symbol))$/,
    needs: ["relative_path"],
    call: ({ mode, needle, repl, allow_multiple_occurrences: all }, pathIn) =>
      changeCall(pathIn("relative_path"), ...(mode === "literal" ? [[needle, repl, all]] : [])),
  },
  {
    name: /execute_shell_command$/,
    needs: ["command"],
    call: ({ command }, pathIn) => systemShellCall({ command: `${shellLine(["cd", pathIn("cwd")])}; ${command}` }),
  },
];

const READING =
  /^(get|list|read|search|find|query|fetch|show|view|describe|lookup|resolve|check|count|status|diff|log|info|tree|docs|think|sequentialthinking|instructions|overview|diagnostics|snapshot|navigate)$/;
const WRITING =
  /^(write|edit|create|update|delete|remove|replace|insert|move|rename|apply|patch|save|set|add|fix|format|run|exec|execute|download|generate|install|restore|reset|conflicts?)$/;

/** An argument that is longer names no path. */
const LONGEST_PATH = 256;
const MOST_ARGUMENTS = 100;

/** `name` is the client's, with the server's name in front. Undefined for a tool that changes no file. */
export function mcpCall(name: string, input: Fields, cwd: string): Call | undefined {
  if (/cotenant(_guard)?[_-]+[a-z]+$/.test(name)) return undefined;
  const known = FILE_TOOLS.find((tool) => tool.name.test(name) && tool.needs.every((key) => nameOf(input[key])));
  if (known) return known.call(input, (key) => path.resolve(projectAround(cwd), textOf(input[key]) ?? ""));
  const words = (name.split("__").at(-1) ?? "")
    .split(/[^a-zA-Z]+|(?<=[a-z])(?=[A-Z])/)
    .map((word) => word.toLowerCase());
  if (words.some((word) => READING.test(word)) && !words.some((word) => WRITING.test(word))) return undefined;
  const texts = Object.values(input).flatMap((value) => [value].flat().flatMap((each) => nameOf(each) ?? []));
  return { kind: "tool", name, args: texts.filter(({ length }) => length < LONGEST_PATH).slice(0, MOST_ARGUMENTS) };
}

/** A server does not follow the shell's `cd`. Its paths start at the project that it was started in. */
const projectAround = (cwd: string): string =>
  [...upwards(cwd)].find((folder) => [".serena", ".git"].some((name) => lstat(path.join(folder, name)))) ?? cwd;
