import { expect, test } from "vitest";
import { cutEnd, cutStart, table } from "../../src/cli/output.ts";
import { decodeText, nearest } from "../../src/system/text.ts";
import { encodeEdited } from "../../src/system/text-file.ts";

const utf16 = (text) => Buffer.from(`\uFEFF${text}`, "utf16le");

test.each([
  ["UTF-8", (text) => Buffer.from(text)],
  ["UTF-8 with a byte order mark", (text) => Buffer.from(`\uFEFF${text}`)],
  ["UTF-16", utf16],
  ["big-endian UTF-16", (text) => utf16(text).swap16()],
])("a file in %s is read, and written back in that encoding", (_, save) => {
  const original = save('{"name": "é 日本 😀"}');
  expect(decodeText(original)).toBe('{"name": "é 日本 😀"}');
  expect(encodeEdited('{"home": "ü", "name": "é 日本 😀"}', original)).toEqual(
    save('{"home": "ü", "name": "é 日本 😀"}'),
  );
});

test("an edit keeps the bytes that are not UTF-8", () => {
  const original = Buffer.from('["é", "ü", "éè"]', "latin1");
  const edited = decodeText(original).replace(", ", ", 1, ");
  expect(encodeEdited(edited, original).toString("latin1")).toBe('["é", 1, "ü", "éè"]');
});

test("UTF-16 that is damaged is not rewritten", () => {
  expect(() => encodeEdited("{}", utf16('["\ud800"]'))).toThrow("not valid UTF-16");
});

test.each([
  ["same-fil", "same-file"],
  ["PRESET", "preset"],
  ["idleafter", "idleAfter"],
  ["nothing-like", undefined],
])("%s is a typo of %s", (word, meant) => expect(nearest(word, ["preset", "idleAfter", "same-file"])).toBe(meant));

test("columns line up, and lines are cut, by the room that they take on a terminal", () => {
  const names = ["日本", "e\u0301", "\x1b[1mabc\x1b[22m"];
  expect(table(names.map((name) => [name, "|"]))).toBe("日本  |\ne\u0301     |\n\x1b[1mabc\x1b[22m   |");
  expect(cutEnd("日本語の名前", 7)).toBe("日本語…");
  expect(cutEnd("\x1b[31mabcdef\x1b[39m", 4)).toBe("\x1b[31mabc\x1b[0m…");
  expect([cutStart("src/日本語.ts", 8), cutStart("a.ts", 4)]).toEqual(["…本語.ts", "a.ts"]);
});
