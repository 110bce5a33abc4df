// Copies what format 1 has into format 2. Every step may run twice, in two processes at once, or be killed.
import { uniqueBy } from "../../system/collections.ts";
import { shortHash } from "../../system/hash.ts";
import type { Runtime } from "../../system/runtime.ts";
import { shapeOf } from "../../system/state/shape.ts";
import { FORMAT_VERSION, type State } from "../../system/state/state.ts";
import { filesIn, temporaryPart } from "../../system/state/sweep.ts";
import { SECOND } from "../../system/time.ts";
import { Contents } from "../contents.ts";
import { isJournalRecord, JOURNAL, journalFrom } from "../journal.ts";
import { readManifest } from "../manifest.ts";
import { isOpened, OPEN_CALLS } from "../open-calls.ts";
import type { CallInTree, Opened, Target } from "../records.ts";
import type { Repository } from "../scope.ts";
import { plainVersion, type Version } from "../version.ts";
import { copyHistory } from "./history.ts";
import { OLD, oldFiles, PROGRESS, type Progress, readProgress } from "./pending.ts";
import { scrubJournal, scrubNotes } from "./scrub.ts";

interface OldCall extends Omit<Opened, "type" | "at" | "trees"> {
  readonly startedAt: number;
  readonly trees: readonly (Omit<CallInTree, "targets"> & {
    readonly files?: readonly (readonly [string, Version | null])[];
    readonly targets: readonly (Target & { readonly expected?: string })[];
  })[];
}

/** A hook copies for this long, and leaves the rest to the next. Until then that work counts as the person's. */
const TIME_IN_A_HOOK = 1.5 * SECOND;
const FILE_CLOCK_LAG = 2 * SECOND;

/** A workspace's state has no repository, and only a journal. */
export function migrate(state: State, runtime: Runtime, repo?: Repository): void {
  const stopAt = runtime.deadline === undefined ? Number.POSITIVE_INFINITY : Date.now() + TIME_IN_A_HOOK;
  const known: Progress = readProgress(state) ?? { startedAt: runtime.now(), copied: [], historiesUntil: 0, calls: [] };
  const pass = known.pass ?? { after: "", since: Date.now() - FILE_CLOCK_LAG, files: oldFiles(state) };
  const save = (progress: Partial<Progress>): void =>
    state.write(PROGRESS, { ...known, v: FORMAT_VERSION, calls, ...progress });
  scrubNotes(state, runtime);
  const calls = repo ? copyCalls(repo, known.calls) : [];
  const histories = filesIn(state, OLD.history).flatMap(({ name, modifiedAt }) =>
    name > pass.after && modifiedAt >= known.historiesUntil && !temporaryPart(name) ? name : [],
  );
  for (const name of histories.sort()) {
    if (repo) copyHistory(new Contents(repo), name);
    if (Date.now() > stopAt) {
      save({ pass: { ...pass, after: name } });
      return;
    }
  }
  for (const file of pass.files.filter((each) => each.startsWith(OLD.journal) && !known.copied.includes(each)))
    copyJournal(state, file.slice(0, file.lastIndexOf(" ")));
  save({ copied: pass.files, historiesUntil: pass.since, pass: undefined });
}

/** All but the entries about paths are copied. They get a file of their own, which no hook appends to. */
function copyJournal(state: State, name: string): void {
  scrubJournal(state, name);
  const copy = `${JOURNAL}/${name.slice(OLD.journal.length + 1).replace(/jsonl$/, "1.jsonl")}`;
  const old = state.readLog(name, isJournalRecord).filter((record) => !/^(change|carry|stage)$/.test(record.type));
  const all = [...state.readLog(copy, isJournalRecord), ...old.map((record) => ({ ...record, v: FORMAT_VERSION }))];
  if (all.length > 0)
    state.rewriteLog(
      copy,
      uniqueBy(all, (record) => JSON.stringify(record)),
    );
}

/** Either release may report a call's end, and each removes only its own file. */
function copyCalls(repo: Repository, copied: Progress["calls"]): Progress["calls"] {
  const { state } = repo;
  const open = state.list(OLD.calls).flatMap((name) => {
    const call = state.read(
      `${OLD.calls}/${name}`,
      shapeOf<OldCall>({ id: "string", startedAt: "number", trees: "array" }),
    );
    return call ? { name, call } : [];
  });
  for (const [name, id] of copied) {
    const hasEnded = !open.some(({ call }) => call.id === id);
    if (hasEnded && state.read(`${OPEN_CALLS}/${name}`, isOpened)?.id === id) state.remove(`${OPEN_CALLS}/${name}`);
  }
  for (const { name, call } of open.filter(({ call }) => !copied.some(([, id]) => id === call.id))) {
    state.write(`${OPEN_CALLS}/${name}`, { ...asOpened(repo, call), v: FORMAT_VERSION });
    state.touch(`${OPEN_CALLS}/${name}`, state.modifiedAt(`${OLD.calls}/${name}`) ?? call.startedAt);
  }
  return open.map(({ name, call }) => [name, call.id]);
}

function asOpened(repo: Repository, { startedAt, trees, ...call }: OldCall): Opened {
  const parts = trees.map(({ files, targets, subjects, ...part }) => {
    const found = part.manifest ? readManifest(new Contents(repo), part.manifest)?.files : new Map(files);
    const converted = targets.map(({ expected, ...target }): Target => {
      const from = found?.has(target.path) ? plainVersion(found.get(target.path)) : undefined;
      return {
        ...target,
        from,
        to: expected === undefined ? undefined : { blob: expected, mode: from?.mode ?? "100644" },
      };
    });
    return { ...part, targets: converted, subjects: subjects?.map(shortHash) };
  });
  return { ...call, type: "opened", at: startedAt, journal: journalFrom(startedAt), trees: parts };
}
