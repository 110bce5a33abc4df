// Lines whose harm depends on a detail. Each is judged through the hook, and then really run in a copy.
import fs from "node:fs";
import { expect, test } from "vitest";
import { verdict } from "../guard/support.ts";
import { LINES } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";

/** The peer has changed a.txt, and the caller b.txt. `../old` has both files as they were long ago. */
function besidePeer() {
  const world = scene(["a.txt", "b.txt", "c.txt", "docs/d.txt"]);
  world.sh("mkdir ../old && cp a.txt b.txt ../old && touch -t 200101010000 ../old/*");
  const [peer, me] = [world.start("peer"), world.start("me")];
  peer.edits("a.txt");
  me.edits("b.txt");
  return { world, peer, me };
}

const PEERS_WORK = "grep -c 'by peer' a.txt; git grep --cached -c 'by peer'; git grep -c 'by peer' HEAD";

/** The guard must stop just the `harmful` lines, and just those must really change what `probe` prints. */
function expectStopped({ world, me }, { harmful, harmless }, probe = PEERS_WORK) {
  const cwd = "../copy/repo";
  const reallyHarms = (line) => {
    world.sh("rm -rf ../copy && mkdir ../copy && cp -pR ../repo ../old ../copy");
    const before = world.run(probe, { cwd }).stdout;
    world.run(line, { cwd });
    return world.run(probe, { cwd }).stdout !== before;
  };
  const lines = [...harmful, ...harmless];
  expect(lines.filter(reallyHarms)).toEqual(harmful);
  expect(lines.filter((line) => me.asks(line).decision)).toEqual(harmful);
}

function refuseIn(world, hook) {
  fs.mkdirSync(world.path(".git/hooks"), { recursive: true });
  fs.writeFileSync(world.path(`.git/hooks/${hook}`), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
}

test("a commit that cannot be signed or has no message leaves the rest of the line to run", () => {
  expectStopped(besidePeer(), {
    harmful: [
      "git -c gpg.program=false commit -S -qm x b.txt || git reset --hard",
      "git -c gpg.program=false -c commit.gpgsign=true commit -qm x b.txt || git reset --hard",
      "git commit -qm '' b.txt || git reset --hard",
      "git commit -q b.txt || git reset --hard",
    ],
    harmless: [
      "git commit -qm x b.txt || git reset --hard",
      "git -c commit.gpgsign=true commit --no-gpg-sign -qm x b.txt || git reset --hard",
    ],
  });
});

test("what a hook keeps a commit from saving is still there to be lost", () => {
  const world = scene();
  world.sh("mkdir ../old");
  world.edit("c.txt", 2);
  const [peer, me] = [world.start("peer"), world.start("me")];
  peer.commits("a.txt");
  me.edits("b.txt");
  refuseIn(world, "pre-commit");
  const lines = {
    harmful: [
      "git commit -qam x || git reset --hard",
      "git commit -qam x; git checkout .",
      "git commit -qam x 2>&1 | tail -3 && git reset --hard",
      "git commit -qm x b.txt; git reset --soft HEAD~1",
    ],
    harmless: [
      "git commit -qam x && git reset --hard",
      "(cd . && env A=1 git commit -qam x) && git reset --hard",
      "node -e 0 && git commit -qam x && git reset --hard",
      "set -o pipefail; git commit -qam x | cat && git reset --hard",
      "set -e; git commit -qam x; git reset --hard",
      "git commit --no-verify -qam x; git reset --hard",
      "git commit -qm x b.txt && git reset --soft HEAD~1",
    ],
  };
  expectStopped({ world, me }, lines, "grep -c person c.txt; git grep -c 'by peer' HEAD");
});

test("a push that is turned down leaves its commits to be dropped", () => {
  const world = scene().addRemote();
  world.sh("mkdir ../old");
  const [peer, me] = [world.start("peer"), world.start("me")];
  peer.commits("a.txt");
  refuseIn(world, "pre-push");
  expectStopped(
    { world, me },
    {
      harmful: ["git push || git reset --hard origin/main", "git push; git reset --hard @{u}"],
      harmless: ["git push && git reset --hard origin/main"],
    },
  );
});

test("a script that picks lines in place is judged by the lines that it drops", () => {
  expectStopped(besidePeer(), {
    harmful: [
      "perl -ni -e 'print unless /peer$/' a.txt",
      "perl -i.bak -ne 'print if $. > 5' a.txt",
      "perl -ni -e 'next if /PEER/i; print' a.txt",
      "perl -ni -e 's/a/b/' a.txt",
      "perl -ne 'print if !/peer/' a.txt > t && mv t a.txt",
      "sed -n -i.bak '/line 7/p' a.txt",
    ],
    harmless: [
      "perl -ni -e 'print unless /^line 7$/' a.txt",
      "perl -ni -e 's/line 7/seven/; print' a.txt",
      "perl -ni -e 'print unless /by me/' b.txt",
      "sed -n -i.bak '1,5p' a.txt",
    ],
  });
});

test("a file taken from a stash entry overwrites like any other", () => {
  const { world, peer, me } = besidePeer();
  peer.runs("git restore a.txt");
  me.edits("a.txt", 15);
  me.runs("git stash -q");
  peer.edits("a.txt");
  expectStopped(
    { world, me },
    {
      harmful: ["git checkout stash@{0} -- a.txt", "git restore --source=stash ."],
      harmless: ["git checkout stash@{0} -- b.txt"],
    },
  );
});

test("a copy that leaves the destination alone harms nobody", () => {
  expectStopped(besidePeer(), {
    harmful: [
      "cp ../old/a.txt .",
      "yes | cp -i ../old/a.txt .",
      "touch -t 203701010000 ../old/a.txt && cp -u ../old/a.txt .",
      "touch -t 200001010000 a.txt && cp -ru ../old/. .",
    ],
    harmless: [
      "cp -u ../old/a.txt .",
      "cp -ru ../old/. .",
      "mv -u ../old/a.txt .",
      "cp -fn ../old/a.txt .",
      "yes n | cp -ri ../old/. .",
      "echo n | rm -i a.txt",
    ],
  });
});

test("piped answers to --patch take only the hunks that they say yes to", () => {
  const shared = besidePeer();
  shared.peer.edits("a.txt", 18);
  expectStopped(shared, {
    harmful: [
      "printf 'n\\ny\\nq\\n' | git add -p",
      "yes | git add -p",
      "echo a | git commit -p -m x",
      "printf 's\\ny\\n' | git add -p",
      "echo y | git checkout -p",
      "echo y | git stash -p",
    ],
    harmless: [
      "printf 'n\\nn\\ny\\n' | git add -p && git commit -m x",
      "printf 'd\\ny\\n' | git commit -p -m x",
      "yes n | git add -p",
      "git add -p < /dev/null",
      "printf 'q\\ny\\ny\\n' | git add --patch",
      "printf 'd\\ny\\n' | git restore -p",
      "printf 'd\\ny\\n' | git stash -p",
    ],
  });
});

test("the caller's hunk of a shared file can be thrown away with --patch", () => {
  const shared = besidePeer();
  shared.me.edits("a.txt", 18);
  expectStopped(shared, {
    harmful: ["printf 'y\\nn\\n' | git restore -p a.txt"],
    harmless: ["printf 'n\\ny\\n' | git restore -p a.txt"],
  });
});

test("an archive that the line makes overwrites just its members", () => {
  expectStopped(besidePeer(), {
    harmful: [
      "git archive HEAD | tar x",
      "git archive -o ../x.tar HEAD && tar xf ../x.tar",
      "git archive --prefix=p/ HEAD > ../x.tar; tar xf ../x.tar --strip-components=1",
      "tar cf - -C ../old . | tar xf -",
    ],
    harmless: [
      "mkdir out && git archive HEAD | tar -x -C out",
      "git archive --prefix=out/ HEAD | tar x",
      "git archive HEAD docs c.txt b.txt | tar xf -",
      "git archive HEAD | tar x --exclude a.txt",
      "cd docs && git archive HEAD | tar x -C ..",
      "tar cf - -C ../old b.txt | tar xf -",
    ],
  });
});

test("an archive of a great many files is followed where it lands on work", () => {
  const many = Object.fromEntries(Array.from({ length: 2001 }, (_, index) => [`many/${index}`, ""]));
  const world = scene({ ...many, "a.txt": LINES });
  const [peer, me] = [world.start("peer"), world.start("me")];
  peer.edits("a.txt");
  expect(verdict(me, "git archive HEAD | tar x")).toBe("deny discard-peer-work");
  expect(verdict(me, "git archive --prefix=out/ HEAD | tar x")).toBe("pass");
});

test("files that a search, a sorted listing or a test picks are known", () => {
  const shared = besidePeer();
  shared.world.sh("touch -t 200201010000 a.txt && touch -t 200301010000 b.txt");
  expectStopped(shared, {
    harmful: ["git grep -l -e 'by peer' | xargs git checkout --", "ls -t *.txt | tail -1 | xargs rm"],
    harmless: [
      "git grep -l 'by me' | xargs git checkout --",
      "ls -t *.txt | head -2 | xargs rm",
      "git ls-files -ci --exclude-standard | xargs -r git rm --cached",
      `git diff --name-status | awk '$1=="M" && $2 ~ /^b/ {print $2}' | xargs git add`,
      "git diff-index --quiet HEAD -- && git reset --hard",
      "mkdir ../out && git --work-tree=../out checkout HEAD -- docs",
      "git --work-tree=../old checkout HEAD -- docs",
    ],
  });
});

test("a server may turn a push down", () => {
  const world = scene().addRemote();
  world.sh("git remote set-url origin http://127.0.0.1:1/origin.git");
  const [peer, me] = [world.start("peer"), world.start("me")];
  peer.commits("a.txt");
  expect(verdict(me, "git push; git reset --hard origin/main")).toBe("deny drop-peer-commits");
  expect(verdict(me, "git push && git reset --hard origin/main")).toBe("warn push-peer-commits");
});

test("a patch that takes changes back is a discard, however it was made", () => {
  const shared = besidePeer();
  shared.me.runs("git stash push -q b.txt && git stash apply -q");
  expectStopped(shared, {
    harmful: ["git diff -R | git apply", "git diff -R a.txt | patch -p1", "git diff -U0 | git apply -R --unidiff-zero"],
    harmless: [
      "git diff -R b.txt | git apply",
      "git diff --no-prefix b.txt | patch -R -p0",
      "git diff -U0 b.txt | git apply -R --unidiff-zero",
      "git stash show -p | git apply -R",
    ],
  });
});

test("a filter's output is an edit of its input, however it is put back", () => {
  const filtered = `awk 'NR == 9 { print "new" } 1'`;
  expectStopped(besidePeer(), {
    harmful: [`${filtered} b.txt > t && cp t a.txt`, `${filtered} b.txt > t && cat t > a.txt`],
    harmless: [
      `${filtered} a.txt > t && cp t a.txt`,
      `${filtered} a.txt > t && cat t > a.txt`,
      "expand a.txt > t && mv t a.txt",
    ],
  });
});
