// PRs and issues, as `gh` reports them.
import type { Runtime } from "../../base/runtime.ts";
import { counted, shown } from "../../base/text.ts";
import { type GhAnswer, type GhFailure, ghJson } from "../../git/gh.ts";
import { type Facts, type Reference, unknowable } from "./reference.ts";

interface Reply {
  readonly number?: number;
  readonly state?: string;
  readonly isDraft?: boolean;
  readonly mergedAt?: string | null;
  readonly headRefOid?: string;
}

const NOT_FOUND = /Could not resolve to (a PullRequest|an issue)|no pull requests found/i;
const MOST_LISTED = 100;

export class GitHub {
  /** Once `gh` has turned out to be of no use, it is not waited for again. */
  private outage: GhFailure | undefined;
  private readonly runtime: Runtime;
  private readonly root: string;
  private readonly hosts: () => readonly string[];

  /** `hosts` are those of the repository's remotes. A note's URL must not send the user's token anywhere else. */
  constructor(runtime: Runtime, root: string, hosts: () => readonly string[]) {
    this.runtime = runtime;
    this.root = root;
    this.hosts = hosts;
  }

  facts(reference: Reference): Facts {
    const { kind, id, repository } = reference;
    const [host = "", ...rest] = repository?.split("/") ?? [];
    if (rest.length > 1 && ![...this.hosts(), "github.com"].includes(host.toLowerCase()))
      return unknowable(`${shown(host)} is not the host of any remote here`);
    const place = repository ? [`--repo=${repository}`] : [];
    const isPr = kind !== "issue";
    const answer = this.ask([
      isPr ? "pr" : "issue",
      "view",
      id,
      ...place,
      "--json",
      isPr ? "state,isDraft,mergedAt" : "state",
    ]);
    if (answer.ok) return this.described(answer.value, isPr, place);
    if (!NOT_FOUND.test(answer.why)) return unknowable(answer.why);
    if (kind === "number") return this.facts({ ...reference, kind: "issue" });
    return { summary: "does not exist", states: { exists: false } };
  }

  /** The merged PR that was made from a branch, with the commit that it ended on. */
  mergedFrom(branch: string): GhAnswer<Reply | undefined> {
    const answer = this.ask(["pr", "list", `--head=${branch}`, "--state", "merged", "--json", "number,headRefOid"]);
    return answer.ok ? { ok: true, value: repliesIn(answer.value).find(({ headRefOid }) => headRefOid) } : answer;
  }

  private described(value: unknown, isPr: boolean, place: readonly string[]): Facts {
    const [{ state, isDraft, mergedAt } = {}] = repliesIn([value]);
    const [open, merged, closed] = ["OPEN", "MERGED", "CLOSED"].map((name) => String(state).toUpperCase() === name);
    if (!open && !merged && !closed) return unknowable("gh gave no state for it");
    const draft = open && isDraft === true;
    const states = { exists: true, open, draft, merged, closed, done: merged || (closed && !isPr) };
    const kind = isPr || merged ? "pr" : "issue";
    if (merged) return { kind, states, summary: `was merged${this.landedSince(mergedAt, place)}` };
    if (closed) return { kind, states, summary: isPr ? "was closed without being merged" : "was closed" };
    return { kind, states, summary: draft ? "is an open draft" : "is open" };
  }

  private landedSince(mergedAt: Reply["mergedAt"], place: readonly string[]): string {
    const since = Date.parse(mergedAt ?? "");
    if (Number.isNaN(since)) return "";
    const search = [
      "--search",
      `merged:>=${new Date(since).toISOString().slice(0, 10)}`,
      "--limit",
      String(MOST_LISTED),
    ];
    const answer = this.ask(["pr", "list", ...place, "--state", "merged", ...search, "--json", "number,mergedAt"]);
    const merged = answer.ok ? repliesIn(answer.value) : [];
    const later = merged.filter((other) => Date.parse(other.mergedAt ?? "") > since).length;
    if (later === 0) return "";
    return `, and ${merged.length < MOST_LISTED ? "" : "at least "}${counted(later, "more has", "more have")} landed since`;
  }

  private ask(args: readonly string[]): GhAnswer<unknown> {
    const answer = this.outage ?? ghJson(this.runtime, this.root, args);
    if (!answer.ok && answer.kind === "unavailable") this.outage = answer;
    return answer;
  }
}

const repliesIn = (value: unknown): Reply[] =>
  Array.isArray(value) ? value.filter((item) => typeof item === "object" && item !== null) : [];
