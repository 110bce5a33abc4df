// Tells a session that its whole checkout was deleted. Its records went too, so each session finds out for itself.
import { backupOf } from "../store/backup.ts";
import { readOrigin } from "../store/join-backup.ts";
import type { Repository } from "../store/repository.ts";
import { isRevival, REVIVAL } from "../store/wipe.ts";
import type { Runtime } from "../system/runtime.ts";
import { listed, shellLine, shown } from "../system/text.ts";
import type { Reply } from "./reply.ts";

/** For a session that is known to have been here, and of which there is no record. */
export function tellOfRevival({ state }: Repository, reply: Reply): void {
  const revival = state.readExpendable(REVIVAL, isRevival);
  if (!revival?.snapshot) {
    const effect = revival
      ? "Snapshots and who owns what have come back from its backup. Claims and waiting messages are gone."
      : "Work done before now may count as unowned, and its snapshots may be gone.";
    reply.toPerson.push(`cotenant: its records here were deleted or damaged. ${effect}`);
    return;
  }
  const { snapshot, call, files, refs } = revival;
  const lost = [
    ...(files.length > 0 ? [`uncommitted work in ${listed(files.map(shown))}`] : []),
    ...(refs.length > 0
      ? [`commits on ${listed(refs.map((ref) => shown(ref.replace(/^refs\/(heads\/)?/, ""))))}`]
      : []),
  ];
  tell(
    reply,
    `this checkout was deleted and made anew${call ? ` while \`${call}\` ran` : ""}. With it went ${lost.join(", and ")}. To bring all that back, unless somebody has, run \`cotenant restore --yes --from ${snapshot}\``,
  );
}

export function tellOfDeletion({ env }: Runtime, commonDir: string, reply: Reply): void {
  const root = readOrigin(backupOf(env, commonDir))?.root;
  if (root === undefined) return;
  const restore = shellLine(["cotenant", "restore", "--yes", "--", root]);
  tell(
    reply,
    `the repository at ${shown(root)} has been deleted or moved. If that was not meant, its uncommitted work and unpushed commits come back with \`${restore}\``,
  );
}

function tell(reply: Reply, text: string): void {
  reply.toModel.push(`cotenant: ${text}`);
  reply.toPerson.push(`cotenant: ${text}`);
}
