import fs from "node:fs";
import path from "node:path";
import type { Git } from "./run.ts";
import { withScratchObjects } from "./scratch.ts";

/** Whether git can merge two changes to one content. It cannot for a binary file. */
export function mergesCleanly(git: Git, commonDir: string, ours: Buffer, base: Buffer, theirs: Buffer): boolean {
  return withScratchObjects(git, commonDir, (scratch, folder) => {
    const files = [ours, base, theirs].map((bytes, index) => {
      const file = path.join(folder, String(index));
      fs.writeFileSync(file, bytes);
      return file;
    });
    return scratch.run(["merge-file", "-q", "--", ...files]).status === 0;
  });
}
