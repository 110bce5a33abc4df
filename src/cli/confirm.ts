import { Refusal } from "../base/errors.ts";

export const hasTerminal = (): boolean => Boolean(process.stdin.isTTY && process.stdout.isTTY);

/** Returns only if the plan just shown may go ahead. With no terminal that takes `--yes`. */
export async function confirm(question: string, { yes }: { readonly yes?: boolean }): Promise<void> {
  if (yes) return;
  if (!hasTerminal())
    throw new Refusal("nothing was changed, since there is no terminal to ask in", "Add --yes to go ahead.");
  const prompts = await import("@clack/prompts");
  if ((await prompts.confirm({ message: question, initialValue: false })) !== true)
    throw new Refusal("nothing was changed");
}
