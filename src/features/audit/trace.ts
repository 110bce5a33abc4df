// Follows a file's shell code with the guard's interpreter, in a world where nothing is known, and lists what may run.

import { lineAt } from "../../config/jsonc.ts";
import type { Dialect } from "../../predict/call.ts";
import { Setup } from "../../predict/git/setup.ts";
import { optionsOf, verbFor } from "../../predict/git/verbs/table.ts";
import type { Files, Host, Launch } from "../../predict/shell/host.ts";
import { followLine } from "../../predict/shell/index.ts";
import type { Args } from "../../predict/shell/options.ts";
import type { Outcome, ShellCommand } from "../../predict/shell/types.ts";
import { HOLE, reworded, type Word, wordOf } from "../../predict/shell/words.ts";
import { World } from "../../predict/world/world.ts";
import { Statuses } from "../../system/git/statuses.ts";
import type { Runtime } from "../../system/runtime.ts";
import { type Directory, directoryAfter, FRESH, SHARED, type SpelledPath, START } from "./directories.ts";
import { type CommandSource, LABEL, labelled } from "./labels.ts";
import type { Snippet } from "./snippets.ts";

export interface TraceStep extends CommandSource {
  /** ">" for a redirect. */
  readonly program: string;
  readonly words: readonly Word[];
  readonly directory: Directory;
  readonly git?: { readonly verb: string; readonly args: Args; readonly changes: boolean };
}

export interface Gap {
  readonly line: number;
  /** Completes "cotenant cannot tell …". */
  readonly why: string;
}

const DIRECTORY = "COTENANT_AUDIT_DIRECTORY";
const MOVE = "cotenant-audit-move";
const END = "cotenant-audit-end";
/** After `cd "$somewhere"` the interpreter no longer knows the folder. So `cd` is redefined to put an index into
 * `directories` in a variable, which subshells inherit and drop just as they do the folder. */
const PRELUDE = `cd() { export ${DIRECTORY}=$(${MOVE} "$@"); }; pushd() { cd "$@"; }; popd() { cd -; }\n`;

const NO_FILES: Files = { kindOf: () => undefined, resolve: (file) => file, list: () => [] };

export class Trace implements Host {
  readonly steps: TraceStep[] = [];
  readonly gaps: Gap[] = [];
  readonly runtime: Runtime;
  readonly files = NO_FILES;
  readonly sure = false;
  readonly revision = 0;
  private readonly world: World;
  private readonly written: CommandSource[] = [];
  private readonly reached = new Set<number>();
  private readonly directories: Directory[];
  private readonly made: SpelledPath[] = [];
  private snippet: Snippet = { code: "", line: 1 };
  private start = 0;
  private end = 0;
  private isInTemporaryTree = false;

  /** `isolated` says that the client starts the file's commands in a worktree. */
  constructor(runtime: Runtime, isolated: boolean) {
    // The auditor's own variables must not decide which way a script goes.
    this.runtime = { ...runtime, env: { TMPDIR: "/tmp" } };
    this.world = new World(runtime, new Statuses(runtime));
    this.directories = [{ ...SHARED, isolated }];
  }

  /** Code that the run never reaches, such as a function that another file calls, is then followed separately. */
  follow(snippet: Snippet): void {
    this.snippet = snippet;
    this.start = snippet.follows ? this.end : 0;
    if (snippet.dialect === "powershell") {
      this.interpret(snippet.code, "powershell");
      return;
    }
    const { code, commands, functions } = labelled(snippet, this.written);
    this.interpret(`${PRELUDE}${code}\n\n${END}`);
    const definitions = functions.map((defined) => `${defined.code}\n`).join("");
    const isReached = (label: number): boolean => this.reached.has(label);
    this.snippet = { ...snippet, guessed: true };
    for (const { name, labels } of functions)
      if (!labels.some(isReached)) this.interpret(`${PRELUDE}${definitions}${name} "$@"`);
    for (const command of commands) if (!isReached(command.label)) this.interpret(command.code);
  }

  read(): string {
    return HOLE;
  }

  readScript(): undefined {}

  hasTimeForScripts(): boolean {
    return false;
  }

  assumeUnset(): boolean {
    return false;
  }

  run(command: ShellCommand, launch: Launch): Outcome {
    const { program, args } = command;
    if (program === MOVE) return this.move(command);
    if (program === END) this.end = this.directoryIndex(command);
    if (program === "git" && !command.script) return this.runGit(command);
    this.note(command);
    const [group, action] = args.map(({ text }) => text);
    const isWorktree = program === "cotenant" && group === "worktree";
    if (isWorktree && action === "run") {
      this.isInTemporaryTree = true;
      launch(args.slice(args.findIndex(({ text }) => text === "--") + 1));
      this.isInTemporaryTree = false;
    }
    const makesFolder = program === "mktemp" || (isWorktree && (action === "new" || action === "move"));
    return makesFolder ? { stdout: `${FRESH}/${this.steps.length}\n` } : {};
  }

  mention(command: ShellCommand): void {
    this.locate(command);
  }

  open(command: ShellCommand, target: Word): () => void {
    this.note({ ...command, program: ">", args: [target] });
    return () => undefined;
  }

  giveUp(command: ShellCommand, why: string): void {
    const { line, source } = this.locate(command);
    const matters = !why.startsWith("which program") || /git/i.test(source);
    if (matters && !this.snippet.guessed && !this.gaps.some((gap) => gap.line === line)) this.gaps.push({ line, why });
  }

  private interpret(code: string, dialect: Dialect = "bash"): void {
    followLine(code, dialect, { cwd: START, env: new Map([[DIRECTORY, wordOf(String(this.start))]]) }, this);
  }

  private move(command: ShellCommand): Outcome {
    const word = command.args.find(({ text }) => !/^-./.test(text)) ?? wordOf("~");
    this.directories.push(
      directoryAfter(this.directoryOf(command), { word, source: this.locate(command).source }, this.made),
    );
    return { succeeds: true, stdout: String(this.directories.length - 1) };
  }

  private runGit(command: ShellCommand): Outcome {
    const [name, ...rest] = new Setup(this.world, { ...command, cwd: undefined }).read(command.args);
    const found = name && verbFor(name.text, rest);
    if (!found) {
      this.note(command);
      return {};
    }
    const args = optionsOf(found);
    const directory = command.args
      .slice(0, -1 - rest.length)
      .filter((_, index, globals) => globals[index - 1]?.text === "-C")
      .reduce((from, word) => directoryAfter(from, { word, source: word.text }, this.made), this.directoryOf(command));
    const tree = treeMadeBy(found.name, args.operands);
    const written = this.locate(command);
    // A word that is known has lost the name of its variable, which a later block of the file may use.
    if (tree) this.made.push({ word: tree, source: tree.known ? written.source : tree.text });
    const isReading = args.stopsEarly || found.verb.readOnly?.(args);
    const git = { verb: found.name, args, changes: !isReading && !found.row.harmless };
    this.steps.push({ ...written, program: "git", words: command.args, directory, git });
    return rest.some(({ text }) => text === "--show-toplevel") && !directory.previous ? { stdout: `${START}\n` } : {};
  }

  private note(command: ShellCommand): void {
    const { program, args: words } = command;
    this.steps.push({ ...this.locate(command), program, words, directory: this.directoryOf(command) });
  }

  private directoryIndex({ env }: ShellCommand): number {
    const index = env.get(DIRECTORY);
    return index?.known ? Number(index.text) : this.start;
  }

  private directoryOf(command: ShellCommand): Directory {
    const directory = this.directories[this.directoryIndex(command)] ?? SHARED;
    if (this.isInTemporaryTree) return { ...directory, isolated: true };
    if (command.cwd === START) return directory;
    // A shell that the script starts has no prelude, and changes folder for real.
    return directoryAfter(
      directory,
      { word: wordOf(command.cwd ?? HOLE), source: this.locate(command).source },
      this.made,
    );
  }

  /** Finds a command's line by its label. A command without one, as in the text of a trap, is searched for. */
  private locate({ env, source }: ShellCommand): CommandSource {
    const label = Number(env.get(LABEL)?.text);
    this.reached.add(label);
    const { code, line, oneLine } = this.snippet;
    const bare = source.replace(new RegExp(`${LABEL}=\\d+ `, "g"), "");
    const at = oneLine ? 0 : Math.max(0, code.indexOf(bare.split("\n")[0] ?? ""));
    return this.written[label] ?? { line: line + lineAt(code, at) - 1, source: bare };
  }
}

function treeMadeBy(verb: string, [first, second]: readonly Word[]): Word | undefined {
  if (verb === "worktree add" || verb === "init") return first;
  if (verb !== "clone" || !first) return undefined;
  return second ?? reworded(first, (url) => url.replace(/(\.git)?\/*$/, "").replace(/.*[/:]/, ""));
}
