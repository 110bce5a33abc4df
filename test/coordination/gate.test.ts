import { expect, test } from "vitest";
import { trustSettings } from "../../src/config/load.ts";
import { runGate } from "../../src/coordination/gate.ts";
import { noteActivity } from "../../src/sessions/activity.ts";
import { arrive, leave } from "../../src/sessions/presence.ts";
import { identifyProcess, livenessOf } from "../../src/system/platform/process.ts";
import { sandbox } from "../support/sandbox.ts";
import { agent, bundled, eventually, sessionsIn } from "./cast.ts";

const CHECK = 'pwd >> "$HOME/runs"; if [ -e broken ]; then echo "a.ts:3: type error" >&2; exit 1; fi';

function gated(gate = CHECK, { trusted = true } = {}) {
  const box = sandbox({ ".cotenant.json": JSON.stringify({ gate }) });
  if (trusted) trustSettings(box.runtime(), sessionsIn(box).scope.loaded.untrusted);
  const ana = agent(box, "ana");
  const edits = (root = box.repo, session = ana.session) => {
    box.skew += 10;
    noteActivity(ana.sessions().scope, session.id, root, ["a.ts"]);
    box.skew += 10;
  };
  const runs = () => (box.exists("../home/runs") ? box.read("../home/runs").trim().split("\n") : []);
  return { box, ana, edits, runs, stops: () => runGate(ana.sessions(), ana.session) };
}

test("a failure goes back to the agent, from the tree that it wrote to, until it is mended", () => {
  const { box, edits, stops, runs } = gated();
  box.sh("git worktree add -q ../two && touch ../two/broken");
  edits(box.path("../two"));
  expect(stops().holdTurn).toMatch(/two failed \(exit 1\)\.\n {2}\| a\.ts:3: type error\n/);
  box.sh("rm ../two/broken");
  edits(box.path("../two"));
  expect([stops(), stops()]).toEqual([{}, {}]);
  expect(runs()).toEqual([box.path("../two"), box.path("../two")]);
});

test("it does not run for a session that only read, only inherited, or was excused", () => {
  const { box, ana, edits, stops, runs } = gated();
  box.write("broken", "");
  const helper = arrive(ana.sessions(), { ...ana.who, agentId: "sub" }, box.repo).session;
  edits(box.repo, helper);
  leave(ana.sessions(), helper);
  expect(stops()).toEqual({});

  edits();
  box.sh("cotenant gate exempt", { env: { COTENANT_SESSION: "ana" } });
  expect([stops(), runs()]).toEqual([{}, []]);
  box.sh("cotenant gate exempt ana --revoke");
  expect(stops().holdTurn).toContain("failed");
});

test("it never loops: an agent that changes nothing, or fails three times, is let go and the person is told", () => {
  const { box, edits, stops } = gated();
  box.write("broken", "");
  const outcome = () => Object.entries(stops()).find(([, text]) => text)?.[0];
  edits();
  expect([outcome(), outcome(), outcome()]).toEqual(["holdTurn", "toPerson", undefined]);
  const afterEdits = [1, 2, 3, 4].map(() => edits() ?? outcome());
  expect(afterEdits).toEqual(["holdTurn", "holdTurn", "holdTurn", "toPerson"]);
});

test("a gate that cannot run says so once and holds nobody", async () => {
  const cases = [
    [gated("no-such-program"), /could not run.*not found/],
    [gated(CHECK, { trusted: false }), /waits for `cotenant trust`/],
    [gated({ command: "sleep 600 & echo $! > pid; wait", timeout: "2s" }), /could not run.*did not finish in 2 s/],
  ];
  for (const [{ edits, stops, runs }, message] of cases) {
    edits();
    expect([stops(), stops(), runs()]).toEqual([{ toPerson: expect.stringMatching(message) }, {}, []]);
  }
  const left = identifyProcess(Number(cases[2][0].box.read("pid")));
  await eventually(() => expect(livenessOf(left)).toBe("dead"));
});

test("a run that the client cut off is not taken for a pass", () => {
  const { box, edits, stops } = gated("kill -9 $PPID");
  const hook = `import { runGate } from "./coordination/gate.ts";
    import { processRuntime } from "./system/runtime.ts";
    import { scopeAt } from "./store/repository.ts";
    import { Sessions } from "./sessions/registry.ts";
    const sessions = new Sessions(scopeAt(processRuntime()));
    runGate(sessions, sessions.find("ana"));`;
  edits();
  expect(box.run(`node '${bundled(box, hook)}'; echo $?`).stdout).toBe("137\n");
  expect(stops().toPerson).toMatch(/was cut off.*Nothing was checked/);
});

test("long output keeps both its ends, with no colour and no secret", () => {
  const { edits, stops } = gated("printf '\\033[31mfirst\\033[0m API_KEY=abc\\n'; seq 100000; exit 2");
  edits();
  const lines = stops().holdTurn.split("\n");
  expect([lines[1], lines.at(-2), lines.length]).toEqual(["  | first API_KEY=***", "  | 100000", 43]);
});

test("run by hand it reports, and a pass there counts for the session", () => {
  const { box, edits, stops, runs } = gated();
  box.write("broken", "");
  box.skew = -1000;
  edits();
  const failed = box.run("cotenant gate --json");
  expect([failed.status, JSON.parse(failed.stdout).output]).toEqual([1, ["a.ts:3: type error"]]);
  expect(box.sh("rm broken && cotenant gate")).toBe("The gate passed.");
  expect([stops(), runs().length]).toEqual([{}, 2]);
});
