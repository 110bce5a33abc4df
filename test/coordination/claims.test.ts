import fs from "node:fs";
import { expect, test } from "vitest";
import {
  claim,
  claimCovers,
  collectStaleClaims,
  heldClaims,
  refreshClaims,
  release,
  releaseClaimsOf,
} from "../../src/coordination/claims.ts";
import { arrive, leave } from "../../src/sessions/presence.ts";
import { probeAtomicity } from "../../src/system/state/atomicity.ts";
import { sandbox } from "../support/sandbox.ts";
import { agent, eventually, sessionsIn, startCli } from "./cast.ts";

const claims = (who, name, terms) => claim(who.sessions(), who.session, { name, ...terms });
const holders = (box, cwd) => heldClaims(sessionsIn(box, cwd)).map(({ name, holderName }) => `${name}: ${holderName}`);

test("of racers for a dead holder's name one wins, and the others are told who and for what", async () => {
  const box = sandbox({});
  const gone = agent(box, "gone");
  claims(gone, "schema");
  await gone.crash();
  const names = ["r1", "r2", "r3", "r4", "r5", "r6"];
  for (const name of names) agent(box, name);

  const runs = names.map((name) => startCli(box, ["claim", "schema", "--as", name, "--note", `plan of ${name}`]).done);
  const results = await Promise.all(runs);

  expect(results.map(({ status }) => status).sort()).toEqual([0, 1, 1, 1, 1, 1]);
  const winner = names[results.findIndex(({ status }) => status === 0)];
  expect(holders(box)).toEqual([`schema: ${winner}`]);
  for (const { stderr } of results.filter(({ status }) => status === 1)) {
    expect(stderr).toMatch(new RegExp(`"schema" is held by "${winner}".*"plan of ${winner}"`));
  }
  expect(gone.notices()).toEqual([expect.stringContaining('your claim "schema" has lapsed')]);
});

test("the person's claim has no session, is create-only, and lasts until it is released", () => {
  const box = sandbox({});
  const ana = agent(box, "ana");
  expect(claim(sessionsIn(box), undefined, { name: "deploy" }).granted).toBe(true);
  expect(claim(sessionsIn(box), undefined, { name: " deploy " }).granted).toBe(false);
  box.skew = 1e10;
  expect(collectStaleClaims(sessionsIn(box))).toBe(0);
  expect(release(ana.sessions(), ana.session, "deploy")).toMatchObject({ released: false, claim: { name: "deploy" } });
  expect(release(sessionsIn(box), undefined, "deploy").released).toBe(true);
  expect(fs.readdirSync(box.path(".git/cotenant/claims"))).toEqual([]);
});

test("a session adds to its own claim, and is told when somebody forces it free", () => {
  const box = sandbox({});
  const ana = agent(box, "ana");
  claims(ana, "auth", { note: "tokens", paths: ["a.ts"] });
  expect(claims(ana, "auth", { paths: ["b.ts"], branch: "feat/auth" })).toMatchObject({
    granted: true,
    claim: { note: "tokens", paths: ["a.ts", "b.ts"], branch: "feat/auth" },
  });
  expect(release(sessionsIn(box), undefined, "auth").released).toBe(false);
  expect(release(sessionsIn(box), undefined, "auth", { force: true }).released).toBe(true);
  expect(ana.notices()).toEqual([expect.stringContaining("the person released it")]);
});

test("a claim ends with its holder's process, and the resumed session is told once", async () => {
  const box = sandbox({});
  const ana = agent(box, "ana");
  claims(ana, "auth");
  await ana.crash();
  expect(holders(box)).toEqual([]);

  const resumed = agent(box, "ana", { source: "resume" });
  expect(holders(box)).toEqual([]);
  for (let prompt = 0; prompt < 2; prompt++) refreshClaims(resumed.sessions(), resumed.session);
  expect(resumed.notices()).toEqual([expect.stringContaining('your claim "auth" has lapsed')]);
});

test("a claim outlasts idleness, passes to a parent and an heir, and ends with the session", () => {
  const box = sandbox({});
  const ana = agent(box, "ana", { soleSession: true });
  const helper = arrive(ana.sessions(), { ...ana.who, agentId: "sub" }, box.repo).session;
  claim(ana.sessions(), helper, { name: "auth" });
  releaseClaimsOf(ana.sessions(), helper);
  leave(ana.sessions(), helper);
  box.skew = 3_600_000;
  expect(holders(box)).toEqual(["auth: ana"]);

  const heir = arrive(ana.sessions(), { ...ana.who, sessionId: "next", source: "clear" }, box.repo).session;
  expect(heldClaims(sessionsIn(box))[0].holder.id).toBe("next");
  releaseClaimsOf(ana.sessions(), heir);
  expect(holders(box)).toEqual([]);
});

test("gc clears the claims of the dead, and a damaged claim blocks nobody", async () => {
  const box = sandbox({});
  const [ana, ben] = [agent(box, "ana"), agent(box, "ben")];
  claims(ana, "damaged");
  box.sh('for f in .git/cotenant/claims/*/*.json; do echo "{" > "$f"; done');
  claims(ana, "dead");
  const sessions = ben.sessions();
  expect(heldClaims(sessions).map(({ name }) => name)).toEqual(["dead"]);
  expect(sessions.scope.registry.damage.size).toBe(0);
  expect(claims(ben, "damaged").granted).toBe(true);
  await ana.crash();
  expect(collectStaleClaims(sessionsIn(box))).toBe(1);
  expect(holders(box)).toEqual(["damaged: ben"]);
});

test("paths start at the caller's folder and are the same in every tree", () => {
  const box = sandbox({ "src/a.ts": "" });
  box.sh("git worktree add -q ../other");
  const paths = ["api/", "./*.sql", "../app/[id].tsx", box.path("docs"), "../*.lock"];
  const held = claim(sessionsIn(box, "../other/src"), undefined, { name: "../odd/*name", paths }).claim;
  const covered = ["src/api/x/.y", "src/1.sql", "app/[id].tsx", "docs/a.md", "deep/Cargo.lock"];
  expect([...covered, "src/apis", "1.sql", "src/a.ts"].filter((file) => claimCovers(held, file))).toEqual(covered);
});

test("in a workspace a name is shared, and paths and branches stay with their repository", () => {
  const box = sandbox({});
  box.write("../.cotenant.json", "{}");
  box.sh("git init -q ../web");
  claims(agent(box, "ana"), "auth", { paths: ["src"], branch: "fix" });
  claim(sessionsIn(box, ".."), undefined, { name: "ui", paths: ["web/ui/**"] });
  const seen = Object.fromEntries(heldClaims(sessionsIn(box, "../web")).map((held) => [held.name, held]));
  expect([claimCovers(seen.auth, "src/a.ts"), seen.auth.branch]).toEqual([false, undefined]);
  expect(claimCovers(seen.ui, "ui/a.ts")).toBe(true);
});

test.each([
  ["a claim needs a name", { name: "  " }],
  ["at most 200 characters", { name: "x".repeat(201) }],
  ["is outside", { name: "x", paths: ["../elsewhere"] }],
  ["cannot be a branch's name", { name: "x", branch: "two words" }],
  ["no remote called origin", { name: "x", remote: true }],
])("a bad request claims nothing: %s", (message, request) => {
  const box = sandbox({});
  expect(() => claim(sessionsIn(box), undefined, request)).toThrow(message);
  expect(holders(box)).toEqual([]);
});

test("--wait gets the name when its holder is killed, and --timeout gives up", async () => {
  const box = sandbox({});
  const ana = agent(box, "ana");
  claims(ana, "port", { note: "\u001b[2J token=hunter2hunter2" });
  const refused = box.run("cotenant claim port --timeout 0.2s --json");
  expect(refused.status).toBe(1);
  expect(JSON.parse(refused.stdout)).toMatchObject({
    granted: false,
    claim: { holder: "ana", note: "?[2J token=***" },
  });

  const waiter = startCli(box, ["claim", "port", "--wait"]);
  await eventually(() => expect(waiter.output.stderr).toContain('Waiting: "port" is held by "ana"'));
  await ana.crash();
  expect((await waiter.done).status).toBe(0);
  expect(box.sh("cotenant claim")).toContain('"port" is held by the person');
  expect(box.sh("cotenant release port")).toBe('Released "port".');
});

test("the probe races on this file system, leaves nothing, and says when it cannot", () => {
  const box = sandbox();
  expect(probeAtomicity(box.repo)).toMatchObject({ atomic: true, problem: undefined });
  expect(fs.readdirSync(box.repo)).toEqual([]);
  box.write("file", "");
  expect(probeAtomicity(box.path("file"))).toMatchObject({
    atomic: false,
    problem: expect.stringContaining("ENOTDIR"),
  });
});
