// A hook's part in watching: it keeps the watcher running, and tells of what the watcher has seen go.
import { isFirstMention } from "../sessions/notices.ts";
import { groupBy } from "../system/collections.ts";
import { commonDirAt, gitDirOf, treesOf } from "../system/git/trees.ts";
import { printable, shown } from "../system/text.ts";
import { ensureWatcher } from "../watcher/presence.ts";
import { takeUnchecked } from "../watcher/unchecked.ts";
import { checkChanges } from "./check-changes.ts";
import type { Reply } from "./reply.ts";
import type { RepoContext, RepoContexts } from "./repo-context.ts";

export function keepWatching({ scope, session }: RepoContext, reply: Reply): void {
  const [first] = (session && ensureWatcher(scope)?.record.unwatched) || [];
  if (!first || !isFirstMention(scope, "", `unwatched ${first.root} ${first.why}`)) return;
  reply.toPerson.push(
    `cotenant cannot watch all of ${shown(first.root)}: ${printable(first.why)}. The hooks guard it as ever, but what you save between them is not kept.`,
  );
}

export function checkWatchedChanges({ scope, session }: RepoContext, contexts: RepoContexts): void {
  const unchecked = session ? takeUnchecked(scope.state) : [];
  for (const changes of groupBy(unchecked, ({ commonDir, tree }) => `${commonDir}\0${tree}`).values()) {
    const [{ commonDir, tree: id }] = changes;
    const tree = commonDirAt(commonDir) === commonDir ? treesOf(commonDir).find((each) => each.id === id) : undefined;
    if (tree && gitDirOf(tree.root)) checkChanges(contexts.to(commonDir), tree, changes);
  }
}
