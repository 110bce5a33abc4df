// A script may wipe a file, and a peer edit it, before the script's end is reported. The file's last change is then
// accounted for, and only the gap before that change shows what the script did.
import { groupBy } from "../base/collections.ts";
import { sameVersion } from "../snapshots/contents.ts";
import type { CarryEntry, ChangeEntry } from "../snapshots/history.ts";
import type { Aftermath, Ending } from "./aftermath.ts";
import type { Attributed } from "./attribute-files.ts";
import { authorsIn } from "./open-call.ts";

/** One for each gap, from the version before it to the last that was recorded. They are for finding losses only. */
export function gapsDuring({ call, others, meanwhile }: Ending, { tree, watched, before }: Aftermath): Attributed[] {
  if (!before || !(watched.opaque || call.destructive)) return [];
  const links = meanwhile.filter(
    (entry): entry is ChangeEntry | CarryEntry => entry.type === "change" || entry.type === "carry",
  );
  const authors = authorsIn(call, others, tree, false);
  return [
    ...groupBy(
      links.filter((link) => link.tree === tree.id),
      ({ path }) => path,
    ),
  ].flatMap(([path, ofFile]) =>
    ofFile.flatMap((link, index): Attributed[] => {
      const previous = ofFile[index - 1];
      const was = previous ? previous.after : before.files.get(path);
      // Calls that overlap start from versions that are out of date, with no gap.
      const follows = link.type === "change" && link.since >= (previous?.at ?? call.startedAt);
      if (!follows || was === undefined || sameVersion(was, link.before)) return [];
      return [{ path, atStart: was, was, now: (ofFile.at(-1) ?? link).after, recorded: link, authors, entries: [] }];
    }),
  );
}
