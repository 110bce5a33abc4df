// Many sessions make random calls at once, while a person saves and commits, and hooks and the watcher are killed. See docs/performance.md.
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { Session } from "../harness/claude-code.mjs";
import { Sandbox } from "../harness/sandbox.mjs";
import { BASE, drawCall, ownFile, SHARED_FILES } from "./calls.mjs";
import { checks } from "./checks.mjs";
import { Hooks } from "./hooks.mjs";
import { Ledger } from "./ledger.mjs";
import { commitInALoop, saveInALoop } from "./person.mjs";

const number = (fallback) => ({ type: "string", default: String(fallback) });
const { values } = parseArgs({
  options: { seed: number(1), seeds: number(1), sessions: number(32), calls: number(200), keep: { type: "boolean" } },
});
const [firstSeed, seeds, sessionCount, callCount] = ["seed", "seeds", "sessions", "calls"].map((name) =>
  Number(values[name]),
);

const WORKTREES = 3;
const KILL_RATE = 0.01;
const CALLS_IN_A_TURN = 10;

function seeded(seed) {
  let state = Math.imul(seed, 0x9e3779b1);
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    const mixed = Math.imul(state ^ (state >>> 15), state | 1);
    const more = mixed ^ (mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61));
    return ((more ^ (more >>> 14)) >>> 0) / 2 ** 32;
  };
}

function setUp(box, seed) {
  const names = Array.from({ length: sessionCount }, (_, index) => `s${index}`);
  const files = [...SHARED_FILES, ...names.map(ownFile)];
  const { repo } = box.init(Object.fromEntries([...files, "person.txt"].map((file) => [file, BASE])));
  const trees = Array.from({ length: WORKTREES }, (_, index) => path.join(box.base, `tree${index}`));
  for (const tree of trees) box.sh(`git worktree add -q ${tree}`);
  box.program("run-tests", "true");
  box.program("tidy", 'git checkout -q HEAD -- "$1"');
  // Half share the checkout, and the rest are spread over the worktrees.
  const sessions = names.map((name, index) => {
    const cwd = index % 2 ? trees[(index >> 1) % WORKTREES] : repo;
    return Object.assign(new Session({ name, id: name, cwd, client: box.client() }), {
      heard: [],
      kills: [],
      discards: [],
    });
  });
  const hooks = new Hooks(box, seeded(-seed), KILL_RATE);
  const ledger = new Ledger(box, [repo, ...trees], files);
  return {
    box,
    seed,
    repo,
    files,
    sessions,
    hooks,
    ledger,
    harmless: [],
    troubles: [],
    personFailures: [],
    commits: 0,
    watchersKilled: 0,
    roots: [repo, ...trees],
  };
}

async function fire({ hooks, ledger, troubles }, session, event, fields, onStart) {
  const reply = await hooks.fire(session, event, fields, onStart);
  if (reply.killed) session.kills.push(ledger.clock);
  if (reply.text) session.heard.push({ at: ledger.clock, text: reply.text });
  if (/cotenant (could not|cannot read)/.test(reply.toPerson)) troubles.push(reply.toPerson);
  return reply;
}

async function play(run, session, random) {
  const { ledger, box } = run;
  await fire(run, session, "SessionStart", { source: "startup" });
  for (let count = 0; count < callCount; count++) {
    if (count % CALLS_IN_A_TURN === 0) await fire(run, session, "UserPromptSubmit", { prompt: "Carry on." });
    const mark = `mark-${session.name}-${count}`;
    const call = drawCall(random, session, run.files, mark);
    // A line whose hook was killed cannot be known as the caller's, and may be the person's.
    const isOthers = (found) => ledger.lines.get(found).owner !== session || !ledger.lines.get(found).seen;
    const wouldHarm = () => ledger.uncommitted(session.cwd, call.reach ?? []).some(isOthers);
    const before = await fire(run, session, "PreToolUse", call.fields, () =>
      Object.assign(call, { judgedAt: ledger.clock, harms: wouldHarm() }),
    );
    if (!call.readOnly && !before.killed && !call.harms && !wouldHarm())
      run.harmless.push({ call, refusal: before.decision ? before.text : undefined });
    if (before.decision) continue;

    // As in the real client, a call whose hook was killed runs unjudged.
    call.unguarded = before.killed;
    // A hook may read a line that was saved after it began, so a warning dates from when it is heard.
    session.warnings = [...(session.warnings ?? []), { at: ledger.clock, text: before.text }].slice(-50);
    call.warnings = session.warnings;
    const { command } = call.fields.tool_input;
    const worked = call.readOnly || (command ? box.run(command, session).status === 0 : session.applyEdit(call.made));
    if (!call.readOnly) ledger.observe(session, call, mark);
    if (call.discards) session.discards.push({ files: call.reach, from: call.judgedAt, to: ledger.clock });
    const after = await fire(run, session, worked ? "PostToolUse" : "PostToolUseFailure", call.fields);
    if (ledger.lines.has(mark)) ledger.lines.get(mark).seen = !before.killed && !after.killed;
  }
}

async function stress(seed) {
  const box = new Sandbox();
  try {
    const run = setUp(box, seed);
    let over = false;
    const person = Promise.all([commitInALoop(run, () => over), saveInALoop(run, seeded(seed + 500), () => over)]);
    await Promise.all(run.sessions.map((session, index) => play(run, session, seeded(seed * 1000 + index))));
    over = true;
    await person;
    run.hooks.killRate = 0;
    // One turn closes the calls that were left open, and the next delivers what that brought to light.
    for (const _ of [1, 2])
      for (const session of run.sessions) await fire(run, session, "UserPromptSubmit", { prompt: "Done?" });
    const results = await checks(run);
    console.log(`seed ${seed}: ${run.hooks.killed} hooks killed; ${results.map(({ summary }) => summary).join("; ")}`);
    for (const failure of results.flatMap(({ failures }) => failures.slice(0, 5))) console.log(`  FAILED ${failure}`);
    const isClean = results.every(({ failures }) => failures.length === 0);
    if (values.keep && !isClean) {
      fs.cpSync(box.base, `${box.base}-kept`, { recursive: true, filter: (file) => !fs.lstatSync(file).isFIFO() });
      console.log(`  kept in ${box.base}-kept`);
    }
    return isClean;
  } finally {
    box.remove();
  }
}

let failed = 0;
for (let seed = firstSeed; seed < firstSeed + seeds; seed++) failed += (await stress(seed)) ? 0 : 1;
console.log(`stress: ${seeds - failed} passed, ${failed} failed`);
process.exitCode = failed === 0 ? 0 : 1;
