// Commands that kill are only judged. Every process here is ended by its id.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { describe, expect, onTestFinished, test } from "vitest";
import { until } from "../../harness/sandbox.mjs";
import { explain } from "../../src/index.ts";
import { all, expectVerdicts, pair, status, verdict } from "../guard/support.ts";
import { lastLine } from "../worktrees/support.ts";

const SERVER = `const server = require("net").createServer().listen(0, "127.0.0.1", () =>
  require("fs").writeFileSync(process.argv[1], String(server.address().port)))`;

/** Left running by a shell that has ended. `word` is in its command line, and in no other. */
async function serve(box, agent, cwd) {
  const word = randomUUID();
  const line = `node -e '${SERVER}' '${box.base}/${word}' >/dev/null 2>&1 & echo $!`;
  const pid = Number(agent ? agent.runs(cwd ? `cd '${cwd}'; ${line}` : line).stdout : box.sh(line, { cwd }));
  onTestFinished(() => process.kill(pid));
  const port = await until(() => box.exists(`../${word}`) && Number(box.read(`../${word}`)));
  return { pid, port, word };
}

const waysToEnd = ({ pid, port, word }) => [
  `kill ${pid}`,
  `kill -9 -- ${pid}`,
  `pkill -f ${word}`,
  `pkill -KILL -f 'node.*${word}'`,
  `kill $(pgrep -f ${word})`,
  `ps aux | grep ${word} | grep -v grep | awk '{print $2}' | xargs kill -9`,
  `lsof -ti:${port} | xargs kill -9`,
  `kill -9 $(lsof -t -i :${port} -sTCP:LISTEN) 2>/dev/null || true`,
  `fuser -k ${port}/tcp`,
  `npx kill-port ${port}`,
];

describe.runIf(process.platform === "linux")("on Linux", () => {
  test("a peer's server is refused, the person's is asked about, and one's own passes", async () => {
    const { box, ana, ben } = pair();
    const [own, peers, persons] = [await serve(box, ana), await serve(box, ben), await serve(box)];
    const elsewhere = await serve(box, undefined, box.home);

    expectVerdicts(ana, {
      ...all(waysToEnd(peers), "deny kill-peer-process"),
      ...all(waysToEnd(persons), "ask kill-unowned-process"),
      ...all([...waysToEnd(own), `kill ${elsewhere.pid}`, `kill -0 ${peers.pid}`, "kill %1", "kill $!"], "pass"),
      [`kill ${ben.client.pid}`]: "deny kill-peer-process",
      "killall sleep": "deny kill-peer-process",
    });
    ben.end();
    expect(verdict(ana, `kill ${peers.pid}`)).toBe("pass");
  });

  test("the advice ends the caller's alone, by id", async () => {
    const { box, ana, ben } = pair();
    const [own, peers] = [await serve(box, ana), await serve(box, ben)];

    const { advice, text } = ana.asks(`pkill -9 -f '${own.word}|${peers.word}'; npm run dev`);

    expect(advice).toBe(`kill -9 ${own.pid}; npm run dev`);
    expect(text).toContain(`(pid ${peers.pid}, port ${peers.port}): "ben"`);
    expect(text).not.toContain("createServer");
  });

  test("a process is its client's even with no variable", async () => {
    const { box, ana, ben } = pair();
    const client = box.keep(spawn("sh", ["-c", "env -i sleep 600 & echo $!; wait"]));
    const child = Number((await once(client.stdout, "data"))[0]);
    onTestFinished(() => process.kill(child));
    ben.client = client;
    ben.fire("SessionStart", { source: "resume" });

    expect(verdict(ana, `kill ${child}`)).toBe("deny kill-peer-process");
  });

  test("PowerShell's commands are judged too", async () => {
    const { box, ben } = pair();
    const { pid } = await serve(box, ben);
    const levelOf = (command) =>
      explain({ kind: "shell", dialect: "powershell", command }, { cwd: box.repo, env: box.env, as: "ana" }).level;

    const lines = [
      `Stop-Process -Id ${pid} -Force`,
      `Get-Process -Id ${pid} | Stop-Process`,
      `taskkill /F /PID ${pid}`,
    ];
    expect([...lines, "Stop-Process -Name sleep"].map(levelOf)).toEqual(Array(4).fill("block"));
    expect(levelOf("Stop-Process -Name nothing-at-all")).toBe("allow");
  });

  test("status shows each session's servers, and a port that another tree serves gets one warning", async () => {
    const { box, ana, ben } = pair();
    const tree = lastLine(ben.runs("cotenant worktree new part"));
    const [here, there] = [await serve(box, ana), await serve(box, ben, tree)];

    const { servers } = status(box).sessions.find(({ name }) => name === "ben");
    expect(servers).toMatchObject([{ pid: there.pid, ports: [there.port] }]);
    expect(box.sh("cotenant status")).toContain(`:${there.port}`);
    const curl = ({ port }) => verdict(ana, `curl -s http://localhost:${port}/health`);
    expect([curl(here), curl(there), curl(there)]).toEqual(["pass", "warn other-tree-port", "pass"]);
  });
});

test("each tree keeps a block of ports of its own, and the agent's shell has it, after a move too", () => {
  const { box } = pair();
  const script = `${box.base}/env.sh`;
  const cy = box.start("cy", box.repo, { CLAUDE_ENV_FILE: script });
  const inShell = () => box.sh(`. '${script}'; sh -c 'echo $COTENANT_PORT'`);
  const first = box.sh("cotenant port");
  expect(inShell()).toBe(first);

  const second = box.sh("cotenant port", { cwd: lastLine(cy.runs("cotenant worktree move part")) });

  expect(Math.abs(second - first)).toBeGreaterThanOrEqual(10);
  expect([inShell(), box.sh("cotenant port")]).toEqual([second, first]);
});
