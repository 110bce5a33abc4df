// A tree's status at a cost that follows what has changed, and not the size of the tree: the last one, brought up to date
// for the paths that the watcher names. In any doubt, git is asked.
import { isDeepStrictEqual } from "node:util";
import type { Runtime } from "../../runtime.ts";
import { readStatus, type Status } from "../status.ts";
import type { Tree } from "../trees.ts";
import { askWatcher, type Changes } from "./cookie.ts";
import { indexStampOf, type Known, load, readIndex, recall, remember, store } from "./known.ts";
import { readSettings, stampOf } from "./settings.ts";
import { updatedStatus } from "./update.ts";

/** A busy watcher is waited for as long as git would take, within these limits in milliseconds. */
const PATIENCE = { least: 30, most: 500 };
/** After this many changed paths the status is stored again, so that the next process need not look at them. */
const STORED_AFTER = 50;

/** "differs" may be due to a change made meanwhile. "missed" is a change of which no event told. */
export type Finding = "same" | "differs" | "missed";

export class WatchedStatus {
  /** `folder` is that of the tree's watcher. */
  constructor(
    private readonly runtime: Runtime,
    private readonly tree: Tree,
    private readonly folder: string,
  ) {}

  read(): Status {
    const { known, changes } = this.update();
    const changesSince = (token: string): Changes | undefined => this.ask({ token, took: 0 });
    return { ...(known?.status ?? this.askGit(changes)), watch: changes && { token: changes.token, changesSince } };
  }

  /** Git's own answer, and how the one from events compares with it. */
  check(): { status: Status; finding: Finding } {
    const { known, changes } = this.update();
    const status = this.askGit(changes);
    if (!known || isDeepStrictEqual(comparable(known.status), comparable(status))) return { status, finding: "same" };
    const later = this.ask(known);
    // What changes where no events come from is no miss.
    const hasMissed =
      later?.names?.length === 0 &&
      this.stillHolds(known) &&
      isDeepStrictEqual(this.againFrom(known, later), comparable(known.status));
    return { status, finding: hasMissed ? "missed" : "differs" };
  }

  private againFrom(known: Known, changes: Changes): unknown {
    const status = updatedStatus(this.runtime, this.tree, known, known.index, changes);
    return status && comparable(status);
  }

  /** Without `known`, git must be asked. */
  private update(): { known?: Known; changes?: Changes } {
    const { runtime, tree, folder } = this;
    let changes: Changes | undefined;
    // Another process may have stored a later one than this one remembers.
    for (const source of [recall, load]) {
      const earlier = source(folder, runtime, tree);
      if (!earlier) continue;
      const askedAt = Date.now();
      changes = this.ask(earlier);
      if (!changes) return {};
      if (earlier.stamp !== stampOf(runtime, tree, earlier.settings)) continue;
      const indexStamp = indexStampOf(tree);
      const index = indexStamp === earlier.indexStamp ? earlier.index : changes.names && readIndex(tree);
      const status = index && updatedStatus(runtime, tree, earlier, index, changes);
      const known = status && { ...earlier, token: changes.token, indexStamp, index, status: { ...status, askedAt } };
      if (!known || (status !== earlier.status && !this.stillHolds(known))) continue;
      remember(folder, runtime, tree, known);
      if (index !== earlier.index || (changes.names?.length ?? 0) > STORED_AFTER) store(folder, runtime, tree, known);
      return { known, changes };
    }
    return { changes: changes ?? this.ask() };
  }

  private ask(known?: Pick<Known, "token" | "took">): Changes | undefined {
    const patience = Math.min(Math.max(PATIENCE.least, known?.took ?? 0), PATIENCE.most);
    return askWatcher(this.folder, this.tree.root, known?.token ?? "", patience);
  }

  private askGit(changes: Changes | undefined): Status {
    const { runtime, tree, folder } = this;
    if (!changes) return readStatus(runtime, tree);
    const settings = readSettings(runtime, tree);
    const [stamp, indexStamp, index] = [stampOf(runtime, tree, settings), indexStampOf(tree), readIndex(tree)];
    const status = readStatus(runtime, tree);
    const known = index && {
      status,
      index,
      settings,
      token: changes.token,
      stamp,
      indexStamp,
      took: Date.now() - status.askedAt,
    };
    if (known && this.stillHolds(known)) for (const keep of [remember, store]) keep(folder, runtime, tree, known);
    return status;
  }

  /** Git may have been at work meanwhile. */
  private stillHolds({ stamp, indexStamp, settings }: Known): boolean {
    return indexStamp === indexStampOf(this.tree) && stamp === stampOf(this.runtime, this.tree, settings);
  }
}

/** Without its time, the order of its lists, and fields that are undefined. */
export const comparable = ({ dirty, ignoredFiles, ignoredFolders, nested, unreadable }: Status): string[][] =>
  [
    dirty
      .values()
      .map(({ path, head, index, ...flags }) =>
        [path, head?.mode, head?.blob, index?.mode, index?.blob, ...Object.entries(flags).sort()].join(" "),
      ),
    ignoredFiles,
    ignoredFolders,
    nested,
    unreadable,
  ].map((names) => [...names].sort());
