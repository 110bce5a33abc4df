// A file that three sessions and the person edit at random, with who added and removed each line.
import fc from "fast-check";

const PERSON = 3;

const block = (name) => [`${name} {\n`, `  body of ${name}\n`, "}\n", "\n"];

export const step = fc.record({
  actor: fc.integer({ min: 0, max: PERSON }),
  kind: fc.constantFrom("insert", "insert", "edit", "edit", "delete", "commit", "undo"),
  place: fc.nat(),
});

/** Whole blocks come and go, and their bodies are edited. A piece is a run of lines with one fate. */
export class Model {
  blocks = ["one", "two", "three", "four"].map((name) => ({ name, bodies: [{ text: block(name)[1] }] }));

  text(isShown = (piece) => piece.removedBy === undefined) {
    const linesOf = ({ name, bodies }) =>
      block(name).toSpliced(1, 1, ...bodies.filter(isShown).map(({ text }) => text));
    return this.blocks.filter(isShown).flatMap(linesOf).join("");
  }

  committed() {
    return this.text(({ addedBy }) => addedBy === undefined);
  }

  /** Nobody rewrites another's uncommitted line, so everything can be told apart. */
  change({ actor, kind, place }, name) {
    const isFree = (piece) => [piece.addedBy, piece.removedBy].every((by) => by === undefined || by === actor);
    const free = this.blocks.filter((each) => each.removedBy === undefined && [each, ...each.bodies].every(isFree));
    const target = free[place % free.length];
    if (kind === "insert" || !target) {
      // Where a new block stands among deleted ones cannot be seen, so it goes next to none.
      const places = [...this.blocks.keys(), this.blocks.length].filter((at) =>
        [at - 1, at].every((i) => this.blocks[i]?.removedBy === undefined),
      );
      if (places.length > 0)
        this.blocks.splice(places[place % places.length], 0, {
          name,
          addedBy: actor,
          bodies: [{ text: block(name)[1] }],
        });
    } else if (kind === "delete") target.removedBy = actor;
    else {
      for (const body of target.bodies) body.removedBy = actor;
      target.bodies.push({ text: `  edit ${name}\n`, addedBy: actor });
    }
  }

  /** A commit makes the actor's removals final and its additions nobody's. An undo does the reverse. */
  settle(actor, kind) {
    const [final, forgotten] = kind === "commit" ? ["removedBy", "addedBy"] : ["addedBy", "removedBy"];
    const settled = (pieces) =>
      pieces
        .filter((piece) => piece[final] !== actor)
        .map((piece) => (piece[forgotten] === actor ? { ...piece, [forgotten]: undefined } : piece));
    this.blocks = settled(this.blocks).map((each) => ({ ...each, bodies: settled(each.bodies) }));
  }
}
