// A registration proves nothing. Only a session's record shows that a client really calls the hook.

import { CLIENTS } from "../../clients/catalog.ts";
import { isOnMachine, registrationsOf } from "../../clients/registration/find.ts";
import { Sessions } from "../../sessions/registry.ts";
import type { Scope } from "../../store/repository.ts";
import { currentTree } from "../../system/git/trees.ts";
import type { Runtime } from "../../system/runtime.ts";
import { ago } from "../../system/time.ts";

export interface ClientStatus {
  readonly client: string;
  /** Its program or its folder is on this machine. */
  readonly found: boolean;
  readonly installed: boolean;
  /** When one of its hooks last fired in this repository or workspace. */
  readonly seenAt?: number;
}

/** One for each client that cotenant can register with. It only reads files. */
export function clientStatuses(runtime: Runtime, scope: Scope | undefined): ClientStatus[] {
  const { env } = runtime;
  const treeRoot = currentTree(runtime)?.root;
  const known = scope ? new Sessions(scope).all() : [];
  return CLIENTS.map((client) => {
    const times = known
      .filter((session) => session.client === client.id && !session.unhooked)
      .map(({ seenAt }) => seenAt);
    return {
      client: client.id,
      found: isOnMachine(client, env),
      installed: registrationsOf(client, env, treeRoot).found.length > 0,
      seenAt: times.length > 0 ? Math.round(Math.max(...times)) : undefined,
    };
  });
}

/** "installed, seen firing here 2 min ago" */
export function describeStatus({ installed, seenAt }: ClientStatus, now: number): string {
  if (seenAt === undefined) return installed ? "installed, never seen here" : "not installed";
  return `${installed ? "installed," : "no registration found, but"} seen firing here ${ago(seenAt, now)}`;
}
