import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { diffSession } from "../../src/features/diff/diff.ts";
import { CLI, LINES } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";
import { as, hook, linesBy, owners, shown, status } from "./support.ts";

test("staging a shared file is refused, and the advice commits the caller's lines alone", () => {
  const box = scene();
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  ben.edits("a.txt", 3);
  ana.edits("a.txt", 2);
  box.edit("a.txt", 4);
  const refusal = ana.asks("git add a.txt && git commit -m 'Change line 2'");
  expect(refusal.rules).toContain("take-peer-work");

  expect(ana.runs(refusal.advice).status).toBe(0);
  expect(shown(box, "HEAD:a.txt")).toBe(linesBy({ 2: "ana" }));
  expect(box.read("a.txt")).toBe(linesBy({ 2: "ana", 3: "ben", 4: "the person" }));
  expect(status(box)).toEqual([" M a.txt"]);
  expect(owners(box)).toEqual({ "a.txt": ["ben", "person"] });
  expect(ben.asks("git commit --amend --only -m Mine").rules).toContain("drop-peer-commits");

  as(box, ben).commit();
  as(box).commit();
  expect(shown(box, "HEAD~:a.txt")).toBe(linesBy({ 2: "ana", 3: "ben" }));
  expect(status(box)).toEqual([]);
});

test("new, deleted, renamed and binary files, modes and links go in, and others' staged work stays staged", () => {
  const box = scene(["a.txt", "b.txt", "c.txt", "d.txt", "e.txt", "f.txt", "g.txt"]);
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  ben.edits("f.txt");
  ben.edits("g.txt", 3);
  ben.runs("git add f.txt g.txt");
  ben.edits("g.txt", 10);
  box.write("notes.md", "mine\n");
  ana.edits("g.txt", 2);
  ana.runs("rm a.txt && git mv b.txt moved.txt && chmod +x c.txt && git rm -q --cached d.txt && ln -s c.txt link");
  ana.runs("printf 'a\\0b' > ' 图.bin' && rm e.txt && mkdir e.txt && echo inner > e.txt/inner");

  as(box, ana).commit();
  expect(box.sh("git -c core.quotePath=false show --format= --summary --no-renames").split(/\n */)).toEqual([
    "create mode 100644  图.bin",
    "delete mode 100644 a.txt",
    "delete mode 100644 b.txt",
    "mode change 100644 => 100755 c.txt",
    "delete mode 100644 d.txt",
    "delete mode 100644 e.txt",
    "create mode 100644 e.txt/inner",
    "create mode 120000 link",
    "create mode 100644 moved.txt",
  ]);
  expect(status(box)).toEqual(["M  f.txt", "MM g.txt", "?? d.txt", "?? notes.md"]);
  expect(shown(box, "HEAD:g.txt")).toBe(linesBy({ 2: "ana" }));
  expect(shown(box, ":g.txt")).toBe(linesBy({ 2: "ana", 3: "ben" }));
  expect(owners(box)["g.txt"]).toEqual(["ben"]);
});

test("a line that both have rewritten is named, and nothing changes until one adopts it", () => {
  const box = scene();
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  ana.edits("a.txt", 5);
  ana.edits("b.txt");
  ben.runs({ file: "a.txt", from: "line 5 by ana", to: "line 5 by both" });
  expect(() => as(box, ana).commit()).toThrow('a.txt line 5 (with "ben")');
  expect(() => as(box, ben).commit()).toThrow('a.txt line 5 (with "ana")');
  expect(diffSession(as(box).who, as(box).tree, { session: "ben" })).toMatchObject([{ path: "a.txt", tangled: true }]);
  expect(status(box)).toEqual([" M a.txt", " M b.txt"]);

  expect(() => as(box, ana).commit({ paths: ["b.txt", "typo"] })).toThrow("no file or folder typo");
  expect(as(box, ana).commit({ paths: ["b.txt"] }).paths).toEqual(["b.txt"]);
  as(box, ben).adopt("a.txt");
  as(box, ben).commit();
  expect(status(box)).toEqual([]);
});

test("functions added side by side come apart whole, though they begin and end alike", () => {
  const fn = (name) => `/**\n * ${name}\n */\nfunction ${name}() {\n}\n\n`;
  const box = scene({ "a.js": fn("old") });
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  ana.writes("a.js", fn("old") + fn("ana"));
  ben.writes("a.js", fn("old") + fn("ben") + fn("ana"));
  as(box, ben).commit();
  expect(shown(box, "HEAD:a.js")).toBe(fn("old") + fn("ben"));
});

test("under autocrlf the commit has LF and the file keeps CRLF", () => {
  const box = scene();
  box.sh("git config core.autocrlf true && rm a.txt && git checkout -q a.txt");
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  ana.runs({ file: "a.txt", from: "line 2\r\n", to: "line 2 by ana\r\n" });
  ben.runs({ file: "a.txt", from: "line 9\r\n", to: "line 9 by ben\r\n" });
  as(box, ana).commit();
  expect(shown(box, "HEAD:a.txt")).toBe(linesBy({ 2: "ana" }));
  as(box).undo(ben);
  expect(box.read("a.txt")).toBe(linesBy({ 2: "ana" }).replaceAll("\n", "\r\n"));
});

test("where git ignores the executable bit, a shared script keeps it", () => {
  const box = scene();
  box.sh("git config core.fileMode false && git update-index --chmod=+x a.txt && git commit -qm Script");
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  ana.edits("a.txt", 2);
  ben.edits("a.txt", 9);
  as(box, ana).commit();
  expect(box.sh("git ls-tree HEAD a.txt")).toMatch(/^100755/);
  expect(status(box)).toEqual([" M a.txt"]);
});

test("presumed work is listed apart, and a lockfile goes with whoever changed it", () => {
  const box = scene({
    "a.txt": LINES,
    "package-lock.json": "{}\n",
    "yarn.lock": "",
  });
  box.program("generate", "echo x >> package-lock.json; echo y > out.txt");
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  ben.runs("echo z >> yarn.lock");
  ana.edits("a.txt");
  ana.runs("generate out.txt");
  const dry = ana.runs("cotenant commit --dry-run").stdout;
  expect(dry).toMatch(/\+line 2 by ana[\s\S]*Presumed[\s\S]*out\.txt \(new, \+1\)/);
  expect(box.sh("git rev-list --count HEAD")).toBe("1");
  expect(as(box, ana).commit().paths).toEqual(["a.txt", "out.txt", "package-lock.json"]);
});

test("a subagent's work is committed only when asked for, and --all tells the owners", () => {
  const box = scene();
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  ana.subagent("helper").edits("a.txt");
  ben.edits("b.txt");
  box.edit("c.txt", 2);
  expect(() => as(box, ana).commit()).toThrow("nothing to commit");
  expect(as(box, ana).commit({ kin: true }).paths).toEqual(["a.txt"]);

  const asked = ana.propose("cotenant commit --all -m Everything -m 'And why.'");
  expect(asked.decision).toBe("ask");
  expect(asked.finish().stdout).toContain('b.txt ("ben"), c.txt (the person)');
  expect(box.sh("git log -1 --format=%B")).toBe("Everything\n\nAnd why.");
  expect(ben.hears()).toContain("committed your changes to b.txt");
});

test("eight sessions that commit at one instant make eight commits, and none reverts another", async () => {
  const box = scene();
  const agents = Array.from({ length: 8 }, (_, index) => box.start(`agent${index + 1}`));
  for (const [index, agent] of agents.entries()) agent.edits("a.txt", index + 1);
  const commit = ({ name, env }) =>
    promisify(execFile)(process.execPath, [CLI, "commit", "-m", name], { cwd: box.repo, env: { ...box.env, ...env } });
  await Promise.all(agents.map(commit));
  for (const [index, { name }] of agents.entries()) {
    const changed = box
      .sh(`git log --grep=${name} --format= -p -U0`)
      .split("\n")
      .filter((line) => /^[-+]l/.test(line));
    expect(changed).toEqual([`-line ${index + 1}`, `+line ${index + 1} by ${name}`]);
  }
  expect(status(box)).toEqual([]);
});

test("a plain commit that lands during the hooks meets no lock, and is built upon", () => {
  const box = scene();
  const ana = box.start("ana");
  ana.edits("a.txt");
  box.edit("b.txt", 2);
  hook(box, "pre-commit", "rm $0; unset GIT_INDEX_FILE; git add b.txt && git commit -qm Between");
  as(box, ana).commit();
  expect(box.sh("git log -2 --format=%s --name-only").split(/\n+/)).toEqual(["Work", "a.txt", "Between", "b.txt"]);
  expect(status(box)).toEqual([]);
});

test("a commit that reached the branch behind the index's back is not undone", () => {
  const box = scene();
  const ana = box.start("ana");
  box.sh(`git worktree add -q --detach ../other && cd ../other && sed -i.bak 's/^line 9$/&  by ben/; s/  / /' a.txt b.txt
    git commit -qam Elsewhere && git update-ref refs/heads/main HEAD`);
  ana.edits("a.txt");
  expect(() => as(box, ana).commit({ all: true })).toThrow("would undo commits");
  as(box, ana).commit();
  expect(shown(box, "HEAD:a.txt")).toBe(linesBy({ 2: "ana", 9: "ben" }));
  expect(shown(box, "HEAD:b.txt")).toBe(linesBy({ 9: "ben" }));
});

test("it makes a first commit, and refuses during a merge", () => {
  const box = scene();
  box.sh("rm -rf .git && git init -q");
  const ana = box.start("ana");
  ana.writes("new.txt");
  expect(as(box, ana).commit().paths).toEqual(["new.txt"]);

  box.sh(
    "git switch -qc side && git commit -q --allow-empty -m side && git switch -q main && git merge -q --no-ff --no-commit side",
  );
  ana.writes("other.txt");
  expect(() => as(box, ana).commit()).toThrow("in the middle of `git merge`");
});

test("the commit is signed, and one that cannot be signed changes nothing", () => {
  const box = scene();
  box.sh("git config commit.gpgSign true && git config gpg.program signer");
  const ana = box.start("ana");
  ana.edits("a.txt");
  box.program("signer", "exit 1");
  expect(() => as(box, ana).commit()).toThrow("nothing was committed");
  expect(status(box)).toEqual([" M a.txt"]);

  box.program("signer", "cat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo SIGNATURE");
  as(box, ana).commit();
  expect(box.sh("git cat-file commit HEAD")).toContain("gpgsig SIGNATURE");
});

test.each([
  ["autocrlf", "git config core.autocrlf true"],
  ["text=auto", "echo '* text=auto' > .git/info/attributes"],
])("a file that was committed with CRLF keeps it under %s, whichever command parts it", (_, setting) => {
  const box = scene({ "a.txt": LINES.replaceAll("\n", "\r\n") });
  box.sh(setting);
  const agents = ["ana", "ben", "cy", "dee"].map((name) => box.start(name));
  for (const [index, agent] of agents.entries()) {
    agent.runs({ file: "a.txt", from: `line ${index * 4 + 2}\r`, to: `${agent.name}\r` });
  }
  const [ana, ben, cy] = agents;
  const counts = (command, cwd) => box.sh(`git ${command} --numstat`, { cwd });

  as(box, ana).commit();
  expect(counts("show --format=")).toBe("1\t1\ta.txt");
  box.sh("git add a.txt");
  as(box).undo(ben);
  expect(counts("diff --cached")).toBe("2\t2\ta.txt");
  cy.runs("cotenant worktree move cy");
  expect([counts("diff --cached"), counts("diff --cached", "../repo-cy")]).toEqual(["1\t1\ta.txt", "1\t1\ta.txt"]);
});

test("the diff of a filtered file shows the lines that changed on disk", () => {
  const box = scene({ ".gitattributes": "*.txt filter=rot\n" });
  box.sh("for way in clean smudge; do git config filter.rot.$way 'tr a-z n-za-m'; done");
  box.write("a.txt", LINES);
  box.sh("git add -A && git commit -qm Add");
  const ana = box.start("ana");
  ana.edits("a.txt");

  expect(as(box, ana).commit().files).toMatchObject([{ path: "a.txt", added: 1, removed: 1 }]);
});

test("a submodule goes along only if it has moved, and a path inside it is sent there", () => {
  const box = scene();
  box.sh("git init -q lib && cd lib && echo 1 > l.txt && git add -A && git commit -qm One");
  box.sh("git add lib && git commit -qm 'Add lib' && echo 2 > lib/l.txt");

  expect(() => as(box).commit({ all: true })).toThrow("nothing to commit");
  expect(() => as(box).commit({ paths: ["lib/l.txt"] })).toThrow(`belongs to another tree, ${box.path("lib")}`);
  expect(() => as(box).restore({ paths: ["lib/l.txt"] })).toThrow("belongs to another tree");
  expect(() => as(box).snapshots("lib/l.txt")).toThrow("belongs to another tree");
  box.sh("git -C lib commit -qam Two");
  expect(as(box).commit({ paths: ["lib"] }).files).toMatchObject([{ path: "lib", note: "submodule" }]);
  expect(status(box)).toEqual([]);
});
