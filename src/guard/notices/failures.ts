// After a command has failed: whose change it may be that broke it.
import { Blame } from "../../ownership/blame.ts";
import { dirtyFilesNamed, fileNamesIn, whoseLines } from "../../ownership/named-in-output.ts";
import { isFirstMention, sendNotice } from "../../sessions/notices.ts";
import type { SessionEvent } from "../lifecycle.ts";
import { repositoryFor } from "./baseline.ts";

export function explainFailure({ event, contexts: { tree, cwd }, scope, sessions, session }: SessionEvent): void {
  const names = fileNamesIn(event.failureOutput ?? "");
  if (!tree || names.length === 0) return;
  const blame = new Blame(repositoryFor(scope, tree), sessions);
  const fresh = dirtyFilesNamed({ blame, sessions, caller: session }, { tree, cwd }, names).filter(
    ({ path, others }) =>
      others.length > 0 &&
      isFirstMention(scope, session.id, `failure ${tree.root} ${path} ${others.map((owner) => owner.session?.id)}`),
  );
  if (fresh.length > 0) sendNotice(scope, session.id, { text: `cotenant: ${whoseLines(fresh).replace(/^T/, "t")}` });
}
