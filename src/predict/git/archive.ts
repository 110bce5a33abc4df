// What `git archive` packs.

import type { Options } from "../shell/options.ts";
import { wordOf } from "../shell/words.ts";
import { contentOf, isLink, isSubmodule } from "../world/version.ts";
import type { Invocation } from "./invocation.ts";
import { pathspecOf } from "./pathspec.ts";
import { filesNamed } from "./revisions.ts";

export const ARCHIVING = "o,output= format= prefix= v,verbose worktree-attributes";

/** The text that stands for the archive. Files marked `export-ignore` count too. */
export function archiveOf(git: Invocation, args: Options): string | undefined {
  const [revision, ...paths] = args.operands;
  if (!revision || !git.ownCheckout || args.unrecognized || git.words.some((word) => !word.known)) return undefined;
  const files = filesNamed(git, revision.text);
  if (!files) return undefined;
  // Run in a folder, it packs that folder alone.
  const start = git.prefix ? git.prefix.length + 1 : 0;
  const members = pathspecOf(git, paths.length > 0 ? paths : [wordOf(".")])
    .selectIn(files)
    .filter((file) => !isSubmodule(files.get(file)) && !isLink(files.get(file)))
    .map((file) => ({
      name: (args.value("prefix")?.text ?? "") + file.slice(start),
      content: contentOf(files.get(file)),
    }));
  return git.world.archives.pack(members);
}
