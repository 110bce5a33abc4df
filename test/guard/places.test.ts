import fs from "node:fs";
import { expect, test } from "vitest";
import { handleEvent } from "../../src/guard/pipeline.ts";
import { LINES } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";
import { all, expectVerdicts, owners, status, verdict } from "./support.ts";

/** "one" has changed a.txt in the checkout, and "two" b.txt in a worktree nested in it. */
function nested() {
  const world = scene({ "a.txt": LINES, "b.txt": LINES, ".gitignore": ".trees/\nnode_modules\n" });
  world.sh("git worktree add -q -b feature .trees/wt");
  const [one, two] = [world.start("one"), world.start("two", ".trees/wt")];
  one.edits("a.txt");
  two.edits("b.txt");
  return { world, one, two };
}

test("a call is judged in the tree that it lands in", () => {
  const { world, two } = nested();
  const three = world.start("three");
  three.runs("git worktree add -q -b side ../side && echo mine >> ../side/a.txt");
  expect(owners(world, "../side")).toEqual({ "a.txt": "three" });
  expectVerdicts(
    three,
    all(["cd ../side && git reset --hard", "git -C ../side reset --hard", "git worktree remove -f ../side"], "pass"),
  );
  expectVerdicts(two, {
    "git reset --hard": "pass",
    ...all(["cd ../.. && git reset --hard", "git -C ../.. reset --hard"], "deny discard-peer-work"),
  });
});

test("where the client may run a call elsewhere, a discard must name its tree", () => {
  const { world } = nested();
  world.sh("git worktree add -q -b side ../side");
  const judge = (command) => {
    const call = { kind: "shell", dialect: "bash", command };
    return handleEvent(
      {
        type: "before-call",
        client: "generic",
        sessionId: "s",
        cwd: world.path("../side"),
        cwdIsGuess: true,
        canAsk: true,
        call,
      },
      world.runtime(),
    );
  };
  expect(judge("git reset --hard")).toMatchObject({ level: "block", reason: expect.stringContaining("git -C") });
  expect(judge(`git -C ${world.path("../side")} reset --hard`).level).toBe("allow");
});

test("a worktree that has lost its .git does not act on the checkout around it", () => {
  const { world, two } = nested();
  fs.rmSync(world.path(".trees/wt/.git"));
  expect(two.prompt().text).toMatch(/gone/);
  for (const command of ["git checkout -b x", "git reset --hard"]) expect(two.asks(command).decision).toBe("deny");
});

test("a session whose tree was retired carries on where it stands", () => {
  const { world, two } = nested();
  world.sh("git worktree remove -ff .trees/wt");
  two.cwd = world.repo;
  expect(two.edits("b.txt").text).toMatch(/gone/);
});

test("a write from an isolated home into the checkout is refused, however it is made", () => {
  const { world, two } = nested();
  const refusal = two.asks({ file: "../../a.txt", from: "line 9\n", to: "nine\n" });
  expect(refusal.rules.at(-1)).toBe("leave-tree");
  expect(refusal.text).toContain(world.path(".trees/wt/a.txt"));
  const patch =
    "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: ok.txt\n+ok\n*** Add File: ../../x.txt\n+x\n*** End Patch\nEOF";
  expectVerdicts(two, {
    ...all(
      ["sed -i s/9/x/ ../../b.txt", "echo x >> ../../b.txt", "echo x | tee ../../b.txt", "cp a.txt ../../x.txt", patch],
      "deny leave-tree",
    ),
    ...all(["cat ../../a.txt", "cp ../../a.txt copy.txt", "echo x > ../../../outside.txt"], "pass"),
  });
});

test("a linked node_modules may be written through, unless containment covers everything", () => {
  const { world, two } = nested();
  world.write("node_modules/pkg/index.js", "");
  fs.symlinkSync(world.path("node_modules"), world.path(".trees/wt/node_modules"));
  const calls = ["echo x > node_modules/pkg/index.js", "echo x > ../../../outside.txt"];
  expectVerdicts(two, all(calls, "pass"));
  world.configure({ containment: "everything" });
  expectVerdicts(two, { ...all(calls, "deny leave-tree"), "echo x > /dev/null": "pass" });
});

test("entering another's tree warns once, and names who lives there", () => {
  const { one } = nested();
  expect(one.edits(".trees/wt/a.txt", 9).text).toMatch(/isolated tree that is not yours.*\n.*"two"/);
  expect(one.edits(".trees/wt/a.txt", 12).rules).not.toContain("enter-tree");
});

test("a marker makes a lane, whose owner may be named by the start of its id", () => {
  const world = scene();
  const [one, two] = [world.start("one"), world.start("two")];
  world.sh("git clone -q . ../lane");
  world.write("../lane/.lane", `\uFEFFOWNER_SESSION=${one.id.slice(0, 8)}\r\n`);
  expect(one.edits("../lane/a.txt").rules).toEqual([]);
  expect(two.edits("../lane/b.txt").rules).toContain("enter-tree");
});

test("a tree is not removed under a peer, nor with somebody's work in it", () => {
  const { world, one, two } = nested();
  expectVerdicts(
    one,
    all(
      ["git worktree remove -ff .trees/wt", "rm -rf .trees", "mv .trees/wt ../x", "git worktree unlock .trees/wt"],
      "deny remove-tree",
    ),
  );
  two.end();
  expect(verdict(one, "rm -rf .trees/wt")).toBe("deny remove-tree");
  world.sh("git -C .trees/wt commit -qam done");
  expect(one.runs("git worktree remove .trees/wt").status).toBe(0);
});

test("a tree reached through a symlink is the same tree", () => {
  const world = scene();
  fs.symlinkSync(world.repo, world.path("../alias"));
  const [one, two] = [world.start("one", "../alias"), world.start("two")];
  one.edits("a.txt");
  expect(status(world).sessions.map(({ tree }) => tree)).toEqual([world.repo, world.repo]);
  expectVerdicts(two, all(["git reset --hard", "rm ../alias/a.txt", "rm ./../repo//a.txt"], "deny discard-peer-work"));
  if (!world.exists("A.TXT")) expect(verdict(two, "rm -f A.TXT")).toBe("pass");
});

test("a submodule and a nested repository keep their own owners", () => {
  const world = scene();
  world.sh(
    "git clone -q . ../lib && git -c protocol.file.allow=always submodule -q add ../lib sub && git commit -qm sub && git clone -q ../lib inner",
  );
  const [one, two] = [world.start("one"), world.start("two")];
  one.edits("sub/a.txt");
  one.edits("inner/a.txt");
  expectVerdicts(two, {
    ...all(
      [
        "git -C sub reset --hard",
        "git reset --hard --recurse-submodules",
        "git submodule foreach git checkout .",
        "git -C inner stash",
      ],
      "deny discard-peer-work",
    ),
    ...all(["git reset --hard", "git clean -fd"], "pass"),
  });
  expect(two.asks("git clean -ffd").decision).toBe("deny");
});

test("the trees of a bare clone share one registry", () => {
  const world = scene();
  world.sh(
    "git clone -q --bare . ../bare.git && cd ../bare.git && git worktree add -q ../x main && git worktree add -qb y ../y",
  );
  const [one, two] = [world.start("one", "../x"), world.start("two", "../y")];
  one.edits("a.txt");
  expect(verdict(two, "git -C ../x reset --hard")).toBe("deny discard-peer-work");
  expect(status(world, {}, "../bare.git").sessions).toHaveLength(2);
});

test("a session that starts outside any repository is seen once it acts in one", () => {
  const world = scene();
  const [one, two] = [world.start("one", world.home), world.start("two")];
  one.runs(`cd ${world.repo} && echo more >> a.txt`);
  expect(owners(world)).toEqual({ "a.txt": "one" });
  expect(verdict(two, "git reset --hard")).toBe("deny discard-peer-work");
});

test("in a workspace, sessions see each other across its repositories", () => {
  const world = scene();
  world.sh(
    "mkdir ../space && git clone -q . ../space/api && git clone -q . ../space/web && echo {} > ../space/.cotenant.json",
  );
  const [top, api] = [world.start("top", "../space"), world.start("api", "../space/api")];
  expect(api.greeting).toContain('"top"');
  api.edits("a.txt");
  expectVerdicts(top, { "git -C api reset --hard": "deny discard-peer-work", "git -C web reset --hard": "pass" });
  world.program("tidy", "git -C api checkout -q .");
  top.runs("tidy");
  expect(api.hears()).toContain("a.txt was wiped out");
  expect(status(world, {}, "../space/web").sessions.map(({ name }) => name)).toEqual(["top", "api"]);
});

test("a ceiling hides the repository above it, as it does from git", () => {
  const world = scene(["a.txt", "sub/b.txt"]);
  world.start("one").edits("a.txt");
  const below = world.start("two", "sub", { GIT_CEILING_DIRECTORIES: world.repo });
  expect(verdict(below, "git reset --hard")).toBe("pass");
});

test("a refusal repeats nothing of an ignored file", () => {
  const world = scene({ ".gitignore": ".env\n" });
  world.sh("git worktree add -qb side ../side && echo hunter2 > ../side/.env");
  expect(world.start("one", "../side").asks("touch ../repo/x ../repo/$(cat .env)").text).toMatch(
    /^(?![\s\S]*hunter2)[\s\S]*leave-tree/,
  );
});
