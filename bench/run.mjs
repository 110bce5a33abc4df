// The hook's cost beside Node's start, one `git status` and cc-safety-net. See docs/performance.md.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { applyEdit, bash, edit, PROJECT, Sealed } from "../scripts/harness.mjs";
import { HOOK, interleave, quantile, residentServer, spawnedHook, start } from "./measure.mjs";
import { crowd, fileName, nextEdit, player, repositoryOf } from "./worlds.mjs";

const { values } = parseArgs({
  options: {
    files: { type: "string", default: "50000" },
    rounds: { type: "string", default: "40" },
    only: { type: "string", default: "spawned,resident,crowd,memory,disk" },
  },
});
const [files, rounds] = [Number(values.files), Number(values.rounds)];
const PEER = [
  process.execPath,
  path.join(PROJECT, "node_modules/cc-safety-net/dist/bin/cc-safety-net.js"),
  "hook",
  "--coding-cli",
];
const READ_ONLY = "git log --oneline -5 && grep -rn 'TODO' src/1 | head";
const sealed = new Sealed();

const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);
const verdict = (value, goal) => (value <= goal ? "holds" : "MISSED");

/** One row for each name: its median and 95th percentile, and its median over the sum of the yardsticks' medians. */
function report(samples, names, yardsticks = [], goal) {
  const median = (name) => quantile(samples.get(name), 0.5);
  const unit = yardsticks.reduce((sum, name) => sum + median(name), 0);
  for (const name of names) {
    const ratio = unit
      ? [
          `${(median(name) / unit).toFixed(2)} × ${yardsticks.join(" + ")}`,
          `${goal}`,
          verdict(median(name) / unit, goal),
        ]
      : ["", "", ""];
    row(name, `${median(name).toFixed(1)} ms`, `${quantile(samples.get(name), 0.95).toFixed(1)} ms`, ...ratio);
  }
}

const sides = (name) => [`${name}, before`, `${name}, after`];

async function timeCall(time, name, session, fields, perform) {
  const [before, after] = sides(name);
  await time(before, () => spawnedHook(sealed, session, "PreToolUse", fields));
  perform?.(fields);
  await time(after, () => spawnedHook(sealed, session, "PostToolUse", fields));
}

const timePeer = (time, session) =>
  time("cc-safety-net", () =>
    start(sealed, PEER, { ...session, input: session.payload("PreToolUse", bash(READ_ONLY)) }),
  );

let big;
function bigRepository() {
  if (big) return big;
  big = repositoryOf(sealed, "big", files);
  const peer = sealed.session("peer", big);
  for (let file = 10; file < 20; file++) player(sealed)(peer, nextEdit(peer, fileName(file)));
  sealed.must("sleep 1 && git status", big);
  return big;
}

async function spawned() {
  const session = sealed.session("spawned", bigRepository());
  const revert = `git checkout -- ${fileName(0)}`;
  const samples = await interleave(rounds, async (time) => {
    await time("node", () => start(sealed, [process.execPath, "-e", "0"], session));
    await time("git status", () => start(sealed, ["git", "--no-optional-locks", "status"], session));
    await timePeer(time, session);
    await timeCall(time, "read-only", session, bash(READ_ONLY));
    await timeCall(time, "edit", session, nextEdit(session, fileName(0)), applyEdit);
    await timeCall(time, "opaque", session, bash("npm test"));
    await timeCall(time, "destructive", session, bash(revert), () => sealed.must(revert, session.cwd));
    await time("refused reset", () =>
      start(sealed, HOOK, { ...session, input: session.payload("PreToolUse", bash("git reset --hard")) }),
    );
  });
  report(samples, ["node", "git status", "cc-safety-net"]);
  report(samples, sides("read-only"), ["node"], 1.35);
  report(samples, sides("read-only"), ["cc-safety-net"], 1);
  report(samples, sides("edit"), ["node"], 2);
  report(samples, [...sides("opaque"), ...sides("destructive"), "refused reset"], ["node", "git status"], 1.5);
}

async function resident() {
  const session = sealed.session("resident", bigRepository());
  const server = await residentServer(sealed, session);
  const call = async (fields, perform) => {
    await server.hook("PreToolUse", fields);
    perform?.(fields);
    await server.hook("PostToolUse", fields);
  };
  const samples = await interleave(rounds, async (time) => {
    await timePeer(time, session);
    await time("resident read-only, both", () => call(bash(READ_ONLY)));
    await time("resident edit, both", () => call(nextEdit(session, fileName(1)), applyEdit));
  });
  report(samples, ["resident read-only, both"], ["cc-safety-net"], 0.1);
  report(samples, ["resident edit, both"], ["cc-safety-net"], 0.5);
}

async function crowded() {
  const sessions = {
    fresh: sealed.session("fresh", repositoryOf(sealed, "fresh", 3000)),
    crowded: crowd(sealed, repositoryOf(sealed, "crowded", 3000), player(sealed)),
  };
  const samples = await interleave(rounds, async (time) => {
    for (const [name, session] of Object.entries(sessions)) {
      await timeCall(time, `${name} read-only`, session, bash(READ_ONLY));
      await timeCall(time, `${name} edit`, session, nextEdit(session, fileName(0)), applyEdit);
    }
  });
  for (const name of [...sides("read-only"), ...sides("edit")])
    report(samples, [`crowded ${name}`], [`fresh ${name}`], 1.25);
}

async function memory() {
  const session = sealed.session("memory", bigRepository());
  const probe = path.join(sealed.base, "peak.cjs");
  sealed.write(
    probe,
    'process.on("exit", () => require("fs").writeSync(2, String(process.resourceUsage().maxRSS / 1024)));',
  );
  const peak = ([node, ...args], input) =>
    quantile(
      [1, 2, 3, 4, 5].map(() =>
        Number(start(sealed, [node, "-r", probe, ...args], { ...session, input: input?.() }).stderr),
      ),
      0.5,
    );
  const bare = peak([process.execPath, "-e", "0"]);
  const calls = {
    "read-only": () => bash(READ_ONLY),
    edit: () => nextEdit(session, fileName(2)),
    destructive: () => bash("git reset --hard"),
  };
  for (const [name, fields] of Object.entries(calls)) {
    const used = peak(HOOK, () => session.payload("PreToolUse", fields()));
    row(
      `memory, ${name}`,
      `${used.toFixed(0)} MB`,
      "",
      `${(used / bare).toFixed(2)} × node`,
      1.5,
      verdict(used / bare, 1.5),
    );
  }

  const talker = sealed.session("talker", repositoryOf(sealed, "small", 100));
  const server = await residentServer(sealed, talker);
  const sizes = [];
  for (let count = 1; count <= 10_000; count++) {
    const fields = count % 5 === 0 ? nextEdit(talker, fileName((count / 5) % 100)) : bash(`${READ_ONLY} -${count}`);
    await server.hook("PreToolUse", fields);
    if (fields.tool_name === "Edit") applyEdit(fields);
    await server.hook("PostToolUse", fields);
    if (count % 250 === 0) sizes.push(Number(sealed.must(`ps -o rss= -p ${server.pid}`)) / 1024);
  }
  const [early, late] = [sizes.slice(10, 20), sizes.slice(30)].map((part) => quantile(part, 0.5));
  row(
    "memory, resident, calls 7,500 to 10,000",
    `${late.toFixed(0)} MB`,
    "",
    `${(late / early).toFixed(2)} × calls 2,500 to 5,000`,
    1.1,
    verdict(late / early, 1.1),
  );
}

function disk() {
  // Random words compress about as source code does.
  const words = () => Array.from({ length: 6 }, () => Math.random().toString(36).slice(2, 9)).join(" ");
  const lines = Array.from({ length: 1050 }, () => `${words()}\n`);
  const session = sealed.session("disk", sealed.repository("disk", [["file.txt", lines.join("")]]));
  const play = player(sealed);
  for (const line of lines.slice(0, 1000))
    play(session, edit(path.join(session.cwd, "file.txt"), line, `${words()}\n`));
  sealed.must("cotenant gc", session.cwd);
  const used = Number.parseInt(sealed.must("du -sk .git/cotenant", session.cwd), 10) / 1024;
  const size = Math.round(fs.statSync(path.join(session.cwd, "file.txt")).size / 1000);
  row(`disk, 1,000 edits of ${size} KB, after gc`, `${used.toFixed(1)} MB`, "", "", "10 MB", verdict(used, 10));
}

try {
  console.log(
    `Node ${process.version}, ${sealed.must("git --version").trim()}, ${os.availableParallelism()} cores, ${files} files, ${rounds} rounds\n`,
  );
  row("work", "median", "95th percentile", "ratio", "goal", "");
  row(...Array(6).fill("---"));
  const parts = { spawned, resident, crowd: crowded, memory, disk };
  for (const name of values.only.split(",")) await parts[name]();
} finally {
  sealed.remove();
}
