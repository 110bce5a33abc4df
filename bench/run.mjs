// What a whole call costs, beside cc-safety-net's one hook and beside another build. See docs/performance.md.

import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { CLI, numberedLines, PROJECT, until } from "../harness/sandbox.mjs";
import { Build } from "./build.mjs";
import { compare, interleave, median, quantile, timed } from "./measure.mjs";
import { besideWatcher, watcherAlone } from "./watcher.mjs";
import { heardBy, tokensIn } from "./words.mjs";
import { afterBulk, BULK, crowd, fileName, large, nextEdit, repositoryOf, sharedFile } from "./worlds.mjs";

const SECTIONS = {
  calls,
  spawned,
  tenfold,
  bulk,
  beside,
  scripts,
  shared,
  crowd: crowded,
  memory,
  disk,
  watcher,
  words,
};
const { values } = parseArgs({
  options: {
    files: { type: "string", default: "50000" },
    rounds: { type: "string", default: "40" },
    edits: { type: "string", default: "260" },
    only: { type: "string", default: Object.keys(SECTIONS).join() },
    against: { type: "string" },
  },
});
const [files, rounds, edits] = [values.files, values.rounds, values.edits].map(Number);
const sections = values.only.split(",").map((name) => SECTIONS[name]);
if (!(files >= 20 && rounds >= 1 && edits > 10 && edits <= 700))
  throw new Error("--files takes 20 or more, --rounds 1 or more, and --edits 11 to 700");
if (sections.includes(undefined)) throw new Error(`--only takes some of ${Object.keys(SECTIONS).join()}`);

const PEER = "cc-safety-net";
const PEER_HOOK = [
  process.execPath,
  path.join(PROJECT, `node_modules/${PEER}/dist/bin/${PEER}.js`),
  "hook",
  "--coding-cli",
];
const USER_CONFIG = "../home/.config/cotenant/config.json";
const READ_ONLY = "git log --oneline -5 && grep -rn 'TODO' src/1 | head";

const builds = [CLI, values.against].filter(Boolean).map((cli) => new Build({ cli: path.resolve(cli) }));

const printRow = (...cells) => console.log(`| ${cells.slice(0, values.against ? 6 : 4).join(" | ")} |`);

/** `yardstickOf` names the row, if any, that a row is divided by. */
function report(samples, yardstickOf = () => undefined, unit = "ms") {
  const shown = (value) => `${value.toFixed(value < 20 ? 1 : 0)} ${unit}`;
  for (const [name, [ours, theirs]] of Object.entries(samples)) {
    const yardstick = yardstickOf(name);
    const ratio = yardstick && yardstick !== name ? median(ours) / median(samples[yardstick][0]) : undefined;
    printRow(
      name,
      shown(median(ours)),
      ours.length > 1 ? shown(quantile(ours, 0.95)) : "",
      ratio ? `${ratio.toFixed(2)} × ${yardstick}` : "",
      ...(theirs ? [shown(median(theirs)), comparison(ours, theirs)] : []),
    );
  }
}

function comparison(ours, theirs) {
  const { ratio, low, high } = compare(ours, theirs);
  // With fewer rounds no interval reaches 99%.
  if (ours.length < 8) return ratio.toFixed(2);
  const word = low > 1 ? "WORSE" : high < 1 ? "better" : "within noise";
  return `${ratio.toFixed(2)} (${low.toFixed(2)} to ${high.toFixed(2)}), ${word}`;
}

/** Sets a section up in each build. A row then gets the build and all that `setUp` gave. */
async function measure(setUp, rows, count = rounds) {
  const worlds = [];
  for (const build of builds) worlds.push({ build, ...(await setUp(build)) });
  return interleave(count, worlds, rows);
}

async function inLarge(build, name) {
  build.large ??= await large(build, files);
  return { session: build.session(name, build.large) };
}

function timePeer({ build, session }) {
  return timed(() => build.start(PEER_HOOK, session, session.payload("PreToolUse", session.fieldsOf(READ_ONLY))));
}

/** `way` names one of the build's hooks. */
function callRows(way = "installed") {
  const timeCall =
    (callOf, options) =>
    ({ build, session }) =>
      build.timeCall(session, callOf(), { ...options, hook: build[way] });
  return {
    "read-only": timeCall(() => READ_ONLY),
    "read of a file": timeCall(() => `cat ${fileName(5)}`),
    edit: timeCall(() => nextEdit(0)),
    script: timeCall(() => "npm test"),
    "destructive, passed": timeCall(() => `git checkout -- ${fileName(0)}`, { run: `git checkout -- ${fileName(0)}` }),
    refused: ({ build, session }) => build.timeRefusal(session, "git reset --hard", { hook: build[way] }),
  };
}

/** The same rows under other names, for the session that a world has under `key`. */
const rowsFor = (key, rows) =>
  Object.fromEntries(
    Object.entries(rows).map(([name, row]) => [
      `${name}, ${key}`,
      (world) => row({ ...world, session: world[key] ?? world.session }),
    ]),
  );

async function calls() {
  const samples = await measure((build) => inLarge(build, "caller"), {
    [PEER]: timePeer,
    "node -e 0": ({ build, session }) => timed(() => build.start([process.execPath, "-e", "0"], session)),
    "git status": ({ build, session }) => timed(() => build.start(["git", "--no-optional-locks", "status"], session)),
    ...callRows(),
  });
  report(samples, () => PEER);
}

async function spawned() {
  const rows = { [PEER]: timePeer, ...rowsFor("spawned", callRows("spawned")) };
  report(await measure((build) => inLarge(build, "spawner"), rows), () => PEER);
}

/** The calls in ten times as many files. */
async function tenfold() {
  const [usual, larger] = [`${files} files`, `${files * 10} files`];
  const setUp = async (build) => ({
    [usual]: (await inLarge(build, "usual")).session,
    [larger]: build.session("tenfold", await large(build, files * 10, "tenfold")),
  });
  const samples = await measure(setUp, { ...rowsFor(usual, callRows()), ...rowsFor(larger, callRows()) });
  report(samples, (name) => name.replace(larger, usual));
}

async function bulk() {
  const { "read-only": read, edit, script, "destructive, passed": destructive } = callRows();
  const line = ({ build, session }) =>
    timed(() => build.start([process.execPath, build.cli, "status", "--line"], session));
  const rows = {
    "read-only": read,
    edit,
    script,
    destructive,
    "spawned script": callRows("spawned").script,
    "status --line": line,
  };
  const setUp = async (build) => {
    const world = {};
    for (const [name, work] of Object.entries(BULK)) world[name] = await afterBulk(build, name, work);
    return world;
  };
  const samples = await measure(setUp, Object.assign({}, ...Object.keys(BULK).map((name) => rowsFor(name, rows))));
  report(samples, (name) => name.replace(/, .*/, ", usual"));
}

/** What a verdict that waits for a slow git costs another session. */
async function beside() {
  const [build] = builds;
  const { session } = await inLarge(build, "quick");
  const slow = build.session("slow", build.large);
  const folder = build.path("../slow");
  build.write("../slow/git", `#!/bin/sh\n: >${folder}/started\nsleep 0.5\nPATH=\${PATH#*:} exec git "$@"\n`);
  fs.chmodSync(`${folder}/git`, 0o755);
  const env = { ...build.env, ...slow.env, PATH: `${folder}:${build.env.PATH}` };
  const besideSlow = async () => {
    fs.rmSync(`${folder}/started`, { force: true });
    const hook = spawn(build.installed[0], build.installed.slice(1), {
      cwd: slow.cwd,
      env,
      stdio: ["pipe", "ignore", "inherit"],
    });
    const ended = once(hook, "exit");
    hook.stdin.end(slow.payload("PreToolUse", slow.fieldsOf("git push origin main")));
    await until(() => fs.existsSync(`${folder}/started`));
    const time = await build.timeCall(session, "npm test");
    await ended;
    return time;
  };
  const rows = {
    "script, alone": () => build.timeCall(session, "npm test"),
    "script, beside a slow verdict": besideSlow,
  };
  report(await interleave(Math.min(rounds, 10), [build], rows), () => "script, alone");
}

/** The same commands are refused, or let through, typed out and through each kind of script. */
async function scripts() {
  const lines = { refused: "echo wiping && git checkout -- .", passed: "rm -rf dist && tsc --noEmit && vitest run" };
  const each = (format) => Object.entries(lines).map(format);
  const setUp = async (build) => {
    const root = build.repository("scripts", [
      [fileName(0), numberedLines(200)],
      ["package.json", JSON.stringify({ scripts: lines })],
      ["Makefile", each(([name, line]) => `${name}:\n\t${line}\n`).join("")],
      ["Taskfile.yml", `version: "3"\ntasks:\n${each(([name, line]) => `  ${name}: ${line}\n`).join("")}`],
      ["mise.toml", `[tasks]\n${each(([name, line]) => `${name} = "${line}"\n`).join("")}`],
      ...each(([name, line]) => [`${name}.sh`, line]),
    ]);
    await build.play(build.session("scripts-peer", root), nextEdit(0));
    return { session: build.session("scripts", root) };
  };
  const rows = each(([name, line]) =>
    Object.entries({
      "typed out": line,
      sh: `sh ${name}.sh`,
      npm: `npm run ${name}`,
      make: `make ${name}`,
      mise: `mise run ${name}`,
      task: `task ${name}`,
    }).map(([way, call]) => [
      `${name}, ${way}`,
      ({ build, session }) => (name === "refused" ? build.timeRefusal(session, call) : build.timeCall(session, call)),
    ]),
  );
  // Another build may not read scripts at all.
  const samples = await interleave(
    rounds,
    [{ build: builds[0], ...(await setUp(builds[0])) }],
    Object.fromEntries(rows.flat()),
  );
  report(samples, (name) => name.replace(/,.*/, ", typed out"));
}

async function shared() {
  const rowsAfter = (count) => ({
    [`shared file after ${count} edits, refused`]: ({ build, [count]: { session, rewind } }) => {
      rewind();
      return build.timeRefusal(session, "git add big.txt");
    },
    [`shared file after ${count} edits, edit`]: ({ build, [count]: { session, edit, rewind } }) => {
      rewind();
      return build.timeCall(session, edit);
    },
  });
  const setUp = async (build) => {
    // A slow build is to be measured, and not cut short by its deadline.
    // Each rewind would end the watcher, and charge the next call with starting one.
    const hasWatcher = fs.existsSync(path.join(build.cli, "../watcher.js"));
    build.write(USER_CONFIG, JSON.stringify({ deadline: "1m", watch: hasWatcher ? false : undefined }));
    return { 10: await sharedFile(build, 10), [edits]: await sharedFile(build, edits) };
  };
  report(await measure(setUp, { ...rowsAfter(10), ...rowsAfter(edits) }), (name) => name.replace(/\d+/, "10"));
  for (const build of builds) fs.rmSync(build.path(USER_CONFIG));
}

async function crowded() {
  const rowsOf = (name) => ({
    [`${name}, read-only`]: ({ build, [name]: session }) => build.timeCall(session, READ_ONLY),
    [`${name}, edit`]: ({ build, [name]: session }) => build.timeCall(session, nextEdit(0)),
  });
  const setUp = async (build) => ({
    fresh: build.session("fresh", repositoryOf(build, "fresh", 3000)),
    crowded: await crowd(build),
  });
  report(await measure(setUp, { ...rowsOf("fresh"), ...rowsOf("crowded") }), (name) =>
    name.replace("crowded", "fresh"),
  );
}

async function memory() {
  const setUp = (build) => {
    build.write(
      "../peak.cjs",
      'process.on("exit", () => require("fs").writeSync(2, `${process.resourceUsage().maxRSS}`));',
    );
    return inLarge(build, "memory");
  };
  const peak = ({ build, session }, [node, ...args], input) =>
    Number(build.start([node, "-r", build.path("../peak.cjs"), ...args], session, input).stderr) / 1024;
  const peakOf = (callOf) => (world) =>
    peak(world, world.build.spawned, world.session.payload("PreToolUse", world.session.fieldsOf(callOf())));
  const rows = {
    "memory, node -e 0": (world) => peak(world, [process.execPath, "-e", "0"]),
    "memory, read-only": peakOf(() => READ_ONLY),
    "memory, edit": peakOf(() => nextEdit(2)),
    "memory, refused": peakOf(() => "git reset --hard"),
  };
  report(await measure(setUp, rows, 5), () => "memory, node -e 0", "MB");

  const all = await residentSizes(builds[0]);
  const quarter = (number) => [[median(all.slice(number * 10 - 10, number * 10))]];
  const [early, late] = ["2,500 to 5,000", "7,500 to 10,000"].map((range) => `memory, resident, calls ${range}`);
  report({ [early]: quarter(2), [late]: quarter(4) }, () => early, "MB");
}

/** The watcher's memory at every 250th of 10,000 calls. */
async function residentSizes(build) {
  const session = build.session("talker", repositoryOf(build, "small", 100));
  const sizes = [];
  for (let count = 1; count <= 10_000; count++) {
    await build.timeCall(session, count % 5 === 0 ? nextEdit((count / 5) % 100) : `${READ_ONLY} -${count}`);
    if (count % 250 === 0) sizes.push(Number(build.sh(`ps -o rss= -p ${build.readyWatcher(session.cwd).pid}`)) / 1024);
  }
  return sizes;
}

async function disk() {
  // Six random words to a line, which compress about as source code does.
  const word = (seed) => createHash("sha1").update(seed).digest().readUIntBE(0, 6).toString(36).slice(-7);
  const line = (seed) => `${[1, 2, 3, 4, 5, 6].map((index) => word(`${seed} ${index}`)).join(" ")}\n`;
  const text = Array.from({ length: 1050 }, (_, index) => line(index)).join("");
  const sizes = [];
  for (const build of builds) {
    const session = build.session("disk", build.repository("disk", [["file.txt", text]]));
    for (let index = 0; index < 1000; index++)
      await build.play(session, { file: "file.txt", from: line(index), to: line(`new ${index}`) });
    const { cwd } = session;
    sizes.push([Number.parseInt(build.sh("cotenant gc >&2 && du -sk .git/cotenant", { cwd }), 10) / 1024]);
  }
  report({ "disk, 1,000 edits of 50 KB, after gc": sizes }, undefined, "MB");
}

async function watcher() {
  const [build] = builds;
  const { ms, MB } = await watcherAlone(build, (await inLarge(build, "watcher")).session);
  report(ms);
  report(MB, (name) => name.includes("75,000") && "watcher, events 25,000 to 50,000", "MB");
  report(await besideWatcher(build, files, rounds), (name) => name.replace(" watched", " unwatched"));
}

function words() {
  const row = (...names) => builds.map((build) => [tokensIn(heardBy(build, names))]);
  report(
    { "heard in 100 calls, alone": row("ana"), "heard in 100 calls, by three": row("ben", "cy", "dee") },
    undefined,
    "tokens",
  );
}

try {
  const git = builds[0].sh("git --version");
  console.log(
    `Node ${process.version}, ${git}, ${os.availableParallelism()} cores, ${files} files, ${rounds} rounds\n`,
  );
  printRow("work", "median", "95th percentile", "ratio", "the other build", "this build ÷ the other");
  printRow(...Array(6).fill("---"));
  for (const section of sections) await section();
} finally {
  for (const build of builds) build.remove();
}
