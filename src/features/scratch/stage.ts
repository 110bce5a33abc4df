// A rehearsal set up as one situation: who has changed what, on which branch and in which tree. Its sessions act
// through the hook in this process, and a call that is put to it is only judged.
import fs from "node:fs";
import path from "node:path";
import type { GenericEvent, GenericReply } from "../../clients/generic/protocol.ts";
import { answerHook } from "../../clients/hook.ts";
import { CONFIG_FILE, userConfigFile } from "../../config/load.ts";
import { RULE_NAMES } from "../../config/rule-table.ts";
import { Sessions } from "../../sessions/registry.ts";
import { openRepository, type Repository } from "../../store/repository.ts";
import { Git } from "../../system/git/run.ts";
import type { Runtime } from "../../system/runtime.ts";
import { Rehearsal } from "./rehearsal.ts";

/** The clean file, and the one that each party changes. */
export const FILES = { clean: "README.md", caller: "mine.txt", peer: "theirs.txt", person: "notes.txt" } as const;

/** They combine. Unless one says otherwise, the caller is alone in the primary tree, on a branch `feature`. */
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
export type StagedCall = NonNullable<GenericEvent["call"]>;

export interface Props {
  /** More files to commit. */
  readonly files?: readonly string[];
  /** Config files by their place from the repository's root, with their text. */
  readonly configs?: Readonly<Record<string, string>>;
}

export const FIRST_LINE = "first line\n";
const TEXT = `${FIRST_LINE}2\n3\n4\n5\n6\n7\nlast line\n`;
/** A hook that is spawned here must start no poll of the remote, which would outlast the stage. */
const OWN_CONFIG = JSON.stringify({ deadline: "1m", watchUpstream: false });
const NO_RULES = JSON.stringify({ rules: Object.fromEntries(RULE_NAMES.map((name) => [name, "off"])) });

export class Stage {
  readonly folder: string;
  /** Where the caller stands. */
  readonly cwd: string;
  readonly runtime: Runtime;
  private readonly rehearsal: Rehearsal;
  private calls = 0;

  constructor(outer: Runtime, situations: readonly Situation[], { files = [], configs = {} }: Props = {}) {
    const committed = [...Object.values(FILES), ...files].map((name) => [name, TEXT]);
    this.rehearsal = new Rehearsal(outer, { ...Object.fromEntries(committed), ...configs });
    this.folder = this.rehearsal.folder;
    this.cwd = situations.includes("in-worktree") ? path.join(this.folder, "tree") : this.rehearsal.repo;
    // The clock only ticks, so that no session goes idle on a slow machine. Without `self`, no chore starts.
    let time = outer.now();
    this.runtime = { cwd: this.cwd, env: this.rehearsal.runtime.env, clients: outer.clients, now: () => time++ };
    try {
      this.rehearsal.write(userConfigFile(this.runtime), OWN_CONFIG);
      this.arrangeGit(situations);
      // No rule may stop the set-up, or use up a warning on it.
      for (const name of Object.keys(configs)) this.rehearsal.write(name, "{}");
      this.rehearsal.write(CONFIG_FILE, NO_RULES);
      this.arrangeWork(situations);
      fs.rmSync(path.join(this.rehearsal.repo, CONFIG_FILE));
      for (const [name, text] of Object.entries(configs)) this.rehearsal.write(name, text);
    } catch (error) {
      this.remove();
      throw error;
    }
  }

  open(): Repository {
    return openRepository(this.runtime, path.join(this.rehearsal.repo, ".git"));
  }

  knows(sessionId: string): boolean {
    return new Sessions(this.open()).find(sessionId) !== undefined;
  }

  /** The hook's answer to the caller. */
  judge(call: StagedCall): GenericReply {
    return this.fire("caller", this.cwd, { type: "before-call", call, callId: `call-${++this.calls}` });
  }

  /** Afterwards the records are as they were, so that no call colours the next. */
  aside<T>(act: () => T): T {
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

  remove(): void {
    this.rehearsal.remove();
  }

  private arrangeGit(situations: readonly Situation[]): void {
    const { git, runtime } = this.rehearsal;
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
      this.rehearsal.write(path.join(this.cwd, FILES.clean), `${start[0]} ${TEXT}`);
      here.text(["commit", "-qam", "Change the first line"]);
    }
    here.run(["rebase", "base"]);
  }

  private arrangeWork(situations: readonly Situation[]): void {
    const { repo, git } = this.rehearsal;
    const peerRuns = (...args: string[]): void => {
      this.edit("peer", repo, FILES.peer);
      this.perform("peer", repo, { kind: "shell", command: `git ${args.join(" ")}` }, () => git.text(args));
    };
    if (situations.includes("peer-commit")) peerRuns("commit", "-qm", "Work", "--", FILES.peer);
    if (situations.includes("peer-stash")) peerRuns("stash", "push", "-q", "--", FILES.peer);
    if (situations.includes("peer-dirty")) this.edit("peer", repo, FILES.peer);
    if (situations.includes("person-dirty")) fs.appendFileSync(path.join(this.cwd, FILES.person), "by the person\n");
    this.edit("caller", this.cwd, FILES.caller);
  }

  private edit(session: string, cwd: string, name: string): void {
    const file = path.join(cwd, name);
    const content = `${this.rehearsal.read(file)}by the ${session}\n`;
    const call: StagedCall = { kind: "edit", edits: [{ type: "write", path: file, content }] };
    this.perform(session, cwd, call, () => this.rehearsal.write(file, content));
  }

  private perform(session: string, cwd: string, call: StagedCall, act: () => void): void {
    const callId = `call-${++this.calls}`;
    this.fire(session, cwd, { type: "before-call", call, callId });
    act();
    this.fire(session, cwd, { type: "after-call", call, callId });
  }

  private fire(session: string, cwd: string, event: Omit<GenericEvent, "sessionId">): GenericReply {
    const payload = JSON.stringify({ ...event, sessionId: session, cwd, canAsk: true });
    const env = { ...this.runtime.env, COTENANT_NAME: session };
    return JSON.parse(answerHook("generic", payload, { ...this.runtime, env }));
  }
}
