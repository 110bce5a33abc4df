// An earlier release, built from this repository's history, for the tests of what it stored.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { PROJECT } from "./sandbox.ts";

/** False in a shallow clone or a source archive. */
export const hasRelease = (commit) => spawnSync("git", ["cat-file", "-e", commit], { cwd: PROJECT }).status === 0;

/** The path of its cli.js. The build is kept, and uses today's packages. */
export function builtRelease(commit) {
  const folder = path.join(PROJECT, "node_modules/.cache", `release-${commit}`);
  const isBuilt = () => fs.existsSync(path.join(folder, "dist/cli.js"));
  if (!isBuilt()) {
    // Another test file may be building it too.
    const cwd = `${folder}-${process.pid}`;
    fs.mkdirSync(cwd, { recursive: true });
    const archive = execFileSync("git", ["archive", commit], { cwd: PROJECT, maxBuffer: 2 ** 28 });
    execFileSync("tar", ["-x", "--exclude=test"], { cwd, input: archive });
    execFileSync(process.execPath, ["scripts/build.mjs"], { cwd });
    if (isBuilt()) fs.rmSync(cwd, { recursive: true });
    else fs.renameSync(cwd, folder);
  }
  return path.join(folder, "dist/cli.js");
}
