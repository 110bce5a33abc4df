import { wordOf } from "../../shell/words.ts";
import { runInShell } from "../aliases.ts";
import { noteMove } from "../refs.ts";
import type { GitRun, Verb } from "../run.ts";
import { switchTo } from "./switch.ts";

/** The commit that a step checks out is not worked out. Git keeps local changes on the way, or refuses. */
export const bisect: Verb = {
  runsOperands: true,
  reach: ["tracked"],
  readOnly: ({ operands: [action] }) => !action || /^(log|view|visualize|terms|help)$/.test(action.text),
  run(git) {
    const { checkout } = git;
    const [action, ...rest] = git.args.operands;
    git.use.verb = `bisect ${action?.text}`;
    if (action?.text === "reset") return reset(git);
    const starts = action?.text === "start" || action?.text === "replay";
    if (!starts) git.refuseIf(!checkout.stopped);
    noteMove(git, "bisect");
    checkout.stopped ??= { operation: "bisect", from: { branch: checkout.branch, commit: checkout.head } };
    git.loseTrack();
    if (action?.text === "run") runInShell(git.setup, "command", rest, checkout.root);
  },
};

function reset(git: GitRun): void {
  const { checkout } = git;
  const { stopped } = checkout;
  const start = stopped?.from?.branch ?? stopped?.from?.commit ?? checkout.noted("BISECT_START");
  git.use.wayOut = "ends";
  if (!stopped || !start) return;
  switchTo(git, { target: git.args.operands[1] ?? wordOf(start) });
  if (stopped.operation === "bisect") checkout.stopped = undefined;
  git.use.changesCheckout = true;
}
