// The one place that starts GitHub's `gh`. `gh` is optional, so its absence is returned and never thrown.

import { codeOf, orUndefined } from "../errors.ts";
import { runProgram } from "../platform/program.ts";
import { type Runtime, timeLeft } from "../runtime.ts";
import { shapeOf } from "../state/shape.ts";
import { printable } from "../text.ts";
import { SECOND } from "../time.ts";
import { type Git, withoutGitRedirection } from "./run.ts";

interface GhFailure {
  readonly ok: false;
  /** `unavailable` is a `gh` that is missing, signed out or silent, so that asking again is no use. */
  readonly kind: "unavailable" | "failed";
  /** One printable line. */
  readonly why: string;
}

export type GhAnswer<T> = { readonly ok: true; readonly value: T } | GhFailure;

const TIMEOUT = 20 * SECOND;
const NEEDS_SIGN_IN = 4;
const QUIET = { GH_PROMPT_DISABLED: "1", GH_NO_UPDATE_NOTIFIER: "1", NO_COLOR: "1", CLICOLOR_FORCE: "0" };

/** Standard output, trimmed. `gh` finds the repository from `cwd`, and never prompts. */
export function ghText(runtime: Runtime, cwd: string, args: readonly string[]): GhAnswer<string> {
  const { status, stdout, stderr, error, timedOut } = runProgram("gh", args, {
    cwd,
    env: { ...withoutGitRedirection(runtime.env), ...QUIET, GH_FORCE_TTY: undefined },
    encoding: "utf8",
    timeout: Math.max(1, Math.ceil(Math.min(TIMEOUT, timeLeft(runtime)))),
  });
  if (codeOf(error) === "ENOENT") return { ok: false, kind: "unavailable", why: "gh was not found on the PATH" };
  if (timedOut) return { ok: false, kind: "unavailable", why: "gh did not answer in time" };
  if (status === 0) return { ok: true, value: stdout.trim() };
  const why = printable(stderr?.trim() || error?.message || `gh exited with ${status}`, 400);
  return { ok: false, kind: status === NEEDS_SIGN_IN ? "unavailable" : "failed", why };
}

/** Gives the reply to a call with `--json`. The caller checks its shape. */
export type AskGh = (args: readonly string[]) => GhAnswer<unknown>;

/** After one `unavailable` answer, later calls get the same answer without starting `gh`. */
export function ghIn(runtime: Runtime, cwd: string): AskGh {
  let outage: GhFailure | undefined;
  return (args) => {
    const answer = outage ?? ghText(runtime, cwd, args);
    if (answer.ok) return parsed(answer.value);
    if (answer.kind === "unavailable") outage = answer;
    return answer;
  };
}

function parsed(reply: string): GhAnswer<unknown> {
  const value: unknown = orUndefined(() => JSON.parse(reply));
  return value === undefined ? { ok: false, kind: "failed", why: "gh did not reply in JSON" } : { ok: true, value };
}

export interface MergedPull {
  readonly number: number;
  /** The commit that the branch ended on. */
  readonly headRefOid: string;
  readonly baseRefName?: string;
  readonly isCrossRepository?: boolean;
  readonly headRepositoryOwner?: { readonly login?: string } | null;
}

/**
 * The pull requests that brought a branch into `base`. A stranger's fork may have a branch of the same name, so a fork
 * counts only if it is one of the remotes. None if `gh` cannot tell.
 */
export function mergedPulls(gh: AskGh, git: Git, branch: string, base: string): MergedPull[] {
  const fields = "number,headRefOid,baseRefName,isCrossRepository,headRepositoryOwner";
  const answer = gh(["pr", "list", `--head=${branch}`, "--state", "merged", "--json", fields, `--base=${base}`]);
  const isPull = shapeOf<MergedPull>({ number: "number", headRefOid: "string" });
  const ownerIn = (row: string): string | undefined => /([^/:]+)\/[^/]+\/? \(\w+\)$/.exec(row)?.[1]?.toLowerCase();
  const isOurs = ({ isCrossRepository, headRepositoryOwner }: MergedPull): boolean =>
    !isCrossRepository ||
    git
      .lines(["remote", "-v"])
      .map(ownerIn)
      .includes(headRepositoryOwner?.login?.toLowerCase() ?? "");
  const pulls = answer.ok && Array.isArray(answer.value) ? answer.value.filter(isPull) : [];
  return pulls.filter((pull) => (pull.baseRefName ?? base) === base && isOurs(pull));
}
