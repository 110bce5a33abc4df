// While calls overlap, a small process starts git for the watcher.
import { fork } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { until } from "../../harness/sandbox.mjs";
import { identifyProcess, livenessOf } from "../../src/system/platform/process.ts";
import { runProgram } from "../../src/system/platform/program.ts";
import { PROJECT } from "../support/sandbox.ts";
import { heldGit, listening } from "./support.ts";

const HARMFUL = "git checkout HEAD -- .";
const isStopped = { decision: "deny", rules: ["discard-peer-work"] };

/** Two calls have overlapped, and git's parent is now the starter. */
async function busy() {
  const scene = await listening();
  const { box, ana, ben, hook, watcher } = scene;
  const git = heldGit(box, `echo $PPID >${box.path("../parent")}`);
  const slow = hook(ben, HARMFUL, { env: git.env });
  await git.isHeld();
  const parent = () => Number(box.read("../parent"));
  expect(parent()).toBe(watcher.pid);
  await hook(ana, "ls");
  git.release();
  await slow;
  await until(async () => (await hook(ben, HARMFUL, { env: git.env })) && parent() !== watcher.pid);
  box.sh("rm -r ../held ../released");
  return { ...scene, git, starter: parent() };
}

test("verdicts are the same, and the starter ends with a killed watcher", async () => {
  const { ana, ben, hook, watcher, starter, nodeStarts } = await busy();
  const id = identifyProcess(starter);
  expect(await hook(ben, HARMFUL)).toMatchObject(isStopped);
  expect((await hook(ana, HARMFUL)).decision).toBeUndefined();
  expect([nodeStarts(), livenessOf(id)]).toEqual([0, "alive"]);
  process.kill(watcher.pid, "SIGKILL");
  await until(() => livenessOf(id) === "dead");
});

test("the starter is no session's process, though it has the variables of one", async () => {
  const { ana, ben, hook, starter } = await busy();
  for (const agent of [ana, ben]) expect((await hook(agent, `kill ${starter}`)).text).toBe("");
});

test("if the starter is killed while git runs, the judge asks git itself", async () => {
  const { ben, hook, git, starter, nodeStarts } = await busy();
  const reply = hook(ben, HARMFUL, { env: git.env });
  await git.isHeld();
  process.kill(starter, "SIGKILL");
  expect(await reply).toMatchObject(isStopped);
  expect(nodeStarts()).toBe(0);
  git.release();
});

async function throughStarter(start) {
  const child = fork(`${PROJECT}/dist/starter.js`, { serialization: "advanced", execArgv: [] });
  onTestFinished(() => void child.kill());
  await once(child, "message");
  child.send({ id: 1, start });
  const [{ finished }] = await once(child, "message");
  return finished;
}

const bytes = Buffer.from(Array.from({ length: 300_000 }, (_, index) => index % 256));
const shell = (line, rest) => ({
  file: "/bin/sh",
  args: ["-c", line],
  cwd: "/",
  env: { PATH: process.env.PATH, ODD: "é\n'$x" },
  maxBuffer: 2 ** 30,
  ...rest,
});

test.each([
  ["bytes in and out", shell("cat; pwd", { input: bytes })],
  ["no input", shell("cat")],
  ["input that is not read", shell("exit 0", { input: bytes })],
  ["a failure", shell('echo "$ODD" >&2; exit 3')],
  ["a signal", shell("kill -9 $$")],
  ["the time limit", shell("exec sleep 30", { timeout: 200 })],
  ["output that is still open at the time limit", shell("(while echo; do sleep 0.05; done >&2) &", { timeout: 500 })],
])("%s: it answers as a direct start does", async (_, start) => {
  const outcome = ({ timedOut, status, signal, stdout, stderr }) =>
    timedOut ? "timed out" : { status, signal, stdout: stdout.toString("latin1"), stderr: stderr.toString() };
  expect(outcome(await throughStarter(start))).toEqual(outcome(runProgram(start.file, start.args, start)));
});

test.each([{ file: "/no/such/program" }, { cwd: "/no/such/folder" }, { args: ["\0"] }])(
  "a program that cannot start is left to the thread: %j",
  async (fault) => expect(await throughStarter(shell("true", fault))).toBeUndefined(),
);
