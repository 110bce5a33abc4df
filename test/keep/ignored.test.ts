// Ignored content is work, unless a build or an install makes it again.

import fs from "node:fs";
import { expect, test } from "vitest";
import { snapshots } from "../gc/support.ts";
import { all, expectVerdicts } from "../guard/support.ts";
import { LINES } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";
import { addTree, verdicts } from "../worktrees/support.ts";
import { advisedRestore, opaque } from "./support.ts";

const IGNORED = "data/ plans/ results/ node_modules/ .venv/ out/ dist/* *.db *.log *.o app.js server".replaceAll(
  " ",
  "\n",
);

const project = () => scene({ "a.txt": LINES, "app.ts": LINES, ".gitignore": `${IGNORED}\n` });

test("the person is asked before ignored work goes unnamed, however the line gets there", () => {
  const box = project();
  box.write("data/raw/labels.csv", "by hand\n");
  box.write("app.db", Buffer.alloc(2 ** 21));
  const asked = [
    "git clean -fdx",
    "git clean -fdX",
    "git clean -fx -- '*.csv'",
    "rm -rf data",
    "rm -rf data/raw",
    "rm *.db",
  ];
  const withoutRules = ["rm .gitignore && git clean -fd", "git checkout --orphan x && git rm -rf . && git clean -fd"];

  expectVerdicts(box.start("ana"), {
    ...all([...asked, ...withoutRules], "ask discard-unowned-work"),
    ...all(["rm data/raw/labels.csv", "rm app.db"], "warn touch-unowned-work"),
    ...all(["git clean -fd", "git add -A", "git clean -fdx -e labels.csv -e app.db"], "pass"),
  });
});

test("a peer's file in an ignored folder is the peer's", () => {
  const box = project();
  box.start("ana").writes("plans/next.md");

  expectVerdicts(box.start("ben"), {
    ...all(["git clean -fdx", "rm -r plans", "rm plans/next.md"], "deny discard-peer-work"),
    "rm .gitignore && git add -A": "deny take-peer-work",
  });
});

test("what is rebuildable, and a session's own output, go in silence and are not saved", () => {
  const box = project();
  const rebuildable = ["node_modules/x/i.js", "dist/a.js", "dist/css/a.css", "out/a", "run.log", "a.o", "app.js"];
  for (const file of [...rebuildable, "data/__pycache__/x"]) box.write(file, "built\n");
  fs.copyFileSync(fs.realpathSync("/bin/sh"), box.path("server"));
  const ana = box.start("ana");
  ana.runs("mkdir results && echo 1 > results/a.csv");

  expectVerdicts(ana, all(["rm -rf dist node_modules", "rm -rf results", "git clean -fdx"], "pass"));
  expect([...new Set(snapshots(box).flatMap(({ files }) => files))].filter((file) => !/^results/.test(file))).toEqual(
    [],
  );
});

test("ignored work that a program deletes is told of, and comes back", () => {
  const box = project();
  const database = Buffer.alloc(2 ** 21, 7);
  box.write("data/labels.csv", "by hand\n");
  box.write("app.db", database);

  const { text } = box.start("ana").runs(opaque(box, "tidy", "git clean -fdx"));
  box.sh(advisedRestore(text));

  expect([box.read("data/labels.csv"), fs.readFileSync(box.path("app.db")).equals(database)]).toEqual([
    "by hand\n",
    true,
  ]);
});

test("a folder with more files than are followed is still asked about, at any depth", () => {
  const box = project();
  box.sh("mkdir -p data/z/deep && cd data && touch $(seq 1100) z/deep/last.csv");
  const ana = box.start("ana");

  expect(ana.asks("rm -rf data").text).toContain("too large for a snapshot");
  expectVerdicts(ana, { "rm -rf data/z": "ask discard-unowned-work" });
});

test("a repository inside a rebuildable folder counts if it holds the only copy of something", () => {
  const box = project().addRemote();
  const tree = addTree(box, "done");
  box.sh(
    `git merge -q done && git clone -q ../origin.git .venv/src/lib && git clone -q ../origin.git ${tree}/.venv/src/lib`,
  );
  const ana = box.start("ana");
  const judged = () => [ana.asks("rm -rf .venv").decision, verdicts(box).done.split(":")[0]];
  expect(judged()).toEqual([undefined, "retire"]);

  for (const root of [box.repo, tree]) box.write(`${root}/.venv/src/lib/a.txt`, "patched\n");

  expect(judged()).toEqual(["deny", "stay"]);
});

test("worktree run saves what its command built, and names what it drops", () => {
  const box = project();
  const command = "mkdir out node_modules && echo result > out/report.csv && touch node_modules/x";

  const { stderr } = box.run(`cotenant worktree run trial -- sh -c '${command}'`);
  const [line, root] = /cotenant restore (\S+) .*/.exec(stderr);
  box.sh(`${line} --yes`);

  expect(stderr).toContain("Not saved: node_modules/.");
  expect(box.read(`${root}/out/report.csv`)).toBe("result\n");
});

test.each([
  ["lists no untracked files", "git config --global status.showUntrackedFiles no"],
  ["ignores everything", "echo '*' > .git/info/exclude"],
  ["hides nothing", "true"],
])("in a home folder that %s, its hidden files are not saved", (_, hiding) => {
  const box = project();
  const home = box.env.HOME;
  box.sh(`git init -q && git commit -q --allow-empty -m Start && ${hiding}`, { cwd: home });
  for (const file of [".ssh/id_demo", ".netrc", "notes.md"]) box.write(`${home}/${file}`, `in ${file}\n`);
  const ana = box.start("ana", home);

  ana.runs("node -e 0");
  ana.runs("rm notes.md");

  const listed = JSON.parse(box.sh("cotenant snapshots --json", { cwd: home })).snapshots;
  expect([...new Set(listed.flatMap(({ files }) => files))]).toEqual(["notes.md"]);
});
