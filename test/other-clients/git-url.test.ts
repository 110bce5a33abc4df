import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "vitest";
import { expectWorkingInstall } from "../clients/working-install.ts";
import { PROJECT, sandbox } from "../support/sandbox.ts";

test("installed from a git URL, which builds it first, the demo and the hook work", () => {
  const box = sandbox();
  const source = path.join(box.base, "source");
  const files = box.sh("git -c safe.directory='*' ls-files -z --cached --others --exclude-standard", { cwd: PROJECT });
  for (const file of files.split("\0").filter((name) => name && fs.existsSync(path.join(PROJECT, name))))
    fs.cpSync(path.join(PROJECT, file), path.join(source, file));
  box.sh("git init -q && git add -A && git commit -qm source", { cwd: source });
  box.write("../app/package.json", "{}");
  // npm fetches the build's tools, so it keeps the user's own registry settings and cache.
  const setting = (name) => execFileSync("npm", ["config", "get", name], { encoding: "utf8" }).trim();
  const env = {
    ...process.env,
    ...box.env,
    npm_config_userconfig: setting("userconfig"),
    npm_config_cache: setting("cache"),
  };
  box.sh(`npm install --no-audit --no-fund 'git+file://${source}'`, { cwd: "../app", env });
  box.program("cotenant", `exec '${box.base}/app/node_modules/.bin/cotenant' "$@"`);
  expectWorkingInstall(box);
});
