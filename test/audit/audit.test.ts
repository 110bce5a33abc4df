import { expect, test } from "vitest";
import { audit } from "../../src/features/audit/audit.ts";
import { sandbox } from "../support/sandbox.ts";

function audited(text, name = "run.sh") {
  const box = sandbox();
  box.write(name, text);
  const { files, findings } = audit(box.runtime(), [name]);
  return { ...files[0], found: findings.map(({ check, line }) => `${line} ${check}`).join(", ") };
}

const finds = (text, expected, name) => expect(audited(text, name)).toMatchObject({ found: expected, unchecked: [] });

const TIDY = 'git worktree remove "$dir"';

test.each([
  ["git checkout main", "1 branch-switch"],
  ['set -euo pipefail\n\ngit -c a.b=c switch --cre "$1"', "3 branch-switch"],
  ["git checkout -qb x\ngit checkout -", "1 branch-switch, 2 branch-switch"],
  ["gh pr checkout 3", "1 branch-switch"],
  ["true\nbash -c 'git checkout main'", "2 branch-switch"],
  ['out=$(\n  env git checkout "$base"\n)', "2 branch-switch"],
  ['go() {\n  git switch "$1"\n}', "2 branch-switch"],
  ['case "$1" in\n  a) exit ;;\n  b) git switch x ;;\nesac', "3 branch-switch"],
  ["DRY=1\nif [ $DRY = 0 ]; then\n  git switch x\nfi", "3 branch-switch"],
  ["true\ntrap 'git checkout main' EXIT", "2 branch-switch"],
  ['cd "$(dirname "$0")/.."\ngit switch x', "2 branch-switch"],
  ["git checkout -- a\ngit checkout main -- a\ngit checkout .\ngit checkout a.txt\ngit switch --help", ""],
  ['git checkout "$file"\ncd "$PROJECT/.worktrees/$1" && git switch x', ""],
  ["# git checkout main\necho 'git checkout main'\ncat <<'E'\ngit checkout main\nE", ""],
])("a branch switch in the shared tree: %j", (text, expected) => finds(text, expected));

test.each([
  [`dir=$(mktemp -d)\ngit worktree add "$dir"\ncd "$dir"\ngit switch x\n${TIDY}`, ""],
  [`dir="../run-$1"\ngit worktree add "$dir"\ngit -C "$dir" switch x\n${TIDY}`, ""],
  [`git worktree add "$dir"\ncd "$dir" || exit\ncd src\ngit switch x\n${TIDY}`, ""],
  [`git worktree add "$dir"\n(cd "$dir" && git switch x)\ngit switch x\n${TIDY}`, "3 branch-switch"],
  [`git worktree add "$dir"\npushd "$dir"\ngit switch x\npopd\ngit switch x\n${TIDY}`, "5 branch-switch"],
  [`git worktree add "$dir"\ncd "$other"\ngit switch x\n${TIDY}`, "3 branch-switch"],
  [`here=$PWD\ngit worktree add "$dir"\ncd "$dir"\ncd "$here"\ngit switch x\n${TIDY}`, "5 branch-switch"],
  ['cd "$WORKTREE"\ngit switch x\ncd "$MAIN_WORKTREE"\ngit switch x', "4 branch-switch"],
  ['cd "$(cotenant worktree new x)"\ngit switch y', ""],
  ["git clone ../lib.git\ncd lib\ngit switch x", ""],
  ["cotenant worktree run x -- git switch y", ""],
  ['git clone "$url" copy\ncd copy\ngit switch x', ""],
])("a switch in a tree of its own is none: %j", (text, expected) => finds(text, expected));

test.each([
  ["git stash -u\nnpm test\ngit stash pop", "1 stash-bracket"],
  ["trap 'git stash pop' EXIT\ngit stash push -m x", "2 stash-bracket"],
  ['git stash\nid=$(git rev-parse stash)\ngit stash apply "$id"\ngit stash list', ""],
  ['git branch -D "$b" 2>/dev/null || true\ngit branch "$b"', "1 force-delete-branch"],
  [`git branch --delete --force x\ngit worktree add -b x "$dir"\n${TIDY}`, "1 force-delete-branch"],
  [`git worktree add -B x "$dir"\n${TIDY}`, "1 force-delete-branch"],
  ['git branch "$b"\ngit branch -D "$b"\ngit branch -D "$old"\ngit branch "$new"', ""],
  ["npm test > /tmp/out.log\ncat /tmp/out.log", "1 fixed-temp-path"],
  ['true\nD=/tmp/build\nmkdir "$D"\ncp a "$D/a"', "2 fixed-temp-path"],
  ['make --out="${TMPDIR:-/tmp}/out"', "1 fixed-temp-path"],
  ['a > "$(mktemp /tmp/x.XXXX)"\na > /tmp/x.$$\na > "/tmp/x-$RANDOM"\nflock /tmp/x.lock a\ncat /tmp/theirs', ""],
  ["git worktree prune\ngit worktree add ../x", "2 worktree-cleanup"],
  [`done_() { ${TIDY}; }\ntrap done_ EXIT\ngit worktree add "$dir"`, ""],
])("the other hazards: %j", (text, expected) => finds(text, expected));

test.each([
  ["b=$(git branch --show-current)", "2 cwd-branch"],
  ['[ "$(git -C "$CLAUDE_PROJECT_DIR" rev-parse --abbrev-ref HEAD)" = main ] && exit 2', "2 cwd-branch"],
  ['b=$(git -C "$(dirname "$f")" symbolic-ref --short HEAD)', ""],
  ['cd "$(dirname "$f")" && git branch --show-current', ""],
])("a hook that judges a file must ask that file's tree: %j", (text, expected) => {
  finds(`f=$(jq -r .tool_input.file_path)\n${text}`, expected);
  finds(text, "");
});

const block = (code, language = "bash") => `\`\`\`${language}\n${code}\n\`\`\`\n`;

test.each([
  [`# Ship\n\n${block("git checkout -b <branch-name>")}`, "4 branch-switch"],
  [
    `1. Save:\n   ${block("   git stash").replace(/\n`/, "\n   `")}2. Back:\n${block("$ git stash pop\nDropped it", "console")}`,
    "3 stash-bracket",
  ],
  [`${block("git worktree add ../<name>\ncd ../<name>")}${block("git switch x", "")}Then \`git worktree remove\`.`, ""],
  [
    "Status: !`git switch x`\nFirst run `git checkout main`.\nNever run `git checkout main`.",
    "1 branch-switch, 2 branch-switch",
  ],
  [`Never do this:\n${block("git switch x")}${block("git switch x", "python")}${block("a (b", "")}`, ""],
  [block("git\u00a0switch x"), "2 branch-switch"],
  [`---\nisolation: worktree\n---\n${block("git switch x")}`, ""],
])("Markdown: %j", (text, expected) => finds(text, expected, "SKILL.md"));

test.each([
  [
    "settings.json",
    '{"hooks": {"Stop": [{"hooks": [\n// tidy\n{"command": "true\\ngit switch x"}]}]}}',
    "3 branch-switch",
  ],
  [
    "package.json",
    '{"scripts": {\n"a": "git stash && tsc && git stash pop"}, "description": "git switch x"}',
    "2 stash-bracket",
  ],
  [
    "run.mjs",
    '// execSync("git switch x")\nexecSync(`git switch ${name}`);\nspawnSync("git", ["switch", b], { cwd: worktree });',
    "2 branch-switch",
  ],
  ["run.py", 'import subprocess\nsubprocess.run(["git", "checkout", name], check=True)', "2 branch-switch"],
  ["run.ps1", "Write-Host hi\ngit checkout main", "2 branch-switch"],
  ["run.sh", "\ufeff#!/bin/sh\r\ntrue\r\ngit checkout main\r\n", "3 branch-switch"],
  ["run.sh", Buffer.from("\ufefftrue\ngit checkout main\n", "utf16le"), "2 branch-switch"],
])("commands are found in %s", (name, text, expected) => finds(text, expected, name));

test("an exemption needs a reason, and `allow` excuses one check on one line", () => {
  expect(audited("# cotenant-audit: exempt runs in CI's own clone\ngit switch x")).toMatchObject({
    exempt: "runs in CI's own clone",
    found: "",
  });
  expect(audited(`<!-- cotenant-audit: exempt: CI only -->\n${block("git switch x")}`, "a.md").exempt).toBe("CI only");
  finds("# cotenant-audit: exempt\ngit switch x", "1 bad-exemption, 2 branch-switch");
  finds("# cotenant-audit: allow branch-switch asked for\ngit switch x\ngit switch y", "3 branch-switch");
  finds("git switch x # cotenant-audit: allow switching asked for", "1 branch-switch, 1 bad-exemption");
});

test("what does not parse, or is not text, is shown as unchecked", () => {
  expect(audited("git switch x\0").unchecked).toEqual([{ line: 1, why: "what a file does that is not text" }]);
  expect(audited("git switch x\nif then fi (\n")).toMatchObject({ found: "1 branch-switch", unchecked: [{ line: 2 }] });
});

test("with no path it tables a project's agent files, ignored ones too, and runs none of them", () => {
  const box = sandbox({
    ".gitignore": ".claude\nnode_modules\n",
    "README.md": block("git switch x"),
    "tools/look.sh": "git status > made\ngit stash list",
    ".husky/pre-commit": "git add -u",
  });
  box.write(".claude/skills/try/SKILL.md", block(`git worktree add "$dir"\ngit -C "$dir" commit\n${TIDY}`));
  box.write(".claude/commands/sync.md", block("git fetch\ngit switch main"));
  box.write("scripts/node_modules/x/run.sh", "git switch x");
  box.sh("git worktree add -q .claude/worktrees/w");
  const { files, findings } = audit(box.runtime(), []);
  expect(files.map(({ file, kind, changes, isolated }) => [file, kind, changes.join(), isolated])).toEqual([
    [".claude/commands/sync.md", "command", "fetch,switch", false],
    [".claude/skills/try/SKILL.md", "skill", "worktree add,commit,worktree remove", true],
    [".husky/pre-commit", "hook", "add", false],
    ["tools/look.sh", "script", "", undefined],
  ]);
  expect(findings).toMatchObject([{ file: ".claude/commands/sync.md", line: 3, check: "branch-switch" }]);
  expect(box.sh("git status --short")).toBe("");
  expect(() => audit(box.runtime(), ["nowhere"])).toThrow("nowhere does not exist");
});
