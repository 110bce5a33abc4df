// What git still holds after it has left every branch: reflog entries, and objects that nothing points at.
import { RAW_CHANGES, reflogOf } from "./log.ts";
import { type Git, LITERAL_PATHS } from "./run.ts";

export interface CommitNote {
  readonly commit: string;
  readonly at: number;
  readonly subject: string;
  readonly parents: readonly string[];
}

const MAX_COMMITS = "--max-count=500";

/** The commits that `git log` finds for these arguments, newest first. */
export function commitNotes(git: Git, args: readonly string[], input?: string): CommitNote[] {
  const rows = git.ask(["log", "--no-show-signature", MAX_COMMITS, "--format=%H%x09%ct%x09%P%x09%s", ...args], {
    input,
    env: LITERAL_PATHS,
  });
  return (rows ? rows.split("\n") : []).map((row) => {
    const [commit = "", seconds, parents = "", ...subject] = row.split("\t");
    return {
      commit,
      at: Number(seconds) * 1000,
      parents: parents.split(" ").filter(Boolean),
      subject: subject.join(" "),
    };
  });
}

export const notesOn = (git: Git, commits: readonly string[]): CommitNote[] =>
  commits.length === 0 ? [] : commitNotes(git, ["--no-walk", "--stdin"], `${commits.join("\n")}\n`);

export function danglingObjects(git: Git): { commits: string[]; blobs: string[] } {
  const report = git.run(["fsck", "--connectivity-only", "--dangling", "--no-progress"]).stdout.toString();
  const ofKind = (kind: string): string[] =>
    [...report.matchAll(new RegExp(`^dangling ${kind} (\\w+)$`, "gm"))].map(([, id = ""]) => id);
  return { commits: ofKind("commit"), blobs: ofKind("blob") };
}

/** Whether a commit looks like a stash entry. */
export const isStashCommit = ({ parents, subject }: CommitNote): boolean =>
  parents.length > 1 && /^(WIP on|On) \S.*: /.test(subject);

/** Where a branch stood when HEAD last left it. */
export function lastSeenTip(git: Git, branch: string): string | undefined {
  const moves = reflogOf(git, "HEAD");
  const left = moves.findIndex(({ message }) => message.startsWith(`checkout: moving from ${branch} to `));
  return left < 0 ? undefined : moves[left + 1]?.commit;
}

/** The versions that commits on any branch have brought in since a time, each as "BLOB PATH". */
export function versionsCommittedSince(git: Git, since: number): Set<string> {
  const range = ["--branches", "--ignore-missing", "HEAD", `--max-age=${Math.floor(since / 1000) - 1}`, "--"];
  const raw = git.ask(["log", ...RAW_CHANGES, "-z", "--format=", ...range]) ?? "";
  return new Set([...raw.matchAll(/:\d+ \d+ \w+ (\w+) \w\0([^\0]+)\0/g)].map(([, blob, path]) => `${blob} ${path}`));
}
