// Worktrees and submodules that lie inside a tree. A script that empties the tree takes them along, whole.
import path from "node:path";
import type { ClosingCall } from "../ownership/made-by-call.ts";
import { sendNotice } from "../sessions/notices.ts";
import { Sessions } from "../sessions/registry.ts";
import type { Session } from "../sessions/session.ts";
import { Contents } from "../store/contents.ts";
import { ofType, readJournal } from "../store/journal.ts";
import { journalSince, readLatest } from "../store/latest.ts";
import { readManifest } from "../store/manifest.ts";
import { openRepository, type Repository, type Scope, scopeAt } from "../store/repository.ts";
import { gitDirOf, isGitDir, type Tree } from "../system/git/trees.ts";
import { isWithin } from "../system/paths.ts";
import { quoted, shellLine, shown } from "../system/text.ts";
import type { Reply } from "./reply.ts";
import type { RepoContext } from "./repo-context.ts";

/** Tells the caller, and whoever worked there, of each nested tree that went during a call. */
export function reportDeletedTrees(
  { scope, session }: RepoContext,
  { call, meanwhile }: ClosingCall,
  reply: Reply,
): void {
  const retired = ofType(meanwhile, "retired").map(({ root }) => root);
  for (const tree of call.nested ?? []) {
    if (gitDirOf(tree.root) || retired.includes(tree.root)) continue;
    if (!isGitDir(tree.commonDir)) continue;
    const repo = tree.commonDir === scope.commonDir ? scope : openRepository(scope.runtime, tree.commonDir);
    const residents = new Sessions(repo)
      .active()
      .filter(({ id, home, writing }) => id !== call.session && (home === tree.root || writing?.[tree.root]));
    if (residents.length === 0 && !heldWork(repo, tree)) continue;
    const what = `the ${tree.linked ? "worktree" : "submodule"} ${shown(tree.root)}`;
    const restore = `To bring it back with its uncommitted work, run \`${shellLine(["cotenant", "restore", "--yes", "--", tree.root])}\``;
    for (const resident of residents) {
      const text = `cotenant: ${what}, where you work, was deleted while ${quoted(session?.name ?? "another session")} ran \`${call.what}\`. ${restore}`;
      sendNotice(inboxOf(repo, tree, resident), resident.id, { text, toPerson: true, urgent: true });
    }
    const text = `cotenant: ${what} was deleted while \`${call.what}\` ran. ${restore}`;
    reply.toModel.push(text);
    reply.toPerson.push(text);
  }
}

/** Where a session reads its notices. One that has only reached into a submodule from the tree around it reads them there. */
export function inboxOf(repo: Repository, tree: Tree, { id, home }: Session): Scope {
  const around =
    tree.linked || (home && isWithin(home, tree.root)) ? undefined : scopeAt(repo.runtime, path.dirname(tree.root));
  return around && new Sessions(around).active().some((session) => session.id === id) ? around : repo;
}

function heldWork(repo: Repository, tree: Tree): boolean {
  const latest = readLatest(repo, tree);
  const files = latest && readManifest(new Contents(repo), latest.manifest)?.files;
  const since = latest && ofType(readJournal(repo.state, journalSince(repo, latest)), "seen");
  return Boolean(files?.size || since?.some((seen) => seen.tree === tree.id && !seen.clean));
}
