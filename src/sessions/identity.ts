/** Who is speaking, as the client says it. */
export interface Identity {
  /** "claude-code", "codex", "pi" and so on. */
  readonly client: string;
  readonly sessionId: string;
  /** Set for a subagent. `sessionId` is then its parent's. */
  readonly agentId?: string;
  readonly agentType?: string;
  /** The client's process. Absent where it cannot be known, as behind a shared daemon. */
  readonly pid?: number;
  /** That process holds one conversation at a time, so a new id in it replaces the last. */
  readonly soleSession?: boolean;
  /** A command in its shell speaks, and no hook. */
  readonly unhooked?: boolean;
  /** How the conversation began or ended, on those events. `clear` also stands for a new conversation in its place. */
  readonly source?: "startup" | "resume" | "clear";
}
