// cd, pushd and popd, for every dialect.

import path from "node:path";
import { fromGitBash } from "../../system/platform/git-bash.ts";
import { isFolder, pathOf } from "./host.ts";
import type { ShellScope } from "./scope.ts";
import { CWD, ending, type Flow, FOLDER_STACK, type ShellState } from "./state.ts";
import { HOLE, isKnown, sketchOf, wordOf } from "./words.ts";

export function changeFolder(target: string, state: ShellState, scope: ShellScope, physical = false): Flow {
  const { host } = scope.line;
  const real = isKnown(target) ? pathOf(target, state.cwd, host.files) : undefined;
  const logical = real && path.resolve(state.cwd ?? real, fromGitBash(target));
  const fullPath = logical && (physical || !isFolder(logical, host.files) ? host.files.resolve(real) : logical);
  // A program that ran earlier may have made the folder.
  const exists = fullPath === undefined ? undefined : isFolder(fullPath, host.files) || (host.sure ? false : undefined);
  const flow = ending(state, exists);
  flow.ok?.set("OLDPWD", [wordOf(state.cwd ?? HOLE)], false);
  flow.ok?.setText(CWD, fullPath ?? HOLE);
  return flow;
}

export function pushFolder(target: string | undefined, state: ShellState, scope: ShellScope): Flow {
  const stack = state.items(FOLDER_STACK) ?? [];
  const swapped = stack[0] ? sketchOf(stack[0]) : HOLE;
  const flow = changeFolder(target ?? swapped, state, scope);
  flow.ok?.set(FOLDER_STACK, [wordOf(state.cwd ?? HOLE), ...stack.slice(target === undefined ? 1 : 0)]);
  return flow;
}

export function popFolder(state: ShellState, scope: ShellScope): Flow {
  const [top, ...rest] = state.items(FOLDER_STACK) ?? [];
  const tops = state.get(FOLDER_STACK)?.either?.flatMap((stack) => stack?.items.slice(0, 1) ?? []);
  // After a pushd that may have failed, only one of the possible stacks has an entry, and popd goes there.
  const target = tops?.length === 1 ? tops[0] : top;
  const flow = changeFolder(target ? sketchOf(target) : HOLE, state, scope);
  flow.ok?.set(FOLDER_STACK, rest);
  return flow;
}
