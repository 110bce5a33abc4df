import path from "node:path";
import type { Runtime } from "../../system/runtime.ts";
import type { Bounds, Unresolved } from "../effect.ts";
import { type Answer, allTrue } from "../shell/answers.ts";
import { type Host, isFolder, type Launch, pathOf, pathOfWord } from "../shell/host.ts";
import { LIMITS } from "../shell/limits.ts";
import { Args, type ArgsStyle } from "../shell/options.ts";
import type { Outcome, ShellCommand } from "../shell/types.ts";
import { HOLE, sketchOf, type Word, wordOf } from "../shell/words.ts";
import type { World } from "../world/world.ts";

export interface RunResult extends Outcome {
  /** Replaces `stdout` where working it out is costly. It is called only when something depends on the output. */
  readonly output?: () => string;
  /** Replaces `succeeds` in the same way. */
  readonly test?: () => boolean | undefined;
}

/** The model of a program: it notes the effects of one run. */
export type Program = (run: Run) => RunResult;

/** By name. A key may hold several names, with spaces between them. */
export type Programs = Readonly<Record<string, Program>>;

export const silent = (succeeds: boolean | undefined): RunResult => ({ succeeds, stdout: "" });

/** Words with a space after each, so that a pattern can match the first few whole. */
export const spaced = (words: readonly Word[]): string => words.map(({ text }) => `${text} `).join("");

/** An unknown path under a folder. `source` says where its name comes from. */
export const somethingIn = (folder: Word, source: string): Word =>
  wordOf(`${sketchOf(folder)}/${HOLE}`, { source, indirect: true });

/** When more entries than this begin like a partly known name, the name is taken to reach their whole folder. */
const MOST_CANDIDATES = 20;

type FolderTest = (name: string) => boolean;
type WorldHost = Host & { readonly files: World };

/** One run of a program, with all that its model may ask and do. */
export class Run {
  readonly disk: World;
  readonly runtime: Runtime;

  constructor(
    readonly command: ShellCommand,
    private readonly host: WorldHost,
    private readonly callCwd: string,
    readonly launch: Launch = () => ({}),
  ) {
    this.disk = host.files;
    this.runtime = host.runtime;
  }

  /** Whether a run succeeds that finds a file missing: no, unless an earlier opaque program may have made the file. */
  get whenMissing(): false | undefined {
    return this.host.sure ? false : undefined;
  }

  get stdin(): string {
    return this.command.stdin ? sketchOf(this.command.stdin) : HOLE;
  }

  /** The answers piped to the program's prompts, as for `rm -i`, all say no. */
  get isDeclined(): boolean {
    return this.command.stdin?.known === true && !/^\s*y/im.test(this.stdin);
  }

  /** Whether `to` is surely as new as `from`, so that a copy that only updates leaves it alone. */
  isUpToDate(to: string, from: string): boolean {
    const [source, target] = [this.disk.modifiedAt(from), this.disk.modifiedAt(to)];
    return source !== undefined && target !== undefined && target >= source;
  }

  /** Whether `file` holds what a stream editor has made of `original`. */
  holdsFiltered(file: string, original: string): boolean {
    return this.disk.filtered.get(this.disk.resolve(file)) === this.disk.resolve(original);
  }

  options(table?: string, style?: ArgsStyle): Args {
    return new Args(this.command.args, table, style);
  }

  pathOf(word: Word): string | undefined {
    return pathOfWord(word, this.command.cwd, this.disk);
  }

  /** Through symlinks. */
  isFolder(fullPath: string): boolean {
    return isFolder(fullPath, this.disk);
  }

  /** Acts on each word's path, and says whether all went well. A path that is not known makes the run opaque. */
  forEachPath(words: readonly Word[], act: (fullPath: string, word: Word, index: number) => Answer): Answer {
    const outcomes = words.map((word, index) => {
      const fullPath = this.pathOf(word);
      return fullPath === undefined ? this.opaque().succeeds : act(fullPath, word, index);
    });
    return outcomes.length > 0 ? allTrue(outcomes) : undefined;
  }

  /** Each file at or under `starts`, as a name and a path. Undefined when the files cannot all be listed. */
  filesUnder(starts: readonly Word[], enters: FolderTest, cwd = this.command.cwd): [string, string][] | undefined {
    const entries = starts.map((word): [string, string] => [word.text, pathOfWord(word, cwd, this.disk) ?? HOLE]);
    for (const [name, entry] of entries) {
      if (entry === HOLE || entries.length > LIMITS.searched) return undefined;
      const children = this.disk.kindOf(entry) === "folder" && enters(name) ? this.disk.list(entry) : [];
      for (const child of children) entries.push([`${name.replace(/\/$/, "")}/${child}`, path.join(entry, child)]);
    }
    return entries.filter(([, entry]) => this.disk.kindOf(entry) === "file");
  }

  /** True where a file surely can be made or written. */
  canWrite(word: Word): true | undefined {
    const fullPath = this.pathOf(word);
    return (fullPath !== undefined && !this.isFolder(fullPath) && this.isFolder(path.dirname(fullPath))) || undefined;
  }

  read(file: Word): string {
    const fullPath = this.pathOf(file);
    return file.text === "-" ? this.stdin : fullPath === undefined ? HOLE : this.host.read(fullPath);
  }

  /** The text of a script or a task file, unless it is missing or cannot be read. */
  readScript(file: string, isSourced?: boolean): string | undefined {
    return this.host.readScript(file, isSourced);
  }

  /** A variable of the program's environment. Undefined for one that is taken as unset. */
  variable(name: string): string | undefined {
    const { env } = this.runtime;
    const given = this.command.env.get(name);
    const value = given ? sketchOf(given) : Object.hasOwn(env, name) ? env[name] : undefined;
    if (value === undefined) this.host.assumeUnset();
    return value;
  }

  /** The files one after another or, with none, standard input. */
  input(files: readonly Word[]): string {
    return files.length > 0 ? files.map((file) => this.read(file)).join("") : this.stdin;
  }

  /** Marks the call as not read-only, even if it finds nothing to do now: a file may appear before the call runs. */
  meansToChange(): void {
    this.host.files.log.changed();
  }

  opaque(): RunResult {
    this.disk.note({ kind: "opaque", cwd: this.command.cwd });
    return {};
  }

  bounded(bounds: Bounds = { writes: [], fixes: [] }, cwd = this.command.cwd): RunResult {
    this.disk.note({ kind: "opaque", cwd, bounds });
    return {};
  }

  /** Notes that something is destroyed at a path that is not known. */
  unresolved(target: Word, reach: Unresolved["reach"] = ["tracked", "untracked", "trees"], ending?: string): undefined {
    const why = target.known ? `which folder ${target.text} is in` : `what ${target.text} names`;
    const paths = this.pathsReachedBy(sketchOf(target));
    for (const within of paths) this.disk.note({ kind: "unresolved", why, within, reach, ending });
    if (paths.length === 0) this.opaque();
  }

  /** For `out/run-$n`, the entries of `out` that begin with `run-`. */
  private pathsReachedBy(sketch: string): string[] {
    const [prefix = "", ...rest] = sketch.split(HOLE);
    const cut = Math.max(prefix.lastIndexOf("/"), prefix.lastIndexOf(path.sep)) + 1;
    const written = pathOf(prefix.slice(0, cut), this.command.cwd, this.disk);
    if (written === undefined) return [this.callCwd];
    const folder = this.disk.resolve(written);
    const climbs = rest.join("").match(/(?<=\/)\.\.(?=\/|$)/g) ?? [];
    if (climbs.length > 0) return [path.join(folder, ...climbs)];
    const stem = prefix.slice(cut);
    if (stem === "") return [folder];
    const names = this.disk.list(folder).filter((name) => name.startsWith(stem));
    return names.length > MOST_CANDIDATES ? [folder] : names.map((name) => this.disk.resolve(path.join(folder, name)));
  }
}
