// pi-checkout-guard's registry. Where it exists, its sessions and cotenant's see each other.
import path from "node:path";
import { isRepository, type Scope } from "../store/repository.ts";
import { uniqueBy } from "../system/collections.ts";
import { treeAt } from "../system/git/trees.ts";
import { canonical, readTextIfAny } from "../system/paths.ts";
import { append } from "../system/state/files.ts";
import { shapeOf } from "../system/state/shape.ts";
import { HOUR } from "../system/time.ts";
import { pidExists } from "./process.ts";
import type { Session } from "./session.ts";

const STALE_AFTER = 12 * HOUR;

interface Row {
  readonly ts: number;
  readonly type: string;
  readonly name: string;
  readonly cwd?: string;
  readonly kind?: string;
  readonly ref?: string;
  readonly pid?: number;
  readonly expireAt?: number;
  readonly claim?: string;
  /** On the rows that cotenant adds: the session's id. */
  readonly cotenant?: string;
}

export interface LegacyRegistry {
  readonly file: string;
  readonly rows: readonly Row[];
  readonly damagedLines: number;
}

const isRow = shapeOf<Row>({ ts: "number", type: "string", name: "string" });

export function readLegacyRegistry(scope: Scope): LegacyRegistry | undefined {
  if (!isRepository(scope)) return undefined;
  const file = scope.config.legacyRegistry ?? path.join(scope.commonDir, "pi-checkout-guard/registry.jsonl");
  const lines = readTextIfAny(file)
    ?.split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
  const rows = lines?.flatMap(parseRow) ?? [];
  return lines && { file, rows, damagedLines: lines.length - rows.length };
}

/** Its live sessions, but for those that cotenant knows itself. */
export function legacySessions(scope: Scope, known: readonly Session[]): Session[] {
  const now = scope.runtime.now();
  const newestFirst = [...(readLegacyRegistry(scope)?.rows ?? [])].reverse();
  const isLive = ({ ts, pid, expireAt }: Row): boolean =>
    now - ts < STALE_AFTER && (typeof pid === "number" ? pidExists(pid) : (expireAt ?? 0) > now);
  const isKnown = (row: Row): boolean =>
    row.cotenant !== undefined || (row.pid !== undefined && known.some((session) => session.process?.pid === row.pid));
  const presences = newestFirst.filter((row) => row.type === "presence" && typeof row.cwd === "string");
  return uniqueBy(presences, ({ name, pid }) => `${pid} ${name}`)
    .filter((row) => isLive(row) && !isKnown(row))
    .map((row) => {
      const cwd = canonical(row.cwd ?? "");
      const home = treeAt(cwd)?.root ?? cwd;
      const claim = newestFirst.find(({ type, name, pid }) => type === "claim" && name === row.name && pid === row.pid);
      const id = `pi-checkout-guard:${row.pid ?? ""}:${row.name}`;
      return {
        id,
        sessionId: id,
        name: row.name,
        client: "pi-checkout-guard",
        topic: typeof claim?.claim === "string" ? claim.claim : undefined,
        home,
        tree: home,
        isolated: row.kind === "isolated",
        branch: typeof row.ref === "string" ? row.ref : undefined,
        startedAt: row.ts,
        seenAt: row.ts,
        foreign: true,
      };
    });
}

/** Adds a session of ours, and renews its row before it goes stale. */
export function announceToLegacy(scope: Scope, session: Session): void {
  const registry = readLegacyRegistry(scope);
  const ts = scope.runtime.now();
  const cwd = session.tree ?? session.home;
  const last = registry?.rows.findLast((row) => row.cotenant === session.id);
  const pid = session.process?.pid;
  if (!registry || !cwd || (last?.cwd === cwd && last.pid === pid && ts - last.ts < HOUR)) return;
  const row: Row = {
    ts,
    type: "presence",
    name: session.name,
    cwd,
    kind: session.isolated ? "isolated" : "shared",
    ref: session.branch,
    ...(pid ? { pid } : { expireAt: ts + 2 * HOUR }),
    cotenant: session.id,
  };
  const unended = !/(^|\n)$/.test(readTextIfAny(registry.file) ?? "");
  append(registry.file, `${unended ? "\n" : ""}${JSON.stringify(row)}\n`);
}

function parseRow(line: string): Row[] {
  try {
    const row: unknown = JSON.parse(line);
    return isRow(row) ? [row] : [];
  } catch {
    return [];
  }
}
