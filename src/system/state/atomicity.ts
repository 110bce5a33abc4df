// Measures, on one file system, the two steps that decide every race: a lock's rename and createOnce's link.
import fs from "node:fs";
import path from "node:path";
import type * as Threads from "node:worker_threads";
import { messageOf } from "../errors.ts";
import { freshId } from "../hash.ts";
import { SECOND } from "../time.ts";
import { TEMPORARY_SUFFIX, writeWhole } from "./files.ts";

export interface Atomicity {
  /** Every round had exactly one winner. */
  readonly atomic: boolean;
  readonly racers: number;
  readonly rounds: number;
  /** Why not, or why it could not be measured. */
  readonly problem?: string;
}

const RACERS = 4;
const ROUNDS = 40;
const PATIENCE = 20 * SECOND;

/** Cell 0 counts arrivals at the start of a round, cell 1 the racers that are done, and the rest each round's winners. */
const RACER = `
const fs = require("node:fs");
const { cells, moves, racers } = require("node:worker_threads").workerData;
moves.forEach(({ call, from, to }, round) => {
  Atomics.add(cells, 0, 1);
  Atomics.notify(cells, 0);
  for (let arrived; (arrived = Atomics.load(cells, 0)) < (round + 1) * racers; ) Atomics.wait(cells, 0, arrived);
  try {
    fs[call](from, to);
    Atomics.add(cells, 2 + round, 1);
  } catch {}
});
Atomics.add(cells, 1, 1);
Atomics.notify(cells, 1);`;

/** Races threads in a scratch folder inside `folder`, and leaves nothing there. Never throws. */
export function probeAtomicity(folder: string): Atomicity {
  const arena = path.join(folder, `race.${freshId()}${TEMPORARY_SUFFIX}`);
  const outcome = (problem?: string): Atomicity => ({ atomic: !problem, racers: RACERS, rounds: ROUNDS, problem });
  try {
    const odd = race(arena).filter((winners) => winners !== 1);
    return outcome(odd.length > 0 ? `${odd.length} of ${ROUNDS} races had ${odd[0]} winners, not one` : undefined);
  } catch (error) {
    return outcome(`the race could not be run: ${messageOf(error)}`);
  } finally {
    if (fs.existsSync(arena)) fs.rmSync(arena, { recursive: true, force: true });
  }
}

function race(arena: string): number[] {
  const { Worker }: typeof Threads = require("node:worker_threads");
  const cells = new Int32Array(new SharedArrayBuffer(4 * (2 + ROUNDS)));
  const plans = Array.from({ length: RACERS }, (_, racer) => movesOf(arena, racer));
  const workers = plans.map(
    (moves) => new Worker(RACER, { eval: true, execArgv: [], workerData: { cells, moves, racers: RACERS } }),
  );
  try {
    for (let done = 0; done < RACERS; done = Atomics.load(cells, 1)) {
      if (Atomics.wait(cells, 1, done, PATIENCE) === "timed-out") throw new Error("the racers did not finish");
    }
    return [...cells.subarray(2)];
  } finally {
    for (const worker of workers) void worker.terminate();
  }
}

function movesOf(arena: string, racer: number): { call: string; from: string; to: string }[] {
  return Array.from({ length: ROUNDS }, (_, round) => {
    const record = path.join(arena, `${round}-${racer}`, `${racer}.json`);
    writeWhole(record, "{}");
    const to = path.join(arena, String(round));
    return round % 2 ? { call: "linkSync", from: record, to } : { call: "renameSync", from: path.dirname(record), to };
  });
}
