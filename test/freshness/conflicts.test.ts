import path from "node:path";
import { expect, test } from "vitest";
import { predictConflicts } from "../../src/features/conflicts/conflicts.ts";
import { pairsThatMayConflict } from "../../src/features/conflicts/pairs.ts";
import { editConflicts } from "../../src/guard/notices/conflicts.ts";
import { Blame } from "../../src/ownership/blame.ts";
import { Sessions } from "../../src/sessions/registry.ts";
import { scopeAt } from "../../src/store/repository.ts";
import { gitIn, treeAt } from "../../src/system/git/trees.ts";
import { LINES } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";

function twoTrees(files) {
  const box = scene(files);
  box.sh("git worktree add -q ../one && git worktree add -q ../two");
  return box;
}

function predicted(box) {
  const repo = scopeAt(box.runtime());
  return predictConflicts(repo, new Sessions(repo));
}

const pairs = (box) =>
  predicted(box).conflicts.map(({ sides, files }) => {
    const names = sides.map(({ tree, branch }) => (tree ? path.basename(tree) : `branch ${branch}`));
    return `${names.join(" + ")}: ${files.map((file) => file.path).join(", ")}`;
  });

test("uncommitted work conflicts with committed work, and each has its owner", () => {
  const box = twoTrees();
  const [ana, ben] = [box.start("ana", "../one"), box.start("ben", "../two")];
  ana.edits("../one/b.txt", 2);
  ben.edits("b.txt", 10);
  expect(box.run("cotenant conflicts")).toMatchObject({ status: 0, stdout: expect.stringMatching(/^No conflicts/) });
  ana.commits("a.txt");
  ben.edits("a.txt");
  box.edit("../two/a.txt", 12);
  expect(box.run("cotenant conflicts")).toMatchObject({
    status: 1,
    stdout: `${box.base}/one (one) and ${box.base}/two (two) conflict in 1 file:
  a.txt  committed ("ana")  against  uncommitted ("ben", unowned)\n`,
  });
  expect(JSON.parse(box.run("cotenant conflicts --json").stdout).conflicts).toMatchObject([
    { files: [{ path: "a.txt", shares: [{ owners: ["ana"], uncommitted: false }, { owners: ["ben"] }] }] },
  ]);
});

test("only commits that have changed the same path since they parted are worth a merge", () => {
  const box = scene();
  const commit = (from, line) =>
    box.sh(`git checkout -q --detach ${from} && ${line} && git add -A && git commit -qm x && git rev-parse HEAD`);
  const base = box.sh("git rev-parse HEAD");
  const hub = commit(base, "echo hub >>a.txt");
  const [old, onHub, apart] = [
    commit(base, "echo old >>a.txt"),
    commit(hub, "echo 1 >new"),
    commit(base, "echo 2 >other"),
  ];
  const folder = commit(hub, "mkdir new && echo 3 >new/file");
  const far = box.sh(
    `id=${base}; for n in $(seq 501); do id=$(git commit-tree -m $n -p $id ${base}^{tree}); done; echo $id`,
  );
  const git = gitIn(box.runtime(), treeAt(box.repo));
  expect(pairsThatMayConflict(git, [old, onHub, apart, folder], hub)).toEqual([
    [0, 1],
    [0, 3],
    [1, 3],
  ]);
  expect(pairsThatMayConflict(git, [onHub, apart, far], hub)).toEqual([
    [0, 2],
    [1, 2],
  ]);
});

test("new, deleted, renamed and oversized files count, whatever their names", () => {
  const box = twoTrees({ "a.txt": "a\n", "b.txt": LINES }).configure({ snapshots: { maxFileSize: "1MB" } });
  box.sh("echo 1 > '-n é'; echo 1 > same; rm a.txt; mv b.txt moved.txt; head -c 2000000 /dev/zero > big", {
    cwd: "../one",
  });
  box.sh("echo 2 > '-n é'; echo 1 > same; echo 2 >> a.txt; echo 2 >> b.txt; echo 2 > big", { cwd: "../two" });
  expect(pairs(box)).toEqual(["one + two: -n é, a.txt, big"]);
});

test("a tree is compared with the default branch as last fetched, though no tree has it", () => {
  const box = scene().addRemote();
  box.sh(
    "echo theirs > a.txt && git commit -qam theirs && git push -q && git reset -q --hard HEAD~ && git switch -qc topic",
  );
  box.edit("a.txt", 2);
  expect(pairs(box)).toEqual(["repo + branch origin/main: a.txt"]);
});

test("a branch that was squashed into the default one conflicts with nothing", () => {
  const box = twoTrees();
  box.sh("echo 1 > a.txt && git commit -qam one", { cwd: "../one" });
  box.sh("git merge -q --squash one && git commit -qm squash && echo 2 > a.txt && git commit -qam later");
  expect(pairs(box)).toEqual([]);
});

test("a missing tree and an unresolved merge are compared by their commits, and said to be", () => {
  const box = twoTrees();
  for (const name of ["one", "two"]) box.sh(`echo ${name} > a.txt && git commit -qam ${name}`, { cwd: `../${name}` });
  box.run("git merge one; rm -r ../one", { cwd: "../two" });
  box.sh("git worktree add -q --detach ../pages && cd ../pages && git switch -q --orphan pages && echo 1 > a.txt");
  expect(pairs(box)).toEqual(["one + two: a.txt"]);
  expect(predicted(box).unchecked.map(({ why }) => why)).toEqual([
    "its folder is missing, so only its commits were compared",
    "its merge has conflicts still to resolve, so only its commits were compared",
  ]);
});

test("it leaves no object, index write, LFS copy or temporary file, and runs no hook", () => {
  const box = twoTrees({ ".gitattributes": "*.bin filter=lfs\n", "a.txt": LINES, "x.bin": "1" });
  // As git-lfs does, it keeps what it is given under lfs.storage, or else in the repository.
  box.program(
    "keep",
    'to=$(git config lfs.storage || echo "$(git rev-parse --git-common-dir)/lfs"); mkdir -p "$to"; tee "$to/$$"',
  );
  box.sh("git config filter.lfs.clean keep && git config core.splitIndex true");
  box.sh(
    "printf '#!/bin/sh\\ntouch .git/hook-ran' > .git/hooks/post-index-change && chmod +x .git/hooks/post-index-change",
  );
  box.sh("printf 2 > x.bin; printf 3 > ../one/x.bin; touch ../two/a.txt ../two/x.bin");
  const listing = () => box.sh("find .git ../one ../two ../tmp -type f | sort | xargs cksum");
  const before = listing();
  expect(pairs(box)).toEqual(["repo + one: x.bin"]);
  expect(listing()).toBe(before);
});

test("one edit conflicts with another tree only where git could not merge the two", () => {
  const box = twoTrees({
    "a.txt": LINES,
    "gone.txt": LINES,
    "log.txt": LINES,
    ".gitattributes": "log.txt merge=union\n",
  });
  for (const file of ["a.txt", "log.txt"]) box.edit(`../two/${file}`, 5);
  box.sh("git commit -qam two && rm gone.txt && echo two > new.txt", { cwd: "../two" });
  box.edit("../two/a.txt", 15);
  const repo = scopeAt(box.runtime());
  const [one, two] = ["../one", "../two"].map((folder) => treeAt(box.path(folder)));
  const conflicts = (file, text) =>
    editConflicts(new Blame(repo, new Sessions(repo)), one, file, Buffer.from(text), two);
  const at = (line, text = "mine") => LINES.replace(`line ${line}\n`, `${text}\n`);
  expect([5, 6, 15, 10].map((line) => conflicts("a.txt", at(line)))).toEqual([true, true, true, false]);
  expect(conflicts("a.txt", at(5, "line 5 by the person"))).toBe(false);
  expect(conflicts("a.txt", at(10).replaceAll("\n", "\r\n"))).toBe(false);
  expect(["gone.txt", "new.txt", "log.txt", "own.txt"].map((file) => conflicts(file, at(5)))).toEqual([
    true,
    true,
    false,
    false,
  ]);
});

test("a renamed file and a file that meets a folder are named plainly, with the owners on both sides", () => {
  const box = twoTrees({ "a.txt": LINES });
  const [ana, ben] = [box.start("ana", "../one"), box.start("ben", "../two")];
  ana.runs("mv a.txt z.txt");
  ana.edits("z.txt");
  ben.edits("a.txt");
  ana.writes("lib");
  ben.writes("lib/index.js");

  const shares = ["ana", "ben"].map((name) => ({ uncommitted: true, owners: [name], unowned: false }));
  expect(predicted(box).conflicts[0].files).toEqual([
    { path: "lib", shares },
    { path: "z.txt", shares },
  ]);
});
