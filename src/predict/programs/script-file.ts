import { wordsOf } from "../shell/words.ts";
import type { Program } from "./run.ts";

const SHEBANG = /^#![ \t]*(?:\S*\/env[ \t]+(?:-S[ \t]+)?)?(?:\S*\/)?((?:ba|da|a|z|m?k)?sh)(?=\s|$)(.*)/;

/** The shell and its options, for a script's text. Undefined if its `#!` line names another interpreter. */
export function shellOf(text: string): string[] | undefined {
  if (!text.startsWith("#!")) return ["sh"];
  const [, shell, flags = ""] = SHEBANG.exec(text) ?? [];
  return shell ? [shell, ...(flags.match(/\S+/g) ?? [])] : undefined;
}

/** A program that is started by its path is read, if it is a shell script. */
export const scriptFile: Program = (run) => {
  const { path, args } = run.command;
  const file = path && run.pathOf(path);
  const text = file === undefined || /\.(ps1|cmd|bat)$/i.test(file) ? undefined : run.readScript(file);
  const shell = text === undefined ? undefined : shellOf(text);
  return path && shell ? run.launch([...wordsOf(...shell), path, ...args]) : run.opaque();
};
