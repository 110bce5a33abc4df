import { describe, expect, test } from "vitest";
import { until } from "../../harness/sandbox.mjs";
import { shellLine } from "../../src/system/text.ts";
import { startClaude } from "../support/claude.ts";
import { offline, startAgent } from "../support/mock-model.ts";
import { installPacked } from "../support/packed.ts";
import { LINES, sandbox } from "../support/sandbox.ts";
import { cline, codex, copilot, droid, gemini, kimi, opencode, opencode2, PI, pi, qwen } from "./clients.ts";

const sessionsIn = (box) => JSON.parse(box.sh("cotenant status --json")).sessions;
const filesOf = (box, client) =>
  JSON.stringify(
    sessionsIn(box)
      .filter((each) => each.client === client)
      .map(({ files }) => files),
  );

const peerReports = (box, type, call) =>
  JSON.parse(
    box.sh("cotenant hook generic", { input: JSON.stringify({ type, sessionId: "peer", cwd: box.repo, call }) }),
  );

const SKILL = /cotenant\/SKILL\.md|Work in a git repository that other/;

const SLOW_SCRIPT = `import { execSync } from "node:child_process";
setTimeout(() => execSync("git checkout theirs.txt"), 4000);`;

/** A live session of no real client, which has changed theirs.txt and line 2 of both.txt. */
function boxWithPeer() {
  const box = sandbox({ "mine.txt": LINES, "theirs.txt": LINES, "both.txt": LINES, "slow.mjs": SLOW_SCRIPT });
  for (const file of ["theirs.txt", "both.txt"]) {
    const content = LINES.replace("line 2\n", "the peer's\n");
    const call = { kind: "edit", edits: [{ type: "write", path: file, content }] };
    peerReports(box, "before-call", call);
    box.write(file, content);
    peerReports(box, "after-call", call);
  }
  return box;
}

const start = (box, client) => (client ? startAgent(box, client(box)) : startClaude(box));

/** Some clients change no file that their model has not read. */
async function readsAndEdits(agent, box, file, from, to) {
  await agent.calls(...agent.client.read(box.path(file)));
  return agent.edits(file, from, to);
}

/** `lacks` is what the client gives no way to do. The table in docs/clients.md follows this one. */
describe.each([
  ["Claude Code", "claude-code"],
  ["pi", "pi", (box) => pi(box, ["--approve"])],
  ["Codex", "codex", codex],
  ["Gemini CLI", "gemini", gemini],
  ["Copilot CLI", "copilot", copilot],
  ["OpenCode 1", "opencode", opencode],
  ["OpenCode 2", "opencode", opencode2],
  ["Qwen Code", "qwen", qwen],
  ["Droid", "droid", droid, ["failures"]],
  ["Kimi Code", "kimi", kimi, ["project", "warnings", "failures"]],
  ["Cline", "cline", cline, ["skill"]],
])("%s", (_, id, client, lacks = []) => {
  test("it is seen, credited, refused, warned and told of a loss, and its slow command is followed", async () => {
    const box = boxWithPeer();
    box.sh(`cotenant install ${id} --yes`);
    const agent = await start(box, client);

    await readsAndEdits(agent, box, "mine.txt", "line 12", "my line");
    expect(box.read("mine.txt")).toContain("my line");
    expect(sessionsIn(box).filter((each) => each.client === id)).toMatchObject([{ state: "live" }]);
    await expect.poll(() => filesOf(box, id), { timeout: 10_000 }).toContain("mine.txt");
    expect(filesOf(box, id)).not.toContain("theirs.txt");

    expect(await agent.runs("git reset --hard")).toMatch(/cotenant blocked `git reset --hard`.*theirs\.txt/s);
    expect(box.read("theirs.txt")).toContain("the peer's");

    const wipe = { kind: "shell", command: "./wipe" };
    peerReports(box, "before-call", wipe);
    box.sh("git checkout mine.txt");
    peerReports(box, "after-call", wipe);
    expect(await agent.runs("touch next.txt")).toMatch(/mine\.txt was wiped out.*cotenant restore/s);

    const warning = await readsAndEdits(agent, box, "both.txt", "line 18", "mine too");
    expect(warning.includes("same-file")).toBe(!lacks.includes("warnings"));
    await agent.runs("cotenant claim the-api");
    const { name } = sessionsIn(box).find((each) => each.client === id);
    expect(box.run("cotenant claim the-api")).toMatchObject({ status: 1, stderr: expect.stringContaining(name) });

    // Where the client can, it reports this command as ended long before it does its harm.
    await agent.calls(...(agent.client.slow ?? agent.client.shell)("node slow.mjs"));
    // Git removes the file before it writes it.
    await until(() => box.run("cat theirs.txt").stdout === LINES);
    expect(await agent.finishes()).toBe(0);
    const heard = [];
    const peerHears = () => heard.push(peerReports(box, "prompt").context) && heard.join();
    await expect
      .poll(peerHears, { timeout: 10_000 })
      .toMatch(/theirs\.txt was wiped out while.*slow\.mjs.*cotenant restore/s);
  });

  test("a stale rewrite is refused, a failure is explained, and a turn is taken back", async () => {
    const box = boxWithPeer();
    box.sh(`cotenant install ${id} --yes ${lacks.includes("project") ? "" : "--project"}`);
    const agent = await start(box, client);
    expect(SKILL.test(JSON.stringify(agent.request)), "the skill is offered").toBe(!lacks.includes("skill"));
    const reads = () => agent.calls(...agent.client.read(box.path("mine.txt")));
    await reads();
    box.sh("echo landed >> mine.txt && git commit -qm Landed mine.txt");

    expect(await agent.runs("echo rewritten > mine.txt")).toMatch(/landed.*rule stale-write/s);
    await reads();
    await agent.runs("echo rewritten > mine.txt");
    expect(box.read("mine.txt")).toBe("rewritten\n");
    const failure = await agent.runs("sh -c 'echo theirs.txt:2: error: bad; exit 1'");
    expect(failure.includes("uncommitted work of others")).toBe(!lacks.includes("failures"));

    await agent.runs("cotenant undo --turns 1 --yes");
    expect(box.read("mine.txt")).toBe(`${LINES}landed\n`);
  });
});

test.each(Object.entries({ pi, codex, gemini, copilot, qwen, droid, kimi }))(
  "a failing gate holds the turn of %s",
  async (id, client) => {
    const box = sandbox({ "a.txt": LINES });
    box.sh(`cotenant install ${id} --yes`);
    box.write(
      "../home/.config/cotenant/config.json",
      JSON.stringify({ gate: { command: "echo two tests fail; false" } }),
    );
    const agent = await startAgent(box, client(box));
    await readsAndEdits(agent, box, "a.txt", "line 12", "broken");
    expect(await agent.triesToStop()).toContain("two tests fail");
    expect(await agent.finishes()).toBe(0);
  },
);

test("pi and Claude Code protect each other, in the same words", async () => {
  const box = sandbox({ "a.txt": LINES, "b.txt": LINES });
  box.sh("cotenant install pi claude-code --yes");
  const agents = await Promise.all([startAgent(box, pi(box)), startClaude(box)]);
  await agents[0].edits("a.txt", "line 12", "by pi");
  await agents[1].edits("b.txt", "line 12", "by Claude Code");
  const [toPi, toClaude] = [await agents[0].runs("git checkout ."), await agents[1].runs("git checkout .")];
  expect(toPi).toMatch(/b\.txt.*Claude Code/);
  expect(toClaude).toMatch(/a\.txt.*, pi,/);
  expect(toClaude).toContain(toPi.split("\n")[0]);
  expect(box.sh("git diff --name-only")).toBe("a.txt\nb.txt");
});

test("the npm package is a pi package, with /sessions and /sessions claim", async () => {
  const box = boxWithPeer();
  box.sh(shellLine(offline([...PI, "install", installPacked(box)])), { env: { PI_OFFLINE: "1" } });
  const agent = await startAgent(box, pi(box, [], ["/sessions claim the login page", "/sessions", "go"]));
  expect(await agent.runs("git stash")).toContain("cotenant blocked");
  expect(agent.output).toMatch(/theirs\.txt.*the login page/s);
  expect(box.run("cotenant claim 'the login page'").status).toBe(1);
});

test("Copilot CLI, which also runs the project's hooks for Claude Code and VS Code, is one session and is warned once", async () => {
  const box = boxWithPeer();
  box.sh("cotenant install copilot claude-code vscode --project --yes");
  const agent = await startAgent(box, copilot(box));
  expect((await agent.edits("both.txt", "line 18", "mine too")).match(/same-file/g)).toHaveLength(1);
  expect(sessionsIn(box).map(({ client }) => client)).toEqual(["generic", "copilot"]);
});

test("in Codex's sandbox, reading commands work and one that writes asks for approval to leave it", async ({
  skip,
}) => {
  const box = boxWithPeer();
  box.sh("cotenant install codex --yes");
  const agent = await startAgent(box, codex(box, "workspace-write"));
  const attempt = await agent.runs("echo $((6 * 7)); touch .git/probe");
  skip(!attempt.includes("Read-only file system"), `Codex's sandbox does not run here: ${attempt}`);
  expect(await agent.runs("cotenant status")).toMatch(/exited with code 0.*theirs\.txt/s);
  expect(await agent.runs("cotenant explain 'git reset --hard'")).toContain("discard-peer-work");
  expect(await agent.runs("cotenant claim the-api")).toContain("needs the client's approval");
});
