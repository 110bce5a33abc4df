import { expect, test } from "vitest";
import { planSlot } from "../../src/features/slots/plan.ts";
import { identifyProcess, livenessOf } from "../../src/system/platform/process.ts";
import { sandbox } from "../support/sandbox.ts";
import { eventually, startCli } from "./cast.ts";

const slot = (box, size, script) => startCli(box, ["slot", "--size", String(size), "--", "sh", "-c", script]);
const until = (file) => `until [ -e ${file} ]; do sleep 0.05; done`;
const waits = ({ output }) => eventually(() => expect(output.stderr).toContain("waiting for a slot"));
const appears = (box, file) => eventually(() => expect(box.exists(file)).toBe(true));

test("racers outside any repository share the slots, and no slot has two at once", async () => {
  const box = sandbox();
  const script = `mkdir "$COTENANT_SLOT_DIR/busy" && echo $COTENANT_SLOT >> ran && ${until("go")} && rmdir "$COTENANT_SLOT_DIR/busy"`;
  const runs = Array.from({ length: 5 }, () => slot(box, 2, script));
  await eventually(() => {
    const { jobs } = JSON.parse(box.sh("cotenant slot --list --json"));
    expect(jobs.map((job) => job.slot)).toEqual([1, 2, null, null, null]);
    expect(box.sh("sort ran")).toBe("1\n2");
  });
  box.write("go", "");
  expect((await Promise.all(runs.map(({ done }) => done))).map(({ status }) => status)).toEqual([0, 0, 0, 0, 0]);
});

test("first come is first served, past a waiter that was killed", async () => {
  const box = sandbox();
  slot(box, 1, `touch running; ${until("go")}`);
  await appears(box, "running");
  const waiters = [];
  for (const name of ["a", "killed", "b", "c"]) {
    waiters.push(slot(box, 1, `echo ${name} >> order`));
    await waits(waiters.at(-1));
  }
  expect(waiters[3].output.stderr).toMatch(/3 ahead.*Running: "sh -c 'touch /);
  await waiters[1].killAll();
  box.write("go", "");
  await Promise.all(waiters.map(({ done }) => done));
  expect(box.read("order")).toBe("a\nb\nc\n");
});

test("after kill -9 the slot is free, and the command that outlived it is ended first", async () => {
  const box = sandbox();
  const first = slot(box, 1, "sleep 600 & echo $! > pid.tmp; mv pid.tmp pid; wait");
  await appears(box, "pid");
  const build = identifyProcess(Number(box.read("pid")));
  const next = slot(box, 1, "echo mine");
  await waits(next);
  first.child.kill("SIGKILL");
  expect(await next.done).toMatchObject({ status: 0, stdout: "mine\n" });
  expect(livenessOf(build)).toBe("dead");
});

test("input, exit status and signals pass through, and a slot inside a slot does not wait for itself", async () => {
  const box = sandbox();
  const nested = "cotenant slot --size 1 -- cotenant slot --size 1 sh -c 'cat; exit 7'";
  expect(box.run(nested, { input: "typed" })).toEqual({ status: 7, stdout: "typed", stderr: "" });
  expect(box.run("cotenant slot -- no-such-program")).toMatchObject({ status: 127 });
  expect((await slot(box, 1, "kill -TERM $$").done).signal).toBe("SIGTERM");

  const trapping = slot(box, 1, `trap 'exit 3' TERM; touch running; ${until("never")}`);
  await appears(box, "running");
  trapping.child.kill("SIGTERM");
  expect((await trapping.done).status).toBe(3);
});

test("a slot keeps its tree's cache, copies outputs back, and never hands them to another tree", () => {
  const box = sandbox({ "a.txt": "" });
  box.sh("git worktree add -q ../two && git worktree add -q ../three");
  const pool = { size: 2, env: { TARGET: "target" }, outputs: ["target/*.bin"] };
  box.write("../home/.config/cotenant/config.json", JSON.stringify({ slots: { default: pool } }));
  box.program(
    "build",
    'echo "$COTENANT_SLOT ${COTENANT_SLOT_TREE_CHANGED:-same}" $(ls "$TARGET"); cd "$TARGET"; eval "$DO"',
  );
  const build = (args, DO) => box.run(`cotenant slot ${args}`, { env: { DO } });

  expect(build("build", "echo one > one.bin; chmod +x one.bin; touch cache").stdout).toBe("1 same\n");
  expect(build("build -C ../two", "echo two > two.bin").stdout).toBe("2 same\n");
  expect(build("--tree ../two build", "echo broken > two.bin; false").stdout).toBe("2 same two.bin\n");
  expect(build("build --manifest-path ../three/Cargo.toml", "true")).toMatchObject({
    stdout: "1 1 cache\n",
    stderr: expect.stringContaining("left no"),
  });
  expect(box.sh("test -x target/one.bin && ls target && cat ../two/target/*")).toBe("one.bin\ntwo");
  expect(box.exists("../three/target")).toBe(false);
});

test("the tree is the one that the command names", () => {
  const box = sandbox({ "crate/Cargo.toml": "" });
  box.sh("git worktree add -q ../two");
  const treeFor = (line) => planSlot(box.runtime(), { command: line.split(" ") }).tree;
  const elsewhere = [
    "make -C../two/crate",
    "git -C .. -C two log",
    "cargo test --manifest-path=../two/crate/Cargo.toml",
  ];
  const here = ["make", "rustc -C opt-level=3", "cargo run -- -C ../two", "make -C"];
  expect(elsewhere.map(treeFor)).toEqual(elsewhere.map(() => box.path("../two")));
  expect(here.map(treeFor)).toEqual(here.map(() => box.repo));
  expect(() => planSlot(box.runtime(), { command: ["make"], pool: "../x" })).toThrow("cannot be a pool's name");
  expect(() => planSlot(box.runtime(), { command: ["make"], tree: "nowhere" })).toThrow("is not a folder");
});
