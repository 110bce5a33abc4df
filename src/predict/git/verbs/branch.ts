// branch and tag.

import type { Args } from "../../shell/options.ts";
import { type Word, wordOf } from "../../shell/words.ts";
import { isRefName } from "../../world/repository.ts";
import { holderOf, isCheckedOut, moveRef, noteDropped } from "../refs.ts";
import { track, upstreamOf } from "../remotes.ts";
import { commitNamed, headOf, refNamed, spelledOut } from "../revisions.ts";
import type { GitRun, Verb } from "../run.ts";

const FILTERS = ["contains", "no-contains", "with", "without", "merged", "no-merged", "points-at"];
const LISTING = `l,list contains? no-contains? with? without? merged? no-merged? points-at= column? sort= format=
  color? i,ignore-case omit-empty create-reflog`;
const BRANCH_ACTIONS = "delete D move M copy C set-upstream-to unset-upstream edit-description".split(" ");

const lists = (args: Args, ...more: string[]): boolean =>
  args.operands.length === 0 || args.has("list", ...FILTERS, ...more);

export const branch: Verb = {
  options: `d,delete D m,move M c,copy C f,force v,verbose q,quiet t,track? set-upstream u,set-upstream-to=
    unset-upstream r,remotes abbrev? a,all show-current edit-description recurse-submodules ${LISTING}`,
  reach: ["commits"],
  readOnly: (args) => !args.has(...BRANCH_ACTIONS) && lists(args, "show-current", "all", "remotes"),
  prints: {
    options: "show-current",
    answer: ({ checkout: { branch } }, args) => (args.has("show-current") ? (branch ? `${branch}\n` : "") : undefined),
  },
  query: {
    options: "format= sort= merged? no-merged? contains? points-at= l,list a,all r,remotes v,verbose no-color",
    always: ["--list"],
  },
  run(git) {
    const { args } = git;
    const force = args.has("force", "D", "M", "C");
    const [first, second] = args.operands;
    if (args.has("delete", "D")) for (const word of args.operands) deleteBranch(git, word, force);
    else if (args.has("move", "M", "copy", "C"))
      rename(git, second ? first : undefined, second ?? first ?? git.refuse(), force);
    else if (args.has("set-upstream-to", "unset-upstream")) {
      const name = first?.text ?? git.ownCheckout?.branch ?? git.refuse();
      git.repository.setUpstream(name);
      track(git, name, refNamed(git, args.value("set-upstream-to")?.text ?? ""), true);
      git.doubt();
    } else if (first && !args.has("edit-description")) {
      const ref = `refs/heads/${first.text}`;
      if (force && first.known) git.refuseIf(isCheckedOut(git, ref) && git.repository.ref(ref) !== undefined);
      create(git, "refs/heads/", first, second, force);
      if (second && args.flag("track") !== false) track(git, first.text, refNamed(git, second.text), args.has("track"));
    }
  },
};

export const tag: Verb = {
  options: `d,delete f,force n? v,verify a,annotate m,message= F,file= trailer= e,edit s,sign cleanup= u,local-user=
    ${LISTING}`,
  reach: ["commits"],
  readOnly: (args) => !args.has("delete") && lists(args, "n", "verify"),
  run(git) {
    const { args, repository } = git;
    const [name = git.refuse(), target] = args.operands;
    if (args.has("sign", "local-user") || (args.has("annotate") && !args.has("message", "file"))) git.doubt();
    if (!args.has("delete")) return create(git, "refs/tags/", name, target, args.has("force"));
    for (const word of args.operands) {
      if (!word.known) git.unresolved(word);
      else if (repository.ref(`refs/tags/${word.text}`)) moveRef(git, `refs/tags/${word.text}`, undefined);
      else git.fail();
    }
  },
};

function create(git: GitRun, folder: string, name: Word, start: Word = wordOf("HEAD"), force = false): void {
  const ref = folder + name.text;
  if (name.known && !isRefName(name.text)) git.refuse();
  const taken = git.repository.ref(ref) !== undefined;
  if (taken && !force) git.refuse();
  const commit = commitNamed(git, start);
  if (force && (!name.known || (taken && !commit))) git.unresolved(name.known ? start : name);
  else moveRef(git, ref, commit ?? headOf(git));
}

function deleteBranch(git: GitRun, word: Word, force: boolean): void {
  const { args, repository } = git;
  // Unforced, git deletes only what is merged.
  if (!word.known) {
    if (force && !args.has("remotes")) git.unresolved(word);
    else git.loseTrack();
    return;
  }
  const name = spelledOut(git, word.text);
  const ref = `refs/${args.has("remotes") ? "remotes" : "heads"}/${name}`;
  const tip = repository.ref(ref);
  const isLocal = !args.has("remotes");
  if (!tip || (isLocal && (holderOf(git, name) || !(force || isMerged(git, name, tip))))) git.fail();
  else {
    if (isLocal) repository.setUpstream(name);
    moveRef(git, ref, undefined);
  }
}

/** Whether the branch is merged into its upstream or, if it has none, into HEAD. */
function isMerged(git: GitRun, name: string, tip: string): boolean {
  const tracking = upstreamOf(git, name)?.tracking;
  const into = (tracking && git.repository.ref(tracking)) ?? headOf(git);
  return into ? git.history.reaches(into, tip) : false;
}

function rename(git: GitRun, from: Word | undefined, to: Word, force: boolean): void {
  const { args, repository, world } = git;
  if (from?.known === false || (!to.known && force)) git.stopAt(from?.known === false ? from : to);
  const name = from ? spelledOut(git, from.text) : (git.ownCheckout?.branch ?? git.refuse());
  const [source, target] = [`refs/heads/${name}`, `refs/heads/${to.text}`];
  const [tip, replaced, holder] = [repository.ref(source), repository.ref(target), holderOf(git, name)];
  if ((!tip && !holder) || (to.known && !isRefName(to.text))) git.refuse();
  if (source === target) return;
  if ((replaced && (!force || holderOf(git, to.text))) || (holder && !holder.branch)) git.refuse();
  const { remote, ref } = upstreamOf(git, name) ?? {};
  git.repository.setUpstream(to.text, remote, ref);
  if (args.has("copy", "C")) {
    moveRef(git, target, tip);
    return;
  }

  repository.setRef(source, undefined);
  repository.setRef(target, tip);
  repository.noteMoved(source, "delete");
  repository.noteMoved(target, replaced ? "move" : "create");
  if (holder) {
    holder.branch = to.text;
    world.note({ kind: "move-head", tree: holder.tree, how: "switch", branch: to.text });
    if (holder === git.ownCheckout) git.use.changesCheckout = true;
  }
  noteDropped(git, target, replaced, tip);
}
