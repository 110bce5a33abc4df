// The effects of a line, step by step, and how far the model can be trusted by now.
import path from "node:path";
import { uniqueBy } from "../../system/collections.ts";
import { isWithin } from "../../system/paths.ts";
import type { BareEffect, Content, Effect, Hide, Step, Work } from "../effect.ts";
import { lineageOf } from "../shell/state.ts";
import type { Branch } from "../shell/types.ts";
import type { RealDisk } from "./real-disk.ts";
import { workKey } from "./version.ts";

export class EffectLog {
  readonly effects: Effect[] = [];
  readonly steps: Step[] = [];
  changesAnything = false;
  /** False once something may have happened that the model does not show. */
  sure = true;
  step: Step = {};
  /** The first step that a hook, a signing key or a server may turn down. */
  firstRejectable: Step | undefined;
  /** Work that an uncertain step took away or committed. If that step does not run, the work is still there. */
  maybeLeft: Work[] = [];
  /** The branches of the uncertain steps that changed something, in order. Undefined for one that is not known. */
  private readonly unsure: (Branch | undefined)[] = [];
  /** The work that uncertain steps took away. Each piece is gone only if the first `needs` of `unsure` all ran. */
  private readonly taken: { readonly work: Work; readonly needs: number }[] = [];
  private leaving: Work[] = [];
  private readonly unstaged = new Set<string>();
  private noted = new Set<string>();

  /** `keptWork` gives, by key, the work that lives on in commits and stash entries made by the line. */
  constructor(
    private readonly realDisk: RealDisk,
    private readonly keptWork: () => ReadonlyMap<string, Work>,
  ) {}

  get certain(): boolean {
    return this.step.command?.certain !== false;
  }

  begin(step: Step): void {
    this.steps.push(step);
    this.resume(step);
  }

  /** Makes a step the current one again, after the commands that it started. */
  resume(step: Step): void {
    this.step = step;
    for (const work of this.leaving) this.taken.push({ work, needs: this.unsure.length });
    if (this.taken.length > 0) this.maybeLeft = this.mayRemain(lineageOf(step.command?.branch));
    this.leaving = [];
    this.noted = new Set();
  }

  changed(): void {
    this.changesAnything = true;
    if (!this.certain) this.sure = false;
  }

  note(given: BareEffect): void {
    // A script's author is not there to spell the target out.
    const { inScript, cwd } = this.step.command ?? {};
    const change: BareEffect = inScript && given.kind === "unresolved" ? { kind: "opaque", cwd } : given;
    if (this.isRepeat(change)) return;
    this.effects.push({ ...change, step: this.step });
    this.changed();
    if (change.kind === "opaque" || change.kind === "unresolved" || change.kind === "cotenant") this.sure = false;
    if (this.certain || change.kind === "opaque") return;
    this.noteUnsure();
    if (change.kind === "commit") this.leaving = this.leaving.concat(change.work);
    if (change.kind === "discard" || change.kind === "hide") this.leaving.push(change.work);
  }

  /** An uncertain step takes work out of the index. If it does not run, a later commit takes it. */
  mayUnstage(work: readonly Work[]): void {
    if (work.length === 0) return;
    this.noteUnsure();
    this.leaving.push(...work);
    for (const each of work) this.unstaged.add(workKey(each));
  }

  get maybeStaged(): Work[] {
    return this.maybeLeft.filter((work) => this.unstaged.has(workKey(work)));
  }

  discard(candidates: readonly Work[], named: boolean, replacement?: Content): void {
    if (candidates.length === 0) return;
    const kept = this.keptWork();
    for (const work of this.realDisk.confirmed(candidates)) {
      if (!kept.has(workKey(work))) this.note({ kind: "discard", work, named, replacement });
    }
  }

  stage(candidates: readonly Work[], named: boolean): void {
    for (const work of this.realDisk.confirmed(candidates)) this.note({ kind: "stage", work, named });
  }

  discardMaybeLeft(candidates: readonly Work[], named: boolean): void {
    for (const work of candidates) this.note({ kind: "discard", work, named });
  }

  hide(candidates: readonly Work[], how: Hide["how"]): void {
    const kept = how === "stash" || candidates.length === 0 ? undefined : this.keptWork();
    for (const work of this.realDisk.confirmed(candidates)) {
      if (!kept?.has(workKey(work))) this.note({ kind: "hide", work, how });
    }
  }

  /** The files in `maybeLeft` that lie at or under a path. */
  maybeLeftAt(fullPath: string): Work[] {
    return this.maybeLeft.filter(
      (work) => work.layer === "file" && isWithin(path.join(work.tree.root, work.path), fullPath),
    );
  }

  /**
   * The work that may still be there when a step runs in this branch. In `test && git commit && git reset --hard`
   * the commit may not run, but the reset never runs without it, so the reset loses nothing.
   */
  private mayRemain(lineage: ReadonlySet<Branch>): Work[] {
    const missed = this.unsure.findIndex((branch) => !branch || !lineage.has(branch));
    const remaining = missed < 0 ? [] : this.taken.flatMap(({ work, needs }) => (needs > missed ? [work] : []));
    return uniqueBy(remaining, workKey);
  }

  private noteUnsure(): void {
    const branch = this.step.command?.branch;
    if (this.unsure.length === 0 || this.unsure.at(-1) !== branch) this.unsure.push(branch);
  }

  private isRepeat(change: BareEffect): boolean {
    const subject = subjectOf(change);
    if (subject === undefined) return false;
    const key = `${change.kind}\0${subject}`;
    const seen = this.noted.has(key);
    this.noted.add(key);
    return seen;
  }
}

function subjectOf(change: BareEffect): string | undefined {
  if (change.kind === "discard" || change.kind === "hide" || change.kind === "stage") return workKey(change.work);
  return change.kind === "remove-tree" ? change.tree.gitDir : undefined;
}
