// A file that the person keeps committing while sessions write in it. Only what is uncommitted needs replaying.
import { expect, test, vi } from "vitest";
import { Blame } from "../../src/ownership/blame.ts";
import { workIn } from "../../src/ownership/lines/weave.ts";
import { MINUTE } from "../../src/system/time.ts";
import { scene } from "../support/scene.ts";
import { as, owners } from "./support.ts";

const ROUNDS = 20;

/** Each round is a line of ana's and two of the person's, in a commit each. The records are a minute old. */
function committedOften() {
  const box = scene();
  box.skew = -MINUTE;
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  for (let round = 0; round < ROUNDS; round++) {
    ana.runs({ file: "a.txt", from: "line 1\n", to: `line 1\nround ${round}\n` });
    box.sh(`git commit -qam Hers; for word in note more; do echo $word ${round} >> a.txt; git commit -qam Mine; done`);
  }
  return { box, ana, ben };
}

test("who wrote the newest lines is found without reading the versions that were committed long ago", () => {
  const { box, ana, ben } = committedOften();
  ana.edits("a.txt", 5);
  box.sh("git add a.txt && git commit -qm Five");
  ben.edits("a.txt", 9);
  // HEAD now has a version that was never on disk.
  box.sh("git show HEAD:a.txt | sed /^note.0$/d > ../part");
  box.sh("git update-index --cacheinfo 100644,$(git hash-object -w ../part),a.txt && git commit -qm Part");
  box.sh("sed -i.old /^note.0$/d a.txt && rm a.txt.old");
  ana.edits("a.txt", 12);

  const { who, tree } = as(box);
  const blame = new Blame(who.scope, who.sessions);
  const read = vi.spyOn(blame.contents, "read");
  const marks = blame.marks({ tree, path: "a.txt", layer: "file" });
  expect(marks.flatMap(({ by }) => by).sort()).toEqual([ana.id, ben.id].sort());
  expect(new Set(read.mock.calls.flat()).size).toBeLessThan(ROUNDS / 2);
});

test("lines whose commits are taken back are their writer's again", () => {
  const { box } = committedOften();
  box.sh("git reset -q HEAD~7");
  expect(owners(box)).toEqual({ "a.txt": ["ana", "person"] });
});

test("against an older commit than HEAD, the lines committed since are still their writer's", () => {
  const { box, ana } = committedOften();
  const { who, tree } = as(box);
  const blame = new Blame(who.scope, who.sessions);
  const subject = { tree, path: "a.txt", layer: "file" };
  const base = { mode: "100644", blob: box.sh("git rev-parse HEAD~7:a.txt") };
  const weave = blame.weaveFor(subject, { ...blame.question(subject), base });
  const hers = workIn(weave).filter(({ mark }) => mark.by.includes(ana.id));
  expect(hers.map(({ index }) => weave[index].text)).toEqual(["round 19\n", "round 18\n"]);
});

test("going back to an old commit's version is the work of whoever did it", () => {
  const { box, ben } = committedOften();
  box.sh("echo last >> a.txt && git commit -qam Last");
  box.skew = MINUTE;
  box.sh("echo unsaved >> a.txt");
  ben.runs("COTENANT_OVERRIDE=1 git restore --source HEAD~4 a.txt");
  expect(owners(box)).toEqual({ "a.txt": ["ben"] });
});

test("a script that ends after many of the person's commits looks into each change without replaying the rest", () => {
  const box = scene();
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  const scripts = [ana.propose("./watch"), ben.propose("./watch")];
  for (let round = 0; round < 2 * ROUNDS; round++) {
    box.sh(`git commit -qam Mine --allow-empty; echo note ${round} >> a.txt`);
    ben.runs("touch b.txt");
  }
  const weaves = vi.spyOn(Blame.prototype, "weaveFor");
  expect(scripts[0].report().text).toBe("");
  expect(weaves.mock.calls.length).toBeLessThan(5);
  weaves.mockRestore();
});
