// Rules that go by what a command is rather than by what it would do: a team's habits, and the user's own policies.

import { sep } from "node:path";
import type { Policy } from "../config/config.ts";
import type { Step } from "../predict/effect.ts";
import type { Tree } from "../system/git/trees.ts";
import { matchesGlob } from "../system/glob.ts";
import { relativeTo } from "../system/paths.ts";
import { quoted, shown } from "../system/text.ts";
import { ownTree, treeForSwitch } from "./advice/own-tree.ts";
import { itemsFor } from "./evidence.ts";
import { type Act, effectsOf, type Facts, workingPeers } from "./facts.ts";
import { asPeer, findingOn, type Rule, type RuleResult } from "./rule.ts";

/** The primary tree, unless it is a lane or a scratch repository that the line itself makes. */
const isSharedCheckout = ({ root, linked }: Tree, { layout }: Facts): boolean =>
  !linked && layout.treeOf(root)?.root === root && !layout.zoneOf(root)?.isolated;

export const primaryTree: Rule = (act, facts) => {
  const { tree, verb = "" } = act.step.git ?? {};
  if (!tree || !isSharedCheckout(tree, facts) || verb.startsWith("worktree")) return undefined;
  const makesBranch =
    effectsOf(act, "move-ref").some(({ how, ref }) => how === "create" && ref.startsWith("refs/heads/")) ||
    effectsOf(act, "move-head").some(({ branch }) => branch !== undefined && !facts.history.hasBranch(branch));
  const acts = makesBranch || verb === "push" || effectsOf(act, "commit").length > 0;
  if (!acts || !facts.layout.trees().some(({ linked }) => linked)) return undefined;
  return {
    harm: "it works in the primary tree although this repository has linked trees",
    items: [{ what: shown(tree.root) }],
  };
};

export const riskyVerb: Rule = ({ step }, facts) => {
  const { git } = step;
  if (!git?.tree || git.wayOut || !isSharedCheckout(git.tree, facts)) return undefined;
  const company = git.risky ? itemsFor("", workingPeers(facts).map(asPeer)) : [];
  return findingOn(git.risky === "always" ? [{ what: shown(git.tree.root) }] : company, {
    harm: `this repository allows such a \`git ${git.verb}\` only in a tree of one's own`,
    advice: () => [git.tree && treeForSwitch(step, git.tree, facts), ownTree(step, git.tree, facts)],
  });
};

export function checkPolicy(policy: Policy, act: Act): RuleResult {
  const { command, path, reason } = policy;
  const files = effectsOf(act, "write").map(({ file, tree }) =>
    tree ? relativeTo(tree.root, file) : file.replaceAll(sep, "/"),
  );
  const written = path === undefined ? [] : files.filter((file) => matchesGlob(file, [path]));
  const fits = (command === undefined || runs(act.step, command)) && (path === undefined || written.length > 0);
  if (!fits) return undefined;
  return {
    harm: `a rule in the config covers it${reason ? `: ${quoted(reason, 300)}` : ""}`,
    items: written.length > 0 ? written.map((file) => ({ what: shown(file) })) : [{ what: "", topic: command }],
  };
}

/** A git command is also read without its global options and with its alias expanded. */
function runs({ command, git }: Step, pattern: string): boolean {
  if (!command) return false;
  const args = command.args.map(({ text }) => text);
  const verb = git?.verb.split(" ")[0];
  const flags = [...(git?.options.keys() ?? [])].map((name) => (name.length > 1 ? `--${name}` : `-${name}`));
  const readings = [
    [command.program, ...args],
    ...(verb && args.includes(verb) ? [["git", ...args.slice(args.indexOf(verb))]] : []),
    ...(git ? [["git", git.verb, ...flags, ...git.revisions]] : []),
  ];
  return readings.some((words) =>
    startsLike(`${words.join(" ")} `, `${pattern.trim().split(/\s+/).join(" ")} `.split("*")),
  );
}

/** Whether `text` starts with the first part, and holds the others after it in order. */
function startsLike(text: string, [first = "", ...rest]: readonly string[]): boolean {
  let from = text.startsWith(first) ? first.length : -1;
  for (const part of rest) {
    // A `*` between two spaces may stand for no word at all.
    const found = from < 0 ? -1 : text.indexOf(part, text[from - 1] === " " && part.startsWith(" ") ? from - 1 : from);
    from = found < 0 ? -1 : found + part.length;
  }
  return from >= 0;
}
