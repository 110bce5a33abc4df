import path from "node:path";
import { hasSessionLock } from "../../../system/git/locks.ts";
import { type Word, wordOf } from "../../shell/words.ts";
import type { Checkout } from "../../world/checkout.ts";
import { isRefName } from "../../world/repository.ts";
import { ignoreTest } from "../ignore.ts";
import { holderOf, moveRef, noteAbandoned } from "../refs.ts";
import { guessedBranch, track } from "../remotes.ts";
import { commitNamed, headOf, refNamed, resolve, spelledOut } from "../revisions.ts";
import type { GitRun, Verb } from "../run.ts";
import { isVacant, makeTree } from "./init-clone.ts";

export const worktreeVerbs = {
  add: {
    options: "f,force b= B= orphan d,detach checkout lock reason= q,quiet track guess-remote relative-paths",
    run: add,
  },
  remove: { options: "f,force", reach: ["trees"], run: (git) => remove(git, treeNamed(git)) },
  move: { options: "f,force relative-paths", reach: ["trees"], run: (git) => move(git, treeNamed(git)) },
  lock: {
    options: "reason=",
    run: (git) => (git.args.operands[0]?.known === false ? git.doubt() : setLock(git, treeNamed(git), true)),
  },
  unlock: { reach: ["trees"], run: (git) => setLock(git, treeNamed(git), false) },
  prune: {
    options: "n,dry-run v,verbose expire=",
    reach: ["trees"],
    readOnly: (args) => args.has("dry-run"),
    run: prune,
  },
} satisfies Record<string, Verb>;

function add(git: GitRun): void {
  const { args, repository, world } = git;
  const [folder = git.refuse(), given] = args.operands;
  const root = git.setup.pathOf(folder);
  if (root) git.refuseIf(!isVacant(git, root));
  const { branch, start, makes } = startOf(git, given, wordOf(path.basename(root ?? folder.text)));
  const commit = args.has("orphan") ? undefined : (commitNamed(git, start) ?? headOf(git));
  const ref = `refs/heads/${branch?.text}`;
  if (branch?.known) {
    git.refuseIf(!isRefName(branch.text) || (makes && !args.has("B") && repository.ref(ref) !== undefined));
    git.refuseIf(holderOf(git, branch.text) !== undefined && (makes || !args.has("force")));
  } else if (branch && args.has("B")) git.unresolved(branch, ["commits"]);
  if (branch && makes && (args.has("B") || !repository.ref(ref))) {
    moveRef(git, ref, commit);
    if (args.flag("track") !== false) track(git, branch.text, refNamed(git, start.text), args.has("track"));
  }
  if (!root) {
    git.loseTrack();
    return;
  }

  const taken = new Set(world.repos.checkoutsOf(repository).map(({ tree }) => path.basename(tree.gitDir)));
  let name = path.basename(root);
  for (let count = 1; taken.has(name); count++) name = `${path.basename(root)}${count}`;
  const gitDir = path.join(repository.commonDir, "worktrees", name);
  const checkout = makeTree(git, repository, root, gitDir, { branch: branch?.text, commit });
  checkout.locked = args.has("lock");
  if (args.flag("checkout") === false) git.loseTrack();
}

function startOf(
  git: GitRun,
  given: Word | undefined,
  folderName: Word,
): { branch?: Word; start: Word; makes: boolean } {
  const { args, repository } = git;
  const named = args.value("b") ?? args.value("B");
  const start = given ?? wordOf("HEAD");
  if (named) return { branch: named, start, makes: true };
  if (args.has("detach")) return { start, makes: false };
  const name = spelledOut(git, (given ?? folderName).text);
  if (repository.ref(`refs/heads/${name}`))
    return { branch: wordOf(name), start: wordOf(`refs/heads/${name}`), makes: false };
  if (!given) return { branch: folderName, start, makes: true };
  const remote = given.known && !resolve(git, name) ? guessedBranch(git, name) : undefined;
  return remote ? { branch: given, start: wordOf(remote), makes: true } : { start, makes: false };
}

/** The first operand names a tree by its path, or by a suffix of the path that no other tree has. */
function treeNamed(git: GitRun): Checkout {
  const [word = git.refuse()] = git.args.operands;
  if (!word.known) git.stopAt(word);
  const checkouts = git.world.repos.checkoutsOf(git.repository);
  const ending = checkouts.filter(({ root }) => root.replaceAll(path.sep, "/").endsWith(`/${word.text}`));
  const checkout = ending.length === 1 ? ending[0] : checkouts.find(({ root }) => root === git.setup.pathOf(word));
  return checkout?.tree.linked ? checkout : git.refuse();
}

const isLocked = ({ world }: GitRun, { locked, tree }: Checkout): boolean =>
  locked ?? world.kindOf(path.join(tree.gitDir, "locked")) !== undefined;

/** Locked by somebody else. cotenant's own lock does not count, since the guard lifts it for a call that may run. */
const isHeld = (git: GitRun, checkout: Checkout): boolean =>
  isLocked(git, checkout) && !(checkout.locked === undefined && hasSessionLock(checkout.tree));

function remove(git: GitRun, checkout: Checkout): void {
  const { args, world } = git;
  git.refuseIf(isHeld(git, checkout) && args.count("force") < 2);
  if (world.kindOf(checkout.root)) {
    git.refuseIf(!world.kindOf(checkout.pathOf(".git")));
    const refused = !args.has("force") && isDirty(git.inside(checkout.tree));
    git.refuseIf(refused);
    if (refused) {
      // The refusal is not sure: an earlier step may have cleaned the tree, which then goes with no work lost.
      if (checkout.real) world.note({ kind: "remove-tree", tree: checkout.tree, how: "remove" });
      return;
    }
    world.remove(checkout.root, false);
  }
  forget(git, checkout, "remove");
}

function isDirty(git: GitRun): boolean {
  const { checkout, world } = git;
  const isIgnored = ignoreTest(git);
  const untracked = [...checkout.untracked().filter((file) => !isIgnored(file)), ...checkout.status.nested];
  const counted = untracked.length > 0 && git.setting("status.showuntrackedfiles") !== "no" ? untracked : [];
  return (
    [...checkout.staged(), ...checkout.unstaged(), ...counted, ...world.realDisk.submodulesOf(checkout.tree)].length > 0
  );
}

function forget(git: GitRun, checkout: Checkout, how: "remove" | "prune"): void {
  const { head, branch, real, tree } = checkout;
  if (real) git.world.note({ kind: "remove-tree", tree, how });
  if (real) checkout.loseIndex();
  git.world.repos.unregister(checkout);
  if (!branch) noteAbandoned(git, head);
}

function move(git: GitRun, checkout: Checkout): void {
  const { args, world } = git;
  const [, word = git.refuse()] = args.operands;
  git.refuseIf((isHeld(git, checkout) && args.count("force") < 2) || !world.kindOf(checkout.root));
  const fullPath = git.setup.pathOf(word);
  if (!fullPath) {
    if (checkout.real) world.note({ kind: "remove-tree", tree: checkout.tree, how: "move" });
    git.loseTrack();
    return;
  }
  const target = world.kindOf(fullPath) === "folder" ? path.join(fullPath, path.basename(checkout.root)) : fullPath;
  git.refuseIf(!isVacant(git, target) || world.kindOf(path.dirname(target)) !== "folder");
  world.move(checkout.root, target, false);
  checkout.root = target;
}

function setLock(git: GitRun, checkout: Checkout, locked: boolean): void {
  if (isLocked(git, checkout) === locked) git.refuse();
  checkout.locked = locked;
  if (!locked && checkout.real) git.world.note({ kind: "remove-tree", tree: checkout.tree, how: "unlock" });
}

function prune(git: GitRun): void {
  const { world } = git;
  if (git.args.value("expire")?.text === "never") return;
  for (const checkout of world.repos.checkoutsOf(git.repository)) {
    const gone = checkout.tree.linked && !world.kindOf(checkout.pathOf(".git"));
    if (gone && !isHeld(git, checkout)) forget(git, checkout, "prune");
  }
}
