import type { TakeStash } from "../../effect.ts";
import { type Word, wordOf } from "../../shell/words.ts";
import { removeFolder } from "../files.ts";
import { takenByAnswers } from "../hunks.ts";
import { ignoreTest } from "../ignore.ts";
import { pathspecOf } from "../pathspec.ts";
import { commitNamed } from "../revisions.ts";
import type { GitRun, Verb } from "../run.ts";
import { applyStash, stashAway } from "../stashing.ts";
import { FROM_FILE, PATCH } from "./staging.ts";
import { switchTo } from "./switch.ts";

const SAVING = `k,keep-index S,staged ${PATCH} q,quiet u,include-untracked a,all m,message=`;
const APPLYING = "q,quiet index label-ours= label-theirs= label-base=";

export const stashVerbs = {
  push: {
    options: `${SAVING} ${FROM_FILE}`,
    reach: ["tracked", "untracked"],
    run: (git) => push(git, git.args.operands),
  },
  save: { options: SAVING, reach: ["tracked", "untracked"], run: (git) => push(git, []) },
  apply: { options: APPLYING, reach: ["stash"], run: (git) => use(git, "apply", git.args.operands[0]) },
  pop: { options: APPLYING, reach: ["stash"], run: (git) => use(git, "pop", git.args.operands[0]) },
  drop: { options: "q,quiet", reach: ["stash"], run: (git) => use(git, "drop", git.args.operands[0]) },
  clear: {
    reach: ["stash"],
    run: (git) => (git.args.operands.length > 0 ? git.refuse() : clearStash(git)),
  },
  branch: { reach: ["stash", "tracked"], run: branch },
  store: {
    options: "q,quiet m,message=",
    run: (git) => storeStash(git, commitNamed(git, git.args.operands[0] ?? git.refuse())),
  },
} satisfies Record<string, Verb>;

function push(git: GitRun, paths: readonly Word[]): void {
  const { args, checkout, repository, world } = git;
  const pathspec = takenByAnswers(git, pathspecOf(git, paths, true), "uncommitted");
  const takesUntracked = args.has("include-untracked", "all");
  if (takesUntracked && args.has("patch", "staged")) git.refuse();
  const { conflicted, intended } = checkout.index;
  git.refuseIf(!checkout.head || conflicted.size > 0);
  if (intended.size > 0) {
    // Git trips over an `add -N` entry as soon as it has anything to save.
    const saves = pathspec.select([...checkout.staged(), ...checkout.unstaged()]).length > 0;
    git.refuseIf(true, saves && !args.has("staged", "patch"));
  }
  if (!takesUntracked && !pathspec.isEmpty)
    git.refuseIf(pathspec.unmatched(checkout.unstaged(), checkout.index.files).length > 0);

  const everything = args.last("include-untracked", "all") === "all";
  const isIgnored = ignoreTest(git);
  const untracked = takesUntracked
    ? pathspec.select(checkout.untracked()).filter((file) => everything || !isIgnored(file))
    : undefined;
  const leave = args.has("staged") ? "unstaged" : (args.flag("keep-index") ?? args.has("patch")) ? "staged" : undefined;
  // `--staged` takes changes out of a file with a reversed patch, which unstaged changes in that file may break.
  if (args.has("patch") || (args.has("staged") && checkout.staged().some((file) => checkout.isModified(file))))
    git.loseTrack();
  const doubtful = !world.log.certain;
  const made = stashAway(git, (commit) => repository.stash().unshift({ commit, doubtful }), {
    pathspec,
    untracked,
    leave,
  });
  if (!made && args.has("staged")) git.doubt();
  if ((takesUntracked || leave === "staged") && !pathspec.isEmpty) git.doubt();
  if (everything) for (const folder of pathspec.select(checkout.status.ignoredFolders)) removeFolder(git, folder);
}

/** A stand-in commit for a stash entry whose content the model cannot see. */
function emptyEntry({ history, checkout }: GitRun): string {
  const { head, headFiles } = checkout;
  return history.make([head, history.make([head], headFiles)], headFiles);
}

/** The position in the stash that a word names, if it names one. */
export function stashPosition(text: string): number | undefined {
  const [whole, plain, selected] = /^(\d{1,6})$|^(?:refs\/)?stash(?:@\{(\d+)\})?$/.exec(text) ?? [];
  return whole === undefined ? undefined : Number(plain ?? selected ?? 0);
}

function use(git: GitRun, how: TakeStash["how"], word = wordOf("0"), withIndex = git.args.has("index")): void {
  const { repository, world } = git;
  const position = word.known ? stashPosition(word.text) : undefined;
  const byTime = word.known && position === undefined && /stash@\{/.test(word.text);
  if (!word.known || byTime) git.stopAt(word);
  if (position === undefined && how !== "apply") git.refuse();
  const entry = position === undefined ? undefined : (repository.stash()[position] ?? git.refuse());
  const commit = entry?.commit ?? commitNamed(git, word);
  if (!commit) {
    git.opaque();
    return;
  }
  // An uncertain step made one of the entries above. If that step does not run, the next entry down is taken.
  const shifted = repository.stash().some(({ doubtful }, at) => doubtful && at <= (position ?? -1));
  if (shifted && world.log.certain) repository.noteTaken(repository.stash()[(position ?? 0) + 1]?.commit, how);

  const applied = how === "drop" || applyStash(git, commit, withIndex || git.enabled("stash.index"));
  if (!applied) git.fail();
  repository.noteTaken(commit, !applied && git.sure && world.log.sure ? "apply" : how);
  if (applied && how !== "apply") repository.stash().splice(position ?? 0, 1);
}

function branch(git: GitRun): void {
  const [name = git.refuse(), word = wordOf("0")] = git.args.operands;
  if (!word.known) git.stopAt(word);
  const position = stashPosition(word.text);
  const commit = position === undefined ? commitNamed(git, word) : git.repository.stash()[position]?.commit;
  const [parent] = git.history.parentsOf(commit ?? git.refuse());
  switchTo(git, { target: wordOf(parent ?? git.refuse()), newBranch: name });
  use(git, position === undefined ? "apply" : "pop", word, true);
}

export function dropStash(git: GitRun, position: number): void {
  git.repository.noteTaken(git.repository.stash().splice(position, 1)[0]?.commit, "drop");
}

export function clearStash(git: GitRun): void {
  while (git.repository.stash().length > 0) dropStash(git, 0);
}

/** A new value of `refs/stash` is a new top entry. */
export function storeStash(git: GitRun, commit: string | undefined): void {
  const stash = git.repository.stash();
  if (commit !== stash[0]?.commit || !commit) stash.unshift({ commit: commit ?? emptyEntry(git), doubtful: !commit });
}
