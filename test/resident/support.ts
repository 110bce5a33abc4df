import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { readReply } from "../../harness/claude-code.mjs";
import { until } from "../../harness/sandbox.mjs";
import { watchedScene } from "../watcher/support.ts";

/** Ana has work in a.txt, Ben has none, and the watcher answers the hooks that `install` has registered. */
export async function listening(files) {
  const box = watchedScene(files);
  const line = box.installedHook();
  box.write("../starts", "");
  box.write("../count.cjs", `if (process.argv[2] === "hook") require("fs").appendFileSync("${box.base}/starts", ".");`);
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  ana.edits("a.txt");

  const start = (input, { env, cwd = box.repo, argv = ["/bin/sh", "-c", line] } = {}) => {
    const [program, ...args] = argv;
    const child = spawn(program, args, { cwd, env: { ...box.env, NODE_OPTIONS: `-r ${box.base}/count.cjs`, ...env } });
    child.stdin.end(input);
    const ended = Promise.all([text(child.stdout), text(child.stderr), once(box.keep(child), "exit")]);
    return ended.then(([stdout, stderr, [status]]) => {
      if (status !== 0 || stderr) throw new Error(`exit ${status}: ${stderr}`);
      return stdout;
    });
  };
  const hook = async (agent, call, { event = "PreToolUse", env, ...options } = {}) =>
    readReply(await start(agent.payload(event, agent.fieldsOf(call)), { ...options, env: { ...agent.env, ...env } }));
  const watcher = await until(() => box.listeningWatcher());
  return { box, ana, ben, watcher, start, hook, nodeStarts: () => box.read("../starts").length };
}

/** Gives a PATH whose git waits, at its first start for which the shell's `condition` holds, until `release` is called. */
export function heldGit(box, condition = "true") {
  const [held, released] = [box.path("../held"), box.path("../released")];
  box.write(
    "../slow/git",
    `#!/bin/sh\nif ${condition} && mkdir ${held} 2>/dev/null; then while [ -d ${held} ] && [ ! -e ${released} ]; do sleep 0.05; done; fi\nPATH=\${PATH#*:} exec git "$@"\n`,
  );
  box.sh("chmod +x ../slow/git");
  return {
    env: { PATH: `${box.path("../slow")}:${box.env.PATH}` },
    isHeld: () => until(() => box.exists(held)),
    release: () => box.write(released, ""),
  };
}
