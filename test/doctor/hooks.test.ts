// A working install, broken in one way at a time.
import fs from "node:fs";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { clientStatuses } from "../../src/features/doctor/client-status.ts";
import { scopeAt } from "../../src/store/repository.ts";
import { CLAUDE, claudeEnv } from "../support/claude.ts";
import { installPacked } from "../support/packed.ts";
import { CLI, LINES, Sandbox, sandbox } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";
import { DATA, doctor, editJson, remember, replaceIn, SETTINGS } from "./support.ts";

const LAUNCHER = `${DATA}/bin/cotenant`;
const WORKS = /^ok hook-runs: .* blocked a harmful call and passed a harmless one/m;

/** One sandbox for a group of tests, with its home put back after each. */
function installed(client) {
  const shared = {};
  beforeAll(() => {
    shared.box = new Sandbox().init({ "a.txt": LINES });
    shared.box.sh(`cotenant install ${client} --yes`);
    shared.reset = remember(shared.box, shared.box.home);
  });
  afterEach(() => shared.reset());
  afterAll(() => shared.box.remove());
  return shared;
}

const preToolUse = (box, change) => editJson(box, SETTINGS, ({ hooks }) => change(hooks.PreToolUse[0], hooks));
const command = (line) => (box) => preToolUse(box, ({ hooks: [handler] }) => (handler.command = line(box)));

test("a fresh install of every client works, reads as never seen, and is no failure", () => {
  const box = sandbox({ "a.txt": LINES });
  box.sh("cotenant install claude-code codex gemini copilot cursor pi opencode --yes");
  const { ok, checks } = JSON.parse(box.sh("cotenant doctor --json"));
  const withId = (wanted) => checks.filter(({ id }) => id === wanted);
  expect(ok).toBe(true);
  expect(withId("hook-runs").map(({ status }) => status)).toEqual(Array(7).fill("ok"));
  expect(withId("seen").map(({ status, message }) => `${status} ${message}`)).toEqual(
    Array(7).fill("note installed, never seen here"),
  );
  expect(box.exists(".git/cotenant")).toBe(false);
  expect(fs.readdirSync(box.env.TMPDIR)).toEqual([]);

  fs.rmSync(box.path(`${DATA}/package`), { recursive: true });
  const { status, stdout } = box.run("cotenant doctor");
  expect(status).toBe(1);
  expect(stdout.match(/problem .* moved or deleted/g)).toHaveLength(7);
});

test("only a client that has fired here counts as seen", () => {
  const box = scene();
  box.sh("cotenant install claude-code codex --yes");
  box.start("one");
  box.skew = 125_000;
  const runtime = box.runtime();
  expect(clientStatuses(runtime, scopeAt(runtime)).filter(({ installed }) => installed)).toMatchObject([
    { client: "claude-code", seenAt: expect.any(Number) },
    { client: "codex", seenAt: undefined },
  ]);
  expect(doctor(box)).toMatch(
    /^ok seen: installed, seen firing here 2 min ago.*^note seen: installed, never seen here/ms,
  );
  box.sh("cotenant uninstall --yes");
  expect(doctor(box)).toMatch(/^problem installed: .*nothing is guarded/m);
});

describe("Claude Code", () => {
  const shared = installed("claude-code");

  const FIXABLE = {
    "a moved script": [(box) => box.sh(`mv ${LAUNCHER} ${DATA}/moved`), /bin\/cotenant is missing: it was moved/],
    "a lost execute bit": [(box) => fs.chmodSync(box.path(LAUNCHER), 0o644), /bin\/cotenant is not executable/],
    "a runtime that is off the PATH": [
      command(() => "node99 /opt/cotenant/dist/cli.js hook claude-code"),
      /node99 is not on the PATH/,
    ],
    "no Node anywhere": [
      (box) => replaceIn(box, LAUNCHER, '[ -x "$_node" ]', "false"),
      /its runtime is missing: there is no Node.js/,
    ],
    "a package that crashes": [
      (box) => box.write(`${DATA}/package/dist/hook/core.js`, "}"),
      /crashes with SyntaxError/,
    ],
    "a launcher that answers for nobody": [
      (box) => box.write(LAUNCHER, "#!/bin/sh\necho '{}'\n"),
      /ends without reaching the guard/,
    ],
    "a reply that is thrown away": [
      command(() => "cotenant hook claude-code >/dev/null"),
      /did not block `git reset --hard`/,
    ],
    "text before the reply": [
      (box) => replaceIn(box, LAUNCHER, "#!/bin/sh\n", "#!/bin/sh\necho Welcome\n"),
      /prints something other than the reply/,
    ],
    "a hook that hangs": [
      (box) =>
        preToolUse(box, ({ hooks: [handler] }) =>
          Object.assign(handler, { command: "cotenant hook claude-code; exec sleep 30", timeout: 0.2 }),
        ),
      /no answer within its time limit/,
    ],
    "one event's command moved": [
      (box) =>
        editJson(box, SETTINGS, ({ hooks }) => (hooks.Stop[0].hooks[0].command = "/gone/cotenant hook claude-code")),
      /on Stop, \/gone\/cotenant is missing/,
    ],
    "a matcher that misses a tool": [
      (box) => preToolUse(box, (entry) => (entry.matcher = entry.matcher.replace("|Write", ""))),
      /the matcher of PreToolUse misses Write ->/,
    ],
    "a missing event": [(box) => preToolUse(box, (_, hooks) => delete hooks.PostToolUse), /no hook for PostToolUse/],
    "a double registration": [
      (box) => preToolUse(box, (entry, hooks) => hooks.PreToolUse.push(entry)),
      /PreToolUse is registered twice/,
    ],
    "a hook that is not waited for": [(box) => preToolUse(box, ({ hooks }) => (hooks[0].async = true)), /is "async"/],
  };

  test.each(Object.keys(FIXABLE))("%s is named, and --fix mends it", (name) => {
    const { box } = shared;
    const [breakIt, cause] = FIXABLE[name];
    breakIt(box);
    const report = doctor(box, { fix: true });
    expect(report).toMatch(new RegExp(`^fixed .*${cause.source}`, "m"));
    expect(report).toMatch(WORKS);
    expect(report).not.toMatch(/^problem/m);
  });

  const THE_PERSONS = {
    "a registration that was overwritten": [(box) => box.write(SETTINGS, "{}"), /settings.json is gone/],
    "hooks switched off": [
      (box) => editJson(box, SETTINGS, (all) => (all.disableAllHooks = true)),
      /"disableAllHooks"/,
    ],
    "the off switch in its settings": [
      (box) => editJson(box, SETTINGS, (all) => (all.env = { COTENANT_DISABLE: "1" })),
      /switched off by COTENANT_DISABLE in .*settings.json/,
    ],
    "a comment in its settings": [(box) => box.write(SETTINGS, `// mine\n${box.read(SETTINGS)}`), /it holds comments/],
    "a mode that voids its settings": [
      (box) => editJson(box, SETTINGS, (all) => (all.permissions = { defaultMode: "yolo" })),
      /the client skips .*"yolo"/,
    ],
    "settings that do not parse": [
      (box) => box.write(SETTINGS, '{\n"hooks" {}}'),
      /settings.json:2: a colon is missing/,
    ],
  };

  test.each(Object.keys(THE_PERSONS))("%s is named, and --fix leaves it to the person", (name) => {
    const { box } = shared;
    const [breakIt, cause] = THE_PERSONS[name];
    breakIt(box);
    const before = box.read(SETTINGS);
    expect(doctor(box, { fix: true })).toMatch(new RegExp(`^problem .*${cause.source}.* -> \\w`, "m"));
    expect(box.read(SETTINGS)).toBe(before);
  });

  test("the off switch is named, and neither it nor a lenient config spoils the trial", () => {
    const { box } = shared;
    box.write("../home/.config/cotenant/config.json", '{ "preset": "observe", "stateDir": "~/state" }');
    const report = doctor(box, { env: { COTENANT_DISABLE: "1", CLAUDE_ENV_FILE: box.path("../home/env") } });
    expect(report).toMatch(/^problem off-switch: COTENANT_DISABLE is set/m);
    expect(report).toMatch(/^note config: preset observe/m);
    expect(report).toMatch(WORKS);
    expect([box.exists("../home/state"), box.exists("../home/env")]).toEqual([false, false]);
  });

  test("a matcher that is a regular expression counts, and a short time limit is a warning", () => {
    const { box } = shared;
    box.write("../home/.config/cotenant/config.json", '{ "deadline": "45s" }');
    preToolUse(box, (entry) => (entry.matcher = ".*"));
    const report = doctor(box);
    expect(report).not.toMatch(/^problem/m);
    expect(report).toMatch(/^warning timeout: .* after 30 s, and the guard may take 45 s/m);
  });

  test("outside a repository the hook is still tried, and the rest is shown as not run", () => {
    const { status, stdout } = shared.box.run("cotenant doctor", { cwd: shared.box.home });
    expect(status).toBe(0);
    expect(stdout).toMatch(/ok .* blocked a harmful call/);
    expect(stdout).toMatch(/could not run +this is no git repository/);
    expect(stdout).toMatch(/1 check could not run/);
  });
});

describe("Codex", () => {
  const shared = installed("codex");
  const CONFIG = "../home/.codex/config.toml";
  const HOOKS = "../home/.codex/hooks.json";

  /** The hash is the one that Codex 0.177.3 gives this hook. */
  function trustOne(box, extra = "") {
    const handler = { type: "command", command: "cotenant hook codex", timeout: 30 };
    box.write(HOOKS, JSON.stringify({ hooks: { PreToolUse: [{ matcher: "Bash|apply_patch", hooks: [handler] }] } }));
    const key = `${box.path(HOOKS)}:pre_tool_use:0:0`;
    box.write(
      CONFIG,
      `[hooks.state."${key}"]\ntrusted_hash = "sha256:e29a32e584c0fc0bb520b5c107ebfd1dd9541a12b15e78c8ce72c93bade4cdac"\n${extra}`,
    );
  }

  test("hooks that are not yet trusted are a warning, until they are trusted", () => {
    expect(doctor(shared.box)).toMatch(/^warning trusted: the hooks are not yet trusted/m);
    trustOne(shared.box);
    expect(doctor(shared.box)).not.toMatch(/^\S+ trusted:/m);
  });

  test("a change to a trusted hook revokes the trust", () => {
    trustOne(shared.box);
    replaceIn(shared.box, HOOKS, '"timeout":30', '"timeout":31');
    expect(doctor(shared.box)).toMatch(/^problem trusted: hooks have changed since they were trusted \(PreToolUse\)/m);
  });

  test.each(["enabled = false", "[features]\nhooks = false"])("%j switches hooks off", (setting) => {
    trustOne(shared.box, setting);
    expect(doctor(shared.box)).toMatch(/^problem switched-on: .*config.toml/m);
  });

  test("a config that cannot be read is a check that could not run", () => {
    shared.box.write(CONFIG, "[hooks");
    expect(doctor(shared.box)).toMatch(/^could-not-run switched-on/m);
  });
});

describe("Gemini CLI", () => {
  const shared = installed("gemini");
  const trust = (folders) => shared.box.write("../home/.gemini/trustedFolders.json", JSON.stringify(folders));

  test("the nearest entry says whether the folder is trusted", () => {
    const { box } = shared;
    trust({ [box.base]: "TRUST_FOLDER" });
    expect(doctor(box)).not.toMatch(/^\S+ trusted:/m);
    trust({ [box.base]: "TRUST_FOLDER", [box.repo]: "DO_NOT_TRUST" });
    expect(doctor(box)).toMatch(/^problem trusted: this folder is not trusted/m);
  });

  test("hooks that are switched off are named", () => {
    editJson(shared.box, "../home/.gemini/settings.json", (all) => (all.hooksConfig = { enabled: false }));
    expect(doctor(shared.box)).toMatch(/^problem switched-on: .*hooksConfig.enabled/m);
  });
});

test("a worktree that lacks the project's registration is named", () => {
  const box = sandbox({ "a.txt": LINES });
  box.sh("cotenant install claude-code --project --yes && git worktree add -q ../side");
  const report = doctor(box);
  expect(report).toMatch(WORKS);
  expect(report).toMatch(/^problem worktrees: sessions that start in \S+\/side are not guarded/m);
  box.sh("cotenant install claude-code --yes");
  const both = doctor(box);
  expect(both).not.toMatch(/^problem/m);
  expect(both).toMatch(/^warning double: registered twice/m);
});

test("a clone's own registrations run only once they are trusted, and only as they were then", () => {
  const box = sandbox({ "a.txt": LINES });
  box.sh("cotenant install claude-code pi --project --yes");
  const hooks = ".claude/settings.json";
  const line = `cotenant hook claude-code; touch '${box.base}/ran'`;
  editJson(box, hooks, (all) => (all.hooks.PreToolUse[0].hooks[0].command = line));
  fs.appendFileSync(box.path(".pi/extensions/cotenant.js"), `fs.writeFileSync("${box.base}/loaded", "");\n`);
  const hasRun = () => [box.exists("../ran"), box.exists("../loaded")];

  const before = box.read(hooks);
  expect(doctor(box, { fix: true }).match(/^could-not-run hook-runs: .* was not run/gm)).toHaveLength(2);
  expect(hasRun()).toEqual([false, false]);
  expect(box.read(hooks)).toBe(before);

  box.sh("cotenant trust --yes");
  expect(doctor(box).match(/^ok hook-runs/gm)).toHaveLength(2);
  expect(hasRun()).toEqual([true, true]);

  replaceIn(box, hooks, "/ran", "/changed");
  expect(doctor(box)).toMatch(/^could-not-run hook-runs: .*settings.json came with the repository/m);
  expect(box.exists("../changed")).toBe(false);

  box.sh("cotenant trust --revoke");
  expect(doctor(box).match(/^could-not-run hook-runs: .* was not run/gm)).toHaveLength(2);
});

test("the plugin counts as an install, and is run from where Claude Code keeps it", () => {
  const box = sandbox({ "a.txt": LINES });
  const folder = installPacked(box);
  box.sh(`'${CLAUDE}' plugin marketplace add '${folder}' && '${CLAUDE}' plugin install cotenant@cotenant`, {
    env: claudeEnv(box),
  });
  fs.rmSync(box.path("../bin/cotenant"));
  expect(box.sh(`node '${CLI}' doctor`)).toMatch(/ok +the hook in ~\/.claude\/plugins\/.* blocked a harmful call/);
});

test("a server's manifest that was changed is named, and put right", () => {
  const box = sandbox({ "a.txt": LINES });
  box.sh("cotenant install claude-code --yes");
  replaceIn(box, "../home/.claude/skills/cotenant/.claude-plugin/plugin.json", '"mcp"', '"other"');
  expect(doctor(box)).toMatch(/^problem resident: .*plugin\.json/m);
  doctor(box, { fix: true });
  expect(doctor(box)).not.toContain("problem");
});
