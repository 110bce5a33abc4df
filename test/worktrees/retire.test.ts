import { spawn } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { treeNamed } from "../../src/features/worktrees/names.ts";
import { retireTree } from "../../src/features/worktrees/retire.ts";
import { TreeJudge } from "../../src/features/worktrees/verdict.ts";
import { Sessions } from "../../src/sessions/registry.ts";
import { scopeAt } from "../../src/store/repository.ts";
import { LINES } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";
import { addTree, branches, squash, treeCount, verdicts } from "./support.ts";

const FILES = { "a.txt": LINES, ".gitignore": ".env\n*.sqlite\ndata/\nnode_modules/\n.trees/\n" };

test("merged means by content, however it landed and whatever main did afterwards", () => {
  const box = scene(FILES);
  addTree(box, "forward");
  box.sh("git merge -q --ff-only forward");
  for (const name of ["merge", "squash", "rebase"]) addTree(box, name, [`${name}.txt`, `${name}2.txt`]);
  addTree(box, "rewritten", ["a.txt", "a.txt"]);
  box.sh("git merge -q --no-ff merge && git cherry-pick rebase~1 rebase");
  for (const name of ["squash", "rewritten"]) squash(box, name);
  box.sh("sed -i 's/from rewritten/changed since/' a.txt && git commit -qam Later");

  const unasked = box.run("cotenant worktree retire");
  expect([unasked.status, treeCount(box)]).toEqual([1, 6]);
  expect(unasked.stdout.match(/retire: merged into main/g)).toHaveLength(5);

  box.sh("cotenant worktree retire --yes");
  expect([treeCount(box), branches(box), box.exists("../squash")]).toEqual([1, ["main"], false]);
});

test("commits found nowhere else keep their tree, on a branch or detached, named or not", () => {
  const box = scene(FILES).addRemote();
  addTree(box, "branch");
  addTree(box, "detached");
  box.sh("git -C ../detached switch -q --detach && git branch -qD detached");
  box.sh("git commit -q --allow-empty -m Empty", { cwd: addTree(box, "empty", []) });
  for (const name of ["added", "shrunk"]) {
    addTree(box, name, [`${name}.txt`, `${name}2.txt`]);
    squash(box, name);
  }
  box.sh("echo more >> added.txt && git commit -qam More", { cwd: "../added" });
  box.sh("git rm -q shrunk2.txt && git commit -qm Less", { cwd: "../shrunk" });
  box.sh("git push -q origin HEAD", { cwd: addTree(box, "pushed") });

  const { pushed, ...others } = verdicts(box);

  expect(Object.values(others)).toEqual(
    Array(5).fill(expect.stringMatching(/^stay: it holds \d commits? found nowhere/)),
  );
  expect(pushed).toMatch(/^stay: it is not merged/);
  expect(box.run("cotenant worktree retire --yes branch ../detached pushed").status).toBe(1);
  expect([treeCount(box), box.exists("../pushed"), branches(box).includes("pushed")]).toEqual([6, false, true]);
});

test("whatever git's own check would overlook keeps a merged tree", () => {
  const box = scene(FILES);
  const cases = {
    hidden: ["git config status.showUntrackedFiles no && touch note", "uncommitted work: note"],
    assumed: ["git update-index --assume-unchanged a.txt && echo x >> a.txt", "uncommitted work: a.txt"],
    stopped: ["GIT_SEQUENCE_EDITOR='echo break >' git rebase -qi HEAD~1", "a rebase is stopped"],
    outer: ["git worktree add -q .trees/inner", "another tree lies inside it"],
    clone: ["git init -q data/lib", "data/lib is a repository of its own"],
    locked: ["git worktree lock --reason 'on a stick' .", 'it is locked: "on a stick"'],
    kept: ["cotenant worktree keep --reason review", 'it is kept: "review"'],
    broken: ["echo rubbish > $(git rev-parse --git-path index)", "could not tell"],
  };
  for (const [name, [line]] of Object.entries(cases)) {
    addTree(box, name);
    squash(box, name);
    box.sh(line, { cwd: `../${name}` });
  }

  const found = verdicts(box);

  for (const [name, [, says]] of Object.entries(cases)) expect(found[name]).toMatch(new RegExp(`^stay: .*${says}`));
  box.sh("cotenant worktree keep --lift kept && cotenant worktree retire --yes");
  expect(Object.keys(cases).filter((name) => !box.exists(`../${name}`))).toEqual(["kept"]);
});

test("a clean, old tree that a session only reads in stays, and goes when it is abandoned", () => {
  const box = scene(FILES);
  const tree = addTree(box, "reading", []);
  const [ana, ben] = [box.start("ana"), box.start("ben", tree)];
  ben.runs("cat a.txt");

  expect(ana.runs("cotenant worktree retire --abandoned 0s --yes").stdout).toContain('a session works in it: "ben"');
  expect(ana.asks("git worktree remove -f -f ../reading").rules).toContain("remove-tree");

  ben.end();
  expect(verdicts(box, "--abandoned 1h").reading).toMatch(/^stay: it never had a commit of its own/);
  box.sh("cotenant worktree retire --abandoned 0s --yes");
  expect([treeCount(box), branches(box)]).toEqual([1, ["main"]]);
});

test("an ignored .env and a local database are saved, and come back with the tree and its branch", () => {
  const box = scene(FILES);
  const tree = addTree(box, "done");
  box.sh("echo KEY=1 > .env && chmod 600 .env && mkdir data && echo rows > data/dev.db && seq 500000 > big.sqlite", {
    cwd: tree,
  });
  squash(box, "done");
  const state = () =>
    box.sh("git rev-parse HEAD --abbrev-ref HEAD; stat -c %a .env; cksum .env data/* big.sqlite", { cwd: tree });
  const before = state();

  const output = box.sh("cotenant worktree retire --yes");
  expect([box.exists(tree), branches(box)]).toEqual([false, ["main"]]);
  box.sh("git reflog expire --expire=now --all && git gc -q --prune=now");

  box.sh(`${/cotenant restore .*/.exec(output)[0]} --yes`);
  expect(state()).toBe(before);
});

test("a database too large to save keeps the tree until the person lets it go", () => {
  const box = scene(FILES).configure({ snapshots: { maxFileSize: "100KB" } });
  box.sh("seq 500000 > big.sqlite", { cwd: addTree(box, "done") });
  squash(box, "done");

  expect(box.sh("cotenant worktree retire --yes")).toContain("cannot be saved: big.sqlite is too large");
  expect(treeCount(box)).toBe(2);
  expect(box.sh("cotenant worktree retire --yes --drop-ignored")).toContain("not saved: big.sqlite");
  expect(treeCount(box)).toBe(1);
});

test("a squashed tree stays for new files, for a process that writes there, and for what comes after the plan", () => {
  const box = scene(FILES);
  for (const name of ["files", "standing", "writing", "late"]) {
    addTree(box, name);
    squash(box, name);
  }
  box.write("../files/idea.txt", "new\n");
  const log = fs.openSync(box.path("../writing/dev.sqlite"), "w");
  box.keep(spawn("sleep", ["600"], { cwd: box.path("../standing") }));
  box.keep(spawn("sleep", ["600"], { stdio: [0, log] }));
  fs.closeSync(log);

  expect(verdicts(box)).toEqual({
    files: "stay: it has uncommitted work: idea.txt",
    standing: expect.stringContaining("stay: a process is inside it: sleep"),
    writing: expect.stringContaining("stay: a process is inside it: sleep"),
    late: "retire: merged into main",
  });
  const repo = scopeAt(box.runtime());
  const verdict = new TreeJudge(repo, new Sessions(repo), undefined).judge(treeNamed(repo, "late"));
  box.write("../late/idea.txt", "while the person read the plan\n");
  expect(retireTree(repo, undefined, verdict, {})).toMatchObject({
    retired: false,
    reasons: [{ code: "uncommitted" }],
  });
});

test("a linked node_modules loses only the link", () => {
  const box = scene(FILES);
  box.write("node_modules/pkg/index.js", "shared\n");
  fs.symlinkSync(box.path("node_modules"), `${addTree(box, "done")}/node_modules`, "junction");
  squash(box, "done");

  box.sh("cotenant worktree retire --yes");

  expect([box.exists("../done"), box.read("node_modules/pkg/index.js")]).toEqual([false, "shared\n"]);
});

test("a tree whose folder is gone is dropped, unless its record is all that holds something", () => {
  const box = scene(FILES);
  for (const name of ["plain", "detached", "staged"]) addTree(box, name);
  box.sh("git -C ../detached switch -q --detach && git branch -qD detached");
  box.sh("echo x > x && git add x", { cwd: "../staged" });
  box.sh("git worktree add -q ../drive/away && rm -r ../plain ../detached ../staged ../drive");

  box.sh("cotenant worktree retire --yes");

  expect(Object.keys(verdicts(box)).sort()).toEqual(["away", "detached", "staged"]);
  expect(branches(box)).toContain("plain");
});

test.each([
  ["that no session saw", () => {}],
  ["that a session saw before its last commit", (box, root) => box.start("ana", root).end()],
])("the printed line brings back a tree whose folder was gone: one %s", (_, visit) => {
  const box = scene(FILES);
  const root = addTree(box, "gone");
  visit(box, root);
  const tip = box.sh("git commit -q --allow-empty -m Last && git rev-parse HEAD", { cwd: root });
  box.sh("git merge -q gone && rm -r ../gone");

  const [line] = /cotenant restore .*/.exec(box.sh("cotenant worktree retire --yes"));
  expect(branches(box)).toEqual(["main"]);
  box.sh(`${line} --yes`);

  expect(box.sh("git branch --show-current && git rev-parse HEAD", { cwd: root })).toBe(`gone\n${tip}`);
});

test("a merged pull request counts only if its head contains the tip", () => {
  const box = scene(FILES).addRemote();
  const tips = Object.fromEntries(
    ["same", "reviewed", "extended", "stacked", "forked", "own"].map((name) => [
      name,
      box.sh("git rev-parse HEAD", { cwd: addTree(box, name) }),
    ]),
  );
  box.sh("git commit -q --allow-empty -m 'After the merge'", { cwd: "../extended" });
  const pull = (number, headRefOid, rest) =>
    `echo '${JSON.stringify([{ headRefOid, number, baseRefName: "main", ...rest }])}'`;
  const forkOf = (login) => ({ isCrossRepository: true, headRepositoryOwner: { login } });
  box.sh("git remote add mine ../Me/project.git");
  box.program(
    "gh",
    `case "$*" in
      "pr list --head=same --state merged --json "*) ${pull(1, tips.same)};;
      "pr list --head=reviewed --state merged --json "*) ${pull(2, "f".repeat(40))};;
      "pr list --head=extended --state merged --json "*) ${pull(3, tips.extended)};;
      "pr list --head=stacked "*) ${pull(4, tips.stacked, { baseRefName: "same" })};;
      "pr list --head=forked "*) ${pull(5, tips.forked, forkOf("stranger"))};;
      "pr list --head=own "*) ${pull(6, tips.own, forkOf("me"))};;
      "pr view 2 --json commits") echo '{"commits":[{"oid":"${tips.reviewed}"},{"oid":"${"f".repeat(40)}"}]}';;
      *) exit 1;;
    esac`,
  );

  expect(verdicts(box)).toEqual({
    same: "retire: merged in pull request #1",
    reviewed: "retire: merged in pull request #2",
    extended: "stay: it holds 2 commits found nowhere else",
    stacked: "stay: it holds 1 commit found nowhere else",
    forked: "stay: it holds 1 commit found nowhere else",
    own: "retire: merged in pull request #6",
  });
  box.program("gh", "echo 'To get started, run: gh auth login' >&2; exit 4");
  expect(verdicts(box).same).toMatch(/^stay/);
});

test("the list shows owner, dirt, distance and verdict", () => {
  const box = scene(FILES);
  box.start("ana", addTree(box, "cart")).edits("a.txt");
  addTree(box, "done");
  squash(box, "done");

  expect(box.sh("cotenant worktree list").replace(/active \d+ s/, "active 0 s")).toMatchInlineSnapshot(`
    "TREE     BRANCH  OWNER       UNCOMMITTED  AHEAD  BEHIND  VERDICT
    .        main    -           -            0      0       primary
    ../cart  cart    ana (live)  1 file       1      1       stays: a session works in it: "ana", Claude Code, active 0 s ago
    ../done  done    -           -            1      1       retire: merged into main"
  `);
});

test("a tree whose folder was renamed without git stays, and the advice mends it", () => {
  const box = scene();
  box.sh("git worktree add -q ../old && echo work > ../old/new.txt && mv ../old ../new");

  const advice = /so run: (.*)/.exec(verdicts(box).old)[1];
  box.sh("cotenant worktree retire --yes");
  box.sh(advice);

  expect(verdicts(box).new).toContain("uncommitted work: new.txt");
});
