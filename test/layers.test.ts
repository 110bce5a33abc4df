// The table of layers in docs/architecture.md is the rule, and this test holds the source to it.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { PROJECT } from "./support/sandbox.ts";

const read = (file) => fs.readFileSync(path.join(PROJECT, file), "utf8");

const section = read("docs/architecture.md").split("## Layers")[1].split("\n## ")[0];
const LAYERS = [...section.matchAll(/^\| (`.*?`) \|/gm)].map(([, names]) => names.match(/[\w.]+/g));
const depthOf = (file) => LAYERS.findIndex((names) => names.includes(file.split("/")[0]));

const FILES = fs
  .readdirSync(path.join(PROJECT, "src"), { recursive: true })
  .filter((name) => name.endsWith(".ts"))
  .map((name) => name.split(path.sep).join("/"));

const importsOf = (file) =>
  [...read(`src/${file}`).matchAll(/(?:from |import\()"(\.[^"]+\.ts)"/g)].map(([, target]) =>
    path.posix.join(path.posix.dirname(file), target),
  );

test("the table names every folder of the source, and no other", () => {
  expect(LAYERS.flat().sort()).toEqual(fs.readdirSync(path.join(PROJECT, "src")).sort());
});

test("imports point down the table", () => {
  const upward = FILES.flatMap((file) =>
    importsOf(file)
      .filter((target) => depthOf(target) < depthOf(file))
      .map((target) => `${file} imports ${target}`),
  );
  expect(upward).toEqual([]);
});

test("no file imports itself by way of others, not even for a type", () => {
  const [done, cycles] = [new Set(), []];
  const visit = (file, trail) => {
    if (trail.includes(file)) cycles.push([...trail.slice(trail.indexOf(file)), file].join(" > "));
    else if (!done.has(file)) {
      for (const target of importsOf(file)) visit(target, [...trail, file]);
      done.add(file);
    }
  };
  for (const file of FILES) visit(file, []);
  expect(cycles).toEqual([]);
});

test("only the command line prints, since a hook's standard output is its reply", () => {
  const printing = FILES.filter((file) => /process\.stdout\.write/.test(read(`src/${file}`)));
  expect(printing.filter((file) => !/^(cli|mcp)\//.test(file))).toEqual([]);
});

test("only one folder asks which system this is", () => {
  const asking = fs
    .readdirSync("src", { recursive: true })
    .filter(
      (name) => name.endsWith(".ts") && fs.readFileSync(path.join("src", name), "utf8").includes("process.platform"),
    );
  expect(asking).not.toEqual([]);
  expect(asking.filter((name) => !name.startsWith(path.join("system", "platform")))).toEqual([]);
});
