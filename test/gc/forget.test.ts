import { expect, test } from "vitest";
import { LINES } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";
import { gc, opened, owners, snapshots, stateHolds } from "./support.ts";

const FILES = { "a.txt": LINES, ".gitignore": ".env\n" };

test("no version of a forgotten file is left: packed or fresh, in a weave, a copy or a command", () => {
  const box = scene(FILES);
  const ana = box.start("ana");
  ana.edits("a.txt");
  ana.writes("keys.txt", "hunter-one\n");
  ana.runs("mv keys.txt .env");
  gc(box);
  ana.runs("echo hunter-two >> .env");
  ana.runs("cp .env backup.txt");
  ana.runs("rm .env backup.txt");
  const running = ana.propose("sed -i 's/line 7$/line 7 by ana/' a.txt");
  expect(stateHolds(box, "hunter")).toBe(true);

  const { forgotten } = gc(box, { forget: [".env"] });

  expect(stateHolds(box, "hunter")).toBe(false);
  expect(forgotten).toMatchObject({ files: [".env"], versions: 2, onDisk: [], inGit: [] });
  expect(forgotten.copies.sort()).toEqual(["backup.txt", "keys.txt"]);
  expect(snapshots(box, ".env").flatMap(({ files }) => files)).toEqual([]);
  expect(running.finish().toPerson).toBe("");
  expect(owners(box, "a.txt").filter((line) => line.startsWith("added"))).toEqual([
    "added line 2 by ana: ana",
    "added line 7 by ana: ana",
  ]);
  const { scope } = opened(box);
  expect([...scope.state.damage]).toEqual([]);
});

test("saved commits that hold it go whole, others stay, and git's own copy is named", () => {
  const box = scene(FILES);
  const ana = box.start("ana");
  for (const [branch, file, text] of [
    ["leak", "conf/secret.txt", "hunter"],
    ["fine", "plain.txt", "harmless"],
  ]) {
    ana.runs(`git switch -qc ${branch}`);
    ana.writes(file, `${text}\n`);
    ana.runs(`git add ${file} && git commit -qm ${branch} && git switch -q main`);
    ana.runs(`git branch -D ${branch}`);
  }

  const { forgotten } = gc(box, { forget: ["conf"] });

  expect([stateHolds(box, "hunter"), stateHolds(box, "harmless")]).toEqual([false, true]);
  expect([forgotten.commits.length, forgotten.inGit.length]).toEqual([1, 1]);
});

test("it is purged from every tree, and a file that is still on disk is named", () => {
  const box = scene(FILES);
  box.sh("git worktree add -q ../side");
  box.start("ana", "../side").writes(".env", "hunter\n");

  const { forgotten } = gc(box, { forget: [".env"] });

  expect(stateHolds(box, "hunter")).toBe(false);
  expect(forgotten.onDisk).toEqual([box.path("../side/.env")]);
});

test("what a repair has set aside goes too, since it may hold a copy", () => {
  const world = scene();
  world.start("one").edits("a.txt");
  world.write(".git/cotenant/damaged/1/journal", "line 2 by one");
  world.sh("cotenant gc");
  expect(world.exists(".git/cotenant/damaged/1")).toBe(true);
  world.run("cotenant gc --forget a.txt");
  expect(world.exists(".git/cotenant/damaged/1")).toBe(false);
});
