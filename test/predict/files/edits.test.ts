import { expect, test } from "vitest";
import { parsePatch } from "../../../src/predict/patch.ts";
import { sandbox } from "../../support/sandbox.ts";
import { harmsOf, predictIn, sharedBox } from "../shell/support.ts";

const shared = sharedBox();

test.each([
  ["text stays text", "a b\n", [{ from: "a", to: "$& $1" }], "$& $1 b\n"],
  [
    "replacements follow each other",
    "a\n",
    [
      { from: "a", to: "b b" },
      { from: "b", to: "c", all: true },
    ],
    "c c\n",
  ],
  ["a CRLF file keeps its line ends", "a\r\nb\r\n", [{ from: "a\nb", to: "a\nx\nb" }], "a\r\nx\r\nb\r\n"],
  ["bytes that are not UTF-8 survive", "\xff a", [{ from: "a", to: "b" }], "\xff b"],
  ["text that is not found gives no content", "a\n", [{ from: "b", to: "c" }], undefined],
  ["text that is found twice gives no content", "a a\n", [{ from: "a", to: "c" }], undefined],
  ["no replacements give no content", "a\n", undefined, undefined],
])("a targeted edit, with no git on the PATH: %s", (_, before, replacements, after) => {
  const box = sandbox({});
  box.write("f", Buffer.from(before, "latin1"));
  const call = { kind: "edit", edits: [{ type: "change", path: "f", replacements }] };
  const { effects } = predictIn(box, call, box.runtime(".", { PATH: "" }));
  expect(effects).toMatchObject([{ kind: "write", how: "edit", file: box.path("f") }]);
  expect(effects[0].content?.bytes.toString("latin1")).toBe(after);
});

const PATCH = `*** Begin Patch
*** Add File: b.txt
+new
*** Update File: a.txt
*** Move to: src/moved.txt
@@ heading
-a.txt
+changed
*** End of File
*** Delete File: two words.md
*** End Patch
`;

test.each([
  ["clean", PATCH],
  ["with CRLF and a BOM", `\uFEFF${PATCH.replaceAll("\n", "\r\n")}`],
  ["cut short", PATCH.replace("*** End Patch\n", "")],
])("a patch is read: %s", (_, text) => {
  expect(parsePatch(text)).toEqual([
    { type: "write", path: "b.txt", content: "new\n" },
    { type: "change", path: "a.txt", replacements: [{ from: "a.txt\n", to: "changed\n" }] },
    { type: "move", path: "a.txt", to: "src/moved.txt" },
    { type: "delete", path: "two words.md" },
  ]);
});

test("a line of context that looks like a header is context", () => {
  expect(parsePatch("*** Update File: f\n *** Delete File: g\n+x\n")).toMatchObject([{ type: "change", path: "f" }]);
});

test("every file of a patch is judged", () => {
  expect(harmsOf(shared, predictIn(shared, { kind: "edit", edits: parsePatch(PATCH) }))).toBe(
    "!b.txt !two words.md ~a.txt",
  );
});
