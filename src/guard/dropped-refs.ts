// Stash entries and commits that a script has dropped. They still lie in the repository, and are saved from its `gc`.

import { marksOfCommits, marksOfStash } from "../ownership/commits.ts";
import type { ClosingCall, TreeDiff } from "../ownership/made-by-call.ts";
import { Makers } from "../ownership/makers.ts";
import { ownersFrom } from "../ownership/owner.ts";
import { isPeerOrKin } from "../rules/rule.ts";
import { sendNotice } from "../sessions/notices.ts";
import { canComeBack, snapshotRef, withoutReplacements } from "../store/commits.ts";
import { ofType } from "../store/journal.ts";
import type { DroppedRef } from "../store/records.ts";
import { restoreLine } from "../store/restore-line.ts";
import { gitOf } from "../system/git/trees.ts";
import { quoted, shown } from "../system/text.ts";
import type { Reply } from "./reply.ts";
import type { RepoContext } from "./repo-context.ts";
import { logLoss } from "./report-losses.ts";

export function reportDroppedRefs(
  context: RepoContext,
  closing: ClosingCall,
  { before, after }: TreeDiff,
  reply: Reply,
): void {
  const { scope, sessions, session } = context;
  const { blame, call, others, meanwhile } = closing;
  if (!call.opaque) return;
  const foreseen = [
    ...[call, ...others].flatMap(({ drops }) => drops ?? []),
    ...ofType(meanwhile, "ref-snapshot").map(({ tip }) => tip),
  ];
  const candidates: DroppedRef[] = [
    ...before.stash.filter((tip) => !after.stash.includes(tip)).map((tip) => ({ ref: "refs/stash", tip })),
    ...[...before.branches]
      .filter(([name, tip]) => after.branches.get(name) !== tip)
      .map(([name, tip]) => ({ ref: `refs/heads/${name}`, tip })),
  ];
  const makers = new Makers(scope);
  for (const dropped of candidates.filter(({ tip }) => !foreseen.includes(tip))) {
    const isStash = dropped.ref === "refs/stash";
    const git = withoutReplacements(gitOf(scope.runtime, scope.commonDir));
    // The script may have pruned the commits too. Then only the tip is known.
    const orphans = isStash
      ? []
      : (git.ask(["rev-list", dropped.tip, "--not", "--all"]) ?? dropped.tip).split("\n").filter(Boolean);
    if (!isStash && orphans.length === 0) continue;
    const { pack } = snapshotRef(scope, { id: call.id, session: call.session, before: call.what }, dropped, [
      isStash ? `${dropped.tip}^1` : `${orphans.at(-1)}^@`,
    ]);
    const isPruned = !pack && git.run(["cat-file", "-e", dropped.tip]).status !== 0;
    const marks = isPruned
      ? makers.of(isStash ? "stash" : "commit", dropped.tip)
      : isStash
        ? marksOfStash(blame, makers, dropped.tip)
        : [...marksOfCommits(blame, makers, orphans).values()].flat();
    const what = isStash
      ? `stash entry ${dropped.tip.slice(0, 7)}`
      : `commits on ${shown(dropped.ref.slice("refs/heads/".length))}`;
    const restore = canComeBack(scope, dropped.tip)
      ? `To bring that back, run \`${restoreLine(scope, call.id)}\``
      : "Git has pruned that, and cotenant has no copy.";
    for (const { session: victim } of ownersFrom(sessions, session, marks).filter(isPeerOrKin)) {
      if (!victim) continue;
      const text = `cotenant: your ${what} went while ${quoted(session?.name ?? "another session")} ran \`${call.what}\`. ${restore}`;
      sendNotice(scope, victim.id, { text, toPerson: true, urgent: true });
      reply.toModel.push(
        `cotenant: \`${call.what}\` dropped ${quoted(victim.name)}'s ${what}. It has been told. ${restore}`,
      );
      logLoss(scope, { call, snapshot: call.id, victim: victim.id }, [dropped.ref]);
    }
  }
}
