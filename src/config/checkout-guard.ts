// All that cotenant knows of pi-checkout-guard: its variables, its config file, and its registry of sessions. Where that
// registry exists, the sessions of the two tools see each other.
import fs from "node:fs";
import path from "node:path";
import { type Check, warning } from "../system/check.ts";
import { unique, uniqueBy } from "../system/collections.ts";
import { orUndefined } from "../system/errors.ts";
import { treeAt, treesOf } from "../system/git/trees.ts";
import { canonical, lstat, readTextIfAny } from "../system/paths.ts";
import { pidExists } from "../system/platform/process.ts";
import type { Runtime } from "../system/runtime.ts";
import { append } from "../system/state/files.ts";
import { shapeOf } from "../system/state/shape.ts";
import { counted, shown } from "../system/text.ts";
import { HOUR } from "../system/time.ts";
import type { LoadedConfig } from "./config.ts";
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
type Scope = { readonly runtime: Runtime; readonly loaded: LoadedConfig; readonly commonDir?: string };
type Session = Readonly<
  Record<"id" | "sessionId" | "name" | "client", string> &
    Record<"startedAt" | "seenAt", number> &
    Partial<Record<"claim" | "home" | "tree" | "branch", string> & Record<"isolated" | "foreign", boolean>>
>;

const isRow = shapeOf<Row>({ ts: "number", type: "string", name: "string" });

/**
 * It keeps its registry where its config says, else beside that config, else in the git folder. A committed config is in
 * every tree, so each tree may have a registry.
 */
function registryFiles({ loaded: { config, files }, commonDir }: Scope): string[] {
  const roots = files.filter((file) => path.basename(file) === LEGACY.configFile).map((file) => path.dirname(file));
  if (roots.length > 0 && commonDir) roots.push(...treesOf(commonDir).map(({ root }) => root));
  const usual = [
    ...unique(roots).map((root) => path.join(root, `.${LEGACY.name}`, "registry.jsonl")),
    ...(commonDir ? [path.join(commonDir, LEGACY.name, "registry.jsonl")] : []),
  ];
  // A cloned repository can hold a link to any file, and rows are written to a registry.
  const plain = usual.filter((file) => lstat(file)?.isFile() && canonical(file) === file);
  return unique([...(config.legacyRegistry ? [config.legacyRegistry] : []), ...plain]);
}

const rowIn = (line: string): unknown => orUndefined(() => JSON.parse(line.trim()));

export const readLegacyRegistries = (scope: Scope): Registry[] =>
  registryFiles(scope).flatMap((file) => {
    const lines = readTextIfAny(file)
      ?.split("\n")
      .filter((line) => line.trim());
    const rows = lines?.map(rowIn).filter(isRow) ?? [];
    return lines ? { file, rows, damagedLines: lines.length - rows.length } : [];
  });

/** The registry's live sessions, except those that cotenant has a record of. */
export function legacySessions(scope: Scope, knownPids: readonly (number | undefined)[]): Session[] {
  const now = scope.runtime.now();
  const newestFirst = readLegacyRegistries(scope)
    .flatMap(({ rows }) => rows)
    .reverse();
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
  const ts = scope.runtime.now();
  const cwd = session.tree ?? session.home;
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
  for (const { file, rows } of cwd ? readLegacyRegistries(scope) : []) {
    const last = rows.findLast(({ cotenant }) => cotenant === session.id);
    if (last && last.cwd === cwd && last.pid === pid && ts - last.ts < HOUR) continue;
    const unended = !/(^|\n)$/.test(readTextIfAny(file) ?? "");
    append(file, `${unended ? "\n" : ""}${JSON.stringify(row)}\n`);
  }
}

/** Writes spaces over the session's rows. Writing the file anew could lose a row that the other tool adds meanwhile. */
export function withdrawFromLegacy(scope: Scope, { id }: Pick<Session, "id">): void {
  for (const { file } of readLegacyRegistries(scope)) {
    const descriptor = fs.openSync(file, "r+");
    try {
      for (const { 0: line, index } of fs.readFileSync(descriptor, "latin1").matchAll(/[^\n]+/g)) {
        const row = rowIn(Buffer.from(line, "latin1").toString());
        if (isRow(row) && row.cotenant === id) fs.writeSync(descriptor, " ".repeat(line.length), index);
      }
    } finally {
      fs.closeSync(descriptor);
    }
  }
}

export const describeLegacyDamage = (lines: number): string =>
  `${counted(lines, "damaged line")} in ${LEGACY.name}'s registry`;

/** The file is another tool's, so it is not repaired. */
const MEND = "Delete the lines in that file that are not whole JSON records.";

/** A damaged line may be a live session's, so destructive calls are stopped, as they are by that tool. */
export const legacyDamage = (scope: Scope): { file: string; why: string; hint: string }[] =>
  readLegacyRegistries(scope)
    .filter(({ damagedLines }) => damagedLines > 0)
    .map(({ file, damagedLines }) => ({ file, why: counted(damagedLines, "damaged line"), hint: MEND }));

export const checkLegacyRegistry = (scope: Scope): Check[] =>
  legacyDamage(scope).map(({ file, why }) =>
    warning(
      "legacy-registry",
      `${LEGACY.name}'s registry ${shown(file)} has ${why}, so destructive calls are stopped`,
      MEND,
    ),
  );
