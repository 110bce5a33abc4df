import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { expect, test } from "vitest";
import { rebuildViews } from "../../src/features/doctor/repair/rebuild.ts";
import { marksOfCommits, marksOfStash } from "../../src/ownership/commits.ts";
import { Makers } from "../../src/ownership/makers.ts";
import { occasion, snapshotTree } from "../../src/ownership/snapshot.ts";
import { Contents } from "../../src/store/contents.ts";
import { placed, readTimeline } from "../../src/store/timelines.ts";
import { hook } from "../recovery/support.ts";
import { LINES } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";
import { gc, opened, owners, STATE, snapshots, stateHolds, wait } from "./support.ts";

const known = (box) => [...opened(box).sessions.present(), ...opened(box).sessions.archived()].map(({ name }) => name);

test("after a week what nothing needs is gone, and before that all of it stays", () => {
  const box = scene();
  const ana = box.start("ana");
  ana.writes("draft.txt", "a dead end\n");
  ana.runs("git branch side && git switch -q side");
  ana.commits("a.txt");
  ana.runs("rm draft.txt && git switch -q main && git branch -D side");
  ana.runs("./no-such-script");
  ana.end();
  const count = snapshots(box).length;

  wait(box, 6);
  expect(gc(box)).toMatchObject({ snapshots: { expired: 0 }, sessions: 0 });
  expect([snapshots(box).length, known(box), stateHolds(box, "a dead end")]).toEqual([count, ["ana"], true]);

  wait(box, 2);
  expect(gc(box)).toMatchObject({ snapshots: { expired: count }, sessions: 1 });
  expect([snapshots(box), known(box)]).toEqual([[], []]);
  expect([stateHolds(box, "a dead end"), stateHolds(box, "by ana")]).toEqual([false, false]);
  expect(box.sh(`cd ${STATE} && find v2/journal v2/timelines notes packs -type f`)).toBe("");
});

test("uncommitted lines keep their owners, while the versions on the way to them go", () => {
  const box = scene();
  const [ana, ben, cy] = [box.start("ana"), box.start("ben"), box.start("cy")];
  ana.edits("a.txt", 2, "a first try");
  ben.edits("a.txt", 5);
  ana.runs({ file: "a.txt", from: "a first try", to: "line 2 by ana" });
  box.edit("a.txt", 9);
  ben.runs({ file: "a.txt", from: "line 12\n", to: "" });
  ana.edits("b.txt", 2);
  ana.runs("git add b.txt");
  ben.edits("b.txt", 8);
  ana.runs("./no-such-script");
  for (const agent of [ben, cy]) agent.end();
  wait(box, 8);
  ana.edits("a.txt", 18);
  ana.runs("./no-such-script");
  const all = () => [owners(box, "a.txt"), owners(box, "b.txt"), owners(box, "b.txt", "staged")];
  const before = all();

  gc(box);

  expect(before[0]).toContain("removed line 12: ben");
  expect(all()).toEqual(before);
  expect(placed(readTimeline(opened(box).scope.state, ".", "a.txt"))[0].type).toBe("handed");
  expect(stateHolds(box, "a first try")).toBe(false);
  expect(known(box)).toEqual(["ana", "ben"]);
  wait(box, 8);
  gc(box);
  expect(all()).toEqual(before);
  fs.rmSync(box.path(`${STATE}/v2/timelines`), { recursive: true });
  rebuildViews(opened(box).scope, ["v2/timelines"], []);
  expect(all()).toEqual(before);
});

test("old uncommitted work can still be restored when it is lost after a collection", () => {
  const box = scene();
  box.start("ana").writes("notes.txt", "weeks of thought\n");
  wait(box, 8);
  gc(box);
  fs.rmSync(box.path("notes.txt"));

  box.sh("cotenant restore --yes notes.txt");

  expect(box.read("notes.txt")).toBe("weeks of thought\n");
});

test("a stash entry and an unpushed commit still belong to those whose lines they hold", () => {
  const box = scene().addRemote();
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  ana.edits("a.txt");
  ben.runs("COTENANT_OVERRIDE=1 git commit -qam 'All of it'");
  ana.edits("b.txt");
  ben.runs("COTENANT_OVERRIDE=1 git stash -q");
  const makers = () => {
    const { scope, blame } = opened(box);
    const [head, stash] = box.sh("git rev-parse HEAD stash").split("\n");
    const marks = [
      marksOfCommits(blame, new Makers(scope), [head]).get(head),
      marksOfStash(blame, new Makers(scope), stash),
    ];
    return marks.map((each) => [...new Set(each.flatMap(({ by }) => by))]);
  };
  wait(box, 8);

  gc(box);

  expect(makers()).toEqual([
    [ben.id, ana.id],
    [ben.id, ana.id],
  ]);
  box.sh("git push -q && git stash drop -q");
  gc(box);
  expect(box.sh(`cd ${STATE} && find . -name makers.jsonl -o -path './v2/timelines/*' -type f`)).toBe("");
});

test("over the budget the oldest versions go, and every one that is listed as kept restores", () => {
  const box = scene().configure({ snapshots: { maxStoreSize: "300KB" } });
  const ana = box.start("ana");
  const versions = Array.from({ length: 12 }, () => randomBytes(50_000).toString("base64"));
  for (const version of versions) ana.writes("data.txt", version);

  expect(gc(box).excess).toBe(0);

  expect(Number(box.sh(`cat $(find ${STATE}/store.git/objects -type f) | wc -c`))).toBeLessThan(310 * 1024);
  expect(owners(box, "data.txt").at(-1)).toMatch(/: ana$/);
  const listed = snapshots(box, "data.txt").filter(({ skipped }) => skipped.length === 0);
  // Each restore saves too, and would evict what is still to be tried.
  box.configure({});
  const restored = listed.map(({ id }) => {
    box.sh(`cotenant restore --yes --as ana --from ${id} data.txt`);
    return versions.indexOf(box.read("data.txt"));
  });
  expect(restored.length).toBeGreaterThan(1);
  expect(restored).toEqual(restored.map((_, place) => 11 - place));
});

test("uncommitted work that is larger than the budget is spared, and the excess is told", () => {
  const box = scene().configure({ snapshots: { maxStoreSize: "10KB" } });
  const work = randomBytes(50_000).toString("hex");
  box.start("ana").writes("data.txt", work);

  expect(gc(box).excess).toBeGreaterThan(0);
  expect(stateHolds(box, work)).toBe(true);
});

test("a thousand edits of a 50 KB file take under 10 MB once collected, and the first is still there", () => {
  const lines = Array.from({ length: 1000 }, (_, index) => `${index} ${randomBytes(22).toString("hex")}\n`);
  const box = scene({ "big.txt": lines.join("") });
  const ana = box.start("ana");
  for (const [index, line] of lines.entries()) ana.runs({ file: "big.txt", from: line, to: `edit ${index} ${line}` });

  gc(box);

  expect(Number.parseInt(box.sh(`du -sk ${STATE}`), 10)).toBeLessThan(10_000);
  const { scope } = opened(box);
  const first = readTimeline(scope.state, ".", "big.txt").find(({ during }) => during?.length);
  expect(String(new Contents(scope).read(first.version.blob))).toBe(`edit 0 ${lines.join("")}`);
});

test("hundreds of snapshots leave the repository alone, and outlast its gc and a fetch", () => {
  const box = scene().addRemote();
  const gitsOwn = () => box.sh("git for-each-ref; git count-objects -v; git log --all --oneline");
  const before = gitsOwn();
  const ids = Array.from({ length: 200 }, (_, index) => {
    const { scope, tree } = opened(box);
    const why = occasion("a script");
    box.write("a.txt", `${LINES}version ${index}\n`);
    snapshotTree(new Contents(scope), tree, why);
    return why.id;
  });
  expect(gitsOwn()).toBe(before);
  gc(box);

  box.sh("git checkout -q -- . && git gc -q --prune=now && git fetch -q && git fsck --strict");

  box.sh(`cotenant restore --yes --from ${ids[7]} a.txt`);
  expect(box.read("a.txt")).toBe(`${LINES}version 7\n`);
});

test("a killed commit's turn, an unused grant and the note of a crashed session go too", async () => {
  const box = scene();
  const ana = box.start("ana");
  ana.edits("a.txt");
  box.sh("cotenant allow b.txt");
  // The hook's parent is git, and git's is the commit.
  hook(box, "pre-commit", "kill -9 $(ps -o ppid= -p $PPID)");
  box.run("cotenant commit --all -m Killed");
  await ana.crash();
  const left = () =>
    [`${STATE}/committing`, `${STATE}/allowed`, "../home/.local/state/cotenant/sessions"].map(
      (folder) => fs.readdirSync(box.path(folder)).length,
    );
  expect(left()).toEqual([1, 1, 1]);

  wait(box, 8);
  gc(box);
  expect(left()).toEqual([0, 0, 0]);
});
