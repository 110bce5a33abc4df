// Graphite's `gt`, which keeps stacks of branches. The stacks are in its own records, so they are told from the commits.
import type { Args } from "../../shell/options.ts";
import { byName } from "../../shell/table.ts";
import { HOLE, type Word, wordOf, wordsOf } from "../../shell/words.ts";
import type { Program } from "../run.ts";
import { type Driver, drive, type Subcommand } from "./driver.ts";

const OPTIONS = "cwd= m,message= o,onto= into= branch= a,all u,update c,commit f,force t,trunk dry-run";
const READS = /^(log|l|ls|ll|info|parent|children|trunk|pr|dash|docs|guide|changelog|merge)$/;
/** The commands that gt hands to git as they are. */
const PASSED_ON =
  /^(add|am|apply|archive|bisect|blame|cherry-pick|clean|clone|diff|fetch|grep|mv|pull|push|rebase|reflog|remote|reset|restore|rm|show|stash|status|switch|tag)$/;

export const graphite: Program = (run) => {
  const { args } = run.command;
  if (PASSED_ON.test(args[0]?.text ?? "")) return run.launch([...wordsOf("git"), ...args]);
  const options = run.options(OPTIONS, { wholeNames: true });
  if (READS.test(options.operands[0]?.text ?? "") || options.has("help", "dry-run")) return {};
  const [verb, ...operands] = options.operands;
  return drive(run, options.value("cwd"), (driver) => SUBCOMMANDS.get(verb?.text ?? "")?.(driver, options, operands));
};

const SUBCOMMANDS = byName<Subcommand>({
  "create c"(driver, options, [name = wordOf(HOLE, { source: "a new branch" })]) {
    stage(driver, options);
    if (driver.git("checkout", "-b", name)) driver.git("commit", "-m", options.value("message") ?? wordOf(HOLE));
  },
  "modify m": (driver, options) => modify(driver, options, options.has("into") ? stackOf(driver) : above(driver)),
  "absorb ab": (driver, options) => modify(driver, options, stackOf(driver)),
  "checkout co"(driver, options, [name]) {
    if (name || options.has("trunk")) driver.git("switch", name ?? driver.trunk);
    else driver.movesHead("switch");
  },
  "up u down d top t bottom b": (driver) => driver.movesHead("switch"),
  "restack r move reorder squash sq split sp fold pop undo get"(driver) {
    driver.movesHead("rebase");
    restack(driver, stackOf(driver));
  },
  sync(driver) {
    if (driver.checkout.branch !== driver.trunk) driver.movesHead("rebase");
    restack(driver, driver.branches());
  },
  "delete dl"(driver, options, [name]) {
    if (name?.text === driver.checkout.branch) driver.git("switch", driver.trunk);
    if (name) driver.git("branch", options.has("force") ? "-D" : "-d", name);
  },
  "rename rn": (driver, _, [name]) => driver.git("branch", "-m", name),
  "continue cont"(driver, options) {
    stage(driver, options);
    driver.git("rebase", "--continue");
  },
  abort: (driver) => driver.git("rebase", "--abort"),
  "submit s ss": (driver, options) => submit(driver, options.value("branch")),
});

function stage(driver: Driver, options: Args): void {
  if (options.has("all", "update")) driver.git("add", options.has("all") ? "-A" : "-u");
}

function modify(driver: Driver, options: Args, restacked: readonly string[]): void {
  restack(driver, restacked);
  stage(driver, options);
  driver.git("commit", !options.has("commit") && "--amend", "-m", options.value("message") ?? wordOf(HOLE));
}

/** The branches that share an unpushed commit with HEAD, or stand on HEAD. */
function stackOf(driver: Driver): string[] {
  const { history } = driver.repository;
  const { head } = driver.checkout;
  const bottom = driver.unpushed([head]).at(-1) ?? head;
  return withUnpushed(driver, driver.branches()).filter(
    (name) => bottom && history.reaches(driver.tipOf(name) ?? "", bottom),
  );
}

const above = (driver: Driver): string[] =>
  stackOf(driver).filter(
    (name) =>
      name !== driver.checkout.branch &&
      driver.repository.history.reaches(driver.tipOf(name) ?? "", driver.checkout.head ?? ""),
  );

function withUnpushed(driver: Driver, branches: readonly string[]): string[] {
  const unpushed = new Set(driver.unpushed(branches.map((name) => driver.tipOf(name))));
  return branches.filter((name) => unpushed.has(driver.tipOf(name) ?? ""));
}

/** gt skips a branch that another tree has checked out. */
function restack(driver: Driver, branches: readonly string[]): void {
  for (const name of withUnpushed(driver, branches).filter((each) => !driver.holderOf(each)))
    driver.repository.noteDropped(`refs/heads/${name}`, driver.unpushed([driver.tipOf(name)]), { rewritten: true });
}

function submit(driver: Driver, branch: Word | undefined): void {
  const name = branch ?? driver.checkout.branch;
  if (name && name !== driver.trunk) driver.git("push", "--force-with-lease", "origin", name);
}
