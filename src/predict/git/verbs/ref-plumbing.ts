// update-ref, refs, symbolic-ref and reflog.

import { type Word, wordOf } from "../../shell/words.ts";
import { leaveFiles } from "../lagging.ts";
import { moveHead, moveRef, noteMove, pointHead } from "../refs.ts";
import { commitNamed, headOf, resolve } from "../revisions.ts";
import type { GitRun, Verb } from "../run.ts";
import { clearStash, dropStash, stashPosition, storeStash } from "./stash.ts";

export const updateRef: Verb = {
  options: "m,message= d no-deref z stdin create-reflog 0,batch-updates",
  reach: ["commits", "stash"],
  run(git) {
    const { args } = git;
    if (args.has("stdin")) return fromInput(git);
    const [ref = git.refuse(), second, third] = args.operands;
    if (args.has("d")) update(git, ref, undefined, second);
    else update(git, ref, second ?? git.refuse(), third);
  },
};

/** A subcommand of `git refs` that takes a ref and at most one more word. */
const onRef = (run: (git: GitRun, ref: Word, second: Word | undefined) => void): Verb => ({
  options: "message= no-deref create-reflog",
  reach: updateRef.reach,
  run: (git) => run(git, git.args.operands[0] ?? git.refuse(), git.args.operands[1]),
});

export const refsVerbs = {
  create: onRef((git, ref, value) => update(git, ref, value ?? git.refuse(), wordOf(""))),
  delete: onRef((git, ref, expected) => update(git, ref, undefined, expected)),
  // Unlike `branch -m`, it leaves each HEAD on the old name.
  rename: onRef((git, ref, name) => {
    update(git, name ?? git.refuse(), ref, wordOf(""));
    update(git, ref, undefined, undefined);
  }),
};

function fromInput(git: GitRun): void {
  const input = git.input();
  if (!input.known || git.args.has("z") || /^(symref-|option|abort)/m.test(input.text))
    git.stopAt("which refs git update-ref reads from its input");
  git.doubt();
  for (const line of input.text.split("\n")) {
    const [action, ref, ...values] = line
      .trim()
      .split(" ")
      .map((text) => wordOf(text));
    if (ref && action?.text === "delete") update(git, ref, undefined, values[0]);
    if (ref && (action?.text === "update" || action?.text === "create")) update(git, ref, values[0], values[1]);
  }
}

function update(git: GitRun, name: Word, value: Word | undefined, expected: Word | undefined): void {
  const { repository, ownCheckout } = git;
  if (!name.known) git.stopAt(name);
  const ref = name.text;
  const old = ref === "HEAD" ? headOf(git) : repository.ref(ref);
  const isNull = (word: Word): boolean => word.known && /^(0{40,}|)$/.test(word.text);
  if (expected?.known)
    git.refuseIf((isNull(expected) ? undefined : resolve(git, expected.text)) !== old, !ref.startsWith("refs/tags/"));
  const deletes = !value || isNull(value);
  const commit = deletes ? undefined : commitNamed(git, value);
  const isOwn = ownCheckout !== undefined && (ref === "HEAD" || ref === `refs/heads/${ownCheckout.branch}`);

  if (ref === "refs/stash") {
    if (deletes) clearStash(git);
    else storeStash(git, commit);
    return;
  }
  if (!deletes && !commit) {
    if (old) git.unresolved(value, ["commits"]);
    if (isOwn) noteMove(git, "reset");
  } else if (ref === "HEAD" && isOwn && commit && git.args.has("no-deref")) pointHead(git, { commit });
  else if (isOwn) {
    leaveFiles(git);
    moveHead(git, commit, "reset");
  } else if (ref.startsWith("refs/")) moveRef(git, ref, commit);
  else if (ref.includes("/")) git.unresolved(name, ["commits"]);
  else ownCheckout?.pseudoRefs.set(ref, commit);
}

export const symbolicRef: Verb = {
  options: "q,quiet d,delete short recurse m=",
  reach: ["commits"],
  readOnly: (args) => args.operands.length < 2 && !args.has("delete"),
  prints: {
    options: "q,quiet short",
    answer: ({ checkout: { branch } }, args) =>
      args.operands[0]?.text === "HEAD" && branch ? `${args.has("short") ? "" : "refs/heads/"}${branch}\n` : undefined,
  },
  run(git) {
    const [name = git.refuse(), target] = git.args.operands;
    if (!name.known) git.stopAt(name);
    if (!target) return git.doubt();
    if (name.text === "refs/stash") return clearStash(git);
    if (name.text.startsWith("refs/heads/")) return moveRef(git, name.text, commitNamed(git, target));
    if (name.text !== "HEAD" || !git.ownCheckout) return;
    if (target.known && !target.text.startsWith("refs/")) git.refuse();
    leaveFiles(git);
    pointHead(git, { branch: target.text.replace(/^refs\/heads\//, "") });
  },
};

const PRUNING = "n,dry-run rewrite updateref verbose";
const dryRun: Verb["readOnly"] = (args) => args.has("dry-run");
const namesStash = (git: GitRun): boolean =>
  git.args.has("all") || git.args.operands.some(({ text }) => stashPosition(text) === 0);

/** The stash is the reflog of `refs/stash`. Other reflogs hold no work. */
export const reflogVerbs = {
  delete: {
    options: PRUNING,
    reach: ["stash"],
    readOnly: dryRun,
    run(git) {
      // With both options this is `stash drop`. Otherwise a ref and its log may no longer agree.
      const isDrop = git.args.has("updateref") && git.args.has("rewrite");
      if (isDrop && git.args.operands.every(({ text }) => text.includes("stash@"))) git.doubt();
      else git.loseTrack();
      for (const word of git.args.operands) {
        const position = word.text.includes("stash@") ? stashPosition(word.text) : undefined;
        if (position !== undefined) dropStash(git, position);
        else if (!word.known || word.text.includes("stash@") || git.args.has("updateref"))
          git.unresolved(word, ["stash", "commits"]);
      }
    },
  },
  expire: {
    options: `${PRUNING} expire= expire-unreachable= stale-fix all single-worktree`,
    reach: ["stash"],
    readOnly: dryRun,
    run(git) {
      const times = [...git.args.values("expire"), ...git.args.values("expire-unreachable")].filter(
        ({ text }) => !/^(never|false)$/.test(text),
      );
      const unknown = git.args.operands.find((word) => !word.known);
      if (times.length > 0 && unknown) git.unresolved(unknown);
      if (times.length === 0 || !namesStash(git)) return;
      // With any other time, some entries may stay.
      if (!git.args.values("expire").some(({ text }) => /^(now|all)$/.test(text))) git.loseTrack();
      clearStash(git);
    },
  },
  drop: { options: "all single-worktree", reach: ["stash"], run: (git) => void (namesStash(git) && clearStash(git)) },
} satisfies Record<string, Verb>;
