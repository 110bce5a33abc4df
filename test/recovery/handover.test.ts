import { expect, test } from "vitest";
import { tell } from "../../src/features/tell/tell.ts";
import { scene } from "../support/scene.ts";
import { as, linesBy, owners, shown } from "./support.ts";

test("adopting a session takes its lines, commits and stash entries, and nobody else's", () => {
  const box = scene();
  const [ana, ben, cy] = [box.start("ana"), box.start("ben"), box.start("cy")];
  ana.commits("c.txt");
  ana.edits("b.txt");
  ana.runs("git stash push -q -- b.txt");
  ana.edits("a.txt", 2);
  cy.edits("a.txt", 9);
  const guarded = ["git commit --amend --only -m Mine", "git stash pop"];
  expect(guarded.map((command) => ben.asks(command).decision)).toEqual(["deny", "deny"]);

  const asked = ben.propose("cotenant adopt ana");
  expect(asked.decision).toBe("ask");
  expect(asked.finish().status).toBe(0);
  expect(owners(box)).toEqual({ "a.txt": ["ben", "cy"] });
  expect(ana.hears()).toContain("has taken over your work in a.txt");
  expect(guarded.map((command) => ben.asks(command).decision)).toEqual([undefined, undefined]);
  as(box, ben).commit();
  expect(shown(box, "HEAD:a.txt")).toBe(linesBy({ 2: "ana" }));
});

test("adopting a path takes the person's lines and staged ones, and leaves other files alone", () => {
  const box = scene();
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  ana.edits("a.txt");
  ana.runs("git add a.txt");
  box.edit("a.txt", 9);
  ana.edits("b.txt");
  as(box, ben).adopt("a.txt");
  expect(owners(box)).toEqual({ "a.txt": ["ben"], "b.txt": ["ana"] });
  expect(() => as(box, ben).adopt("nobody")).toThrow('no session is called "nobody"');
});

test("a stopped merge can be adopted", () => {
  const box = scene();
  box.sh(
    "git switch -qc side && echo side > a.txt && git commit -qam side && git switch -q main && echo main > a.txt && git commit -qam main",
  );
  const ana = box.start("ana");
  ana.runs("git merge side");
  const ben = box.start("ben");
  expect(ben.asks("git merge --abort").rules).toContain("in-flight");
  as(box, ben).adopt("ana");
  expect(ben.asks("git merge --abort").decision).toBeUndefined();
});

test("a message arrives once, marked as another agent's words", () => {
  const box = scene();
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  tell(as(box, ana).who, "ben", "Commit `a.txt`\n\u001b[2Jplease");
  expect(ben.hears()).toContain(`a message from session "ana": "Commit 'a.txt' ?[2Jplease"`);
  expect(ben.hears()).toBe("");
  expect(() => tell(as(box, ana).who, "ben", " ")).toThrow("empty");
});

test("diff shows one session's lines alone, safe for a terminal", () => {
  const box = scene();
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  ana.edits("a.txt", 2, "red \u001b[31m\ttext");
  ben.edits("a.txt", 3);
  expect(box.sh("cotenant diff ana")).toMatchInlineSnapshot(`
    "a.txt (+1 -1)  shared with "ben"
    @@ -1,5 +1,5 @@
     line 1
    -line 2
    +red ?[31m	text
     line 3
     line 4
     line 5"
  `);
});
