// What the guard itself writes to the journal.
import type { Finding } from "../rules/finding.ts";
import type { JournalEntry } from "../store/journal.ts";

/** A call that some rule objected to. */
export interface VerdictEntry extends JournalEntry {
  readonly type: "verdict";
  readonly level: "warn" | "ask" | "block" | "override";
  /** The whole call, with its secrets masked. */
  readonly call: string;
  readonly findings: readonly Finding[];
}

/** A call took away uncommitted work or commits that the rules had not weighed, or that were a peer's. */
export interface LossEntry extends JournalEntry {
  readonly type: "loss";
  /** The id to restore from. */
  readonly snapshot: string;
  readonly call: string;
  readonly victim?: string;
  /** Absolute paths, or refs. */
  readonly lost: readonly string[];
}

/** A check could not run. */
export interface ErrorEntry extends JournalEntry {
  readonly type: "error";
  readonly doing: string;
  readonly message: string;
}
