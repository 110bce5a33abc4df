import type { Source } from "../../clients/registration/plan.ts";
import type { LoadedConfig } from "../../config/config.ts";
import type { Scope } from "../../store/repository.ts";
import { messageOf } from "../../system/errors.ts";
import type { Tree } from "../../system/git/trees.ts";
import type { Runtime } from "../../system/runtime.ts";
import { printable } from "../../system/text.ts";

/** Only a `problem` fails the checkup. A `note` is true and harmless, but proves nothing. */
export type Status = "ok" | "note" | "warning" | "problem" | "could-not-run" | "fixed";

export interface Check {
  /** What was looked at, for scripts: "hook-runs", "records". */
  readonly id: string;
  readonly status: Status;
  readonly client?: string;
  readonly message: string;
  /** What the person can do about it. */
  readonly fix?: string;
  /** Present where the fix is safe to apply unasked. */
  readonly repair?: () => void;
}

/** Where the checkup runs. */
export interface Site {
  readonly runtime: Runtime;
  readonly scope: Scope | undefined;
  readonly tree: Tree | undefined;
  /** The user's own config where there is no scope. */
  readonly loaded: LoadedConfig;
  /** What a repair installs from. */
  readonly source: Source;
}

const withStatus =
  (status: Status) =>
  (id: string, message: string, fix?: string, repair?: () => void): Check => ({ id, status, message, fix, repair });

export const ok = withStatus("ok");
export const note = withStatus("note");
export const warning = withStatus("warning");
export const problem = withStatus("problem");
export const couldNotRun = withStatus("could-not-run");

/** A check that fails hides no other, and does not look like one that passed. */
export function attempt(id: string, examine: () => readonly Check[]): readonly Check[] {
  try {
    return examine();
  } catch (error) {
    return [couldNotRun(id, `${id}: ${printable(messageOf(error), 300)}`)];
  }
}
