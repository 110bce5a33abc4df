import fc from "fast-check";
import { expect, test } from "vitest";
import { compareWith } from "../../src/ownership/lines/compare.ts";
import { afterCommit, onlyWorkOf, withoutWorkOf } from "../../src/ownership/lines/split.ts";
import { startWeave, weaveIn } from "../../src/ownership/lines/weave.ts";
import { Refusal } from "../../src/system/errors.ts";
import { scene } from "../support/scene.ts";
import { Model, step } from "./model.ts";
import { as, shown } from "./support.ts";

test("commit and undo of any one leave every other's lines intact, and every overwritten version restores", () => {
  const story = (steps) => {
    const model = new Model();
    const box = scene({ "code.txt": model.text() });
    const agents = ["ana", "ben", "cy"].map((name) => box.start(name));
    const overwritten = new Set();
    const ending = [0, 1, 2].map((actor) => ({ actor, kind: (steps.length + actor) % 2 ? "commit" : "undo" }));
    for (const [index, next] of [...steps, ...ending].entries()) {
      const [agent, before, head] = [agents[next.actor], model.text(), model.committed()];
      if (next.kind === "undo" && !agent) continue;
      if (next.kind === "commit" || next.kind === "undo") model.settle(next.actor, next.kind);
      else model.change(next, `step${index}`);

      if (next.kind === "undo") as(box).undo(agent);
      else if (next.kind === "commit" && model.committed() === head)
        expect(() => as(box, agent).commit()).toThrow(Refusal);
      else if (next.kind === "commit") as(box, agent).commit();
      else if (agent) agent.runs({ file: "code.txt", from: before, to: model.text() });
      else box.write("code.txt", model.text());

      expect(box.read("code.txt")).toBe(model.text());
      expect(shown(box, "HEAD:code.txt")).toBe(model.committed());
      if (model.text() !== before && (agent || next.kind === "undo")) overwritten.add(before);
    }
    expect(shown(box, ":code.txt")).toBe(model.committed());
    for (const { id } of as(box).snapshots("code.txt")) {
      as(box).restore({ paths: ["code.txt"], from: id });
      overwritten.delete(box.read("code.txt"));
    }
    expect([...overwritten]).toEqual([]);
  };
  fc.assert(fc.property(fc.array(step, { minLength: 6, maxLength: 16, size: "max" }), story), {
    numRuns: 12,
    endOnFailure: true,
  });
});

test("the line model alone agrees over many longer stories", () => {
  const contents = { hold: (bytes) => bytes.toString() };
  const linesIn = (text) => ["\0mode 100644", ...(text.match(/.*\n/g) ?? [])];
  const story = (steps) => {
    const model = new Model();
    let weave = compareWith(startWeave(linesIn(model.text())), linesIn(model.text()));
    for (const [at, next] of steps.entries()) {
      const isChosen = ({ by }) => by[0] === `${next.actor}`;
      if (next.kind === "commit" || next.kind === "undo") {
        model.settle(next.actor, next.kind);
        const split = (next.kind === "commit" ? onlyWorkOf : withoutWorkOf)(contents, weave, isChosen);
        expect(split.tangles ?? split.version.blob).toBe(next.kind === "commit" ? model.committed() : model.text());
        weave = next.kind === "commit" ? afterCommit(weave, split.weave) : split.weave;
      } else {
        model.change(next, `step${at}`);
        weave = weaveIn(weave, linesIn(model.text()), { by: [`${next.actor}`], at: at + 1 });
      }
    }
  };
  fc.assert(fc.property(fc.array(step, { maxLength: 40, size: "max" }), story), { numRuns: 2000 });
});
