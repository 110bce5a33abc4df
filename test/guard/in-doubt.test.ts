// What changes during an opaque call may be the person's, unless something speaks against that.
import { expect, test } from "vitest";
import { LINES } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";
import { all, expectVerdicts, owners, pair, verdict } from "./support.ts";

/** Ana has edited b.txt, and the person has saved a.txt and made idea.md while her program ran. */
function savedDuringProgram() {
  const { box, ana, ben } = pair();
  box.program("check-all", "true");
  ana.edits("b.txt");
  const call = ana.propose("check-all");
  box.edit("a.txt", 9);
  box.write("idea.md", "an idea\n");
  call.finish();
  return { box, ana, ben };
}

const isIntact = (box) => box.read("a.txt").includes("by the person") && box.exists("idea.md");

test("work in doubt is protected as the person's and as the session's", () => {
  const { box, ana, ben } = savedDuringProgram();
  expect(owners(box)).toEqual({ "a.txt": "? ~ana", "b.txt": "ana", "idea.md": "? ~ana" });
  expectVerdicts(ana, all(["git reset --hard", "git checkout -- .", "git clean -fd"], "ask discard-unowned-work"));
  expect(ben.asks("git checkout -- a.txt").decision).toBe("deny");
  expect(ana.asks("git add -A").text).toMatch(/a\.txt.*idea\.md/s);
});

test("advice never touches it", () => {
  const { box, ana, ben } = savedDuringProgram();
  ben.edits("c.txt");
  ana.runs(ana.asks("git commit -qam mine").advice);
  expect(box.sh("git show --format= --name-only")).toBe("b.txt");
  ana.edits("b.txt", 9);
  ana.runs(ana.asks("git reset --hard && git clean -fd").advice);
  expect([isIntact(box), box.sh("git diff --name-only")]).toEqual([true, "a.txt\nc.txt"]);
});

test("commit leaves it out and says so, unless the path is named", () => {
  const { box, ana } = savedDuringProgram();
  expect(ana.runs("cotenant commit -m mine").stdout).toMatch(/a\.txt.*name its file/s);
  expect(box.sh("git show --format= --name-only")).toBe("b.txt");
  ana.runs("cotenant commit -m named -- idea.md");
  expect(box.sh("git show --format= --name-only")).toBe("idea.md");
});

test.each(["cotenant undo ana --yes", "cotenant worktree move side"])(
  "%s leaves it where it is, and says so",
  (command) => {
    const { box, ana } = savedDuringProgram();
    const { stdout, stderr } = ana.runs(command);
    expect([isIntact(box), box.read("b.txt")]).toEqual([true, LINES]);
    expect(stdout + stderr).toContain("idea.md");
  },
);

test("adopt settles whose it is", () => {
  const { box, ana } = savedDuringProgram();
  box.sh("cotenant adopt --as ana --yes -- idea.md && cotenant adopt --yes -- a.txt");
  expect(owners(box)).toEqual({ "a.txt": "?", "b.txt": "ana", "idea.md": "ana" });
  expect(verdict(ana, "git clean -fd")).toBe("pass");
});

test.each([
  ["is named as an argument", "make-it out.txt", 'echo made > "$1"'],
  ["is named in an inline script", `node -e "require('fs').writeFileSync('out.txt', 'made')"`, ""],
  ["is one of many in a burst", "make-it", "for n in $(seq 30); do echo $n > out$n.txt; done"],
  ["fills a new folder", "make-it", "mkdir out; echo 1 > out/one.ts; echo 2 > out/two.md"],
])("a file that %s is the caller's to discard", (_, command, script) => {
  const { box, ana } = pair();
  box.program("make-it", script);
  ana.runs(command);
  expect(box.sh("git status --short")).toContain("out");
  expect(verdict(ana, "git clean -fd")).toBe("pass");
});

test("a save beside a burst is still in doubt", () => {
  const { box, ana } = pair({ "notes.md": LINES });
  box.program("make-it", "mkdir out; for n in $(seq 30); do echo $n > out/$n.txt; done");
  const call = ana.propose("make-it");
  box.edit("notes.md", 9);
  call.finish();
  expectVerdicts(ana, { "git clean -fd": "pass", "git reset --hard": "ask discard-unowned-work" });
});

test("an unattended run is not stopped for its own output", () => {
  const box = scene();
  const ana = box.start("ana", ".", { CLAUDE_CODE_SESSION_ATTENDED: "0" });
  box.program("make-it", "echo made >> a.txt; echo made > out.txt");
  ana.runs("make-it");
  expect(verdict(ana, "git checkout -- . && git clean -fd")).toBe("pass");
});

test("a call in the background acquires nothing that the person saves", () => {
  const { box, ana } = pair();
  box.program("serve", "true");
  const fields = ana.fieldsOf("serve");
  fields.tool_input.run_in_background = true;
  for (const event of ["PreToolUse", "PostToolUse"]) ana.fire(event, fields);
  box.edit("a.txt", 9);
  ana.prompt();
  expect(owners(box)).toEqual({ "a.txt": "?" });
});

test.each(["a.txt", "b.txt"])(
  "what a commit hook stages of the person's save in %s stays out of the commit",
  (file) => {
    const { box, ana } = pair();
    box.program("editor", `echo typed >> ${file}`);
    box.write(".git/hooks/pre-commit", "#!/bin/sh\neditor\ngit add -u\n");
    box.sh("chmod +x .git/hooks/pre-commit");
    ana.edits("b.txt");
    ana.runs("cotenant commit -m mine");
    expect(box.sh("git show --format=")).toMatch(/by ana/);
    expect([box.sh("git show --format=").includes("typed"), box.read(file).includes("typed")]).toEqual([false, true]);
  },
);
