import { expect, test } from "vitest";
import { indexNames } from "../../src/system/platform/index-names.ts";
import { sandbox } from "../support/sandbox.ts";

const LONG = `${"Deep/".repeat(40)}File.txt`;

test.each([2, 3, 4])("an index of version %i gives git's spelling and mode of each name", (version) => {
  const box = sandbox({ "Docs/Café.md": "", [LONG]: "", "run.sh": "" });
  box.write("Later.txt", "");
  // An `add -N` entry has the longer form that came with version 3.
  box.sh(
    `git add ${version > 2 ? "-N" : ""} Later.txt && git update-index --index-version ${version} --chmod=+x run.sh`,
  );
  const index = indexNames(box.path(".git/index"), 20);
  const asked = ["docs", "DOCS/cafe\u0301.MD", LONG.toLowerCase(), "later.TXT", "doc"];
  expect(asked.map(index.spellingOf)).toEqual(["Docs", "Docs/Café.md", LONG, "Later.txt", undefined]);
  expect(["run.sh", "Later.txt"].map(index.modeOf)).toEqual(["100755", "100644"]);
});
