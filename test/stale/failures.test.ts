import { expect, test } from "vitest";
import { pair } from "../guard/support.ts";

const FILES = ["packages/app/src/auth.ts", "src/cart.ts", "src/clean.ts"];

function fails(agent, output, command = "npm test") {
  const fields = agent.fieldsOf(command);
  agent.fire("PreToolUse", fields);
  return agent.fire("PostToolUseFailure", { ...fields, error: `Exit code 1\n${output}` }).text;
}

test.each([
  "packages/app/src/auth.ts:2:1: error",
  "src/auth.ts(2,1): error TS1005",
  "    at login (REPO/packages/app/src/auth.ts:2:9)",
  '  File "./packages/app/src/auth.ts", line 2',
  "\u001b[31mpackages\\app\\src\\auth.ts\u001b[0m:2",
])("a failure that prints %j says once whose lines those are", (output) => {
  const { box, ana, ben } = pair(FILES);
  ben.edits(FILES[0]);
  const printed = output.replace("REPO", box.repo);

  expect(fails(ana, printed, "tsc --noEmit")).toContain('packages/app/src/auth.ts (session "ben")');
  expect(fails(ana, printed)).toBe("");
});

test("one's own and clean files are not mentioned, and a shared one is said to be shared", () => {
  const { box, ana } = pair(FILES);
  ana.edits("src/cart.ts");
  expect(fails(ana, "src/cart.ts:2 src/clean.ts:2 lib/cart.ts")).toBe("");

  box.edit("src/cart.ts", 9);

  expect(fails(ana, "src/cart.ts:9")).toContain("src/cart.ts (the person, and you)");
});

test("the gate says whose lines fail, and holds a session for them only once", () => {
  const { box, ana, ben } = pair(FILES);
  box.configure({ gate: "! grep -rn broken src packages" }).sh("cotenant trust --yes");
  ben.edits(FILES[0], 2, "broken");
  ana.edits("src/cart.ts");
  expect(ana.fire("Stop").text).toContain('auth.ts (session "ben")');

  ana.prompt();
  ana.edits("src/cart.ts", 5);
  expect(ana.fire("Stop")).toMatchObject({ text: "", toPerson: expect.stringContaining("only others have changed") });

  ana.edits("src/cart.ts", 9, "broken too");
  expect(ana.fire("Stop").text).toContain("failed");
});
