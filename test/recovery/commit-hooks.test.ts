import path from "node:path";
import { expect, test } from "vitest";
import { LINES, PROJECT } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";
import { as, hook, linesBy, owners, shown, status } from "./support.ts";

function sharedFile() {
  const box = scene(["a.txt", "b.txt", "c.txt", "d.txt"]);
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  ana.edits("a.txt", 2);
  ben.edits("a.txt", 10);
  ben.edits("b.txt", 2);
  ben.runs("git add b.txt");
  return { box, ana, ben };
}

/** A script in which the agent edits a line, with its hooks, as it would while somebody's commit is under way. */
function editScript(box, agent, file, line) {
  const [from, to] = [`line ${line}`, `line ${line} by ${agent.name}`];
  const call = {
    tool_name: "Edit",
    tool_use_id: `${file}${line}`,
    tool_input: { file_path: box.path(file), old_string: `${from}\n`, new_string: `${to}\n` },
  };
  const fire = (event) => {
    const payload = path.join(box.base, `${event}-${call.tool_use_id}`);
    box.write(payload, agent.payload(event, call));
    return `CLAUDE_PID=${agent.client.pid} cotenant hook claude-code < '${payload}' > /dev/null`;
  };
  return [fire("PreToolUse"), `perl -pi -e 's/^${from}$/${to}/' ${file}`, fire("PostToolUse")].join("\n");
}

test("every hook runs in git's order, and --no-verify leaves out the two that git leaves out", () => {
  const { box, ana, ben } = sharedFile();
  for (const name of ["pre-commit", "prepare-commit-msg", "post-commit"])
    hook(box, name, `echo ${name} $(git diff --cached --name-only) >> ../ran`);
  hook(box, "commit-msg", 'printf "\\nChecked: yes\\n" >> "$1"');
  as(box, ana).commit();
  expect(box.read("../ran")).toBe("pre-commit a.txt\nprepare-commit-msg a.txt\npost-commit b.txt\n");
  expect(box.sh("git log -1 --format=%B")).toBe("Work\n\nChecked: yes");

  hook(box, "pre-commit", "echo 'no tabs, please'; exit 1");
  const failed = ben.runs("cotenant commit -m Mine");
  expect([failed.status, failed.stderr]).toEqual([
    1,
    expect.stringMatching(/no tabs, please[\s\S]*pre-commit hook failed/),
  ]);
  as(box, ben).commit({ verify: false });
  expect(box.sh("git log -1 --format=%B")).toBe("Work");
});

test("a hook that formats and stages whole files takes nobody else's lines, and may add a file of its own", () => {
  const { box, ana, ben } = sharedFile();
  ben.writes("new.txt");
  hook(box, "pre-commit", "perl -pi -e 's/by ana/by Ana/' a.txt; echo made >> c.txt; git add -A");
  as(box, ana).commit();
  expect(shown(box, "HEAD:a.txt")).toBe(linesBy({ 2: "Ana" }));
  expect(shown(box, "HEAD:c.txt")).toBe(`${LINES}made\n`);
  expect(status(box)).toEqual([" M a.txt", "M  b.txt", "?? new.txt"]);
  expect(owners(box)["a.txt"]).toEqual(["ben"]);
});

test.each([
  ["passing", 0],
  ["failing", 1],
])("lint-staged, %s, while a peer and the person edit", (_, exit) => {
  const { box, ana, ben } = sharedFile();
  const edits = [
    editScript(box, ben, "a.txt", 18),
    editScript(box, ben, "b.txt", 18),
    editScript(box, ben, "c.txt", 18),
  ];
  box.program(
    "lint",
    [...edits, "echo saved >> d.txt", "perl -pi -e 's/by ana/by Ana/' a.txt", `exit ${exit}`].join("\n"),
  );
  box.write("../lint-staged.json", JSON.stringify({ "*.txt": "lint" }));
  hook(
    box,
    "pre-commit",
    `node '${PROJECT}/node_modules/lint-staged/bin/lint-staged.js' --config ../lint-staged.json --cwd .`,
  );

  const { status: code, stderr } = ana.runs("cotenant commit -m Mine");
  expect(code, stderr).toBe(exit);
  expect(shown(box, "HEAD:a.txt")).toBe(exit ? LINES : linesBy({ 2: "Ana" }));
  expect(box.read("a.txt")).toBe(linesBy({ 2: exit ? "ana" : "Ana", 10: "ben", 18: "ben" }));
  expect(box.read("b.txt")).toBe(linesBy({ 2: "ben", 18: "ben" }));
  expect(box.read("c.txt")).toBe(linesBy({ 18: "ben" }));
  expect(box.read("d.txt")).toBe(`${LINES}saved\n`);
  expect(status(box)).toEqual([" M a.txt", "MM b.txt", " M c.txt", " M d.txt"]);
  expect(owners(box)).toMatchObject({ "a.txt": exit ? ["ana", "ben"] : ["ben"], "b.txt": ["ben"], "c.txt": ["ben"] });
  expect(box.sh("git stash list")).toBe("");
});

test("a peer's edit that a hook's own rollback wipes out is put back", () => {
  const { box, ana, ben } = sharedFile();
  hook(
    box,
    "pre-commit",
    `s=$(git stash create)\n${editScript(box, ben, "c.txt", 18)}\ngit reset -q --hard; git stash apply -q --index $s; exit 1`,
  );
  expect(() => as(box, ana).commit()).toThrow("pre-commit hook failed");
  expect(box.read("c.txt")).toBe(linesBy({ 18: "ben" }));
  expect(owners(box)).toEqual({ "a.txt": ["ana", "ben"], "b.txt": ["ben"], "c.txt": ["ben"] });
});
