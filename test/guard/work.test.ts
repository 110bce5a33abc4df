import { expect, test } from "vitest";
import { LINES } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";
import { all, expectVerdicts, owners, twoSessions, verdict } from "./support.ts";

test("a hard reset is refused by name, and its advice does the caller's part", () => {
  const { world, two } = twoSessions();
  const refusal = two.asks("git reset --hard");
  expect(refusal.text.replace(/\d+ s ago/, "0 s ago")).toMatchInlineSnapshot(`
    "cotenant blocked \`git reset --hard\`: it would discard uncommitted work of another live session.
      a.txt (+1 -1): "one", Claude Code, active 0 s ago
    Instead: \`git restore --staged --worktree -- b.txt\`
    If the owner has agreed, put COTENANT_OVERRIDE=1 before the command. (rule discard-peer-work)"
  `);
  expect(two.runs(refusal.advice).status).toBe(0);
  expect(owners(world)).toEqual({ "a.txt": "one", "new.txt": "one" });
});

test("only what would reach a peer's files is stopped", () => {
  const { two } = twoSessions();
  expectVerdicts(two, {
    ...all(
      [
        "git stash -u",
        "git checkout -- .",
        "git clean -fd",
        "rm new.txt",
        "mv a.txt z.txt",
        "git stash && true && git stash pop",
      ],
      "deny discard-peer-work",
    ),
    ...all(
      [
        "git stash push -- b.txt",
        "git stash list",
        "git clean -ndf",
        "git merge-base HEAD main",
        "git restore b.txt",
        "rm c.txt",
      ],
      "pass",
    ),
  });
});

test("the person is asked before their work goes wholesale, and warned when it is named", () => {
  const world = scene({ "a.txt": LINES, "b.txt": LINES, "c.txt": LINES, ".gitignore": ".env\ndist/\n" });
  world.edit("a.txt", 2);
  world.edit("c.txt", 2);
  world.write(".env", "KEY=1\n");
  world.write("dist/out.js", "built\n");
  const agent = world.start("one");
  agent.edits("c.txt", 18);
  expectVerdicts(agent, {
    ...all(["git reset --hard", "git checkout -- c.txt", "git clean -fdX", "rm *.txt"], "ask discard-unowned-work"),
    "git checkout -- a.txt": "warn touch-unowned-work",
    "rm .env": "warn touch-unowned-work",
    "git clean -fd": "pass",
    "rm -rf dist": "pass",
  });
});

test("a warning is given once for each path, and shown to the person too", () => {
  const world = scene();
  world.edit("a.txt", 2);
  const agent = world.start("one");
  expect(agent.asks("git add -A").toPerson).toContain("a.txt");
  expect(verdict(agent, "git add -A")).toBe("pass");
  world.edit("b.txt", 2);
  expect(verdict(agent, "git add -A")).toBe("warn touch-unowned-work");
});

test("a whole-file write is judged by the lines that it drops", () => {
  const { world, two } = twoSessions();
  expect(verdict(two, { file: "a.txt", content: LINES })).toBe("deny discard-peer-work");
  expect(verdict(two, { file: "a.txt", content: `${world.read("a.txt")}more\n` })).toBe("warn same-file");

  world.edit("c.txt", 5);
  const persons = world.read("c.txt");
  expect(two.writes("c.txt", `${LINES}more\n`).rules).toContain("touch-unowned-work");
  world.sh("cotenant restore --yes -- c.txt");
  expect(world.read("c.txt")).toBe(persons);
});

test("a peer's deletion is work too", () => {
  const { one, two } = twoSessions();
  one.runs({ file: "c.txt", from: "line 7\n", to: "" });
  expect(verdict(two, { file: "c.txt", content: LINES })).toBe("deny discard-peer-work");
  one.runs("rm c.txt");
  expect(verdict(two, "git restore c.txt")).toBe("deny discard-peer-work");
});

test("a command is judged by what runs, however it is spelled", () => {
  const { world, two } = twoSessions();
  world.sh(
    "git config alias.nuke 'reset --hard' && git config alias.boom nuke && git config alias.wipe '!git reset --hard' && git config alias.st status",
  );
  const mentions = [
    "git commit -m 'no git reset --hard' -- b.txt",
    "grep 'git reset --hard' a.txt",
    "echo \"$(cat <<'EOF'\ngit reset --hard\nEOF\n)\"",
    "git st",
  ];
  const wrapped = [
    "bash -c 'git reset --hard'",
    "echo --hard | xargs git reset",
    "env A=1 git reset --hard",
    "command git reset --hard",
    "rtk git reset --hard",
  ];
  const others = [
    "ls && git reset -q --hard",
    'echo "$(git reset --hard)"',
    "git clean -d -f",
    "git clean --force",
    "git nuke",
    "git boom",
    "git wipe",
    "git -c alias.x=nuke x",
  ];
  expectVerdicts(two, { ...all(mentions, "pass"), ...all([...wrapped, ...others], "deny discard-peer-work") });
});

test("a commit takes only the caller's files, and leaves the peer's staged", () => {
  const { world, one, two } = twoSessions();
  one.runs("git add a.txt");
  expectVerdicts(
    two,
    all(
      ["git commit -m x", "git add -A && git commit -m x", "git add b.txt && git commit -m x"],
      "deny take-peer-work",
    ),
  );
  expect(verdict(two, "git reset")).toBe("deny discard-peer-work");
  expect(two.asks("git add -A").text).toContain("new.txt (new)");
  two.runs("git commit -qm mine -- b.txt");
  expect(world.sh("git diff --cached --name-only")).toBe("a.txt");
});

test("staging a shared file is stopped, and the advice commits the caller's lines alone", () => {
  const { world, two } = twoSessions();
  two.edits("a.txt", 18);
  const refusal = two.asks("git add a.txt && git commit -m mine");
  expect(refusal.advice).toBe("cotenant commit -m mine -- a.txt");
  expect(two.runs(refusal.advice).status).toBe(0);
  expect(world.sh("git show HEAD:a.txt")).toBe(LINES.replace("line 18", "line 18 by two").trim());
  expect(owners(world)).toEqual({ "a.txt": "one", "b.txt": "two", "new.txt": "one" });
});

test("a peer whose line is edited is told, and the editor is warned", () => {
  const { one, two } = twoSessions();
  expect(two.runs({ file: "a.txt", from: "line 2 by one", to: "line two" }).rules).toContain("same-file");
  expect(one.hears()).toMatch(/some of your uncommitted lines in a\.txt changed while "two"/);
  expect(one.hears()).toBe("");
});

test("generated files belong to nobody", () => {
  const world = scene({
    "package-lock.json": LINES,
    "api.ts": LINES,
    "out/x.js": LINES,
    ".gitattributes": "api.ts linguist-generated\n",
  });
  world.configure({ generated: ["out/**"] });
  const [one, two] = [world.start("one"), world.start("two")];
  for (const file of ["package-lock.json", "api.ts", "out/x.js"]) one.edits(file);
  expect(verdict(two, "git reset --hard")).toBe("pass");
});

test("a target that cannot be worked out is stopped only with others' work in reach", () => {
  const world = scene(["a.txt", "docs/b.txt"]);
  const [one, two] = [world.start("one"), world.start("two")];
  two.edits("docs/b.txt");
  expect(verdict(two, "rm -rf $UNSET")).toBe("pass");
  one.edits("a.txt");
  expectVerdicts(two, {
    "rm -rf $UNSET": "deny unresolved",
    'git checkout -- "$(./pick)"': "deny unresolved",
    "rm -rf docs/$(./pick).txt": "pass",
    "git reset --hard 'open": "deny unresolved",
  });
});

test("a file too large to save is not destroyed unannounced", () => {
  const world = scene().configure({ snapshots: { maxFileSize: "1KB" } });
  world.write("theirs.bin", "x".repeat(5000));
  const agent = world.start("one");
  agent.runs("head -c 5000 /dev/zero > mine.bin");
  expect(agent.asks("rm theirs.bin")).toMatchObject({
    decision: "ask",
    text: expect.stringContaining("too large for a snapshot"),
  });
  expect(agent.asks("rm mine.bin").toPerson).toMatch(/no snapshot of .*mine\.bin \(over the size cap\)/);
});

test("a write that drops many of the session's own lines is pointed out, with the way back", () => {
  const world = scene();
  const agent = world.start("one");
  agent.writes("draft.txt", LINES);
  const { text } = agent.writes("draft.txt", "// the rest is unchanged\n");
  expect(text).toContain("dropped 20 uncommitted lines of draft.txt");
  agent.runs(/`(cotenant restore.*)`/.exec(text)[1]);
  expect(world.read("draft.txt")).toBe(LINES);
});

test("odd names stay text in a refusal and in its advice", () => {
  const names = ["$(touch pwned).txt", "-rf", "it's `x`.txt", "two\nlines", "\u001b[31mred", "a*.txt", ":(top)b.txt"];
  const { world, two } = twoSessions(["a.txt", "b.txt", ...names]);
  for (const name of names) two.edits(name);
  const refusal = two.asks("git reset --hard");
  expect(refusal.text).not.toContain("\u001b");
  expect(two.runs(refusal.advice).status).toBe(0);
  expect(owners(world)).toEqual({ "a.txt": "one", "new.txt": "one" });
});

test("a message lists five things, then a count", () => {
  const { one, two } = twoSessions();
  one.runs("for n in 1 2 3 4 5 6 7; do echo $n > f$n; done");
  expect(two.asks("git clean -f").text).toMatch(
    /f1 \(new\), f2 \(new\), f3 \(new\), f4 \(new\), f5 \(new\): "one".*\n {2}and 3 more/,
  );
});
