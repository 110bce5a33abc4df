// init and clone.
import path from "node:path";
import { type Head, primaryTree } from "../../../system/git/trees.ts";
import { wordOf } from "../../shell/words.ts";
import type { Checkout } from "../../world/checkout.ts";
import { emptyFolder } from "../../world/overlay.ts";
import type { SimulatedRepository } from "../../world/repository.ts";
import { isSubmodule } from "../../world/version.ts";
import { repositoryAt } from "../remotes.ts";
import type { GitRun, Verb } from "../run.ts";

export const init: Verb = {
  options: "template= bare shared? q,quiet separate-git-dir= b,initial-branch= object-format= ref-format=",
  anywhere: true,
  run(git) {
    const { args, world } = git;
    const root = git.setup.pathOf(args.operands[0] ?? wordOf("."));
    if (!root || git.setup.variable("GIT_DIR") || args.has("separate-git-dir")) return git.opaque();
    if (world.repos.rootedAt(root) ?? world.repos.ofGitDir(root)) return;
    if (args.has("bare")) return void world.repos.makeRepository(root, "made");
    const gitDir = path.join(root, ".git");
    const branch = args.value("initial-branch")?.text ?? git.setting("init.defaultbranch") ?? "master";
    makeTree(git, world.repos.makeRepository(gitDir, "made"), root, gitDir, { branch });
  },
};

export const clone: Verb = {
  options: `v,verbose q,quiet progress reject-shallow n,no-checkout bare naked mirror l,local no-hardlinks s,shared
    recurse-submodules? recursive? j,jobs= template= reference= reference-if-able= dissociate o,origin= b,branch=
    revision= u,upload-pack= depth= shallow-since= shallow-exclude= single-branch no-tags shallow-submodules
    separate-git-dir= ref-format= c,config= server-option= 4,ipv4 6,ipv6 filter= also-filter-submodules
    remote-submodules sparse bundle-uri=`,
  anywhere: true,
  run(git) {
    const { args, world } = git;
    const [url = git.refuse(), given] = args.operands;
    const bare = args.has("bare", "naked", "mirror");
    const name = url.text.replace(/([\\/]*\.git)?[\\/]*$/, "").replace(/.*[\\/:]/, "") + (bare ? ".git" : "");
    const root = git.setup.pathOf(given ?? { ...url, text: name });
    if (!root) return git.opaque();
    git.refuseIf(!isVacant(git, root));
    git.doubt();
    const from = url.known && !bare ? repositoryAt(git, url.text) : undefined;
    const source = from ? world.repos.repository(from) : undefined;
    const plain =
      source?.origin === "real" && [...source.refs().values()].every((commit) => !source.history.isMade(commit));
    const gitDir = bare ? root : path.join(root, ".git");
    const repository = world.repos.makeRepository(gitDir, plain ? "made" : "unknown");
    if (!bare) makeTree(git, repository, root, gitDir, plain ? copyRefs(git, source, repository) : {});
    // The files of a clone whose source cannot be read are unknown.
    if (!plain) git.opaque();
  },
};

/** Gives a clone the refs and settings that it starts with, and returns its HEAD. */
function copyRefs({ args, world }: GitRun, source: SimulatedRepository, clone: SimulatedRepository): Head {
  const remote = args.value("origin")?.text ?? "origin";
  const primary = primaryTree(source.commonDir);
  const usual = primary
    ? world.repos.checkout(primary).branch
    : source.objects.ask(["symbolic-ref", "-q", "--short", "HEAD"]);
  const branch = args.value("branch")?.text ?? usual;
  const commit = source.ref(`refs/heads/${branch}`);
  clone.borrowFrom(source.commonDir);
  for (const [ref, value] of source.refs("refs/heads/"))
    clone.setRef(ref.replace("refs/heads/", `refs/remotes/${remote}/`), value);
  for (const [ref, value] of source.refs("refs/tags/")) clone.setRef(ref, value);
  clone.setRef(`refs/heads/${branch}`, commit);
  clone.addRemote(remote, source.commonDir);
  if (branch) clone.setUpstream(branch, remote, `refs/heads/${branch}`);
  return { branch, commit };
}

export const isVacant = ({ world }: GitRun, folder: string): boolean =>
  (world.kindOf(folder) ?? "folder") === "folder" && world.list(folder).length === 0;

/** Its files are listed only if a later step looks at them. */
export function makeTree(
  { world }: Pick<GitRun, "world">,
  repository: SimulatedRepository,
  root: string,
  gitDir: string,
  head: Head,
): Checkout {
  const checkout = world.repos.makeCheckout(repository, root, gitDir);
  checkout.start = head;
  checkout.branch = head.branch;
  world.note({ kind: "make-tree", root });
  const folder = world.overlay.at(root);
  if (folder?.kind !== "folder" || !head.commit) return checkout;
  folder.fill = () => {
    const files = repository.history.filesOf(head.commit);
    for (const file of files.under("")) {
      const version = { ...files.get(file), work: [] };
      world.overlay.attachBelow(folder, file.split("/"), isSubmodule(version) ? emptyFolder() : world.nodeOf(version));
    }
  };
  return checkout;
}
