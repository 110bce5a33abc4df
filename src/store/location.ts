// A state folder may be reached at another path than the one that its records name: in a container, or after a move.
// It may also have been copied with its checkout, and the original's sessions are then not here.
import fs from "node:fs";
import path from "node:path";
import { orUndefined } from "../system/errors.ts";
import { lstat } from "../system/paths.ts";
import type { Runtime } from "../system/runtime.ts";
import { makeFolder } from "../system/state/files.ts";
import { shapeOf } from "../system/state/shape.ts";
import { State } from "../system/state/state.ts";
import { endCopiedSessions } from "./copied.ts";

const LOCATION = "v2/location.json";
/** An empty folder. No copy has its inode or its change time, and a mount shows at least one of the two. */
const ORIGINAL = "v2/original";

interface Location {
  /** The checkout's path in every record. */
  readonly root: string;
  readonly inode: number;
  readonly changedAt: number;
}

const isLocation = shapeOf<Location>({ root: "string", inode: "number", changedAt: "number" });

/** `owner` is the git dir or the workspace. */
const checkoutOf = (owner: string): string => (path.basename(owner) === ".git" ? path.dirname(owner) : owner);

/** The state in `folder`, with its paths spelled as this process sees them. */
export function locatedState(folder: string, owner: string, runtime: Runtime): State {
  const [state, here] = [new State(folder), checkoutOf(owner)];
  const known = state.readExpendable(LOCATION, isLocation);
  if (!known) return state;
  const mark = lstat(state.path(ORIGINAL));
  if (mark?.ino !== known.inode && Math.abs((mark?.ctimeMs ?? 0) - known.changedAt) >= 1) {
    // A read-only copy stays as it is.
    orUndefined(() => {
      if (known.root !== here) endCopiedSessions(state, runtime.now());
      stamp(state, known.root);
    });
  }
  if (known.root !== here) state.swap = swapper(known.root, here);
  return state;
}

/** For a hook, before its first record names a path. */
export function noteLocation(state: State, owner: string): void {
  if (!state.has(LOCATION)) stamp(state, checkoutOf(owner));
}

function stamp(state: State, root: string): void {
  makeFolder(state.path(ORIGINAL));
  const { ino, ctimeMs } = fs.statSync(state.path(ORIGINAL));
  state.write(LOCATION, { root, inode: ino, changedAt: ctimeMs });
}

/** Exchanges two folders wherever a path starts in JSON text. The same function serves for reading and for writing. */
function swapper(one: string, other: string): (json: string) => string {
  const [a = "", b = ""] = [one, other].map((folder) => JSON.stringify(folder).slice(1, -1));
  const either = [a, b].sort((x, y) => y.length - x.length).map((text) => text.replace(/[^\w/]/g, "\\$&"));
  const pattern = new RegExp(`(?<=["' \`(])(?:${either.join("|")})(?=["' \`/\\\\,])`, "g");
  return (json) => json.replace(pattern, (found) => (found === a ? b : a));
}
