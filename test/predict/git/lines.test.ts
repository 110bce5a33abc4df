import { expect, test } from "vitest";
import { sandbox } from "../../support/sandbox.ts";
import { effectsOf, expectEffects, predicted, processesOf, project } from "./support.ts";

/** `a` is changed, `b` is staged, `new` is untracked and `.env` is ignored. */
function dirtyProject() {
  const box = project();
  box.sh("echo x >> a; echo x >> b; git add b; echo x > new; echo x > .env; mkdir dist; echo x > dist/out");
  return box;
}

const HARD = "discard a; discard b; discard b[staged]";

test("effects carry through a line", () => {
  expectEffects(dirtyProject(), {
    "git add a && git commit -m x": "commit a b[staged]; stage a (named)",
    "git commit -m x -- a": "commit a",
    "git stash -q && git stash pop": "hide stash a; hide stash b; hide stash b[staged]",
    "git stash -q -- a && git stash drop": "discard a; hide stash a",
    "git stash -q -- a && git stash apply && git stash drop": "hide stash a",
    "mv a z && rm z": "discard a (named); hide move a",
    "echo x > f && git add f": "",
    "echo new >> .gitignore && git clean -f": "",
    "rm .gitignore && git clean -f": "discard .env; discard .gitignore (named); discard new",
    "git commit -qm x && git commit --amend -m y": "commit; commit b[staged]",
    "git commit -qam x && git switch clash && git reset --hard": "commit a b[staged]; move-head switch",
    "git commit -qm x -- a && git reset --hard HEAD~1": `commit a; ${HARD}; move-head reset`,
    "git stash -qu && git switch other && git reset --hard HEAD~1":
      "drop-commits other; hide stash a; hide stash b; hide stash b[staged]; hide stash new; move-head reset; move-head switch",
    "git branch keep other && git branch -D other":
      "drop-commits other (held); move-ref create refs/heads/keep; move-ref delete refs/heads/other",
    "git init -q d && cd d && git reset --hard && git clean -fd": "make-tree",
    "git worktree add -q --detach in && cd in/src && git reset --hard && git clean -fd": "make-tree",
    "git clone -q . ../copy && cd ../copy/src && git reset --hard": "make-tree",
    "cp -r . ../copy && git -C ../copy reset --hard": "",
  });
});

test("work that an uncertain step would take away is still seen", () => {
  expect(effectsOf(dirtyProject(), "./check && git stash -q -- a; git checkout -- a")).toEqual([
    "discard a",
    "hide stash a",
    "opaque",
  ]);
});

test("what git refuses has no effects, and a failure decides what runs next", () => {
  expectEffects(dirtyProject(), {
    "git switch clash": "",
    "git clean -d": "",
    "git branch -d other": "",
    "git rebase other": "",
    "git rm a": "",
    "git checkout -- a missing": "",
    "git reset --hard --help": "",
    "git checkout main": "",
    "git switch clash && git reset --hard": "",
    "git switch clash || git restore a": "discard a (named)",
    "git -c clean.requireForce=false clean": "discard new",
  });
});

test("aliases, slips and global options lead to the same verb", () => {
  const box = dirtyProject();
  box.sh(`git config alias.nuke "reset '--hard'"; git config alias.Boom nuke; git config alias.status nuke
    git config alias.undo '!f() { git restore "$@"; }; f'; git config alias.loop loop`);
  expectEffects(box, {
    "git BOOM": HARD,
    "git -c alias.x='-C src boom' x": HARD,
    "git config alias.y nuke && git y": HARD,
    "git -C src undo a": "discard a (named)",
    "git -c alias.y=nuke -c alias.x='!git y' x": HARD,
    "git -c help.autocorrect=immediate resett --hard": HARD,
    "git resett --hard": "opaque",
    "git loop": "opaque",
    "git status": "",
    "cd .. && git --git-dir=repo/.git --work-tree repo reset --hard": HARD,
    "cd .. && GIT_DIR=repo/.git GIT_WORK_TREE=repo git reset --hard": HARD,
    "mkdir ../out && git --work-tree=../out checkout HEAD -- b": "discard b[staged] (named)",
    "GIT_INDEX_FILE=../private git add -A": "",
    "git --literal-pathspecs restore '*'": "",
    "git -C src restore ':/a' ':(icase,top)B'": "discard a (named)",
    "echo a | git restore --pathspec-from-file=-": "discard a",
  });
});

test("an unknown word matters only where it picks what is harmed", () => {
  expectEffects(dirtyProject(), {
    'git commit -m "$RANDOM" -- a': "commit a",
    'git checkout -b "$RANDOM"': 'move-head switch; move-ref create refs/heads/"$RANDOM"',
    'git restore "$RANDOM"': "unresolved",
    'git "$RANDOM"': "unresolved",
    'git -C "$RANDOM" reset --hard': "unresolved",
    'git branch -D "$RANDOM"': "unresolved",
    'git stash drop "$RANDOM"': "unresolved",
    'git add "src/$RANDOM"': "",
    'git add "$RANDOM"': "stage a; stage new",
    'echo "$RANDOM" | git apply -R': "unresolved",
    "git checkout -p": "discard a",
  });
});

test("what git prints feeds the next command", () => {
  expectEffects(dirtyProject(), {
    "git restore $(git diff --name-only)": "discard a",
    "git diff --cached --name-only -z | xargs -0 git reset --": "hide unstage b[staged]",
    "git ls-files -o --exclude-standard | xargs rm": "discard new",
    'cd src && rm "$(git rev-parse --show-toplevel)/new"': "discard new (named)",
    "git reset --soft $(git merge-base HEAD clash)": "drop-commits second (held); move-head reset",
    'git checkout "$(git branch --show-current)"': "",
    "git diff -- a | git apply -R": "discard a",
    "git diff --output=new": "discard new (named)",
  });
});

test("a merge, pick or rebase is known to stop or go through", () => {
  expectEffects(project(), {
    "git merge other": "move-head advance",
    "git merge clash": "move-head conflict",
    "git merge -X ours clash": "move-head advance",
    "git cherry-pick clash": "move-head conflict",
    "git revert HEAD": "move-head advance",
    "git rebase main": "",
    "git rebase clash": "drop-commits second (held); move-head conflict; move-head rebase",
    "echo late >> b && git commit -am x && git merge other": "commit; move-head conflict",
    "git merge clash; git merge --abort; git switch other": "move-head conflict; move-head switch",
  });
});

test("only the way out of a stopped operation is marked as one", () => {
  const box = project();
  box.run("git merge clash; echo x >> b");
  const wayOut = (line) => predicted(box, line).steps.map(({ git }) => git.wayOut);
  expect(wayOut("git merge --abort")).toEqual(["ends"]);
  expect(wayOut("git checkout --theirs a && git add a && git commit --no-edit")).toEqual([
    "resolves",
    "resolves",
    "ends",
  ]);
  expect(wayOut("git add -A")).toEqual([undefined]);
  expect(wayOut("git commit -am x")).toEqual([undefined]);
});

test("any write to refs/stash is a stash effect", () => {
  const box = project();
  box.sh("echo 1 >> a; git stash -q; echo 2 >> a; git stash -q");
  expectEffects(box, {
    "git update-ref -d refs/stash": "take-stash drop; take-stash drop",
    "git reflog expire --expire=now --all": "take-stash drop; take-stash drop",
    "git reflog delete 'stash@{1}'": "take-stash drop",
    "rm -r .git/logs": "take-stash drop; take-stash drop",
    "git reflog expire --all && git gc --prune=now": "",
    "git stash && git stash pop": "take-stash pop",
    "echo x >> b && git stash && git stash pop": "",
  });
});

test("a remote that cannot be looked at may have moved", () => {
  const box = project().addRemote();
  box.sh("git remote set-url origin ssh://127.0.0.1:1/none; echo x >> b; git commit -qam local");
  expectEffects(box, {
    "git pull --rebase": "drop-commits local; move-head rebase",
    "git pull --ff-only": "move-head advance",
    "git push": "push local",
    "git push origin clash:main": "",
    "git push origin +clash:main": "drop-commits origin second; push clash",
    "git fetch && git tag v && git checkout -b clash": "move-head switch; move-ref create refs/tags/v",
    "git fetch && git switch unseen": "move-head switch",
  });
});

test("a branch in use elsewhere moves only by the commands that git lets move it", () => {
  const box = project();
  box.sh("git worktree add -q ../side other; echo x > ../side/.env");
  expectEffects(box, {
    "git branch -f other main": "",
    "git switch other": "",
    "git update-ref refs/heads/other main": "drop-commits other; move-ref move refs/heads/other",
    "git worktree remove side": "discard ../side/.env; remove-tree remove ../side",
    "touch ../side/x && git worktree remove side": "",
    "git worktree prune": "",
    "mv ../side ../gone && git worktree prune":
      "hide move ../side/.env; remove-tree move ../side; remove-tree prune ../side",
  });
});

test("submodules are reached only when git is told to", () => {
  const box = project();
  box.sh(`git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm lib
    echo x >> lib/a`);
  expectEffects(box, {
    "git reset --hard": "",
    "git reset --hard --recurse-submodules": "discard lib/a",
    "git submodule update": "",
    "git submodule update --force": "discard lib/a; move-head detach",
    "git submodule foreach git checkout -- .": "discard lib/a",
    "git submodule deinit lib": "",
    "git submodule deinit -f lib": "discard lib/a; remove-tree remove lib",
  });
});

test("a read-only command starts no process, and a destructive one few", () => {
  const box = dirtyProject();
  const reading = [
    "status",
    "log -3",
    "diff",
    "branch -a",
    "tag",
    "stash list",
    "clean -nd",
    "config user.name",
    "worktree list",
    "remote -v",
  ];
  for (const line of reading) {
    expect([line, predicted(box, `git ${line}`).kind, ...processesOf(box, `git ${line}`)]).toEqual([line, "read-only"]);
  }
  for (const line of ["git reset --hard", "git checkout -- .", "git restore a", "git stash"]) {
    expect([line, ...processesOf(box, line)]).toEqual([line, "status"]);
  }
  for (const line of ["git add -A && git commit -m x", "git clean -fd", "git switch -c x"]) {
    expect(processesOf(box, line).length, line).toBeLessThan(3);
  }
});

test("a repository with no commit, a bare one and a folder outside any are all understood", () => {
  const box = sandbox();
  box.sh("git init -q; echo x > a; echo x > b; git add b; git init -q --bare ../bare.git");
  expectEffects(box, {
    "git add . && git commit -m x": "commit a b[staged]; stage a",
    "git reset --hard": "discard b; discard b[staged]",
    "git stash": "",
    "git switch -c x": "move-head switch",
    "git -C ../bare.git reset --hard": "",
    "git -C ../bare.git branch -D x": "",
    "git -C ../home clean -fd": "",
  });
});

test("a branch of a line is followed unless its condition surely goes the other way", () => {
  const box = project();
  box.sh("echo more >> b");
  const lines = [
    "echo x > missing/f || git restore b",
    "cat < missing || git restore b",
    "cp a a || git restore b",
    "mv a a || git restore b",
    "mv src src/x || git restore b",
    "mv a missing/ || git restore b",
    "touch missing/f || git restore b",
    "echo x | tee src || git restore b",
    "mkdir -p a/x || git restore b",
    "git fetch && git restore b",
    "git diff --quiet || git restore b",
    "git rev-parse -q --verify nope || git restore b",
    "grep -q more b && git restore b",
  ];
  expectEffects(box, {
    ...Object.fromEntries(lines.map((line) => [line, "discard b (named)"])),
    "git diff --quiet -- a || git restore b": "",
    "git show-ref --verify refs/heads/other || git restore b": "",
    "grep -q more a && git restore b": "",
    '[ -z "$(git status --porcelain)" ] && git restore b': "",
  });
});

test("work that an uncertain step takes is gone for the steps that cannot run without it", () => {
  const box = project();
  box.sh("echo more >> b");
  const discards = (line) => effectsOf(box, line).includes("discard b");
  expect(discards("npm test && git add -A && git commit -m x && git reset --hard")).toBe(false);
  expect(discards("set -e; npm test; git add -A; git commit -m x; git reset --hard")).toBe(false);
  expect(discards("(make || make all) && git commit -am x && make && git reset --hard")).toBe(false);
  expect(discards("npm test && git commit -am x; git reset --hard")).toBe(true);
  expect(discards("npm test && git add -A; make && git commit -m x && git reset --hard")).toBe(true);
  expect(discards("if make; then git commit -am x; else git reset --hard; fi")).toBe(true);
});

test("pipes from git's listings have known targets, and cost nothing where they change nothing", () => {
  const box = project();
  box.sh("echo more >> b; echo new > new");
  expectEffects(box, {
    "git status --porcelain | awk '$1 == \"M\" { print $2 }' | xargs git restore": "discard b",
    "git status -s | grep '^??' | cut -c4- | xargs rm": "discard new",
    "git clean -n | sed 's/Would remove //' | xargs rm": "discard new",
    "git diff --name-only main...other | xargs git restore": "discard b",
    "git show --name-only --format= HEAD | xargs git restore": "",
    "git branch --list 'oth*' | xargs git branch -D": "drop-commits other; move-ref delete refs/heads/other",
    "make && git ls-files -o --exclude-standard | xargs rm": "discard new; opaque",
  });
  expect(effectsOf(box, "git diff HEAD~1 HEAD | git apply -R")).not.toContain("unresolved");
  expect(processesOf(box, "git status -s | awk '{ print $2 }'; git diff --quiet || git log -1 | cat")).toEqual([]);
});

test.each([2, 4])("edits that git overlooks are work all the same, in an index of version %i", (version) => {
  const box = project();
  box.sh(`set -e; echo new > added; git add -N added; git update-index --index-version ${version}`);
  expect(processesOf(box, "git reset --hard")).not.toContain("hash-object");
  box.sh(`set -e; git rm -qf added; git update-index --assume-unchanged a src/c; git update-index --skip-worktree b
    echo more | tee -a b src/c`);
  expectEffects(box, {
    "git restore .": "discard src/c",
    "git restore a": "",
    "rm -r src": "discard src/c",
    "git add -A": "",
  });
  expect(effectsOf(box, "git reset --hard").filter((effect) => effect.startsWith("discard"))).toEqual([
    "discard src/c",
  ]);
});

test("a way out with nothing stopped discards nothing, even after a script", () => {
  const box = project();
  box.sh("echo more >> a; git add a");
  expectEffects(box, { "make; git rebase --abort; git merge --abort; git am --abort": "opaque" });
});
