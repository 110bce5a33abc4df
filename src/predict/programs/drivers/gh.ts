// The commands of GitHub's CLI that act on the local repository. Those that only talk to the server are in the table.
import { shown } from "../../../system/text.ts";
import type { Args } from "../../shell/options.ts";
import { HOLE, type Word, wordOf } from "../../shell/words.ts";
import type { Program } from "../run.ts";
import { type Driver, drive } from "./driver.ts";

const OPTIONS = new Map([
  ["pr merge", "d,delete-branch disable-auto b,body= F,body-file= t,subject= A,author-email= match-head-commit="],
  ["pr close", "d,delete-branch c,comment="],
  ["pr checkout", "b,branch= f,force detach worktree="],
  ["issue develop", "c,checkout b,base= n,name= branch-repo= worktree="],
  ["repo sync", "b,branch= s,source= force"],
]);

export const gh: Program = (run) => {
  const [first, second] = run.options("R,repo=").operands;
  const verb = first?.text === "co" ? "pr checkout" : `${first?.text} ${second?.text}`;
  const options = run.options(`R,repo= ${OPTIONS.get(verb) ?? ""}`);
  const target = options.operands[first?.text === "co" ? 1 : 2];
  const isOn = (name: string): boolean => options.has(name) && options.text(name) !== "false";
  const locally = (act: (driver: Driver) => void): ReturnType<Program> => drive(run, undefined, act);
  switch (verb) {
    case "pr merge":
    case "pr close":
      // With --repo, gh leaves the local branch alone.
      if (!isOn("delete-branch") || options.has("repo", "disable-auto")) return {};
      return locally((driver) => deleteBranchOf(driver, target, verb === "pr merge"));
    case "pr checkout":
      return locally((driver) => checkOut(driver, options.value("branch") ?? branchOf(driver, target), options));
    case "issue develop":
      return isOn("checkout") ? locally((driver) => checkOut(driver, options.value("name"), options)) : {};
    case "repo sync":
      return target ? {} : locally((driver) => sync(driver, options));
    default:
      return run.opaque();
  }
};

/** The branch of a pull request. For a number or a URL only the server knows, unless gh once checked the branch out. */
function branchOf({ checkout, repository }: Driver, request: Word | undefined): Word | undefined {
  if (!request) return checkout.branch === undefined ? undefined : wordOf(checkout.branch);
  const number = /^(?:#|https?:.*\/pull\/)?(\d+)(?:\/.*)?$/.exec(request.text)?.[1];
  if (number === undefined) return request.known ? wordOf(request.text.replace(/^[^:]*:/, "")) : undefined;
  const setting = repository.settings(checkout.tree.gitDir).find(({ value }) => value === `refs/pull/${number}/head`);
  const name = /^branch\.(.*)\.merge$/.exec(setting?.key ?? "")?.[1];
  return name === undefined ? undefined : wordOf(name);
}

function deleteBranchOf(driver: Driver, request: Word | undefined, removesTree: boolean): void {
  const { checkout, trunk } = driver;
  const pushed = (): string[] =>
    driver.branches().filter((name) => name !== trunk && driver.pushedTips(name).length > 0);
  // A caller on a pushed branch most likely means that branch's pull request.
  const branch = branchOf(driver, request)?.text ?? pushed().find((name) => name === checkout.branch);
  if (branch !== undefined) {
    const holder = removesTree ? driver.holderOf(branch) : undefined;
    if (branch === checkout.branch && !driver.git("checkout", trunk)) return;
    if (holder?.tree.linked) driver.git("worktree", "remove", "--", holder.root);
    driver.git("branch", "-D", branch);
    return;
  }
  const why = `which branch pull request ${shown(request?.text ?? "")} has (name the branch in its place)`;
  for (const name of pushed()) {
    const holder = driver.holderOf(name);
    if (holder?.tree.linked && removesTree) driver.unresolved(why, ["trees"], holder.root);
    if (!holder && !driver.pushedTips(name).includes(driver.tipOf(name) ?? "")) driver.perhaps("branch", "-D", name);
  }
}

function checkOut(driver: Driver, branch: Word | undefined, options: Args): void {
  const tree = options.value("worktree");
  const isLocal = branch?.known === true && driver.tipOf(branch.text) !== undefined;
  if (tree) driver.git("worktree", "add", "--detach", "--", tree);
  else if (options.has("detach") || !branch) driver.movesHead(options.has("detach") ? "detach" : "switch");
  else if (!driver.git("checkout", !isLocal && "-b", branch)) return;
  // Only a branch that exists already is reset.
  if (tree || !options.has("force") || options.has("detach") || (branch && !isLocal)) return;
  driver.git("reset", "--hard", branch && (driver.pushedTips(branch.text)[0] ?? wordOf(HOLE, { source: "its tip" })));
}

/** gh refuses to reset a tree with changes. */
function sync(driver: Driver, options: Args): void {
  const { checkout } = driver;
  const branch = options.text("branch") ?? driver.trunk;
  const [fetched] = driver.pushedTips(branch);
  if (!fetched || !options.has("force")) return;
  if (branch !== checkout.branch) driver.git("branch", "--force", "--", branch, fetched);
  else if (checkout.staged().length + checkout.unstaged().length === 0) driver.git("reset", "--keep", fetched);
}
