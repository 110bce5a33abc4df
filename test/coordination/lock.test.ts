import fs from "node:fs";
import { expect, test } from "vitest";
import { sandbox } from "../support/sandbox.ts";
import { bundled, start } from "./cast.ts";

// Each racer takes the lock 150 times. It leaves by marking itself as gone, so that all the others race to evict it.
const RACER = `import fs from "node:fs";
  import { Lock } from "./system/state/lock.ts";
  import { State } from "./system/state/state.ts";
  const lock = new Lock(new State("state"), "lock", () => true);
  for (let turn = 0; turn < 150; ) {
    const token = process.pid + "-" + turn;
    const seen = lock.holder();
    if (seen && fs.existsSync("gone/" + seen.token)) lock.release(seen.token);
    if (!lock.take(token, {})) continue;
    fs.mkdirSync("inside");
    if (lock.holder().token !== token) throw new Error("evicted while holding it");
    fs.rmdirSync("inside");
    fs.writeFileSync("gone/" + token, "");
    turn++;
  }`;

test("processes that race to evict and to take a lock never hold it together", async () => {
  const box = sandbox();
  fs.mkdirSync(box.path("gone"));
  const program = bundled(box, RACER);
  const results = await Promise.all([1, 2, 3, 4].map(() => start(box, [process.execPath, program]).done));
  expect(results.map(({ stderr }) => stderr)).toEqual(["", "", "", ""]);
  expect(fs.readdirSync(box.path("gone"))).toHaveLength(600);
  expect(fs.readdirSync(box.path("state"))).toEqual(["lock"]);
});
