// The disk that the records lie on.

import fs from "node:fs";
import { repositoriesOf, type Scope } from "../../store/repository.ts";
import { type Check, couldNotRun, ok, problem, warning } from "../../system/check.ts";
import { codeOf } from "../../system/errors.ts";
import { upwards } from "../../system/paths.ts";
import { probeAtomicity } from "../../system/state/atomicity.ts";
import { leadsToFolder } from "../../system/state/damage.ts";
import { filesIn, sizeOf } from "../../system/state/sweep.ts";
import { printable, shown, sized } from "../../system/text.ts";

const MB = 2 ** 20;
const LEAST_ROOM = 10 * MB;

export function checkDisk({ registry }: Scope): Check[] {
  // `doctor` must not make the state folder, so the nearest folder that exists is tested.
  const folder = [...upwards(registry.root)].find(leadsToFolder) ?? registry.root;
  const obstacle = whyUnwritable(folder);
  if (obstacle) return [obstacle, couldNotRun("atomicity", "claims were not raced, since nothing can be written")];
  const { atomic, problem: why = "", rounds } = probeAtomicity(folder);
  if (atomic) return [ok("atomicity", `claims are atomic here: ${rounds} races had one winner each`)];
  if (why.includes("could not be run")) return [couldNotRun("atomicity", `claims: ${printable(why, 300)}`)];
  return [
    problem(
      "atomicity",
      `claims are not atomic on the file system of ${shown(folder)}: ${why}`,
      'Set "stateDir" in your own config to a folder on a local disk.',
    ),
  ];
}

function whyUnwritable(folder: string): Check | undefined {
  try {
    fs.accessSync(folder, fs.constants.W_OK);
  } catch (error) {
    return problem(
      "disk",
      `${shown(folder)} is read-only (${codeOf(error)}), so no session is recorded and no snapshot is saved`,
      'In an agent\'s sandbox, run this outside it. Otherwise make the folder writable, or set "stateDir" in your own config.',
    );
  }
  const { bavail, bsize, blocks } = fs.statfsSync(folder);
  if (blocks === 0 || bavail * bsize >= LEAST_ROOM) return undefined;
  return problem(
    "disk",
    `the disk of ${shown(folder)} is full, with ${sized(bavail * bsize)} left, so snapshots fail`,
    "Free some room. `cotenant gc` frees what cotenant can spare.",
  );
}

export const checkStoreSize = (scope: Scope): Check[] =>
  repositoriesOf(scope).map(({ state, config }) => {
    const bytes = sizeOf(filesIn(state));
    const limit = config.snapshots.maxStoreSize;
    const message = `the store in ${shown(state.root)} takes ${sized(bytes)} of the ${sized(limit)} allowed`;
    return bytes > limit
      ? warning("store-size", message, 'Run `cotenant gc`, or raise "snapshots.maxStoreSize".')
      : ok("store-size", message);
  });
