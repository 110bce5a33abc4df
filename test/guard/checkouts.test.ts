// One checkout in unusual shapes, at two paths or under two users. And a copy, which is another checkout.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { readReply } from "../../harness/claude-code.mjs";
import { CLI } from "../support/sandbox.ts";
import { Agent, scene } from "../support/scene.ts";
import { owners, status, twoSessions, verdict } from "./support.ts";

/** A session whose hooks start behind `prefix`. */
function startBehind(box, name, prefix, { cwd = box.repo, cli = CLI, env = {} } = {}) {
  const agent = new Agent(box, { name, cwd, client: box.client(), env });
  agent.fire = (event, fields) => {
    const options = { input: agent.payload(event, fields), env: agent.env };
    return readReply(box.exec([...prefix, process.execPath, cli, "hook", "claude-code"], options).stdout);
  };
  agent.fire("SessionStart", { source: "startup" });
  return agent;
}

test("a stray core.bare leaves the guard on, and is named once and mended by doctor", () => {
  const { world, two } = twoSessions();
  world.sh("git config core.bare true");
  expect(two.asks("rm a.txt")).toMatchObject({ decision: "deny", toPerson: expect.stringContaining("core.bare") });
  expect(two.hears()).toBe("");
  world.run("cotenant doctor --fix");
  expect(world.sh("git config core.bare")).toBe("false");
});

test("a checkout that was made bare to hold worktrees is bare", () => {
  const box = scene();
  box.sh("git worktree add -q side && git config core.bare true && rm *.txt");
  expect(box.start("ana", "side").greeting).not.toContain("core.bare");
  expect(status(box).trees.map(({ root }) => root)).toEqual([box.path("side")]);
});

test("a checkout with a separate git dir has its config and its tree, from a linked tree too", () => {
  const box = scene().configure({ policies: [{ level: "block", command: "make deploy" }] });
  box.sh("git init -q --separate-git-dir ../apart.git && git worktree add -q ../side");
  const [ana, ben] = [box.start("ana"), box.start("ben", "../side")];
  ana.edits("a.txt");
  expect([ana, ben].map((agent) => verdict(agent, "make deploy"))).toEqual(["deny policy", "deny policy"]);
  expect(owners(box)).toEqual({ "a.txt": "ana" });
});

test("sessions that see one checkout at two paths guard each other, and hear of paths as they see them", ({ skip }) => {
  const { world, one } = twoSessions();
  const mounted = world.path("../workspace");
  fs.mkdirSync(mounted);
  const mount = `mount --bind ${world.repo} ${mounted} && mount -t tmpfs none ${world.repo} && exec "$@"`;
  const prefix = ["unshare", "-rm", "sh", "-c", mount, "sh"];
  if (world.exec([...prefix, "true"]).status !== 0) skip();
  const boxed = startBehind(world, "boxed", prefix, { cwd: mounted });
  expect(verdict(boxed, "git switch -c other")).toBe("deny move-head");
  expect(status(world).sessions.map(({ tree }) => tree)).toEqual([world.repo, world.repo, world.repo]);
  const script = boxed.propose("./tidy");
  one.edits("c.txt");
  world.sh("rm new.txt");
  script.report();
  one.runs(/`(cotenant restore.*)`/.exec(one.hears())[1]);
  expect(owners(world)).toEqual({ "a.txt": "one", "b.txt": "two", "c.txt": "one", "new.txt": "one" });
});

test("a moved checkout keeps its sessions", () => {
  const { world } = twoSessions();
  fs.renameSync(world.repo, world.path("../moved"));
  expect(verdict(world.start("three", "../moved"), "git switch -c other")).toBe("deny move-head");
});

test("a copy has none of the original's sessions, claims or trees, and restores into itself", () => {
  const { world, one, two } = twoSessions();
  world.program("tidy", "rm new.txt");
  one.runs("cotenant claim login");
  two.runs("tidy");
  world.sh("git worktree add -q ../side && cp -a . ../copy");
  const copy = world.path("../copy");
  expect(verdict(world.start("three", copy), "git switch -c other")).toBe("pass");
  const { sessions, claims, trees } = status(world, {}, copy);
  expect(sessions.filter(({ state }) => state === "live").map(({ name }) => name)).toEqual(["three"]);
  expect([claims, trees.map(({ root }) => root)]).toEqual([[], [copy]]);
  world.sh("cotenant restore --yes new.txt", { cwd: copy });
  expect([world.exists("../copy/new.txt"), world.exists("new.txt")]).toEqual([true, false]);
  expect(verdict(two, "git switch -c other")).toBe("deny move-head");
});

const canSwitchUser = process.getuid?.() === 0 && fs.existsSync("/usr/bin/setpriv");

function startAsUser(box, name, uid) {
  const home = box.path(`../${name}`);
  fs.cpSync(path.dirname(CLI), `${home}/dist`, { recursive: true });
  box.sh(
    `printf '[safe]\\ndirectory = *\\n' > ${home}/.gitconfig && chown -R ${uid} ${home} && chmod a+rx ${box.base}`,
  );
  const prefix = ["setpriv", "--reuid", `${uid}`, "--regid", `${uid}`, "--groups", "4000"];
  return startBehind(box, name, prefix, { cli: `${home}/dist/${path.basename(CLI)}`, env: { HOME: home } });
}

test.skipIf(!canSwitchUser)("what root's session writes belongs to the checkout's owner", () => {
  const box = scene();
  box.sh("git config --global safe.directory '*' && chown -R 4001:4001 .");
  const root = box.start("root");
  root.edits("a.txt");
  box.sh("git checkout -q a.txt && chown -R 4001 a.txt .git/index && cotenant restore --yes a.txt && cotenant gc");
  expect(box.sh("find a.txt .git/cotenant ! -uid 4001")).toBe("");
  const owner = startAsUser(box, "owner", 4001);
  owner.edits("b.txt");
  expect(["a.txt", "b.txt"].map((file) => verdict(owner, `git restore ${file}`))).toEqual([
    "deny discard-peer-work",
    "pass",
  ]);
});

test.skipIf(!canSwitchUser)("two users of a group's checkout share its sessions, and nobody else can read them", () => {
  const box = scene();
  box.sh("chown -R 4001:4000 . && chmod -R g+w .");
  const [ana, ben] = [startAsUser(box, "ana", 4001), startAsUser(box, "ben", 4002)];
  ana.edits("a.txt");
  ben.edits("b.txt");
  expect([ana, ben].map((agent) => verdict(agent, "git restore a.txt"))).toEqual(["pass", "deny discard-peer-work"]);
  expect(box.sh("find .git/cotenant -perm /007")).toBe("");
});
