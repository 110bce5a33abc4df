import fc from "fast-check";
import { expect, test } from "vitest";
import { mentionsFrom } from "../../src/features/verify/arguments.ts";
import { mentionsIn } from "../../src/features/verify/notes.ts";
import { claimText, nameOf } from "../../src/features/verify/reference.ts";

const VOCABULARY = { branches: new Set(["main", "cart", "fix-login"]), tickets: ["^CU-[a-z0-9]+$"] };

const said = (mentions) =>
  mentions
    .filter(({ tentative }) => !tentative)
    .map((mention) => [nameOf(mention), mention.claim && claimText(mention.claim)].filter(Boolean).join(" "))
    .join("; ");

const reads = (note, expected) => expect(said(mentionsIn(note, VOCABULARY))).toBe(expected);

test.each([
  ["PR #23 is open.", "PR #23 is open"],
  ["**PR #23** is _still open_, waiting for CI", "PR #23 is open"],
  ["pull request 23 was squash-merged yesterday", "PR #23 is merged"],
  ["PR #23 (add login) has been merged", "PR #23 is merged"],
  ["PR #23: add login — open", "PR #23 is open"],
  ["PR#23 [draft]", "PR #23 is a draft"],
  ["PR #23 open, awaiting review", "PR #23 is open"],
  ["PR #23 is awaiting review", "PR #23 is open"],
  ["PR #23 is approved and ready to merge", "PR #23 is open"],
  ["PR #23 adds the cart and is still open", "PR #23 is open"],
  ["PR #23 was opened on Monday and merged on Tuesday", "PR #23 is merged"],
  ["PR #23 for the login fix is still open", "PR #23 is open"],
  ["I opened PR #23 for the cart. It is now merged.", "PR #23 is merged"],
  ["Merged PR #1, opened PR #2", "PR #1 is merged; PR #2 is open"],
  ["PR #1 merged, PR #2 open", "PR #1 is merged; PR #2 is open"],
  ["PR #1 (open), PR #2 (merged)", "PR #1 is open; PR #2 is merged"],
  ["PRs #1, #2 and #3 are merged; #4 is open", "PR #1 is merged; PR #2 is merged; PR #3 is merged; #4 is open"],
  ["**Open PRs:** #1, #2 (draft), #3. After #1 merges, tag", "PR #1 is open; PR #2 is a draft; PR #3 is open"],
  ["See notes.md and `res.json`", "notes.md"],
  ["Merged #1 and #2", "#1 is merged; #2 is merged"],
  ["PR #23 on branch feat/cart is open", "PR #23 is open; branch feat/cart is not merged"],
  ["Issue #9 is closed", "issue #9 is closed"],
  ["The cart work, which is\nin PR #23, is\nstill open.", "PR #23 is open"],
  ["Working on branch `cart`", "branch cart is not merged"],
  ["the fix-login branch was deleted", "branch fix-login is gone"],
  ["branch checkout has been merged", "branch checkout is merged"],
  ["Branch: feat/x (not pushed)", "branch feat/x is not pushed"],
  ["commit `a1b2c3d` is pushed", "commit a1b2c3d is pushed"],
  ["The parser is in `src/parse.ts:40`.", "src/parse.ts"],
  ["Deleted src/old.ts, and src\\new.ts exists", "src/old.ts is gone; src/new.ts exists"],
  ["Renamed src/a.ts to src/b.ts.", "src/a.ts is gone; src/b.ts"],
  ["ENG-12 is in progress, CU-9x1 is done", "ENG-12 is in progress; CU-9x1 is done"],
  ["See https://app.example.com/t/CU-9x1 (blocked)", "CU-9x1 is blocked"],
  ["https://github.com/acme/shop/pull/23/files is open", "PR acme/shop#23 is open"],
  ["[the cart](https://github.com/acme/shop/issues/9) was closed", "issue acme/shop#9 is closed"],
  ["acme/shop#23 is merged", "acme/shop#23 is merged"],
])("a statement: %j", reads);

test.each([
  ["PR #23 is not merged", "PR #23 is not merged"],
  ["PR #23 isn’t merged yet", "PR #23 is open"],
  ["PR #23 is not yet merged", "PR #23 is open"],
  ["PR #23 is no longer open", "PR #23 is not open"],
  ["PR #23 was never merged", "PR #23 is not merged"],
  ["PR #23 was closed without being merged", "PR #23 is closed"],
  ["Don't merge PR #23", "PR #23 is open"],
  ["PR #23 needs to be merged first", "PR #23 is open"],
  ["Once PR #23 is merged, delete branch feat/x", "PR #23 is open; branch feat/x exists"],
  ["After PR #23 was merged we tagged", "PR #23 is merged"],
  ["Waiting on PR #23", "PR #23 is open"],
  ["src/old.ts no longer exists", "src/old.ts is gone"],
  ["Do not delete src/old.ts", "src/old.ts exists"],
  ["branch feat/x is unmerged", "branch feat/x is not merged"],
])("a negation or a plan: %j", reads);

test.each([
  ["PR #23 fixes the open redirect", "PR #23"],
  ["PR #23: open redirect fix", "PR #23"],
  ["PR #23 closes #9", "PR #23; #9"],
  ["Is PR #23 merged?", "PR #23"],
  ["Check whether PR #23 is merged", "PR #23"],
  ["Fixed the crash in src/a.ts, removed the flag", "src/a.ts"],
  ["Removed the flag from src/a.ts", "src/a.ts"],
  ["Removed src/a.ts from the bundle", "src/a.ts"],
  ["src/a.ts: removed for loop", "src/a.ts"],
  ["The flag in src/a.ts was removed", "src/a.ts"],
  ["The tests for PR #23 are done", "PR #23"],
  ["Merged main into branch cart", "branch cart"],
  ["Next: create src/new.ts", ""],
  ["Our #1 goal, step #2, colour #333, UTF-8, SHA-256, Node.js, and/or, 12/25/2026, v1.2.3", ""],
  ["Branch protection is on. The branch is old. Run `git branch -d x`.", ""],
  ["https://example.com/docs/a.html and dev@example.com and `src/**/*.ts`", ""],
  ["~~PR #23 is open~~ <!-- PR #24\nis open -->\n```sh\ngh pr view 25 # PR #25\n```", ""],
])("nothing is claimed that was not said: %j", reads);

test.each([
  ["- [ ] merge PR #1\n- [x] merge PR #2\n- [x] review PR #3", "PR #1 is open; PR #2 is merged; PR #3"],
  ["- [ ] PR #1\n- [x] issue #2\n- [ ] PR #3 merged", "PR #1 is open; issue #2 is done; PR #3 is open"],
  ["- [ ] write src/new.ts\n- [x] delete branch feat/x", "branch feat/x is gone"],
  ["## Open PRs\n\n- #1 cart\n- #2 (merged)\n\n## Ideas\n- PR #3", "PR #1 is open; PR #2 is merged; PR #3"],
  ["Merged:\n1. PR #1\n2. feat/x-1\n\nSee PR #2.", "PR #1 is merged; feat/x-1 is merged; PR #2"],
  ["### PR #1\n- Branch: feat/x\n- **Status:** open", "PR #1 is open; branch feat/x"],
  [
    "| PR | Branch | Status |\n|---|:-:|---|\n| 1 | checkout | ✅ Merged |\n| #2 | `feat/x` | not merged |",
    "PR #1 is merged; branch checkout; PR #2 is not merged; branch feat/x",
  ],
  ["Item | Title | Merged?\n--|--|--\nPR #1 | Draft | no\nPR #2 | Open | yes", "PR #1 is not merged; PR #2 is merged"],
  ["PR #1 is open\nSee PR #1\nPR #1 is open", "PR #1 is open"],
])("Markdown: %j", reads);

test("each mention has its line, whatever the line ends", () => {
  for (const end of ["\n", "\r\n", "\r"]) {
    const note = ["# Notes", "<!-- a", "b -->", "PR #1 is", "open, and so is", "PR #2"].join(end);
    expect(mentionsIn(note, VOCABULARY).map(({ line }) => line)).toEqual([4, 6]);
  }
});

test.each([
  [["PR", "23", "branch", "x", "issue:4"], "PR #23; branch x; issue #4"],
  [["#23", "24", "CU-1a", "my notes/a b.md"], '#23; #24; CU-1a; "my notes/a b.md"'],
  [["PR #23 is open and branch cart is merged"], "PR #23 is open; branch cart is merged"],
  [["PR", "#23", "is", "open"], "PR #23 is open"],
  [["branch --upload-pack=x"], 'branch "--upload-pack=x"'],
])("arguments: %j", (args, expected) => expect(said(mentionsFrom(args, VOCABULARY))).toBe(expected));

test("any text reads without failing, into references that are plain data", () => {
  const piece = fc.oneof(
    fc.constantFrom(
      ..."PR|#|23|branch|`|is|not|merged|open|\n|\r\n|- [ ]|(|)|[|]|~~|```|<!--|-->|a/b.ts|:|*|_".split("|"),
    ),
    fc.constantFrom("|", "|--|--|\n", " ", " ", "https://github.com/a/b/pull/", "commit a1b2c3d", "--repo=", "\ue000"),
    fc.string({ unit: "binary", maxLength: 4 }),
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 60, size: "max" }), fc.constantFrom("", " "), (pieces, gap) => {
      const note = pieces.join(gap);
      for (const { kind, id, line, repository } of mentionsIn(note, VOCABULARY)) {
        expect(id).toMatch(["pr", "issue", "number"].includes(kind) ? /^[1-9]\d*$/ : /^[^\p{Cc}]+$/u);
        expect(repository ?? "a").toMatch(/^[\w./-]+$/);
        expect(line).toBeLessThanOrEqual(note.split(/\r\n|\r|\n/).length);
      }
    }),
    { numRuns: 1500 },
  );
});

test.each(["`a/b,PR#23`", "branch `(#23)`"])("one reference inside another is read once: %s", (note) => {
  expect(mentionsIn(note, VOCABULARY).map(({ id }) => id)).toEqual(["23"]);
});
