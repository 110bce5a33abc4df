// State that release 0.1.0 really wrote, opened by this one.
import fs from "node:fs";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { readReply } from "../harness/claude-code.mjs";
import { quote } from "../harness/sandbox.mjs";
import { builtRelease, hasRelease } from "./support/release.ts";
import { CLI, LINES } from "./support/sandbox.ts";
import { Agent, Scene } from "./support/scene.ts";

const FORMAT_1 = "f3f4edf";
const STATE = ".git/cotenant";
let release = "";

/** Its hooks are those of `cli`, which an upgrade changes. */
class SpawningAgent extends Agent {
  fire(event, fields) {
    const options = { input: this.payload(event, fields), env: this.env };
    return readReply(this.scene.exec([process.execPath, this.cli, "hook", "claude-code"], options).stdout);
  }
}

function startWithRelease(names) {
  const box = new Scene({ cli: release });
  onTestFinished(() => box.remove());
  box.init(Object.fromEntries([..."abcdefg"].map((name) => [`${name}.txt`, LINES])));
  const agents = names.map((name) => {
    const agent = Object.assign(new SpawningAgent(box, { name, cwd: box.repo, client: box.client() }), {
      cli: release,
    });
    agent.fire("SessionStart", { source: "startup" });
    return agent;
  });
  const upgrade = (...restarted) => {
    box.program("cotenant", `exec ${quote(process.execPath)} ${quote(CLI)} "$@"`);
    for (const agent of restarted) agent.cli = CLI;
  };
  return { box, agents, upgrade };
}

/** Every kind of record that format 1 has. */
function aDayOfWork() {
  const started = startWithRelease(["ana", "ben", "cy"]);
  const {
    box,
    agents: [ana, ben, cy],
  } = started;
  ana.commits("g.txt");
  ana.runs("git branch side $(git commit-tree -p HEAD -m Side HEAD^{tree})");
  ana.runs("COTENANT_OVERRIDE=1 git branch -qD side");
  ben.edits("f.txt");
  ben.runs("git stash -q");
  ana.edits("a.txt", 2);
  box.edit("a.txt", 9);
  ben.edits("a.txt", 15);
  ben.runs({ file: "a.txt", from: "line 19\n", to: "" });
  ana.writes("new.txt");
  ben.runs("COTENANT_OVERRIDE=1 mv new.txt moved.txt");
  cy.edits("b.txt");
  cy.runs("git add b.txt && git rm -q --cached e.txt");
  ana.edits("b.txt", 12);
  const script = cy.propose("./generate");
  box.edit("c.txt", 3, "generated");
  ana.edits("c.txt", 18);
  script.report();
  const overlapping = [ana, ben].map((agent, index) =>
    agent.propose({ file: "d.txt", from: `line ${5 + 9 * index}\n`, to: `by ${agent.name}\n` }),
  );
  for (const call of overlapping) call.perform();
  for (const call of overlapping) call.report();
  ben.writes("draft.txt");
  box.program("tidy", "rm draft.txt");
  cy.runs("tidy");
  ana.runs("cotenant claim login");
  cy.asks("git reset --hard");
  return started;
}

const json = (box, command) => JSON.parse(box.sh(`cotenant ${command} --json`));

function owners(box) {
  const label = ({ name, presumed }) => `${presumed ? "~" : ""}${name ?? "?"}`;
  return Object.fromEntries(
    json(box, "status").trees[0].files.map((file) => [file.path, file.owners.map(label).sort().join(" ")]),
  );
}

/** All that a user can ask about the stored state. */
function answers(box) {
  const diffs = ["ana", "ben", "cy"].map((name) =>
    box.sh(`cotenant diff ${name}`).replace(/^Presumed,.*/m, "Presumed"),
  );
  const ids = json(box, "snapshots --limit 100").snapshots.map(({ id }) => id);
  // Format 1 kept every word of a command, so only the paths and the rule of each are compared.
  // It left out of its log a script's change that an edit had gone on from.
  const log = json(box, "log --limit 100")
    .entries.filter(({ summary }) => !summary.startsWith("./generate"))
    .map(({ kind, summary, name }) => `${kind} ${name} ${summary.replace(/^.*(?=: | \([\w-]+\)$)/, "")}`);
  const stash = box.run("cotenant explain --as ana 'git stash drop'").stdout.match(/rule [\w-]+/g);
  return {
    owners: owners(box),
    diffs,
    ids,
    log: log.sort(),
    stash,
    claims: json(box, "status").claims.map(({ name }) => name),
  };
}

describe.skipIf(!hasRelease(FORMAT_1))("format 1", () => {
  beforeAll(() => {
    release = builtRelease(FORMAT_1);
  });

  test("opens whole: owners, the log, claims, every listed version under its id, and dropped refs", () => {
    const { box, agents, upgrade } = aDayOfWork();
    const versionsOf = (file) => json(box, `snapshots ${file}`).snapshots.map(({ id }) => [file, id]);
    const versions = ["a.txt", "c.txt", "d.txt", "draft.txt"].flatMap(versionsOf);
    const plans = () =>
      versions.map(([file, id]) =>
        box.run(`cotenant restore --dry-run --from ${id} ${file}`).stdout.match(/^\s*[+-].*/gm),
      );
    const before = { ...answers(box), plans: plans() };
    expect(before.owners).toMatchObject({
      "a.txt": "? ana ben",
      "c.txt": "ana ~cy",
      "e.txt": "cy",
      "moved.txt": "ana",
    });
    expect([before.claims, before.stash]).toEqual([["login"], ["rule peer-stash"]]);

    upgrade(...agents);
    expect({ ...answers(box), plans: plans() }).toEqual(before);
    box.sh("cotenant gc --forget nothing.txt; git reflog expire --expire-unreachable=now HEAD; git gc -q --prune=now");
    expect(box.exists(`${STATE}/history`)).toBe(false);
    expect({ ...answers(box), plans: plans() }).toEqual(before);

    box.sh("cotenant restore --yes --branch side");
    expect(box.sh("git log -1 --format=%s side")).toBe("Side");
    const [, ben] = agents;
    ben.runs(/`(cotenant restore.*)`/.exec(ben.hears())[1]);
    expect(owners(box)["draft.txt"]).toBe("ben");
    expect(box.run("cotenant doctor").stdout).toContain("are whole");
  });

  test("gives the same answers when the migration is killed again and again, each time a few writes later", () => {
    const { box, upgrade } = aDayOfWork();
    const before = answers(box);
    upgrade();
    box.write(
      "../kill.cjs",
      `const fs = require("node:fs");
      let left = Number(process.env.WRITES);
      for (const name of ["appendFileSync", "renameSync"]) {
        const write = fs[name];
        fs[name] = (...args) => (/v2/.test(args[0]) && left-- === 0 ? process.kill(process.pid, "SIGKILL") : write(...args));
      }`,
    );
    let kills = 0;
    while (
      box.exec([process.execPath, "-r", "../kill.cjs", CLI, "log"], { env: { WRITES: `${1 + kills}` } }).status !== 0
    )
      kills++;
    expect(kills).toBeGreaterThan(4);
    expect(answers(box)).toEqual(before);
  });

  test("takes secrets out of the old files too, also of what a session of that release writes later", () => {
    const { box, agents, upgrade } = startWithRelease(["ana", "ben"]);
    const [ana, ben] = agents;
    ana.prompt("Log in with madeup1");
    ben.writes("draft.txt");
    box.program("tidy", "rm -f draft.txt");
    ana.asks("git commit -am madeup2 && rm $(lookup madeup3)");
    ana.runs("DB_PASS=madeup4 tidy -pmadeup5");
    ana.propose("cotenant slot -- mysql madeup6");
    const found = () => box.run(`grep -rahoE 'madeup[0-9]' ${STATE} | sort -u`).stdout.trim().split("\n");
    expect(found()).toHaveLength(6);
    upgrade(ben);
    expect(box.sh("cotenant log")).toContain("tidy -p…");
    expect(found()).toEqual([""]);
    ana.runs("cat > c.txt <<END\nPASS=madeup7\nEND");
    ben.runs(/`(cotenant restore.*)`/.exec(ben.hears())[1]);
    expect([found(), box.exists("draft.txt"), owners(box)["c.txt"]]).toEqual([[""], true, "ana"]);
  });

  test("gives the same answers when several processes migrate at once", () => {
    const { box, upgrade } = aDayOfWork();
    const before = answers(box);
    upgrade();
    box.sh("for n in 1 2 3 4; do cotenant log >/dev/null & done; wait");
    expect(answers(box)).toEqual(before);
  });

  test("a call that the old release let through is its session's when the new one hears of its end", () => {
    const {
      box,
      agents: [ana, ben],
      upgrade,
    } = startWithRelease(["ana", "ben"]);
    box.edit("a.txt", 9);
    const calls = [ana.propose({ file: "a.txt", from: "line 2\n", to: "two\n" }), ben.propose("echo more >> b.txt")];
    upgrade(ana, ben);
    for (const call of calls) call.finish();
    expect(owners(box)).toEqual({ "a.txt": "? ana", "b.txt": "ben" });
    expect(fs.readdirSync(box.path(`${STATE}/v2/calls`))).toEqual([]);
  });

  test("a session that still runs the old release stays guarded, and its work stays its own", () => {
    const {
      box,
      agents: [old, fresh],
      upgrade,
    } = startWithRelease(["old", "new"]);
    old.edits("a.txt", 2);
    upgrade(fresh);
    fresh.edits("a.txt", 9);
    old.edits("a.txt", 15);
    const edit = old.propose({ file: "b.txt", from: "line 2\n", to: "two\n" });
    edit.perform();
    expect(fresh.asks("git checkout b.txt").rules).toEqual(["discard-peer-work"]);
    edit.report();
    const script = old.propose("./test.sh");
    fresh.edits("c.txt");
    script.report();
    box.sh("cotenant gc");
    old.writes("own.txt");
    expect(owners(box)).toEqual({ "a.txt": "new old", "b.txt": "old", "c.txt": "new", "own.txt": "old" });

    expect(old.asks("git reset --hard").decision).toBe("ask");
    expect(old.runs("git checkout -q b.txt")).toMatchObject({ text: "", toPerson: "" });
    fresh.runs("cotenant commit -m Mine");
    expect(box.sh("git show HEAD:a.txt | grep by")).toBe("line 9 by new");
    expect(owners(box)).toEqual({ "a.txt": "old", "own.txt": "old" });
  });
});
