// One result of `cotenant doctor`.
import { messageOf } from "./errors.ts";
import { printable } from "./text.ts";

/** Only a `problem` makes `doctor` exit 1. A `note` is true and harmless, but proves nothing. */
export type CheckStatus = "ok" | "note" | "warning" | "problem" | "could-not-run" | "fixed";

export interface Check {
  /** What was looked at, for scripts: "hook-runs", "records". */
  readonly id: string;
  readonly status: CheckStatus;
  readonly client?: string;
  readonly message: string;
  /** What the person can do about it. */
  readonly fix?: string;
  /** Present where the fix is safe to apply unasked. */
  readonly repair?: () => void;
}

const withStatus =
  (status: CheckStatus) =>
  (id: string, message: string, fix?: string, repair?: () => void): Check => ({ id, status, message, fix, repair });

export const ok = withStatus("ok");
export const note = withStatus("note");
export const warning = withStatus("warning");
export const problem = withStatus("problem");
export const couldNotRun = withStatus("could-not-run");

/** Reports a check that throws as `could-not-run`, so that the other checks still run. */
export function attempt(id: string, examine: () => readonly Check[]): readonly Check[] {
  try {
    return examine();
  } catch (error) {
    return [couldNotRun(id, `${id}: ${printable(messageOf(error), 300)}`)];
  }
}
