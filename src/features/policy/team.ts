// What a policy file is tested against: the files that the team shares. The user's own config and client settings stay
// out, so that the result is the same on every machine.
import fs from "node:fs";
import path from "node:path";
import type { ConfigProblem } from "../../config/config.ts";
import { CONFIG_FILES, loadConfig } from "../../config/load.ts";
import { scopeAt } from "../../store/repository.ts";
import { treeAt } from "../../system/git/trees.ts";
import { canonical, lstat, upwards } from "../../system/paths.ts";
import type { Runtime } from "../../system/runtime.ts";
import { decodeText } from "../../system/text.ts";
import { POLICY_FILE } from "./file.ts";

export interface Team {
  /** The folder that stands for the repository's root. */
  readonly root: string;
  readonly files: readonly string[];
  /** Their texts, by their path from the root. A workspace's config lies one folder up. */
  readonly configs: Readonly<Record<string, string>>;
  readonly problems: readonly ConfigProblem[];
}

/** The nearest folder with one of these files, looking no higher than the tree's root. Failing that, the root. */
function nearestWith(names: readonly string[], start: string, { env }: Runtime): string {
  const root = treeAt(start, env)?.root;
  const has = (folder: string): boolean => names.some((name) => lstat(path.join(folder, name)));
  return root ? ([...upwards(start)].find((folder) => folder === root || has(folder)) ?? root) : start;
}

export const defaultPolicyFile = (runtime: Runtime): string =>
  path.join(nearestWith([POLICY_FILE, ...CONFIG_FILES], canonical(runtime.cwd), runtime), POLICY_FILE);

/** For a policy file that lies in no repository and has no config beside it, the team is that of the current folder. */
export function teamOf(runtime: Runtime, policyFile: string): Team {
  const beside = canonical(path.dirname(policyFile));
  const isInProject = treeAt(beside, runtime.env) || CONFIG_FILES.some((name) => lstat(path.join(beside, name)));
  const root = nearestWith(CONFIG_FILES, isInProject ? beside : canonical(runtime.cwd), runtime);
  const workspace = scopeAt(runtime, root)?.workspace;
  const folders = workspace && workspace !== root ? [workspace, root] : [root];
  const loaded = loadConfig(runtime, folders);
  const isShared = (file: string): boolean => folders.includes(path.dirname(file));
  const files = loaded.files.filter((file) => isShared(file) && fs.statSync(file).isFile());
  const pathOf = (file: string): string => `${path.dirname(file) === root ? "" : "../"}${path.basename(file)}`;
  return {
    root,
    files,
    configs: Object.fromEntries(files.map((file) => [pathOf(file), decodeText(fs.readFileSync(file))])),
    problems: loaded.problems.filter(({ file }) => isShared(file)),
  };
}
