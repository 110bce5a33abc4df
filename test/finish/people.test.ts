// Handing over, the person's question, and what goes unsaid.
import { expect, onTestFinished, test } from "vitest";
import { Build } from "../../bench/build.mjs";
import { heardBy, tokensIn } from "../../bench/words.mjs";
import { pair, status, verdict } from "../guard/support.ts";
import { scene } from "../support/scene.ts";
import { owners } from "./support.ts";

test("give hands over the named files or everything, commits too, and the taker is told", () => {
  const { box, ana, ben } = pair();
  ana.commits("c.txt");
  ana.edits("a.txt");
  ana.writes("PLAN.md");

  ana.runs("cotenant give ben PLAN.md");
  expect(owners(box)).toEqual({ "a.txt": "ana", "PLAN.md": "ben" });
  expect(ben.hears()).toMatch(/"ana".*PLAN\.md/);
  ana.runs("cotenant give ben");

  expect(verdict(ben, "git reset -q --hard HEAD~1")).toBe("pass");
});

test("only one's own lines can be given", () => {
  const { box, ana, ben } = pair();
  ana.edits("a.txt", 2);
  ben.edits("a.txt", 15);
  const cy = box.start("cy");

  ana.runs("cotenant give --anyone a.txt");

  expect(verdict(cy, "git checkout -- a.txt")).toBe("deny discard-peer-work");
  ben.runs("cotenant give --anyone");
  expect(verdict(cy, "git checkout -- a.txt")).toBe("pass");
});

test("a waiting session stops a switch only while it owns something, and hears of it at its next prompt", () => {
  const { box, ana, ben } = pair();
  ben.edits("b.txt");
  ben.fire("Stop");
  expect(
    status(box)
      .sessions.map(({ name, activity }) => `${name} ${activity}`)
      .sort(),
  ).toEqual(["ana working", "ben waiting"]);
  expect(ana.asks("git switch -c fix").decision).toBe("deny");

  ben.runs("git commit -qam Mine");
  ben.fire("Stop");
  ana.runs("git switch -qc fix");

  expect(ben.prompt().text).toContain('HEAD was switched from main to fix by session "ana"');
});

test("`tell` is advised only for an owner who is at work", () => {
  const { ana, ben } = pair();
  ben.writes("new.txt");
  expect(ana.asks("git clean -f").text).toContain("cotenant tell");

  ben.fire("Stop");

  expect(ana.asks("git clean -f").text).not.toContain("cotenant tell");
  expect(ana.runs("cotenant tell ben Hello").stdout).toContain("next prompt");
});

test("taking over from a session that has ended needs no question", () => {
  const { box, ana, ben } = pair();
  ben.edits("b.txt");
  expect(ana.asks("cotenant adopt ben").decision).toBeDefined();

  ben.end();
  ana.runs("cotenant adopt ben");

  expect(owners(box)).toEqual({ "b.txt": "ana" });
});

function besidePerson() {
  const box = scene();
  box.edit("a.txt", 18, "a paragraph of mine");
  const ana = box.start("ana");
  ana.edits("a.txt", 2);
  return { box, ana };
}

test("the question shows the person's own lines, and says that Yes can be undone", () => {
  const { text } = besidePerson().ana.asks("git reset --hard");

  expect(text).toContain('may "ana" run `git reset --hard`?');
  expect(text).toMatch(/a\.txt \(\+1 -1\)\n(.*\n)*? +\+ a paragraph of mine\n/);
  expect(text).not.toContain("by ana");
  expect(text).toContain("Yes can be undone");
});

test("No is told to the agent with the safe way, is logged, and holds against an override or another spelling", () => {
  const { box, ana } = besidePerson();
  const { advice } = ana.propose("git reset --hard");

  expect(ana.prompt().text).toContain(
    `did not let \`git reset --hard\` run. Do not reach the same end in another way.\nInstead: \`${advice}\``,
  );
  expect(box.sh("cotenant log")).toContain("the person said no to git reset --hard");
  for (const line of ["COTENANT_OVERRIDE=1 git reset --hard", "rm a.txt"])
    expect(ana.propose(line)).toMatchObject({
      decision: "ask",
      text: expect.stringContaining("said no to this before"),
    });
});

test("Yes is logged, and can be undone", () => {
  const { box, ana } = besidePerson();

  ana.propose("git reset --hard").finish();

  expect(box.sh("cotenant log")).toContain("the person said yes to git reset --hard");
  box.sh("cotenant restore --yes");
  expect(box.read("a.txt")).toContain("a paragraph of mine");
});

test("a session takes the name that its client gives it", () => {
  const box = scene();
  const agent = box.start("unused", box.repo, { COTENANT_NAME: undefined });

  agent.fire("UserPromptSubmit", { prompt: "Go on.", session_title: "Review the cart" });

  expect(status(box).sessions.map(({ name }) => name)).toEqual([expect.stringMatching(/^review.the.cart$/i)]);
});

test("`one-writer` is said only of a peer that the briefing did not name", () => {
  const { ana, ben } = pair();
  ben.edits("b.txt");
  expect(ana.edits("a.txt").rules).toEqual(["one-writer"]);

  const later = pair();
  later.ana.edits("a.txt");
  expect(later.ben.edits("b.txt").text).toBe("");
});

test("in a hundred calls three agents hear under 700 tokens, and a lone one under 150", () => {
  const build = new Build();
  onTestFinished(() => build.remove());

  expect(tokensIn(heardBy(build, ["ana"]))).toBeLessThan(150);
  expect(tokensIn(heardBy(build, ["ben", "cy", "dee"]))).toBeLessThan(700);
}, 300_000);
