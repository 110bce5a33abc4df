// cotenant's own command line.
import path from "node:path";
import { freeFolderFor } from "../../sessions/zones.ts";
import { makeTree } from "../git/verbs/init-clone.ts";
import { Args } from "../shell/options.ts";
import { type Program, type Run, type RunResult, spaced } from "./run.ts";

/** The commands that only read. `diff` is left out: the hook has to record which subagent runs it. */
const READING = /^(status|explain|log|snapshots|conflicts|verify|audit|port|help|worktree list) /;

export const cotenant: Program = (run) => {
  const { args, cwd } = run.command;
  const options = run.options("as= pool= size= base= path= repo= h,help V,version");
  const { operands, separator } = options;
  const words = spaced(operands.slice(0, separator));
  if (args.length === 0 || options.has("help", "version") || READING.test(words)) return {};
  run.disk.note({ kind: "cotenant", cwd, args: args.map(({ text }) => text) });
  if (/^worktree (new|move) /.test(words)) return newTree(run, options);
  if (!words.startsWith("slot ")) return {};
  if (separator !== undefined) return run.launch(operands.slice(separator));
  return run.launch(new Args(args.slice(1), "as= pool= size=", { stopAtOperand: true }).operands);
};

/** The rest of the line may go into the tree. The command may also refuse, and then prints nothing. */
function newTree(run: Run, options: Args): RunResult {
  const { disk, command } = run;
  const [, , branch] = options.operands;
  const { tree, root: from } = (command.cwd && disk.repos.locate(command.cwd)) || {};
  if (!tree || !branch?.known || options.has("repo", "json")) return {};
  if (disk.assumesRejection) return { succeeds: false, stdout: "" };
  const given = options.value("path");
  const root = given ? run.pathOf(given) : freeFolderFor(disk.config?.worktrees.folder, tree.commonDir, branch.text);
  if (root === undefined || disk.kindOf(path.join(root, ".git"))) return {};
  disk.log.firstRejectable ??= disk.log.step;
  const repository = disk.repos.repository(tree.commonDir);
  const start = options.has("existing") ? branch.text : options.text("base");
  const named = ["heads", "remotes", "remotes/origin"].map((kind) => repository.ref(`refs/${kind}/${start}`));
  const commit = named.find(Boolean) ?? disk.repos.checkout(tree, from).head;
  repository.setRef(`refs/heads/${branch.text}`, commit);
  const gitDir = path.join(tree.commonDir, "worktrees", path.basename(root));
  makeTree({ world: disk }, repository, root, gitDir, { branch: branch.text, commit });
  return { stdout: `${root}\n` };
}
