import path from "node:path";
import { afterAll, expect, test } from "vitest";
import { predict } from "../../../src/predict/predict.ts";
import { Statuses } from "../../../src/system/git/statuses.ts";
import { Sandbox } from "../../support/sandbox.ts";

/** A repository in which every file is uncommitted work, and holds its own name. */
export const FILES = [
  "a.txt",
  "b.txt",
  "two words.md",
  ".hidden",
  "src/x.ts",
  "src/y.ts",
  "src/deep/z.ts",
  "docs/a.txt",
];

export function fill(box) {
  for (const file of FILES) box.write(file, `${file}\n`);
  return box;
}

/** One sandbox for all the tests of a file, none of which may change it. */
export function sharedBox() {
  const box = fill(new Sandbox().init({}));
  afterAll(() => box.remove());
  return box;
}

export function predictIn(box, call, runtime = box.runtime()) {
  const given = typeof call === "string" ? { kind: "shell", dialect: "bash", command: call } : call;
  return predict(given, { runtime, statuses: new Statuses(runtime), cwd: box.repo });
}

/** `-x` discards x, `!x` discards it by name, `~x` hides it and `?x` is unresolved within x. */
export function harmsOf(box, { effects }) {
  const harms = effects.flatMap((effect) => {
    if (effect.kind === "discard") return `${effect.named ? "!" : "-"}${effect.work.path}`;
    if (effect.kind === "hide") return `~${effect.work.path}`;
    if (effect.kind === "unresolved") return `?${path.relative(box.repo, effect.within) || "."}`;
    return effect.kind === "opaque" ? "opaque" : [];
  });
  return [...new Set(harms)].sort().join(" ");
}

export const rowsOf = (table) =>
  table
    .trim()
    .split(/\n\s*/)
    .map((row) => row.replaceAll("⏎", "\n"));

/** A test for each row of `line ⇒ harms`. */
export function testHarms(box, table, dialect = "bash") {
  test.each(rowsOf(table).map((row) => row.split(/ *⇒ */)))("%s", (command, harms) => {
    expect(harmsOf(box, predictIn(box, { kind: "shell", dialect, command }))).toBe(harms);
  });
}
