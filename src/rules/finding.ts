import type { RuleName } from "../config/rule-table.ts";
import type { SessionState } from "../sessions/session.ts";

/** What one rule has against one command of a call. It is plain data, for the hook, `explain` and the log. */
export interface Finding {
  /** `policy` is one of the user's own rules. */
  readonly rule: RuleName | "policy";
  readonly level: "warn" | "ask" | "block";
  /** The command or edit that it is about. */
  readonly subject: string;
  /** Where the subject runs a script: the command in it that does the harm. */
  readonly script?: ScriptLine;
  /** A sentence without its full stop: "it would discard uncommitted work of another live session". */
  readonly harm: string;
  readonly evidence: readonly Evidence[];
  /** A line to run in place of the whole call. It does the caller's part and passes the guard. */
  readonly advice?: string;
  /** What the advice leaves undone, or does in another way. */
  readonly adviceNote?: string;
  /** Another way forward, in words. */
  readonly hint?: string;
  /** An override lifted it. */
  readonly overridden?: boolean;
}

export interface ScriptLine {
  readonly command: string;
  /** From the call's folder. */
  readonly file: string;
  readonly line: number;
  /** For a part of a file: `script "build"`, `target "clean"`. */
  readonly task?: string;
}

export interface Evidence {
  /** Ready to print: "src/auth.ts (+41 -3)", "commit 1a2b3c4". Empty when the session itself is the point. */
  readonly what: string;
  /** Absent for what is nobody's in particular, such as a tree. */
  readonly owner?: TitledOwner | "unowned";
}

export interface TitledOwner {
  readonly id: string;
  readonly name: string;
  readonly client: string;
  readonly state: SessionState;
  /** `"fix-login", Claude Code, active 12 s ago` */
  readonly description: string;
  readonly presumed?: boolean;
}
