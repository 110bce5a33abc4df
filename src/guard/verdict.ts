import type { Finding } from "../rules/finding.ts";

/** The guard's answer to one event. An adapter puts it into its client's reply. */
export interface Verdict {
  readonly level: "allow" | "warn" | "ask" | "block";
  readonly findings: readonly Finding[];
  /** Why the call is stopped. Present for `ask` and `block`. */
  readonly reason?: string;
  /** Warnings and notices for the model. */
  readonly context?: string;
  /** A line for the person. */
  readonly toPerson?: string;
  /** At the end of a turn: the agent must go on, and this is why. */
  readonly holdTurn?: string;
}

export const SILENT: Verdict = { level: "allow", findings: [] };
