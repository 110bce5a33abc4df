import path from "node:path";
import type { Config } from "../../config/config.ts";
import { slugOf } from "../../sessions/zones.ts";
import type { Repository } from "../../store/repository.ts";
import { Refusal, UserError } from "../../system/errors.ts";
import { branchesOf } from "../../system/git/branches.ts";
import { branchHeldBy, gitOf, type Tree, treesOf } from "../../system/git/trees.ts";
import { canonical } from "../../system/paths.ts";
import { quoted, shellLine, shown } from "../../system/text.ts";

const STRICT_TYPES = ["feature", "bug", "hotfix", "infra", "chore", "refactor", "docs", "proposal"];

export function checkSpelling({ runtime, commonDir }: Repository, branch: string): void {
  const isRef = gitOf(runtime, commonDir).run(["check-ref-format", `refs/heads/${branch}`]).status === 0;
  if (isRef && !/^(-|HEAD$|@$|refs\/)/.test(branch)) return;
  throw new UserError(`${quoted(branch)} cannot be a branch's name`, `Try ${shown(slugOf(branch.toLowerCase()))}.`);
}

export function checkConvention({ worktrees, preset }: Config, branch: string): void {
  const types = worktrees.types ?? (preset === "strict" ? STRICT_TYPES : []);
  const [type = "", ...rest] = branch.split("/");
  if (types.length === 0 || (types.includes(type) && rest.length === 1)) return;
  const example = `${types.includes(type) ? type : types[0]}/${slugOf(rest.join("-") || type)}`;
  throw new Refusal(
    `${shown(branch)} is not of the form TYPE/SLUG, with one slash, that this repository asks for`,
    `The types are ${types.join(", ")}. Try ${shown(example)}.`,
  );
}

/** Git keeps `a` and `a/b` as a file and a folder, so those names clash too. */
export function checkNameFree(repo: Repository, branch: string, remote?: { name: string; branches: string[] }): void {
  const sides = [
    { where: "here", names: [...branchesOf(repo.runtime, repo.commonDir).keys()] },
    { where: `on ${shown(remote?.name ?? "")}`, names: remote?.branches ?? [] },
  ];
  for (const { where, names } of sides) {
    if (names.includes(branch)) throw taken(repo, branch, where);
    const clash = names.find((name) => name.startsWith(`${branch}/`) || branch.startsWith(`${name}/`));
    if (clash) throw new Refusal(`${shown(branch)} clashes with the branch ${shown(clash)} ${where}`, ANOTHER_NAME);
  }
}

const ANOTHER_NAME = "Choose another name.";

export function taken(repo: Repository, branch: string, where: string): Refusal {
  const holder = treeOnBranch(repo, branch);
  const attach = shellLine(["cotenant", "worktree", "new", "--existing", branch]);
  return new Refusal(
    `the branch ${shown(branch)} already exists ${where}`,
    `${ANOTHER_NAME} ${holder ? `That one is checked out in ${shown(holder.root)}.` : `To work on that one, run: ${attach}`}`,
  );
}

export const treeOnBranch = ({ runtime, commonDir }: Repository, branch: string): Tree | undefined =>
  treesOf(commonDir).find((tree) => branchHeldBy(runtime, tree) === branch);

/** The trees that a person may mean by a path, else by a branch, else by a folder's name. */
export function treesCalled(repo: Repository, word: string): Tree[] {
  const trees = treesOf(repo.commonDir);
  const folder = canonical(path.resolve(repo.runtime.cwd, word));
  const tree = trees.find(({ root }) => root === folder) ?? treeOnBranch(repo, word);
  return tree ? [tree] : trees.filter(({ root }) => path.basename(root) === word);
}

/** The one linked tree that is meant. */
export function treeNamed(repo: Repository, word: string): Tree {
  const [tree, other] = treesCalled(repo, word);
  const hint = "Give a tree's path or branch. `cotenant worktree list` shows them.";
  if (!tree || other) throw new UserError(`${quoted(word)} names ${other ? "several trees" : "no tree"}`, hint);
  if (!tree.linked) throw new UserError(`${shown(tree.root)} is the primary tree, which always stays`, hint);
  return tree;
}
