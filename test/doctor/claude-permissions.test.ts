// The model of Claude Code's permissions, held to the real client. Every call is made in both, and they must agree.
import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { deadRules } from "../../src/clients/claude-code/permissions/dead.ts";
import { decideCall } from "../../src/clients/claude-code/permissions/decide.ts";
import { claudeSettings, isTrustedByClaude, permissionsOf } from "../../src/clients/claude-code/settings.ts";
import { treeAt } from "../../src/system/git/trees.ts";
import { startClaude } from "../support/claude.ts";
import { sandbox } from "../support/sandbox.ts";
import { SETTINGS } from "./support.ts";

const hasSandbox = spawnSync("sh", ["-c", "bwrap --ro-bind / / --unshare-net true && socat -V"]).status === 0;

const bash = (...patterns) => patterns.map((pattern) => `Bash(${pattern})`);
const write = (...files) => files.map((file) => ({ file }));

/** Under `-p` nobody can be asked, and the model is told that approval is missing. */
function outcomeOf(heard) {
  if (/has been denied|is denied|deny rule|Cannot write .* plan mode/.test(heard)) return "denied";
  return /haven't granted|(requires?|needs) approval|can't be checked|sensitive file|HOOK ASKS/.test(heard)
    ? "asked"
    : "run";
}

/** Gives the real outcomes by call, and the rules that the model calls dead. */
async function compare({ user = {}, project, local, trusted, hook = "allow" }, calls) {
  const box = sandbox({ "a.txt": "a\n" });
  const files = { [SETTINGS]: user, ".claude/settings.json": project, ".claude/settings.local.json": local };
  for (const [file, settings] of Object.entries(files)) if (settings) box.write(file, JSON.stringify(settings));
  if (trusted)
    box.write("../home/.claude.json", JSON.stringify({ projects: { [box.repo]: { hasTrustDialogAccepted: true } } }));
  for (const name of ["denied", "asked", "allowed", "both", "other"]) box.program(name, "echo done");

  const tree = treeAt(box.repo);
  const places = { cwd: box.repo, home: box.home };
  const permissions = permissionsOf(claudeSettings(box.env, tree), { trusted: isTrustedByClaude(box.env, tree) });
  // Without the variable the client refuses `bypassPermissions` to root.
  const agent = await startClaude(box, { permissions: [], env: { IS_SANDBOX: "1" } });
  const [real, model] = [{}, {}];
  for (const call of calls) {
    const file = call.file && box.path(call.file);
    const heard = await (file ? agent.calls("Write", { file_path: file, content: "x" }) : agent.runs(call));
    real[call.file ?? call] = outcomeOf(heard);
    const toolCall = file ? { tool: "Write", file } : { tool: "Bash", command: call };
    model[call.file ?? call] = decideCall(permissions, toolCall, hook, places).outcome;
  }
  expect(model).toEqual(real);
  return { real, dead: deadRules(permissions, places).map(({ rule }) => `${rule.list} ${rule.text}`) };
}

const RULES = {
  deny: [...bash("denied *"), "Edit(denied/**)"],
  ask: [...bash("asked *", "both *", "mv *", "denied x *"), "Edit(asked/**)"],
  allow: [...bash("allowed *", "both *"), "Edit(allowed/**)"],
};

const CALLS = [
  ...["denied x", "asked x", "allowed x", "both x", "other x", "ls", "touch new", "mv a.txt b.txt"],
  ...["other x && asked x", "X=1 asked x", "other $(asked x)"],
  ...write("denied/f", "asked/f", "allowed/f", "other/f"),
];

const SANDBOX = { enabled: true, autoAllowBashIfSandboxed: true, excludedCommands: ["other outside *"] };

test.each(["default", "acceptEdits", "bypassPermissions", "dontAsk"])(
  "in the mode %s, deny comes before ask, and ask before the mode and allow",
  async (defaultMode) => {
    const { real, dead } = await compare({ user: { permissions: { ...RULES, defaultMode } } }, CALLS);
    expect(real["mv a.txt b.txt"]).toBe(defaultMode === "dontAsk" ? "denied" : "asked");
    expect(dead).toEqual(expect.arrayContaining(["ask Bash(denied x *)", "allow Bash(both *)"]));
    expect(dead.includes("ask Bash(mv *)")).toBe(defaultMode === "dontAsk");
  },
);

test("the sandbox comes after an ask rule that names a command, and before one for all of Bash", async ({ skip }) => {
  skip(!hasSandbox, "Claude Code's sandbox needs bubblewrap and socat");
  const permissions = { ...RULES, ask: [...RULES.ask, "Bash"] };
  const { real, dead } = await compare({ user: { permissions, sandbox: SANDBOX } }, [...CALLS, "other outside x"]);
  expect(real).toMatchObject({ "mv a.txt b.txt": "asked", "other x": "run", "other outside x": "asked" });
  expect(dead).toContain("ask Bash");
  expect(dead).not.toContain("ask Bash(mv *)");
});

test("the sandbox allows nothing unless it is told to", async ({ skip }) => {
  skip(!hasSandbox, "Claude Code's sandbox needs bubblewrap and socat");
  const { real, dead } = await compare({ user: { permissions: { ask: ["Bash"] }, sandbox: { enabled: true } } }, [
    "ls",
  ]);
  expect([real, dead]).toEqual([{ ls: "asked" }, []]);
});

test("a hook's question is shadowed by nothing but a deny rule", async () => {
  const reply = { hookEventName: "PreToolUse", permissionDecision: "ask", permissionDecisionReason: "HOOK ASKS" };
  const command = `echo '${JSON.stringify({ hookSpecificOutput: reply })}'`;
  const user = {
    permissions: { ...RULES, defaultMode: "bypassPermissions" },
    hooks: { PreToolUse: [{ hooks: [{ type: "command", command }] }] },
    sandbox: hasSandbox ? SANDBOX : undefined,
  };
  const { real } = await compare({ user, hook: "ask" }, ["denied x", "allowed x", "other x"]);
  expect(Object.values(real)).toEqual(["denied", "asked", "asked"]);
});

test("rules match commands and paths as the model says, and those that it calls dead do not fire", async () => {
  const working = [
    ...bash("both a:*", "both exact", "both * mid", "both pre*", "both * two *", "both p | other", "git push *"),
    ...["Edit(*.env)", "Edit(./dot/**)", "Edit(plain)", "Edit(two/deep/**)", "Edit(~/own/**)", "Read(secret/**)"],
  ];
  const dead = {
    "Bash(both q * | other)": "both q 1 | other",
    "Bash(both r * && other *)": "both r 1 && other 2",
    "Bash(both s | other:*)": "both s | other x",
    "Bash(both t :*)": "both t x",
    "Bash(both u*:*)": "both uu x",
    "bash(both v *)": "both v x",
    "Bash(both w *": "both w x",
    "Bash (both y *)": "both y x",
    "Write(w/**)": { file: "w/f" },
    "MultiEdit(m/**)": { file: "m/f" },
  };
  const allow = [...bash("both *", "other *", "allowed *", "asked a && asked b"), "Edit(**)"];
  const found = await compare({ user: { permissions: { deny: [...working, ...Object.keys(dead)], allow } } }, [
    ...["", " a", " a b", " ab", " exact", " exact y", " x mid", " mid", " prefix", " x two", " x two y", " 'a'"].map(
      (args) => `both${args}`,
    ),
    ...["X=1", "timeout 5", "env", "nohup", "command", "echo x | xargs", "allowed x;"].map(
      (front) => `${front} both a`,
    ),
    ...["both p | other", "allowed $(both a)", "(both a)", "../bin/both a", "sh -c 'both a'", "git -C . push x"],
    ...[
      "both exact > out",
      "X=1 allowed x",
      "timeout 5 allowed x",
      "env allowed x",
      "allowed x | cat",
      "allowed x > out",
    ],
    ...["allowed x && asked x", "asked a && asked b", "echo x > a.env", "rm b.env"],
    ...write("a.env", "sub/a.env", "dot/f", "sub/dot/f", "plain/f", "sub/plain", "two/deep/f", "sub/two/deep/f"),
    ...write("../home/own/f", "sub/secret/f", ".git/f"),
    ...Object.values(dead),
  ]);
  expect(found.dead).toEqual(Object.keys(dead).map((rule) => `deny ${rule}`));
  for (const call of Object.values(dead)) expect(found.real[call.file ?? call], call).toBe("run");
});

test.each([false, true])(
  "a project's allow rules wait for trust (%s), and it cannot bypass permissions",
  async (trusted) => {
    const project = {
      permissions: { allow: bash("allowed *"), deny: ["Edit(/top/**)"], defaultMode: "bypassPermissions" },
    };
    const local = { permissions: { allow: [...bash("both *"), "Edit(lib/**)"] } };
    const calls = ["allowed x", "both x", "other x", ...write("top/f", "sub/top/f", "lib/f", "sub/lib/f")];
    const { real, dead } = await compare({ project, local, trusted }, calls);
    expect(real["allowed x"]).toBe(trusted ? "run" : "asked");
    expect(dead).toEqual(trusted ? [] : ["allow Bash(allowed *)"]);
  },
);

test("a mode that does not exist voids the whole file", async () => {
  const { real, dead } = await compare({ user: { permissions: { deny: bash("denied *"), defaultMode: "yolo" } } }, [
    "denied x",
  ]);
  expect([real, dead]).toEqual([{ "denied x": "asked" }, ["deny Bash(denied *)"]]);
});
