// What the replies of all clients share.
import type { Verdict } from "../guard/verdict.ts";

export const isStopped = ({ level }: Verdict): boolean => level === "ask" || level === "block";

/** Joins the texts that are given as paragraphs. */
export const together = (...texts: readonly (string | undefined)[]): string | undefined =>
  texts.filter(Boolean).join("\n\n") || undefined;

/** Why the call is stopped, with the notices that would otherwise wait for a tool result that never comes. */
export const refusalOf = ({ reason, context }: Verdict): string =>
  together(reason, context) ?? "cotenant stopped this call.";
