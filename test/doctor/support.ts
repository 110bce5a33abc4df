import fs from "node:fs";
import path from "node:path";
import { examine, examineAndFix } from "../../src/features/doctor/doctor.ts";
import { PROJECT } from "../support/sandbox.ts";

const SOURCE = { node: process.execPath, packageRoot: PROJECT, platform: process.platform };

export const SETTINGS = "../home/.claude/settings.json";
export const DATA = "../home/.local/share/cotenant";

/** One line for each check: "STATUS ID: MESSAGE -> FIX". */
export function doctor(box, { fix = false, cwd = box.repo, env = {} } = {}) {
  const checks = (fix ? examineAndFix : examine)(box.runtime(cwd, env), SOURCE);
  return checks.map(({ status, id, message, fix }) => `${status} ${id}: ${message} -> ${fix ?? ""}`).join("\n");
}

export function editJson(box, file, change) {
  const value = JSON.parse(box.read(file));
  change(value);
  box.write(file, JSON.stringify(value));
}

export const replaceIn = (box, file, from, to) => box.write(file, box.read(file).replaceAll(from, to));

/** Gives a function that puts the folder back as it is now. */
export function remember(box, folder) {
  const copy = path.join(fs.mkdtempSync(path.join(box.base, "copy-")), "folder");
  box.sh(`cp -pR '${box.path(folder)}' '${copy}'`, { cwd: box.base });
  return () => box.sh(`rm -rf '${box.path(folder)}' && cp -pR '${copy}' '${box.path(folder)}'`, { cwd: box.base });
}
