import { printable, quoted } from "../../../base/text.ts";
import { diffSummary, type FileDiff } from "../../../recovery/patch.ts";
import type { Sessions } from "../../../sessions/registry.ts";
import { paint, print } from "../../output.ts";

const STYLES = { "+": "green", "-": "red", "@": "cyan" } as const;

/** A plan is read before answering, and by a model that pays for each line. */
export const PLAN_LINES = 400;

/** Prints diffs until `budget` lines are used up, and from then on only their summaries. */
export function diffPrinter(budget: number = Number.POSITIVE_INFINITY): (diff: FileDiff, remark?: string) => void {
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
