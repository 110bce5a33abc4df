// Each tree has a block of ports for as long as it exists. The blocks are the user's, so two repositories share none.

import fs from "node:fs";
import type { Session } from "../sessions/session.ts";
import type { Scope } from "../store/repository.ts";
import { orUndefined, Refusal } from "../system/errors.ts";
import { type Tree, treeAt } from "../system/git/trees.ts";
import { shortHash } from "../system/hash.ts";
import { lstat, readTextIfAny, userFolder } from "../system/paths.ts";
import type { Env } from "../system/runtime.ts";
import { shapeOf } from "../system/state/shape.ts";
import { State } from "../system/state/state.ts";
import { shellWord } from "../system/text.ts";

export const BLOCK_SIZE = 10;
/** Above the usual development ports, and below those that systems hand out by themselves. */
const [FIRST_PORT, BLOCKS] = [20_000, 1000];

const isHeld = shapeOf<{ gitDir: string }>({ gitDir: "string" });
const isGiven = shapeOf<{ port: number }>({ port: "number" });

/** The first port of the block. */
export function portOf(env: Env, { gitDir }: Tree): number {
  const state = new State(userFolder("state", env));
  const [key, blockFile] = [shortHash(gitDir), (port: number): string => `ports/${port}.json`];
  const holderOf = (port: number): string | undefined => state.readExpendable(blockFile(port), isHeld)?.gitDir;
  const given = state.readExpendable(`ports/of/${key}.json`, isGiven)?.port;
  if (given && holderOf(given) === gitDir) return given;
  for (let step = 0; step < BLOCKS; step++) {
    const port = FIRST_PORT + ((Number.parseInt(key.slice(0, 8), 16) + step) % BLOCKS) * BLOCK_SIZE;
    const holder = holderOf(port);
    if (holder && !lstat(holder)) state.remove(blockFile(port));
    if (!state.create(blockFile(port), { gitDir }) && holderOf(port) !== gitDir) continue;
    state.write(`ports/of/${key}.json`, { port });
    return port;
  }
  throw new Refusal(`all ${BLOCKS} blocks of ports are taken`, "Retire some trees.");
}

/** Sets `COTENANT_PORT` for a client that runs a script before each command. It is read from a file, so it can follow a move. */
export function givePort({ runtime }: Scope, { shellScript }: Session, tree: Tree | undefined): void {
  if (!shellScript || !tree) return;
  const file = `${shellScript}.port`;
  const line = `{ read -r COTENANT_PORT < ${shellWord(file)} && export COTENANT_PORT; } 2>/dev/null || :\n`;
  // The client may have removed its folder, and a missing variable harms nobody.
  orUndefined(() => {
    fs.writeFileSync(file, `${portOf(runtime.env, tree)}\n`);
    if (!readTextIfAny(shellScript)?.includes(line)) fs.appendFileSync(shellScript, line);
  });
}

/** For a client that cotenant runs inside. */
export function portVariableAt(env: Env, folder: string): { COTENANT_PORT?: string } {
  const tree = treeAt(folder, env);
  return (tree && orUndefined(() => ({ COTENANT_PORT: String(portOf(env, tree)) }))) ?? {};
}
