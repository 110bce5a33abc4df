import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { expect, test } from "vitest";
import { Contents } from "../../src/store/contents.ts";
import { identifyProcess } from "../../src/system/platform/process.ts";
import { LogEditor, readRows } from "../../src/system/state/log-editor.ts";
import { State } from "../../src/system/state/state.ts";
import { sandbox } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";
import { gc, opened, owners, STATE, stateHolds, wait } from "./support.ts";

const numbers = (state) => readRows(state, "log.jsonl").map(({ record }) => record.n);

test("no record is lost when a log is rewritten again and again under a writer", async () => {
  const state = new State(sandbox().repo);
  const script = `for (let n = 0; n < 20000; n++) fs.appendFileSync("log.jsonl", '\\n{"n":' + n + '}\\n{"junk":1}\\n')`;
  const writer = spawn(process.execPath, ["-e", script], { cwd: state.root });
  const editor = new LogEditor(state);
  const dropJunk = () => editor.edit("log.jsonl", (rows) => rows.filter(({ record }) => !record?.junk));
  while (writer.exitCode === null) {
    dropJunk();
    await new Promise(setImmediate);
  }
  editor.settle();
  dropJunk();
  editor.settle();

  expect(numbers(state).sort((a, b) => a - b)).toEqual(Array.from({ length: 20000 }, (_, n) => n));
  expect(fs.readdirSync(state.root)).toEqual(["log.jsonl"]);
});

test("what a slow hook wrote to a replaced log is recovered after the collector was killed", () => {
  const state = new State(sandbox().repo);
  state.append("log.jsonl", { n: 1 }, { n: 2 });
  const slowHook = fs.openSync(state.path("log.jsonl"), "a");
  new LogEditor(state).edit("log.jsonl", (rows) => rows.slice(1));
  fs.writeSync(slowHook, '\n{"n":3}\n');
  fs.closeSync(slowHook);

  new LogEditor(state).settle();

  expect(numbers(state)).toEqual([2, 3]);
});

test("a call that is open across a collection is attributed, even with nothing kept", () => {
  const box = scene().configure({ snapshots: { keep: "0s" } });
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  ben.edits("a.txt", 9);
  const call = ana.propose("sed -i 's/line 2$/line 2 by ana/' a.txt");
  ben.edits("b.txt");
  call.perform();

  gc(box);

  expect(call.report().toPerson).toBe("");
  expect(owners(box, "a.txt").filter((line) => line.startsWith("added"))).toEqual([
    "added line 2 by ana: ana",
    "added line 9 by ben: ben",
  ]);
});

test("an object that no record names yet has an hour, and so has a temporary file", async () => {
  const box = scene();
  const ana = box.start("ana");
  ana.propose("./build.sh");
  await ana.crash();
  new Contents(opened(box).scope).put(Buffer.from("about to be named"));
  box.write(`${STATE}/latest/cut-short.json.0123.tmp`, "{");

  expect(gc(box)).toMatchObject({ temporaryFiles: 0, calls: 0 });
  expect(stateHolds(box, "about to be named")).toBe(true);
  wait(box, 1);
  expect(gc(box)).toMatchObject({ temporaryFiles: 1, calls: 1 });
  expect(stateHolds(box, "about to be named")).toBe(false);
});

test("a second collection stands back while the first lives, and takes over when it has died", async () => {
  const box = scene();
  box.start("ana").edits("a.txt");
  const first = box.client();
  opened(box).scope.state.write("collector/first.json", { process: identifyProcess(first.pid) });

  expect(() => gc(box)).toThrow("another `cotenant gc` is running");
  first.kill("SIGKILL");
  await once(first, "exit");
  expect(gc(box).excess).toBe(0);
});

test("a later release's record stays, with what it names, and a damaged object stops nothing", () => {
  const box = scene();
  box.start("ana").edits("a.txt");
  const { scope } = opened(box);
  const object = box.sh(`find ${STATE}/store.git/objects -type f | head -1`);
  fs.writeFileSync(box.path(object), "rubbish");
  const blob = new Contents(scope).put(Buffer.from("from the future"));
  box.write(`${STATE}/v2/journal/2020-01-01.jsonl`, `{"v":3,"at":1,"type":"new","holds":"${blob}"}\n{"v":1,"at\n`);
  wait(box, 8);

  gc(box);

  expect(box.read(`${STATE}/v2/journal/2020-01-01.jsonl`)).toBe(`{"v":3,"at":1,"type":"new","holds":"${blob}"}\n`);
  expect(stateHolds(box, "from the future")).toBe(true);
});

test("in a workspace, a session that owns work in one repository outlasts a collection in another", () => {
  const box = scene();
  box.write("../.cotenant.json", "{}");
  box.sh("git clone -q . ../other");
  const ana = box.start("ana", "../other");
  ana.edits("a.txt");
  ana.end();
  box.start("ben").end();
  wait(box, 8);

  expect(gc(box).sessions).toBe(1);
  expect(opened(box).sessions.find(ana.id).name).toBe("ana");
});

test("where cotenant has kept nothing, a collection makes nothing", () => {
  const box = scene();

  expect(gc(box).sizeAfter).toBe(0);
  expect(box.exists(STATE)).toBe(false);
});
