import fs from "node:fs";
import { expect, test } from "vitest";
import { sandbox } from "../support/sandbox.ts";
import { bundled, start } from "./cast.ts";

// Each racer sits down 150 times. It leaves by marking itself as gone, so that all the others race to evict it.
const RACER = `import fs from "node:fs";
  import { Seat } from "./system/state/seat.ts";
  import { State } from "./system/state/state.ts";
  const seat = new Seat(new State("state"), "seat", () => true);
  for (let turn = 0; turn < 150; ) {
    const token = process.pid + "-" + turn;
    const seen = seat.occupant();
    if (seen && fs.existsSync("gone/" + seen.token)) seat.vacate(seen.token);
    if (!seat.take(token, {})) continue;
    fs.mkdirSync("inside");
    if (seat.occupant().token !== token) throw new Error("evicted while sitting");
    fs.rmdirSync("inside");
    fs.writeFileSync("gone/" + token, "");
    turn++;
  }`;

test("processes that race to evict and to sit down are never in the seat together", async () => {
  const box = sandbox();
  fs.mkdirSync(box.path("gone"));
  const program = bundled(box, RACER);
  const results = await Promise.all([1, 2, 3, 4].map(() => start(box, [process.execPath, program]).done));
  expect(results.map(({ stderr }) => stderr)).toEqual(["", "", "", ""]);
  expect(fs.readdirSync(box.path("gone"))).toHaveLength(600);
  expect(fs.readdirSync(box.path("state"))).toEqual(["seat"]);
});
