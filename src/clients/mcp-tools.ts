// What a call of an MCP server's tool does. Users name their servers, so a tool is known by its own name and arguments.

import path from "node:path";
import type { Call } from "../predict/call.ts";
import { lstat, upwards } from "../system/paths.ts";
import { shellLine } from "../system/text.ts";
import { changeCall, systemShellCall, writeCall } from "./adapter.ts";
import { type Fields, listOf, nameOf, textOf } from "./payload.ts";
import { onlyReads, opaqueCall } from "./unknown-tools.ts";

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
];

/** A server that runs commands on another machine says so in its name or its arguments. */
const ELSEWHERE = /ssh|remote|docker|container|kube|sandbox|cloud|sql|redis|,(host|server|pod)/i;

/** `name` is the client's, with the server's name in front. Undefined for a tool that changes no file. */
export function mcpCall(name: string, input: Fields, cwd: string): Call | undefined {
  if (/cotenant(_guard)?[_-]+[a-z]+$/.test(name)) return undefined;
  const known = FILE_TOOLS.find((tool) => tool.name.test(name) && tool.needs.every((key) => nameOf(input[key])));
  if (known) return known.call(input, (key) => path.resolve(projectAround(cwd), textOf(input[key]) ?? ""));
  if (onlyReads(name)) return undefined;
  const isLocalCommand = nameOf(input.command) && !ELSEWHERE.test([name, ...Object.keys(input)].join());
  if (!isLocalCommand || "path" in input) return opaqueCall(name, input);
  const folder = path.resolve(projectAround(cwd), textOf(input.cwd ?? input.workdir ?? input.directory) ?? "");
  const args = Array.isArray(input.args) ? ` ${shellLine(input.args.map(String))}` : "";
  return systemShellCall({ command: `${shellLine(["cd", folder])}; ${input.command}${args}` });
}

/** A server does not follow the shell's `cd`. Its paths start at the project that it was started in. */
const projectAround = (cwd: string): string =>
  [...upwards(cwd)].find((folder) => [".serena", ".git"].some((name) => lstat(path.join(folder, name)))) ?? cwd;
