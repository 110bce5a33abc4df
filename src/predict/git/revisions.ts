// Revisions, read against the refs as the line will have left them. Git is asked only what the model cannot tell.

import type { Word } from "../shell/words.ts";
import type { Listing } from "../world/listing.ts";
import { fullName } from "./refspecs.ts";
import { pushTarget, upstreamOf } from "./remotes.ts";
import type { GitRun } from "./run.ts";

/** An object id, the likes of `MERGE_HEAD`, a name from `describe`, a remote's HEAD, or a ref of one tree alone. */
const KNOWN_ONLY_TO_GIT = /^([0-9a-f]{4,64}|[A-Z_]+HEAD|.*-g[0-9a-f]{4,}|.+\/HEAD|refs\/(bisect|worktree)\/.+)$/i;

export const headOf = (git: GitRun): string | undefined =>
  git.ownCheckout ? git.ownCheckout.head : askGit(git, "HEAD");

/** The full name of the ref that a short name stands for. */
export const refNamed = (git: GitRun, name: string): string | undefined =>
  fullName(name, (ref) => git.repository.ref(ref) !== undefined);

/** A branch name with `-` and `@{-1}` spelled out. After a detached HEAD it is a commit. */
export function spelledOut(git: GitRun, name: string): string {
  const back = name === "-" ? 1 : Number(/^@\{-(\d+)\}$/.exec(name)?.[1]);
  const checkout = git.ownCheckout;
  if (!back || !checkout) return name;
  const earlier = checkout.switchedFrom[back - 1];
  if (earlier || !checkout.real) return earlier?.branch ?? earlier?.commit ?? name;
  const before = `@{-${back - checkout.switchedFrom.length}}`;
  const real = git.repository.objects.gitAt(checkout.tree.gitDir);
  return (
    real.ask(["rev-parse", "--symbolic-full-name", before])?.replace(/^refs\/heads\//, "") ||
    (askGit(git, before) ?? name)
  );
}

/** The commit that a revision names, if any. */
export function resolve(git: GitRun, revision: string): string | undefined {
  if (revision.startsWith(":/")) return askGit(git, revision);
  const [, left, right] = /^(.*?)\.\.\.(.*)$/.exec(revision) ?? [];
  if (left !== undefined) {
    const [a, b] = [left, right].map((side) => resolve(git, side || "HEAD"));
    return a && b && git.history.mergeBase(a, b);
  }
  const [, name = "", steps = ""] = /^([^~^]*)(.*)$/s.exec(revision) ?? [];
  return walk(git, resolveName(git, spelledOut(git, name)), steps);
}

/** Like `resolve`, but git refuses a name that is surely missing. Undefined means that it cannot be known. */
export function commitNamed(git: GitRun, word: Word): string | undefined {
  const commit = word.known ? resolve(git, word.text) : undefined;
  if (!commit) git.refuseIf(true, word.known && git.repository.fetchedUnseen.size === 0);
  return commit;
}

/** The files of a commit or of a tree object, such as `HEAD^{tree}` or `HEAD:src`. */
export function filesNamed(git: GitRun, revision: string): Listing | undefined {
  const [, name = "", folder] = /^([^:]*):(.*)$/s.exec(revision) ?? [];
  const commit = resolve(git, folder ? name : revision.replace(/\^\{tree\}$|:$/, ""));
  if (commit && !folder) return git.history.filesOf(commit);
  const base = commit ? git.history.filesOf(commit).base : undefined;
  const object = base ? `${base}:${folder}` : /^[0-9a-f]{4,64}$/.test(revision) ? `${revision}^{tree}` : undefined;
  const tree = object && hasObjects(git) && git.repository.objects.ask(["rev-parse", "-q", "--verify", object]);
  return tree ? git.history.filesOf(tree) : undefined;
}

/** Like `filesNamed`. A revision that cannot be known is taken to be like HEAD: either way, local changes go. */
export const filesOrHead = (git: GitRun, word: Word): Listing =>
  (word.known && filesNamed(git, word.text)) || git.history.filesOf(commitNamed(git, word) ?? git.checkout.head);

/** The commits that words such as `a`, `a..b` and `^a` select, oldest first. Undefined when that cannot be known. */
export function commitsIn(git: GitRun, words: readonly Word[]): string[] | undefined {
  const sides = words.flatMap((word) => {
    const [, from, to] = (word.known && /^(.*?)\.\.(?!\.)(.*)$/.exec(word.text)) || [];
    const texts = from === undefined ? [word.text] : [`^${from || "HEAD"}`, to || "HEAD"];
    return texts.map((text) => ({
      negative: text.startsWith("^"),
      commit: commitNamed(git, { ...word, text: text.replace(/^\^/, "") }),
    }));
  });
  const commits = (negative: boolean): string[] =>
    sides.flatMap((side) => (side.negative === negative && side.commit) || []);
  if (sides.some(({ commit }) => !commit)) return undefined;
  return commits(true).length === 0 ? commits(false) : git.history.only(commits(false), commits(true)).reverse();
}

function resolveName(git: GitRun, name: string): string | undefined {
  const { repository, ownCheckout } = git;
  if (name === "HEAD" || name === "@") return headOf(git);
  if (ownCheckout?.pseudoRefs.has(name)) return ownCheckout.pseudoRefs.get(name);
  if (git.history.isMade(name)) return name;
  const [, subject, selector] = /^(.*)@\{(.+)\}$/.exec(name) ?? [];
  if (subject !== undefined && selector) return select(git, subject, selector);
  const ref = refNamed(git, name);
  if (!ref) return KNOWN_ONLY_TO_GIT.test(name) ? askGit(git, name) : undefined;
  const value = repository.ref(ref);
  const mayBeTag = value && !/^refs\/(heads\/|remotes\/|stash$)/.test(ref) && !repository.hasChanged(ref);
  return mayBeTag ? askGit(git, value) : value;
}

function select(git: GitRun, subject: string, selector: string): string | undefined {
  const { repository, ownCheckout } = git;
  const branch = ["", "HEAD", "@"].includes(subject) ? ownCheckout?.branch : subject;
  if (/^(u|upstream|push)$/i.test(selector)) {
    const tracking = branch && (/^push$/i.test(selector) ? pushTarget(git, branch) : upstreamOf(git, branch)?.tracking);
    return tracking ? repository.ref(tracking) : undefined;
  }
  if (!/^\d+$/.test(selector)) return askGit(git, `${subject}@{${selector}}`);
  if (subject === "stash" || subject === "refs/stash") return repository.stash()[Number(selector)]?.commit;
  const ref = subject === "HEAD" ? undefined : refNamed(git, branch ?? "");
  const earlier = ref ? repository.earlierValues(ref) : (ownCheckout?.reflog ?? []);
  const values = [ref ? repository.ref(ref) : headOf(git), ...earlier];
  const back = Number(selector);
  return back < values.length ? values[back] : askGit(git, `${ref ?? "HEAD"}@{${back - earlier.length}}`);
}

/** Follows `~2` and `^`, through made commits first. */
function walk(git: GitRun, start: string | undefined, steps: string): string | undefined {
  let [commit, rest] = [start, steps];
  while (commit && rest && git.history.isMade(commit)) {
    const [step, sign, digits] = /^\^\{(?:commit)?\}|^([~^])(\d*)(?!\{)/.exec(rest) ?? [];
    if (!step) return undefined;
    const count = sign ? Number(digits || 1) : 0;
    rest = (sign === "~" && count > 1 ? `~${count - 1}` : "") + rest.slice(step.length);
    if (count > 0) commit = git.history.parentsOf(commit)[sign === "^" ? count - 1 : 0];
  }
  return commit && rest ? askGit(git, commit + rest) : commit;
}

const hasObjects = ({ repository }: GitRun): boolean =>
  repository.origin === "real" || repository.objects.home !== repository.commonDir;

function askGit(git: GitRun, revision: string): string | undefined {
  const { repository, location, ownCheckout } = git;
  const real = repository.origin === "real" && ownCheckout?.real !== false;
  if (!hasObjects(git) || (!real && !/^[0-9a-f]{4}/.test(revision))) return undefined;
  const asked = revision.startsWith(":/") ? revision : `${revision}^{commit}`;
  return repository.objects.ask(["rev-parse", "-q", "--verify", "--end-of-options", asked], {
    gitDir: real ? location?.gitDir : undefined,
  });
}
