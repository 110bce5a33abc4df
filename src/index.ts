// The library for other tools. It prints nothing and every function is synchronous.

import path from "node:path";
import { genericAdapter, genericReply } from "./clients/generic/adapter.ts";
import type { GenericEvent, GenericReply } from "./clients/generic/protocol.ts";
import { hostRuntime, judgeIn } from "./clients/in-process.ts";
import { fieldsOf } from "./clients/payload.ts";
import { explain as explainCall } from "./features/explain/explain.ts";
import type { EffectReport, Explanation, FindingReport } from "./features/explain/explanation.ts";
import { prepareRestore } from "./features/restore/restore.ts";
import type { Requester } from "./features/shared/requester.ts";
import { occasion, snapshotTree } from "./ownership/snapshot.ts";
import type { Call } from "./predict/call.ts";
import { Sessions } from "./sessions/registry.ts";
import { Contents } from "./store/contents.ts";
import { openRepository, scopeAt } from "./store/repository.ts";
import { unique } from "./system/collections.ts";
import { Refusal, UserError } from "./system/errors.ts";
import { currentTree, type Tree } from "./system/git/trees.ts";
import { listed, shown } from "./system/text.ts";

export type { EffectReport, Explanation, FindingReport, GenericEvent, GenericReply };

/** A command or an edit, as the generic event has it. */
export type GenericCall = NonNullable<GenericEvent["call"]>;

/** Where to act. Both default to the process's own. */
export interface Options {
  readonly cwd?: string;
  readonly env?: Readonly<Record<string, string | undefined>>;
}

export interface SessionInfo {
  readonly id: string;
  readonly name: string;
  readonly client: string;
  readonly state: "live" | "idle" | "ended" | "dead";
  /** The root of the tree that it last stood in. */
  readonly tree?: string;
  readonly branch?: string;
  /** Its last sign of life, in milliseconds since 1970. */
  readonly seenAt: number;
}

export interface ExplainOptions extends Options {
  /** The session to judge the call for, by its name or id. Without it, a session that has just arrived. */
  readonly as?: string;
}

export interface RestoreOptions extends Options {
  /** A snapshot's id, a time such as "10m", or a commit. Without it, the newest version that differs from the file. */
  readonly from?: string;
  /** The session to act as, which may not overwrite a peer's lines. Without it, the person. */
  readonly as?: string;
}

export interface Restored {
  /** The absolute paths that were written or removed. */
  readonly files: readonly string[];
  /** The snapshot that takes this restore back. Absent if nothing had to change. */
  readonly undo?: string;
}

/** Reports an event as a hook does, with its snapshots and records, and gives the verdict. Never throws. */
export const judge = (event: GenericEvent, { cwd, env }: Options = {}): GenericReply =>
  genericReply(judgeIn(hostRuntime(cwd, env), (runtime) => genericAdapter.read(fieldsOf(event), "", runtime)));

/** What the guard would say of a call, and why, as `cotenant explain --json` prints it. Nothing is run or recorded. */
export function explain(call: GenericCall, { cwd, env, as }: ExplainOptions = {}): Explanation {
  const runtime = hostRuntime(cwd, env);
  const scope = scopeAt(runtime);
  if (!scope) throw new UserError(`${shown(runtime.cwd)} is not in a git repository`);
  const event = genericAdapter.read({ type: "before-call", sessionId: "none", call }, "", runtime);
  return explainCall(event.call as Call, runtime, as === undefined ? undefined : new Sessions(scope).named(as).id);
}

/** The live and idle sessions of the repository or workspace. None outside one. */
export function listSessions({ cwd, env }: Options = {}): SessionInfo[] {
  const scope = scopeAt(hostRuntime(cwd, env));
  if (!scope) return [];
  const sessions = new Sessions(scope);
  return sessions.active().map((session) => {
    const { id, name, client, tree, branch, seenAt } = session;
    return { id, name, client, state: sessions.stateOf(session), tree, branch, seenAt };
  });
}

/** Saves the tree's uncommitted and staged files. Gives the id for `restore`. */
export function snapshot(options: Options = {}): string {
  const { scope, tree } = open(options);
  const why = occasion("a call of the library's snapshot");
  snapshotTree(new Contents(scope), tree, why);
  return why.id;
}

/** Brings files or folders back without asking. If any of them cannot come back, it throws and changes nothing. */
export function restore(paths: readonly string[], options: RestoreOptions = {}): Restored {
  const { plan, apply } = prepareRestore(open(options), { paths, from: options.from });
  if (plan.skipped.length > 0)
    throw new Refusal(`cannot restore ${listed(plan.skipped.map((file) => `${shown(file.path)} (${file.why})`))}`);
  const files = unique(plan.files.map((file) => path.join(file.tree.root, file.path)));
  return files.length + plan.refs.length + plan.trees.length > 0 ? { files, undo: apply().id } : { files };
}

function open({ cwd, env, as }: RestoreOptions): Requester & { readonly tree: Tree } {
  const runtime = hostRuntime(cwd, env);
  const tree = currentTree(runtime);
  if (!tree) throw new UserError(`${shown(runtime.cwd)} is not in a git working tree`);
  const scope = openRepository(runtime, tree.commonDir);
  const sessions = new Sessions(scope);
  return { scope, sessions, tree, caller: as === undefined ? undefined : sessions.named(as) };
}
