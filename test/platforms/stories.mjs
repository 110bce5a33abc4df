// The main stories, for systems that are emulated here. They need only Node, git and the built package, and no shell.
// `npm run test:macos` and `npm run test:windows` run them.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { fileURLToPath } from "node:url";

const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));
const LINES = Array.from({ length: 20 }, (_, index) => `line ${index + 1}\n`).join("");
const onWindows = { skip: process.platform !== "win32" };
const onMac = { skip: process.platform !== "darwin" };

const wordsIn = (line) => line.match(/'[^']*'|\S+/g).map((word) => word.replaceAll("'", ""));

async function until(found) {
  for (const limit = Date.now() + 30_000; !found(); await pause(100)) assert.ok(Date.now() < limit, `never: ${found}`);
}

function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** A repository and a home of its own. */
class World {
  constructor(context, config) {
    this.base = fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), "cotenant-")));
    this.repo = path.join(this.base, "my repo");
    const home = path.join(this.base, "home");
    const kept = Object.entries(process.env).filter(([name]) => !/^(GIT_|XDG_|COTENANT_|SHELL$|NODE_TEST)/.test(name));
    this.env = { ...Object.fromEntries(kept), HOME: home, USERPROFILE: home, GIT_CONFIG_NOSYSTEM: "1" };
    this.write("../home/.gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n");
    // An emulated disk is slow, and running out of time is not what is tested.
    this.write("../home/.config/cotenant/config.json", JSON.stringify({ deadline: "1m", watch: false, ...config }));
    for (const file of ["src/auth.ts", "src/cart.ts", "docs/guide.md", "run.sh"]) this.write(file, LINES);
    fs.chmodSync(this.path("run.sh"), 0o755);
    this.git("init -q -b main");
    this.git("add -A");
    this.git("update-index --chmod=+x run.sh");
    this.git("commit -qm First");
    context.after(async () => {
      const pid = this.watcher()?.process.pid;
      if (pid) process.kill(pid, "SIGKILL");
      await fs.promises.rm(this.base, { recursive: true, force: true, maxRetries: 10 });
    });
  }

  path = (file) => path.join(this.repo, file);
  read = (file) => fs.readFileSync(this.path(file), "utf8");

  write(file, text) {
    fs.mkdirSync(path.dirname(this.path(file)), { recursive: true });
    fs.writeFileSync(this.path(file), text);
  }

  respell(from, to) {
    fs.renameSync(this.path(from), this.path("between"));
    fs.renameSync(this.path("between"), this.path(to));
  }

  run(program, args, { env, ...options } = {}) {
    const ran = spawnSync(program, args, {
      cwd: this.repo,
      env: { ...this.env, ...env },
      encoding: "utf8",
      ...options,
    });
    assert.equal(ran.status, 0, `${args.join(" ")}: ${ran.error ?? ran.stdout + ran.stderr}`);
    return ran.stdout.trim();
  }

  git = (line) => this.run("git", ["-C", this.repo, ...line.split(" ")], { cwd: this.base });
  cotenant = (args, options) => this.run(process.execPath, [CLI, ...args], options);
  as = (session, line) => this.cotenant(wordsIn(line), { env: { COTENANT_SESSION: session } });

  hook(sessionId, type, call) {
    const event = { type, sessionId, title: sessionId, pid: process.pid, cwd: this.repo, call, succeeded: true };
    const reply = JSON.parse(this.cotenant(["hook", "generic"], { input: JSON.stringify(event) }));
    assert.doesNotMatch(reply.toPerson ?? "", /could not/);
    return reply;
  }

  asks = (session, command, dialect) => this.hook(session, "before-call", { kind: "shell", command, dialect });

  /** Gives what the session is told on the way. */
  does(session, call, perform) {
    const before = this.hook(session, "before-call", call);
    assert.equal(before.reason, undefined);
    perform();
    return [before.context, this.hook(session, "after-call", call).context].join("");
  }

  edits(session, file, line = 2) {
    const [from, to] = [`line ${line}\n`, `by ${session}\n`];
    const call = { kind: "edit", edits: [{ type: "change", path: file, replacements: [{ from, to }] }] };
    return this.does(session, call, () => this.write(file, this.read(file).replace(from, to)));
  }

  watcher() {
    const state = this.path(".git/cotenant/v2");
    try {
      const folder = path.join(state, `watcher-${process.getuid?.() ?? "user"}`);
      return JSON.parse(fs.readFileSync(path.join(folder, fs.readdirSync(folder)[0]), "utf8"));
    } catch {
      return undefined;
    }
  }
}

const story = (name, options, play) => test(name, options, (context) => play(new World(context, options.config)));

story("a peer's work is guarded under any spelling, and each session commits its own lines", {}, (world) => {
  world.edits("peer", "SRC/Auth.ts");
  world.edits("me", "src/auth.ts", 18);
  for (const command of ["git reset --hard", "rm -rf Src"])
    assert.match(world.asks("me", command).reason, /src\/auth\.ts.*"peer"/);
  assert.equal(world.asks("me", "git checkout -- docs").level, "allow");
  world.as("me", "commit -m Mine");
  assert.match(world.git("show"), /^\+by me$/m);
  assert.doesNotMatch(world.git("show"), /by peer/);
});

story("work that a script wipes is reported, and restored with no change of mode", {}, (world) => {
  world.edits("peer", "run.sh");
  world.does("me", { kind: "shell", command: "mystery" }, () => world.git("checkout -- ."));
  const [, line] = /`cotenant (restore [^`]+)`/.exec(world.hook("peer", "prompt").context);
  assert.doesNotMatch(world.as("peer", line), /mode/);
  assert.match(world.read("run.sh"), /by peer/);
  assert.doesNotMatch(world.as("peer", "diff"), /mode/);
  world.as("peer", "commit -m Mine");
  assert.match(world.git("ls-tree HEAD run.sh"), /^100755/);
});

story("the watcher keeps what the person saves between hooks", { config: { watch: true } }, async (world) => {
  world.respell("docs", "Docs");
  world.hook("me", "prompt");
  await until(() => world.watcher()?.trees);
  await pause(1000);
  world.write("Docs/guide.md", "the person's\n");
  await until(() => world.cotenant(["snapshots", "docs/guide.md", "--json"]).includes('"current": true'));
  world.git("checkout -- .");
  world.cotenant(["restore", "--yes", "DOCS/guide.md"]);
  assert.equal(world.read("docs/guide.md"), "the person's\n");
});

story("a rename that changes only letter case is committed as a rename", {}, (world) => {
  world.hook("me", "prompt");
  const line = "mv src/cart.ts src/Cart.ts";
  assert.equal(
    world.does("me", { kind: "shell", command: `git ${line}` }, () => world.git(line)),
    "",
  );
  world.as("me", "commit -m Rename");
  assert.equal(world.git("ls-tree --name-only HEAD:src"), "Cart.ts\nauth.ts");
});

story("a folder that the disk spells differently keeps its owners and claims", {}, (world) => {
  world.respell("docs", "Docs");
  world.edits("peer", "Docs/guide.md");
  world.as("peer", "claim writing --path Docs");
  for (const command of ["git stash", "rm -rf Docs", "rm D*/*"])
    assert.match(world.asks("me", command).reason, /"peer"/);
  assert.match(
    JSON.stringify(world.hook("me", "before-call", { kind: "edit", edits: [{ type: "write", path: "DOCS/new.md" }] })),
    /writing/,
  );
});

story("a hook starts ps once", onMac, (world) => {
  world.edits("peer", "src/auth.ts");
  const count = world.path("../count.cjs");
  const script = `const child = require("node:child_process"), { spawnSync } = child;
    child.spawnSync = (file, ...rest) => (file === "/bin/ps" && console.log("PS"), spawnSync(file, ...rest));`;
  world.write("../count.cjs", script);
  const payload = { session_id: "me", cwd: world.repo, hook_event_name: "PreToolUse", tool_name: "Bash" };
  const input = JSON.stringify({ ...payload, tool_input: { command: "git reset --hard" } });
  assert.match(world.run(process.execPath, ["-r", count, CLI, "hook", "claude-code"], { input }), /^PS\n\{.*"deny"/);
});

story("install writes a launcher that guards, and uninstall takes it out", {}, (world) => {
  world.cotenant(["install", "claude-code", "--yes"]);
  world.edits("peer", "src/auth.ts");
  const launcher = path.join(world.env.HOME, ".local/share/cotenant/bin/cotenant");
  const input = JSON.stringify({
    type: "before-call",
    sessionId: "me",
    cwd: world.repo,
    call: { kind: "shell", command: "git stash" },
  });
  const line = `"${launcher}${process.platform === "win32" ? ".cmd" : ""}" hook generic`;
  assert.match(world.run(line, [], { shell: true, input }), /"block"/);
  world.cotenant(["uninstall", "--yes"]);
  assert.equal(fs.existsSync(path.join(world.env.HOME, ".claude")), false);
});

story("each shell has its own spelling of a path", onWindows, (world) => {
  world.edits("peer", "src/auth.ts");
  fs.mkdirSync(world.path("../empty"));
  const harmful = [
    ["cp src/auth.ts /tmp/a.bak && git checkout -- src/auth.ts"],
    ["cp src/auth.ts /usr/a.bak && git checkout -- src/auth.ts"],
    ['cd docs && rm -rf "$(dirname "$PWD")/src"'],
    ["gci -Recurse -File | ? { $_.FullName -match '\\\\src\\\\' } | Remove-Item", "powershell"],
    ["robocopy ..\\empty src /MIR", "powershell"],
  ];
  for (const call of harmful) assert.match(world.asks("me", ...call).reason ?? call[0], /would discard/);
  assert.equal(world.asks("me", "cd /tmp; rm -rf src").level, "allow");
});

story("a git.exe in the repository is not started, and `Path` is the PATH", onWindows, (world) => {
  world.edits("peer", "src/auth.ts");
  fs.copyFileSync(path.join(process.env.SystemRoot, "System32/hostname.exe"), world.path("git.exe"));
  const [name, folders] = Object.entries(world.env).find(([key]) => /^path$/i.test(key));
  delete world.env[name];
  world.env.Path = folders;
  assert.match(world.asks("me", "git reset --hard").reason, /src\/auth\.ts/);
});

story("a record that a reader holds open is still written", onWindows, async (world) => {
  world.edits("me", "src/cart.ts");
  const state = world.path(".git/cotenant");
  const records = fs.readdirSync(state, { recursive: true }).filter((name) => /sessions.[^\\]+\.json$/.test(name));
  assert.ok(records.length > 0);
  const held = records.map((name) => fs.openSync(path.join(state, name)));
  const hook = spawn(process.execPath, [CLI, "hook", "generic"], { cwd: world.repo, env: world.env });
  hook.stdin.end(
    JSON.stringify({ type: "heartbeat", sessionId: "me", title: "renamed", pid: process.pid, cwd: world.repo }),
  );
  const folder = path.dirname(path.join(state, records[0]));
  for (const limit = Date.now() + 30_000; !fs.readdirSync(folder).some((name) => name.endsWith(".tmp")); await pause(5))
    assert.ok(Date.now() < limit);
  await pause(50);
  for (const descriptor of held) fs.closeSync(descriptor);
  await until(() => hook.exitCode !== null);
  assert.match(world.cotenant(["status"]), /renamed/);
});

story("a slot's command gets its arguments as they were given", onWindows, (world) => {
  const args = ["C:\\my dir\\", "x", "%OS%", 'a "b" & c'];
  world.write("../print.js", "console.log(JSON.stringify(process.argv.slice(2)))");
  assert.deepEqual(JSON.parse(world.cotenant(["slot", "--", "node", "../print.js", ...args])), args);
});

story("a message shows a path's backslashes once", onWindows, (world) => {
  world.git("worktree add -q ../side");
  world.edits("peer", "../side/src/auth.ts");
  world.write("../side/new file.txt", "x");
  const { reason } = world.asks("me", "rm -rf ../side");
  assert.ok(reason.includes("side\\new file.txt"), reason);
});

const LINGER = 'require("fs").writeFileSync(process.argv[2], String(process.pid)); setInterval(() => {}, 1000)';

story(
  "a gate that runs out of time leaves no process",
  { config: { gate: { command: "node ../linger.js ../pid", timeout: "5s" } } },
  async (world) => {
    world.write("../linger.js", LINGER);
    world.edits("me", "src/cart.ts");
    world.cotenant(["hook", "generic"], {
      input: JSON.stringify({ type: "turn-end", sessionId: "me", cwd: world.repo }),
    });
    const pid = Number(world.read("../pid"));
    await until(() => !isAlive(pid));
  },
);

story("the command of a slot that was killed is ended before the next one runs", {}, async (world) => {
  world.write("../linger.js", LINGER);
  const command = process.platform === "win32" ? ["cmd", "/c"] : ["sh", "-c"];
  const args = [CLI, "slot", "--size", "1", "--", ...command, "node ../linger.js ../pid && echo"];
  const slot = spawn(process.execPath, args, { cwd: world.repo, env: world.env, stdio: "ignore" });
  await until(() => fs.existsSync(world.path("../pid")) && world.read("../pid"));
  slot.kill("SIGKILL");
  await once(slot, "exit");
  world.cotenant(["slot", "--size", "1", "--", "git", "--version"]);
  await until(() => !isAlive(Number(world.read("../pid"))));
});

story("a session whose process id has gone to a later process is dead", onWindows, (world) => {
  world.edits("peer", "src/auth.ts");
  const states = () => JSON.parse(world.cotenant(["status", "--json", "--all"])).sessions.map(({ state }) => state);
  assert.deepEqual(states(), ["live"]);
  const folder = ".git/cotenant/sessions";
  for (const name of fs.readdirSync(world.path(folder)).filter((each) => each.endsWith(".json"))) {
    const record = JSON.parse(world.read(`${folder}/${name}`));
    record.process.seenAt -= 3_600_000;
    world.write(`${folder}/${name}`, JSON.stringify(record));
  }
  assert.deepEqual(states(), ["dead"]);
});
