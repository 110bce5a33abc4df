// Joins the shell to the world: each program that a line starts becomes a step with its effects.
import { isIgnoredWork } from "../ownership/ignored-work.ts";
import { ignoredAs } from "../system/git/ignored.ts";
import { gitIn } from "../system/git/trees.ts";
import { isDevice, lstat } from "../system/paths.ts";
import { type Runtime, timeLeft } from "../system/runtime.ts";
import { textIn } from "./content.ts";
import { predictGit } from "./git/index.ts";
import { isDestructiveProgram, reachOf } from "./programs/destructive.ts";
import { filteredBy } from "./programs/files/in-place.ts";
import { writeTo } from "./programs/files/write.ts";
import { programFor } from "./programs/index.ts";
import { Run } from "./programs/run.ts";
import { scriptFile } from "./programs/script-file.ts";
import type { Host, Launch } from "./shell/host.ts";
import { followLine } from "./shell/index.ts";
import { LIMITS, LimitError } from "./shell/limits.ts";
import type { Outcome, ShellCommand } from "./shell/types.ts";
import { HOLE, ifKnown, isKnown, type Word } from "./shell/words.ts";
import type { World } from "./world/world.ts";

/** Thrown when a program's output was skipped to save time, and the line turns out to depend on it. */
export class OutputNeeded extends Error {}

/** Git aliases that call a shell can call each other for ever. */
const DEEPEST_GIT_SHELL = 8;

export class LineHost implements Host {
  readonly runtime: Runtime;
  readonly files: World;
  revision = 0;
  /** Files that a redirect has emptied before the command that is now running could read them. */
  private readonly emptied = new Set<string>();
  /** How many outputs have been skipped. */
  private skipped = 0;
  private nesting = 0;

  constructor(
    world: World,
    private readonly callCwd: string,
    private readonly skipsOutput: boolean,
  ) {
    this.runtime = world.runtime;
    this.files = world;
    world.runLine = (...line) => this.followNested(...line);
  }

  get sure(): boolean {
    return this.files.log.sure;
  }

  read(file: string): string {
    if (file === "/dev/null" || this.emptied.has(this.files.resolve(file))) return "";
    return this.costly(() => (this.isSecret(file) ? undefined : textIn(this.files.read(file))));
  }

  readScript(file: string, isSourced = false): string | undefined {
    const real = this.files.resolve(file);
    if (this.files.kindOf(real) !== "file" || (lstat(real)?.size ?? 0) > LIMITS.scriptSize) return undefined;
    const text = textIn(this.files.read(real)).replace(/^\ufeff/, "");
    if (!isKnown(text) || text.includes("\0") || (isSourced && !text.startsWith("#!") && this.isSecret(real)))
      return undefined;
    return text.replaceAll("\r\n", "\n");
  }

  hasTimeForScripts(): boolean {
    return timeLeft(this.files.scriptClock) > 0;
  }

  /** If the assumption is wrong the line may do more than was foreseen, so it is no longer read-only. */
  assumeUnset(): boolean {
    this.files.log.changesAnything = true;
    return true;
  }

  /** An ignored file such as `.env` is never read, or its secrets could end up in messages and in the log. */
  private isSecret(file: string): boolean {
    const [work] = this.files.realDisk.workAt(this.files.resolve(file));
    const top = work && lstat(file)?.isFile() ? ignoredAs(gitIn(this.runtime, work.tree), work.path) : undefined;
    return work !== undefined && top !== undefined && (top === work.path || isIgnoredWork(work.tree, work.path, top));
  }

  run(command: ShellCommand, launch: Launch, isRead: boolean): Outcome {
    if (command.program === "git" && !command.script) return this.runGit(command, isRead);
    const run = this.begin(command, launch);
    const program = programFor(command, this.files.config?.programs ?? []) ?? (command.path && scriptFile);
    if (!program && command.cwd === undefined) this.needOutput();
    if (!program) return run.opaque();
    const { succeeds, stdout, output, test } = this.changing(command, () => program(run));
    return {
      succeeds: test ? this.unlessSkipped(test) : succeeds,
      stdout: output && isRead ? this.costly(output) : stdout,
    };
  }

  mention(command: ShellCommand): void {
    this.files.log.begin({ command });
  }

  open(command: ShellCommand, target: Word, append: boolean): (text: string) => void {
    const run = new Run(command, this, this.callCwd);
    const path = run.pathOf(target);
    if (path !== undefined && isDevice(target.text)) return () => {};
    const file = path === undefined || append ? undefined : this.files.resolve(path);
    if (file) this.emptied.add(file);
    return (text) => {
      if (file) this.emptied.delete(file);
      const { step } = this.files.log;
      if (step.git || step.command?.source !== command.source) this.mention(command);
      if (!isKnown(text) || !target.known) this.needOutput();
      this.changing(command, () => writeTo(run, target, text, append));
      const input = file && !isKnown(text) ? filteredBy(run) : undefined;
      if (file && input && input !== file) this.files.filtered.set(file, input);
    };
  }

  giveUp(command: ShellCommand, why: string): void {
    this.needOutput();
    const run = this.begin(command);
    const reach = reachOf(command.source);
    const cwd = command.cwd ?? this.callCwd;
    if (reach.length > 0) {
      this.files.note({ kind: "unresolved", why, within: this.files.repos.locate(cwd)?.root ?? cwd, reach });
    }
    run.opaque();
  }

  /** Follows a line that git hands to a shell. */
  private followNested(...[line, cwd, env, hook]: Parameters<NonNullable<World["runLine"]>>): Outcome {
    if (this.nesting >= DEEPEST_GIT_SHELL)
      throw new LimitError(`what aliases nested over ${DEEPEST_GIT_SHELL} deep do`);
    const { step } = this.files.log;
    const { certain, inScript, typed } = step.command ?? {};
    const start = { cwd, env, certain, inScript: hook ?? inScript, typed };
    this.nesting++;
    try {
      return { succeeds: followLine(line, "bash", start, this).succeeds };
    } finally {
      this.nesting--;
      this.files.log.resume(step);
    }
  }

  /** Called when an unknown value matters. Skipped output may be the cause, so the line is then followed again. */
  needOutput(): void {
    if (this.skipped > 0) throw new OutputNeeded();
  }

  private runGit(command: ShellCommand, isRead: boolean): Outcome {
    const result = this.changing(command, () => predictGit(command, this.files));
    const { test, output } = result;
    const succeeds = test ? this.unlessSkipped(test) : result.succeeds;
    if (!isRead || !output) return { succeeds };
    // The tree's root is found without starting git, and many read-only lines begin by going there.
    const stdout = command.args.some(({ text }) => text === "--show-toplevel") ? output() : this.costly(output);
    return { succeeds: succeeds ?? (ifKnown(stdout) && !test ? true : undefined), stdout };
  }

  private begin(command: ShellCommand, launch?: Launch): Run {
    const step = { command, destructive: isDestructiveProgram(command.program) };
    this.files.log.begin(step);
    const resuming: Launch = (...what) => {
      const outcome = launch?.(...what) ?? {};
      this.files.log.resume(step);
      return outcome;
    };
    return new Run(command, this, this.callCwd, resuming);
  }

  private costly(compute: () => string | undefined): string {
    const text = this.unlessSkipped(compute);
    return text === undefined || text.length > LIMITS.text ? HOLE : text;
  }

  private unlessSkipped<T>(compute: () => T): T | undefined {
    if (this.skipsOutput) this.skipped++;
    return this.skipsOutput ? undefined : compute();
  }

  private changing<T>(command: ShellCommand, act: () => T): T {
    const { log } = this.files;
    const before = { effects: log.effects.length, changes: log.changesAnything, skipped: this.skipped };
    const result = act();
    const added = log.effects.slice(before.effects);
    const changes = added.length > 0 || log.changesAnything !== before.changes || log.step.git;
    if (changes && (this.skipped > before.skipped || !isSettled(command))) this.needOutput();
    if (added.some(({ kind }) => kind !== "opaque")) this.revision++;
    return result;
  }
}

const isSettled = ({ args, cwd, env, stdin, certain }: ShellCommand): boolean =>
  certain && cwd !== undefined && [...args, ...env.values(), stdin].every((word) => word?.known ?? true);
