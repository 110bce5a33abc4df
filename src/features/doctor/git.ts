import { tmpdir } from "node:os";
import path from "node:path";
import { repositoriesOf, type Scope } from "../../store/repository.ts";
import { type Check, couldNotRun, note, ok, problem, warning } from "../../system/check.ts";
import { messageOf } from "../../system/errors.ts";
import { Git } from "../../system/git/run.ts";
import { readStatus } from "../../system/git/status.ts";
import { gitIn, hasStrayBareFlag, type Tree, treeAt, treesOf } from "../../system/git/trees.ts";
import { canonical, isWithin, lstat, relativeTo } from "../../system/paths.ts";
import { runningProcesses } from "../../system/platform/processes/open-files.ts";
import { DeadlineError, withDeadline } from "../../system/runtime.ts";
import { listed, printable, quoted, shellLine, shellWord, shown } from "../../system/text.ts";
import { ago, duration, MINUTE } from "../../system/time.ts";
import type { DoctorContext } from "./context.ts";

const OLDEST_GIT = [2, 38] as const;
/** The share of the deadline that `git status` may take. A hook runs a few more git commands after it. */
const SLOW_SHARE = 1 / 3;
const SPEED_UP = 'Try `git config core.untrackedCache true`, ignore large generated folders, or raise "deadline".';

export function checkGit(context: DoctorContext): Check[] {
  const version = checkVersion(context);
  return version.status === "ok" && context.tree
    ? [version, checkSpeed(context, context.tree), ...checkBareFlag(context, context.tree)]
    : [version];
}

function checkBareFlag({ runtime }: DoctorContext, tree: Tree): Check[] {
  if (!hasStrayBareFlag(tree.commonDir)) return [];
  const args = ["config", "--local", "core.bare", "false"];
  const harm = "core.bare is true although the repository has a checkout, so git refuses to work there";
  return [problem("bare", harm, `Run \`${shellLine(["git", ...args])}\`.`, () => gitIn(runtime, tree).text(args))];
}

function checkVersion({ runtime, loaded }: DoctorContext): Check {
  const install = `Install git ${OLDEST_GIT.join(".")} or later, and put it first on the PATH.`;
  try {
    const answer = new Git(runtime, tmpdir()).text(["--version"], { timeout: loaded.config.deadline });
    const [version, major, minor] = /(\d+)\.(\d+)[.\d]*/.exec(answer) ?? [];
    if (!version) return problem("git", `\`git --version\` answers ${quoted(answer)}`, install);
    const isOld = (Number(major) - OLDEST_GIT[0] || Number(minor) - OLDEST_GIT[1]) < 0;
    return isOld ? problem("git", `git ${version} is too old`, install) : ok("git", `git ${version}`);
  } catch (error) {
    if (!(error instanceof DeadlineError)) return problem("git", printable(messageOf(error), 300), install);
    return problem(
      "git",
      `git hangs: \`git --version\` gave no answer in ${duration(loaded.config.deadline)}`,
      "Look at what `git` is on the PATH: a wrapper may be waiting for something.",
    );
  }
}

function checkSpeed({ runtime, loaded: { config } }: DoctorContext, tree: Tree): Check {
  const started = runtime.now();
  try {
    readStatus(withDeadline(runtime, config.deadline), tree);
  } catch (error) {
    if (!(error instanceof DeadlineError))
      return problem("git-status", printable(messageOf(error), 300), "Mend the repository until `git status` works.");
    const message = `git hangs or is too slow: \`git status\` gave no answer in ${duration(config.deadline)}, so destructive calls are refused`;
    return problem("git-status", message, SPEED_UP);
  }
  const took = runtime.now() - started;
  return took > config.deadline * SLOW_SHARE
    ? warning("git-status", `git is slow: \`git status\` takes ${took} ms of a hook's ${config.deadline}`, SPEED_UP)
    : ok("git-status", `\`git status\` takes ${took} ms`);
}

/** A lock is never removed, since a git in a container or on another machine may hold it. */
export function checkIndexLocks(scope: Scope): Check[] {
  const now = scope.runtime.now();
  const trees = repositoriesOf(scope).flatMap(({ commonDir }) => treesOf(commonDir));
  return trees.flatMap((tree): Check[] => {
    const file = path.join(tree.gitDir, "index.lock");
    if (!lstat(file)) return [];
    const holder = runningProcesses()?.find(
      ({ name, paths: locations }) =>
        locations.includes(file) || (name === "git" && locations.some((at) => isWithin(at, tree.root))),
    );
    const since = lstat(file)?.mtimeMs;
    if (since === undefined) return [];
    if (holder) return [note("index-lock", `${shown(file)} may be held by ${shown(holder.name)} (pid ${holder.pid})`)];
    return [
      (now - since > MINUTE ? problem : warning)(
        "index-lock",
        `${shown(file)} looks stale: it was made ${ago(since, now)}, and no git is seen running there. It stops every \`git add\` and commit`,
        `If no git runs there from a container or another machine: \`${shellLine(["rm", "--", file])}\``,
      ),
    ];
  });
}

// `core.hooksPath` is shared by all trees. If it is absolute, every tree runs the git hooks of one checkout.

export function checkHooksPath({ runtime, tree, loaded }: DoctorContext, hasGit: boolean): Check[] {
  if (!tree) return [];
  if (!hasGit) return [couldNotRun("hooks-path", "core.hooksPath cannot be read without a working git")];
  const trees = treesOf(tree.commonDir).filter(({ root }) => lstat(root));
  const git = gitIn(withDeadline(runtime, loaded.config.deadline), tree);
  const [origin, value] = git.ask(["config", "-z", "--show-scope", "--path", "core.hooksPath"])?.split("\0") ?? [];
  if (!value || origin === "worktree") return [];
  if (!path.isAbsolute(value)) return missingHooks(value, trees);

  const folder = canonical(value);
  const owner = treeAt(folder);
  if (owner?.commonDir !== tree.commonDir || isWithin(folder, tree.commonDir)) return [];
  const relative = relativeTo(owner.root, folder) || ".";
  const harm = `core.hooksPath is ${shown(value)}, so every worktree runs the hooks of that one checkout`;
  const finding = trees.length > 1 ? problem : warning;
  if (lacking(relative, trees).length > 0)
    return [finding("hooks-path", harm, `Hand off with this as each hook's first command: \`${handOff(relative)}\``)];
  const args = ["config", "--local", "--", "core.hooksPath", relative];
  const fix = `Hand off to each tree's own: \`${shellLine(["git", ...args])}\``;
  return [finding("hooks-path", harm, fix, () => gitIn(runtime, tree).text(args))];
}

const lacking = (relative: string, trees: readonly Tree[]): Tree[] =>
  trees.filter(({ root }) => !lstat(path.join(root, relative)));

/** A first line for a git hook, which runs the current tree's own copy of the hook if there is one. */
const handOff = (relative: string): string =>
  `own="$(git rev-parse --show-toplevel)"/${shellWord(relative)}/"\${0##*/}"; if [ -x "$own" ] && ! [ "$own" -ef "$0" ]; then exec "$own" "$@"; fi`;

function missingHooks(relative: string, trees: readonly Tree[]): Check[] {
  const without = lacking(relative, trees);
  if (without.length === 0 || without.length === trees.length) return [];
  return [
    warning(
      "hooks-path",
      `core.hooksPath is ${shown(relative)}, and no git hook runs in the trees that lack it: ${listed(without.map(({ root }) => shown(root)))}`,
      'Commit that folder, or make it in each tree, as "worktrees.setup" can.',
    ),
  ];
}
