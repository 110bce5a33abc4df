// Waits for a slot, runs the command in it, copies its outputs back and gives the slot up.

import path from "node:path";
import { HEARTBEAT } from "../../coordination/process-lock.ts";
import { freshId } from "../../system/hash.ts";
import { identifyProcess } from "../../system/platform/process.ts";
import { type Exit, exitStatus } from "../../system/platform/program.ts";
import type { Env, Runtime } from "../../system/runtime.ts";
import { makeFolder } from "../../system/state/files.ts";
import { shellLine } from "../../system/text.ts";
import { understoodWords } from "../../system/understood-words.ts";
import { clearOutputs, copyOutputs } from "./outputs.ts";
import type { SlotPlan } from "./plan.ts";
import { type Job, Pool, type Slot } from "./pool.ts";
import { type QueuePosition, waitForSlot } from "./queue.ts";

/** The command line starts the command, since it owns the terminal and handles signals. */
export interface SlotUser {
  onWait(progress: QueuePosition): void;
  run(env: Env, onStart: (pid: number) => void): Promise<Exit>;
}

export interface SlotOutcome {
  readonly ending: Exit;
  /** Configured outputs that a successful command did not leave. */
  readonly missing: readonly string[];
}

/** The tokens of the slots that the command runs inside. */
const HELD = "COTENANT_SLOT_TOKENS";

export async function runInSlot(runtime: Runtime, plan: SlotPlan, user: SlotUser): Promise<SlotOutcome> {
  const pool = new Pool(runtime, plan.pool);
  // A script that asks for a slot from inside one would wait for itself.
  const enclosing = enclosingSlot(pool);
  if (enclosing) return serve(pool, enclosing, plan, (env) => user.run(env, () => undefined));

  const token = freshId();
  const command = understoodWords(shellLine(plan.command));
  const job: Job = { process: identifyProcess(process.pid), command, tree: plan.tree, since: runtime.now() };
  const slot = await waitForSlot(pool, plan.size, token, job, user.onWait);
  const heartbeat = setInterval(() => slot.lock.touch(token, runtime.now()), HEARTBEAT);
  const held = { [HELD]: `${runtime.env[HELD] ?? ""} ${token}`.trim() };
  const noteChild = (pid: number): void =>
    void slot.lock.update(token, { ...job, since: runtime.now(), child: identifyProcess(pid) });
  try {
    return await serve(pool, slot, plan, (env) => user.run({ ...env, ...held }, noteChild));
  } finally {
    clearInterval(heartbeat);
    slot.lock.release(token);
  }
}

function enclosingSlot(pool: Pool): Slot | undefined {
  const tokens = pool.runtime.env[HELD]?.split(" ") ?? [];
  const slots = tokens.length > 0 ? pool.running().map(({ slot }) => pool.slot(slot)) : [];
  return slots.find(({ lock }) => tokens.includes(lock.holder()?.token ?? "none"));
}

async function serve(pool: Pool, slot: Slot, plan: SlotPlan, run: (env: Env) => Promise<Exit>): Promise<SlotOutcome> {
  const previous = pool.lastUse(slot)?.tree;
  const changed = previous !== undefined && previous !== plan.tree;
  const folders = Object.entries(plan.env).map(([name, inside]) => [name, path.join(slot.folder, inside)] as const);
  makeFolder(slot.folder);
  if (previous !== plan.tree) clearOutputs(slot.folder, plan.outputs);
  for (const [, folder] of folders) makeFolder(folder);
  pool.recordUse(slot, plan.tree);
  const ending = await run({
    ...pool.runtime.env,
    ...Object.fromEntries(folders),
    COTENANT_SLOT: String(slot.number),
    COTENANT_SLOT_DIR: slot.folder,
    COTENANT_SLOT_TREE: plan.tree,
    COTENANT_SLOT_TREE_CHANGED: changed ? "1" : undefined,
    COTENANT_SLOT_PREVIOUS_TREE: changed ? previous : undefined,
  });
  return { ending, missing: exitStatus(ending) === 0 ? copyOutputs(slot.folder, plan.outputs, plan.tree) : [] };
}
