import fs from "node:fs";
import { expect, test } from "vitest";
import { trustSettings } from "../../src/config/load.ts";
import { readNote, verify } from "../../src/features/verify/verify.ts";
import { scopeAt } from "../../src/store/repository.ts";
import { treeAt } from "../../src/system/git/trees.ts";
import { LINES, sandbox } from "../support/sandbox.ts";

/** Replies as gh's manual gives them: upper-case states, and GraphQL's errors on stderr. */
const GH = `echo "$*" >> "$HOME/gh.log"
case "$1 $2 $3" in
  "pr view 23") echo '{"state":"MERGED","isDraft":false,"mergedAt":"2025-03-01T10:00:00Z"}' ;;
  "pr view 26") echo '{"state":"OPEN","isDraft":true,"mergedAt":null}' ;;
  "pr view 28") echo '{"state":"MERGED","baseRefName":"part1"}' ;;
  "pr view 27") echo '{"state":"CLOSED","isDraft":false,"mergedAt":null}' ;;
  "pr view "*) echo "GraphQL: Could not resolve to a PullRequest with the number of $3. (repository.pullRequest)" >&2; exit 1 ;;
  "pr list --head=shipped") echo '[{"number":20,"headRefOid":"0123456789012345678901234567890123456789"}]' ;;
  "pr list --head="*) echo '[]' ;;
  "pr list "*) echo '[{"number":25,"mergedAt":"2025-03-03T09:00:00Z"},{"number":24,"mergedAt":"2025-03-01T11:00:00Z"},{"number":23,"mergedAt":"2025-03-01T10:00:00Z"},{"number":22,"mergedAt":"2025-03-01T09:00:00Z"}]' ;;
  "issue view 9") echo '{"state":"CLOSED"}' ;;
  *) echo "GraphQL: Could not resolve to an issue or pull request with the number of $3. (repository.issue)" >&2; exit 1 ;;
esac`;

function project() {
  const box = sandbox({ "src/a.ts": LINES, "src/old.ts": "old\n", "src/moved.ts": "moved\n" });
  box.program("gh", GH);
  return box;
}

function check(box, ...references) {
  const results = verify(scopeAt(box.runtime()), treeAt(box.repo), { references, notes: [] });
  return results.map(({ status, message }) => `${status}: ${message.replace(/\b[0-9a-f]{7}\b/g, "ID")}`);
}

const commitOn = (branch) =>
  `git switch -qc ${branch} main && echo 1 > ${branch} && git add -A && git commit -qm ${branch}`;

test("PRs and issues are checked through gh", () => {
  const box = project();
  const claims = ["PR #23 is open", "PR #23 is merged", "PR #26 is open", "PR #27 is open", "PR #99", "#9 is open"];
  expect(check(box, ...claims)).toEqual([
    "drift: the note says PR #23 is open; it was merged, and 2 more have landed since",
    "ok: PR #23 was merged, and 2 more have landed since",
    "ok: PR #26 is an open draft",
    "drift: the note says PR #27 is open; it was closed without being merged",
    "drift: PR #99 does not exist",
    "drift: the note says issue #9 is open; it was closed",
  ]);
  expect(box.read("../home/gh.log").match(/pr view 23/g)).toHaveLength(1);
});

test.each([
  ["signed out", "echo 'To get started with GitHub CLI, please run:  gh auth login' >&2; exit 4", "gh auth login"],
  ["offline", "echo 'error connecting to api.github.com' >&2; exit 1", "error connecting"],
  ["unable to see the repository", "echo 'GraphQL: Could not resolve to a Repository' >&2; exit 1", "Repository"],
  ["not answering in JSON", "echo hello", "JSON"],
  ["answering something else", "echo '{}'", "no state"],
])("a gh that is %s leaves a PR unchecked", (_, script, why) => {
  const box = project();
  box.program("gh", script);
  expect(check(box, "PR #23 is open")).toEqual([expect.stringMatching(`^unchecked: PR #23: .*${why}`)]);
});

test("a URL names its own repository, and gh is never sent to a stranger's host", () => {
  const box = project();
  expect(check(box, "https://github.com/acme/lib/pull/26", "https://forge.invalid/acme/lib/pull/26")).toEqual([
    "ok: PR acme/lib#26 is an open draft",
    "unchecked: PR forge.invalid/acme/lib#26: forge.invalid is not the host of any remote here",
  ]);
  expect(box.read("../home/gh.log")).toBe(
    "pr view 26 --repo=github.com/acme/lib --json state,isDraft,mergedAt,baseRefName\n",
  );
});

test("a branch is checked here and on the remote, and nothing is fetched", () => {
  const box = project().addRemote();
  box.sh(["squashed", "local", "ahead", "theirs"].map(commitOn).join(" && "));
  box.sh(`git push -q origin squashed ahead theirs && git switch -q ahead && git commit -q --allow-empty -m more
    git switch -q main && git merge -q --squash squashed && git commit -qm squash && git push -q && git branch unused
    git branch -qD theirs && git branch -qdr origin/theirs`);
  const refs = box.sh("git for-each-ref");
  const claims = ["squashed is not merged", "local is pushed", "ahead is pushed", "unused is merged", "theirs", "main"];
  expect(check(box, ...[...claims, "lost", "lost is merged", "shipped is merged"].map((c) => `branch ${c}`))).toEqual([
    "drift: the note says branch squashed is not merged; it exists here and on origin, and was merged into main",
    "drift: the note says branch local is pushed; it exists here but not on origin, and is not merged into main",
    "drift: the note says branch ahead is pushed; it exists here and on origin, has 1 unpushed commit, and is not merged into main",
    "drift: the note says branch unused is merged; it exists here but not on origin, and has no commits of its own",
    "ok: branch theirs exists on origin only, and is not merged into main",
    "ok: branch main exists here and on origin, and is the default branch",
    "drift: branch lost does not exist here or on origin",
    "unchecked: branch lost does not exist here or on origin; whether it is merged could not be established",
    "ok: branch shipped does not exist here or on origin, and was merged as PR #20",
  ]);
  expect(box.sh("git for-each-ref")).toBe(refs);
});

test("a branch is not called unmerged on the strength of a stale fetch, nor gone while the remote is away", () => {
  const box = project().addRemote();
  box.sh(`${commitOn("cart")} && git push -q origin cart && git clone -q ../origin.git ../other`);
  box.sh("git merge -q --no-ff origin/cart -m merge && git push -q", { cwd: "../other" });
  expect(check(box, "branch cart is not merged")).toEqual([
    expect.stringMatching(/^unchecked: .*as of the last fetch/),
  ]);
  box.sh("mv ../origin.git ../away.git");
  expect(check(box, "branch cart", "branch other")).toEqual([
    expect.stringMatching(/^unchecked: branch cart exists here.*origin could not be asked/),
    expect.stringMatching(/^unchecked: branch other: it is not here, and origin could not be asked/),
  ]);
});

test("files and commits are checked, with what became of them", () => {
  const box = project();
  box.sh("git rm -q src/old.ts && git mv src/moved.ts src/new.ts && git commit -qm draft");
  const amended = box.sh("git rev-parse --short HEAD && git commit -q --amend -m tidy");
  const tip = box.sh("git rev-parse --short HEAD");
  const references = [
    "src/a.ts:3",
    "a.ts",
    "src/old.ts",
    "src/moved.ts",
    "src/no.ts",
    "src/a.ts was deleted",
    "nothing",
  ];
  expect(check(box, ...references, tip, `commit ${amended}`, "commit 1234abc")).toEqual([
    "ok: src/a.ts:3 exists",
    "ok: a.ts exists as src/a.ts",
    'drift: src/old.ts was deleted in ID ("tidy")',
    'drift: src/moved.ts was renamed to src/new.ts in ID ("tidy")',
    "drift: src/no.ts does not exist",
    "drift: the note says src/a.ts is gone; it exists",
    "drift: nothing does not exist, as a branch or as a path",
    'ok: commit ID exists as "tidy", and was merged into main',
    "drift: commit ID is on no branch any more, and was merged into main",
    "drift: commit ID is not in this clone",
  ]);
});

test("a ticket is looked up by a trusted command only", () => {
  const box = project();
  box.program(
    "ticket",
    `case $2 in
    ENG-1) echo 'Done' ;;
    ENG-2) echo '{"fields":{"status":{"name":"In Progress"}}}' ;;
    ENG-3) printf 'Fix the open redirect\\nStatus: Parked\\n' ;;
    *) echo 'token=abc123 was refused' >&2; exit 1 ;; esac`,
  );
  box.write(".cotenant.json", JSON.stringify({ tickets: [{ pattern: "ENG-\\d+", command: "ticket show" }] }));
  expect(check(box, "ENG-1")).toEqual(["unchecked: ENG-1: the config's look-up waits for `cotenant trust`"]);
  trustSettings(box.runtime(), scopeAt(box.runtime()).loaded.untrusted);
  expect(check(box, "ENG-1 is in progress", "ENG-2 is open", "ENG-3 is done", "ENG-4", "OPS-1")).toEqual([
    'drift: the note says ENG-1 is in progress; it is "Done"',
    'ok: ENG-2 is "In Progress"',
    'unchecked: ENG-3 is "Parked"; whether it is done could not be established',
    "unchecked: ENG-4: its look-up failed: token=*** was refused",
    "unchecked: OPS-1: the config's `tickets` has no look-up for it",
  ]);
});

test("a reference is data: it reaches no shell, and git takes it for no option", () => {
  const box = project().addRemote();
  box.write(
    "../home/.config/cotenant/config.json",
    JSON.stringify({ tickets: [{ pattern: "T-\\S+", command: "echo" }] }),
  );
  const words = ["--output=made", "--upload-pack=touch${IFS}made", "$(>made)", ":(glob)*", "\u001b[2Jx", "a;b"];
  const references = words.flatMap((word) => [word, `branch ${word}`, `commit ${word}`, `file ${word}`, `T-${word}`]);
  const results = check(box, ...references);
  expect(results).toHaveLength(references.length);
  expect(results.filter((line) => line.startsWith("ok") || line.includes("\u001b"))).toEqual([]);
  expect(box.sh("find .. -name 'made*'")).toBe("");
});

test("a note reads alike in every encoding, and one that is no text is refused", () => {
  const box = sandbox();
  const text = "# Notes\r\nPR #23 is open — café\r\n";
  const wide = Buffer.from(`\ufeff${text}`, "utf16le");
  for (const bytes of [text, `\ufeff${text}`, wide, Buffer.from(wide).swap16()]) {
    box.write("note", bytes);
    expect(readNote("note", box.path("note")).text).toBe(text);
  }
  fs.writeFileSync(box.path("note"), Buffer.from([1, 0, 2]));
  expect(() => readNote("note", box.path("note"))).toThrow("the note note is not text");
  expect(() => readNote("none", box.path("none"))).toThrow("the note none does not exist");
});

test("the command exits 1 on drift, 2 when something is unchecked, and 0 only when all is as said", () => {
  const box = project();
  box.write("NOTES.md", "# Hand-off\n\n- PR #23 is open\n- The parser is in `src/a.ts`; use `res.json` there.\n");
  expect(box.run("cotenant verify --file NOTES.md")).toMatchObject({
    status: 1,
    stdout:
      "drift  the note says PR #23 is open; it was merged, and 2 more have landed since (NOTES.md:3)\n" +
      "ok     src/a.ts exists (NOTES.md:4)\n",
  });
  const { status, stdout } = box.run("cotenant verify --json --file -", { input: "ENG-1 is done" });
  expect([status, JSON.parse(stdout)]).toMatchObject([2, { drift: 0, unchecked: 1, results: [{ line: 1 }] }]);
  expect(box.run("cotenant verify PR 26 src/a.ts").status).toBe(0);
  expect(box.run("cotenant verify PR #23")).toMatchObject({ status: 2, stderr: expect.stringContaining("Quote it") });
});

test("a renamed folder, a framework's route and a file outside a sparse checkout are known for what they are", () => {
  const box = sandbox({
    "lib/a.ts": "a\n",
    "lib/deep/b.ts": "b\n",
    "app/(shop)/[...all]/page.tsx": "p\n",
    "far/c.ts": "c\n",
  });
  box.sh("git mv lib core && git rm -qr app && git commit -qm Tidy && git sparse-checkout set core");

  expect(check(box, "lib/", "`app/(shop)/[...all]/page.tsx` exists", "far/c.ts")).toEqual([
    'drift: lib/ was renamed to core in ID ("Tidy")',
    'drift: the note says "app/(shop)/[...all]/page.tsx" exists; it was deleted in ID ("Tidy")',
    "ok: far/c.ts exists, outside this sparse checkout",
  ]);
});

test("a pull request that was merged into another branch is not confirmed as landed", () => {
  expect(check(project(), "#28:merged")[0]).toMatch(/^unchecked: .*was merged into part1/);
});
