// A weave as a blob. Lines that are alike but for their text make one run, and the text of live lines is the file's own.
import { FORMAT_VERSION } from "../../system/state/state.ts";
import type { Line, Weave } from "./weave.ts";

/** `committed: true` stands for the line's own text. */
type Run = Omit<Line, "text" | "committed"> & { count: number; text?: string; committed?: string | true };

const MARKS = ["live", "added", "removed", "revived", "restyled", "committed"] as const;

/** `lines` are those of the version that the weave describes. */
export function encodeWeave(weave: Weave, lines: readonly string[]): Buffer {
  const runs: Run[] = [];
  let position = 0;
  for (const { text, committed, ...marks } of weave) {
    const isInFile = marks.live && lines[position++] === text;
    const run: Run = {
      ...marks,
      count: 1,
      text: isInFile ? undefined : text,
      committed: committed === text || committed,
    };
    const last = runs.at(-1);
    if (last && isInFile && last.text === undefined && MARKS.every((key) => last[key] === run[key])) last.count++;
    else runs.push(run);
  }
  return Buffer.from(JSON.stringify({ v: FORMAT_VERSION, runs }));
}

export function decodeWeave(bytes: Buffer, lines: readonly string[]): Weave {
  const weave: Line[] = [];
  let position = 0;
  for (const { count, text: own, committed, ...marks } of JSON.parse(bytes.toString()).runs as Run[]) {
    for (let index = 0; index < count; index++) {
      const text = own ?? lines[position] ?? "";
      if (marks.live) position++;
      weave.push({ ...marks, text, committed: committed === true ? text : committed });
    }
  }
  return weave;
}
