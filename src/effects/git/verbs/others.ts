// Commands that change settings, write a file of output, or rewrite so much that it cannot be followed.
import { isUnder } from "../../../base/paths.ts";
import type { Arguments } from "../arguments.ts";
import type { Invocation, Verb } from "../invocation.ts";
import { pathspecOf } from "../pathspec.ts";
import { moveHead, noteMove } from "../refs.ts";
import { settingKey } from "../setup.ts";
import { requireClean } from "../unpack.ts";
import { fetchAll } from "./fetch.ts";

export const reading: Verb = { options: "", reach: [], readOnly: () => true, run: () => {} };
/** It changes nothing that is anybody's work. */
export const harmless: Verb = { options: "", reach: [], anywhere: true, run: (git) => git.doubt() };
export const unforeseeable: Verb = { options: "", reach: [], anywhere: true, run: (git) => git.opaque() };

/** A command that only reads, unless `--output` names a file. `textOf` gives what it writes, where that is known. */
export const writingTo = (
  options: string,
  textOf?: (git: Invocation, args: Arguments) => string | undefined,
): Verb => ({
  options,
  reach: ["tracked", "untracked"],
  anywhere: true,
  readOnly: (args) => !args.has("output") || args.value("output")?.text === "-",
  run(git) {
    const word = git.args.value("output") ?? git.refuse();
    const file = git.setup.place(word);
    git.doubt();
    if (!file) git.unresolved(word);
    else if (!file.startsWith("/dev/")) {
      git.world.replace(file, true);
      git.world.archives.keep(file, textOf?.(git, git.args) ?? "");
    }
  },
});

const CONFIG_WRITES = ["add", "replace-all", "unset", "unset-all", "rename-section", "remove-section", "edit"];
const configAction = (args: Arguments): string | undefined =>
  /^(get|list|set|unset|edit|(rename|remove)-section)$/.exec(args.operands[0]?.text ?? "")?.[0];

export const config: Verb = {
  options: `global system local worktree f,file= blob= get get-all get-regexp get-urlmatch get-color get-colorbool
    l,list add replace-all unset unset-all rename-section remove-section e,edit t,type= default= comment= value= url=
    all regexp append`,
  reach: [],
  anywhere: true,
  readOnly(args) {
    const action = configAction(args);
    if (action) return action === "get" || action === "list";
    const gets = [...args.inForce().keys()].some((name) => name.startsWith("get") || name === "list");
    return gets || (!args.has(...CONFIG_WRITES) && args.operands.length < 2);
  },
  run(git) {
    const { args, world } = git;
    const [key, value] = args.operands.slice(configAction(args) ? 1 : 0);
    const named = args.value("file");
    const file = named && git.setup.place(named);
    git.doubt();
    if (named) return file ? world.edit(file) : git.opaque();
    if (!key?.known || /section|edit/.test(configAction(args) ?? args.last(...CONFIG_WRITES) ?? ""))
      return git.loseTrack();
    const unsets = args.has("unset", "unset-all") || configAction(args) === "unset";
    const settings = args.has("global", "system") ? world.places.newUserSettings : git.repository.newSettings;
    settings.push({ key: settingKey(key.text), value: value?.known && !unsets ? value.text : undefined });
  },
};

export const remote: Verb = {
  options: "v,verbose f,fetch t,track= m,master= p,prune",
  reach: [],
  readOnly: ({ operands: [action] }) => !action || action.text === "show" || action.text === "get-url",
  run(git) {
    const [action, name, url] = git.args.operands.map(({ text }) => text);
    const { newSettings } = git.repository;
    git.doubt();
    if (action === "update") fetchAll(git);
    else if (action === "add" || action === "set-url") newSettings.push({ key: `remote.${name}.url`, value: url });
    else git.loseTrack();
    if (action === "add")
      newSettings.push({ key: `remote.${name}.fetch`, value: `+refs/heads/*:refs/remotes/${name}/*` });
    if (git.args.has("fetch")) fetchAll(git);
  },
};

/** Dirty files stay. Outside the new cones, git takes away staged files and deletes ignored ones. */
export const sparseCheckout: Verb = {
  options: "cone sparse-index skip-checks stdin f,force n,dry-run v,verbose",
  reach: ["tracked"],
  readOnly: (args) => /^(list|check-rules)$/.test(args.operands[0]?.text ?? "list") || args.has("dry-run"),
  run(git) {
    const { args, checkout, world } = git;
    const [action, ...words] = args.operands;
    git.use.changesCheckout = true;
    if (action?.text === "clean") git.unresolved("which files lie outside the sparse checkout", ["untracked"]);
    if (action?.text === "set" || action?.text === "init") {
      const cones = pathspecOf(git, words).included.map(({ base }) => base);
      const isOutside = (file: string): boolean => {
        const folder = file.slice(0, Math.max(0, file.lastIndexOf("/")));
        const isNear = folder === "" || cones.some((cone) => isUnder(cone, folder));
        return !cones.some((cone) => isUnder(file, cone)) && (args.flag("cone") === false || !isNear);
      };
      const leaving = checkout.staged().filter((file) => isOutside(file) && !checkout.isModified(file));
      world.ledger.hide(
        leaving.flatMap((file) => checkout.file(file).work),
        "move",
      );
      for (const file of checkout.status.ignoredFiles.filter(isOutside)) world.remove(checkout.placeOf(file), false);
    }
    world.noteWrite(checkout.root, { how: "edit", folder: true });
    git.opaque();
  },
};

export const filterBranch: Verb = {
  options: `f,force setup= subdirectory-filter= env-filter= tree-filter= index-filter= parent-filter= msg-filter=
    commit-filter= tag-name-filter= prune-empty original= -d= state-branch=`,
  reach: ["commits"],
  run(git) {
    const { args, checkout } = git;
    requireClean(git);
    noteMove(git, "rebase");
    if (args.operands.some(({ text }) => text !== "HEAD")) git.unresolved("which commits git filter-branch rewrites");
    else moveHead(git, git.history.make([], checkout.headFiles), undefined, { rewritten: true });
    git.opaque();
  },
};

/** Commands that move refs by rules of their own: `filter-repo`, which also resets the tree, `replay` and `history`. */
export const rewriting = (reach: Verb["reach"]): Verb => ({
  options: "analyze dry-run",
  reach,
  run(git) {
    if (!git.args.has("analyze", "dry-run")) git.unresolved(`what git ${git.use.verb} rewrites`);
    git.opaque();
  },
});
