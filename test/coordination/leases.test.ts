import { once } from "node:events";
import net from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { claim, claimCovers, heldClaims, refreshClaims, release, remoteLeases } from "../../src/coordination/claims.ts";
import { hasKeeper, updateLeases } from "../../src/coordination/leases/keeper.ts";
import { Sessions } from "../../src/sessions/registry.ts";
import { scopeAt } from "../../src/store/repository.ts";
import { MINUTE } from "../../src/system/time.ts";
import { CLI, sandbox } from "../support/sandbox.ts";
import { agent, eventually, sessionsIn, start, startCli } from "./cast.ts";

async function freePort() {
  const server = net.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** A clone for each name, with an agent in it, around one `git daemon`. */
async function machines(...names) {
  const box = sandbox({ "a.txt": "content\n" }).addRemote();
  const port = await freePort();
  const url = `git://127.0.0.1:${port}/origin.git`;
  const serve = async () => {
    const where = ["--listen=127.0.0.1", `--port=${port}`, "--reuseaddr", `--base-path=${box.base}`];
    const daemon = start(box, ["git", "daemon", "--verbose", ...where, "--export-all", "--enable=receive-pack"]);
    await eventually(() => expect(daemon.output.stderr).toContain("Ready to rumble"));
    return daemon;
  };
  const daemon = await serve();
  const agents = names.map((name) => {
    const cwd = `../${name}`;
    box.sh(`git clone -q ${url} ${cwd}`);
    const who = agent(box, name, { cwd });
    const repo = () => who.sessions().scope;
    // A keeper ends with the last lease, and must have before its folder is removed.
    onTestFinished(() =>
      eventually(() => {
        repo().state.removeFolder("leases/own");
        expect(hasKeeper(repo())).toBe(false);
      }),
    );
    const claims = (name, terms) => claim(who.sessions(), who.session, { name, remote: true, ...terms });
    return { ...who, repo, claims, cwd };
  });
  const leases = () => box.sh("git -C ../origin.git for-each-ref --format='%(contents)' refs/cotenant");
  const race = () =>
    Promise.all(
      agents.map(
        ({ session, cwd }) => startCli(box, ["claim", "deploy", "--remote", "--as", session.id], { cwd }).done,
      ),
    );
  return { box, daemon, serve, agents, leases, race };
}

test("of clones that race for a lease one wins, and the lease goes when its holder is killed", async () => {
  const { agents, leases, race } = await machines("ana", "ben", "cy", "di");
  const results = await race();

  expect(results.map(({ status }) => status).sort()).toEqual([0, 1, 1, 1]);
  const winner = agents[results.findIndex(({ status }) => status === 0)];
  expect(JSON.parse(leases()).holderName).toBe(winner.session.name);
  for (const { stderr } of results.filter(({ status }) => status === 1)) {
    expect(stderr).toContain(`"deploy" is held by "${winner.session.name}" on `);
  }
  await winner.crash();
  await eventually(() => expect(leases()).toBe(""));
});

test("a lease is seen from another clone, and leaves nothing in either repository", async () => {
  const { box, agents, leases } = await machines("ana", "ben");
  const [ana, ben] = agents;
  box.sh("cd ../ana && git tag -am v v1 && git config push.followTags true && git config remote.origin.mirror true");
  box.sh("cd ../ben && git config --add remote.origin.fetch '+refs/*:refs/all/*'");
  const contents = () =>
    box.sh("find ../ana/.git ../ben/.git -name cotenant -prune -o -type f -exec cksum {} + | sort");
  const before = contents();

  expect(ana.claims("Schema v2", { paths: ["db/**"], note: "index" }).granted).toBe(true);
  expect(heldClaims(ben.sessions())).toEqual([]);
  expect(remoteLeases(ben.repo())).toMatchObject([
    { name: "Schema v2", holderName: "ana", note: "index", remote: true },
  ]);
  expect(claimCovers(heldClaims(ben.sessions())[0], "db/1.sql")).toBe(true);
  expect(remoteLeases(ana.repo())).toMatchObject([{ holder: { id: "ana" } }]);
  expect(ben.claims("Schema v2", { remote: false }).granted).toBe(false);
  expect(release(ben.sessions(), ben.session, "Schema v2", { remote: true }).released).toBe(false);

  expect(release(ana.sessions(), ana.session, "Schema v2").released).toBe(true);
  expect(leases()).toBe("");
  expect(ben.claims("Schema v2", { remote: false }).granted).toBe(true);
  expect(contents()).toBe(before);
  expect(box.sh("git -C ../origin.git tag")).toBe("");
});

test("a lease that is not renewed is honoured through the skew, then taken, and its holder is told", async () => {
  const { box, agents } = await machines("ana", "ben");
  const [ana, ben] = agents;
  ana.claims("deploy");
  box.skew = 16 * MINUTE;
  expect(ben.claims("deploy").granted).toBe(false);
  box.skew = 18 * MINUTE;
  expect(ben.claims("deploy").granted).toBe(true);

  updateLeases(ana.repo());
  expect(ana.notices()).toEqual([expect.stringMatching(/"deploy" has lapsed: "ben" on .* has taken the lease/)]);
  expect(heldClaims(ana.sessions())).toMatchObject([{ holderName: "ben" }]);
});

test("while the remote is away nothing is granted, and leases are taken up again when it is back", async () => {
  const { box, daemon, serve, agents, leases } = await machines("ana", "ben");
  const [ana, ben] = agents;
  ana.claims("deploy");
  ana.claims("done");
  remoteLeases(ben.repo());
  await daemon.killAll();

  expect(() => ben.claims("other")).toThrow("the remote origin could not be reached");
  expect(ben.claims("deploy", { remote: false }).granted).toBe(false);
  expect(() => release(ana.sessions(), ana.session, "done")).toThrow('"done" is released in this clone, but');
  expect(heldClaims(ana.sessions()).map(({ name }) => name)).toEqual(["deploy"]);
  box.skew = 16 * MINUTE;
  expect([updateLeases(ana.repo()), updateLeases(ana.repo())]).toEqual([false, false]);
  expect(ana.notices()).toEqual([expect.stringContaining('your lease "deploy" has lapsed on the remote')]);

  await serve();
  expect(updateLeases(ana.repo())).toBe(true);
  expect(JSON.parse(leases()).name).toBe("deploy");
  box.skew = 25 * MINUTE;
  expect(ben.claims("deploy").granted).toBe(false);
});

test("when the remote goes away in the middle of a race, nobody is told of a win that is not theirs", async () => {
  const { box, daemon, serve, agents, leases, race } = await machines("ana", "ben", "cy");
  const hook = "../origin.git/hooks/post-receive";
  box.write(hook, `#!/bin/sh\ntouch '${box.base}/pushed'\nsleep 600\n`);
  box.sh(`chmod +x ${hook}`);
  const racing = race();
  await eventually(() => expect(box.exists("../pushed")).toBe(true));
  await daemon.killAll();

  const results = await racing;
  const told = agents.filter((_, index) => results[index].status === 0).map(({ session }) => session.name);
  expect([[], [JSON.parse(leases()).holderName]]).toContainEqual(told);
  for (const { status, stderr } of results.filter(({ status }) => status !== 0)) {
    expect(stderr).toMatch(status === 1 ? /is held by/ : /the remote origin/);
  }

  // A lease that landed unbeknown to its claimant does not stand in anybody's way.
  box.sh(`rm ${hook}`);
  await serve();
  for (const { repo } of agents) updateLeases(repo());
  expect(agents[0].claims("deploy").claim.holderName).toBe(told[0] ?? "ana");
});

test("a hook starts a keeper that renews for a silent holder, and one that watches for others' leases", async () => {
  const { box, agents, leases } = await machines("ana", "ben");
  const [ana, ben] = agents;
  box.write("../ana/.cotenant.json", '{"remoteClaims": {"lease": "3s"}}');
  box.write("../ben/.cotenant.json", '{"remoteClaims": {"watch": true}}');
  const prompt = ({ cwd, session }) =>
    refreshClaims(new Sessions(scopeAt({ ...box.runtime(cwd), self: [process.execPath, CLI] })), session);
  prompt(ana);
  expect(box.exists("../ana/.git/cotenant/chores")).toBe(false);

  const { expiresAt } = ana.claims("deploy").claim;
  prompt(ana);
  await eventually(() => expect(JSON.parse(leases()).expiresAt).toBeGreaterThan(expiresAt + 3000));
  prompt(ben);
  await eventually(() => expect(heldClaims(ben.sessions())).toMatchObject([{ name: "deploy", holderName: "ana" }]));
});

test("a server that refuses the ref is not taken for a rival, and a ref that holds no lease frees its name", () => {
  const box = sandbox({}).addRemote();
  const claims = () => claim(sessionsIn(box), undefined, { name: "deploy", remote: true });
  claims();
  const ref = box.sh("git -C ../origin.git for-each-ref --format='%(refname)' refs/cotenant");
  box.sh(`git -C ../origin.git update-ref ${ref} main && rm -r .git/cotenant`);
  expect(remoteLeases(sessionsIn(box).scope)).toEqual([]);
  expect(claims().granted).toBe(true);

  release(sessionsIn(box), undefined, "deploy");
  box.sh("git -C ../origin.git config receive.hideRefs refs/cotenant");
  expect(claims).toThrow(/did not accept .*hidden ref/);
  expect(heldClaims(sessionsIn(box))).toEqual([]);
});
