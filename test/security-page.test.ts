import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { PROJECT } from "./support/sandbox.ts";

const read = (file) => fs.readFileSync(path.join(PROJECT, file), "utf8");

test("every test that SECURITY.md names is there", () => {
  const named = [...read("SECURITY.md").matchAll(/`(\w+\/[\w-]+)`: ((?:"[^"]+",? ?)+)/g)].flatMap(([, file, titles]) =>
    titles.match(/"[^"]+"/g).map((title) => [file, title.replace(/["…]/g, "")]),
  );
  expect(named.length).toBeGreaterThan(15);
  expect(named.filter(([file, title]) => !read(`test/${file}.test.ts`).includes(title))).toEqual([]);
});
