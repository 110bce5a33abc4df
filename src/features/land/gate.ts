// Runs the stop gate on the very files that a landing would put on the default branch.
import fs from "node:fs";
import path from "node:path";
import { awaitsTrust, checkTree } from "../../coordination/gate.ts";
import { Refusal } from "../../system/errors.ts";
import { holdingsOf, isPresent } from "../../system/git/holdings.ts";
import { checkoutGit } from "../../system/git/remote.ts";
import { makeScratchFolder } from "../../system/git/scratch.ts";
import { gitDirOf, type Tree, treeOf } from "../../system/git/trees.ts";
import type { Requester } from "../shared/requester.ts";
import { checkInterruption } from "../worktrees/command.ts";
import { eraseTree } from "../worktrees/remove.ts";
import { setUp } from "../worktrees/set-up.ts";

interface Result {
  /** The tree that the commits come from. */
  readonly tree?: Tree;
  readonly source: string;
  readonly tip: string;
}

export class GateFailure extends Refusal {
  constructor(
    message: string,
    readonly output: readonly string[],
  ) {
    super(message);
  }
}

export async function checkGate(
  { scope }: Requester,
  { tree, source, tip }: Result,
  interruption?: AbortSignal,
): Promise<void> {
  const { gate } = scope.config;
  if (awaitsTrust(scope))
    throw new Refusal(
      "nothing was changed, since the gate's command is not trusted yet",
      "The person can run `cotenant trust`.",
    );
  if (!gate) return;
  const run = async (root: string): Promise<void> => {
    scope.runtime.progress?.("Running the gate");
    const { outcome, detail, output } = checkTree(scope, gate, root);
    await checkInterruption(interruption);
    if (outcome !== "passed")
      throw new GateFailure(
        `nothing was changed, since the gate ${outcome === "failed" ? "fails" : "could not run"} on the result (${detail})`,
        output,
      );
  };
  const from = tree && isPresent(tree) ? tree : undefined;
  if (from?.linked && source === tip && holdingsOf(scope.runtime, from).uncommitted.length === 0) return run(from.root);
  const folder = makeScratchFolder(scope.runtime);
  const root = path.join(folder, "landing");
  try {
    checkoutGit(scope.runtime, scope.commonDir)
      .with({ GIT_NO_LAZY_FETCH: undefined })
      .text(["worktree", "add", "-q", "--detach", "--", root, tip]);
    await setUp(scope, treeOf(root, gitDirOf(root) ?? ""), { from, interruption });
    await run(root);
  } finally {
    const gitDir = gitDirOf(root);
    if (gitDir) eraseTree(scope, treeOf(root, gitDir));
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
