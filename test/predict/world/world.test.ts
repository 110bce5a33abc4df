import { expect, test } from "vitest";
import { World } from "../../../src/predict/world/world.ts";
import { Statuses } from "../../../src/system/git/statuses.ts";
import { expectEffects, predicted, processesOf, project } from "../git/support.ts";

function worldOf(box) {
  const world = new World(box.runtime(), new Statuses(box.runtime()));
  world.log.begin({});
  return world;
}

test("later steps see moves, copies and links, and the disk stays as it was", () => {
  const box = project();
  const world = worldOf(box);
  world.move(box.path("src"), box.path("lib"), true);
  world.replace(box.path("lib/d"), true, { bytes: Buffer.from("made") });
  world.copy(box.path("lib"), box.path("twin"), true);
  world.remove(box.path("lib/c"), true);
  world.makeLink(box.path("link"), "twin", true);

  expect(world.kindOf(box.path("src"))).toBeUndefined();
  expect(world.list(box.path("lib"))).toEqual(["d"]);
  expect(world.list(box.path("link"))).toEqual(["c", "d"]);
  expect(world.resolve(box.path("link/c"))).toBe(box.path("twin/c"));
  expect(world.read(box.path("link/c")).toString()).toBe(box.read("src/c"));
  expect(box.sh("git status --porcelain")).toBe("");
});

test("a folder takes along the work and the trees in it, but not what a build makes again", () => {
  const box = project();
  box.write("src/deep/.env", Buffer.alloc(2 ** 20 + 1));
  box.sh(`set -e; echo x >> src/c; git add src/c; echo x > src/.env; mkdir dist; echo x > dist/.env
    git init -q src/inner; echo x > src/inner/n; git worktree add -q dist/tree other; echo x >> dist/tree/a`);
  expectEffects(box, {
    "rm -rf src":
      "discard src/.env; discard src/c; discard src/deep/.env; discard src/inner/n; remove-tree remove src/inner",
    "rm -rf dist": "discard dist/tree/a; remove-tree remove dist/tree",
    "mv src/inner moved && git -C moved clean -f":
      "discard src/inner/n; hide move src/inner/n; remove-tree move src/inner",
    "git clean -fdx": "discard src/.env; discard src/deep/.env",
    "git clean -ffdx dist": "discard dist/tree/a; remove-tree remove dist/tree",
    "rm .git/refs/heads/clash": "drop-commits clash; move-ref delete refs/heads/clash",
    "rm .git/index": "discard src/c[staged]",
    "rm -rf .git":
      "discard src/c[staged]; drop-commits clash first; drop-commits other second first; drop-commits second first; remove-tree remove .; remove-tree remove dist/tree",
    "rm dist/tree/.git && git -C dist/tree restore --staged :/":
      "hide unstage src/c[staged]; remove-tree remove dist/tree",
  });
  const writes = predicted(box, "rm -rf src; echo > .git/description").effects.filter(({ kind }) => kind === "write");
  expect(writes.map(({ folder, tree }) => [folder, tree?.root])).toEqual([
    [true, box.repo],
    [undefined, undefined],
  ]);
});

test("changing single files starts no process", () => {
  expect(processesOf(project(), "echo x >> a; echo x > b; mv src/c d; cp a b; rm a")).toEqual([]);
});
