// PRs and issues, as `gh` reports them.

import { type AskGh, type GhAnswer, ghIn } from "../../system/git/gh.ts";
import type { Runtime } from "../../system/runtime.ts";
import { counted, shown } from "../../system/text.ts";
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
  private readonly ask: AskGh;
  private readonly hosts: () => readonly string[];

  /** `hosts` are those of the repository's remotes. A note's URL must not send the user's token anywhere else. */
  constructor(runtime: Runtime, root: string, hosts: () => readonly string[]) {
    this.ask = ghIn(runtime, root);
    this.hosts = hosts;
  }

  facts(reference: Reference): Facts {
    const { kind, id, repository } = reference;
    const [host = "", ...rest] = repository?.split("/") ?? [];
    if (rest.length > 1 && ![...this.hosts(), "github.com"].includes(host.toLowerCase()))
      return unknowable(`${shown(host)} is not the host of any remote here`);
    const place = repository ? [`--repo=${repository}`] : [];
    const isPr = kind !== "issue";
    const [noun, fields] = isPr ? ["pr", "state,isDraft,mergedAt"] : ["issue", "state"];
    const answer = this.ask([noun, "view", id, ...place, "--json", fields]);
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
    const day = new Date(since).toISOString().slice(0, 10);
    const search = ["--search", `merged:>=${day}`, "--limit", String(MOST_LISTED)];
    const answer = this.ask(["pr", "list", ...place, "--state", "merged", ...search, "--json", "number,mergedAt"]);
    const merged = answer.ok ? repliesIn(answer.value) : [];
    const later = merged.filter((other) => Date.parse(other.mergedAt ?? "") > since).length;
    if (later === 0) return "";
    return `, and ${merged.length < MOST_LISTED ? "" : "at least "}${counted(later, "more has", "more have")} landed since`;
  }
}

const repliesIn = (value: unknown): Reply[] =>
  Array.isArray(value) ? value.filter((item) => typeof item === "object" && item !== null) : [];
