import path from "node:path";
import { expect } from "vitest";
import { predict } from "../../../src/predict/predict.ts";
import { Statuses } from "../../../src/system/git/statuses.ts";
import { LINES, sandbox } from "../../support/sandbox.ts";

/** `main` has two commits and `other` one more. `clash` changes the line of `a` that `main` changed. */
export function project() {
  const box = sandbox({ a: LINES, b: LINES, "src/c": LINES, ".gitignore": ".env\ndist/\n" });
  box.sh(`set -e
    git switch -qc clash; echo clash >> a; git commit -qam clash
    git switch -q main; echo second >> a; git commit -qam second
    git switch -qc other; echo other >> b; git commit -qam other; git switch -q main`);
  return box;
}

export function predicted(box, command, cwd = box.repo) {
  const runtime = box.runtime(cwd);
  return predict(
    { kind: "shell", command, dialect: "bash" },
    { runtime, statuses: new Statuses(runtime), cwd: runtime.cwd },
  );
}

/** A line's effects in a few words each, sorted, without its writes. */
export function effectsOf(box, command, cwd = box.repo) {
  const place = (file) => path.relative(box.repo, file) || ".";
  const work = ({ tree, path: file, layer }) =>
    place(path.join(tree.root, file)) + (layer === "staged" ? "[staged]" : "");
  const subject = (id) => box.sh(`git log -1 --format=%s ${id}`);
  const words = (effect) => {
    if (effect.kind === "commit") return effect.work.map(work).sort();
    if (effect.kind === "drop-commits")
      return [effect.remote, ...effect.commits.map(subject), effect.orphaned.length === 0 && "(held)"];
    if (effect.kind === "push") return effect.commits.map(subject);
    if (effect.kind === "remove-tree") return [effect.how, place(effect.tree.root)];
    return [effect.how, effect.work && work(effect.work), effect.ref, effect.named && "(named)"];
  };
  const effects = predicted(box, command, cwd).effects.filter(({ kind }) => kind !== "write");
  return effects.map((effect) => [effect.kind, ...words(effect)].filter(Boolean).join(" ")).sort();
}

/** Checks a table of lines against one world. Effects are parted by "; ". */
export function expectEffects(box, table, cwd = box.repo) {
  const actual = Object.fromEntries(Object.keys(table).map((line) => [line, effectsOf(box, line, cwd).join("; ")]));
  expect(actual).toEqual(table);
}

/** The subcommands of the git processes that predicting a line starts. */
export function processesOf(box, command) {
  if (!box.exists("../bin/git"))
    box.program("git", `echo "$1" >> '${box.base}/started'; exec '${box.sh("command -v git")}' "$@"`);
  box.write("../started", "");
  predicted(box, command);
  return box.read("../started").split("\n").filter(Boolean);
}
