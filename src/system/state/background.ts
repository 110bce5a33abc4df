import { spawn } from "node:child_process";
import type { Runtime } from "../runtime.ts";
import type { State } from "./state.ts";

export interface Chore {
  readonly name: string;
  /** The least time between two runs, in milliseconds. */
  readonly every: number;
  readonly cwd: string;
  /** cotenant's own arguments. */
  readonly args: readonly string[];
}

/** Starts a chore off the hook's path if it is due. Of any number of hooks that find it due, one starts it. */
export function startIfDue(state: State, runtime: Runtime, { name, every, cwd, args }: Chore): boolean {
  const [program, ...start] = runtime.self ?? [];
  if (!program || !takeTurn(state, `chores/${name}`, every, runtime.now())) return false;
  spawn(program, [...start, ...args], { cwd, env: runtime.env, detached: true, stdio: "ignore", windowsHide: true })
    // A chore that cannot start is tried again at its next turn.
    .on("error", () => undefined)
    .unref();
  return true;
}

/** Turns are numbered files: whoever creates the next number has it. */
function takeTurn(state: State, folder: string, every: number, now: number): boolean {
  const turns = state.list(folder);
  const last = Math.max(0, ...turns.map((turn) => Number.parseInt(turn, 10) || 0));
  const startedAt = state.modifiedAt(`${folder}/${last}.json`);
  // The distance counts either way, so a clock that jumps back does not stop the chore for good.
  if (startedAt !== undefined && Math.abs(now - startedAt) < every) return false;
  if (!state.create(`${folder}/${last + 1}.json`, {})) return false;
  state.touch(`${folder}/${last + 1}.json`, now);
  for (const turn of turns.filter((turn) => turn !== `${last}.json`)) state.remove(`${folder}/${turn}`);
  return true;
}
