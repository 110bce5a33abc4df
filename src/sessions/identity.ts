/** The session that an event comes from, as the client names it. */
export interface Identity {
  /** "claude-code", "codex", "pi" and so on. */
  readonly client: string;
  readonly sessionId: string;
  /** Set for a subagent. `sessionId` is then its parent's. */
  readonly agentId?: string;
  readonly agentType?: string;
  /** The name that the person has given the session in its client. */
  readonly title?: string;
  /** The one folder, from the primary tree's root, in which it can get into another tree. */
  readonly treesIn?: string;
  /** A file of shell code that the client runs before each of the agent's commands. */
  readonly shellScript?: string;
  /** The client's process. Absent where it cannot be known, as behind a shared daemon. */
  readonly pid?: number;
  /** That process holds one conversation at a time, so a new id in it replaces the last. */
  readonly soleSession?: boolean;
  /** This comes from a cotenant command in the agent's shell, and not from a hook. */
  readonly unhooked?: boolean;
  /** How the conversation began or ended, on those events. `clear` also stands for a new conversation that replaces the last. */
  readonly source?: "startup" | "resume" | "clear";
}
