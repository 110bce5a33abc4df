import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { expectWorkingInstall } from "../clients/working-install.ts";
import { PROJECT, sandbox } from "../support/sandbox.ts";

/** Runs `npm install` on a git URL of the project as it is on disk. */
function installFromGit(box, options, cwd) {
  const source = path.join(box.base, "source");
  const files = box.sh("git -c safe.directory='*' ls-files -z --cached --others --exclude-standard", { cwd: PROJECT });
  for (const file of files.split("\0").filter((name) => name && fs.existsSync(path.join(PROJECT, name))))
    fs.cpSync(path.join(PROJECT, file), path.join(source, file));
  box.sh("git init -q && git add -A && git commit -qm source", { cwd: source });
  // npm fetches the build's tools, so it keeps the user's own registry settings and cache.
  const setting = (name) => execFileSync("npm", ["config", "get", name], { encoding: "utf8" }).trim();
  const env = {
    ...process.env,
    ...box.env,
    npm_config_userconfig: setting("userconfig"),
    npm_config_cache: setting("cache"),
  };
  box.sh(`npm install ${options} --no-audit --no-fund 'git+file://${source}'`, { cwd, env, timeout: 280_000 });
}

test("installed into a project from a git URL, which builds it first, the demo and the hook work", () => {
  const box = sandbox();
  box.write("../app/package.json", "{}");
  installFromGit(box, "", "../app");
  box.program("cotenant", `exec '${box.base}/app/node_modules/.bin/cotenant' "$@"`);
  expectWorkingInstall(box);
});

test("installed globally from a git URL, it is a copy that outlives npm's clone, and works", () => {
  const box = sandbox();
  fs.rmSync(path.join(box.bin, "cotenant"));
  installFromGit(box, `--global --prefix '${box.base}'`, box.home);
  const command = fs.realpathSync(path.join(box.bin, "cotenant"));
  expect(command).toBe(path.join(box.base, "lib/node_modules/cotenant/dist/cli.js"));
  expectWorkingInstall(box);
});
