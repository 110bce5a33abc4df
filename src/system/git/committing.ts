// What `git commit` does, in steps, so that the branch can be moved only if it is still at the commit's parent.
import fs from "node:fs";
import path from "node:path";
import { Refusal } from "../errors.ts";
import { lstat, readTextIfAny } from "../paths.ts";
import type { Env, Runtime } from "../runtime.ts";
import { printable } from "../text.ts";
import { writeIndex } from "./index-file.ts";
import { Git } from "./run.ts";
import { gitIn, type Tree } from "./trees.ts";

/** A commit in the making, with an index of its own. */
export class Draft {
  readonly git: Git;
  private readonly forHooks: Git;

  /** `index` is a file that does not exist yet. */
  constructor(
    runtime: Runtime,
    private readonly tree: Tree,
    private readonly parent: string | undefined,
    private readonly index: string,
    private readonly onOutput: (text: string) => void,
    /** Given if the commit takes the place of `parent`. */
    readonly amended?: Authored,
  ) {
    this.git = gitIn(runtime, tree).with({ ...pick(runtime.env, "GIT_NO_LAZY_FETCH"), GIT_INDEX_FILE: index });
    const env = pick(runtime.env, "LC_ALL", "GIT_OPTIONAL_LOCKS", "GIT_TERMINAL_PROMPT", "GIT_NO_LAZY_FETCH");
    this.forHooks = new Git(runtime, tree.root, { ...env, GIT_EDITOR: ":" });
    copyIndex(path.join(tree.gitDir, "index"), index);
    writeIndex(this.git, ["read-tree", ...(parent ? ["--reset", parent] : ["--empty"])]);
  }

  /** Runs a git hook. True if it passes or does not exist. */
  hook(name: string, ...args: readonly string[]): boolean {
    const env = name === "post-commit" ? {} : { GIT_INDEX_FILE: this.index };
    const { status, stdout, stderr } = this.forHooks.run(["hook", "run", "--ignore-missing", name, "--", ...args], {
      env,
    });
    if (stdout.length + stderr.length > 0) this.onOutput(`${stdout}${stderr}`);
    return status === 0;
  }

  /** The text of a hook's script, with that of the script which husky's wrapper runs. */
  hookScript(name: string): string {
    const file = path.resolve(this.tree.root, this.git.text(["rev-parse", "--git-path", `hooks/${name}`]));
    const wrapped = path.basename(path.dirname(file)) === "_" ? path.join(file, "../..", name) : undefined;
    return (wrapped && readTextIfAny(wrapped)) ?? readTextIfAny(file) ?? "";
  }

  /** The message as the hooks and `commit.cleanup` leave it. */
  message(given: string, { verify }: { readonly verify: boolean }): string {
    const file = path.join(this.tree.gitDir, "COMMIT_EDITMSG");
    const cleanup = this.git.ask(["config", "commit.cleanup"]);
    const cleaned = (input: string): string =>
      cleanup === "verbatim"
        ? input
        : `${this.git.bytes(["stripspace", ...(cleanup === "strip" ? ["-s"] : [])], { input })}`;
    fs.writeFileSync(file, cleaned(given));
    if (!this.hook("prepare-commit-msg", file, "message")) throw hookFailure("prepare-commit-msg");
    if (verify && !this.hook("commit-msg", file)) throw hookFailure("commit-msg");
    const message = cleaned(fs.readFileSync(file, "utf8"));
    if (message.trim() === "") throw new Refusal("nothing was committed, since the message is empty");
    return message;
  }

  /** Makes the commit. No ref points at it yet. */
  write(treeId: string, message: string): string {
    const { amended, parent } = this;
    if (!amended) return writeCommit(this.forHooks, treeId, parent ? [parent] : [], message);
    return writeCommit(this.forHooks.with(amended.env), treeId, amended.parents, message);
  }

  /** Moves HEAD. Gives git's error if that fails, as when HEAD is no longer at the parent. */
  publish(commit: string, subject: string): string | undefined {
    const reason = `commit${this.amended ? " (amend)" : this.parent ? "" : " (initial)"}: ${subject}`;
    const { status, stderr } = this.forHooks.run(["update-ref", "-m", reason, "HEAD", commit, this.parent ?? ""]);
    return status === 0 ? undefined : printable(stderr.trim(), 400);
  }
}

export interface Authored {
  /** The variables that give a new commit the same author and date. */
  readonly env: Env;
  readonly parents: readonly string[];
  readonly message: string;
}

export function authorOf(git: Git, commit: string): Authored {
  const format = ["--no-commit-header", "--date=raw", "--encoding=UTF-8", "--format=%an%x00%ae%x00%ad%x00%P%x00%B"];
  const [name, email, date, parents = "", message = ""] = git
    .text(["rev-list", "-1", ...format, commit, "--"])
    .split("\0");
  const env = { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: `@${date}` };
  return { env, parents: parents.split(" ").filter(Boolean), message };
}

/** Signed if the config says so. */
export function writeCommit(git: Git, tree: string, parents: readonly string[], message: string): string {
  const sign = git.ask(["config", "--type=bool", "commit.gpgSign"]) === "true" ? ["-S"] : [];
  const args = ["commit-tree", ...sign, ...parents.flatMap((parent) => ["-p", parent]), tree];
  const { status, stdout, stderr } = git.run(args, { input: message });
  if (status === 0) return stdout.toString().trim();
  throw new Refusal(`nothing was committed: ${printable(stderr.trim(), 600)}`);
}

export const hookFailure = (name: string): Refusal =>
  new Refusal(`nothing was committed, since the ${name} hook failed`, "Mend what it reports, and commit again.");

const pick = (env: Env, ...names: readonly string[]): Env => Object.fromEntries(names.map((name) => [name, env[name]]));

/** A copy keeps the cached file times and the sparse flags. Git compares those times with the index's own mtime. */
function copyIndex(from: string, to: string): void {
  const stats = lstat(from);
  if (!stats) return;
  fs.copyFileSync(from, to);
  fs.utimesSync(to, stats.atime, stats.mtime);
}
