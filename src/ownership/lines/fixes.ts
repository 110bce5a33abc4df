// Tells a fixer's rewrite from a save that somebody made while the fixer ran. A fixer moves lines, tidies imports and
// swaps a word here and there. It writes nothing of its own.
import { isText, isWorded, withoutLayout } from "./text.ts";

const IMPORT = /^\s*(import\b|from \S+ import\b|use \S|using \S|#include\b|(\w+ )?"[\w./-]+"\s*$)/;

const wordsIn = (lines: readonly string[]): Set<string> =>
  new Set(
    lines
      .join(" ")
      .toLowerCase()
      .match(/[\w\x80-\xff]+/g),
  );

/** Most words stay. Each line may gain one, such as `const`, but no number, and may lose two. */
export function isReworded(before: readonly string[], after: readonly string[]): boolean {
  if (before.length === 0 || after.length === 0 || ![...before, ...after].every(isText)) return false;
  const [old, now] = [wordsIn(before), wordsIn(after)];
  const gained = [...now].filter((word) => !old.has(word));
  const kept = now.size - gained.length;
  return (
    gained.length <= Math.min(kept, before.length) &&
    old.size - kept <= Math.min(kept, 2 * before.length) &&
    !gained.some((word) => /^\d/.test(word))
  );
}

/** For a file that went from `before` to `after`: whether a fixer would put `incoming` in the place of `outgoing`. */
export function fixTest(
  before: readonly string[],
  after: readonly string[],
): (outgoing: readonly string[], incoming: readonly string[]) => boolean {
  const [old, now] = [new Set(before.map(withoutLayout)), new Set(after.map(withoutLayout))];
  const isTidied = (line: string, elsewhere: ReadonlySet<string>): boolean =>
    isText(line) && (!isWorded(line) || IMPORT.test(line) || elsewhere.has(withoutLayout(line)));
  return (outgoing, incoming) => {
    const [gone, come] = [
      outgoing.filter((line) => !isTidied(line, now)),
      incoming.filter((line) => !isTidied(line, old)),
    ];
    return gone.length + come.length === 0 || isReworded(gone, come) || isReworded(outgoing, incoming);
  };
}
