import type { Call } from "../predict/call.ts";
import type { Identity } from "../sessions/identity.ts";

/** Something that a client reports, in no client's terms. */
export interface HookEvent extends Identity {
  readonly type:
    | "session-start"
    | "prompt"
    | "before-call"
    | "after-call"
    | "turn-end"
    | "subagent-start"
    | "subagent-stop"
    | "session-end"
    /** The person is about to run `call` in the client's terminal. It is not judged, and no end is reported. */
    | "person-command"
    /** Any other sign of life, such as a tool that changes no file. */
    | "heartbeat";
  /** The folder that the call runs in, or that the session stands in. */
  readonly cwd: string;
  /** The client may run the call somewhere else than `cwd` without saying so. */
  readonly cwdIsGuess?: boolean;
  readonly prompt?: string;
  readonly call?: Call;
  /** The files that one of the client's own tools shows to the model. */
  readonly reads?: readonly string[];
  /** What a shell command printed, if it has failed. */
  readonly failureOutput?: string;
  /** The conversation has been summarised, so the model has lost what it was told. */
  readonly compacted?: boolean;
  /** Pairs the end of a call with its start. Without one they are paired by what the call says. */
  readonly callId?: string;
  /** The client says that the call has worked. Absent where it failed, or the client does not tell. */
  readonly succeeded?: boolean;
  /** The call goes on after its end is reported. */
  readonly background?: boolean;
  /** The client runs one call at a time and may not report its end, so the calls before this one are over. */
  readonly endsEarlierCalls?: boolean;
  /** The client's own worktree entry or exit has made `cwd` the session's home. */
  readonly movedHome?: boolean;
  /** The client can put a question to the person. Where it cannot, `ask` becomes `block`. */
  readonly canAsk: boolean;
  /** No person is there, as under `claude -p`: the config's `unattended` says what `ask` becomes. */
  readonly unattended?: boolean;
  /** The reply to this event cannot carry text to the model, so notices wait for the next one. */
  readonly mute?: boolean;
  /** The reply reaches the model only by stopping it, so notices wait unless one is urgent or it is stopped anyway. */
  readonly urgentOnly?: boolean;
  /** This turn was itself forced by a hook, or was interrupted, so it must not be held. */
  readonly cannotHold?: boolean;
}
