// What `cotenant hook generic` reads and writes, and what the library's `judge` takes and gives.
import type { HookEvent } from "../../guard/event.ts";

export type GenericEvent = Pick<HookEvent, "type" | "sessionId"> &
  Partial<Omit<HookEvent, "call" | "unhooked">> & {
    readonly call?:
      | { readonly kind: "shell"; readonly command: string; readonly dialect?: "bash" | "powershell" }
      | Exclude<HookEvent["call"], { kind: "shell" }>;
  };

/** Spelled out, and not made from the guard's `Verdict`: this type is published, and that one may change. */
export interface GenericReply {
  /** `ask` and `block` stop the call. */
  readonly level: "allow" | "warn" | "ask" | "block";
  /** The names of the rules that fired. */
  readonly rules: readonly string[];
  /** Why the call is stopped. */
  readonly reason?: string;
  /** Warnings and notices for the model. */
  readonly context?: string;
  /** A line for the person. */
  readonly toPerson?: string;
  /** At the end of a turn: the agent must go on, and this is why. */
  readonly holdTurn?: string;
}
