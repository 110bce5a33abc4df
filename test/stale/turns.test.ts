import { describe, expect, test } from "vitest";
import { pair } from "../guard/support.ts";
import { linesBy, status } from "../recovery/support.ts";
import { startClaude } from "../support/claude.ts";
import { LINES, sandbox } from "../support/sandbox.ts";

function threeTurns() {
  const { box, ana, ben } = pair();
  ana.edits("a.txt", 2);
  ana.prompt("Now the second part.");
  ana.edits("a.txt", 9);
  ana.runs("echo second > second.txt && rm c.txt");
  ben.edits("a.txt", 18);
  ana.prompt("What did you do?");
  ana.runs("git status; npm test");
  return { box, ana };
}

test("undo takes back the last turn that changed files, shell writes too, and then the one before", () => {
  const { box, ana } = threeTurns();

  ana.runs("cotenant undo --turns 1 --yes");
  expect(box.read("a.txt")).toBe(linesBy({ 2: "ana", 18: "ben" }));
  expect(status(box)).toEqual([" M a.txt"]);

  box.sh("cotenant undo ana --turns 1 --yes");
  expect(box.read("a.txt")).toBe(linesBy({ 18: "ben" }));
  expect(box.sh("cotenant undo ana --turns 1 --yes")).toContain("Nothing to undo");
});

test("earlier work that the turn rewrote, reverted or deleted comes back, and a subagent's work goes", () => {
  const { box, ana } = pair();
  ana.edits("a.txt", 2);
  ana.edits("b.txt", 2);
  ana.writes("new.txt", "first\n");
  ana.prompt();
  ana.writes("a.txt", "all new\n");
  ana.runs("git checkout -- b.txt && rm new.txt");
  const helper = ana.subagent("helper");
  helper.edits("c.txt");
  helper.end();

  box.sh("cotenant undo ana --turns 1 --yes");

  expect(["a.txt", "b.txt", "c.txt", "new.txt"].map((file) => box.read(file))).toEqual([
    linesBy({ 2: "ana" }),
    linesBy({ 2: "ana" }),
    LINES,
    "first\n",
  ]);
});

test("a turn that was committed is left, and said to be", () => {
  const { box, ana } = pair();
  ana.edits("b.txt");
  ana.prompt();
  ana.commits("a.txt");

  expect(box.sh("cotenant undo ana --turns 1 --yes")).toMatch(/Nothing to undo.*committed or gone: a\.txt/s);
  expect(status(box)).toEqual([" M b.txt"]);
});

test("log and diff go by turn, and show no prompt outside a terminal", () => {
  const { box } = threeTurns();

  const { turns } = JSON.parse(box.sh("cotenant log --turns --session ana --json"));
  expect(turns.map(({ turn, paths, prompt }) => [turn, paths.sort(), prompt])).toEqual([
    [2, ["a.txt", "c.txt", "second.txt"], null],
    [1, ["a.txt"], null],
  ]);
  expect(box.sh("cotenant diff ana --turns 1 a.txt").match(/^[+-]line.*/gm)).toEqual(["-line 9", "+line 9 by ana"]);
});

test.each([
  ["undo", "no terminal"],
  ["undo --turns 1", "no session is named"],
  ["undo ana --turns 0", "from 1 up"],
  ["undo ana --turns 1 --since 1h", "cannot be used with"],
])("`%s` says what is wrong", (args, message) => {
  expect(pair().box.run(`cotenant ${args}`)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});

describe.runIf(process.platform === "linux")("in a terminal", () => {
  test("the picker shows each turn's prompt and files", () => {
    const { box } = threeTurns();
    const pressEnter = `until grep -q 'turn 1' ../screen 2>/dev/null; do sleep 0.1; done; printf '\\r'`;

    box.sh(`(${pressEnter}) | script -qfec 'stty cols 200 rows 40; cotenant undo --yes' ../screen`);

    expect(box.read("../screen")).toMatch(/turn 2 +"Now the second part\." +a\.txt/);
    expect(box.read("a.txt")).toBe(linesBy({ 2: "ana", 9: "ana" }));
  });
});

test.each(["resident", "spawned"])(
  "real Claude Code, %s: a stale rewrite is refused, a failure is explained, and a turn is taken back",
  async (hook) => {
    const box = sandbox({ "a.txt": LINES, "b.txt": LINES });
    box.sh(`cotenant install claude-code --yes --hook ${hook}`);
    const agent = await startClaude(box);
    const file_path = box.path("a.txt");
    await agent.runs("true");
    await agent.calls("Read", { file_path });
    box.sh("echo 'by the person' | tee -a a.txt b.txt && git commit -qm Theirs a.txt");
    const rewrite = `cat > a.txt <<'EOF'\n${LINES}mine\nEOF`;

    expect(await agent.runs(rewrite)).toMatch(/by the person.*rule stale-write/s);
    await agent.calls("Read", { file_path });
    await agent.runs(`${rewrite}\necho more > new.txt`);
    expect(box.read("a.txt")).toBe(`${LINES}mine\n`);
    expect(await agent.runs("sh -c 'echo b.txt:21: error; exit 1'")).toContain("b.txt (the person)");
    expect(await agent.runs("echo port=$COTENANT_PORT")).toContain(`port=${box.sh("cotenant port")}`);

    await agent.runs("cotenant undo --turns 1 --yes");
    expect(status(box)).toEqual([" M b.txt"]);
  },
);

test("a line that the turn has changed back is changed again", () => {
  const { box, ana } = pair();
  ana.edits("a.txt", 2);
  ana.edits("a.txt", 9);
  ana.prompt();
  ana.runs({ file: "a.txt", from: "line 2 by ana", to: "line 2" });

  box.sh("cotenant undo ana --turns 1 --yes");

  expect(box.read("a.txt")).toBe(linesBy({ 2: "ana", 9: "ana" }));
});
