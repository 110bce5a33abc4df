import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { capture } from "../../src/store/capture.ts";
import { Contents } from "../../src/store/contents.ts";
import { Statuses } from "../../src/system/git/statuses.ts";
import { withDeadline } from "../../src/system/runtime.ts";
import { CLI, LINES } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";
import { as, linesBy } from "./support.ts";

const stored = (box) => box.sh("find .git/cotenant/store.git/objects -type f").split("\n");

test("a snapshot under a git hook's variables holds the right tree, and leaves their index alone", () => {
  const box = scene();
  box.sh("git init -q ../other && cp .git/index ../lent");
  const env = { GIT_DIR: box.path("../other/.git"), GIT_INDEX_FILE: box.path("../lent") };
  const fingerprint = () => box.sh("cksum ../lent .git/index && find ../other .git/objects -type f | sort");
  box.edit("a.txt", 2);
  const before = fingerprint();
  box.start("ana", box.repo, env).runs("./script");
  expect(fingerprint()).toBe(before);
  box.write("a.txt", "lost\n");
  as(box, undefined, env).restore({ paths: ["a.txt"] });
  expect(box.read("a.txt")).toBe(linesBy({ 2: "the person" }));
});

test("a submodule, a repository with no commit and an unreadable file are reported, and the rest is saved", () => {
  const box = scene();
  box.sh(`git clone -q . ../lib && git -c protocol.file.allow=always submodule -q add ../lib lib && git commit -qm lib
    echo x >> lib/a.txt && git init -q nested && echo x > nested/file && echo x > secret && chmod 0 secret`);
  box.edit("a.txt", 2);
  box.start("ana").runs("./script");
  const [{ files, skipped }] = as(box)
    .snapshots()
    .filter(({ trees }) => trees.includes(box.repo));
  // Root can read any file.
  const unreadable = process.getuid() === 0 ? [] : ["secret"];
  expect(files).toContain("a.txt");
  expect(skipped.map((file) => file.path).sort()).toEqual(["lib", "nested", ...unreadable]);
  expect(box.sh("cotenant snapshots")).toContain("nested (a tree of its own)");
});

test("among 30,000 files a snapshot reads and stores only the one that changed", () => {
  const box = scene();
  box.sh(`blob=$(git rev-parse HEAD:a.txt)
    seq 30000 | sed "s|.*|100644 $blob\\tmany/&|" | git update-index --index-info && git commit -qm many && git checkout -q .`);
  box.edit("a.txt", 2);
  const ana = box.start("ana");
  const reads = vi.spyOn(fs, "readFileSync");
  for (let call = 0; call < 5; call++) ana.runs("./script");
  const read = reads.mock.calls.map(([file]) => String(file));
  reads.mockRestore();
  expect(read).toContain(box.path("a.txt"));
  expect(read.filter((file) => file.includes(`${path.sep}many${path.sep}`))).toEqual([]);
  expect(stored(box).length).toBeLessThanOrEqual(3);
  expect(
    as(box)
      .snapshots()
      .map(({ files }) => files),
  ).toEqual(Array(5).fill(["a.txt"]));
});

test("a huge file is reported as skipped, a filtered one is saved as it is, and killed snapshots harm nothing", async () => {
  const box = scene({ ".gitattributes": "*.psd filter=big\n", "a.txt": LINES });
  box.sh(
    "git config filter.big.clean cksum && echo first > art.psd && git add -A && git commit -qm art && echo second > art.psd",
  );
  box.write("huge.iso", "");
  fs.truncateSync(box.path("huge.iso"), 3 * 1024 ** 3);
  const ana = box.start("ana");
  for (const delay of [40, 70, 100, 130, 160, 200]) {
    box.write(`new-${delay}.txt`, LINES.repeat(delay * 50));
    const hook = spawn(process.execPath, [CLI, "hook", "claude-code"], { env: { ...box.env, ...ana.env } });
    const ended = once(hook, "exit");
    hook.stdin.end(
      ana.payload("PreToolUse", { tool_name: "Bash", tool_input: { command: "./script" }, tool_use_id: `${delay}` }),
    );
    await setTimeout(delay);
    hook.kill("SIGKILL");
    await ended;
  }
  ana.prompt();
  expect(ana.runs("COTENANT_OVERRIDE=1 rm huge.iso art.psd").text).toMatch(/no snapshot of .*huge.iso/);

  const { status, stderr } = box.run("cotenant restore --yes huge.iso art.psd");
  expect([status, stderr]).toEqual([
    1,
    expect.stringContaining("huge.iso cannot be restored, since it was skipped: over the size cap"),
  ]);
  expect(box.read("art.psd")).toBe("second\n");
  expect(Number.parseInt(box.sh("du -sk .git"), 10)).toBeLessThan(10_000);
  expect(box.sh("find .git -name '*.lock'")).toBe("");
});

test("when time is nearly up, the first small files are still saved, and the rest are listed as skipped", () => {
  const box = scene();
  box.edit("a.txt", 2);
  box.write("b.txt", "large\n".repeat(50_000));
  for (let count = 0; count < 100; count++) box.write(`made/${String(count).padStart(2, "0")}.txt`, `${count}\n`);
  const { who, tree } = as(box);
  const status = new Statuses(who.scope.runtime).of(tree);
  const runtime = withDeadline(who.scope.runtime, 1400);
  const { files } = capture(new Contents({ ...who.scope, runtime }), {
    tree,
    status,
    first: [],
    names: [...status.dirty.keys()],
    gaps: [],
  });
  expect([...files].flatMap(([name, { skipped }]) => (skipped ? `${name}: ${skipped}` : []))).toEqual([
    "b.txt: time ran out",
    "made/99.txt: time ran out",
  ]);
});
