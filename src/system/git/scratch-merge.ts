// Lets git merge three sets of files in a throwaway repository that borrows the user's objects. No object or ref is
// added to the user's, and none of its merge drivers runs.

import fs from "node:fs";
import path from "node:path";
import { readTextIfAny } from "../paths.ts";
import type { Runtime } from "../runtime.ts";
import { type ChangedPath, changesBetween } from "./compare.ts";
import type { Entry } from "./dirty-paths.ts";
import { readObjects } from "./objects.ts";
import { quotePath } from "./quoting.ts";
import { Git, nulFields } from "./run.ts";
import { withScratchFolder } from "./scratch.ts";
import { objectFormat } from "./trees.ts";

/** With no content, the file is deleted. */
export interface ScratchFile {
  readonly file: string;
  readonly content: Entry | Buffer | undefined;
}

export interface ScratchMerge {
  /** The base is this commit with the changes in `base`. The two sides are changes to the base. */
  readonly commit: string | undefined;
  readonly base: readonly ScratchFile[];
  readonly ours: readonly ScratchFile[];
  readonly theirs: readonly ScratchFile[];
}

export interface MergeResult {
  readonly conflicts: string[];
  /** From our side to the result, with the bytes of files that both sides changed. */
  readonly changes: (ChangedPath & { readonly bytes?: Buffer })[];
}

interface ObjectSource {
  readonly runtime: Runtime;
  readonly home: string;
  /** More object folders. */
  readonly borrowed: Iterable<string>;
}

/** Undefined where git cannot tell, as when a partial clone lacks a blob. */
export function mergeInScratch(source: ObjectSource, merge: ScratchMerge): MergeResult | undefined {
  return withScratchFolder(source.runtime, (folder) => {
    const git = scratchRepository(folder, source);
    if (git.run(["fast-import", "--quiet"], { input: importStream(merge) }).status !== 0) return undefined;
    const { stdout } = git.run(["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", "ours", "theirs"]);
    const [tree, ...conflicts] = nulFields(stdout);
    if (!tree) return undefined;
    const changes = changesBetween(git, "ours", tree);
    const ours = new Set(merge.ours.map(({ file }) => file));
    const blobs = readObjects(
      git,
      changes.flatMap(({ file, after }) => (after && ours.has(file) ? [after.blob] : [])),
    );
    return { conflicts, changes: changes.map((change) => ({ ...change, bytes: blobs.get(change.after?.blob ?? "") })) };
  });
}

function scratchRepository(folder: string, { runtime, home, borrowed }: ObjectSource): Git {
  const write = (name: string, text: string): void => fs.writeFileSync(path.join(folder, name), text);
  for (const name of ["objects/info", "refs"]) fs.mkdirSync(path.join(folder, name), { recursive: true });
  write("HEAD", "ref: refs/heads/ours\n");
  write(
    "config",
    `[core]\nrepositoryformatversion = 1\nbare = true\n[extensions]\nobjectformat = ${objectFormat(home)}\n`,
  );
  write(
    "objects/info/alternates",
    [path.join(home, "objects"), ...borrowed].filter((each) => fs.existsSync(each)).join("\n"),
  );
  const shallow = readTextIfAny(path.join(home, "shallow"));
  if (shallow) write("shallow", shallow);
  return new Git(runtime, folder, {
    GIT_DIR: folder,
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_CONFIG_GLOBAL: path.join(folder, "none"),
    GIT_CONFIG_COUNT: "0",
  });
}

function importStream({ commit, base, ours, theirs }: ScratchMerge): Buffer {
  const change = ({ file, content }: ScratchFile): (string | Buffer)[] => {
    if (!content) return [`D ${quotePath(file)}\n`];
    if (!Buffer.isBuffer(content)) return [`M ${content.mode} ${content.blob} ${quotePath(file)}\n`];
    return [`M 100644 inline ${quotePath(file)}\ndata ${content.length}\n`, content, "\n"];
  };
  const branch = (name: string, from: string | undefined, files: readonly ScratchFile[]): (string | Buffer)[] => [
    `commit refs/heads/${name}\ncommitter cotenant <> 4000000000 +0000\ndata ${name.length}\n${name}\n`,
    from ? `from ${from}\n` : "",
    ...[...files.filter(({ content }) => !content), ...files.filter(({ content }) => content)].flatMap(change),
    "\n",
  ];
  const parts = [
    branch("base", commit, base),
    branch("ours", "refs/heads/base", ours),
    branch("theirs", "refs/heads/base", theirs),
  ];
  return Buffer.concat(parts.flat().map((part) => Buffer.from(part)));
}
