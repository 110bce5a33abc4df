// One command in a tree that exists for it alone. However the command ends, its work is saved and the tree removed.

import fs from "node:fs";
import { lockOn } from "../../coordination/tree-locks.ts";
import { occasion } from "../../ownership/snapshot.ts";
import { Sessions } from "../../sessions/registry.ts";
import type { Session } from "../../sessions/session.ts";
import { slugOf } from "../../sessions/zones.ts";
import type { Repository } from "../../store/repository.ts";
import { restoreLine } from "../../store/restore-line.ts";
import { UserError } from "../../system/errors.ts";
import { mainRemote } from "../../system/git/branches.ts";
import { ghText } from "../../system/git/gh.ts";
import { commitsOnlyAt, holdingsOf, isPresent } from "../../system/git/holdings.ts";
import { checkoutGit, remotesOf, unattended } from "../../system/git/remote.ts";
import { Git } from "../../system/git/run.ts";
import { makeScratchFolder } from "../../system/git/scratch.ts";
import { gitOf, refValue, treesOf } from "../../system/git/trees.ts";
import { isUnder } from "../../system/paths.ts";
import { type Exit, exitStatus } from "../../system/platform/program.ts";
import type { Env } from "../../system/runtime.ts";
import { listed, printable, shellLine, shown } from "../../system/text.ts";
import { understoodWords } from "../../system/understood-words.ts";
import type { Requester } from "../shared/requester.ts";
import { checkInterruption, envFor } from "./command.ts";
import { createTree, type NewTree, type TreeRequest } from "./create.ts";
import { ignoredFilesOf, resultsIn } from "./ignored.ts";
import { deleteBranch, eraseTree, saveTree } from "./remove.ts";
import { TreeJudge } from "./verdict.ts";

export interface RunRequest extends Omit<TreeRequest, "path"> {
  readonly command: readonly string[];
  /** Runs the command. The command line supplies this, since it owns the terminal and handles signals. */
  readonly execute: (root: string, env: Env) => Promise<Exit>;
  readonly push?: boolean;
  /** Pushes too. */
  readonly pr?: { readonly title?: string; readonly body?: string; readonly draft?: boolean };
}

/** Hears of each step as it happens, since the command's own output comes in between. */
export interface RunListener {
  made(tree: NewTree): void;
  note(text: string): void;
  warn(text: string): void;
  pullRequest(url: string): void;
}

interface Run {
  readonly repo: Repository;
  readonly caller: Session | undefined;
  readonly request: RunRequest;
  readonly made: NewTree;
  readonly report: RunListener;
}

export async function runInTree(who: Requester, request: RunRequest, report: RunListener): Promise<Exit> {
  const { scope: repo, caller } = who;
  const { interruption, branch } = request;
  const remote = request.push || request.pr ? remoteToPublishTo(repo, request) : undefined;
  const folder = makeScratchFolder(repo.runtime, `cotenant-${slugOf(branch)}-`);
  const made = await createTree(who, { ...request, path: folder }).catch((error: unknown) => {
    fs.rmSync(folder, { recursive: true, force: true });
    throw error;
  });
  const run = { repo, caller, request, made, report };
  try {
    report.made(made);
    await checkInterruption(interruption);
    const ending = await request.execute(folder, envFor(folder, repo.runtime.env));
    if (remote && exitStatus(ending) === 0) {
      await checkInterruption(interruption);
      publish(run, remote);
    }
    return ending;
  } finally {
    clearAway(run);
  }
}

/** Asked before the command runs, so that an hour's work does not end in a failure that was plain from the start. */
function remoteToPublishTo(repo: Repository, { pr }: RunRequest): string {
  const git = checkoutGit(repo.runtime, repo.commonDir);
  const remote = mainRemote(remotesOf(git));
  if (remote === undefined) throw new UserError("there is no remote to push to", "Leave out --push and --pr.");
  const gh = pr && ghText(repo.runtime, git.cwd, ["--version"]);
  if (gh?.ok === false && gh.kind === "unavailable") {
    throw new UserError(`no pull request can be opened: ${gh.why}`, "Install gh, or use --push.");
  }
  return remote;
}

function publish({ repo, made, request: { pr }, report }: Run, remote: string): void {
  const { tree, branch, start } = made;
  const ref = `refs/heads/${branch}`;
  const isFresh = !start.attach && !start.tracks;
  if (isFresh && refValue(repo.runtime, repo.commonDir, ref) === start.commit) {
    report.note("The command made no commit, so nothing was pushed.");
    return;
  }
  // In the tree, so that a pre-push hook sees the branch's files.
  unattended(new Git(repo.runtime, tree.root)).text(["push", "-q", "--set-upstream", "--", remote, `${ref}:${ref}`]);
  report.note(`Pushed ${shown(branch)} to ${shown(remote)}.`);
  if (!pr) return;
  const answer = ghText(repo.runtime, tree.root, [
    ...["pr", "create", "--head", branch, "--fill"],
    ...(start.target ? ["--base", start.target] : []),
    ...(pr.title === undefined ? [] : ["--title", pr.title]),
    ...(pr.body === undefined ? [] : ["--body", pr.body]),
    ...(pr.draft ? ["--draft"] : []),
  ]);
  if (!answer.ok) {
    const retry = shellLine(["gh", "pr", "create", "--fill", "--head", branch]);
    throw new UserError(
      `the branch was pushed, but no pull request was opened: ${answer.why}`,
      `To try again, run: ${retry}`,
    );
  }
  report.pullRequest(printable(answer.value.split("\n").at(-1) ?? "", 400));
}

function clearAway(run: Run): void {
  const { repo, made, report } = run;
  const { runtime, commonDir } = repo;
  const { tree, branch, start } = made;
  const isRegistered = treesOf(commonDir).some(({ root }) => root === tree.root);
  const obstacle = isPresent(tree) ? saveLeftovers(run) : undefined;
  if (obstacle) {
    report.warn(`${shown(tree.root)} was not removed, since ${obstacle}`);
    return;
  }
  if (isRegistered) eraseTree(repo, tree);
  const deleted = !start.attach && deleteBranch(repo, branch, start.commit);
  const isKept = !deleted && refValue(runtime, commonDir, `refs/heads/${branch}`) !== undefined;
  report.note(isKept ? `Removed the tree, and kept ${shown(branch)}.` : "Removed the tree and its unused branch.");
}

/** Gives the reason why the tree must stay, if there is one. */
function saveLeftovers({ repo, caller, made, request, report }: Run): string | undefined {
  const { tree, branch, linked, copied } = made;
  const holdings = holdingsOf(repo.runtime, tree);
  const { head, uncommitted, status } = holdings;
  const lock = lockOn(tree)?.kind;
  if (lock === "keep" || lock === "person") return "the command locked it";
  const beyondSnapshots = new TreeJudge(repo, new Sessions(repo), caller)
    .work(tree, holdings)
    .find(({ code }) => code !== "uncommitted" && code !== "operation");
  if (beyondSnapshots) return beyondSnapshots.text;
  const isOwn = (name: string): boolean => ![...linked, ...copied].some((brought) => isUnder(name, brought));
  // What was linked or copied from the primary tree is still there, so it need not be savable.
  const own = status && {
    ignoredFiles: status.ignoredFiles.filter(isOwn),
    ignoredFolders: status.ignoredFolders.filter(isOwn),
  };
  const { unsavable = [], rebuildable = [] } = own ? ignoredFilesOf(repo, tree, own) : {};
  if (unsavable.length > 0) return `it has ignored files that cannot be saved: ${listed(unsavable)}`;
  const results = rebuildable.flatMap((folder) => resultsIn(repo, tree, folder));
  const ignored = [...(status ? ignoredFilesOf(repo, tree, status).toSave : []), ...results];
  const dropped = rebuildable.filter((folder) => !results.some((name) => isUnder(name, folder)));
  if (dropped.length > 0) report.note(`Not saved: ${listed(dropped.map((folder) => shown(`${folder}/`)))}.`);
  const git = gitOf(repo.runtime, repo.commonDir);
  const hasDetachedCommits = !head.branch && head.commit !== undefined && commitsOnlyAt(git, [head.commit]) > 0;
  if (uncommitted.length + ignored.length === 0 && !hasDetachedCommits) return undefined;
  const why = occasion(
    `cotenant worktree run ${shown(branch)} -- ${understoodWords(shellLine(request.command))}`,
    caller?.id,
  );
  const { skipped, hasCommits } = saveTree(repo, tree, why, [...uncommitted, ...ignored]);
  const lacking = skipped.filter(({ path }) => uncommitted.includes(path));
  if (lacking.length > 0)
    return `${listed(lacking.map(({ path, why }) => `${shown(path)} (${why})`))} could not be saved`;
  if (hasDetachedCommits && !hasCommits) return "the commits on its detached HEAD could not be saved";
  const files = [...uncommitted, ...ignored.filter(isOwn)].map(shown);
  const what = [...(hasDetachedCommits ? ["commits on a detached HEAD"] : []), ...files];
  if (what.length > 0)
    report.note(`Saved ${listed(what)}. To bring it back, run: ${restoreLine(repo, why.id, { tree: tree.root })}`);
  return undefined;
}
