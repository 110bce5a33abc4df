// What the watcher costs. It reads /proc, so it is for Linux.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { PROJECT, quote, until } from "../harness/sandbox.mjs";
import { interleave, timed } from "./measure.mjs";
import { fileName, repositoryOf } from "./worlds.mjs";

/** Packages with no dependencies, so that they install from their tarballs alone. */
const PACKAGES = ["commander", "jsonc-parser", "picomatch", "smol-toml", "valibot"];
const IDLE_SECONDS = 20;

const megabytesOf = (pid) => Number(/VmRSS:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;

const cpuTimeOf = (pid) =>
  fs
    .readdirSync(`/proc/${pid}/task`)
    .reduce(
      (sum, task) => sum + Number.parseInt(fs.readFileSync(`/proc/${pid}/task/${task}/schedstat`, "utf8"), 10) / 1e6,
      0,
    );

/** From the start of the hook that starts it, until all its watches are set. */
async function restart(build, session) {
  const killed = build.watchers();
  build.killWatchers();
  // Hooks try to start it once a second at most.
  await pause(1100);
  return timed(async () => {
    build.start(build.installed, session, session.payload("PreToolUse", session.fieldsOf("true")));
    await until(() => ![undefined, ...killed].includes(build.readyWatcher(session.cwd)?.pid));
  });
}

/** Gives rows of samples, by their unit. */
export async function watcherAlone(build, session) {
  const ready = [];
  for (let count = 0; count < 9; count++) ready.push(await restart(build, session));
  const { pid } = build.readyWatcher(session.cwd);
  await pause(12_000);
  const [atRest, before] = [megabytesOf(pid), cpuTimeOf(pid)];
  await pause(IDLE_SECONDS * 1000);
  const idle = (cpuTimeOf(pid) - before) / IDLE_SECONDS;
  const sizes = [];
  for (let count = 1; count <= 100_000; count++) {
    fs.writeFileSync(path.join(session.cwd, fileName(100 + (count % 400))), `save ${count}\n`);
    if (count % 100 === 0) await pause(50);
    if (count % 2500 === 0) sizes.push(megabytesOf(pid));
  }
  await pause(3000);
  build.sh("git checkout -q -- $(git diff --name-only | grep -v '/file1\\?[0-9].txt')", session);
  return {
    ms: { "watcher, ready after": [ready], "watcher, CPU time in an idle second": [[idle]] },
    MB: {
      "watcher, at rest": [[atRest]],
      "watcher, events 25,000 to 50,000": [sizes.slice(10, 20)],
      "watcher, events 75,000 to 100,000": [sizes.slice(30)],
    },
  };
}

/** An install and a build into ignored folders, in two repositories of which one is watched. */
export async function besideWatcher(build, files, rounds) {
  const folders = PACKAGES.map((name) => quote(path.join(PROJECT, "node_modules", name)));
  build.sh(`npm pack --ignore-scripts ${folders.join(" ")}`, { cwd: build.base });
  const [esbuild, source] = ["node_modules/.bin/esbuild", "src"].map((name) => quote(path.join(PROJECT, name)));
  const commands = {
    "npm install": ["node_modules", "npm install --offline --ignore-scripts --no-audit --no-save ../*.tgz"],
    build: ["dist", `${esbuild} $(find ${source} -name '*.ts') --outdir=dist --sourcemap`],
  };
  const rows = {};
  for (const name of ["watched", "unwatched"]) {
    const cwd = repositoryOf(build, name, files);
    fs.writeFileSync(path.join(cwd, ".gitignore"), "node_modules\ndist\n");
    fs.writeFileSync(path.join(cwd, "package.json"), "{}");
    if (name === "watched") await restart(build, build.session(name, cwd));
    for (const [job, [output, command]] of Object.entries(commands))
      rows[`${job}, ${name}`] = () => {
        build.sh(`rm -rf ${output}`, { cwd });
        return timed(() => build.sh(command, { cwd }));
      };
  }
  await pause(3000);
  return interleave(rounds, [build], Object.fromEntries(Object.entries(rows).sort()));
}
