import type { Finding } from "../rules/finding.ts";
import { unique } from "../system/collections.ts";
import type { Verdict } from "./verdict.ts";

/** The verdict on one event, as its stages add to it. */
export class Reply {
  level: Verdict["level"] = "allow";
  findings: readonly Finding[] = [];
  reason: string | undefined;
  holdTurn: string | undefined;
  readonly toModel: string[] = [];
  /** What it tells the model is about lost work. */
  isUrgent = false;
  readonly toPerson: string[] = [];
  /** The stages that failed, to be logged and told at the end. */
  readonly failures: { readonly doing: string; readonly error: unknown }[] = [];

  /** A stage that fails must not take the others with it: a full disk is no reason to stop judging. */
  attempt<T>(doing: string, stage: () => T): T | undefined {
    try {
      return stage();
    } catch (error) {
      this.failures.push({ doing, error });
      return undefined;
    }
  }

  verdict(): Verdict {
    const joined = (lines: readonly string[]): string | undefined => unique(lines).join("\n") || undefined;
    const { level, findings, reason, holdTurn } = this;
    return { level, findings, reason, holdTurn, context: joined(this.toModel), toPerson: joined(this.toPerson) };
  }
}
