// A scratch repository in one situation: who has changed what, on which branch and in which tree. Its sessions act
// through the hook in this process. A call given to `judge` is never run.
import fs from "node:fs";
import path from "node:path";
import type { GenericReply } from "../../clients/generic/protocol.ts";
import { CONFIG_FILE, userConfigFile } from "../../config/load.ts";
import { RULE_NAMES } from "../../config/rule-table.ts";
import { Sessions } from "../../sessions/registry.ts";
import { openRepository, type Repository } from "../../store/repository.ts";
import { Git } from "../../system/git/run.ts";
import type { Runtime } from "../../system/runtime.ts";
import { type ScratchCall, ScratchRepo } from "./repo.ts";

/** The clean file, and the one that each party changes. */
export const FILES = { clean: "README.md", caller: "mine.txt", peer: "theirs.txt", person: "notes.txt" } as const;

/** Situations can be combined. By default, the caller is alone in the primary tree, on a branch `feature`. */
export const SITUATIONS = {
  alone: "nobody else is here",
  "peer-dirty": `a peer has changed ${FILES.peer}`,
  "peer-commit": "the last commit is a peer's, and is not pushed",
  "peer-stash": "the stash holds a peer's entry",
  "person-dirty": `the person has changed ${FILES.person}`,
  "on-main": "the primary tree is on main",
  "in-worktree": "the caller's home is a linked worktree, and the primary tree is ../repo",
  "mid-rebase": `a rebase of the person's has stopped at a conflict in ${FILES.clean}`,
} as const;

export type Situation = keyof typeof SITUATIONS;

export interface ScenarioFiles {
  /** More files to commit. */
  readonly files?: readonly string[];
  /** Config files by their path from the repository's root, with their text. */
  readonly configs?: Readonly<Record<string, string>>;
}

export const FIRST_LINE = "first line\n";
const TEXT = `${FIRST_LINE}2\n3\n4\n5\n6\n7\nlast line\n`;
/** A hook that is spawned here must start no poll of the remote, which would outlast the scenario. */
const OWN_CONFIG = JSON.stringify({ deadline: "1m", watch: false, watchUpstream: false });
const NO_RULES = JSON.stringify({ rules: Object.fromEntries(RULE_NAMES.map((name) => [name, "off"])) });

export class Scenario extends ScratchRepo {
  /** Where the caller stands. */
  readonly cwd: string;

  constructor(outer: Runtime, situations: readonly Situation[], { files = [], configs = {} }: ScenarioFiles = {}) {
    const committed = [...Object.values(FILES), ...files].map((name) => [name, TEXT]);
    // The clock moves 1 ms at each reading, so no session goes idle on a slow machine.
    // Without `self`, the hook runs in this process and starts no background task.
    let time = outer.now();
    const runtime = { ...outer, now: () => time++, self: undefined, progress: undefined };
    super(runtime, { ...Object.fromEntries(committed), ...configs });
    this.cwd = situations.includes("in-worktree") ? path.join(this.folder, "tree") : this.repo;
    try {
      this.write(userConfigFile(this.runtime), OWN_CONFIG);
      this.arrangeGit(situations);
      // No rule may stop the set-up, or use up a warning on it.
      for (const name of Object.keys(configs)) this.write(name, "{}");
      this.write(CONFIG_FILE, NO_RULES);
      this.arrangeWork(situations);
      fs.rmSync(path.join(this.repo, CONFIG_FILE));
      for (const [name, text] of Object.entries(configs)) this.write(name, text);
    } catch (error) {
      this.remove();
      throw error;
    }
  }

  open(): Repository {
    return openRepository(this.runtime, path.join(this.repo, ".git"));
  }

  knows(sessionId: string): boolean {
    return new Sessions(this.open()).find(sessionId) !== undefined;
  }

  /** The hook's answer to the caller. */
  judge(call: ScratchCall): GenericReply {
    return this.call("caller", this.cwd, call);
  }

  /** Runs `act` and then puts the records back, so that one call does not affect the next. */
  thenRewind<T>(act: () => T): T {
    const { state, registry } = this.open();
    const copies = [...new Set([state, registry])].map((each, index) => ({
      each,
      copy: path.join(this.folder, `records-${index}`),
    }));
    for (const { each, copy } of copies) fs.cpSync(each.root, copy, { recursive: true, preserveTimestamps: true });
    try {
      return act();
    } finally {
      for (const { each, copy } of copies) {
        each.removeFolder("");
        fs.renameSync(copy, each.root);
      }
    }
  }

  private arrangeGit(situations: readonly Situation[]): void {
    const { git, runtime } = this;
    const origin = path.join(this.folder, "origin.git");
    const branch = situations.includes("on-main") ? "main" : "feature";
    if (branch !== "main") git.text(["switch", "-qc", branch]);
    git.text(["clone", "-q", "--bare", "--", ".", origin]);
    git.text(["remote", "add", "-f", "-m", "main", "origin", origin]);
    git.text(["branch", "-qu", `origin/${branch}`]);
    if (situations.includes("in-worktree")) git.text(["worktree", "add", "-qb", "side", this.cwd]);
    if (!situations.includes("mid-rebase")) return;
    const here = new Git(runtime, this.cwd);
    for (const start of [["-c", "base"], ["-"]]) {
      here.text(["switch", "-q", ...start]);
      this.write(path.join(this.cwd, FILES.clean), `${start[0]} ${TEXT}`);
      here.text(["commit", "-qam", "Change the first line"]);
    }
    here.run(["rebase", "base"]);
  }

  private arrangeWork(situations: readonly Situation[]): void {
    const { repo, git } = this;
    const peerRuns = (...args: string[]): void => {
      this.edit("peer", repo, FILES.peer);
      this.call("peer", repo, { kind: "shell", command: `git ${args.join(" ")}` }, () => git.text(args));
    };
    if (situations.includes("peer-commit")) peerRuns("commit", "-qm", "Work", "--", FILES.peer);
    if (situations.includes("peer-stash")) peerRuns("stash", "push", "-q", "--", FILES.peer);
    if (situations.includes("peer-dirty")) this.edit("peer", repo, FILES.peer);
    if (situations.includes("person-dirty")) fs.appendFileSync(path.join(this.cwd, FILES.person), "by the person\n");
    this.edit("caller", this.cwd, FILES.caller);
  }

  private edit(session: string, cwd: string, name: string): void {
    this.writeAs(session, cwd, name, `${this.read(path.join(cwd, name))}by the ${session}\n`);
  }
}
