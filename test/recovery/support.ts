// The commands, called in this process. An agent's place is taken by `undefined` for the person.

import { prepareAdoption } from "../../src/features/adopt/adopt.ts";
import { commitOwnWork } from "../../src/features/commit/commit.ts";
import { prepareRestore } from "../../src/features/restore/restore.ts";
import { listSnapshots } from "../../src/features/snapshots/snapshots.ts";
import { prepareUndo } from "../../src/features/undo/undo.ts";
import { Blame } from "../../src/ownership/blame.ts";
import { dirtyFiles } from "../../src/ownership/dirty.ts";
import { Sessions } from "../../src/sessions/registry.ts";
import { scopeAt } from "../../src/store/repository.ts";
import { treeAt } from "../../src/system/git/trees.ts";
import { LINES } from "../support/sandbox.ts";

export function as(box, agent, env = {}) {
  const scope = scopeAt(box.runtime(agent?.cwd, env));
  const sessions = new Sessions(scope);
  const caller = agent && sessions.find(agent.agentId ? `${agent.id}/${agent.agentId}` : agent.id);
  const who = { scope, sessions, caller };
  const tree = treeAt(scope.runtime.cwd);
  return {
    who,
    tree,
    commit: (options = {}) => commitOwnWork(who, tree, { message: "Work", ...options }),
    undo: (session, options = {}) => prepareUndo(who, tree, { session: session.id, ...options }).apply(),
    adopt: (...words) => prepareAdoption(who, tree, words).apply(),
    plan: (request) => prepareRestore(who, request).plan,
    restore: (request) => prepareRestore(who, request).apply(),
    snapshots: (path) => listSnapshots(who, { path }),
  };
}

/** The names of each dirty file's owners. */
export function owners(box) {
  const { who, tree } = as(box);
  const files = dirtyFiles(new Blame(who.scope, who.sessions), who.sessions, undefined, tree);
  return Object.fromEntries(
    files.map((file) => [file.path, file.owners.map(({ session }) => session?.name ?? "person").sort()]),
  );
}

/** `LINES` as it is after `edits`: `{ 2: "ana" }` makes "line 2 by ana". */
export const linesBy = (authors) =>
  LINES.replace(/^line (\d+)$/gm, (line, number) => (authors[number] ? `${line} by ${authors[number]}` : line));

export const shown = (box, object) => box.run(`git show '${object}'`).stdout;

export const status = (box) => box.run("git status --porcelain -uall").stdout.split("\n").filter(Boolean);

export function hook(box, name, script) {
  box.write(`.git/hooks/${name}`, `#!/bin/sh\n${script}\n`);
  box.sh(`chmod +x .git/hooks/${name}`);
}
