// `--patch` asks about each hunk in turn. Where the answers are piped in, it is known which hunks they take.

import { contentFrom, textIn } from "../content.ts";
import { isKnown } from "../shell/words.ts";
import type { FileState } from "../world/version.ts";
import { patchByGit } from "./output.ts";
import { type FilePatch, patched, readPatch, reversed } from "./patch.ts";
import type { Pathspec } from "./pathspec.ts";
import type { GitRun } from "./run.ts";

/** The changes that are offered. */
type Offer = "unstaged" | "staged" | "uncommitted";

/** Changes that `--patch` prompts for differently, or not at all. */
const IRREGULAR = /^(old mode |Binary files |\* Unmerged |diff --cc |[-+]Subproject commit )/m;
const RESHAPING = /^(diff\.(context|interhunkcontext|indentheuristic)|interactive\.singlekey)$/;

/** The pathspec without the files of which `--patch` surely takes nothing. */
export function takenByAnswers(git: GitRun, pathspec: Pathspec, offer: Offer | undefined): Pathspec {
  const taken = hunksTaken(git, pathspec, offer);
  return taken ? pathspec.among(taken.map(({ from, to }) => to ?? from ?? "")) : pathspec;
}

/** Each file's version once the unstaged hunks that the answers take are thrown away, where that is known. */
export function withoutTakenHunks(git: GitRun, pathspec: Pathspec): Map<string, FileState> {
  const { checkout, world } = git;
  const versions = new Map<string, FileState>();
  for (const patch of hunksTaken(git, pathspec, "unstaged") ?? []) {
    if (!patch.from || !patch.to) continue;
    const before = textIn(world.bytesOf(checkout.file(patch.to)));
    const text = isKnown(before) ? patched(before, reversed(patch)) : undefined;
    if (text !== undefined) versions.set(patch.to, world.newVersion(contentFrom(text)));
  }
  return versions;
}

/** Undefined when any hunk may be taken. With nothing piped in, the answers may be typed later. */
function hunksTaken(git: GitRun, pathspec: Pathspec, offer: Offer | undefined): FilePatch[] | undefined {
  const { stdin } = git.setup;
  if (!git.args.has("patch") || !stdin?.known) return undefined;
  if (!/^\s*[yae]/im.test(stdin.text)) return [];
  const answers = stdin.text.toLowerCase().split(/\s+/).filter(Boolean);
  if (!offer || !answers.every((answer) => /^[ynadq]$/.test(answer))) return undefined;
  const offered = patchesOffered(git, offer)?.filter(({ from, to }) => pathspec.matches(to ?? from ?? ""));
  return offered && chosenBy(answers, offered);
}

function patchesOffered(git: GitRun, offer: Offer): FilePatch[] | undefined {
  const { args, checkout } = git;
  const isReshaped =
    args.has("unified", "inter-hunk-context") ||
    args.flag("auto-advance") === false ||
    git.settings().some(({ key }) => RESHAPING.test(key));
  if (isReshaped || checkout.index.intended.size > 0) return undefined;
  const text = patchByGit(git, { cached: offer === "staged", commit: offer === "unstaged" ? undefined : "HEAD" });
  const patches = text === undefined || IRREGULAR.test(text) ? undefined : readPatch(text, 1);
  return patches?.every(({ hunks }) => hunks.length > 0) ? patches : undefined;
}

/** `y` and `n` answer for one hunk, `a` and `d` for the rest of its file, and `q` for all that is left. */
function chosenBy(answers: readonly string[], patches: readonly FilePatch[]): FilePatch[] {
  const left = answers.toReversed();
  let answer = "";
  const chosen = patches.map((patch) => {
    const hunks = patch.hunks.filter((_, at) => {
      const stands = answer === "q" || (at > 0 && "ad".includes(answer));
      if (!stands) answer = left.pop() ?? "q";
      return "ya".includes(answer);
    });
    return { ...patch, hunks };
  });
  return chosen.filter(({ hunks }) => hunks.length > 0);
}
