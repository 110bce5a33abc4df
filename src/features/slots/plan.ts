// Which tree a command runs for, and what its pool's config says.
import { availableParallelism } from "node:os";
import path from "node:path";
import type { LoadedConfig, SlotPool } from "../../config/config.ts";
import { loadConfig } from "../../config/load.ts";
import { POOL_NAME } from "../../config/schema.ts";
import { scopeAt } from "../../store/repository.ts";
import { UserError } from "../../system/errors.ts";
import { treeAt } from "../../system/git/trees.ts";
import { canonical, lstat } from "../../system/paths.ts";
import type { Runtime } from "../../system/runtime.ts";
import { quoted, shown } from "../../system/text.ts";

export interface SlotRequest {
  readonly command: readonly [string, ...string[]];
  readonly pool?: string;
  readonly size?: number;
  readonly tree?: string;
}

export interface SlotPlan extends Required<SlotPool> {
  readonly command: SlotRequest["command"];
  readonly pool: string;
  /** A tree's root or, outside any repository, the folder itself. */
  readonly tree: string;
  /** The config of that tree, which need not be the current one. */
  readonly loaded: LoadedConfig;
}

/** A build spreads over several cores by itself. */
const CORES_PER_SLOT = 4;

export function planSlot(runtime: Runtime, request: SlotRequest): SlotPlan {
  const { command, pool = "default" } = request;
  if (!POOL_NAME.test(pool)) {
    throw new UserError(`${quoted(pool)} cannot be a pool's name`, "Use letters, digits, dots and dashes.");
  }
  const named =
    request.tree === undefined ? folderNamedBy(command, runtime.cwd) : path.resolve(runtime.cwd, request.tree);
  const folder = canonical(named);
  if (!isFolder(folder)) throw new UserError(`${shown(named)} is not a folder`);
  const tree = treeAt(folder, runtime.env)?.root ?? folder;
  const loaded = scopeAt(runtime, tree)?.loaded ?? loadConfig(runtime, []);
  const { size, env = {}, outputs = [] } = loaded.config.slots[pool] ?? {};
  const byCores = Math.max(1, Math.floor(availableParallelism() / CORES_PER_SLOT));
  return { command, pool, tree, loaded, env, outputs, size: request.size ?? size ?? byCores };
}

const isFolder = (file: string): boolean => Boolean(lstat(canonical(file))?.isDirectory());

/** Where `-C` and `--manifest-path` lead. `-C` has other meanings too, so it counts only if it names a folder. */
function folderNamedBy(command: readonly string[], cwd: string): string {
  const words = command.includes("--") ? command.slice(0, command.indexOf("--")) : command;
  const valuesOf = (option: RegExp): string[] =>
    words.flatMap((word, index) => {
      const joined = option.exec(word)?.[1];
      return joined === undefined ? [] : joined || (words[index + 1] ?? []);
    });
  const enter = (from: string, to: string): string =>
    isFolder(path.resolve(from, to)) ? path.resolve(from, to) : from;
  const folder = valuesOf(/^-C(.*)/).reduce(enter, cwd);
  const manifest = valuesOf(/^--manifest-path(?:=|$)(.*)/).at(-1);
  return manifest === undefined ? folder : enter(folder, path.dirname(manifest));
}
