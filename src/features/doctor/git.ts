import { tmpdir } from "node:os";
import path from "node:path";
import { repositoriesOf, type Scope } from "../../store/repository.ts";
import { type Check, note, ok, problem, warning } from "../../system/check.ts";
import { messageOf } from "../../system/errors.ts";
import { Git } from "../../system/git/run.ts";
import { readStatus } from "../../system/git/status.ts";
import { type Tree, treesOf } from "../../system/git/trees.ts";
import { isWithin, lstat } from "../../system/paths.ts";
import { DeadlineError, withDeadline } from "../../system/runtime.ts";
import { printable, quoted, shellLine, shown } from "../../system/text.ts";
import { ago, duration, MINUTE } from "../../system/time.ts";
import { runningProcesses } from "../worktrees/processes.ts";
import type { DoctorContext } from "./context.ts";

const OLDEST_GIT = [2, 38] as const;
/** The share of the deadline that `git status` may take. A hook runs a few more git commands after it. */
const SLOW_SHARE = 1 / 3;
const SPEED_UP = 'Try `git config core.untrackedCache true`, ignore large generated folders, or raise "deadline".';

export function checkGit(context: DoctorContext): Check[] {
  const version = checkVersion(context);
  return version.status === "ok" && context.tree ? [version, checkSpeed(context, context.tree)] : [version];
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
      ({ name, paths: places }) =>
        places.includes(file) || (name === "git" && places.some((at) => isWithin(at, tree.root))),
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
