// Thousands of files at once.
import fs from "node:fs";
import { expect, test } from "vitest";
import { scene } from "../support/scene.ts";

const fill = (folder, text = "built") =>
  `require("fs").mkdirSync("${folder}", { recursive: true });
  for (let n = 0; n < 6000; n++) {
    if (n % 100 === 0) require("fs").mkdirSync("${folder}/" + n / 100, { recursive: true });
    require("fs").writeFileSync("${folder}/" + Math.floor(n / 100) + "/" + n + ".js", "${text} " + n);
  }`;

function beside() {
  const box = scene();
  for (const name of ["built", "rebuilt"]) {
    box.write(`../${name}.cjs`, fill("build", name));
    box.program(name, `exec node ${box.base}/${name}.cjs`);
  }
  return { box, ana: box.start("ana"), ben: box.start("ben") };
}

const timelines = (box) =>
  fs.readdirSync(box.path(".git/cotenant/v2/timelines"), { recursive: true }).filter((name) => name.endsWith(".jsonl"))
    .length;

test("a call's build is followed in part, and is its maker's alone to delete", () => {
  const { box, ana, ben } = beside();
  box.write("todo.md", "the person's\n");
  ana.runs("built");
  expect(timelines(box)).toBeLessThan(400);
  expect(ben.asks("rm -rf build")).toMatchObject({ decision: "deny", rules: ["discard-peer-work"] });
  expect(ben.asks("rm build/59/5999.js").decision).toBe("deny");
  expect(ana.asks("git clean -fd").text).toMatch(/^(?!.*build\/).*todo\.md/s);
  ana.edits("a.txt");
  ana.runs({ file: "build/59/5998.js", from: "built", to: "edited" });
  ana.runs("rm -rf build");
  expect(timelines(box)).toBeLessThan(400);
});

test("what the person changes or adds in a build afterwards is the person's, and is saved before it goes", () => {
  const { box, ana } = beside();
  ana.runs("built");
  box.sh("sleep 0.05; echo mine >build/59/5999.js; echo mine >build/59/notes.md");
  const deletion = ana.propose("rm -rf build");
  expect(deletion.decision).toBe("ask");
  expect(deletion.text).toMatch(/5999\.js.*notes\.md|notes\.md.*5999\.js/s);
  deletion.finish();
  box.sh("cotenant restore --yes -- build/59/notes.md");
  expect(box.read("build/59/notes.md")).toBe("mine\n");
});

test("files that come after a build are saved and owned, even where the whole tree is the crowd", () => {
  const { box, ana, ben } = beside();
  box.write("../spread.cjs", fill("."));
  box.program("spread", `exec node ${box.base}/spread.cjs`);
  box.program("note", "echo ben >59/ben.md");
  box.program("wipe", "rm 7/person.md");
  ana.runs("spread");
  box.sh("sleep 0.05; echo mine >7/person.md");
  ben.runs("note");
  expect(ana.asks("rm 59/ben.md")).toMatchObject({ decision: "deny", rules: ["discard-peer-work"] });
  ana.runs("wipe");
  box.sh("cotenant restore --yes -- 7/person.md");
  expect(box.read("7/person.md")).toBe("mine\n");
  expect(timelines(box)).toBeLessThan(400);
});

test("a second build by the same session is its own too", () => {
  const { ana } = beside();
  ana.runs("built");
  ana.runs("rebuilt");
  expect(ana.asks("rm -rf build").decision).toBeUndefined();
});

test("a person's folder of as many files is saved whole, and stays theirs", () => {
  const { box, ana } = beside();
  box.configure({ deadline: "2m" }).sh("built; sleep 0.05");
  box.program("wipe", `node -e 'require("fs").rmSync("bu" + "ild", { recursive: true })'`);
  expect(ana.asks("rm -r build/59").decision).toBe("ask");
  ana.runs("wipe");
  box.sh("cotenant restore --yes -- build/59/5998.js");
  expect(box.read("build/59/5998.js")).toBe("built 5998");
});

test("the status line counts a file that the person has changed after a session, before any hook has seen it", () => {
  const { box, ana } = beside();
  ana.runs("echo more >>b.txt");
  expect(box.sh("cotenant status --line")).toBe("cotenant: 2 live");
  box.sh("sleep 0.05");
  box.edit("b.txt", 9);
  expect(box.sh("cotenant status --line")).toBe("cotenant: 2 live, 1 shared file");
  box.sh("git commit -qam both");
  expect(box.sh("cotenant status --line")).toBe("cotenant: 2 live");
  expect(box.sh("cotenant status --line", { cwd: box.home })).toBe("");
});
