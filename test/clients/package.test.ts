// The package as npm delivers it, outside the checkout.
import fs from "node:fs";
import path from "node:path";
import { publint } from "publint";
import { expect, test } from "vitest";
import { installPacked } from "../support/packed.ts";
import { LINES, PROJECT, sandbox } from "../support/sandbox.ts";
import { expectWorkingInstall } from "./working-install.ts";

/** A folder in which `import "cotenant"` finds the installed package. */
function consumer(box) {
  const folder = path.resolve(installPacked(box), "../..");
  return (name, source) => {
    box.write(path.join(folder, name), source);
    return path.join(folder, name);
  };
}

test("from npm pack, the demo and the hook work, and the package is well formed", async () => {
  const box = sandbox();
  const folder = installPacked(box);
  expectWorkingInstall(box);
  expect((await publint({ pkgDir: folder, pack: false, strict: true })).messages).toEqual([]);
  expect(fs.readFileSync(`${folder}/dist/THIRD-PARTY-NOTICES.txt`, "utf8")).toMatch(
    /commander [\d.]+ \(MIT\).*?Copyright/s,
  );
});

test("the slash commands may run cotenant with any arguments", () => {
  const allowed = (name) =>
    /^allowed-tools: (.*)$/m.exec(fs.readFileSync(path.join(PROJECT, "plugin/commands", name), "utf8"))[1];
  expect(allowed("sessions.md")).toBe("Bash(cotenant status:*), Bash(cotenant claim:*), Bash(cotenant release:*)");
  expect(allowed("restore.md")).toBe("Bash(cotenant snapshots:*)");
});

test("the library lists sessions, snapshots, restores and takes a restore back", () => {
  const box = sandbox({ "a.txt": LINES });
  const script = consumer(box)(
    "use.mjs",
    `import fs from "node:fs";
    import { judge, listSessions, restore, snapshot } from "cotenant";
    const read = () => fs.readFileSync("a.txt", "utf8");
    judge({ type: "session-start", sessionId: "s1", cwd: process.cwd() });
    fs.writeFileSync("a.txt", "saved");
    const from = snapshot();
    fs.writeFileSync("a.txt", "spoilt");
    const { files, undo } = restore(["a.txt"], { from });
    const restored = read();
    restore(["a.txt"], { from: undo });
    console.log(JSON.stringify({ sessions: listSessions(), files, restored, undone: read(), bad: judge(null).level }));`,
  );
  expect(JSON.parse(box.sh(`node '${script}'`))).toMatchObject({
    sessions: [{ id: "s1", client: "generic", state: "live", tree: box.repo, branch: "main" }],
    files: [box.path("a.txt")],
    restored: "saved",
    undone: "spoilt",
    bad: "allow",
  });
});

test("the example agent is guarded, and the library's types hold on their own", () => {
  const box = sandbox({ "a.txt": LINES });
  const write = consumer(box);
  const example = write("example.mjs", fs.readFileSync(path.join(PROJECT, "examples/clients/guarded-shell.mjs")));
  box.write("a.txt", "the person's\n");
  expect(box.sh(`node '${example}' 'git reset --hard'`)).toContain("cotenant blocked");
  expect(box.sh(`node '${example}' 'cat a.txt'`)).toContain("the person's");
  const typed = write(
    "typed.mts",
    `import { type Explanation, explain, judge } from "cotenant";
    const explained: Explanation = explain({ kind: "shell", command: "ls" }, { as: "one" });
    export const paths: readonly string[] | undefined = explained.effects[0]?.paths;
    // @ts-expect-error
    explained.findings[0]?.level satisfies "allow" | undefined;
    export const rules: readonly string[] = judge({ type: "before-call", sessionId: "s", call: { kind: "shell", command: "ls" } }).rules;
    // @ts-expect-error
    judge({ type: "before-call", sessionId: "s", call: { kind: "edit", edits: [{ type: "move", path: "a" }] } });`,
  );
  box.sh(`'${PROJECT}/node_modules/.bin/tsc' --noEmit --strict --module nodenext '${typed}'`);
});
