// Generated lines are predicted, then really run, in generated worlds. COTENANT_PROPERTY_RUNS sets how many lines, and
// COTENANT_PROPERTY_SEED the first world. A failure names its seed, which is enough to meet that world again.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { predict } from "../../../src/predict/predict.ts";
import { Statuses } from "../../../src/system/git/statuses.ts";
import { sandbox } from "../../support/sandbox.ts";
import { PWSH } from "../../support/shells.ts";
import { disagreements } from "./compare.ts";
import { generateLine } from "./lines.ts";
import { Random } from "./random.ts";
import { factsOf, survey } from "./reality.ts";
import { generateWorld, PROJECT } from "./worlds.ts";

const RUNS = Number(process.env.COTENANT_PROPERTY_RUNS ?? 150);
const SEED = fc.readConfigureGlobal().seed;
const LINES_PER_WORLD = 10;
/** With fixed dates, a seed gives the same commit ids every time. */
const SET_UP_DATES = { GIT_AUTHOR_DATE: "2024-01-01T00:00:00Z", GIT_COMMITTER_DATE: "2024-01-01T00:00:00Z" };

/** Every name, size and time under a folder: a prediction must leave them as they were. */
const fingerprint = (top) =>
  fs.readdirSync(top, { recursive: true }).map((name) => {
    const { size, mtimeMs } = fs.lstatSync(path.join(top, name));
    return name.includes("objects") ? name : `${name} ${size} ${mtimeMs}`;
  });

/** With each shell, its share of the lines. */
const SHELLS = [
  { shell: "bash", argv: ["bash", "-c"], share: 1 },
  { shell: "zsh", argv: ["zsh", "-fc"], share: 1 / 3 },
  { shell: "pwsh", ...PWSH, share: 1 / 5 },
];

function tryLine(box, top, before, commands, { shell, argv, env }) {
  const isPosix = shell !== "pwsh";
  const cwd = path.join(top, "repo");
  // The files that the last two commands write show whether the predicted exit status was right.
  const ends = [
    { operator: "&&", command: "echo > ../passed" },
    { operator: "||", command: "echo > ../failed" },
  ];
  const line = [...commands, ...(isPosix ? ends : [])]
    .map(({ operator, command }) => `${operator} ${command}`)
    .join(" ");
  const runtime = { ...box.runtime(cwd), shell };
  const untouched = fingerprint(top);
  const prediction = predict(
    { kind: "shell", command: line, dialect: isPosix ? "bash" : "powershell" },
    { runtime, statuses: new Statuses(runtime), cwd },
  );
  expect(fingerprint(top), line).toEqual(untouched);

  const facts = new Set();
  let [last, passed] = [before, true];
  for (const { operator, command } of commands) {
    if (operator === (passed ? "||" : "&&")) continue;
    passed = box.exec([...argv, command], { cwd, env }).status === 0;
    const now = survey(top, box.env);
    for (const fact of factsOf(before, last, now)) facts.add(fact);
    last = now;
  }
  if (isPosix) facts.add(passed ? "wrote passed" : "wrote failed");

  const bytesOf = (content) =>
    content?.bytes?.toString() ?? (content ? box.run(`git cat-file blob ${content.blob}`, { cwd }).stdout : "");
  // The model errs on the side of harm from the first step that may not run, or whose outcome it does not work out.
  const firstUnsure = prediction.steps.findIndex(
    ({ command }) => !command.certain || /bisect|checkout -q -m|checkout -q -$/.test(command.source),
  );
  const isSure = (step) => firstUnsure < 0 || prediction.steps.indexOf(step) < firstUnsure;
  // Nor does it tell which clean files a bisect, or the rest of a rebase, checks out.
  const inDoubt =
    /bisect|rebase --(skip|continue)/.test(line) ||
    prediction.effects.some(({ kind, step }) => kind !== "write" && !step.command.certain);
  return disagreements(prediction, facts, { top, before, bytesOf, isSure, inDoubt });
}

test.for(SHELLS)(
  "predicted effects are the real ones in $shell",
  { timeout: 120_000 + RUNS * 3000 },
  async (how, { skip }) => {
    skip(spawnSync(how.shell, ["--version"]).error !== undefined, "it is not installed");
    const box = sandbox();
    const top = path.join(box.base, "world");
    const restore = (saved) => box.sh(`rm -rf world && cp -a ${saved} world`, { cwd: box.base });
    fs.mkdirSync(top);
    box.sh(PROJECT, { cwd: top, env: SET_UP_DATES });
    box.sh("cp -a world project", { cwd: box.base });

    const failures = [];
    for (let seed = SEED; seed < SEED + (RUNS * how.share) / LINES_PER_WORLD; seed++) {
      const random = new Random(seed);
      const { script, steps } = generateWorld(random);
      restore("project");
      const refresh = "for tree in world/repo world/side; do git -C $tree update-index -q --refresh; done; true";
      box.sh(refresh, { cwd: box.base });
      box.run(script, { cwd: path.join(top, "repo"), env: SET_UP_DATES });
      box.sh("rm -rf saved && cp -a world saved", { cwd: box.base });
      const before = survey(top, box.env);
      for (let count = 0; count < LINES_PER_WORLD; count++) {
        const commands = generateLine(random, how.shell);
        restore("saved");
        box.sh(refresh, { cwd: box.base });
        const found = tryLine(box, top, before, commands, how);
        const line = commands.map(({ operator, command }) => `${operator} ${command}`).join(" ");
        if (found.length > 0) failures.push(`seed ${seed}: ${steps.join(" ")}\n  $${line}\n  ${found.join("\n  ")}`);
        await setImmediate();
      }
    }
    expect(failures.length, `\n${failures.join("\n")}\n`).toBe(0);
  },
);
