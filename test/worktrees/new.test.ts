import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { expect, test } from "vitest";
import { CLI } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";
import { branches, lastLine, pushFromElsewhere, treeCount } from "./support.ts";

const traces = (box) => [treeCount(box), branches(box), fs.readdirSync(box.base)];

test("it starts at the remote's default branch as it is now, beside the checkout, with no upstream", () => {
  const box = scene().addRemote();
  const theirs = pushFromElsewhere(box);
  box.sh("git commit -q --allow-empty -m 'local only' && git switch -qc elsewhere");
  const ana = box.start("ana");

  const tree = lastLine(ana.runs("cotenant worktree new feature/cart"));

  expect(tree).toBe(box.path("../repo-feature-cart"));
  expect(box.sh("git rev-parse HEAD origin/main", { cwd: tree })).toBe(`${theirs}\n${theirs}`);
  expect(box.run("git rev-parse @{upstream}", { cwd: tree }).status).not.toBe(0);
  const { trees } = JSON.parse(box.sh("cotenant worktree list --json"));
  expect(trees[1]).toMatchObject({
    branch: "feature/cart",
    owner: { name: "ana", state: "live" },
    ahead: 0,
    behind: 0,
  });
  expect(ana.writes(`${tree}/new.txt`).rules).toEqual([]);
});

test("a name that is taken or unfit is refused, and nothing changes", () => {
  const box = scene().addRemote().configure({ preset: "strict" });
  box.sh("git branch feature/here && git branch docs");
  pushFromElsewhere(box, "feature/theirs");
  const before = traces(box);

  for (const [args, status, says] of [
    ["feature/here", 1, "already exists here"],
    ["feature/theirs", 1, "already exists on origin"],
    ["docs/intro", 1, "clashes with the branch docs"],
    ["cart", 1, "Try feature/cart"],
    ["bug/a/b", 1, "Try bug/a-b"],
    ["'feature/two words'", 2, "cannot be a branch's name"],
    ["-- -x", 2, "cannot be a branch's name"],
    ["feature/x --base nowhere", 2, '"nowhere" names no commit'],
    ["feature/x --path .", 1, "is in use"],
    ["--existing feature/x", 2, "there is no branch called feature/x"],
    ["--existing main", 1, "is checked out in"],
  ]) {
    const result = box.run(`cotenant worktree new ${args}`);
    expect(result, args).toEqual({ status, stdout: "", stderr: expect.stringContaining(says) });
  }
  expect(traces(box)).toEqual(before);
});

test("--existing attaches to a local branch, or follows the remote's", () => {
  const box = scene().addRemote();
  box.sh("git branch here");
  const theirs = pushFromElsewhere(box, "theirs");

  const [here, there] = ["here", "theirs"].map((name) => box.sh(`cotenant worktree new --existing ${name}`));

  expect(box.sh("git branch --show-current", { cwd: here })).toBe("here");
  expect(box.sh("git rev-parse HEAD --abbrev-ref @{upstream}", { cwd: there })).toBe(`${theirs}\norigin/theirs`);
});

test("with no remote it says so, and with one out of reach it stops until told where to start", () => {
  const box = scene();
  expect(box.run("cotenant worktree new one").stderr).toContain(
    "there is no remote, so the tree starts from the local main",
  );

  box.addRemote().sh("mv ../origin.git ../away.git");
  const offline = box.run("cotenant worktree new two");
  expect([offline.status, branches(box)]).toEqual([2, ["main", "one"]]);
  expect(box.run(`cotenant worktree new two ${/--base .*/.exec(offline.stderr)[0]}`).status).toBe(0);
});

test("ignored paths are linked and copied, and the set-up command waits for trust", () => {
  const worktrees = { link: ["node_modules"], copy: [".env"], setup: "echo noise; echo done > dist.log" };
  const box = scene({ ".gitignore": "node_modules/\n.env\n*.log\n", "web/a.txt": "a\n" }).configure({ worktrees });
  box.sh("mkdir node_modules web/node_modules && touch {.,web}/node_modules/x && echo KEY=1 > .env && chmod 600 .env");

  const untrusted = box.run("cotenant worktree new one");
  const tree = box.sh("cotenant trust --yes >/dev/null && cotenant worktree new two");

  expect(untrusted.stderr).toContain("worktrees.setup in the config waits for `cotenant trust`");
  expect([box.exists(`${lastLine(untrusted)}/dist.log`), box.exists(`${tree}/dist.log`)]).toEqual([false, true]);
  expect(fs.readlinkSync(`${tree}/web/node_modules`)).toBe(box.path("web/node_modules"));
  expect(fs.lstatSync(`${tree}/.env`).mode & 0o170777).toBe(0o100600);
  expect(box.sh("git status --porcelain", { cwd: tree })).toBe("");
});

test.each([
  ["set-up command fails", "exit 3", 2, "exited with 3"],
  ["set-up is interrupted", "kill -TERM $PPID; sleep 60", 143, "interrupted by SIGTERM"],
  ["post-checkout hook fails", "true", 2, "no entry"],
])("when the %s, nothing is left behind", (_, setup, status, says) => {
  const box = scene().configure({ worktrees: { setup, folder: "../trees/deep" } });
  box.sh("cotenant trust --yes");
  if (setup === "true")
    fs.writeFileSync(box.path(".git/hooks/post-checkout"), "echo no entry; exit 1", { mode: 0o755 });
  const before = traces(box);

  expect(box.run("cotenant worktree new x")).toEqual({ status, stdout: "", stderr: expect.stringContaining(says) });
  expect(traces(box)).toEqual(before);
});

test("eight make trees at the same instant while a hook is killed, and two that want one name do not both get it", async () => {
  const box = scene().addRemote();
  const agents = Array.from({ length: 8 }, (_, index) => box.start(`s${index}`));
  const theirs = pushFromElsewhere(box);
  box.write(".git/cotenant/sessions/half.json.0123.tmp", '{"v":1,"id');
  box.write(".git/cotenant/makers.jsonl", '\n{"v":1,"type":"ma');
  const make = async (agent, branch) => {
    const options = { cwd: box.repo, env: { ...box.env, ...agent.env }, stdio: "ignore" };
    return (await once(spawn(process.execPath, [CLI, "worktree", "new", branch], options), "exit"))[0];
  };

  const statuses = await Promise.all([
    ...agents.map((agent) => make(agent, agent.name)),
    ...agents.slice(0, 2).map((agent) => make(agent, "same")),
  ]);

  expect([statuses.slice(0, 8), statuses.slice(8).sort()]).toEqual([Array(8).fill(0), [0, 1]]);
  const { trees } = JSON.parse(box.sh("cotenant worktree list --json"));
  const own = trees.filter(({ branch, owner, commit }) => branch === owner?.name && commit === theirs);
  expect([trees.length, own.length]).toEqual([10, 8]);
  expect(fs.readdirSync(box.base).filter((name) => name.startsWith("repo-"))).toHaveLength(9);
});

test("--repo finds a clone by its remote, and passes over a folder that only has the name", () => {
  const box = scene();
  box.sh("git clone -q . ~/code/shop && git clone -q . ~/workspace/acme/shop");
  box.sh("git -C ~/workspace/acme/shop remote add upstream git@forge.invalid:Acme/Shop.git");

  const tree = box.sh("cotenant worktree new x --repo acme/shop", { cwd: box.base });
  const missing = box.run("cotenant worktree new x --repo cme/shop");

  expect(tree).toBe(`${box.home}/workspace/acme/shop-x`);
  expect([missing.status, treeCount(box)]).toEqual([2, 1]);
  expect(missing.stderr).toContain("no clone of cme/shop was found");
  box.sh("git clone -q . ../other && git -C ../other remote add mirror https://forge.invalid/acme/shop/");
  box.write(
    `${box.home}/.config/cotenant/config.json`,
    JSON.stringify({ clones: { "acme/shop": box.path("../other") } }),
  );
  expect(box.sh("cotenant worktree new y --repo acme/shop")).toBe(box.path("../other-y"));
});

test("with no usual name among the branches, the default is the one that the repository began on", () => {
  const box = scene();
  box.sh("git branch -m dev && git switch -qc aside && git commit -q --allow-empty -m aside");
  const made = JSON.parse(box.sh("cotenant worktree new cart --json"));
  expect(made).toMatchObject({ from: "dev", commit: box.sh("git rev-parse dev") });
});

test("no command that asks the remote lets ssh prompt", () => {
  const box = scene();
  box.program("ssh", 'echo "$*" > "$HOME/ssh.log"; exit 255');
  box.sh("git remote add origin ssh://127.0.0.1/repo.git");
  for (const command of ["worktree new cart", "claim cart --remote", "verify 'branch cart'"]) {
    expect(box.run(`rm -f ~/ssh.log; cotenant ${command}`).status, command).toBe(2);
    expect(box.read("../home/ssh.log"), command).toContain("BatchMode=yes");
  }
});
