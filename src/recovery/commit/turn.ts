// Commits in one tree take turns, since hooks such as lint-staged move its files about. Git's own locks stay free.
import { Refusal } from "../../base/errors.ts";
import { freshId, shortHash } from "../../base/hash.ts";
import { pause } from "../../base/pause.ts";
import { duration, MINUTE } from "../../base/time.ts";
import type { Tree } from "../../git/trees.ts";
import type { Repository } from "../../repository/repository.ts";
import { ancestry, identifyProcess, livenessOf, type ProcessId } from "../../sessions/process.ts";
import { Seat } from "../../state/seat.ts";
import { shapeOf } from "../../state/shape.ts";

interface Committer {
  readonly process: ProcessId;
}

const isCommitter = shapeOf<Committer>({ process: "object" });

const POLL = 50;
const LONGEST_TURN = 10 * MINUTE;

export function inTurn<T>({ state, runtime }: Repository, tree: Tree, act: () => T, onWait?: () => void): T {
  const seat = new Seat(state, `committing/${shortHash(tree.id)}`, isCommitter);
  const token = freshId();
  const above = new Set([...ancestry(process.ppid)].map(({ pid }) => pid));
  for (let tries = 0; !seat.take(token, { process: identifyProcess(process.pid) }); tries++) {
    const occupant = seat.occupant();
    const liveness = livenessOf(occupant?.record.process);
    const isOverdue = occupant !== undefined && runtime.now() - occupant.seenAt > LONGEST_TURN;
    if (occupant && (liveness === "dead" || (liveness === "unknown" && isOverdue))) seat.vacate(occupant.token);
    else if (occupant && liveness === "alive") {
      const { pid } = occupant.record.process;
      if (above.has(pid)) throw new Refusal("a commit hook cannot start another commit in the same tree");
      if (isOverdue) {
        throw new Refusal(
          `another commit here (process ${pid}) has run for over ${duration(LONGEST_TURN)}`,
          "One of its hooks may hang.",
        );
      }
    }
    if (tries === 20) onWait?.();
    pause(POLL);
  }
  try {
    return act();
  } finally {
    seat.vacate(token);
  }
}
