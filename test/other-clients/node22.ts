// pi needs Node 22. Where the tests run on an older one, it comes from conda-forge into an ignored folder.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

const [major, minor] = process.versions.node.split(".").map(Number);
const folder = path.join(import.meta.dirname, "node22");

export const NODE_22 = major > 22 || (major === 22 && minor >= 19) ? process.execPath : path.join(folder, "bin/node");

export default function fetchNode22() {
  if (fs.existsSync(NODE_22)) return;
  spawnSync("micromamba", ["create", "-qy", "-p", folder, "-c", "conda-forge", "nodejs=22"], { stdio: "inherit" });
  if (!fs.existsSync(NODE_22))
    throw new Error(
      "pi needs Node 22.19 or later. Run these tests on it, or install micromamba so that they fetch it.",
    );
}
