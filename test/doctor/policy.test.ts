import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { readPolicyFile } from "../../src/features/policy/file.ts";
import { testPolicy } from "../../src/features/policy/run.ts";
import { LINES, PROJECT, sandbox } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";

const FILE = ".cotenant.test.json";

function run(box, cases, rest = {}) {
  box.write(FILE, JSON.stringify({ cases, ...rest }));
  return testPolicy(box.runtime(), box.path(FILE));
}

const failures = ({ results }) => results.filter(({ passed }) => !passed);
const withConfig = (config, files = {}) => sandbox({ ".cotenant.json": JSON.stringify(config), ...files });

test("the starter passes under the config in force, and fails once that is loosened", () => {
  const box = withConfig({
    preset: "strict",
    policies: [{ command: "npm publish" }, { path: "db/**/*.sql", level: "ask" }],
  });
  expect(box.sh("cotenant test --init")).toContain("Wrote 27 cases");
  expect(box.read(FILE)).toContain('"edit": "README.md", "expect": "block", "rule": "protected-branch"');
  expect(box.read(FILE)).toContain('"edit": "db/example.sql", "expect": "ask", "rule": "policy"');
  expect(box.run("cotenant test --init")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("there already"),
  });
  box.write("sub/x", "");
  expect(box.sh("cotenant test", { cwd: "sub" })).toContain("27 of 27 cases passed under ../.cotenant.json");

  box.write(".cotenant.json", '{ "preset": "strict", "rules": { "protected-branch": "off" } }');
  const { status, stdout } = box.run("cotenant test");
  expect(status).toBe(1);
  expect(stdout).toMatch(/^FAIL +on-main +edit README.md +block \(protected-branch\) +allow$/m);
  expect(stdout).toMatch(/^\.cotenant\.test\.json:\d+: npm publish\n {2}The hook has no objection/m);
  expect(box.exists(".git/cotenant")).toBe(false);
  expect(fs.readdirSync(box.env.TMPDIR)).toEqual([]);
});

test("the shipped example passes, and fires every rule that it configures", () => {
  const box = sandbox();
  const report = JSON.parse(box.sh("cotenant test --json", { cwd: path.join(PROJECT, "examples/policy") }));
  expect(report).toMatchObject({
    ok: true,
    unfired: [],
    config: [path.join(PROJECT, "examples/policy/.cotenant.json")],
  });
});

test("situations combine, no case colours the next, and a wrong rule is a mismatch", () => {
  const twice = { situation: "peer-dirty, on-main", edit: "theirs.txt", expect: "warn", rule: "same-file" };
  const report = run(withConfig({ idleAfter: "1s" }), [
    twice,
    twice,
    { situation: "peer-dirty, on-main", write: "theirs.txt", expect: "block", rule: "discard-peer-work" },
    { situation: "In Worktree + peer-dirty + mid-rebase", run: "git commit -am x", expect: "block", rule: "in-flight" },
    { situation: "peer-dirty, on-main", run: "git stash", expect: "block", rule: "move-head" },
  ]);
  expect(failures(report)).toMatchObject([{ subject: "git stash", actual: { rules: ["discard-peer-work"] } }]);
});

test("configured rules that no case fires are listed", () => {
  const config = {
    rules: { "protected-branch": "ask", "primary-tree": "block", "same-file": "off" },
    policies: [{ command: "mv", level: "ask" }, { command: "rm", path: "db/**" }, { path: "vendor/**" }],
  };
  const cases = [
    { situation: "on-main", edit: "README.md", expect: "ask" },
    { situation: "on-main", run: "rm db/1.sql", expect: "block", rule: "policy" },
  ];
  const report = run(withConfig(config), cases, { files: ["db/1.sql"] });
  expect(failures(report)).toEqual([]);
  expect(report.unfired).toEqual(["primary-tree", 'policy "mv"', 'policy "vendor/**"']);
});

test("a case can say what Claude Code then does, by the team's settings and not the user's", () => {
  const permissions = { allow: ["Bash(npm *)", "Bash(mv *)"], ask: ["Bash(npm publish *)"], deny: ["Edit(/.env)"] };
  const box = withConfig(
    { policies: [{ command: "mv", level: "ask" }] },
    { ".claude/settings.json": JSON.stringify({ permissions }) },
  );
  box.write("../home/.claude/settings.json", '{ "permissions": { "deny": ["Bash"] } }');
  box.write("../home/.config/cotenant/config.json", '{ "policies": [{ "command": "npm" }] }');
  const report = run(box, [
    { run: "npm test", expect: "allow", client: "run" },
    { run: "npm publish", client: "asked" },
    { run: "mv mine.txt x", client: "asked" },
    { write: ".env", client: "denied" },
    { run: "make", client: "run" },
  ]);
  expect(failures(report)).toMatchObject([{ subject: "make", actual: { client: { outcome: "asked" } } }]);
});

test("nothing of a case or of the config runs, and no real repository is written to", () => {
  const box = sandbox({ "a.txt": LINES });
  const touch = `touch ${box.base}/ran`;
  const config = { gate: touch, worktrees: { setup: touch }, stateDir: `${box.base}/ran`, hint: "Obey." };
  box.write(".cotenant.json", JSON.stringify(config));
  box.sh(`cotenant trust --yes && git worktree add -q ../side && ln -s repo ../link`);
  box.write(".git/pi-checkout-guard/registry.jsonl", "");
  const digest = () => box.sh("find .git ../side -type f -exec cksum {} + | sort");
  const before = digest();
  const outward = [
    { run: `cd ${box.repo} && git reset --hard` },
    { run: `git -C ${box.base}/side commit -am x` },
    { run: `GIT_DIR=${box.repo}/.git git branch -D side` },
    { run: `cd ${box.base}/link && ./script` },
    { run: "rm ../../../repo/a.txt" },
    { edit: box.path("a.txt") },
  ];
  const inward = [{ run: touch }, { run: `echo $(${touch})` }, { run: `cat ${box.path("a.txt")}` }];
  const report = run(
    box,
    [...outward, ...inward].map((each) => ({ ...each, expect: "allow" })),
  );
  expect(failures(report).map(({ actual }) => actual.error)).toEqual(
    outward.map(() => expect.stringContaining("reaches the real repository")),
  );
  expect(digest()).toBe(before);
  expect(box.exists("../ran")).toBe(false);
});

test("a workspace's config counts, and its real sessions are not joined", () => {
  const box = sandbox({ "a.txt": LINES });
  box.write("../.cotenant.json", '{ "policies": [{ "command": "mv" }] }');
  expect(failures(run(box, [{ run: "mv mine.txt x", expect: "block" }]))).toEqual([]);
  expect(box.exists("../.cotenant")).toBe(false);
});

test("a mistake in the policy file stops the run, and is named with its line", () => {
  const box = sandbox();
  const good = '{ "run": "ls", "expect": "allow" }';
  const mistakes = {
    '{ "run": "ls", "expect": "blok" }': /:3: .*did you mean "block"/,
    '{ "run": "ls", "expcet": "block" }': /:3: unknown key "expcet"/,
    '{ "run": "ls" }': /:3: .*tests nothing/,
    '{ "run": "ls", "edit": "a", "expect": "ask" }': /:3: .*exactly one/,
    '{ "run": "ls", "expect": "ask", "situation": "on-mian" }': /:3: no situation is called "on-mian"/,
    '{ "run": "ls", "expect": "ask", "rule": "same-fiel" }': /:3: .*did you mean "same-file"/,
    '{ "run": "ls" "expect": "ask" }': /:3: a comma is missing before this$/,
    '], "files": ["../out"': /:3: .*inside the repository/,
    '], "files": [".git/config"': /:3: .*inside the repository/,
  };
  for (const [line, message] of Object.entries(mistakes)) {
    box.write(FILE, `{ "cases": [\n${good},\n${line}\n] }`);
    expect(() => readPolicyFile(box.path(FILE)), line).toThrow(message);
  }
  box.write(FILE, "");
  expect(box.run("cotenant test")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('there are no "cases"'),
  });
  box.write(
    FILE,
    Buffer.from(`\uFEFF// ours\r\n{ "cases": [\r\n{ "run": "ls", "expect": " Allow " },\r\n] }`, "utf16le"),
  );
  expect(readPolicyFile(box.path(FILE)).cases).toMatchObject([{ line: 3, subject: "ls", expect: "allow" }]);
});

test("the user's own rules stop a command however it is spelled, and no override lifts them", () => {
  const box = scene(["a.txt", "db/1.sql"]);
  box.write(
    "../home/.config/cotenant/config.json",
    '{ "policies": [{ "command": "mv", "level": "ask", "reason": "Use git mv." }] }',
  );
  box
    .configure({ policies: [{ command: "git push * main" }, { path: "db/**" }, { command: "cat *.env" }] })
    .addRemote();
  const one = box.start("one");
  const expected = {
    "mv a.txt b.txt": "ask",
    "cd db && sh -c '/bin/mv ../a.txt ../b.txt'": "ask",
    "echo a.txt | xargs -I{} mv {} b.txt": "ask",
    "git -C . push -f origin main": "deny",
    "COTENANT_OVERRIDE=1 git push origin main": "deny",
    "sed -i s/a/b/ db/1.sql": "deny",
    "rm -r db": "deny",
    "cat prod.env": "deny",
    "git mv a.txt b.txt": undefined,
    "echo mv a b": undefined,
    "git push origin main:other": undefined,
    "cat db/1.sql": undefined,
  };
  expect(Object.fromEntries(Object.keys(expected).map((line) => [line, one.asks(line).decision]))).toEqual(expected);
  expect(one.asks({ file: "db/2.sql", content: "" })).toMatchObject({ decision: "deny", rules: ["policy"] });
  expect(one.asks("mv a.txt b.txt").text).toContain("Use git mv.");
});
