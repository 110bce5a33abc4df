// Turns as the person sees them.

import { isatty } from "node:tty";
import { CLIENTS } from "../clients/catalog.ts";
import { type Turn, turnsOf } from "../features/undo/turns.ts";
import { identitiesIn } from "../sessions/caller.ts";
import type { Session } from "../sessions/session.ts";
import type { Scope } from "../store/repository.ts";
import { promptsOf } from "../store/topics.ts";
import { Refusal, UserError } from "../system/errors.ts";
import { counted, listed, printable, quoted, shown } from "../system/text.ts";
import { ago } from "../system/time.ts";
import { declined, hasTerminal } from "./confirm.ts";
import type { Context } from "./context.ts";
import { paint } from "./output.ts";

export interface ShownTurn extends Turn {
  readonly session: string;
  readonly name: string;
  /** The start of it. It may hold a secret, so only the person at a terminal is shown it. */
  readonly prompt: string | null;
  /** The number that `--turns` needs to reach it. */
  readonly back: number;
}

type Viewer = Pick<Context<Scope>, "scope" | "sessions" | "caller">;

/** Newest first. With no session, those of all that are no subagents. */
export function shownTurns({ scope: { runtime }, sessions, caller }: Viewer, only?: Session): ShownTurn[] {
  const isPerson = !caller && isatty(1) && identitiesIn(runtime.env, CLIENTS).length === 0;
  const recent = (): Session[] =>
    sessions
      .all()
      .filter(({ agentId }) => !agentId)
      .sort((a, b) => b.seenAt - a.seenAt)
      .slice(0, MOST_SESSIONS);
  return (only ? [only] : recent())
    .flatMap((session) => {
      const prompts = isPerson ? promptsOf(runtime, session.id) : undefined;
      const about = { session: session.id, name: session.name };
      return turnsOf(sessions, session).map((turn, index) => ({
        ...about,
        ...turn,
        back: index + 1,
        prompt: prompts?.get(turn.turn) ?? null,
      }));
    })
    .sort((a, b) => b.at - a.at);
}

const MOST_SESSIONS = 10;
const MOST_CHOICES = 15;

export const turnRow = ({ at, name, turn, prompt, paths }: ShownTurn, now: number): string[] => [
  paint("dim", ago(at, now)),
  printable(name, 30),
  `turn ${turn}`,
  [prompt && quoted(prompt), listed(paths.map(shown))].filter(Boolean).join("  "),
];

export async function pickTurn(context: Viewer, only: Session | undefined): Promise<ShownTurn> {
  if (!hasTerminal())
    throw new UserError(
      "there is no terminal to pick a turn in",
      "Name a session, or give --turns a number. `cotenant log --turns` lists them.",
    );
  const turns = shownTurns(context, only).slice(0, MOST_CHOICES);
  if (turns.length === 0) throw new Refusal("no turn has changed a file");
  const now = context.scope.runtime.now();
  const options = turns.map((turn, value) => ({
    value,
    label: turnRow(turn, now).join("  "),
    hint: turn.back > 1 ? `and its ${counted(turn.back - 1, "later turn")}` : undefined,
  }));
  const prompts = await import("@clack/prompts");
  const choice = await prompts.select({ message: "Which turn should be taken back?", options });
  const chosen = typeof choice === "number" ? turns[choice] : undefined;
  if (!chosen) throw declined();
  return chosen;
}
