// Finds the clone of OWNER/NAME. A folder counts only if one of its remotes says so, whatever it is called.

import path from "node:path";
import { JsonMistake, withRoot, withValue } from "../../config/json-edits.ts";
import { loadConfig, userConfigFile } from "../../config/load.ts";
import { scopeAt } from "../../store/repository.ts";
import { UserError } from "../../system/errors.ts";
import { readConfig } from "../../system/git/settings.ts";
import { commonDirAt, gitDirOf, gitOf, isGitDir } from "../../system/git/trees.ts";
import { canonical, homeFolder, lstat, namesIn } from "../../system/paths.ts";
import type { Runtime } from "../../system/runtime.ts";
import { writeWhole } from "../../system/state/files.ts";
import { decodeText, quoted, shown } from "../../system/text.ts";
import { encodeEdited, readBytesIfAny } from "../../system/text-file.ts";

const USUAL_FOLDERS = [
  ...["workspace", "code", "Code", "src", "projects", "Projects", "dev", "Developer", "repos", "git", "work"],
  ...["github", "Documents/GitHub", "source/repos", "ghq/github.com", "go/src/github.com", "."],
];

export interface CloneSearch {
  readonly folder?: string;
  readonly notes: readonly string[];
}

export function findClone(runtime: Runtime, repository: string): CloneSearch {
  if (!/^[\w.-]+(\/[\w.-]+)+$/.test(repository) || repository.split("/").includes("..")) {
    throw new UserError(`${quoted(repository)} is not of the form OWNER/NAME`, "For example: --repo acme/shop");
  }
  if (isCloneOf(runtime, runtime.cwd, repository)) return { folder: runtime.cwd, notes: [] };
  const { clones } = scopeAt(runtime)?.config ?? loadConfig(runtime, []).config;
  const [, configured] = Object.entries(clones).find(([name]) => isSame(name, repository)) ?? [];
  if (configured && isCloneOf(runtime, configured, repository)) return { folder: canonical(configured), notes: [] };
  const notes = configured ? [`the config names ${shown(configured)}, which is no clone of ${repository}`] : [];
  for (const folder of likelyFolders(runtime, repository)) {
    const isRepository = gitDirOf(folder) !== undefined || isGitDir(folder);
    if (isRepository && isCloneOf(runtime, folder, repository)) return { folder: canonical(folder), notes };
  }
  return { notes };
}

export function isCloneOf(runtime: Runtime, folder: string, repository: string): boolean {
  const commonDir = lstat(folder) && commonDirAt(canonical(folder), runtime.env);
  if (!commonDir) return false;
  return readConfig(gitOf(runtime, commonDir)).some(({ key, value = "" }) => {
    const address = value.replace(/(\.git)?[\\/]*$/, "").replace(/[:\\]/g, "/");
    return /^remote\..+\.url$/.test(key) && isSame(`/${address}`.slice(-repository.length - 1), `/${repository}`);
  });
}

const isSame = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

/** First the folders that are named after the repository, then all other folders beside them. */
function* likelyFolders({ env }: Runtime, repository: string): Generator<string> {
  const parents = USUAL_FOLDERS.map((name) => path.join(homeFolder(env), name)).filter((folder) => lstat(folder));
  const names = [path.posix.basename(repository), repository, `github.com/${repository}`];
  for (const parent of parents) yield* names.map((name) => path.join(parent, name));
  for (const parent of parents) {
    yield* namesIn(parent).flatMap((name) => (name.startsWith(".") ? [] : path.join(parent, name)));
  }
}

/** Notes a clone's folder under `clones` in the user's own file, keeping its comments, layout and encoding. */
export function rememberClone(runtime: Runtime, ownerAndName: string, folder: string): void {
  // The file may be a link into the user's dotfiles, and must stay one.
  const file = canonical(userConfigFile(runtime));
  const bytes = readBytesIfAny(file);
  try {
    const text = withValue(withRoot(bytes ? decodeText(bytes) : ""), ["clones", ownerAndName], folder);
    writeWhole(file, encodeEdited(text, bytes));
  } catch (error) {
    if (!(error instanceof JsonMistake)) throw error;
    const message = `${shown(file)}:${error.line} has a mistake, so the clone was not noted there`;
    throw new UserError(message, "Mend that line and try again.");
  }
}
