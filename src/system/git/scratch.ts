import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { canonical } from "../paths.ts";
import type { Env, Runtime } from "../runtime.ts";
import type { Git } from "./run.ts";

/** For `commit-tree` on scratch objects, which must work where the user has set no identity. */
export const SCRATCH_AUTHOR: Env = {
  GIT_AUTHOR_NAME: "cotenant",
  GIT_AUTHOR_EMAIL: "cotenant@localhost",
  GIT_COMMITTER_NAME: "cotenant",
  GIT_COMMITTER_EMAIL: "cotenant@localhost",
};

/** Canonical. */
export const makeScratchFolder = ({ env }: Runtime, prefix = "cotenant-"): string =>
  fs.mkdtempSync(path.join(canonical(env.TMPDIR || tmpdir()), prefix));

/** Runs `use` with an empty temporary folder, and removes the folder afterwards. */
export function withScratchFolder<T>(runtime: Runtime, use: (folder: string) => T): T {
  const folder = makeScratchFolder(runtime);
  try {
    return use(folder);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

/** Runs `use` with a git that reads the repository's objects but writes new ones to a temporary folder. */
export function withScratchObjects<T>(git: Git, commonDir: string, use: (git: Git, folder: string) => T): T {
  return withScratchFolder(git.runtime, (folder) => {
    const objects = path.join(folder, "objects");
    fs.mkdirSync(path.join(objects, "info"), { recursive: true });
    // A file, since the variable for alternates cannot hold every path.
    fs.writeFileSync(path.join(objects, "info/alternates"), `${path.join(commonDir, "objects")}\n`);
    return use(git.with({ GIT_OBJECT_DIRECTORY: objects }), folder);
  });
}
