// What git settles before it runs a command: its global options, and the repository that they lead to.

import path from "node:path";
import type { GitSetting } from "../../system/git/settings.ts";
import { primaryTree, treeOf, treesOf } from "../../system/git/trees.ts";
import { fromGitBash } from "../../system/platform/git-bash.ts";
import { Args } from "../shell/options.ts";
import type { ShellCommand } from "../shell/types.ts";
import { knownStart, tail, type Word, wordOf } from "../shell/words.ts";
import type { GitLocation } from "../world/repositories.ts";
import type { World } from "../world/world.ts";

const GLOBAL_OPTIONS = `C= c= config-env= git-dir= work-tree= namespace= attr-source= super-prefix= shallow-file= bare
  literal-pathspecs glob-pathspecs noglob-pathspecs icase-pathspecs v,version exec-path? html-path man-path info-path
  list-cmds=`;

export class Setup {
  readonly stdin: Word | undefined;
  /** After `-C`. Absent when it cannot be worked out. */
  cwd: string | undefined;
  /** The line's variables, with those that global options stand for. */
  readonly env: Map<string, Word>;
  /** Settings from `-c` and the environment. A value that is not known is left undefined. */
  readonly overrides: GitSetting[] = [];
  /** `-C` names a folder that is not there. */
  lost = false;

  constructor(
    readonly world: World,
    command: ShellCommand,
  ) {
    this.stdin = command.stdin;
    this.cwd = command.cwd;
    this.env = new Map(command.env);
    const count = Number(command.env.get("GIT_CONFIG_COUNT")?.text);
    for (let index = 0; index < Math.min(count, this.env.size); index++) {
      this.override(this.env.get(`GIT_CONFIG_KEY_${index}`)?.text ?? "", this.env.get(`GIT_CONFIG_VALUE_${index}`));
    }
  }

  /** Takes in the global options at the start of `words`. Returns the rest, which is empty if git only prints. */
  read(words: readonly Word[]): Word[] {
    const options = new Args(words, GLOBAL_OPTIONS, { git: true, stopAtOperand: true });
    const onlyPrints = options.has("version", "html-path", "man-path", "info-path", "list-cmds");
    if (onlyPrints || options.stopsEarly || options.text("exec-path") === "") return [];
    for (const { name, value } of options.given) this.take(name, value);
    return options.operands;
  }

  variable(name: string): Word | undefined {
    const inherited = /^GIT_(DIR|WORK_TREE|INDEX_FILE)$/.test(name) ? undefined : this.world.runtime.env[name];
    return this.env.get(name) ?? (inherited === undefined ? undefined : wordOf(inherited));
  }

  /** A path given to git, made canonical. */
  pathOf(word: Word, followLast = true): string | undefined {
    const text = fromGitBash(word.text);
    if (!word.known || (!this.cwd && !path.isAbsolute(text))) return undefined;
    return this.world.overlay.resolve(path.isAbsolute(text) ? text : `${this.cwd}${path.sep}${text}`, followLast);
  }

  /** Undefined where git finds no repository. */
  locate(): GitLocation | "unknown" | undefined {
    const { repos } = this.world;
    const [gitDir, workTree] = ["GIT_DIR", "GIT_WORK_TREE"].map((name) => {
      const word = this.variable(name);
      return word && (this.pathOf(word) ?? null);
    });
    if (gitDir === null || workTree === null || !this.cwd) return "unknown";
    const found = gitDir
      ? this.locateGitDir(gitDir)
      : repos.locate(this.cwd, this.variable("GIT_CEILING_DIRECTORIES")?.text);
    if (!found || (!gitDir && !workTree)) return found;
    const registered = treesOf(found.commonDir).find((tree) => tree.gitDir === found.gitDir);
    const bare = found.gitDir === found.commonDir && !primaryTree(found.commonDir) && !found.tree;
    const configured = registered && !registered.linked && path.dirname(found.gitDir) !== registered.root;
    const root = workTree ?? (bare ? undefined : configured ? registered.root : this.cwd);
    if (!root) return found;
    const usual = repos.rootedAt(root);
    return usual?.gitDir === found.gitDir ? usual : { ...found, tree: treeOf(root, found.gitDir), root };
  }

  private locateGitDir(gitDir: string): GitLocation | undefined {
    const { repos } = this.world;
    const ofTree = path.basename(gitDir) === ".git" ? repos.rootedAt(path.dirname(gitDir)) : undefined;
    return ofTree ?? repos.ofGitDir(gitDir);
  }

  private take(name: string, value: Word | undefined): void {
    if (name.endsWith("-pathspecs")) this.env.set(`GIT_${name.toUpperCase().replace("-", "_")}`, wordOf("1"));
    if (name === "bare" && this.cwd && !this.env.has("GIT_DIR")) this.env.set("GIT_DIR", wordOf(this.cwd));
    if (!value) return;
    if (name === "git-dir") this.env.set("GIT_DIR", value);
    else if (name === "work-tree") this.env.set("GIT_WORK_TREE", value);
    else if (name === "C") this.enter(value);
    else if (name === "c" || name === "config-env") {
      const [key = "", text] = knownStart(value).split(/=(.*)/s);
      if (name === "config-env") this.override(key, this.variable(text ?? ""));
      else this.override(key, text === undefined ? wordOf("true") : tail(value, key.length + 1));
    }
  }

  private enter(folder: Word): void {
    this.cwd = this.pathOf(folder);
    this.lost ||= this.cwd !== undefined && this.world.log.sure && this.world.kindOf(this.cwd) !== "folder";
  }

  private override(key: string, value: Word | undefined): void {
    this.overrides.push({ key: settingKey(key), value: value?.known ? value.text : undefined });
  }
}

/** Lower-cases a key's section and name. The subsection between them is case-sensitive. */
export const settingKey = (key: string): string => key.replace(/^[^.]*|[^.]*$/g, (part) => part.toLowerCase());
