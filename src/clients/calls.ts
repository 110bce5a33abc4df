// Builds the guard's `Call` from the arguments of a client's tool.
import type { Call, Dialect, Replacement } from "../predict/call.ts";
import { parsePatch } from "../predict/patch.ts";
import { type Fields, required, textOf } from "./payload.ts";

/** For each tool that can change a file, what a call of it does. Undefined if this call changes none. */
export type Tools = Readonly<Record<string, (input: Fields) => Call | undefined>>;

/** Every client's shell tool has its line in `command`. */
export const shellCall = (input: Fields, dialect: Dialect = "bash"): Call => ({
  kind: "shell",
  command: required(input, "command"),
  dialect,
});

/** For a client with one shell tool, which is PowerShell on Windows. */
export const systemShellCall = (input: Fields): Call =>
  shellCall(input, process.platform === "win32" ? "powershell" : "bash");

export const patchCall = (patch: string): Call => ({ kind: "edit", edits: parsePatch(patch) });

export const writeCall = (file: string, content: unknown): Call => ({
  kind: "edit",
  edits: [{ type: "write", path: file, content: textOf(content) }],
});

/** What a payload gives as `[from, to, all]`. */
type RawReplacement = readonly unknown[];

/** Undefined if any replacement cannot be read: the edit's result is then not known beforehand. */
export function replacementsOf(raw: readonly RawReplacement[]): Replacement[] | undefined {
  const replacements = raw.flatMap(([from, to, all]): Replacement[] =>
    typeof from === "string" && typeof to === "string" ? [{ from, to, all: all === true }] : [],
  );
  return replacements.length > 0 && replacements.length === raw.length ? replacements : undefined;
}

export const changeCall = (file: string, ...raw: readonly RawReplacement[]): Call => ({
  kind: "edit",
  edits: [{ type: "change", path: file, replacements: replacementsOf(raw) }],
});

/** For an edit tool that makes a new file when the text to replace is empty. */
export const replaceCall = (file: string, from: unknown, to: unknown, all?: unknown): Call =>
  from === "" ? writeCall(file, to) : changeCall(file, [from, to, all]);
