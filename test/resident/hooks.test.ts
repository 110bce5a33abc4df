// Hooks as `install` registers them, answered by the watcher.
import { spawn } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { readReply } from "../../harness/claude-code.mjs";
import { killGroup, until } from "../../harness/sandbox.mjs";
import { findProgram } from "../../src/system/platform/find-program.ts";
import { PROJECT } from "../support/sandbox.ts";
import { heldGit, listening } from "./support.ts";

const HARMFUL = "git reset --hard";
const LAUNCHER = "../home/.local/share/cotenant/bin/cotenant";
const isStopped = { decision: "deny", rules: ["discard-peer-work"] };

const SHELLS = [["dash"], ["bash", "--posix"], ["zsh", "--emulate", "sh"], ["busybox", "sh"]].filter(([name]) =>
  findProgram(name, process.env),
);

test.each(SHELLS.map((words) => words.join(" ")))(
  "where sh is %s, calls are judged with no start of Node",
  async (shell) => {
    const { box, ana, ben, hook, nodeStarts } = await listening();
    const argv = [...shell.split(" "), box.path(LAUNCHER), "hook", "claude-code"];
    expect(await hook(ben, HARMFUL, { argv })).toMatchObject(isStopped);
    expect((await hook(ana, HARMFUL, { argv })).decision).toBeUndefined();

    // The caller's variables decide, whatever they hold.
    const odd = 'it\'s "$odd" \\ `é`\n.txt';
    ana.writes(odd);
    expect(await hook(ben, 'rm -- "$TARGET"', { argv, env: { TARGET: odd } })).toMatchObject(isStopped);
    expect((await hook(ben, 'rm -- "$TARGET"', { argv, env: { TARGET: "b.txt" } })).decision).toBeUndefined();
    expect(await hook(ben, 'rm "$cli"', { argv, env: { cli: "a.txt" } })).toMatchObject(isStopped);
    expect((await hook(ben, HARMFUL, { argv, env: { COTENANT_DISABLE: "1" } })).decision).toBeUndefined();
    expect(await hook(ben, { file: "a.txt", content: "100% \\n é\n".repeat(100_000) }, { argv })).toMatchObject(
      isStopped,
    );
    expect(nodeStarts()).toBe(0);
  },
);

test("a session that names no process or folder gets those of its hook", async () => {
  const { box, start, nodeStarts } = await listening();
  const call = {
    session_id: "plain",
    hook_event_name: "PreToolUse",
    tool_name: "Bash",
    tool_input: { command: "rm ../a.txt" },
  };
  box.write("below/x", "");
  expect(readReply(await start(JSON.stringify(call), { cwd: box.path("below") }))).toMatchObject(isStopped);
  expect(JSON.parse(box.sh("cotenant status --json")).sessions).toContainEqual(
    expect.objectContaining({ id: "plain", pid: process.pid }),
  );
  expect(nodeStarts()).toBe(0);
});

test("the plugin's hook and another client's are answered too", async () => {
  const { box, ben, hook, start, nodeStarts } = await listening();
  const { command } = JSON.parse(fs.readFileSync(`${PROJECT}/plugin/hooks.json`, "utf8")).hooks.PreToolUse[0].hooks[0];
  const env = { CLAUDE_PLUGIN_ROOT: PROJECT };
  expect(await hook(ben, HARMFUL, { env, argv: ["sh", "-c", command] })).toMatchObject(isStopped);
  const call = { sessionId: "c", cwd: box.repo, toolName: "bash", toolArgs: { command: HARMFUL } };
  const reply = await start(JSON.stringify(call), { argv: [box.path(LAUNCHER), "hook", "copilot", "preToolUse"] });
  expect(reply).toContain("discard-peer-work");
  expect(nodeStarts()).toBe(0);
});

test("the end of a turn, a payload that cannot be read and `--hook spawned` are left to the spawned hook", async () => {
  const { box, ben, hook, start, nodeStarts } = await listening();
  await hook(ben, "ls", { event: "Stop" });
  expect(nodeStarts()).toBe(1);
  expect(readReply(await start("{ nonsense")).toPerson).toContain("not JSON");
  expect(nodeStarts()).toBe(2);
  box.sh("cotenant install claude-code --yes --hook spawned && cotenant install claude-code --yes");
  expect(await hook(ben, HARMFUL)).toMatchObject(isStopped);
  expect(nodeStarts()).toBe(3);
  box.sh("cotenant install claude-code --yes --hook resident");
  expect(await hook(ben, HARMFUL)).toMatchObject(isStopped);
  expect(nodeStarts()).toBe(3);
});

test("a slow verdict is waited for, and keeps no other session waiting", async () => {
  const { box, ana, ben, hook, nodeStarts } = await listening();
  const git = heldGit(box);
  const slow = hook(ben, "git checkout HEAD -- .", { env: git.env });
  await git.isHeld();
  expect((await hook(ana, "npm test")).decision).toBeUndefined();
  // Longer than a silent watcher is waited for.
  box.sh("sleep 2");
  git.release();
  expect(await slow).toMatchObject(isStopped);
  expect(nodeStarts()).toBe(0);
});

test.each(["SIGKILL", "SIGSTOP"])("after %s, between calls or in one, the spawned hook answers", async (signal) => {
  const between = await listening();
  process.kill(between.watcher.pid, signal);
  const quoting = `${HARMFUL} # $HOME \`id\` \\ '\nEND\n`;
  expect(await between.hook(between.ben, quoting)).toMatchObject(isStopped);
  expect(between.nodeStarts()).toBe(1);

  const { box, ben, hook, watcher, nodeStarts } = await listening();
  const git = heldGit(box);
  const reply = hook(ben, "git checkout HEAD -- .", { env: git.env });
  await git.isHeld();
  process.kill(watcher.pid, signal);
  expect(await reply).toMatchObject(isStopped);
  expect([nodeStarts(), fs.readdirSync(`${watcher.folder}/calls`)]).toEqual([1, []]);
  git.release();
});

test("a watcher that hung is not waited for again, judges nothing late, and is used once it is back", async () => {
  const { box, ben, hook, watcher, nodeStarts } = await listening();
  process.kill(watcher.pid, "SIGSTOP");
  const fields = ben.fieldsOf("npm test");
  ben.fieldsOf = () => fields;
  await hook(ben, "");
  expect(box.listeningWatcher()).toBeUndefined();
  await hook(ben, "", { event: "PostToolUse" });
  process.kill(watcher.pid, "SIGCONT");
  await until(() => box.listeningWatcher());
  await hook(ben, "", { event: "PostToolUse" });
  expect([nodeStarts(), fs.readdirSync(box.path(".git/cotenant/v2/calls"))]).toEqual([2, []]);
});

test("a watcher that has been silent for a minute is replaced", async () => {
  const { box, ben, hook, watcher } = await listening();
  process.kill(watcher.pid, "SIGSTOP");
  box.sh("touch -d '2 minutes ago' .git/cotenant/v2/watcher-*/*");
  await until(async () => (await hook(ben, "ls")) && ![undefined, watcher.pid].includes(box.listeningWatcher()?.pid));
  process.kill(watcher.pid, "SIGCONT");
  await until(() => !box.watchers().includes(watcher.pid));
});

test("another build's watcher is not asked", async () => {
  const { box, ben, hook, nodeStarts } = await listening();
  box.sh("cd ../home/.local/share/cotenant && echo other >package/dist/build-id");
  expect(await hook(ben, HARMFUL)).toMatchObject(isStopped);
  expect(nodeStarts()).toBe(1);
});

test("only its user can reach the watcher, a line on its pipe starts nothing, and no call stays on disk", async () => {
  const { box, ben, hook, watcher } = await listening();
  const modes = ["", "calls", "cookies", "pings"].map((name) => fs.statSync(`${watcher.folder}/${name}`).mode & 0o077);
  expect(modes).toEqual([0, 0, 0, 0]);
  fs.writeFileSync(`${watcher.folder}/pings`, `../roots\n-1\n${process.pid}\n`);
  expect(await hook(ben, HARMFUL, { env: { API_KEY: "hunter2-secret" } })).toMatchObject(isStopped);
  expect(box.run("grep -rl hunter2-secret ../home .git").stdout).toBe("");
  expect(box.listeningWatcher()).toEqual(watcher);
});

test("a warning that a killed watcher had ready is still given, and only once", async () => {
  const { box, ben, hook, watcher } = await listening();
  box.edit("b.txt", 9);
  // Git is asked about this commit after the verdict.
  box.sh("echo new >new.txt && git add new.txt && git commit -qm new");
  const git = heldGit(box, `grep -qr '"verdict"' ${box.path(".git/cotenant/v2/journal")}`);
  const reply = hook(ben, "git commit -qm mine -- b.txt", { env: git.env });
  await git.isHeld();
  process.kill(watcher.pid, "SIGKILL");
  expect((await reply).text).toContain("touch-unowned-work");
  git.release();
  expect((await hook(ben, "git commit -qm mine -- b.txt")).text).not.toContain("touch-unowned-work");
});

test("a notice that a killed watcher was carrying is still delivered, and only once", async () => {
  const { box, ben, hook } = await listening();
  box.sh("cotenant tell ben hello");
  // As a judge leaves it until its reply is out.
  box.sh(`for file in .git/cotenant/notes/*/inbox/*; do mv "$file" "$file@$$@$(date +%s)000"; done`);
  expect((await hook(ben, "ls")).text).toContain("hello");
  await until(() => box.run("ls .git/cotenant/notes/*/inbox/*").status !== 0);
});

test("a notice and a warning in a reply that no hook printed come with the next", async () => {
  const { box, ben, hook } = await listening();
  box.sh("cotenant tell ben hello");
  box.edit("b.txt", 9);
  const git = heldGit(box);
  const env = { ...box.env, ...ben.env, ...git.env };
  const doomed = box.keep(spawn("/bin/sh", ["-c", box.installedHook()], { cwd: box.repo, env, detached: true }));
  doomed.stdin.end(ben.payload("PreToolUse", ben.fieldsOf("git commit -qm mine -- b.txt")));
  await git.isHeld();
  killGroup(doomed.pid);
  git.release();
  const finds = (pattern) => box.run(`grep -qr '${pattern}' .git/cotenant/notes .git/cotenant/v2/journal`).status === 0;
  await until(
    () =>
      finds('"type":"opened".*git commit') &&
      !finds("carrier") &&
      !box.sh("ls .git/cotenant/notes/*/inbox").includes("@"),
  );

  const { text } = await hook(ben, "git commit -qm mine -- b.txt");
  expect([text.includes("hello"), text.includes("touch-unowned-work")]).toEqual([true, true]);
  expect((await hook(ben, "git commit -qm mine -- b.txt")).text).toBe("");
});

test("a watcher removes its folder, and the next that of one that was killed", async () => {
  const { box, ana, watcher } = await listening();
  box.killWatchers();
  const next = await until(() => ana.runs("true") && box.readyWatcher()?.pid !== watcher.pid && box.listeningWatcher());
  expect(fs.existsSync(watcher.folder)).toBe(false);
  process.kill(next.pid);
  await until(() => !fs.existsSync(next.folder));
});
