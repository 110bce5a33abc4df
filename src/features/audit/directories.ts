// A script's working directory, as far as an audit cares: the tree that the script was started in, or one of its own.

import { isKnown, sketchOf, type Word } from "../../predict/shell/words.ts";
import { isUnder } from "../../system/paths.ts";

export interface Directory {
  readonly isolated: boolean;
  /** The script got here through a variable other than the session's folder, so this may be the folder of any file. */
  readonly computed: boolean;
  readonly previous?: Directory;
}

/** A path as the script spells it, with the text of the command, which names the variables behind unknown parts. */
export interface SpelledPath {
  readonly word: Word;
  readonly source: string;
}

/** The stand-in for the folder that a script is started in. */
export const START = "/project";
/** The stand-in for the folder of every `mktemp` and `cotenant worktree new`. */
export const FRESH = "/fresh";

export const SHARED: Directory = { isolated: false, computed: false };

const SOUNDS_ISOLATED = /worktree|(?<![a-z])wt(?![a-z])|^\/(var\/|private\/)?tmp\//i;
const SOUNDS_SHARED = /main|primary|orig/i;
const SESSION_FOLDER = /PROJECT_DIR|\b(cwd|PWD|BASH_SOURCE)\b|\$0/i;

const variablesIn = (source: string): string[] => [...source.matchAll(/\$\{?(\w+)/g)].map(([, name = ""]) => name);

/** Where `cd target` leads. `made` are the trees, clones and scratch repositories that the script has made so far. */
export function directoryAfter(from: Directory, target: SpelledPath, made: readonly SpelledPath[]): Directory {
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

function isInside(target: SpelledPath, tree: SpelledPath): boolean {
  const [inner = "", outer = ""] = [target, tree].map(({ word }) =>
    sketchOf(word)
      .replace(`${START}/`, "")
      .replace(/^\.\/|\/+$/g, ""),
  );
  if (isUnder(inner, outer) && /[^/.\uffff]/.test(outer)) return true;
  // For an unknown path, compare the names of the variables that hold the two paths.
  return !isKnown(inner) && variablesIn(target.source).some((name) => variablesIn(tree.source).includes(name));
}
