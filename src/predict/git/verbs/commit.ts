import { unique, uniqueBy } from "../../../system/collections.ts";
import type { Args } from "../../shell/options.ts";
import type { Listing } from "../../world/listing.ts";
import { workKey } from "../../world/version.ts";
import { type Changes, setIndex, stagedVersions, withWorkOnDisk } from "../files.ts";
import { runHooks, runHooksOn } from "../hooks.ts";
import { takenByAnswers } from "../hunks.ts";
import { undoneBy } from "../lagging.ts";
import { type Pathspec, pathspecOf } from "../pathspec.ts";
import { moveHead } from "../refs.ts";
import { resolve } from "../revisions.ts";
import type { GitRun, Verb } from "../run.ts";
import { applyAutostash } from "../stashing.ts";
import { forgetMerge } from "../unpack.ts";
import { FROM_FILE, PATCH } from "./staging.ts";

const HOOKS_BEFORE = ["pre-commit", "prepare-commit-msg", "commit-msg"];

export const commit: Verb = {
  options: `a,all amend q,quiet v,verbose F,file= author= date= m,message= c,reedit-message= C,reuse-message= fixup=
    squash= reset-author trailer= s,signoff t,template= e,edit cleanup= status S,gpg-sign? i,include interactive
    ${PATCH} o,only n,no-verify dry-run short branch ahead-behind porcelain long z,null no-post-rewrite
    u,untracked-files? ${FROM_FILE} allow-empty allow-empty-message`,
  reach: ["tracked", "commits"],
  readOnly: (args) => args.has("dry-run", "short", "porcelain", "long"),
  run(git) {
    const { args, checkout } = git;
    const pathspec = takenByAnswers(git, pathspecOf(git, args.operands), "unstaged");
    const interactive = args.has("patch", "interactive");
    const rewords = args.value("fixup")?.text.startsWith("reword:") === true;
    const partial = !interactive && !args.has("include") && (!pathspec.isEmpty || args.has("only") || rewords);
    const operation = checkout.stopped?.operation;
    const concluding = operation === "merge" || operation === "cherry-pick";
    if (args.has("all") && (!pathspec.isEmpty || args.has("only", "include"))) git.refuse();
    if (pathspec.isEmpty && (args.has("include") || (args.has("only") && !args.has("amend", "allow-empty"))))
      git.refuse();
    // Between two picks of a series, any commit is allowed.
    const between = operation === "cherry-pick" && !checkout.stopped?.from && !resolve(git, "CHERRY_PICK_HEAD");
    git.refuseIf(concluding && !between && (partial || args.has("amend")));
    git.refuseIf(args.has("amend") && !checkout.head);

    const hooks = git.hooks(...(args.has("no-verify") ? ["prepare-commit-msg"] : HOOKS_BEFORE));
    if (!partial) runHooks(git, hooks);
    const taken = stagedVersions(git, filesTaken(git, pathspec, partial, interactive));
    git.refuseIf(!partial && [...checkout.index.conflicted].some((file) => !taken.has(file)));
    const files = partial ? runHooksOn(checkout.headFiles.with(taken), git, hooks) : checkout.index.files.with(taken);
    const mayBeEmpty = args.has("allow-empty", "amend") || rewords || operation === "merge";
    git.refuseIf(!mayBeEmpty && files.differing(checkout.headFiles).length === 0);
    git.refuseIf(hasBlankMessage(args));
    if (hooks.length > 0 || canBeRejected(git, concluding)) git.mayBeRejected();

    if (
      (concluding || operation === "revert") &&
      [...taken.keys()].every((file) => checkout.index.conflicted.has(file))
    )
      git.use.wayOut = "ends";
    makeCommit(git, files, { taken, pathspec, amend: args.has("amend") });
    if (interactive) git.loseTrack();
    runHooks(git, git.hooks("post-commit"));
  },
};

function hasBlankMessage(args: Args): boolean {
  const isBlank = args.values("message").every(({ known, text }) => known && text.trim() === "");
  const mayBeFilled = args.has("allow-empty-message", "edit", "fixup", "squash", "trailer");
  return args.has("message") && isBlank && !mayBeFilled;
}

/** Besides its hooks, a commit can be rejected by a key that fails to sign, or by an editor that leaves no message. */
function canBeRejected(git: GitRun, hasPreparedMessage: boolean): boolean {
  const { args } = git;
  const signs = args.flag("gpg-sign") ?? git.enabled("commit.gpgsign");
  const hasMessage = hasPreparedMessage || args.has("message", "file", "reuse-message", "fixup", "amend");
  return signs === true || !hasMessage;
}

/** The files that go into the commit as they are on disk. */
function filesTaken(git: GitRun, pathspec: Pathspec, partial: boolean, interactive: boolean): string[] {
  const { args, checkout } = git;
  if (pathspec.isEmpty) return args.has("all") || interactive ? checkout.unstaged(pathspec) : [];
  const files = pathspec.select([...checkout.unstaged(), ...(partial ? checkout.staged() : [])]);
  git.refuseIf(pathspec.unmatched(files, checkout.index.files).length > 0, partial);
  return files;
}

interface CommitOptions {
  /** Files that the commit stages itself, as with `-a` or with paths. */
  readonly taken?: Changes;
  readonly pathspec?: Pathspec;
  readonly amend?: boolean;
}

/** Commits these files on HEAD, which concludes a merge or pick that is stopped. */
export function makeCommit(
  git: GitRun,
  files: Listing,
  { taken = new Map(), pathspec, amend }: CommitOptions = {},
): void {
  const { checkout, history, world } = git;
  const { head, stopped } = checkout;
  const changed = unique([...files.differing(checkout.headFiles), ...taken.keys()]);
  const isPartial = pathspec?.isEmpty === false && !git.args.has("include");
  const left = isPartial ? [] : world.log.maybeStaged.filter(({ tree }) => tree.root === checkout.tree.root);
  const work = uniqueBy([...world.realDisk.confirmed(files.workIn(changed)), ...left], workKey);
  const held = withWorkOnDisk(git, files, changed);
  const merging = stopped?.operation === "merge" ? (stopped.merging ?? resolve(git, "MERGE_HEAD")) : undefined;
  const parents = amend && head ? history.parentsOf(head) : [head, merging];
  const made = history.make(parents, held, [...held.workIn(changed), ...(amend ? history.workOf(head) : [])]);

  const undoes = undoneBy(git, files, changed);
  setIndex(git, taken, pathspec);
  world.note({ kind: "commit", tree: checkout.tree, work, ...(undoes && { undoes }) });
  moveHead(git, made, undefined, { rewritten: true });
  forgetMerge(git);
  if (stopped?.autostash && !checkout.stopped) applyAutostash(git, stopped.autostash);
}
