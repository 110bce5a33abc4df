// All that cotenant knows of pi-checkout-guard: its variables, its config file, and its registry of sessions. Where that
// registry exists, the sessions of the two tools see each other.
import path from "node:path";
import { type Check, warning } from "../system/check.ts";
import { uniqueBy } from "../system/collections.ts";
import { orUndefined } from "../system/errors.ts";
import { treeAt } from "../system/git/trees.ts";
import { canonical, readTextIfAny } from "../system/paths.ts";
import { pidExists } from "../system/process.ts";
import type { Runtime } from "../system/runtime.ts";
import { append } from "../system/state/files.ts";
import { shapeOf } from "../system/state/shape.ts";
import { counted, shown } from "../system/text.ts";
import { HOUR } from "../system/time.ts";
import type { Config } from "./config.ts";
import { type ConfigEntry, type ParsedConfig, readSettings } from "./read.ts";
import type { RuleName } from "./rule-table.ts";
import { anyText, count, fileName, listOf, type Schema, section, trueOrFalse, variableName } from "./schema.ts";

export const LEGACY = {
  /** Also the `client` of its sessions. */
  name: "pi-checkout-guard",
  configFile: ".pi-checkout-guard.json",
  /** These two variables work like COTENANT_DISABLE and COTENANT_OVERRIDE. */
  disable: "CHECKOUT_GUARD_DISABLE",
  override: "CHECKOUT_GUARD_OVERRIDE",
  /** This variable lifts the rule `one-writer`. */
  concurrentEdit: "ALLOW_CONCURRENT_EDIT",
} as const;

const RENAMED: Readonly<Record<string, readonly string[]>> = {
  isolatedMarkers: ["markers"],
  staleMs: ["deadAfter"],
  overrideEnv: ["override", "variable"],
  notifyHint: ["hint"],
  registry: ["legacyRegistry"],
};

/** What each switch turns off when it is false. When it is true, the preset's levels stand. */
const SWITCHES: Readonly<Record<string, readonly RuleName[]>> = {
  gitGuard: [
    "discard-peer-work",
    "discard-unowned-work",
    "touch-unowned-work",
    "take-peer-work",
    "stale-commit",
    "move-head",
    "drop-peer-commits",
    "peer-stash",
    "push-peer-commits",
    "remove-tree",
    "primary-tree",
    "risky-verb",
    "unresolved",
    "unknown-state",
  ],
  editGuard: ["leave-tree"],
  rootEditWarn: ["enter-tree"],
  inFlightGuard: ["in-flight"],
};

const legacySchema = (): Schema =>
  section({
    $schema: anyText("some text"),
    isolatedMarkers: listOf(fileName()),
    staleMs: count(),
    overrideEnv: variableName(),
    notifyHint: anyText("some text"),
    registry: anyText("a path"),
    ...Object.fromEntries(Object.keys(SWITCHES).map((name) => [name, trueOrFalse()])),
  });

/** Its config file, as the settings that mean the same here. */
export function readLegacySettings(text: string): ParsedConfig {
  const { settings, mistakes } = readSettings(text, legacySchema());
  const switchedOn = settings.filter(({ value }) => value === true).map(({ path }) => path[0]);
  const translate = ({ path: [name = ""], value, doubtful }: ConfigEntry): ConfigEntry[] => {
    const renamed = RENAMED[name];
    if (renamed) return value === "" ? [] : [{ path: renamed, value, doubtful }];
    const rules = switchedOn.includes(name) ? [] : (SWITCHES[name] ?? []);
    return rules.map((rule) => ({ path: ["rules", rule], value: "off", doubtful }));
  };
  return { settings: settings.flatMap(translate), mistakes };
}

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

interface Registry {
  readonly file: string;
  readonly rows: readonly Row[];
  readonly damagedLines: number;
}

/** The parts of a `Scope` and of a `Session` that are used here. Those types belong to higher layers. */
type Scope = { readonly runtime: Runtime; readonly config: Config; readonly commonDir?: string };
type Session = Readonly<
  Record<"id" | "sessionId" | "name" | "client", string> &
    Record<"startedAt" | "seenAt", number> &
    Partial<Record<"claim" | "home" | "tree" | "branch", string> & Record<"isolated" | "foreign", boolean>>
>;

const isRow = shapeOf<Row>({ ts: "number", type: "string", name: "string" });

export function readLegacyRegistry(scope: Scope): Registry | undefined {
  if (scope.commonDir === undefined) return undefined;
  const file = scope.config.legacyRegistry ?? path.join(scope.commonDir, LEGACY.name, "registry.jsonl");
  const lines = readTextIfAny(file)
    ?.split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
  const rows = lines?.map((line) => orUndefined(() => JSON.parse(line))).filter(isRow) ?? [];
  return lines && { file, rows, damagedLines: lines.length - rows.length };
}

/** The registry's live sessions, except those that cotenant has a record of. */
export function legacySessions(scope: Scope, knownPids: readonly (number | undefined)[]): Session[] {
  const now = scope.runtime.now();
  const newestFirst = [...(readLegacyRegistry(scope)?.rows ?? [])].reverse();
  const isLive = ({ ts, pid, expireAt }: Row): boolean =>
    now - ts < STALE_AFTER && (typeof pid === "number" ? pidExists(pid) : (expireAt ?? 0) > now);
  const isKnown = (row: Row): boolean =>
    row.cotenant !== undefined || (row.pid !== undefined && knownPids.includes(row.pid));
  const presences = newestFirst.filter((row) => row.type === "presence" && typeof row.cwd === "string");
  return uniqueBy(presences, ({ name, pid }) => `${pid} ${name}`)
    .filter((row) => isLive(row) && !isKnown(row))
    .map((row) => {
      const cwd = canonical(row.cwd ?? "");
      const home = treeAt(cwd)?.root ?? cwd;
      const claim = newestFirst.find(({ type, name, pid }) => type === "claim" && name === row.name && pid === row.pid);
      const id = `${LEGACY.name}:${row.pid ?? ""}:${row.name}`;
      return {
        id,
        sessionId: id,
        name: row.name,
        client: LEGACY.name,
        claim: typeof claim?.claim === "string" ? claim.claim : undefined,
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

/** Adds one of cotenant's sessions to the registry, and renews its row before it goes stale. */
export function announceToLegacy(scope: Scope, session: Session, pid?: number): void {
  const registry = readLegacyRegistry(scope);
  const ts = scope.runtime.now();
  const cwd = session.tree ?? session.home;
  const last = registry?.rows.findLast((row) => row.cotenant === session.id);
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

export const describeLegacyDamage = (lines: number): string =>
  `${counted(lines, "damaged line")} in ${LEGACY.name}'s registry`;

/** For `doctor`. The file is another tool's, so it is not repaired. */
export function checkLegacyRegistry(scope: Scope): Check[] {
  const registry = readLegacyRegistry(scope);
  if (!registry?.damagedLines) return [];
  const message = `${LEGACY.name}'s registry ${shown(registry.file)} has ${counted(registry.damagedLines, "damaged line")}, so one of its sessions may go unseen`;
  return [
    warning("legacy-registry", message, "Delete the lines that are not whole JSON records. The others still count."),
  ];
}
