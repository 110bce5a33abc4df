// Whether a branch's content has reached another, by whatever way it was merged. It works offline.
import type { Runtime } from "../base/runtime.ts";
import { gitOf } from "./head.ts";
import type { Git } from "./run.ts";
import { withScratchObjects } from "./scratch.ts";

/** `unknown` is a branch that conflicts with the target and cannot be found in its history. */
export type Merged = "merged" | "unmerged" | "unknown";

/** How many of the target's commits are tried as the place where the branch landed. */
const LANDINGS_TRIED = 30;

/** `tip` and `target` are commit ids or full refs. A branch with no net change counts as merged. */
export function mergedInto(runtime: Runtime, commonDir: string, tip: string, target: string): Merged {
  const plain = gitOf(runtime, commonDir);
  if (plain.run(["merge-base", "--is-ancestor", tip, target]).status === 0) return "merged";
  const base = plain.ask(["merge-base", tip, target]);
  if (!base) return "unmerged";
  return withScratchObjects(plain, commonDir, (git) => {
    const now = addsTo(git, tip, target);
    if (now === "nothing") return "merged";
    // The target may have changed the same lines since the branch landed.
    if (landings(git, base, tip, target).some((commit) => addsTo(git, tip, commit) === "nothing")) return "merged";
    return now === "conflict" ? "unknown" : "unmerged";
  });
}

function addsTo(git: Git, tip: string, commit: string): "nothing" | "something" | "conflict" {
  const merged = git.ask(["merge-tree", "--write-tree", "--no-messages", commit, tip]);
  if (merged === undefined) return "conflict";
  return merged === git.text(["rev-parse", `${commit}^{tree}`]) ? "nothing" : "something";
}

/** The target's commits that touch the branch's files: first any that is its very patch, then the oldest. */
function landings(git: Git, base: string, tip: string, target: string): string[] {
  const files = git
    .fields(["diff-tree", "-r", "-z", "--name-only", "--no-renames", base, tip])
    .filter((file) => !file.includes("\n"));
  const commits = git.lines(["rev-list", "--reverse", "--stdin"], {
    input: [`${base}..${target}`, "--", ...files, ""].join("\n"),
    env: { GIT_LITERAL_PATHSPECS: "1" },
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
