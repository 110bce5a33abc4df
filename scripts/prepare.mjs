// npm's `prepare`: builds dist/ in a checkout, or in the temporary clone of an install from a git URL.
//
// For a git URL, npm runs a nested `npm install` in the clone to fetch the build's tools. Under `npm install -g` the
// nested command inherits -g. It then fetches nothing, and links the clone into the global folder instead. The outer
// install would unpack through that link, and delete the clone. This script makes up for both.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

const { npm_execpath: npmCli } = process.env;
const npm = (...args) => execFileSync(process.execPath, [npmCli, ...args], { encoding: "utf8" }).trim();

function fetchTools() {
  npm("ci", "--global=false", "--location=project", "--include=dev", "--ignore-scripts", "--no-audit");
}

function replaceGlobalLink() {
  const installed = path.join(npm("root", "--global"), "cotenant");
  if (!fs.existsSync(installed) || fs.realpathSync(installed) !== fs.realpathSync(".")) return;
  fs.unlinkSync(installed);
  fs.mkdirSync(installed);
}

const isTemporaryClone = process.cwd().split(path.sep).includes("_cacache");

if (!fs.existsSync("node_modules/esbuild")) fetchTools();
await import("./build.mjs");
// `prepare` runs twice in the clone, and the nested install still needs its link during the first run.
if (isTemporaryClone && !process.env._PACOTE_NO_PREPARE_) replaceGlobalLink();
