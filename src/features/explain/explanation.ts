// What `explain` gives. The library publishes these types, so they are spelled out and import none of the guard's own.

export interface Explanation {
  /** `ask` and `block` would stop the call. */
  readonly level: "allow" | "warn" | "ask" | "block";
  /** An `opaque` call's effects cannot be foreseen. Nor can a `bounded` one's, but they keep to known paths. */
  readonly kind: "read-only" | "understood" | "bounded" | "opaque";
  readonly findings: readonly FindingReport[];
  readonly effects: readonly EffectReport[];
  /** What the session would read. */
  readonly message: string;
}

/** One rule that fires on one command of the call. */
export interface FindingReport {
  readonly rule: string;
  readonly level: "warn" | "ask" | "block";
  /** The command or edit that the rule fires on. */
  readonly subject: string;
  /** Where the subject runs a script: the command in it that does the harm, and where that is written. */
  readonly script?: { readonly command: string; readonly file: string; readonly line: number; readonly task?: string };
  readonly harm: string;
  readonly evidence: readonly {
    readonly what: string;
    readonly owner?: "unowned" | { readonly id: string; readonly name: string; readonly client: string };
  }[];
  /** A line to run in place of the whole call. It does the caller's part and passes the guard. */
  readonly advice?: string;
  /** What the advice leaves undone, or does in another way. */
  readonly adviceNote?: string;
  readonly hint?: string;
  readonly overridden?: boolean;
}

export interface EffectReport {
  /** "write", "discard", "stage", "commit", "move-head" and so on. */
  readonly kind: string;
  /** The command of the line that has this effect. */
  readonly command: string;
  readonly how?: string;
  readonly tree?: string;
  /** From the root of `tree`, or absolute outside any. */
  readonly paths: readonly string[];
  /** What the effect concerns that is no file: a ref, commits, a reason. */
  readonly detail?: string;
}
