// Room goes by worth.
import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { backupOf, gc, STATE, snapshots } from "../gc/support.ts";
import { scene } from "../support/scene.ts";
import { advisedRestore, opaque, storedIn } from "./support.ts";

const KB = 1024;

test("a program's bulk gives way to a loss and to the person's file, with no collection, and is never packed", () => {
  const box = scene().configure({ snapshots: { maxStoreSize: "1MB" } });
  const ana = box.start("ana");
  const drawing = randomBytes(100 * KB).toString("hex");
  ana.runs("node -e 0");
  box.edit("a.txt", 2);
  box.write("drawing.svg", drawing);
  ana.runs("node -e 0");
  box.write("drawing.svg", "replaced\n");
  const { text } = ana.runs(opaque(box, "reset", "git reset -q --hard"));
  opaque(box, "train", "head -c 250000 /dev/urandom > weights.bin");

  for (let run = 0; run < 6; run++) {
    ana.runs("train");
    expect(Math.max(storedIn(box, STATE), storedIn(box, backupOf(box)))).toBeLessThan(1024 * KB);
  }
  gc(box);
  box.sh(`${advisedRestore(text)} && cotenant restore --yes drawing.svg`);

  expect([box.read("a.txt").includes("by the person"), box.read("drawing.svg") === drawing]).toEqual([true, true]);
  expect(snapshots(box, "weights.bin").map(({ files }) => files.length)).toEqual([1, 1, 1, 0, 0, 0]);
  expect(storedIn(box, `${STATE}/store.git/objects/pack`)).toBeLessThan(200 * KB);
});

test("a loss outlasts the small versions that were merely replaced after it", () => {
  const box = scene().configure({ snapshots: { maxStoreSize: "100KB" } });
  const ana = box.start("ana");
  ana.runs("node -e 0");
  box.edit("a.txt", 2);
  const { text } = ana.runs(opaque(box, "reset", "git reset -q --hard"));
  for (let count = 0; count < 20; count++) ana.writes("draft.txt", randomBytes(8 * KB).toString("hex"));

  expect(gc(box)).toMatchObject({ excess: 0 });
  box.sh(advisedRestore(text));

  expect(box.read("a.txt")).toContain("by the person");
  expect(snapshots(box, "draft.txt").length).toBeLessThan(20);
});

test.each([["node -e 0"], ["COTENANT_OVERRIDE=1 git clean -fdq"]])(
  "before `%s`, the caps cut off a program's files and not the person's",
  (call) => {
    const box = scene().configure({ snapshots: { maxFiles: 50, maxStoreSize: "1MB" } });
    box.sh("mkdir -p build src/gen && cd build && touch $(seq 60) && cd ../src/gen && touch $(seq 60)");
    for (const name of ["a", "b", "c", "d"]) box.write(`${name}.bin`, randomBytes(300 * KB));
    for (const file of ["todo.md", "src/new.ts"]) box.write(file, "by hand\n");

    box.start("ana").runs(call);

    const [{ files }] = snapshots(box);
    expect(files.filter((file) => !/^(src\/gen\/|\.cotenant)/.test(file))).toEqual(["todo.md", "src/new.ts"]);
  },
);

test("the bulk in one snapshot takes half of the store at most, the smallest first", () => {
  const box = scene().configure({ snapshots: { maxStoreSize: "1MB" } });
  for (const size of [400, 200, 300]) box.write(`${size}.bin`, randomBytes(size * KB));

  box.start("ana").runs("node -e 0");

  expect(snapshots(box)[0]).toMatchObject({
    files: ["200.bin", "300.bin", ".cotenant.json"],
    skipped: [{ path: "400.bin", why: "no room" }],
  });
});
