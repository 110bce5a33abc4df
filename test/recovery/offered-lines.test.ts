// Every restore command that a message offers is run, by its reader, from wherever that reader may stand.
import fc from "fast-check";
import { expect, test } from "vitest";
import { LINES } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";

const linesIn = (text) =>
  [...text.matchAll(/`(cotenant restore[^`]*)`|: (cotenant restore.*)$/gm)].map((m) => m[1] ?? m[2]);

const inFile = (file) => (box) => box.exists(file) && box.read(file).includes("precious");
const inGit = (command) => (box) => box.run(command).stdout.includes("precious");
const MANY = [..."1234567"].map((name) => `new${name}.txt`);

/** Each kind of work, the scripts that wipe it, and how to see that it is back. */
const WORK = {
  edit: ["echo precious >> a.txt", ["git reset -q --hard", "rm a.txt", "git checkout -q a.txt"], inFile("a.txt")],
  oddName: [`mkdir -p 'x y' && echo precious > "x y/-it's.md"`, ["git clean -fdq"], inFile("x y/-it's.md")],
  many: [`echo precious | tee ${MANY.join(" ")}`, ["git clean -fdq"], (box) => MANY.every((file) => inFile(file)(box))],
  filtered: ["echo precious >> f.rev", ["git reset -q --hard"], inFile("f.rev")],
  staged: [
    "echo precious >> a.txt && git add a.txt && git restore -Ws@ a.txt",
    ["git reset -q"],
    inGit("git show :a.txt"),
  ],
  stash: ["echo precious >> a.txt && git stash -q", ["git stash clear"], inGit("git stash show -p")],
  commit: [
    "echo precious >> a.txt && git commit -qam work",
    ["git reset -q --hard HEAD~"],
    inGit("git log -p --branches"),
  ],
};
const STANDS = ["the root", "a subfolder", "another tree", "another repository", "no repository"];

function project(config) {
  const box = scene({ "a.txt": LINES, "b.txt": LINES, "src/c.txt": LINES });
  box.sh(
    "git config filter.rev.clean rev && git config filter.rev.smudge rev && echo '*.rev filter=rev' > .gitattributes",
  );
  box.write("f.rev", LINES);
  box.sh("git add -A && git commit -qm filter && git worktree add -q ../side && git init -q ../other");
  if (config) box.configure(config);
  const folders = [".", "src", "../side", "../other", "../home"].map((folder) => box.path(folder));
  return { box, ana: box.start("ana"), ben: box.start("ben"), folderOf: (where) => folders[STANDS.indexOf(where)] };
}

function wipe(box, agent, script) {
  box.program("tidy", script);
  return agent.runs("tidy").text;
}

test.each(Object.keys(WORK))("the command that is offered for a lost %s brings it back", (kind) => {
  const [make, scripts, isBack] = WORK[kind];
  const cases = fc.record({
    script: fc.constantFrom(...scripts),
    reader: fc.constantFrom("victim", "culprit", "person"),
    where: fc.constantFrom(...STANDS),
    goesOn: fc.boolean(),
  });
  const property = fc.property(cases, ({ script, reader, where, goesOn }) => {
    const { box, ana, ben, folderOf } = project();
    ana.runs(make);
    const toCulprit = wipe(box, ben, script);
    const lines = linesIn(reader === "culprit" ? toCulprit : ana.hears());
    if (goesOn) ana.edits("b.txt");
    expect([lines.length > 0, isBack(box)]).toEqual([true, false]);
    const agent = { victim: ana, culprit: ben }[reader];
    if (agent) agent.cwd = folderOf(where);
    const run = (line) => (agent ? agent.runs(line) : box.run(line, { cwd: folderOf(where) }));
    const results = lines.map(run);
    for (const result of results) expect(result).toMatchObject({ status: 0 });
    expect([isBack(box), box.read("b.txt").includes("by ana")]).toEqual([true, goesOn]);
    // A restore offers a command too, which takes it back.
    for (const line of results.flatMap(({ stdout }) => linesIn(stdout)))
      expect(box.run(line, { cwd: folderOf(where) })).toMatchObject({ status: 0 });
  });
  fc.assert(property, { numRuns: Number(process.env.COTENANT_PROPERTY_RUNS ?? 2), endOnFailure: true });
});

test("the commands that undo and retire offer work with no terminal, from outside the repository", () => {
  const { box, ana } = project();
  ana.runs("echo precious >> a.txt && git add a.txt");
  const said = box.sh("cotenant undo --yes ana && cotenant worktree retire --yes ../side");
  const lines = linesIn(`${said}\n${ana.hears()}`);
  expect(lines).toHaveLength(3);
  for (const line of lines) box.sh(line, { cwd: box.home });
  expect([inGit("git show :a.txt")(box), box.exists("../side/a.txt")]).toEqual([true, true]);
});

test("no command is offered for a file that was too large to save, and what is in the way is named", () => {
  const { box, ana, ben } = project({ snapshots: { maxFileSize: "1KB" } });
  ana.runs("seq 2000 > big.txt");
  expect(wipe(box, ben, "rm big.txt")).toMatch(/no copy of big.txt \(over the size cap\)\.$/);
  ana.runs("seq 3000 > big.txt; echo precious > small.txt");
  const told = wipe(box, ben, "rm big.txt small.txt && mkdir small.txt");
  expect(told).toContain(`move ${box.path("small.txt")} out of the way`);
  box.sh(`rmdir small.txt && ${linesIn(told)[0]}`);
  expect(box.read("small.txt")).toBe("precious\n");
});

test("plain restore finds a loss in a filtered file, and takes no committed version for one", () => {
  const { box, ana, ben } = project();
  ana.runs("echo precious >> f.rev");
  wipe(box, ben, "git reset -q --hard");
  box.sh("cotenant restore --yes");
  expect(box.read("f.rev")).toBe(`${LINES}precious\n`);
  ana.runs("git commit -qam kept");
  wipe(box, ana, "git checkout -q HEAD~ -- f.rev && git commit -qm back");
  expect(box.run("cotenant restore --dry-run").stdout).not.toContain("precious");
});

test("a commit that a script has replaced and pruned comes back whole or not at all, and its owner hears which", () => {
  const { box, ana, ben } = project({ snapshots: { maxStoreSize: "1KB" } });
  ana.runs("seq 9000 > a.txt && git commit -qam work");
  wipe(
    box,
    ben,
    `old=$(git rev-parse HEAD); git reset -q --hard HEAD~; git update-ref refs/replace/$old HEAD; rm .git/ORIG_HEAD
    git reflog expire --expire=now --all; git gc -q --prune=now`,
  );
  expect(ana.hears()).toMatch(/your commits on main went .* cotenant has no copy\./);
  expect(box.run("cotenant restore --yes").stderr).toContain("no longer kept");
  expect(box.run("git fsck").status).toBe(0);
});
