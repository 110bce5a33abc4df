// Uncommitted work and unpushed commits outlive the checkout.
import fs from "node:fs";
import { expect, test } from "vitest";
import { keepUnpushed, readKeptRefs, repackUnpushed } from "../../src/store/unpushed.ts";
import { backupOf, gc, opened, STATE, stateHolds, wait } from "../gc/support.ts";
import { all, expectVerdicts, owners } from "../guard/support.ts";
import { LINES } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";
import { advisedRestore, opaque } from "./support.ts";

const project = () => scene({ "a.txt": LINES, "b.txt": LINES, "c.txt": LINES, ".gitignore": ".env\n" }).addRemote();

/** An unpushed commit, a stash entry, a peer's edit, and the person's ignored and untracked files. */
function withWork(box = project()) {
  box.sh("echo x >> c.txt && git commit -qam Unpushed && echo stashed >> b.txt && git stash -q");
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  ana.edits("a.txt");
  box.write(".env", "KEY=made-up\n");
  box.write("todo.md", "by hand\n");
  return { box, ana, ben };
}

function expectAllBack(box) {
  expect([box.read("a.txt"), box.read(".env"), box.read("todo.md")]).toEqual([
    LINES.replace("line 2\n", "line 2 by ana\n"),
    "KEY=made-up\n",
    "by hand\n",
  ]);
  expect(box.sh("git log --branches --format=%s")).toContain("Unpushed");
  expect(box.sh("git fsck --no-dangling && git stash show -p")).toContain("+stashed");
}

test.each([
  ["a new clone", "cd .. && rm -rf repo && git clone -q origin.git repo -b main"],
  ["a new history", "rm -rf .git todo.md && git init -q && git add -A && git commit -qm Anew"],
])("after %s in its place, everybody is told once, and one line brings all back", (_, lines) => {
  const { box, ana, ben } = withWork();

  const { text } = ben.runs(opaque(box, "afresh", lines));
  const heard = ana.hears();
  gc(box);
  box.sh(advisedRestore(text));

  expect([advisedRestore(heard), ana.hears(), ben.hears()]).toEqual([advisedRestore(text), "", ""]);
  expect(text).toContain("while `afresh` ran");
  expectAllBack(box);
});

test("when the person clones anew, plain restore offers what went, and the lines keep their owner", () => {
  const { box, ana, ben } = withWork();
  ben.runs("node -e 0");
  ana.edits("b.txt");

  box.sh("rm -rf repo && git clone -q origin.git repo -b main", { cwd: box.base });
  box.sh("cotenant restore --yes");

  expectAllBack(box);
  ana.hears();
  expect(owners(box)).toEqual({ "a.txt": "ana", "b.txt": "ana", "todo.md": "?" });
});

test.each([
  ["the checkout", "rm -rf ../repo"],
  [".git", "rm -rf .git"],
  ["git's objects", "rm -rf .git/objects"],
])("after a script has deleted %s, restore makes the repository again", (_, lines) => {
  const { box, ana, ben } = withWork();
  const before = box.sh("git status -sb");

  const { text } = ben.runs(opaque(box, "wipe", lines));
  expect([advisedRestore(ana.prompt().text), ana.prompt().text]).toEqual([advisedRestore(text), ""]);
  box.sh(advisedRestore(text), { cwd: box.base });

  expectAllBack(box);
  expect(box.sh("git status -sb")).toBe(before);
});

test("a repository with no remote comes back with all its history", () => {
  const box = scene();
  const ana = box.start("ana");
  ana.commits("a.txt");
  ana.commits("b.txt");
  const log = box.sh("git log");

  fs.rmSync(box.repo, { recursive: true });
  box.sh("cotenant restore --yes repo", { cwd: box.base });

  expect([box.sh("git log"), box.sh("git status --short")]).toEqual([log, ""]);
});

test.each(["config", "refs", "packed-refs", "logs"])(
  "a look after `rm -rf` has taken .git/%s spoils no backup",
  (first) => {
    const box = project();
    box.sh("git branch side && git pack-refs --all && git commit -q --allow-empty -m Unpushed");
    box.sh("echo stashed >> b.txt && git stash -q");
    box.start("ana").runs("node -e 0");
    const refs = () => box.sh("git for-each-ref refs/heads && git stash list");
    const [{ scope }, before] = [opened(box), refs()];

    box.sh(`rm -r .git/${first}`);
    keepUnpushed(scope);
    fs.rmSync(box.repo, { recursive: true });
    box.sh("cotenant restore --yes repo", { cwd: box.base });

    expect(refs()).toBe(before);
  },
);

test("a minute after the reflogs alone were removed, new commits are kept again", () => {
  const box = project();
  const ana = box.start("ana");
  ana.runs("node -e 0");
  box.sh("git commit -q --allow-empty -m Unpushed && rm -r .git/logs");
  ana.runs("node -e 0");
  expect([repackUnpushed(opened(box).scope), readKeptRefs(opened(box).scope.backup).parts.at(-1)]).toEqual([
    [],
    "logs",
  ]);

  box.skew += 61_000;
  ana.runs("node -e 0");
  fs.rmSync(box.repo, { recursive: true });
  box.sh("cotenant restore --yes repo", { cwd: box.base });

  expect(box.sh("git log -1 --format=%s")).toBe("Unpushed");
});

test("a backup holds no commit once it is pushed, and goes a week after its checkout", () => {
  const { box, ben } = withWork();
  ben.runs("node -e 0");
  const backup = backupOf(box);
  expect(stateHolds(box, "Unpushed", [backup])).toBe(true);
  box.sh("git push -q && git stash drop -q");
  gc(box);
  expect(stateHolds(box, "Unpushed", [backup])).toBe(false);

  fs.rmSync(box.repo, { recursive: true });
  box.repo = box.path("../other");
  box.sh("git init -q other", { cwd: box.base });
  const isKept = (days) => [wait(box, days), gc(box), fs.existsSync(backup)].at(-1);
  expect([isKept(6), isKept(2)]).toEqual([true, false]);
});

test("deleting a part of .git is judged by the history that it costs", () => {
  const box = project();
  box.sh("git switch -qc side && git commit -q --allow-empty -m Unpushed && git switch -q main && git gc -q");
  box.sh(
    "touch .git/objects/pack/tmp_pack_1 && git clone -q ../origin.git ../pushed -b main && git clone -q . ../other",
  );
  box.sh("git commit -q --allow-empty -m Elsewhere", { cwd: "../other" });
  const ana = box.start("ana");
  const costly = [
    "rm -rf .git",
    "rm -rf .git/objects",
    "rm .git/objects/pack/*.pack",
    "rm .git/packed-refs",
    "rm -rf ../other",
  ];

  expectVerdicts(
    ana,
    all(["rm .git/objects/pack/tmp_*", "rm -r .git/hooks .git/objects/info", "rm -rf ../pushed"], "pass"),
  );
  for (const line of costly)
    expect(ana.asks(line).text, line).toMatch(/commits of yours.*no remote has.*commit \w{7}/s);
  box.sh("git push -q origin side");
  expectVerdicts(ana, { "rm -rf .git/objects": "pass" });
});

function withSubmodule() {
  const box = project();
  box.sh("git -c protocol.file.allow=always submodule add -q -b main ../origin.git part && git commit -qm Part");
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  ana.edits("part/a.txt");
  box.write("part/todo.md", "by hand\n");
  return { box, ana, ben };
}

test.each([
  ["resets", "git submodule foreach -q git reset -q --hard"],
  ["deletes", "rm -rf part"],
])("work in a submodule that a script %s is told of, and comes back", (_, lines) => {
  const { box, ana, ben } = withSubmodule();

  const { text } = ben.runs(opaque(box, "wipe", lines));
  box.sh(advisedRestore(ana.hears()));

  expect(text).toContain("cotenant restore");
  expect(box.sh("git -C part status --short")).toBe("M a.txt\n?? todo.md");
});

test("a nested worktree that a script deletes comes back, with a session's work or only the person's", () => {
  const box = project();
  box.sh("git worktree add -q .trees/hers && git worktree add -q .trees/mine && git worktree add -q .trees/clean");
  const ana = box.start("ana", ".trees/hers");
  ana.edits("a.txt");
  ana.edits("b.txt");
  box.write(".trees/mine/todo.md", "by hand\n");

  const { text } = box.start("ben").runs(opaque(box, "wipe", "rm -rf .trees"));
  box.sh(advisedRestore(ana.prompt().text));
  box.sh(advisedRestore(text.split("\n").find((line) => line.includes("mine"))));

  expect(text).not.toContain("clean");
  expect([box.sh("git -C .trees/hers diff --name-only"), box.read(".trees/mine/todo.md")]).toEqual([
    "a.txt\nb.txt",
    "by hand\n",
  ]);
});

test("no version of an ignored file is kept in the checkout, however it was written, and each comes back", () => {
  const box = project();
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  ana.writes("local.txt", "made-up 0\n");
  box.sh("echo local.txt >> .git/info/exclude");
  ana.writes(".env", LINES.replace("line 1\n", "made-up 1\n"));
  for (let line = 2; line < 12; line++) [ana, ben][line % 2].edits(".env", line, `made-up ${line}`);
  ana.runs("echo made-up >> .env");
  ana.edits("a.txt");
  const content = box.read(".env");
  expect(["made-up 1", "made-up 11", "by ana"].map((text) => stateHolds(box, text, [STATE]))).toEqual([
    false,
    false,
    true,
  ]);

  gc(box);
  fs.renameSync(box.repo, box.path("../moved"));
  box.repo = box.path("../moved");
  box.start("cy");
  box.sh("rm .env local.txt && cotenant restore --yes .env local.txt");

  expect([box.read(".env"), box.read("local.txt")]).toEqual([content, "made-up 0\n"]);
  expect(stateHolds(box, "made-up 0", [STATE])).toBe(false);
});

test("with no backup to write to, the guard works, and says that an ignored file cannot be saved", () => {
  const box = project();
  box.write(`${box.home}/.local/state/cotenant/backups`, "in the way");
  box.write(".env", "KEY=made-up\n");
  box.start("ana").edits("a.txt");
  const ben = box.start("ben");

  expect(ben.asks("git checkout .").decision).toBe("deny");
  expect(ben.runs("rm .env").text).toMatch(/no snapshot of .*\.env.*the backup cannot be written/);
  expect(stateHolds(box, "made-up", [STATE])).toBe(false);
  expect(box.run("cotenant doctor").stdout).toContain("no backup");
});
