// What a claim is, and how it is put into words.

import type { Session } from "../sessions/session.ts";
import { matchesGlob } from "../system/glob.ts";
import { isUnder } from "../system/paths.ts";
import { listed, quoted, shown } from "../system/text.ts";
import { ago } from "../system/time.ts";

/** What a claimant says, here and on the remote. */
export interface ClaimTerms {
  readonly name: string;
  readonly note?: string;
  /** Files, folders and globs, from the tree's root. */
  readonly paths: readonly string[];
  /** The branch that the holder means to work on. */
  readonly branch?: string;
  readonly at: number;
}

export interface Claim extends ClaimTerms {
  /** Absent for the person, and for a holder in another clone. */
  readonly holder?: Session;
  readonly holderName: string;
  /** It is a lease on the remote. */
  readonly remote: boolean;
  /** The machine of a holder in another clone. */
  readonly host?: string;
  /** When a lease ends unless it is renewed. */
  readonly expiresAt?: number;
}

export const THE_PERSON = "the person";

/** `file` is relative to its tree's root. A folder covers all inside it, and `*.sql` fits at any depth. */
export function claimCovers({ paths }: Claim, file: string): boolean {
  const globs = paths.filter((claimed) => /[*?[{]/.test(claimed));
  return paths.some((claimed) => claimed === "." || isUnder(file, claimed)) || matchesGlob(file, globs);
}

function holderWords({ holder, holderName, host }: Claim): string {
  if (host !== undefined) return `${quoted(holderName)} on ${quoted(host)}`;
  return holder ? quoted(holderName) : THE_PERSON;
}

/** `"schema" is held by "ana", claimed 3 min ago, for "new index" (db/**)` */
export function describeClaim(claim: Claim, now: number): string {
  const { name, note, paths, branch, at } = claim;
  const reach = [
    ...(paths.length > 0 ? [listed(paths.map(shown))] : []),
    ...(branch ? [`branch ${shown(branch)}`] : []),
  ];
  const purpose = (note ? `, for ${quoted(note, 200)}` : "") + (reach.length > 0 ? ` (${reach.join("; ")})` : "");
  return `${quoted(name)} is held by ${holderWords(claim)}, claimed ${ago(at, now)}${purpose}`;
}

/** The claim as `--json` prints it: the holder is its id. */
export const claimAsJson = ({ holder, ...claim }: Claim): object => ({ ...claim, holder: holder?.id ?? null });
