import { CommanderError } from "commander";
import { codeOf, messageOf, Refusal, UserError } from "../system/errors.ts";
import { printable } from "../system/text.ts";
import { paint, remark } from "./output.ts";

const IN_A_SANDBOX = "In an agent's sandbox, this command needs the client's approval to run outside it.";

const SYSTEM_HINTS: Readonly<Record<string, string>> = {
  EROFS: `The repository is read-only here. ${IN_A_SANDBOX}`,
  EACCES: `Check the permissions there. ${IN_A_SANDBOX}`,
  EPERM: `Check the permissions there. ${IN_A_SANDBOX}`,
  ENOSPC: "The disk is full. `cotenant gc` frees what cotenant can spare.",
};

/** Prints one line and a hint, never a stack trace, and gives the exit status. */
export function reportFailure(error: unknown): number {
  // Commander has printed its own line already.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  if (process.env.COTENANT_DEBUG && error instanceof Error) remark(error.stack ?? "");
  const known = error instanceof UserError;
  const hint = known
    ? error.hint
    : (SYSTEM_HINTS[codeOf(error) ?? ""] ?? "Run it again with COTENANT_DEBUG=1 to see where it failed.");
  remark(`${paint("red", "cotenant:", process.stderr)} ${known ? error.message : printable(messageOf(error), 400)}`);
  if (hint) remark(hint);
  return error instanceof Refusal ? 1 : 2;
}

/** Commander repeats the word that it could not read, and puts a suggestion on a line of its own. */
export function reportMisuse(text: string): void {
  for (const line of text.trimEnd().split(/\n(?=\(Did you mean)/)) remark(printable(line, 400));
}
