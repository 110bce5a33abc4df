import type { Tree } from "../../../system/git/trees.ts";
import { relativeTo } from "../../../system/paths.ts";
import type { Word } from "../../shell/words.ts";
import { runInShell } from "../aliases.ts";
import { pathspecOf } from "../pathspec.ts";
import { noteMove, pointHead } from "../refs.ts";
import { resolve } from "../revisions.ts";
import { type GitRun, unlessRefused, type Verb } from "../run.ts";
import { forceTo, switchFiles } from "../unpack.ts";

export const submoduleVerbs = {
  update: {
    options: `f,force q,quiet v,verbose i,init remote N,no-fetch checkout m,merge r,rebase recursive recommend-shallow
      reference= ref-format= dissociate depth= j,jobs= single-branch filter= progress require-init`,
    reach: ["tracked", "commits"],
    run(git) {
      for (const tree of selected(git)) update(git, tree);
      git.loseTrack();
    },
  },
  deinit: {
    options: "f,force q,quiet all",
    reach: ["tracked", "untracked"],
    run(git) {
      const { args, checkout, world } = git;
      if (args.operands.length === 0 && !args.has("all")) git.refuse();
      for (const { root } of selected(git)) {
        if (!args.has("force") && checkout.status.dirty.has(relativeTo(checkout.root, root))) git.refuse();
        world.remove(root, false);
        world.makeFolder(root);
      }
    },
  },
  foreach: {
    options: "q,quiet recursive",
    reach: ["tracked", "untracked", "commits"],
    runsOperands: true,
    run(git) {
      const [script, ...rest] = git.args.operands;
      git.doubt();
      if (script && !script.known) git.stopAt(script);
      if (script) forEach(git, git.checkout.tree, script.text, rest);
    },
  },
} satisfies Record<string, Verb>;

function selected(git: GitRun): Tree[] {
  const { args, checkout, world } = git;
  const pathspec = pathspecOf(git, args.operands, args.has("force"));
  return world.realDisk
    .submodulesOf(checkout.tree)
    .filter(({ root }) => pathspec.matches(relativeTo(checkout.root, root)));
}

function update(git: GitRun, tree: Tree): void {
  const { args, checkout, world } = git;
  const inner = git.inside(tree);
  const recorded = checkout.index.files.get(relativeTo(checkout.root, tree.root)).entry?.blob;
  const commit = recorded && !args.has("remote") ? resolve(inner, recorded) : undefined;
  const files = inner.history.filesOf(commit ?? inner.checkout.head);
  // Where git gives up on one submodule, it goes on to the next.
  unlessRefused(() => {
    if (args.has("force")) forceTo(inner, files);
    if (args.has("merge", "rebase")) {
      if (commit !== inner.checkout.head) noteMove(inner, args.has("merge") ? "advance" : "rebase");
    } else if (!commit) noteMove(inner, "detach");
    else if (commit !== inner.checkout.head || args.has("force")) {
      switchFiles(inner, inner.checkout.headFiles, files);
      pointHead(inner, { commit });
    }
  });
  if (args.has("recursive")) for (const nested of world.realDisk.submodulesOf(tree)) update(inner, nested);
}

function forEach(git: GitRun, parent: Tree, script: string, args: readonly Word[]): void {
  for (const tree of git.world.realDisk.submodulesOf(parent)) {
    const name = relativeTo(parent.root, tree.root);
    runInShell(git.setup, script, args, tree.root, { name, sm_path: name, displaypath: name, toplevel: parent.root });
    if (git.args.has("recursive")) forEach(git, tree, script, args);
  }
}
