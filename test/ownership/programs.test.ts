// What is known of a program counts as evidence of who changed a file while it ran.
import { describe, expect, test } from "vitest";
import { owners as lines } from "../gc/support.ts";
import { owners, pair, verdict } from "../guard/support.ts";
import { LINES } from "../support/sandbox.ts";

/** Only the hooks fire. `line` stands for all that happens in between. */
function during({ box }, agent, command, line) {
  const call = agent.propose(command);
  expect(call.decision).toBeUndefined();
  box.sh(line);
  return call.report();
}

describe("a bounded program", () => {
  const FILES = { "a.test.ts": LINES, "package.json": '{\n"scripts": { "test": "vitest run" }\n}\n' };

  test.each(["npm test", "vitest run a.test.ts", "go test ./...", "pytest", "cargo build", "python3 -c 'print(1)'"])(
    "leaves a save during `%s` to the person",
    (command) => {
      const stage = pair(FILES);
      during(stage, stage.ana, command, "echo typed >> a.test.ts");
      expect(owners(stage.box)).toEqual({ "a.test.ts": "?" });
    },
  );

  test("owns what it writes within its bounds, beside a neighbour's script", () => {
    const stage = pair(FILES);
    const script = stage.ben.propose("unknown-program");
    during(stage, stage.ana, "npm test", "mkdir __snapshots__; echo shot > __snapshots__/a.snap");
    during(stage, stage.ana, "npm install left-pad", "sed -i '1a \"dependencies\": {},' package.json");
    script.report();
    expect(owners(stage.box)).toEqual({ "__snapshots__/a.snap": "~ana", "package.json": "~ana" });
  });

  test("casts no doubt on what a neighbour's script names, and shares none of its work", () => {
    const stage = pair(FILES);
    const tests = stage.ben.propose("npm test");
    during(stage, stage.ana, "generate", "echo made > out.txt");
    stage.ana.runs(`node -e "require('fs').appendFileSync('a.test.ts', 'more')"`);
    tests.report();
    expect(owners(stage.box)).toEqual({ "a.test.ts": "~ana", "out.txt": "? ~ana" });
  });

  test("does not acquire a commit that the person makes meanwhile", () => {
    const stage = pair(FILES);
    during(stage, stage.ana, "npm test", "echo typed >> a.test.ts; git commit -qam Typed");
    expect(verdict(stage.ana, "git reset --hard HEAD~1")).toBe("warn touch-unowned-work");
  });

  test("is still found out when it wipes a peer's work", () => {
    const stage = pair(FILES);
    stage.ben.edits("a.test.ts");
    during(stage, stage.ana, "npm test", "git checkout -q a.test.ts");
    expect(stage.ben.hears()).toMatch(/a\.test\.ts[\s\S]*cotenant restore/);
  });

  test("is bounded as the config says", () => {
    const stage = pair(FILES);
    stage.box.write("../home/.config/cotenant/config.json", '{"programs": [{"command": "gen", "writes": ["/api"]}]}');
    during(stage, stage.ana, "gen --all", "mkdir api; echo made > api/x; echo typed >> a.test.ts");
    expect(owners(stage.box)).toEqual({ "api/x": "~ana", "a.test.ts": "?" });
  });
});

describe("a fixer", () => {
  const FILES = { "a.js": "var first = one\n\nuse(first)\n", "notes.md": LINES };
  const FIX = "sed -i 's/^var /const /' *.js";

  test("leaves a peer's new file the peer's to commit, and tells of no loss", () => {
    const stage = pair({ "notes.md": LINES });
    const { box, ana, ben } = stage;
    ben.writes("new.js", "import b from 'b'\nimport a from 'a'\nvar total = a\nif (total) b()\n");
    const fixed = "import a from 'a'\nimport b from 'b'\nconst total = a\nif (total) {\n  b()\n}\n";
    box.write("../fixed", fixed);
    const { text } = during(stage, ana, "eslint --fix .", "cp ../fixed new.js");
    expect(owners(box)).toEqual({ "new.js": "ben" });
    expect(text + ben.hears()).not.toMatch(/snapshot|restore/);
    ben.runs("git add new.js && git commit -qm New");
    expect(box.sh("git show HEAD:new.js")).toBe(fixed.trim());
  });

  test("gives each line to its owner, and a clean line to its caller", () => {
    const stage = pair(FILES);
    stage.box.sh("sed -i '1a var typed = three' a.js");
    stage.ben.runs({ file: "a.js", from: "one\n", to: "one\nvar second = two\n" });
    during(stage, stage.ana, "eslint --fix a.js", FIX);
    expect(lines(stage.box, "a.js")).toEqual([
      "removed var first = one: ana",
      "added const first = one: ana",
      "added const second = two: ben",
      "added const typed = three: nobody",
    ]);
  });

  test("has its change to a clean file committed by its caller", () => {
    const stage = pair(FILES);
    during(stage, stage.ana, "npx eslint --fix .", FIX);
    stage.ana.runs("cotenant commit -m Fix");
    expect(stage.box.sh("git show HEAD:a.js")).toContain("const first");
  });

  test.each([
    ["a new line", "echo 'log(first)' >> a.js", { "a.js": "? ~ana" }],
    ["a new value", "sed -i s/one/42/ a.js", { "a.js": "? ~ana" }],
    ["a deleted line", "sed -i /use/d a.js", { "a.js": "? ~ana" }],
    ["a new file", "echo 'var x' > b.js", { "b.js": "?" }],
    ["another kind of file", "sed -i s/line/row/ notes.md", { "notes.md": "?" }],
  ])("does not acquire %s that the person saves meanwhile", (_, line, expected) => {
    const stage = pair(FILES);
    during(stage, stage.ana, "eslint --fix .", line);
    expect(owners(stage.box)).toEqual(expected);
  });

  test("is found out when it throws a peer's lines away", () => {
    const stage = pair(FILES);
    stage.ben.writes("new.js", "export const rate = price / count\n");
    during(stage, stage.ana, "eslint --fix .", "echo '// nothing' > new.js");
    expect(stage.ben.hears()).toMatch(/new\.js[\s\S]*cotenant restore/);
  });

  test("does not come before a real loss in what restore offers", () => {
    const stage = pair(FILES);
    stage.ana.edits("notes.md");
    stage.ana.runs("git checkout notes.md");
    stage.ana.writes("new.js", "var rate = low;\n");
    during(stage, stage.ana, "eslint --fix .", "sed -i 's/var/const/; s/;//' new.js");
    expect(stage.box.sh("cotenant restore --dry-run")).toContain("notes.md");
  });
});
