// What a tree's status depends on beside its files and its index. No event tells of these, so they are looked at each time.

import path from "node:path";
import { chunked, unique } from "../../collections.ts";
import { shortHash } from "../../hash.ts";
import { homeFolder, readTextIfAny } from "../../paths.ts";
import type { Runtime } from "../../runtime.ts";
import { gitIn, headOf, type Tree } from "../trees.ts";

export interface StatusSettings {
  /** The files of config, ignore rules and attributes that lie outside the tree, whether they exist or not. */
  readonly files: readonly string[];
  readonly attributeFiles: readonly string[];
  /** Git takes modes, links and names as the disk has them. */
  readonly isPlain: boolean;
}

/** The variables by which two callers' git may read other settings. */
export const settingsKey = ({ env }: Runtime): string =>
  Object.entries(env)
    .filter(([name]) => /^(HOME|XDG_CONFIG_HOME|GIT_(CONFIG_|ATTR_).*)$/.test(name))
    .sort()
    .join("\0");

const UNUSUAL = /^core\.(ignorecase\n(true|yes|on|1)|(filemode|symlinks)\n(false|no|off|0))$/i;

export function readSettings(runtime: Runtime, tree: Tree): StatusSettings {
  const { env } = runtime;
  const rows = chunked(gitIn(runtime, tree).fields(["config", "--list", "--show-origin", "-z"]), 2);
  const named = (key: RegExp, fromOrigin = false): string[] =>
    rows.flatMap(([origin = "", row = ""]) => {
      const [name = "", value = ""] = row.split("\n");
      const base = path.resolve(tree.root, fromOrigin ? path.dirname(origin.replace(/^file:/, "")) : "");
      return key.test(name) ? path.resolve(base, value.replace(/^~(?=\/)/, homeFolder(env))) : [];
    });
  const ofUser = (name: string): string => path.join(env.XDG_CONFIG_HOME || `${homeFolder(env)}/.config`, "git", name);
  const shared = (name: string): string => path.join(tree.commonDir, name);
  const attributeFiles = [shared("info/attributes"), ofUser("attributes"), "/etc/gitattributes"];
  attributeFiles.push(...named(/^core\.attributesfile$/));
  const files = unique([
    ...rows.flatMap(([origin = ""]) => (origin.startsWith("file:") ? path.resolve(tree.root, origin.slice(5)) : [])),
    ...[path.join(tree.gitDir, "config.worktree"), env.GIT_CONFIG_GLOBAL ?? path.join(homeFolder(env), ".gitconfig")],
    ...[ofUser("config"), ofUser("ignore"), shared("info/exclude"), shared("info/sparse-checkout")],
    ...named(/^core\.excludesfile$/),
    ...named(/^include(if\..*)?\.path$/, true),
    ...attributeFiles,
  ]);
  return { files, attributeFiles, isPlain: !rows.some(([, row = ""]) => UNUSUAL.test(row)) };
}

/** Differs whenever HEAD or one of the files does. */
export function stampOf(runtime: Runtime, tree: Tree, { files }: StatusSettings): string {
  const contents = files.map((file) => shortHash(readTextIfAny(file) ?? ""));
  return JSON.stringify([headOf(runtime, tree), contents]);
}
