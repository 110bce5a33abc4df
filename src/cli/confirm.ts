import { Refusal } from "../system/errors.ts";
import type { Flags } from "./command.ts";
import { clearProgress, remark } from "./output.ts";

export const hasTerminal = (): boolean => Boolean(process.stdin.isTTY && process.stdout.isTTY);

export const declined = (): Refusal => new Refusal("nothing was changed");

/** Returns only if the plan just shown may go ahead. With no terminal that takes `--yes`. */
export async function confirm(question: string, { yes }: Flags): Promise<void> {
  if (yes) return;
  if (!hasTerminal())
    throw new Refusal("nothing was changed, since there is no terminal to ask in", "Add --yes to go ahead.");
  if (!(await isAgreed(question))) throw declined();
}

/** Asks in the terminal. Ctrl-C ends the command. */
export async function isAgreed(question: string): Promise<boolean> {
  clearProgress();
  const prompts = await import("@clack/prompts");
  const answer = await prompts.confirm({ message: question, initialValue: false });
  if (prompts.isCancel(answer)) throw declined();
  return answer;
}

/** A script without `--yes` exits 1 even on an empty plan, so that its author notices before a plan has steps. */
export function endEmptyPlan({ yes, dryRun }: Flags): void {
  if (yes || dryRun || hasTerminal()) return;
  remark("With no terminal to ask in, this exits 1 unless you add --yes or --dry-run.");
  process.exitCode = 1;
}
