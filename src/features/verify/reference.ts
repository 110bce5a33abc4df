import { shown } from "../../system/text.ts";

/** `number` is a `#23` that may be a PR or an issue, and `name` a word that may be a branch, a path or a commit. */
export type Kind = "pr" | "issue" | "number" | "branch" | "commit" | "file" | "ticket" | "name";

export interface NoteReference {
  readonly kind: Kind;
  readonly id: string;
  /** `HOST/OWNER/NAME` or `OWNER/NAME`, for a PR or issue that names its repository. */
  readonly repository?: string;
  /** The text may be no reference at all, so it is not reported if nothing has that name. */
  readonly tentative?: boolean;
}

export type ReferenceState =
  | "exists"
  | "open"
  | "draft"
  | "merged"
  | "closed"
  | "done"
  | "pushed"
  | "to do"
  | "in progress"
  | "in review"
  | "blocked";

/** What a note says of a reference. */
export interface Assertion {
  readonly state: ReferenceState;
  readonly holds: boolean;
}

export interface Mention extends NoteReference {
  readonly claim?: Assertion;
  /** Absent for an argument. */
  readonly line?: number;
}

/** What a look-up found out about a reference. */
export interface LookUp {
  /** What it turned out to be. */
  readonly kind?: Kind;
  /** Completes "it …": "was merged". */
  readonly summary: string;
  /** A state that is left out could not be established. */
  readonly states: Readonly<Partial<Record<ReferenceState, boolean>>>;
  /** What could not be checked, and why. */
  readonly gap?: string;
  /** Nothing of that name has been here, as far as can be told. */
  readonly neverSeen?: boolean;
}

export const unknowable = (gap: string): LookUp => ({ summary: "", states: {}, gap });

const NOUNS: Partial<Record<Kind, string>> = {
  pr: "PR ",
  issue: "issue ",
  branch: "branch ",
  commit: "commit ",
};

export const isNumbered = (kind: Kind): boolean => kind === "pr" || kind === "issue" || kind === "number";

export function nameOf({ kind, id, repository }: NoteReference): string {
  const prefix = repository ? shown(repository.replace(/^github\.com\//, "")) : "";
  return (NOUNS[kind] ?? "") + (isNumbered(kind) ? `${prefix}#${id}` : shown(id));
}

export function claimText({ state, holds }: Assertion): string {
  if (state === "exists") return holds ? "exists" : "is gone";
  return `is ${holds ? "" : "not "}${state === "draft" ? "a draft" : state}`;
}
