// pi needs Node 22. Where the tests run on an older one, it comes from conda-forge into an ignored folder.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

const [major, minor] = process.versions.node.split(".").map(Number);
const folder = path.join(import.meta.dirname, "node22");

export const NODE_22 = major > 22 || (major === 22 && minor >= 19) ? process.execPath : path.join(folder, "bin/node");

/** False if there is none, and no micromamba to fetch it. */
export function provideNode22() {
  if (fs.existsSync(NODE_22)) return true;
  const args = ["create", "-qy", "-p", folder, "-c", "conda-forge", "nodejs=22"];
  const { error, status } = spawnSync("micromamba", args, { stdio: "inherit" });
  if (error?.code === "ENOENT") return false;
  if (status !== 0) throw new Error("micromamba could not fetch Node 22, which pi needs");
  return true;
}
