// Gives a new tree what git does not: links to and copies of ignored paths, and the set-up command.

import fs from "node:fs";
import path from "node:path";
import type { Repository } from "../../store/repository.ts";
import { unique } from "../../system/collections.ts";
import { messageOf, UserError } from "../../system/errors.ts";
import { ignoredAs } from "../../system/git/ignored.ts";
import { readStatus } from "../../system/git/status.ts";
import { gitIn, primaryTree, type Tree } from "../../system/git/trees.ts";
import { matchesGlob } from "../../system/glob.ts";
import { canonical, copyExactly, isWithin, lstat, readTextIfAny } from "../../system/paths.ts";
import { printable, quoted, shown } from "../../system/text.ts";
import { checkInterruption, runShellLine } from "./command.ts";
import { dependencyPaths, hookPaths, includedPaths, notesOnDependencies, relink, workspaceLinks } from "./provide.ts";

export interface SetUpResult {
  readonly linked: readonly string[];
  readonly copied: readonly string[];
  readonly notes: readonly string[];
}

export const NOTHING_SET_UP: SetUpResult = { linked: [], copied: [], notes: [] };

interface SetUpOptions {
  /** The tree whose dependencies fit best. By default it is the primary one. */
  readonly from?: Tree;
  readonly interruption?: AbortSignal;
}

export async function setUp(repo: Repository, tree: Tree, { from, interruption }: SetUpOptions): Promise<SetUpResult> {
  const source = primaryTree(repo.commonDir);
  const configured = bringConfigured(repo, source, tree);
  const needed = bringNeeded(repo, from ?? source, tree);
  const brought = {
    ...configured,
    copied: [...configured.copied, ...needed.copied],
    notes: [...configured.notes, ...needed.notes],
  };
  await runSetup(repo, tree, source, interruption);
  excludeLinks(repo, tree, brought.linked);
  const waiting = repo.loaded.untrusted.filter(({ key }) => key.startsWith("worktrees."));
  const notes = waiting.map(({ key }) => `${shown(key)} in the config waits for \`cotenant trust\`, and was not used`);
  return { ...brought, notes: [...brought.notes, ...notes] };
}

function bringConfigured({ runtime, config }: Repository, source: Tree | undefined, tree: Tree): SetUpResult {
  const { link, copy } = config.worktrees;
  if (link.length + copy.length === 0) return NOTHING_SET_UP;
  if (!source) return { ...NOTHING_SET_UP, notes: ["a bare clone has no checkout to link or copy ignored paths from"] };
  const { ignoredFiles, ignoredFolders } = readStatus(runtime, source);
  const matching = (patterns: readonly string[]): string[] =>
    unique([
      ...[...ignoredFiles, ...ignoredFolders].filter((name) => matchesGlob(name, patterns)),
      ...patterns.map((name) => name.replace(/^\.?\/|\/+$/g, "")).filter((name) => lstat(path.join(source.root, name))),
    ]);
  // Through a link, a workspace's packages would be loaded from the primary tree.
  const unlinkable = matching(link).filter((name) => workspaceLinks(path.join(source.root, name), source).length > 0);
  return {
    linked: matching(link).filter((name) => !unlinkable.includes(name) && bring(source, tree, name, makeLink)),
    copied: [...unlinkable, ...matching(copy)].filter((name) => copyOver(source, tree, name)),
    notes: unlinkable.map((name) => `${shown(name)} holds workspace packages, so it was copied and not linked`),
  };
}

/** A set-up command is taken to install the dependencies itself. */
function bringNeeded({ runtime, config }: Repository, source: Tree | undefined, tree: Tree): SetUpResult {
  if (!source) return NOTHING_SET_UP;
  const [git, status] = [gitIn(runtime, source), readStatus(runtime, source)];
  const dependencies = config.worktrees.setup ? [] : dependencyPaths(tree, status);
  const failures: string[] = [];
  const copied = unique([
    ...dependencies,
    ...hookPaths(git, source, status),
    ...includedPaths(git, source, tree),
  ]).filter((name) => {
    try {
      runtime.progress?.(`Copying ${name}`);
      return copyOver(source, tree, name);
    } catch (error) {
      fs.rmSync(path.join(tree.root, name), { recursive: true, force: true });
      failures.push(`${shown(name)} could not be copied: ${printable(messageOf(error))}`);
      return false;
    }
  });
  const lacking = config.worktrees.setup ? [] : notesOnDependencies(source, tree, status, copied);
  return { linked: [], copied, notes: [...failures, ...lacking] };
}

function bring(source: Tree, tree: Tree, name: string, make: (from: string, to: string) => void): boolean {
  const to = path.join(tree.root, name);
  // What the branch tracks stays, and a tracked symlink must not lead the write out of the tree.
  if (lstat(to) || !isWithin(canonical(to), tree.root)) return false;
  fs.mkdirSync(path.dirname(to), { recursive: true });
  make(path.join(source.root, name), to);
  return true;
}

const copyOver = (source: Tree, tree: Tree, name: string): boolean =>
  bring(source, tree, name, (from, to) => {
    copyExactly(canonical(from), to);
    relink(from, to, source, tree);
  });

/** On Windows a junction needs no privilege. Elsewhere the type is ignored. */
const makeLink = (from: string, to: string): void =>
  fs.symlinkSync(from, to, lstat(canonical(from))?.isDirectory() ? "junction" : "file");

/** The usual pattern `node_modules/` matches no symlink, which `git add -A` would then commit. */
function excludeLinks({ runtime, commonDir }: Repository, tree: Tree, links: readonly string[]): void {
  const exposed = links.filter((name) => !name.includes("\n") && !ignoredAs(gitIn(runtime, tree), name));
  if (exposed.length === 0) return;
  const file = path.join(commonDir, "info/exclude");
  const lead = /(^|\n)$/.test(readTextIfAny(file) ?? "") ? "" : "\n";
  const patterns = exposed.map((name) => `/${name.replace(/[\\*?[ ]/g, "\\$&")}\n`);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.appendFileSync(file, `${lead}# Linked into worktrees by cotenant\n${patterns.join("")}`);
}

async function runSetup(repo: Repository, tree: Tree, source?: Tree, interruption?: AbortSignal): Promise<void> {
  const { setup } = repo.config.worktrees;
  await checkInterruption(interruption);
  if (!setup) return;
  const env = { ...repo.runtime.env, COTENANT_TREE: tree.root, COTENANT_PRIMARY_TREE: source?.root };
  const status = await runShellLine(setup, tree.root, env, interruption);
  await checkInterruption(interruption);
  if (status === 0) return;
  throw new UserError(
    `no tree was made, since the set-up command ${quoted(setup)} exited with ${status}`,
    "Mend worktrees.setup in the config, or add --no-setup.",
  );
}
