import type { ChangedFile } from "../features/diff/diff.ts";
import { diffSummary, type FileDiff } from "../features/shared/patch.ts";
import { type NamedOwner, ownerTitle } from "../features/shared/requester.ts";
import type { Sessions } from "../sessions/registry.ts";
import { listed, printable, quoted, shown } from "../system/text.ts";
import { paint, print } from "./output.ts";

const STYLES = { "+": "green", "-": "red", "@": "cyan" } as const;

/** The most lines of diff in a plan. The reader may be a model, for which each line costs tokens. */
export const PLAN_LINES = 400;

type DiffPrinter = (diff: FileDiff, remark?: string) => void;

/** Prints diffs until `budget` lines are used up, and from then on only their summaries. */
export function diffPrinter(budget: number = Number.POSITIVE_INFINITY): DiffPrinter {
  let left = budget;
  return (diff, remark) => {
    print([paint("bold", diffSummary(diff)), remark].filter(Boolean).join("  "));
    const lines = diff.patch === "" ? [] : diff.patch.split("\n");
    for (const line of lines.slice(0, left)) {
      const style = STYLES[line[0] as keyof typeof STYLES];
      print(style ? paint(style, line) : line);
    }
    if (left > 0 && lines.length > left) print(paint("dim", "… the rest is left out here. --json has it all."));
    left = Math.max(0, left - lines.length);
  };
}

export const callTitle = (what: string): string => `\`${printable(what, 70).replaceAll("`", "'")}\``;

export const actorTitle = (sessions: Sessions, id: string | undefined): string =>
  id === undefined ? "the person" : quoted(sessions.find(id)?.name ?? id);

/** What is only presumed to be the session's comes last, under a heading of its own. */
export function printChanges(files: readonly ChangedFile[], printDiff: DiffPrinter, here: string): void {
  const printAll = (presumed: boolean): void => {
    for (const file of files.filter((each) => each.presumed === presumed)) printDiff(file, remarkOn(file, here));
  };
  printAll(false);
  if (files.some(({ presumed }) => presumed)) print(paint("yellow", PRESUMED));
  printAll(true);
}

const PRESUMED = "Presumed, since they changed while one of its commands ran:";

function remarkOn({ tree, sharedWith, tangled }: ChangedFile, here: string): string {
  const others = listed(sharedWith.map(ownerTitle));
  const sharing = tangled ? `with lines of ${others} that cannot be told apart` : others && `shared with ${others}`;
  return [tree !== here && `in ${shown(tree)}`, sharing].filter(Boolean).join(", ");
}

export const ownedTitle = (what: string, owners: readonly NamedOwner[]): string =>
  `${what} (${listed(owners.map(ownerTitle))})`;

export const inDoubtTitle = (paths: readonly string[]): string =>
  `Left as it is: what changed in ${listed(paths.map(shown))} while a command ran, since the person may have saved it.`;
