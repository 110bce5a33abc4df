// Questions about a repository's real objects, each asked once.

import path from "node:path";
import { cached } from "../../system/collections.ts";
import { changesBetween } from "../../system/git/compare.ts";
import type { Entry } from "../../system/git/dirty-paths.ts";
import { entriesAt, readObjects } from "../../system/git/objects.ts";
import type { Git } from "../../system/git/run.ts";
import { gitOf } from "../../system/git/trees.ts";
import { withParents } from "../../system/paths.ts";
import type { Runtime } from "../../system/runtime.ts";

interface Known {
  readonly entries: Map<string, Entry | undefined>;
  readonly absences: ((file: string) => boolean)[];
  /** The paths under which `entries` is complete. */
  readonly listed: Set<string>;
}

export class Objects {
  /** The object folders of remotes on this disk, whose commits a fetch would bring. */
  readonly borrowed = new Set<string>();
  /** The git dir that is asked. For a clone that the line makes, it is the source's. */
  home: string;
  private readonly known = new Map<string, Known>();
  private readonly differences = new Map<string, string[]>();
  private readonly blobs = new Map<string, Buffer | undefined>();
  private readonly answers = new Map<string, string | undefined>();

  constructor(
    readonly runtime: Runtime,
    readonly commonDir: string,
  ) {
    this.home = commonDir;
  }

  get git(): Git {
    return this.gitAt(this.home);
  }

  /** Git with one tree's own refs, such as HEAD. */
  gitAt(gitDir: string): Git {
    const git = gitOf(this.runtime, gitDir);
    if (this.borrowed.size === 0) return git;
    return git.with({ GIT_ALTERNATE_OBJECT_DIRECTORIES: [...this.borrowed].join(path.delimiter) });
  }

  ask(
    args: readonly string[],
    { input, gitDir = this.home }: { input?: string; gitDir?: string } = {},
  ): string | undefined {
    const question = [gitDir, this.borrowed.size, input, ...args].join("\0");
    return cached(this.answers, question, () => this.gitAt(gitDir).ask(args, { input }));
  }

  blob(id: string): Buffer | undefined {
    return cached(this.blobs, id, () => readObjects(this.git, [id]).get(id));
  }

  /** Keeps what `git status` has already told of a commit. */
  learn(commit: string, file: string, entry: Entry | undefined): void {
    this.about(commit).entries.set(file, entry);
  }

  /** The same for the files that a commit lacks, which may be too many to list. */
  learnAbsent(commit: string, isAbsent: (file: string) => boolean): void {
    this.about(commit).absences.push(isAbsent);
  }

  entry(commit: string, file: string): Entry | undefined {
    this.load(commit, [file]);
    return this.about(commit).entries.get(file);
  }

  /** Looks up many paths with one process. */
  load(commit: string, files: readonly string[]): void {
    const { entries, absences } = this.about(commit);
    const unknown = files.filter((file) => !entries.has(file) && !absences.some((isAbsent) => isAbsent(file)));
    this.list(commit, unknown);
  }

  filesUnder(commit: string, folders: readonly string[]): string[] {
    this.list(commit, folders);
    const isWanted = underAny(folders);
    return [...this.about(commit).entries].flatMap(([file, entry]) => (entry && isWanted(file) ? [file] : []));
  }

  /** The paths on which two commits differ. An absent commit holds nothing. */
  differing(from: string | undefined, to: string | undefined): string[] {
    if (from === to) return [];
    if (!from || !to) return this.filesUnder(from ?? to ?? "", [""]);
    return cached(this.differences, [from, to].sort().join(), () =>
      changesBetween(this.git, from, to).map(({ file, before, after }) => {
        this.learn(from, file, before);
        this.learn(to, file, after);
        return file;
      }),
    );
  }

  private list(commit: string, paths: readonly string[]): void {
    const { entries, listed } = this.about(commit);
    const wanted = listed.has("") ? [] : paths.filter((file) => !withParents(file).some((each) => listed.has(each)));
    for (const [file, entry] of entriesAt(this.git, commit, wanted)) entries.set(file, entry);
    for (const file of wanted) listed.add(file);
  }

  private about(commit: string): Known {
    return cached(this.known, commit, () => ({ entries: new Map(), absences: [], listed: new Set() }));
  }
}

/** A test for being at or under one of many paths. */
export function underAny(folders: readonly string[]): (file: string) => boolean {
  const set = new Set(folders);
  return (file) => set.has("") || set.has(file) || withParents(file).some((folder) => set.has(folder));
}
