import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, test } from "vitest";
import { owners, status } from "../guard/support.ts";
import { CLI } from "../support/sandbox.ts";
import { Agent, scene } from "../support/scene.ts";

/** A hook as its own process. With `killAfter`, it is killed that many milliseconds after it gets its payload. */
async function hook(agent, event, fields, killAfter) {
  const child = spawn(process.execPath, [CLI, "hook", "claude-code"], {
    env: { ...agent.scene.env, ...agent.env },
    stdio: ["pipe", "ignore", "ignore"],
  });
  child.stdin.on("error", () => undefined).end(agent.payload(event, fields));
  const timer = killAfter === undefined ? undefined : setTimeout(() => child.kill("SIGKILL"), killAfter);
  await once(child, "exit");
  clearTimeout(timer);
}

test("parallel hooks lose no record, though others are killed at any moment beside them", async () => {
  const world = scene();
  const agentNamed = (name) => new Agent(world, { name, cwd: world.repo, client: world.client() });
  const write = async (agent, file, killAfter) => {
    const fields = {
      tool_name: "Write",
      tool_use_id: file,
      tool_input: { file_path: world.path(file), content: file },
    };
    await hook(agent, "PreToolUse", fields, killAfter);
    world.write(file, file);
    await hook(agent, "PostToolUse", fields, killAfter);
  };
  const started = performance.now();
  await write(agentNamed("gauge"), "gauge.txt");
  const span = (performance.now() - started) * 2;

  const [steady, doomed] = [
    ["a", "b", "c", "d"],
    ["x", "y", "z"],
  ].map((names) => names.map(agentNamed));
  const rounds = [0, 1, 2];
  await Promise.all([
    ...steady.map(async (agent) => {
      for (const round of rounds) await write(agent, `${agent.name}${round}`);
    }),
    ...doomed.map(async (agent, index) => {
      for (const round of rounds) await write(agent, `${agent.name}${round}`, (span * (index * 3 + round + 1)) / 9);
    }),
  ]);

  expect(owners(world)).toMatchObject(
    Object.fromEntries(steady.flatMap(({ name }) => rounds.map((round) => [`${name}${round}`, name]))),
  );
  expect(status(world).health).toMatchObject({ damaged: [], errors: 0 });
  expect(doomed[0].asks("git clean -f").rules).toContain("discard-peer-work");
});
