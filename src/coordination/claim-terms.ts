// Checks what a claimant asks for, and spells it the one way that it is stored.
import path from "node:path";
import type { Scope } from "../store/repository.ts";
import { unique } from "../system/collections.ts";
import { UserError } from "../system/errors.ts";
import { Git } from "../system/git/run.ts";
import { treeAt } from "../system/git/trees.ts";
import { canonical, canonicalEntry, fromGitBash, isWithin, relativeTo } from "../system/paths.ts";
import { maskSecrets } from "../system/secrets.ts";
import { printable, quoted, shown } from "../system/text.ts";
import type { ClaimTerms } from "./claim.ts";
import { baseOf } from "./local-claims.ts";

export interface ClaimRequest {
  readonly name: string;
  readonly note?: string;
  /** Files, folders or globs: absolute, or from the runtime's folder. */
  readonly paths?: readonly string[];
  readonly branch?: string;
  readonly remote?: boolean;
}

const LONGEST_NAME = 200;
const LONGEST_NOTE = 500;
const LONGEST_PATH = 1000;

export function claimName(written: string): string {
  const name = written.trim().normalize("NFC");
  if (name === "") throw new UserError("a claim needs a name", "For example: cotenant claim db-schema");
  if (name.length > LONGEST_NAME) {
    throw new UserError(`a claim's name has at most ${LONGEST_NAME} characters`, "Put the rest in its note.");
  }
  return name;
}

export function termsOf(scope: Scope, { name, note, paths = [], branch }: ClaimRequest): ClaimTerms {
  return {
    name: claimName(name),
    note: note?.trim() ? printable(maskSecrets(note.trim()), LONGEST_NOTE) : undefined,
    paths: unique(paths.map((written) => fromRoot(scope, written))),
    branch: branch === undefined ? undefined : branchName(scope, branch),
    at: scope.runtime.now(),
  };
}

function fromRoot(scope: Scope, written: string): string {
  if (written === "" || written.length > LONGEST_PATH)
    throw new UserError(`${quoted(written)} is not a path or a glob`);
  const { cwd, env } = scope.runtime;
  const file = canonicalEntry(path.resolve(cwd, fromGitBash(written)));
  const here = treeAt(canonical(cwd), env);
  // A path in another tree of the repository names the same file.
  const there = treeAt(file, env);
  const root = (here && there?.commonDir === here.commonDir ? there : here)?.root ?? baseOf(scope);
  if (isWithin(file, root) || (scope.workspace && isWithin(file, scope.workspace))) {
    return relativeTo(isWithin(file, root) ? root : baseOf(scope), file) || ".";
  }
  throw new UserError(`${shown(written)} is outside ${shown(root)}`, "Claim paths inside the repository.");
}

function branchName({ runtime }: Scope, written: string): string {
  const branch = written.replace(/^refs\/heads\//, "");
  const isValid = new Git(runtime, runtime.cwd).ask(["check-ref-format", `refs/heads/${branch}`]) !== undefined;
  if (!isValid || branch.length > LONGEST_PATH) throw new UserError(`${quoted(written)} cannot be a branch's name`);
  return branch;
}
