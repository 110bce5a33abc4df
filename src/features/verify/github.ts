// PRs and issues, as `gh` reports them.

import type { AskGh } from "../../system/git/gh.ts";
import { counted, shown } from "../../system/text.ts";
import { type LookUp, type NoteReference, unknowable } from "./reference.ts";

interface Reply {
  readonly state?: string;
  readonly isDraft?: boolean;
  readonly baseRefName?: string;
  readonly mergedAt?: string | null;
}

const NOT_FOUND = /Could not resolve to (a PullRequest|an issue)|no pull requests found/i;
const MAX_LISTED = 100;

/** `hosts` are those of the repository's remotes. A note's URL must not send the user's token anywhere else. */
export function lookUpOnGitHub(
  gh: AskGh,
  hosts: () => readonly string[],
  reference: NoteReference,
  trunk?: string,
): LookUp {
  const { kind, id, repository } = reference;
  const [host = "", ...rest] = repository?.split("/") ?? [];
  if (rest.length > 1 && ![...hosts(), "github.com"].includes(host.toLowerCase()))
    return unknowable(`${shown(host)} is not the host of any remote here`);
  const repoOption = repository ? [`--repo=${repository}`] : [];
  const isPr = kind !== "issue";
  const [noun, fields] = isPr ? ["pr", "state,isDraft,mergedAt,baseRefName"] : ["issue", "state"];
  const answer = gh([noun, "view", id, ...repoOption, "--json", fields]);
  if (answer.ok) return described(gh, answer.value, isPr, repoOption, repository ? undefined : trunk);
  if (!NOT_FOUND.test(answer.why)) return unknowable(answer.why);
  if (kind === "number") return lookUpOnGitHub(gh, hosts, { ...reference, kind: "issue" });
  return { summary: "does not exist", states: { exists: false } };
}

function described(gh: AskGh, value: unknown, isPr: boolean, repoOption: readonly string[], trunk?: string): LookUp {
  const [{ state, isDraft, mergedAt, baseRefName = trunk } = {}] = repliesIn([value]);
  const [open, merged, closed] = ["OPEN", "MERGED", "CLOSED"].map((name) => String(state).toUpperCase() === name);
  if (!open && !merged && !closed) return unknowable("gh gave no state for it");
  const draft = open && isDraft === true;
  const states = { exists: true, open, draft, merged, closed, done: merged || (closed && !isPr) };
  const kind = isPr || merged ? "pr" : "issue";
  if (merged && trunk && baseRefName !== trunk) {
    const gap = `that does not say whether it has reached ${shown(trunk)}`;
    return {
      kind,
      states: { ...states, merged: undefined, done: undefined },
      summary: `was merged into ${shown(String(baseRefName))}`,
      gap,
    };
  }
  if (merged) return { kind, states, summary: `was merged${landedSince(gh, mergedAt, repoOption)}` };
  if (closed) return { kind, states, summary: isPr ? "was closed without being merged" : "was closed" };
  return { kind, states, summary: draft ? "is an open draft" : "is open" };
}

function landedSince(gh: AskGh, mergedAt: Reply["mergedAt"], repoOption: readonly string[]): string {
  const since = Date.parse(mergedAt ?? "");
  if (Number.isNaN(since)) return "";
  const day = new Date(since).toISOString().slice(0, 10);
  const search = ["--search", `merged:>=${day}`, "--limit", String(MAX_LISTED)];
  const answer = gh(["pr", "list", ...repoOption, "--state", "merged", ...search, "--json", "number,mergedAt"]);
  const merged = answer.ok ? repliesIn(answer.value) : [];
  const later = merged.filter((other) => Date.parse(other.mergedAt ?? "") > since).length;
  if (later === 0) return "";
  return `, and ${merged.length < MAX_LISTED ? "" : "at least "}${counted(later, "more has", "more have")} landed since`;
}

const repliesIn = (value: unknown): Reply[] =>
  Array.isArray(value) ? value.filter((item) => typeof item === "object" && item !== null) : [];
