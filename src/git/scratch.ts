import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import type { Git } from "./run.ts";

/** Lends a git that reads the repository's objects but writes new ones to a temporary folder, which it may use too. */
export function withScratchObjects<T>(git: Git, commonDir: string, use: (git: Git, folder: string) => T): T {
  const folder = fs.mkdtempSync(path.join(git.runtime.env.TMPDIR ?? tmpdir(), "cotenant-"));
  try {
    const objects = path.join(folder, "objects");
    fs.mkdirSync(path.join(objects, "info"), { recursive: true });
    // A file, since the variable for alternates cannot hold every path.
    fs.writeFileSync(path.join(objects, "info/alternates"), `${path.join(commonDir, "objects")}\n`);
    return use(git.with({ GIT_OBJECT_DIRECTORY: objects }), folder);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
