// Whether a branch's content has reached another, and whether two contents would merge. It works offline.

import fs from "node:fs";
import path from "node:path";
import type { Runtime } from "../runtime.ts";
import { isAncestor } from "./log.ts";
import { type Git, LITERAL_PATHS } from "./run.ts";
import { SCRATCH_AUTHOR, withScratchObjects } from "./scratch.ts";
import { gitOf } from "./trees.ts";

/** `unknown` is a branch that conflicts with the target and cannot be found in its history. */
export type MergeState = "merged" | "unmerged" | "unknown";

/** How many of the target's commits are tried as the squash or rebase of the branch. */
const LANDINGS_TRIED = 30;

/** How many of the branch's last commits may have come after it landed. */
const LATE_COMMITS_TRIED = 10;

/** `tip` and `target` are commit ids or full refs. Commits with no net change count as unmerged. */
export function mergedInto(runtime: Runtime, commonDir: string, tip: string, target: string): MergeState {
  const plain = gitOf(runtime, commonDir);
  if (isAncestor(plain, tip, target)) return "merged";
  const base = plain.ask(["merge-base", tip, target]);
  const files = base ? plain.fields(["diff-tree", "-r", "-z", "--name-only", "--no-renames", base, tip]) : [];
  if (!base || files.length === 0) return "unmerged";
  return withScratchObjects(plain, commonDir, (git) => {
    const now = addsTo(git, tip, target);
    // The target may have changed the same lines since the branch landed.
    const landing =
      now === "nothing"
        ? target
        : landings(git, { base, tip, target }, files).find((commit) => addsTo(git, tip, commit) === "nothing");
    if (landing === undefined) return now === "conflict" ? "unknown" : "unmerged";
    return revertsAfterSquash(git, { base, tip, target: landing }) ? "unmerged" : "merged";
  });
}

interface Fork {
  readonly base: string;
  readonly tip: string;
  readonly target: string;
}

/**
 * A branch adds X and Y, is squashed, and then gets a commit that removes Y. Its net change, X, is all in the target,
 * yet the removal is not. So each recent commit is tried as the point of the squash.
 */
function revertsAfterSquash(git: Git, { base, tip, target }: Fork): boolean {
  const range = ["--first-parent", "--skip=1", `-${LATE_COMMITS_TRIED}`, `${base}..${tip}`, "--"];
  return git.lines(["rev-list", ...range]).some((earlier) => {
    const landedThen = git.with(SCRATCH_AUTHOR).text(["commit-tree", "-m", "-", "-p", earlier, `${target}^{tree}`]);
    return addsTo(git, tip, landedThen) === "something";
  });
}

function addsTo(git: Git, tip: string, commit: string): "nothing" | "something" | "conflict" {
  const merged = git.ask(["merge-tree", "--write-tree", "--no-messages", commit, tip]);
  if (merged === undefined) return "conflict";
  return merged === git.text(["rev-parse", `${commit}^{tree}`]) ? "nothing" : "something";
}

/** The target's commits that touch the branch's files: first any with the same patch id, then the oldest. */
function landings(git: Git, { base, tip, target }: Fork, changed: readonly string[]): string[] {
  const files = changed.filter((file) => !file.includes("\n"));
  const commits = git.lines(["rev-list", "--reverse", "--stdin"], {
    input: [`${base}..${target}`, "--", ...files, ""].join("\n"),
    env: LITERAL_PATHS,
  });
  if (commits.length <= LANDINGS_TRIED) return commits;
  const idsOf = (input: string): string[][] =>
    git
      .lines(["patch-id", "--stable"], { input: git.bytes(["diff-tree", "-p", "--stdin"], { input }) })
      .map((row) => row.split(" "));
  const wanted = new Set(idsOf(`${tip} ${base}\n${tip}\n`).map(([patch]) => patch));
  const same = idsOf(`${commits.join("\n")}\n`).flatMap(([patch, commit]) =>
    commit && wanted.has(patch) ? [commit] : [],
  );
  return [...same, ...commits].slice(0, LANDINGS_TRIED);
}

/** Whether git can merge two changes to one content. It cannot for a binary file. */
export function mergesCleanly(git: Git, commonDir: string, ours: Buffer, base: Buffer, theirs: Buffer): boolean {
  return withScratchObjects(git, commonDir, (scratch, folder) => {
    const files = [ours, base, theirs].map((bytes, index) => {
      const file = path.join(folder, String(index));
      fs.writeFileSync(file, bytes);
      return file;
    });
    return scratch.run(["merge-file", "-q", "--", ...files]).status === 0;
  });
}
