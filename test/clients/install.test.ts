import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { CLIENTS, clientNamed } from "../../src/clients/catalog.ts";
import { registrationsOf } from "../../src/clients/registration/find.ts";
import { expectedHooks } from "../../src/clients/registration/hooks.ts";
import { installPacked } from "../support/packed.ts";
import { CLI, LINES, PROJECT, sandbox } from "../support/sandbox.ts";
import { probeOf } from "./probe.ts";

const ALL = CLIENTS.map(({ id }) => id).join(" ");
const HOOKED = CLIENTS.filter(({ adapter }) => adapter);
const SETTINGS = "../home/.claude/settings.json";
const THEIRS = `{
\t// Formats what the agent writes.
\t"hooks": { "PostToolUse": [{ "matcher": "Edit", "hooks": [{ "type": "command", "command": "fmt" }] }] },
\t"model": "opus" /* for now */
}`;

/** Every entry of a folder, with its mode and bytes. */
const imageOf = (folder) =>
  fs
    .readdirSync(folder, { recursive: true })
    .filter((name) => !/^\.(git|npm)(\/|$)/.test(name))
    .sort()
    .map((name) => {
      const stats = fs.lstatSync(path.join(folder, name));
      return [name, stats.mode, stats.isFile() ? fs.readFileSync(path.join(folder, name), "latin1") : ""];
    });

/** Runs the registered hook as its client would. */
function fire(box, id, { scope = "user", event, command = "ls", env, cwd = box.repo, commandKey } = {}) {
  const client = clientNamed(id);
  const probe = probeOf(id, { sessionId: `${id}-1`, cwd, command, callId: "call-1" });
  const { hooks } = registrationsOf(client, box.env, cwd).found.find((each) => each.scope === scope);
  const { handler } = hooks.find((hook) => hook.event === (event ?? probe.event));
  const line = handler[commandKey ?? client.setup().format.commandKey];
  const variables = Object.entries(env ?? {}).map(([name, value]) => `${name}='${value}'`);
  const result = box.run(`env ${variables.join(" ")} /bin/sh -c "$LINE"`, {
    cwd,
    env: { LINE: line },
    input: probe.payload,
  });
  return { ...result, refusal: probe.refusalIn(result.stdout) };
}

/** A repository with the person's unsaved work, and a PATH that has git and nothing else. */
function guardedBox() {
  const box = sandbox({ "a.txt": LINES });
  box.write("a.txt", "the person's\n");
  fs.mkdirSync(box.path("../git-only"));
  fs.symlinkSync(box.sh("command -v git"), box.path("../git-only/git"));
  return Object.assign(box, { bare: { PATH: box.path("../git-only") } });
}

test("without --yes and a terminal, or with --dry-run, it shows the plan and changes nothing", () => {
  const box = sandbox();
  const before = imageOf(box.home);
  const unasked = box.run("cotenant install claude-code");
  expect(unasked).toMatchObject({ status: 1, stderr: expect.stringContaining("Add --yes") });
  expect(unasked.stdout).toMatch(/Claude Code +hooks +create +~\/.claude\/settings.json/);
  const dry = JSON.parse(box.sh("cotenant install codex --dry-run --yes --json"));
  expect(dry).toMatchObject({ applied: false, clients: ["codex"] });
  expect(dry.changes).toContainEqual({
    client: "codex",
    what: "hooks",
    action: "create",
    file: `${box.home}/.codex/hooks.json`,
  });
  expect(imageOf(box.home)).toEqual(before);
});

test("it finds clients by their folder or their program, and a wrong call gets a hint", () => {
  const box = guardedBox();
  const install = (args) => box.run(`PATH='${box.bin}' cotenant install ${args}`, { cwd: box.home });
  expect(install("--yes")).toMatchObject({ status: 2, stderr: expect.stringContaining("no coding agent was found") });
  expect(install("codx")).toMatchObject({ status: 2, stderr: expect.stringContaining("Did you mean codex?") });
  expect(install("pi --project")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("not in a git working tree"),
  });
  fs.mkdirSync(`${box.home}/.gemini`);
  box.program("codex", "exit 1");
  const { clients, notes } = JSON.parse(install("--yes --json").stdout);
  expect(clients).toEqual(["codex", "gemini"]);
  expect(notes[0]).toContain("trust the new hooks");
});

test.each(["", "--project"])("uninstall %s removes every file and folder that install made", (flag) => {
  const box = sandbox({ "a.txt": LINES });
  const before = [imageOf(box.home), imageOf(box.repo)];
  box.sh(`cotenant install ${ALL} ${flag} --yes`);
  const partsOf = ({ event, matcher, handler }) => [event, matcher, handler.command ?? handler.bash];
  for (const client of CLIENTS.filter(({ userOnly }) => !flag || !userOnly)) {
    const { found } = registrationsOf(client, box.env, box.repo);
    const scope = flag ? "project" : "user";
    expect(found).toMatchObject([{ scope }]);
    expect(found[0].hooks.map(partsOf)).toEqual(
      expectedHooks(client, { scope, env: box.env, platform: "linux" }).map(partsOf),
    );
    expect(box.runtime().clients.registrationFiles(box.env, box.repo)).toContain(found[0].file);
  }
  expect(box.sh(`cotenant install ${ALL} ${flag} --yes`)).toBe("Already installed.");
  box.sh(`cotenant uninstall codex ${flag} --yes`);
  expect(box.sh("../home/.local/share/cotenant/bin/cotenant --version")).toMatch(/^\d/);
  box.sh(`cotenant uninstall ${flag} --yes`);
  expect([imageOf(box.home), imageOf(box.repo)]).toEqual(before);
});

test("installed twice, upgraded from a new path and removed, the user's linked settings are as they were", () => {
  const box = sandbox();
  box.write("../home/dotfiles/claude.json", `\uFEFF${THEIRS.replaceAll("\n", "\r\n")}`);
  box.write("../home/.claude/commands/restore.md", "My own command.\n");
  fs.chmodSync(box.path("../home/dotfiles/claude.json"), 0o640);
  fs.symlinkSync("../dotfiles/claude.json", box.path(SETTINGS));
  const before = imageOf(box.home);

  const warnings = box.sh("cotenant install claude-code --yes 2>&1");
  expect(warnings).toContain("restore.md: this is your own");
  expect(warnings).toContain("Claude Code skips this whole file, hooks included, as long as it holds comments");
  const installed = box.read(SETTINGS);
  expect(installed).toContain("// Formats what the agent writes.\r\n");
  expect(installed).not.toMatch(/[^\r]\n/);
  expect(box.read("../home/.claude/commands/sessions.md")).toContain("cotenant status");
  expect(box.read("../home/.claude/skills/cotenant/SKILL.md")).toMatch(/^---\nname: cotenant/);

  const upgrade = installPacked(box);
  box.sh("cotenant install claude-code --yes");
  expect(box.read(SETTINGS)).toBe(installed);
  expect(box.read("../home/.local/share/cotenant/bin/cotenant")).toContain(upgrade);

  box.sh("cotenant uninstall --yes");
  expect(imageOf(box.home)).toEqual(before);
});

test("settings that do not parse are left untouched with their line named, and other clients are installed", () => {
  const box = sandbox();
  const broken = '{\n  "model": "opus"\n  "theme": "dark"\n}\n';
  box.write(SETTINGS, broken);
  const { status, stderr } = box.run("cotenant install claude-code gemini --yes");
  expect(status).toBe(1);
  expect(stderr).toContain("settings.json:3: a comma is missing before this");
  expect(imageOf(`${box.home}/.claude`)).toEqual([["settings.json", expect.any(Number), broken]]);
  expect(box.exists("../home/.gemini/settings.json")).toBe(true);
  expect(box.run("cotenant uninstall --yes").status).toBe(0);
});

test("run from npx, the hooks outlive the cache and need neither node nor cotenant on the PATH", () => {
  const box = guardedBox();
  box.env.HOME = path.join(box.base, "it's $my home");
  const cache = path.join(box.base, "_npx/1/node_modules");
  fs.cpSync(path.dirname(CLI), `${cache}/cotenant/dist`, { recursive: true });
  fs.mkdirSync(`${cache}/.bin`);
  fs.symlinkSync("../cotenant/dist/cli.js", `${cache}/.bin/cotenant`);
  const output = box.sh(`PATH='${cache}/.bin' '${process.execPath}' '${cache}/.bin/cotenant' install ${ALL} --yes`);
  expect(output).toContain("`cotenant` is not on the PATH");
  expect(box.run('grep -rl "$CACHE" "$HOME"', { env: { CACHE: cache } }).stdout).toBe("");
  fs.rmSync(cache, { recursive: true });
  for (const { id } of HOOKED)
    expect(fire(box, id, { command: "git reset --hard", env: box.bare }).refusal).toContain("a.txt");
});

test("when the Node that installed it is removed with its packages, the hooks find another that is new enough", () => {
  const box = guardedBox();
  const versions = path.join(box.home, ".nvm/versions/node");
  for (const version of ["v16.0.0", "v20.0.0", "v22.0.0"])
    fs.mkdirSync(`${versions}/${version}/bin`, { recursive: true });
  fs.writeFileSync(`${versions}/v16.0.0/bin/node`, "#!/bin/sh\necho v16.0.0\n", { mode: 0o755 });
  fs.copyFileSync(process.execPath, `${versions}/v20.0.0/bin/node`, fs.constants.COPYFILE_FICLONE);
  fs.symlinkSync(process.execPath, `${versions}/v22.0.0/bin/node`);
  const installed = installPacked(box);
  box.sh(`'${versions}/v20.0.0/bin/node' ../bin/cotenant install gemini --yes`);
  for (const gone of [`${versions}/v20.0.0`, installed]) fs.rmSync(gone, { recursive: true });
  expect(fire(box, "gemini", { command: "git reset --hard", env: box.bare }).refusal).toContain("a.txt");
});

test("with cotenant gone, no hook blocks its client, and the user who installed it is told", () => {
  const box = guardedBox();
  box.sh(`cotenant install ${ALL} --yes`);
  fs.rmSync(`${box.home}/.local`, { recursive: true });
  for (const { id } of HOOKED) expect(fire(box, id)).toMatchObject({ status: 0, stdout: "{}\n" });
  expect(JSON.parse(fire(box, "claude-code", { event: "SessionStart" }).stdout).systemMessage).toContain("not guarded");
  expect(fire(box, "copilot", { event: "sessionStart" }).stdout).toMatch(
    /^\{"type":"progress".*not guarded.*\n\{\}\n$/,
  );
});

test("a project's registration has no machine path, works in a worktree, and is silent for a teammate", async () => {
  const box = guardedBox();
  box.sh(
    `cotenant install ${ALL} --project --yes && git add -A ':!a.txt' && git commit -qm hooks && git worktree add -q ../tree`,
  );
  const committed = box.sh("git show HEAD");
  for (const place of [box.base, path.dirname(CLI), path.dirname(process.execPath)])
    expect(committed).not.toContain(place);
  box.write("../tree/a.txt", "the person's\n");
  const call = { scope: "project", cwd: box.path("../tree"), command: "git reset --hard" };
  for (const { id } of HOOKED.filter(({ userOnly }) => !userOnly)) {
    expect(fire(box, id, { ...call, env: box.bare }).refusal).toContain("a.txt");
    const teammate = fire(box, id, { ...call, env: { ...box.bare, HOME: box.env.TMPDIR } });
    expect(teammate).toMatchObject({ status: 0, stdout: "{}\n", stderr: "" });
  }
  fs.copyFileSync(box.path(".pi/extensions/cotenant.js"), box.path("../loader.mjs"));
  const load = `'${process.execPath}' -e 'import("../loader.mjs").then((m) => m.default({ on: console.log, registerCommand() {} }))'`;
  expect(box.sh(load, { env: { HOME: box.env.TMPDIR } })).toBe("");
  expect(box.sh(load)).toContain("tool_call");
});

test("a Windows registration is one line for Git Bash and PowerShell, and ends well without cotenant", () => {
  const box = sandbox();
  const lineFor = (home) =>
    expectedHooks(clientNamed("claude-code"), { scope: "user", env: { HOME: home }, platform: "win32" })[0].handler
      .command;
  expect(lineFor("C:\\Users\\Two Words")).toBe(
    "C:/Users/'Two Words'/.local/share/cotenant/bin/cotenant.cmd hook claude-code ; exit 0",
  );
  const home = box.path("../it's mine");
  expect(box.run(lineFor(home)).status).toBe(0);
  box.write(`${home}/.local/share/cotenant/bin/cotenant.cmd`, '#!/bin/sh\necho "$@"\n');
  fs.chmodSync(`${home}/.local/share/cotenant/bin/cotenant.cmd`, 0o755);
  expect(box.sh(lineFor(home))).toBe("hook claude-code");
});

test("the Claude Code plugin registers what install does, under the package's version", () => {
  const json = (file) => JSON.parse(fs.readFileSync(path.join(PROJECT, file), "utf8"));
  const expected = expectedHooks(clientNamed("claude-code"), { scope: "project", env: {}, platform: "linux" });
  const inPlugin = Object.entries(json("plugin/hooks.json").hooks).flatMap(([event, groups]) =>
    groups.map((group) => [event, group.matcher, group.hooks[0].timeout]),
  );
  expect(inPlugin).toEqual(expected.map(({ event, matcher, handler }) => [event, matcher, handler.timeout]));
  // Codex would load Claude Code's manifest, and report each resident hook as failed.
  expect(json(".codex-plugin/plugin.json").hooks).toBe("./plugin/hooks.json");
  expect(json(".claude-plugin/plugin.json").version).toBe(json("package.json").version);
});

test("permission rules are added only when asked for, and uninstall takes out those alone", () => {
  const box = sandbox({ "a.txt": LINES });
  const before = '{\n  "permissions": { "allow": ["Bash(git:*)", "Bash(cotenant log:*)"] }\n}\n';
  box.write(SETTINGS, before);
  const rules = () => JSON.parse(box.read(SETTINGS)).permissions.allow;

  expect(box.sh("cotenant install claude-code --yes 2>&1")).toContain("--allow-commands");
  expect(rules()).toHaveLength(2);
  box.sh("cotenant install claude-code --yes --allow-commands");
  expect(rules()).toContain("Bash(cotenant status:*)");
  expect(rules().join()).not.toMatch(/restore|undo|adopt|allow|cotenant:/);

  box.sh("cotenant uninstall claude-code --yes");
  expect(box.read(SETTINGS)).toBe(before);
});
