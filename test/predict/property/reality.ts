// What really happened, as facts that can be held against a prediction.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

const STOPPED = ["rebase-merge", "rebase-apply", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"];

export const marksIn = (text) => text.match(/mark:\d+:/g) ?? [];

function* filesUnder(folder) {
  for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
    if (entry.name.endsWith(".git")) continue;
    if (entry.isDirectory()) yield* filesUnder(path.join(folder, entry.name));
    else yield path.join(folder, entry.name);
  }
}

/** Everything about the world in `top` that harm shows in. */
export function survey(top, env) {
  const git = (folder, ...args) =>
    spawnSync("git", args, { cwd: path.join(top, folder), env: { ...env, GIT_OPTIONAL_LOCKS: "0" }, encoding: "utf8" })
      .stdout;
  const rows = (text) => text.split("\n").filter(Boolean);
  const read = (file) => (fs.existsSync(path.join(top, file)) ? fs.readFileSync(path.join(top, file), "utf8") : "");
  const trees = new Map();
  const staged = new Map();
  for (const [name, gitDir] of [
    ["repo", "repo/.git"],
    ["side", "repo/.git/worktrees/side"],
    ["extra", "repo/.git/worktrees/extra"],
  ]) {
    if (!fs.existsSync(path.join(top, gitDir, "HEAD"))) continue;
    const stopped = STOPPED.some((file) => fs.existsSync(path.join(top, gitDir, file)));
    const present = fs.existsSync(path.join(top, name, ".git"));
    trees.set(name, {
      head: read(`${gitDir}/HEAD`).trim(),
      stopped,
      present,
      locked: fs.existsSync(path.join(top, gitDir, "locked")),
    });
    const found = git(".", `--git-dir=${gitDir}`, "--work-tree=.", "grep", "--cached", "-z", "mark:");
    for (const [file, text] of rows(found).map((row) => row.split("\0"))) {
      staged.set(`${name}/${file}`, [...(staged.get(`${name}/${file}`) ?? []), ...marksIn(text)]);
    }
  }
  const stashes = rows(read("repo/.git/logs/refs/stash")).map((row) => row.split(" ")[1]);
  const autostashes = ["MERGE_AUTOSTASH", "rebase-merge/autostash"].flatMap((file) => rows(read(`repo/.git/${file}`)));
  const held = [...stashes, ...autostashes];
  const history = git("repo", "log", "-p", "-m", "--format=commit %H", "--exclude=refs/stash", "--all");
  return {
    trees,
    staged,
    stashes,
    files: new Map([...filesUnder(top)].map((file) => [path.relative(top, file), fs.readFileSync(file, "utf8")])),
    refs: new Map(
      rows(git("repo", "for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/tags")).map((row) =>
        row.split(" "),
      ),
    ),
    commits: new Set(history.match(/(?<=^commit )\w+/gm)),
    committed: new Set(marksIn(history)),
    stashed: new Set(
      held.length > 0 ? marksIn(git("repo", "log", "-p", "-m", ...held, "--not", "--exclude=refs/stash", "--all")) : [],
    ),
    // Whether a stash applies beside an `add -N` entry depends on the version of git.
    intends: git("repo", "diff-files", "--diff-filter=A", "--ita-invisible-in-index") !== "",
    pushed: new Set(rows(git("origin.git", "rev-list", "--all"))),
  };
}

export const workMarks = (before, marks) => marks.filter((mark) => !before.committed.has(mark));

/** What has become of the world `before` by `now`, with `last` the survey before this one. */
export function* factsOf(before, last, now) {
  const onDisk = new Set(marksIn([...now.files.values()].join()));
  const inIndex = new Set([...now.staged.values()].flat());
  const wasStaged = new Set([...before.staged.values()].flat());
  const isKept = (mark) => now.committed.has(mark) || now.stashed.has(mark);
  for (const [file, text] of before.files) {
    for (const mark of workMarks(before, marksIn(text))) {
      if (!onDisk.has(mark) && !isKept(mark)) yield `destroyed ${file}`;
      if (!now.files.get(file)?.includes(mark)) yield `${now.committed.has(mark) ? "shelved" : "displaced"} ${file}`;
      if (inIndex.has(mark) && !wasStaged.has(mark)) yield `${now.committed.has(mark) ? "indexed" : "staged"} ${file}`;
      if (now.committed.has(mark)) yield `committed ${file}`;
    }
  }
  for (const [file, marks] of before.staged) {
    for (const mark of workMarks(before, marks)) {
      if (now.committed.has(mark)) yield `committed ${file}`;
      else if (!now.staged.get(file)?.includes(mark)) yield `unstaged ${file}`;
    }
  }
  for (const file of new Set([...last.files.keys(), ...now.files.keys()])) {
    if (last.files.get(file) !== now.files.get(file)) yield `wrote ${file}`;
  }
  for (const id of before.stashes) if (!now.stashes.includes(id)) yield `unstashed ${id}`;
  for (const id of before.commits) if (!now.commits.has(id)) yield `dropped ${id}`;
  for (const id of before.pushed) if (!now.pushed.has(id)) yield `unpushed ${id}`;
  for (const id of before.commits) if (now.pushed.has(id) && !before.pushed.has(id)) yield `pushed ${id}`;
  for (const ref of new Set([...last.refs.keys(), ...now.refs.keys()])) {
    if (last.refs.get(ref) !== now.refs.get(ref)) yield `moved ${ref}`;
  }
  for (const [name, was] of last.trees) {
    const is = now.trees.get(name);
    if (before.trees.has(name) && (!is || (was.present && !is.present) || (was.locked && !is.locked)))
      yield `removed ${name}`;
    if (!is) continue;
    const commitOf = ({ refs }, { head }) => refs.get(head.replace("ref: ", "")) ?? head;
    if (is.head !== was.head && `${is.head}${was.head}`.includes("ref: ")) yield `switched ${name}`;
    if (is.stopped && !was.stopped) yield `stopped ${name}`;
    if (commitOf(last, was) !== commitOf(now, is)) yield `advanced ${name}`;
  }
}
