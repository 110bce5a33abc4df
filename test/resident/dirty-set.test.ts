// The status that is kept up to date from the watcher's events, against `git status`.
import fs from "node:fs";
import { expect, test } from "vitest";
import { until } from "../../harness/sandbox.mjs";
import { readStatus } from "../../src/system/git/status.ts";
import { watchedStatus } from "../../src/system/git/statuses.ts";
import { treeAt } from "../../src/system/git/trees.ts";
import { comparable } from "../../src/system/git/watched/status.ts";
import { Random } from "../predict/property/random.ts";
import { watchedScene } from "../watcher/support.ts";
import { heldGit } from "./support.ts";

const FILES = {
  ".gitignore": "*.log\nnode_modules\ndata/\n/dist\n",
  a: "one\n",
  b: "two\n",
  "d/a": "one\n",
  "d/e/a": "one\n",
  "d.x": "one\n",
  "é *": "one\n",
};

const GRAMMAR = {
  file: [
    "a",
    "a",
    "b",
    "d/a",
    "d/a",
    "d/e/a",
    "d.x",
    "'é *'",
    "n",
    "d/n",
    "x.log",
    "d/e/x.log",
    "<folder>/a",
    "<folder>/s/n",
  ],
  folder: ["d", "d/e", "new", "new/deep", "data", "dist", "node_modules", "a", "n"],
  path: ["<file>", "<file>", "<folder>"],
  write: [
    "echo {one|two|six|longer} ><file>",
    "echo more >><file>",
    "printf 'on\\r\\n' ><file>",
    ": ><file>",
    "touch <file>",
  ],
  disk: [
    "<write>",
    "<write>",
    "<write>",
    "mkdir -p <folder>/s && <write>",
    "mkdir -p <folder>/s && echo one ><folder>/a",
    "rm <file>",
    "rm -rf <path>",
    "mv -T <path> <path>",
    "cp -rT d <folder>",
    "chmod {+|-}x <file>",
    "ln -sfT {a|d|nowhere} <path>",
    "echo six >draft && mv draft <file>",
  ],
  git: [
    "git add {-f|-N|} <path>",
    "git add <file>",
    "git add -A",
    "git rm -r {--cached|-f} <path>",
    "git checkout {HEAD|} -- <path>",
    "git reset -- <path>",
    "git reset {--hard|}",
    "git status",
    "git mv <path> <path>",
    "git update-index --{no-|}{assume-unchanged|skip-worktree} <file>",
    "git update-index --chmod=+x <file>",
  ],
  rare: [
    "git commit -m more",
    "git reset --soft HEAD~",
    "git stash {push|pop|push -u}",
    "git clean -fd{x|}",
    "git init <folder>",
    "git init <folder> && git -C new commit --allow-empty -m inner && git add new",
    "rm -rf <folder>/.git",
    "echo {n|new|a} {>|>>}{d/.gitignore|.git/info/exclude|../home/.config/git/ignore}",
    "echo '* {text=auto|eol=crlf|ident|-text}' >{.gitattributes|d/.gitattributes|.git/info/attributes}",
    "git config {--global|} core.{autocrlf|filemode} {true|false}",
    "git update-index --index-version {2|4}",
  ],
  step: ["<disk>", "<disk>", "<disk>", "<disk>", "<disk>", "<git>", "<git>", "<git>", "<rare>"],
  line: ["<step>", "<step>", "<step>; <step>", "<step>; sleep 0.05", "<step>; <step>; <step>"],
};

async function watched(files = FILES) {
  const box = watchedScene(files);
  box.write("../home/.config/git/ignore", "");
  box.start("ana");
  await box.ready();
  const real = box.sh("command -v git");
  box.write("../counting/git", `#!/bin/sh\necho "$*" >>${box.base}/asked\nexec ${real} "$@"\n`);
  box.sh("chmod +x ../counting/git");
  const [tree, runtime] = [treeAt(box.repo), box.runtime(box.repo, { PATH: box.path("../counting") })];
  /** The status, and what git was asked for it. */
  const read = () => {
    box.write("../asked", "");
    const status = watchedStatus(runtime, tree).read();
    const rows = box.read("../asked").split("\n");
    const asked = rows.some((row) => /^status.* --$/.test(row)) ? "all" : rows.length > 1 ? "some" : "nothing";
    return { status, asked };
  };
  const settled = () => until(() => read().asked !== "all");
  await settled();
  return { box, read, settled, truth: () => comparable(readStatus(box.runtime(), tree)) };
}

const SEED = Number(process.env.COTENANT_PROPERTY_SEED ?? 1);
const RUNS = Number(process.env.COTENANT_PROPERTY_RUNS ?? 6);

test.each(Array.from({ length: RUNS }, (_, run) => SEED * 1000 + run))(
  "after each of 150 random steps it is what git says (seed %i)",
  async (seed) => {
    const { box, read, settled, truth } = await watched();
    const [random, lines, counts] = [new Random(seed), [], { all: 0, some: 0, nothing: 0 }];
    while (lines.length < 150) {
      lines.push(random.expand("<line>", GRAMMAR));
      box.run(lines.at(-1));
      const { status, asked } = read();
      expect(comparable(status), lines.slice(-12).join("\n")).toEqual(truth());
      counts[asked]++;
      if (!status.watch) await settled();
    }
    // Or the comparison would be of git with itself.
    expect(counts.some + counts.nothing).toBeGreaterThan(50);
  },
);

test.each([
  ["git init -q new && echo one >new/a"],
  ["git init -q d/e", "git rm -q --cached d/e/a", "git reset -q"],
  ["git rm -q -r -f d/e && mkdir -p d/e/s && rm -r d/e"],
  ["echo /a >.git/info/exclude && git rm -q --cached a", "git reset -q --hard; echo more >>a"],
])("inner repositories and ignored files are as git says: %s", async (...lines) => {
  const { box, read, settled, truth } = await watched();
  for (const line of lines) {
    box.sh(line);
    expect(comparable(read().status), line).toEqual(truth());
    await settled();
  }
});

test("edits, staging and reverting of tracked files need no git", async () => {
  const { box, read, settled, truth } = await watched({ ...FILES, "node_modules/x/a": "" });
  await settled();
  for (const line of [
    "echo six >a",
    "echo longer >d/a",
    "git add a",
    "git checkout -- d/a",
    "rm b",
    "git reset --hard",
  ]) {
    box.sh(line);
    // A watcher that is busy at that moment leaves it to git.
    const { status, asked } = await until(() => [read()].find((each) => each.status.watch));
    expect([line, comparable(status), asked]).toEqual([line, truth(), "nothing"]);
  }
});

test("a tree that takes seconds to walk is not taken for one that sends no events", async () => {
  const box = watchedScene();
  // Only the watcher works in the file system's root.
  const git = heldGit(box, '[ "$(readlink /proc/$PPID/cwd)" = / ] && echo "$*" | grep -q ls-files');
  Object.assign(box.env, git.env);
  box.start("ana");
  await git.isHeld();
  box.sh("sleep 2.5");
  git.release();
  await box.ready();
  await until(() => watchedStatus(box.runtime(), treeAt(box.repo)).read().watch);
  box.sh("sleep 0.3");
  expect(box.readyWatcher().unwatched).toEqual([]);
});

test("a flood of events, a stopped watcher and a submodule's change leave it right", async () => {
  const { box, read, settled, truth } = await watched();
  const { pid } = box.readyWatcher();
  process.kill(pid, "SIGSTOP");
  // More than the system queues, so the news of the folder is dropped.
  for (let count = 0; count < 9000; count++) for (const file of ["a", "b"]) fs.appendFileSync(box.path(file), ".");
  box.write("late/file", "");
  expect(comparable(read().status)).toEqual(truth());
  process.kill(pid, "SIGCONT");
  await settled();
  box.write("late/other", "");
  expect(comparable(read().status)).toEqual(truth());

  box.sh("git init -q sub && git -C sub commit -q --allow-empty -m one && git add sub && git commit -qm sub");
  await settled();
  box.sh("sleep 0.3; git -C sub commit -q --allow-empty -m two");
  expect(read().status.dirty.has("sub")).toBe(true);
});

test("a change of which no event tells is found by the next scan, and git is asked from then on", async () => {
  const { box, read, settled, truth } = await watched();
  box.sh("ln a ../other-name && sleep 1");
  await settled();
  box.sh("echo longer >../other-name");
  expect(read().status.dirty.has("a")).toBe(false);
  await until(() => read().status.watch === undefined && read().status.dirty.has("a"));
  box.sh("echo one >../other-name");
  expect(comparable(read().status)).toEqual(truth());
});
