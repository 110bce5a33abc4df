// Jujutsu, where it shares a tree with git. Git's HEAD is then `@-`, and all uncommitted work is the commit `@`.
import path from "node:path";
import type { Args } from "../../shell/options.ts";
import { byName } from "../../shell/table.ts";
import { HOLE, type Word, wordOf } from "../../shell/words.ts";
import { type Program, spaced } from "../run.ts";
import { type Driver, drive, type Subcommand } from "./driver.ts";

const OPTIONS = `R,repository= at-op,at-operation= color= config= config-file= m,message= r,revisions,revision= f,from=
  t,to,into= c,changes-in= d,destination,o,onto= A,after,insert-after= B,before,insert-before= b,branch,bookmark= s,source=
  T,template= n,limit= remote= tool= no-edit dry-run all`;

const READS =
  /^($|(st|status|log|diff|show|evolog|interdiff|root|help|version) |(op|operation) (log|show|diff) |(b|bookmark|tag|workspace|config) (l|list|get|root) |file (list|show|annotate|search) |git (root|remote list) )/;

export const jj: Program = (run) => {
  const options = run.options(OPTIONS, { wholeNames: true });
  if (READS.test(spaced(options.operands)) || options.has("help", "h", "dry-run")) return {};
  return drive(run, options.value("repository"), (driver) => {
    const [verb, ...operands] = options.operands;
    const isColocated = run.disk.kindOf(path.join(driver.checkout.root, ".jj"));
    if (isColocated) SUBCOMMANDS.get(verb?.text ?? "")?.(driver, options, operands);
  });
};

const isWorkingCopy = (revision: Word | undefined): boolean => revision === undefined || revision.text === "@";

/** Git's name for a revision. Change ids and other revsets have none. */
function inGit(driver: Driver, revision: Word): Word {
  const [name = "", remote] = revision.text.split("@");
  if (/^@-+$/.test(revision.text)) return wordOf(`HEAD~${revision.text.length - 2}`);
  const tip = driver.repository.ref(remote ? `refs/remotes/${remote}/${name}` : `refs/heads/${name}`);
  return wordOf(tip ?? HOLE, { source: revision.text });
}

/** A fileset that is more than plain paths is taken to be the whole tree. */
const pathsIn = (filesets: readonly Word[]): Word[] =>
  filesets.length === 0 || filesets.some(({ text }) => /[:~|&(]/.test(text)) ? [wordOf(":/")] : [...filesets];

const revisionsIn = (options: Args, operands: readonly Word[]): Word[] => [...operands, ...options.values("revision")];
const hasWorkingCopy = (revisions: readonly Word[]): boolean => revisions.length === 0 || revisions.some(isWorkingCopy);
const startsAtWorkingCopy = (options: Args): boolean =>
  isWorkingCopy(options.value("revision") ?? options.value("from"));

const rewrites = (driver: Driver): void => driver.unresolved("which commits jj rewrites", ["commits"]);

function rewriteEach(driver: Driver, how: "reword" | "drop", revisions: readonly Word[]): void {
  for (const each of revisions) if (!isWorkingCopy(each)) driver.git("history", how, inGit(driver, each));
}

const SUBCOMMANDS = byName<Subcommand>({
  "describe desc metaedit": (driver, options, operands) =>
    rewriteEach(driver, "reword", revisionsIn(options, operands)),
  new(driver, options, operands) {
    const parents = revisionsIn(options, operands);
    if (options.has("insert-after", "insert-before")) rewrites(driver);
    if (options.has("no-edit")) return;
    if (hasWorkingCopy(parents)) commit(driver, []);
    else leave(driver, parents[0]);
  },
  "commit ci split": (driver, options, paths) =>
    startsAtWorkingCopy(options) ? commit(driver, paths) : rewrites(driver),
  edit: (driver, options, operands) => (hasWorkingCopy(revisionsIn(options, operands)) ? undefined : leave(driver)),
  "next prev": (driver) => leave(driver),
  squash: (driver, options, paths) =>
    startsAtWorkingCopy(options) ? squash(driver, "-A", paths, options.value("into")) : rewrites(driver),
  absorb(driver, options, paths) {
    rewrites(driver);
    if (startsAtWorkingCopy(options)) squash(driver, "-u", paths);
  },
  restore: (driver, options, paths) =>
    isWorkingCopy(options.value("into") ?? options.value("changes-in")) ? discard(driver, paths) : rewrites(driver),
  abandon(driver, options, operands) {
    const revisions = revisionsIn(options, operands);
    if (hasWorkingCopy(revisions)) discard(driver, []);
    rewriteEach(driver, "drop", revisions);
  },
  rebase(driver) {
    driver.movesHead("rebase");
    rewrites(driver);
  },
  "arrange diffedit parallelize": rewrites,
  // The last operation may be the one that recorded the files as they are now.
  "undo redo op operation": (driver) =>
    driver.unresolved("which earlier state jj goes back to", ["tracked", "untracked", "commits"]),
  "bookmark b": bookmark,
  git: (driver, options, [action]) => (action?.text === "push" ? push(driver, options) : undefined),
});

function squash(driver: Driver, which: "-A" | "-u", filesets: readonly Word[], into = wordOf("@-")): void {
  driver.git("add", which, "--", ...pathsIn(filesets));
  driver.git("switch", "--detach");
  driver.git("history", "fixup", inGit(driver, into));
}

function commit(driver: Driver, filesets: readonly Word[]): void {
  const paths = pathsIn(filesets);
  driver.git("add", "-A", "--", ...paths);
  driver.git("switch", "--detach");
  driver.git("commit", "--no-verify", "--allow-empty", "-m", wordOf(HOLE), "--", ...paths);
}

/** The work stays in the commit that is left, and goes from the disk. */
function leave(driver: Driver, revision?: Word): void {
  driver.git("stash", "--include-untracked");
  const target = revision && inGit(driver, revision);
  if (target?.known) driver.git("switch", "--detach", target);
  else driver.movesHead("detach");
}

function discard(driver: Driver, filesets: readonly Word[]): void {
  for (const each of pathsIn(filesets)) driver.git("restore", "--staged", "--worktree", "--", each);
  driver.git("clean", "-fd", "--", ...pathsIn(filesets));
}

function bookmark(driver: Driver, options: Args, [action, ...names]: readonly Word[]): void {
  const target = options.value("revision") ?? options.value("into");
  for (const name of names.filter(({ text }) => driver.tipOf(text))) {
    const ref = `refs/heads/${name.text}`;
    if (/^(d|delete|f|forget)$/.test(action?.text ?? "")) driver.git("update-ref", "-d", ref);
    // Without --allow-backwards, whose letter is -B, jj moves a bookmark only forward.
    else if (/^(s|set|m|move)$/.test(action?.text ?? "") && target && options.has("allow-backwards", "insert-before"))
      driver.git("update-ref", ref, inGit(driver, target));
  }
}

/** jj pushes as with a lease. By default it takes the bookmarks under `@` that the remote is known to have. */
function push(driver: Driver, options: Args): void {
  const { history } = driver.repository;
  const { head } = driver.checkout;
  const named = options.values("bookmark");
  const isUnderHead = (name: string): boolean => head !== undefined && history.reaches(head, driver.tipOf(name) ?? "");
  const usual = (): string[] =>
    driver.branches().filter((name) => {
      const [pushed] = driver.pushedTips(name);
      return options.has("all") || (pushed !== undefined && pushed !== driver.tipOf(name) && isUnderHead(name));
    });
  const branches = named.length > 0 ? named : usual();
  if (branches.length > 0) driver.git("push", "--force-with-lease", options.value("remote") ?? "origin", ...branches);
}
