import fs from "node:fs";
import { expect, test } from "vitest";
import { clientNamed } from "../../src/clients/catalog.ts";
import { sandbox } from "../support/sandbox.ts";

const MANIFEST = clientNamed("claude-code").serverFile;

test("the resident hook is the default for the user, a choice by hand stands, and uninstall leaves nothing", () => {
  const box = sandbox({});
  const isResidentAfter = (flags) => {
    box.sh(`cotenant install claude-code --yes ${flags}`);
    return box.exists(`../home/.claude/${MANIFEST}`);
  };
  expect(["", "--hook spawned", "", "--hook resident"].map(isResidentAfter)).toEqual([true, false, false, true]);
  box.sh("cotenant uninstall --yes");
  expect(fs.readdirSync(box.home)).toEqual([".gitconfig"]);

  expect(isResidentAfter("--project")).toBe(false);
  expect(box.exists(`.claude/${MANIFEST}`)).toBe(false);
  expect(box.run("cotenant install claude-code --project --hook resident --yes").status).toBe(2);
});
