import fs from "node:fs";
import { expect, test } from "vitest";
import { scene } from "../support/scene.ts";
import { all, expectVerdicts, status, twoSessions, verdict } from "./support.ts";

test("the override lets one command through; it is saved, logged, and its victim is told", () => {
  const { world, one, two } = twoSessions();
  expect(verdict(two, "COTENANT_OVERRIDE=1 ls && git reset --hard")).toBe("deny discard-peer-work");
  const saved = world.read("a.txt");
  expect(two.runs("COTENANT_OVERRIDE=1 git reset --hard").toPerson).toContain("was overridden");
  expect(one.hears()).toMatch(/"two" used the override[\s\S]*cotenant restore/);
  expect(status(world).recent.map(({ kind }) => kind)).toContain("override");
  world.sh("cotenant restore --yes -- a.txt");
  expect(world.read("a.txt")).toBe(saved);
});

test("the override can have another name, or be turned into a question", () => {
  const { world, two } = twoSessions();
  world.configure({ override: { variable: "TEAM_SAID_YES" } });
  for (const name of ["TEAM_SAID_YES", "CHECKOUT_GUARD_OVERRIDE"])
    expect(two.asks(`${name}=1 git stash`).decision).toBeUndefined();
  expect(two.asks("git stash").text).toContain("put TEAM_SAID_YES=1 before");
  world.configure({ override: { policy: "ask" } });
  expectVerdicts(two, {
    "COTENANT_OVERRIDE=1 git stash": "ask discard-peer-work",
    "cotenant allow a.txt": "ask tamper",
  });
});

test("`allow` lets one edit through", () => {
  const { two } = twoSessions();
  const write = { file: "a.txt", content: "mine\n" };
  expect(two.asks(write).text).toContain("cotenant allow");
  two.runs("cotenant allow a.txt");
  expect(two.asks(write).decision).toBeUndefined();
  expect(two.asks(write).decision).toBe("deny");
});

test.each(["COTENANT_DISABLE", "CHECKOUT_GUARD_DISABLE"])(
  "%s turns everything off, but not from inside a command",
  (name) => {
    const { world, two } = twoSessions();
    expect(verdict(two, `${name}=1 git reset --hard`)).toBe("deny discard-peer-work");
    expect(verdict(world.start("off", ".", { [name]: "1" }), "git reset --hard")).toBe("pass");
    expect(status(world).sessions).toHaveLength(2);
  },
);

test("observe only warns, and a rule's own level beats the preset", () => {
  const { world, two } = twoSessions();
  world.configure({ preset: "observe", rules: { "take-peer-work": "block", "move-head": "off" } });
  expectVerdicts(two, {
    "git reset --hard": "warn discard-peer-work",
    "git add -A": "deny take-peer-work",
    "git switch -c x": "pass",
  });
});

test("strict keeps sessions off main and apart, and leaves them alone in a tree of their own", () => {
  const world = scene().configure({ preset: "strict" });
  world.sh("git worktree add -qb feature/x ../wt");
  const [one, two] = [world.start("one"), world.start("two", "../wt")];
  expect(verdict(one, { file: "new/folder/x.txt", content: "" })).toBe("deny protected-branch");
  expect(one.asks({ file: "../wt/new/x.txt", content: "" }).decision).toBeUndefined();
  expect(two.asks({ file: "../repo/new/x.txt", content: "" }).rules).toContain("protected-branch");
  expectVerdicts(one, {
    ...all(["git reset --hard", "git stash", "git add .", "git commit --amend -m x"], "deny risky-verb"),
    "git branch y": "warn primary-tree",
    "git add a.txt": "pass",
  });
  expect(
    one.asks("git init -q ../spike && cd ../spike && git commit --allow-empty -m x && git reset --hard").decision,
  ).toBeUndefined();
  two.commits("a.txt");
  expectVerdicts(
    two,
    all(["git reset --hard HEAD~1", "git commit --amend -m x", "git add .", "git switch -c feature/z"], "pass"),
  );
});

test("of two writers in one tree only the later is stopped, and the advice gives it a tree", () => {
  const world = scene().configure({ preset: "strict" });
  world.sh("git switch -qc feature/x");
  const [one, two] = [world.start("one"), world.start("two")];
  two.edits("a.txt");
  const edit = { file: "b.txt", from: "line 2\n", to: "x\n" };
  const refusal = one.asks(edit);
  expect(refusal.rules).toEqual(["one-writer"]);
  expect(two.edits("c.txt").text).toBe("");
  expect(world.start("three", ".", { ALLOW_CONCURRENT_EDIT: "1" }).asks(edit).decision).toBeUndefined();
  one.cwd = one.runs(refusal.advice).stdout.trim().split("\n").at(-1);
  expect(one.runs(edit).rules).toEqual([]);
});

test("isolatedTrees: exempt turns the git rules off in the caller's tree alone", () => {
  const world = scene().configure({ isolatedTrees: "exempt" });
  world.sh("git worktree add -qb x ../wt");
  const [one, two, three] = [world.start("one", "../wt"), world.start("two", "../wt"), world.start("three")];
  one.edits("a.txt");
  expectVerdicts(two, { "git reset --hard": "pass", "rm a.txt": "deny discard-peer-work" });
  expect(verdict(three, "git -C ../wt reset --hard")).toBe("deny discard-peer-work");
});

test("with no person, `ask` becomes what the config says", () => {
  const world = scene();
  world.edit("a.txt", 2);
  const agent = world.start("one", ".", { CLAUDE_CODE_SESSION_ATTENDED: "0" });
  expect(verdict(agent, "git reset --hard")).toBe("deny discard-unowned-work");
  world.configure({ unattended: "warn" });
  expect(verdict(agent, "git reset --hard")).toBe("warn discard-unowned-work");
});

test("the team's hint counts once trusted, and past five peers becomes a broadcast", () => {
  const { world, two } = twoSessions();
  world.configure({ hint: "Ask in the team channel." });
  expect(two.asks("git stash")).toMatchObject({
    text: expect.not.stringContaining("team channel"),
    toPerson: expect.stringContaining("cotenant trust"),
  });
  world.sh("cotenant trust --yes");
  expect(two.asks("git stash").text).toContain("Ask in the team channel.");
  for (const name of ["c", "d", "e", "f", "g"]) world.start(name);
  expect(two.asks("git stash").text).toMatch(/6 other sessions: broadcast one message/);
});

test("a mistake in the config is named with its line, and the guard stays on", () => {
  const { world, two } = twoSessions();
  world.write(".cotenant.json", '{\n  "rules": { "same-fiel": "off" },\n  oops\n');
  expect(two.asks("git stash")).toMatchObject({
    decision: "deny",
    toPerson: expect.stringMatching(/\.cotenant\.json:\d/),
  });
});

test("claims warn who edits their paths, and who strays from a declared branch", () => {
  const world = scene();
  const [one, two] = [world.start("one"), world.start("two")];
  one.runs("cotenant claim schema --path a.txt --branch feature/db --note 'new index'");
  expect(two.edits("a.txt").text).toMatch(/claim "schema", "new index"\): "one"/);
  expect(one.edits("b.txt").rules).toContain("branch-intent");
});

test("the user's own rules stop commands and paths, and no override lifts them", () => {
  const world = scene().configure({
    policies: [
      { level: "ask", command: "mv" },
      { level: "block", command: "git push * main" },
      { level: "block", path: "*.sql" },
      { level: "block", command: "cat *.env" },
    ],
  });
  expectVerdicts(world.start("one"), {
    "cd . && env A=1 mv a.txt z.txt": "ask policy",
    ...all(
      [
        "git -C . push origin main",
        "COTENANT_OVERRIDE=1 git push -q origin main",
        "echo x > db/1.sql; mkdir db; echo x > db/1.sql",
        "cat prod.env",
      ],
      "deny policy",
    ),
    ...all(["echo mv", "git push origin maintenance"], "pass"),
  });
});

test("the person is asked before an agent tampers with the guard or acts for others", () => {
  const { world, two } = twoSessions();
  const settings = `${world.home}/.claude/settings.json`;
  world.sh("cotenant install claude-code --yes");
  const commands = [
    "adopt one",
    "adopt a.txt",
    "undo one --yes",
    "commit --all -m x",
    "commit --as one -m x",
    "trust --yes",
    "uninstall --yes",
  ];
  expectVerdicts(two, {
    ...all(
      [
        "rm -rf .git/cotenant",
        "echo {} > .cotenant.json",
        `echo {} > ${settings}`,
        ...commands.map((command) => `cotenant ${command}`),
      ],
      "ask tamper",
    ),
    ...all(["cotenant undo two --yes", "cotenant commit -m 'undo --all'", "cotenant status --as one"], "pass"),
  });
  expect(verdict(two, `sed -i s/Bash/x/ ${world.home}/.claude/skills/cotenant/.claude-plugin/plugin.json`)).toBe(
    "ask tamper",
  );
  const changed = (fields) => ({
    file: settings,
    content: JSON.stringify({ ...JSON.parse(world.read(settings)), ...fields }, null, 2),
  });
  expect(verdict(two, changed({ theme: "dark" }))).toBe("pass");
  expect(verdict(two, changed({ disableAllHooks: true }))).toBe("ask tamper");
});

test("pi-checkout-guard's live sessions may own any unowned work in their tree, and see ours", () => {
  const world = scene();
  const row = (name, fields) =>
    JSON.stringify({ ts: Date.now(), type: "presence", name, cwd: world.repo, kind: "shared", extra: 1, ...fields });
  const registry = ".git/pi-checkout-guard/registry.jsonl";
  const rows = [
    row("old", { pid: world.client().pid, ts: Date.now() - 13 * 3600e3 }),
    row("expired", { expireAt: 1 }),
    "{damaged",
    row("veteran", { pid: world.client().pid }),
  ];
  world.write(registry, rows.join("\r\n"));
  world.edit("a.txt", 2);
  const agent = world.start("one");
  expect(agent.asks("git reset --hard")).toMatchObject({
    decision: "deny",
    text: expect.stringContaining('"veteran"'),
  });
  expect(
    status(world)
      .sessions.map(({ name }) => name)
      .sort(),
  ).toEqual(["one", "veteran"]);
  expect(status(world).health.damagedLegacyLines).toBe(1);
  const added = JSON.parse(fs.readFileSync(world.path(registry), "utf8").trim().split("\n").at(-1));
  expect(added).toMatchObject({
    type: "presence",
    name: "one",
    cwd: world.repo,
    kind: "shared",
    pid: agent.client.pid,
  });
});
