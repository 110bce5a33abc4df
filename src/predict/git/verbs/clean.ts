import path from "node:path";
import { unique } from "../../../system/collections.ts";
import { isUnder } from "../../../system/paths.ts";
import { wordOf } from "../../shell/words.ts";
import { ABSENT } from "../../world/version.ts";
import { discardMaybeLeft, removeFolder, writeFiles } from "../files.ts";
import { type IgnoreTest, ignoreTest, patternTest } from "../ignore.ts";
import { pathspecOf } from "../pathspec.ts";
import type { GitRun, Verb } from "../run.ts";

export const clean: Verb = {
  options: "f,force q,quiet n,dry-run i,interactive d e,exclude= x X",
  reach: ["untracked"],
  readOnly: (args) => args.has("dry-run"),
  query: { options: "n,dry-run f,force d x X e,exclude=", always: ["--dry-run"], ofFiles: true },
  run(git) {
    const { args, checkout } = git;
    const mayBeFlags = args.operands.slice(0, args.separator).some((word) => !word.known);
    if (!args.has("force", "interactive") && !mayBeFlags && git.enabled("clean.requireforce") !== false) git.refuse();
    if (args.has("x") && args.has("X")) git.refuse();
    const pathspec = pathspecOf(git, args.operands.length > 0 ? args.operands : [wordOf(".")], true);
    const isRemoved = removalTest(git);
    const entersFolders = args.has("d") || args.operands.length > 0;

    const untracked = checkout.untracked();
    const candidates = pathspec.select(untracked).filter((file) => isRemoved(file));
    const files = entersFolders ? candidates : outsideUntrackedFolders(git, candidates);
    discardMaybeLeft(git, (work, isUntracked) => isUntracked && pathspec.matches(work.path) && isRemoved(work.path));
    writeFiles(git, new Map(files.map((file) => [file, ABSENT])), { pathspec, untracked: true });
    const { ignoredFolders, nested } = checkout.status;
    const folders = entersFolders ? pathspec.select([...ignoredFolders, ...nested]) : [];
    // A folder that holds another repository goes only with `-ff`.
    const spared = untracked.filter((file) => !isRemoved(file));
    for (const folder of folders.filter((each) => isRemoved(each, true) && !spared.some((file) => isUnder(file, each))))
      removeFolder(git, folder, args.count("force") > 1);
    if (args.has("interactive")) git.loseTrack();
  },
};

function removalTest(git: GitRun): IgnoreTest {
  const { args } = git;
  const patterns = args.values("exclude").flatMap((word) => (word.known ? [word.text] : args.has("X") ? ["*"] : []));
  const isIgnored = args.has("x") ? patternTest(patterns) : ignoreTest(git, patterns);
  return (file, isFolder) => isIgnored(file, isFolder) === args.has("X");
}

/** Without `-d`, git does not enter a wholly untracked folder, except that `-X` looks for ignored files there. */
function outsideUntrackedFolders(git: GitRun, files: readonly string[]): string[] {
  const { checkout, args } = git;
  const folderOf = (file: string): string => path.posix.dirname(file).replace(/^\.$/, "");
  const tracked = checkout.index.files.folders(unique(files.map(folderOf)).filter((folder) => folder !== ""));
  const others = args.has("X") ? checkout.untracked().filter((file) => !files.includes(file)) : [];
  const entered = [...checkout.index.intended, ...checkout.index.conflicted, ...others];
  const isEntered = (folder: string): boolean =>
    folder === "" || tracked.has(folder) || entered.some((file) => isUnder(file, folder));
  return files.filter((file) => isEntered(folderOf(file)));
}
