// The line model on its own. A text is written as "a b c", one word to a line, with _ for a space.
import { expect, test } from "vitest";
import { compareWith } from "../../src/ownership/lines/compare.ts";
import { merged } from "../../src/ownership/lines/merge.ts";
import { onlyWorkOf, withoutWorkOf } from "../../src/ownership/lines/split.ts";
import { startWeave, weaveIn } from "../../src/ownership/lines/weave.ts";

const textOf = (words) => words.split(" ").map((word) => `${word.replaceAll("_", " ")}\n`);
const linesIn = (words) => ["\0mode 100644", ...textOf(words)];
const wordsOf = (text) => text.trimEnd().replaceAll(" ", "_").replaceAll("\n", " ");
const contents = {
  exceeds: () => false,
  hold: (bytes) => wordsOf(bytes.toString()),
  read: (words) => Buffer.from(textOf(words).join("")),
};

/** Each step is "WHO: TEXT". Returns what A's commit would hold, and what its undo would leave. */
function partsOfA(base, steps, head = base) {
  const woven = steps.reduce(
    (weave, step, at) => weaveIn(weave, linesIn(step.slice(3)), { by: [step[0]], at: at + 1 }, true),
    startWeave(linesIn(base)),
  );
  return [onlyWorkOf, withoutWorkOf].map((part) => {
    const split = part(contents, compareWith(woven, linesIn(head)), ({ by }) => by[0] === "A");
    return split.tangles ? `tangled ${split.tangles[0].lines}` : split.version.blob;
  });
}

test.each([
  ["the line above a peer's", "x y", ["B: x Y", "A: X Y"], "X y", "x Y"],
  ["the line below a peer's", "x y", ["B: X y", "A: X Y"], "x Y", "X y"],
  ["an insertion above a peer's change", "x y", ["B: x Y", "A: x a Y"], "x a y", "x Y"],
  ["a line that a peer then deleted", "x", ["A: x a b", "B: x a"], "x a", "x"],
  ["the deletion of a peer's line", "x y", ["B: x b y", "A: x"], "x", "x b y"],
  ["a stale write that brought a deleted line back", "x y z", ["B: x z", "A: x y z a"], "x y z a", "x z"],
  ["a line that a peer rewrote", "x y", ["A: x a", "B: x b"], "tangled 2,2", "tangled 2,2"],
  ["a rewrite of a peer's line", "x y", ["B: x b", "A: x a"], "tangled 2,2", "x b"],
  ["indenting a committed line", "x y", ["A: if __x y", "B: if __x Y"], "if __x y", "x Y"],
  ["wrapping a peer's line anew", "x", ["B: x f(p,q)", "A: x f( p,q )", "A: a x f( p,q )"], "a x", "x f( p,q )"],
])("%s", (_, base, steps, committed, undone) => {
  expect(partsOfA(base, steps)).toEqual([committed, undone]);
});

test("a brace that a newer commit added is not taken for one that was deleted elsewhere", () => {
  expect(partsOfA("f{ } x y", ["A: x y"], "f{ } x g{ } y")).toEqual(["x g{ } y", "f{ } x y"]);
});

test.each([
  ["changes on neighbouring lines", "x y", "X y", "x Y", "X Y"],
  ["a change that one side has already", "x y z", "X Y z", "X y z", "X Y z"],
  ["an insertion above a change", "x y", "x Y", "x a y", "x a Y"],
  ["two rewrites of one line", "x y", "x a", "x b", undefined],
])("merging %s", (_, base, ours, theirs, result) => {
  const versions = [base, ours, theirs].map((blob) => ({ blob, mode: "100644" }));
  expect(merged(contents, ...versions)?.blob).toBe(result);
});
