// Where a script stands, as far as an audit cares: in the tree that it was started in, or in one of its own.

import { isKnown, sketchOf, type Word } from "../../predict/shell/words.ts";
import { isUnder } from "../../system/paths.ts";

export interface Place {
  readonly isolated: boolean;
  /** It was reached through a variable that is not the session's own folder, so it may be any file's. */
  readonly computed: boolean;
  readonly previous?: Place;
}

/** A path as the script spells it, with the text of the command, which names the variables behind unknown parts. */
export interface Spelling {
  readonly word: Word;
  readonly source: string;
}

/** What stands for the folder that a script is started in. */
export const START = "/project";
/** What stands for the folder of every `mktemp` and `cotenant worktree new`. */
export const FRESH = "/fresh";

export const SHARED: Place = { isolated: false, computed: false };

const SOUNDS_ISOLATED = /worktree|(?<![a-z])wt(?![a-z])|^\/(var\/|private\/)?tmp\//i;
const SOUNDS_SHARED = /main|primary|orig/i;
const SESSION_FOLDER = /PROJECT_DIR|\b(cwd|PWD|BASH_SOURCE)\b|\$0/i;

const variablesIn = (source: string): string[] => [...source.matchAll(/\$\{?(\w+)/g)].map(([, name = ""]) => name);

/** Where `cd target` leads. `made` are the trees, clones and scratch repositories that the script has made so far. */
export function placeAfter(from: Place, target: Spelling, made: readonly Spelling[]): Place {
  const sketch = sketchOf(target.word);
  if (sketch === "-") return from.previous ?? SHARED;
  const isFromHere = !/^([/~\uffff]|\.\.)/.test(sketch);
  const names = isKnown(sketch) ? [] : variablesIn(target.source).filter((name) => !SOUNDS_SHARED.test(name));
  const soundsIsolated = [sketch, ...names].some((text) => SOUNDS_ISOLATED.test(text));
  const isOwn = isUnder(sketch, FRESH) || soundsIsolated || made.some((tree) => isInside(target, tree));
  return {
    isolated: isOwn || (isFromHere && from.isolated),
    computed: (isFromHere && from.computed) || (!isKnown(sketch) && !SESSION_FOLDER.test(target.source)),
    previous: from,
  };
}

function isInside(target: Spelling, tree: Spelling): boolean {
  const [inner = "", outer = ""] = [target, tree].map(({ word }) =>
    sketchOf(word)
      .replace(`${START}/`, "")
      .replace(/^\.\/|\/+$/g, ""),
  );
  if (isUnder(inner, outer) && /[^/.\uffff]/.test(outer)) return true;
  // All that is known of either may be the variable that holds it.
  return !isKnown(inner) && variablesIn(target.source).some((name) => variablesIn(tree.source).includes(name));
}
