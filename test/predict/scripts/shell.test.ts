import { expect, test } from "vitest";
import { LIMITS } from "../../../src/predict/shell/limits.ts";
import { owners } from "../../guard/support.ts";
import { LINES, PROJECT } from "../../support/sandbox.ts";
import { besidePeer, outcomeOf, testScripts } from "./support.ts";

const TOOL = `#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "\${BASH_SOURCE[0]}")/.."
. tools/common.sh
case "\${1:-look}" in
  look) git status ;;
  wipe) wipe ;;
  del) rm -rf "\${2:?which}"/* ;;
  trap) trap 'rm a.txt' EXIT ;;
esac
`;

testScripts(
  "bash",
  {
    "tools/tool.sh": TOOL,
    "tools/common.sh": "wipe() {\n  git reset --hard\n}\nreturn\nrm a.txt\n",
    "tools/enter.sh": "cd lib\n",
    "bin/plain": "#!/bin/sh -e\nfalse\nrm a.txt\n",
    "bin/wipe": "#!/bin/sh\nsh -c 'echo wiping\ngit stash'\n",
    "other.py": "#!/usr/bin/env python3\nrm = 1\n",
    "unknown.sh":
      'f=$(node -p 0)\nrm -rf "$f"; git checkout $f; git add $f; find . -name "$f" -delete; $f reset --hard',
    "itself.sh": "sh itself.sh; sh itself.sh\n",
    "long.sh": `${"# padding\n".repeat(LIMITS.scriptSize / 10)}rm a.txt\n`,
    "busy.sh": "for i in $(seq 99); do for j in $(seq 99); do echo; done; done\nrm a.txt\n",
    "unparsed.sh": "if true\nrm a.txt\n",
  },
  `tools/tool.sh ⇒ read-only
  cd lib && ../tools/tool.sh wipe ⇒ tools/common.sh:2
  bash tools/tool.sh del lib ⇒ tools/tool.sh:8
  bash tools/tool.sh del ⇒ opaque
  tools/tool.sh trap ⇒ tools/tool.sh:9
  source tools/common.sh ⇒ read-only
  source tools/common.sh && wipe ⇒ tools/common.sh:2
  . tools/enter.sh; rm -f b.txt ../b.txt ⇒ understood
  bin/plain ⇒ read-only
  "$PWD/bin/wipe" ⇒ bin/wipe:2
  printf 'echo\\nrm a.txt' > ../new.sh && sh ../new.sh ⇒ ../new.sh:2
  ./other.py ⇒ opaque
  sh unknown.sh ⇒ opaque
  sh itself.sh ⇒ opaque
  sh long.sh ⇒ opaque
  sh busy.sh ⇒ opaque
  sh unparsed.sh ⇒ opaque
  sh busy.sh >/dev/null; rm lib/a.txt ⇒ stopped`,
);

test("a refusal names the call, the script and its line, and advises a tree where the script does its whole job", () => {
  const { me } = besidePeer({ "package.json": { scripts: { fresh: "echo wiping && git checkout -- ." } } });
  const { text, advice } = me.asks("npm run fresh");
  expect(text).toContain(
    "cotenant blocked `npm run fresh`: it would discard uncommitted work of another live session.",
  );
  expect(text).toContain('The cause is `git checkout -- .` in script "fresh", at package.json:3.');
  expect(advice).toBe('tree=$(cotenant worktree move feature/me) && cd "$tree" && npm run fresh');
  expect(me.asks("COTENANT_OVERRIDE=1 npm run fresh").decision).toBeUndefined();
});

test("a script passes when all the work is the caller's, and what it wipes can be restored", () => {
  const { world, peer, me } = besidePeer({ "wipe.sh": "git checkout -q -- .\n" });
  peer.runs("git commit -qm Theirs a.txt lib");
  me.runs("sh wipe.sh");
  expect(world.read("b.txt")).toBe(LINES);
  world.sh("cotenant restore --yes b.txt");
  expect(world.read("b.txt")).toContain("by me");
});

test("what a script does beyond its text is found afterwards", () => {
  const { world, peer, me } = besidePeer({
    "check.sh": 'if [ -n "$SET_BY_PROFILE" ]; then git checkout -q a.txt; fi\n',
  });
  const call = me.propose("sh check.sh");
  expect(call.decision).toBeUndefined();
  world.sh("SET_BY_PROFILE=1 sh check.sh");
  call.report();
  expect(peer.hears()).toMatch(/a\.txt[\s\S]*cotenant restore/);
});

test("a person's save during a script that only reads stays the person's", () => {
  const { world, me } = besidePeer({ "package.json": { scripts: { check: "grep -rn TODO lib" } } });
  const call = me.propose("npm run check");
  world.write("notes.txt", "typed by hand\n");
  call.finish();
  expect(owners(world)["notes.txt"]).toBe("?");
});

test("a script that Windows saved reads like a clean one", () => {
  const stage = besidePeer({
    "wipe.sh": "\ufeffecho wiping\r\nrm a.txt\r\n",
    Makefile: "\ufeffall:\r\n\trm a.txt\r\n",
  });
  expect(["sh wipe.sh", "make"].map((line) => outcomeOf(stage, line))).toEqual(["wipe.sh:2", "Makefile:2"]);
});

test("an ignored file of variables is not read, and no variable is taken as unset after it", () => {
  const stage = besidePeer({ ".env": "OUT=lib\n", "clean.sh": '. ./.env\nrm -rf "${OUT:-a.txt}"\n' });
  expect(outcomeOf(stage, "sh clean.sh")).toBe("opaque");
});

test("scripts are opaque once their share of the time has gone", () => {
  const stage = besidePeer({ "wipe.sh": "rm a.txt\n" });
  const { scriptTime } = LIMITS;
  Object.assign(LIMITS, { scriptTime: 0 });
  const late = outcomeOf(stage, "sh wipe.sh");
  Object.assign(LIMITS, { scriptTime });
  expect([late, outcomeOf(stage, "sh wipe.sh")]).toEqual(["opaque", "wipe.sh:1"]);
});

const HOOKS = {
  "sweeps/pre-commit": "#!/bin/sh\necho checking\ngit add -u\n",
  "restages/pre-commit": "#!/bin/sh\ngit diff --cached --name-only | xargs git add\n",
  "wipes/post-commit": "#!/bin/sh\ngit checkout -q -- .\n",
  "idle/pre-commit": "git add -u\n",
  "stashes/pre-commit": "#!/bin/sh\ngit stash -q --keep-index\ntrap 'git stash pop -q' EXIT\ngit diff --check\n",
  "patches/pre-commit": "#!/bin/sh\ngit diff > ../patch\ngit checkout -- .\nls\ngit apply ../patch\n",
  "amends/post-commit": '#!/bin/sh\n[ -n "$DONE" ] || DONE=1 git commit -q --amend --no-edit\n',
  ".husky/_/.gitignore": "*",
  ".husky/_/pre-commit": '#!/usr/bin/env sh\n. "$(dirname "$0")/h"\n',
  ".husky/_/h":
    '#!/usr/bin/env sh\ns=$(dirname "$(dirname "$0")")/$(basename "$0")\n[ "${HUSKY-}" = 0 ] && exit 0\nsh -e "$s"\n',
  ".husky/pre-commit": "ls\ngit add .\n",
};

testScripts(
  "git",
  HOOKS,
  `git -c core.hooksPath=sweeps commit -m x b.txt ⇒ sweeps/pre-commit:3
  git add b.txt && git -c core.hooksPath=sweeps commit -m x ⇒ sweeps/pre-commit:3
  git -c core.hooksPath=sweeps commit -n -m x b.txt ⇒ understood
  git -c core.hooksPath=restages commit -m x b.txt ⇒ understood
  git -c core.hooksPath=wipes commit -n -m x b.txt ⇒ wipes/post-commit:2
  git -c core.hooksPath=idle commit -m x b.txt ⇒ understood
  git add b.txt && git -c core.hooksPath=stashes commit -m x ⇒ opaque
  git add b.txt && git -c core.hooksPath=patches commit -m x ⇒ opaque
  git -c core.hooksPath=amends commit -m x b.txt ⇒ understood
  git -c core.hooksPath=.husky/_ commit -m x b.txt ⇒ .husky/pre-commit:2
  HUSKY=0 git -c core.hooksPath=.husky/_ commit -m x b.txt ⇒ understood`,
);

test("a hook that sweeps up a peer's work stops a commit, and the advice commits the caller's lines alone", () => {
  const { world, me } = besidePeer(HOOKS);
  world.sh("git config core.hooksPath sweeps");
  const { text, advice } = me.asks("git commit -m Mine b.txt");
  expect(text).toContain("blocked `git commit -m Mine b.txt`");
  expect(text).toContain("The cause is `git add -u`, at sweeps/pre-commit:3.");
  me.runs(advice);
  expect(world.sh("git show --format= --name-only")).toBe("b.txt");
});

test("a hook that stages again what is being committed leaves a peer's staged file out", () => {
  const stage = besidePeer(HOOKS);
  stage.peer.runs("git add a.txt");
  stage.peer.edits("a.txt", 9);
  expect(outcomeOf(stage, "git -c core.hooksPath=restages commit -m x b.txt")).toBe("understood");
});

test.each([
  ["lint-staged", `node '${PROJECT}/node_modules/lint-staged/bin/lint-staged.js'`],
  ["a stash", "git stash -q --keep-index; ls; git reset -q --hard; git stash pop -q --index"],
])("a commit passes, and the peer keeps its work, when the hook sets changes aside with %s", (_, line) => {
  const { world, peer, me } = besidePeer({
    "hooks/pre-commit": `#!/bin/sh\n${line}\n`,
    ".lintstagedrc": { "*": "ls" },
  });
  world.sh("git config core.hooksPath hooks");
  expect(me.runs("git add b.txt && git commit -qm Mine").status).toBe(0);
  expect(owners(world)).toEqual({ "a.txt": "peer", "lib/a.txt": "peer" });
  expect(peer.hears()).not.toContain("restore");
});
