// Joins the shell to the world: each program that a line starts becomes a step with its effects.

import { gitIn } from "../system/git/head.ts";
import { ignoredAs } from "../system/git/ignored.ts";
import { lstat } from "../system/paths.ts";
import type { Runtime } from "../system/runtime.ts";
import { textIn } from "./content.ts";
import { predictGit } from "./git/index.ts";
import { isDestructiveProgram, reachOf } from "./programs/destructive.ts";
import { filteredBy } from "./programs/files/in-place.ts";
import { isDevice, writeTo } from "./programs/files/write.ts";
import { programFor } from "./programs/index.ts";
import { Run } from "./programs/run.ts";
import type { Host, Launch } from "./shell/host.ts";
import { followLine } from "./shell/index.ts";
import { LIMITS, LimitError } from "./shell/limits.ts";
import type { Command, Outcome } from "./shell/types.ts";
import { HOLE, ifKnown, isKnown, type Word } from "./shell/words.ts";
import type { World } from "./world/world.ts";

/** Output was left unknown to save time, and the line has turned out to need it. */
export class OutputNeeded extends Error {}

/** Git aliases that call a shell can call each other for ever. */
const DEEPEST_GIT_SHELL = 8;

export class LineHost implements Host {
  readonly runtime: Runtime;
  readonly files: World;
  revision = 0;
  private readonly callCwd: string;
  /** Files that a redirect has emptied before the command that is now running could read them. */
  private readonly emptied = new Set<string>();
  private readonly thrifty: boolean;
  /** How many outputs have been left unknown. */
  private withheld = 0;
  private nesting = 0;

  constructor(world: World, callCwd: string, thrifty: boolean) {
    this.runtime = world.runtime;
    this.files = world;
    this.callCwd = callCwd;
    this.thrifty = thrifty;
    world.runLine = (line, cwd, env) => this.followNested(line, cwd, env);
  }

  get sure(): boolean {
    return this.files.ledger.sure;
  }

  read(file: string): string {
    if (file === "/dev/null" || this.emptied.has(this.files.resolve(file))) return "";
    return this.costly(() => (this.isSecret(file) ? undefined : textIn(this.files.read(file))));
  }

  /** Words made from the likes of `.env` would end up in messages and in the log. */
  private isSecret(file: string): boolean {
    const [work] = this.files.survey.workAt(this.files.resolve(file));
    return (
      work !== undefined &&
      lstat(file)?.isFile() === true &&
      ignoredAs(gitIn(this.runtime, work.tree), work.path) === "file"
    );
  }

  run(command: Command, launch: Launch, heard: boolean): Outcome {
    if (command.program === "git" && !command.script) return this.runGit(command, heard);
    const run = this.begin(command, launch);
    const program = programFor(command);
    if (!program && command.cwd === undefined) this.needOutput();
    if (!program) return run.opaque();
    const { succeeds, stdout, output, test } = this.changing(command, () => program(run));
    return { succeeds: test ? this.tested(test) : succeeds, stdout: output && heard ? this.costly(output) : stdout };
  }

  mention(command: Command): void {
    this.files.ledger.begin({ command });
  }

  open(command: Command, target: Word, append: boolean): (text: string) => void {
    const run = new Run(command, this, this.callCwd);
    const place = run.placeOf(target);
    if (place !== undefined && isDevice(target.text)) return () => {};
    const file = place === undefined || append ? undefined : this.files.resolve(place);
    if (file) this.emptied.add(file);
    return (text) => {
      if (file) this.emptied.delete(file);
      const { step } = this.files.ledger;
      if (step.git || step.command?.source !== command.source) this.mention(command);
      if (!isKnown(text) || !target.known) this.needOutput();
      this.changing(command, () => writeTo(run, target, text, append));
      const input = file && !isKnown(text) ? filteredBy(run) : undefined;
      if (file && input && input !== file) this.files.filtered.set(file, input);
    };
  }

  giveUp(command: Command, why: string): void {
    this.needOutput();
    const run = this.begin(command);
    const reach = reachOf(command.source);
    const cwd = command.cwd ?? this.callCwd;
    if (reach.length > 0) {
      this.files.note({ kind: "unresolved", why, within: this.files.places.siteAt(cwd)?.root ?? cwd, reach });
    }
    run.opaque();
  }

  /** Follows a line that git hands to a shell. */
  private followNested(line: string, cwd: string | undefined, env: ReadonlyMap<string, Word>): Outcome {
    if (this.nesting >= DEEPEST_GIT_SHELL)
      throw new LimitError(`what aliases nested over ${DEEPEST_GIT_SHELL} deep do`);
    const { step } = this.files.ledger;
    this.nesting++;
    try {
      return { succeeds: followLine(line, "bash", { cwd, env, certain: step.command?.certain }, this).succeeds };
    } finally {
      this.nesting--;
      this.files.ledger.resume(step);
    }
  }

  /** Something that matters is unknown. If output was left out, that may be why, and the line is followed again. */
  needOutput(): void {
    if (this.withheld > 0) throw new OutputNeeded();
  }

  private runGit(command: Command, heard: boolean): Outcome {
    const result = this.changing(command, () => predictGit(command, this.files));
    const { test, output } = result;
    const succeeds = test ? this.tested(test) : result.succeeds;
    if (!heard || !output) return { succeeds };
    // The tree's root is found without starting git, and many read-only lines begin by going there.
    const stdout = command.args.some(({ text }) => text === "--show-toplevel") ? output() : this.costly(output);
    return { succeeds: succeeds ?? (ifKnown(stdout) && !test ? true : undefined), stdout };
  }

  private begin(command: Command, launch?: Launch): Run {
    const step = { command, destructive: isDestructiveProgram(command.program) };
    this.files.ledger.begin(step);
    const resuming: Launch = (...what) => {
      const outcome = launch?.(...what) ?? {};
      this.files.ledger.resume(step);
      return outcome;
    };
    return new Run(command, this, this.callCwd, resuming);
  }

  private costly(compute: () => string | undefined): string {
    if (this.thrifty) this.withheld++;
    const text = this.thrifty ? undefined : compute();
    return text === undefined || text.length > LIMITS.text ? HOLE : text;
  }

  private tested(test: () => boolean | undefined): boolean | undefined {
    if (this.thrifty) this.withheld++;
    return this.thrifty ? undefined : test();
  }

  private changing<T>(command: Command, act: () => T): T {
    const { ledger } = this.files;
    const before = { effects: ledger.effects.length, changes: ledger.changesAnything, withheld: this.withheld };
    const result = act();
    const added = ledger.effects.slice(before.effects);
    const changes = added.length > 0 || ledger.changesAnything !== before.changes || ledger.step.git;
    if (changes && (this.withheld > before.withheld || !isSettled(command))) this.needOutput();
    if (added.some(({ kind }) => kind !== "opaque")) this.revision++;
    return result;
  }
}

const isSettled = ({ args, cwd, env, stdin, certain }: Command): boolean =>
  certain && cwd !== undefined && [...args, ...env.values(), stdin].every((word) => word?.known ?? true);
