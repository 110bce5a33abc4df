// Three real Claude Code sessions and a person, in a workspaces monorepo with real prettier, husky and lint-staged.
import path from "node:path";
import { expect, test } from "vitest";
import { startClaude } from "../support/claude.ts";
import { PROJECT, sandbox } from "../support/sandbox.ts";
import { subjects, upstream } from "./support.ts";

const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
const INSTALL = "npm install --offline --no-audit --no-fund -s";
const TESTS = (name, check) =>
  `const assert = require("node:assert");\nconst ${name} = require("./index.js");\n\nassert.ok(${check});\n`;

function monorepo() {
  const box = sandbox({
    "package.json": json({
      name: "shop",
      private: true,
      workspaces: ["packages/*"],
      scripts: { test: "node packages/lib/test.js && node packages/app/test.js", format: "prettier --write packages" },
      "lint-staged": { "*.js": "prettier --write" },
    }),
    ".gitignore": "node_modules\n",
    ".husky/pre-commit": "lint-staged\n",
    "README.md": "# Shop\n\nIt sells things.\n\n## Use\n\nRun it.\n",
    "packages/lib/package.json": json({ name: "lib", version: "1.0.0" }),
    "packages/lib/index.js": "exports.add = (a, b) => a + b;\n\n// Prices\n\n// Text\n\n// End\n",
    "packages/lib/test.js": TESTS("lib", "lib.add(1, 2) === 3"),
    "packages/app/package.json": json({ name: "app", version: "1.0.0", dependencies: { lib: "1.0.0" } }),
    "packages/app/index.js": 'const lib = require("lib");\n\nexports.total = () => lib.add(2, 3);\n',
    "packages/app/test.js": TESTS("app", "app.total() === 5"),
  });
  // The tools come from this project's own install, since the sandbox has no network.
  box.env.PATH += path.delimiter + path.join(box.base, "tools");
  box.sh(
    `mkdir ../tools && for tool in prettier husky lint-staged; do ln -s '${PROJECT}/node_modules/.bin/'$tool ../tools/; done`,
  );
  for (const name of ["money", "dates"]) box.write(`../${name}/package.json`, json({ name, version: "1.0.0" }));
  box.sh(`${INSTALL} && husky && git add -A && git commit -qm Lockfile`);
  box.addRemote().sh("cotenant install claude-code --yes");
  return box;
}

/** Runs a line, and the advice if it is refused. Gives all that the model heard. */
async function does(agent, line) {
  const heard = await agent.runs(`${line} && echo DONE-$?`);
  const advice = /^Instead: `(.*)`$/m.exec(heard)?.[1];
  const all = advice ? `${heard}\n${await agent.runs(advice)}` : heard;
  expect(all, line).toContain("DONE-0");
  return all;
}

test("a working day: install, format, commit, upstream moves, and one session branches and lands", async () => {
  const box = monorepo();
  const start = (name) => startClaude(box, { args: ["--name", name] });
  const [ana, ben, cy] = [await start("ana"), await start("ben"), await start("cy")];
  const LIB = "packages/lib/index.js";
  const draft = "# Shop\n\nIt sells things, and this sentence is not finished\n\n## Use\n\nRun it.\n";
  box.write("README.md", draft);

  await does(ana, `${INSTALL} ../money`);
  await does(ben, `${INSTALL} ../dates`);
  await ana.edits(LIB, "// Prices\n", "// Prices\nexports.tax=(n)=>n*2\n");
  await ben.edits(LIB, "// Text\n", "// Text\nexports.shout=(s)=>s.toUpperCase()\n");
  await cy.edits("packages/app/index.js", "exports.total", "exports.count=()=>1\nexports.total");
  await does(ben, "npm run -s format");
  expect(await does(ana, "npm test && git add -A && git commit -qm Tax")).toContain("cotenant blocked");

  upstream(box, "echo MIT > LICENSE", "Licence");
  await does(ben, "git stash && git pull --rebase && git stash pop");
  await does(ben, "git add -A && git commit -qm Shout && git push -q");

  const moved = await does(cy, "git checkout -b feature/count && npm test");
  const tree = box
    .sh("git worktree list --porcelain")
    .match(/^worktree (.*)/gm)[1]
    .slice("worktree ".length);
  expect(moved).toContain("EnterWorktree");
  await cy.calls("EnterWorktree", { path: tree });
  expect(await cy.runs("git branch --show-current")).toContain("feature/count");
  await cy.edits(`${tree}/${LIB}`, "// End\n", "// End\nexports.one=1\n");
  await does(cy, `node -e 'process.exit(require("lib").one - 1)' && git add -A && git commit -qm Count`);
  await ana.edits("packages/app/test.js", "=== 5", "> 4");
  await does(cy, "cotenant land --yes");
  await does(ana, "git commit -qm Looser packages && git push -q");
  for (const agent of [ana, ben, cy]) expect(await agent.finishes()).toBe(0);

  expect(subjects(box, "origin/main")).toEqual(["Looser", "Count", "Shout", "Tax", "Licence", "Lockfile", "first"]);
  expect([box.sh("git status --short"), box.read("README.md")]).toEqual(["M README.md", draft]);
  expect(box.read(LIB)).toContain("exports.one = 1;");
  const filesOf = (subject) => box.sh(`git show --format= --name-only ':/^${subject}'`).split("\n");
  expect(filesOf("Tax")).toEqual(["package-lock.json", "package.json", LIB]);
  expect(filesOf("Count")).toEqual(["packages/app/index.js", LIB]);
  expect(box.sh("git show ':/^Tax'")).not.toMatch(/shout|dates/);
  box.sh("git clone -q origin.git check", { cwd: box.base });
  for (const commit of box.sh("git rev-list origin/main~5..origin/main").split("\n"))
    box.sh(`git checkout -q ${commit} && npm ci --offline -s && npm test && prettier --check packages`, {
      cwd: "../check",
    });
  expect(box.sh("cotenant log")).not.toMatch(/override/i);
}, 600_000);
