// The run's own account of every line, kept without asking cotenant. Each written line is a unique mark.
import fs from "node:fs";
import path from "node:path";

export const marksIn = (text) => text.match(/mark-\w+-\d+/g) ?? [];

export class Ledger {
  /** By mark: `{ owner, root, file, writtenAt, seen }`. `seen` means that both hooks of its call answered. */
  lines = new Map();
  /** Each time that a call took somebody else's uncommitted line off the disk. */
  destructions = [];
  clock = 0;
  #trees = new Map();

  constructor(box, roots, files) {
    Object.assign(this, { box, files });
    for (const root of roots) this.#trees.set(root, { disk: new Map(), staged: new Map(), committed: new Set() });
  }

  /** The marks in these files that are on disk or staged, and in no commit. */
  uncommitted(root, files) {
    const { disk, staged, committed } = this.#trees.get(root);
    return files
      .flatMap((file) => [...(disk.get(file) ?? []), ...(staged.get(file) ?? [])])
      .filter((mark) => !committed.has(mark));
  }

  /** Looks at a tree after a call has run in it. */
  observe(session, call, mark) {
    const root = session.cwd;
    const tree = this.#trees.get(root);
    this.clock++;
    if (call.git) this.#readGit(root, tree, call);
    for (const file of this.files) {
      const now = marksIn(fs.readFileSync(path.join(root, file), "utf8"));
      // By the file's own clock, since a command may run on long after it has replaced the file.
      const changedAt = () => fs.statSync(path.join(root, file)).ctimeMs;
      if (now.includes(mark))
        this.lines.set(mark, { owner: session, root, file, writtenAt: this.clock, bornAt: changedAt() });
      for (const gone of (tree.disk.get(file) ?? []).filter((old) => !now.includes(old) && !tree.committed.has(old))) {
        const line = this.lines.get(gone);
        Object.assign(line, { goneAt: this.clock, lasted: changedAt() - line.bornAt });
        if (line.owner !== session) this.destructions.push({ mark: gone, line, by: session, call });
      }
      tree.disk.set(file, now);
    }
  }

  /** The marks that are in no file and no commit. */
  gone() {
    return [...this.lines].filter(([mark, { root, file }]) => {
      const { disk, committed } = this.#trees.get(root);
      return !committed.has(mark) && !disk.get(file).includes(mark);
    });
  }

  #readGit(root, tree, call) {
    const [inHead, inIndex] = this.box
      .run("git grep -h mark- HEAD; echo ===; git grep --cached mark-", { cwd: root })
      .stdout.split("===\n");
    for (const mark of marksIn(inHead).filter((each) => !tree.committed.has(each))) {
      tree.committed.add(mark);
      this.lines.get(mark).committedBy = call;
    }
    tree.staged = new Map(this.files.map((file) => [file, []]));
    for (const [file, mark] of inIndex
      .split("\n")
      .filter(Boolean)
      .map((row) => row.split(":")))
      tree.staged.get(file).push(mark);
  }
}
