import { listSnapshots, type SnapshotListing } from "../../features/snapshots/snapshots.ts";
import { counted, listed, shown } from "../../system/text.ts";
import { ago } from "../../system/time.ts";
import { asCount, CliCommand, type Flags } from "../command.ts";
import { inRepository, withSaved } from "../context.ts";
import { actorTitle, callTitle } from "../diffs.ts";
import { paint, print, printJson, table } from "../output.ts";

export const snapshotsCommand = new CliCommand("snapshots")
  .summary("list what can be brought back")
  .description(
    "Lists snapshots, newest first, each with the call that followed it. For a file it lists each saved version.",
  )
  .argument("[path]", "a file or folder")
  .option("-n, --limit <count>", "list at most this many", asCount, 30)
  .flags("json")
  .examples("cotenant snapshots", "cotenant snapshots src/cart.ts")
  .action(snapshots);

function snapshots(path: string | undefined, { limit, json }: Flags & { readonly limit: number }): void {
  const context = withSaved(inRepository({}, path));
  const found = listSnapshots(context, { path, limit: limit + 1 });
  const listings = found.slice(0, limit);
  if (json) printJson({ snapshots: listings, more: found.length > limit });
  else if (listings.length === 0)
    print(path === undefined ? "No snapshot has been taken here yet." : `No snapshot holds ${shown(path)}.`);
  else {
    const rows = listings.map((listing) => [
      paint("yellow", listing.id),
      ago(listing.at, context.scope.runtime.now()),
      actorTitle(context.sessions, listing.session),
      `${listing.when} ${callTitle(listing.call)}`,
      contentsOf(listing),
    ]);
    print(table(rows));
    const more = found.length > limit ? "--limit lists older ones. " : "";
    print(
      paint("dim", `${more}To bring one back: cotenant restore --from ID${path === undefined ? " [PATH…]" : " PATH"}`),
    );
  }
}

function contentsOf({ files, changed, refs, skipped, version }: SnapshotListing): string {
  const gaps =
    skipped.length > 0 &&
    paint("yellow", `skipped ${listed(skipped.map(({ path, why }) => `${shown(path)} (${why})`))}`);
  const parts = version
    ? [
        version.staged && "staged",
        !gaps && (version.current ? "as it is now" : `+${version.added} -${version.removed}`),
      ]
    : [
        counted(files.length, "file"),
        ...refs.map(shown),
        changed.length > 0 && `then changed ${listed(changed.map(shown))}`,
      ];
  return [...parts, gaps].filter(Boolean).join("; ");
}
