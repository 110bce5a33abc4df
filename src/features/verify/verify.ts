// Checks what a note says against the world. Only what the note names is looked up.

import fs from "node:fs";
import path from "node:path";
import type { Repository } from "../../store/repository.ts";
import { cached, lazy } from "../../system/collections.ts";
import { codeOf, isMissing, messageOf, UserError } from "../../system/errors.ts";
import { defaultBranch } from "../../system/git/branches.ts";
import { ghIn } from "../../system/git/gh.ts";
import { gitIn, type Tree } from "../../system/git/trees.ts";
import { decodeText, printable, shown } from "../../system/text.ts";
import { mentionsFrom } from "./arguments.ts";
import { lookUpOnGitHub } from "./github.ts";
import { RefChecker } from "./history.ts";
import { mentionsIn } from "./notes.ts";
import { pathChecker } from "./paths.ts";
import {
  claimText,
  isNumbered,
  type Kind,
  type LookUp,
  type Mention,
  type NoteReference,
  nameOf,
  unknowable,
} from "./reference.ts";
import { ticketFacts } from "./tickets.ts";

export interface VerifyRequest {
  readonly references: readonly string[];
  readonly notes: readonly Note[];
}

export interface Note {
  readonly file: string;
  readonly text: string;
}

export interface Verified {
  /** "PR #23" */
  readonly reference: string;
  readonly kind: Kind;
  readonly status: "ok" | "drift" | "unchecked";
  /** What the note says: "is open". */
  readonly claimed?: string;
  /** What is true: "was merged". */
  readonly actual?: string;
  /** All of it in one printable line. */
  readonly message: string;
  readonly file?: string;
  readonly line?: number;
}

const LARGEST_NOTE_MIB = 1;

/** `source` is a file, or a descriptor that is open for reading. */
export function readNote(file: string, source: string | number): Note {
  const failure = (why: string): UserError =>
    new UserError(`the note ${shown(file)} ${why}`, "Give --file a text or Markdown file.");
  let bytes: Buffer;
  try {
    bytes = fs.readFileSync(source);
  } catch (error) {
    if (codeOf(error) === "EISDIR") throw failure("is a folder");
    throw failure(isMissing(error) ? "does not exist" : `cannot be read: ${printable(messageOf(error))}`);
  }
  if (bytes.length > LARGEST_NOTE_MIB * 2 ** 20) throw failure(`is larger than ${LARGEST_NOTE_MIB} MiB`);
  const text = decodeText(bytes);
  if (text.includes("\0")) throw failure("is not text");
  return { file, text };
}

export function verify(repo: Repository, tree: Tree, { references, notes }: VerifyRequest): Verified[] {
  const { cwd } = repo.runtime;
  const folders = [cwd, ...notes.map(({ file }) => path.dirname(path.resolve(cwd, file)))];
  const { branches, lookUp } = checkersFor(repo, tree, folders);
  const known = new Map<string, LookUp>();
  const vocabulary = { branches, tickets: repo.config.tickets.map(({ pattern }) => pattern) };
  const mentions: (Mention & { file?: string })[] = [
    ...mentionsFrom(references, vocabulary),
    ...notes.flatMap(({ file, text }) => mentionsIn(text, vocabulary).map((mention) => ({ ...mention, file }))),
  ];
  const results: Verified[] = [];
  for (const [index, mention] of mentions.entries()) {
    repo.runtime.progress?.(`Checking reference ${index + 1} of ${mentions.length}`);
    const facts = cached(known, `${mention.kind} ${mention.repository} ${mention.id}`, () => lookUp(mention));
    if (!(mention.tentative && facts.neverSeen))
      results.push({ ...judge(mention, facts), file: mention.file, line: mention.line });
  }
  return results;
}

function judge(mention: Mention, { kind = mention.kind, summary, states, gap }: LookUp): Verified {
  const { claim } = mention;
  const reference = nameOf({ ...mention, kind });
  const said = { reference, kind, claimed: claim && claimText(claim), actual: summary || undefined };
  const { state, holds } = claim ?? { state: "exists", holds: true };
  // A branch that has gone may well have been merged. Any other claim about a missing thing is wrong.
  const isVoid = states.exists === false && !(kind === "branch" && state === "merged" && holds);
  const agrees = states[state] === undefined ? (isVoid ? false : undefined) : states[state] === holds;
  if (agrees === false) {
    const message = claim ? `the note says ${reference} ${said.claimed}; it ${summary}` : `${reference} ${summary}`;
    return { ...said, status: "drift", message };
  }
  if (agrees && !gap) return { ...said, status: "ok", message: `${reference} ${summary}` };
  const why = gap ?? `whether it ${claimText({ state, holds: true })} could not be established`;
  return {
    ...said,
    status: "unchecked",
    message: summary ? `${reference} ${summary}; ${why}` : `${reference}: ${why}`,
  };
}

interface Checkers {
  readonly branches: ReadonlySet<string>;
  readonly lookUp: (reference: NoteReference) => LookUp;
}

function checkersFor(repo: Repository, tree: Tree, folders: readonly string[]): Checkers {
  const git = gitIn(repo.runtime, tree);
  const gh = ghIn(repo.runtime, tree.root);
  const hostOf = (row: string): string[] => /\t(?:\w+:\/\/)?(?:[^@/]*@)?([\w.-]+)[:/]/.exec(row)?.slice(1) ?? [];
  const hosts = lazy(() => git.lines(["remote", "-v"]).flatMap((row) => hostOf(row.toLowerCase())));
  const refs = new RefChecker(repo, gh);
  const checkPath = pathChecker(git, folders);
  const branches = refs.branchNames();

  function lookUp(reference: NoteReference): LookUp {
    const { kind, id } = reference;
    if (isNumbered(kind))
      return lookUpOnGitHub(gh, hosts, reference, defaultBranch(repo.runtime, repo.commonDir)?.name);
    if (kind === "ticket") return ticketFacts(repo, tree.root, id);
    if (kind === "file") return checkPath(id);
    if (kind === "commit") return refs.commit(id);
    return kind === "branch" || branches.has(id) ? refs.branch(id) : lookUpBareName(reference);
  }

  function lookUpBareName({ id, tentative }: NoteReference): LookUp {
    const asPath = checkPath(id.replace(/:\d+([:-]\d+)?$/, ""));
    if (!asPath.neverSeen || tentative) return asPath;
    if (/^[0-9a-f]{7,64}$/i.test(id) || refs.isTag(id)) return refs.commit(id);
    if (/^[A-Z][A-Z\d]*-\d+$/.test(id)) return ticketFacts(repo, tree.root, id);
    if (/\.[a-z]\w*$/i.test(id)) return asPath;
    if (/\s|:\/\/|^HEAD\b/.test(id))
      return unknowable("no PR, issue, branch, commit, file or ticket was recognised in it");
    const asBranch = refs.branch(id);
    return asBranch.neverSeen
      ? { ...asBranch, kind: "name", summary: "does not exist, as a branch or as a path" }
      : asBranch;
  }

  return { branches, lookUp };
}
