import type { Step } from "../predict/effect.ts";
import { unique } from "../system/collections.ts";
import { shown } from "../system/text.ts";
import type { DraftFinding } from "./rule.ts";

/** A file or folder outside any repository goes. */
export interface Deletion {
  readonly step: Step;
  readonly target: string;
  readonly folder?: boolean;
  /** Some of the files that go with it, and that the caller did not make. At least one. */
  readonly others: readonly string[];
}

const FEW_FILES = 3;

/** It judges the whole call at once, since a loop deletes many files one at a time. */
export function deleteOutside(deletions: readonly Deletion[]): Omit<DraftFinding, "rule" | "level"> | undefined {
  const folder = deletions.find((each) => each.folder);
  const files = unique(deletions.flatMap(({ others }) => others));
  const lead = folder ?? deletions[0];
  if (!lead || (!folder && files.length <= FEW_FILES)) return undefined;
  const what = folder ? `${shown(folder.target)}, with files` : "several files";
  return {
    step: lead.step,
    isFinal: true,
    harm: `it would delete ${what} that this session did not make. Outside a repository, cotenant cannot bring them back`,
    items: files.slice(0, 5).map((file) => ({ what: shown(file) })),
  };
}
