// The rules that let an agent run cotenant's harmless commands with no prompt. A rule for git does not cover them.
import { appended, containerAt, nodeAt, removed, sourceOf, valueIn, withValue } from "../../../config/json-edits.ts";
import { keyOf, tidied } from "../../registration/json-hooks.ts";
import type { AllowRules } from "../../registration/setup.ts";

const COMMANDS = "status,explain,log,diff,snapshots,conflicts,verify,port,worktree list,tell,give,stage,claim,release";
const RULES = COMMANDS.split(",").map((command) => `Bash(cotenant ${command}:*)`);

const [SECTION, LIST] = [["permissions"], ["permissions", "allow"]];
/** In the prior state: the rules that `install` has added. The user's own copies of them stay. */
const ADDED = "allowed";

const rulesIn = (text: string): unknown[] => (nodeAt(text, LIST)?.children ?? []).map(valueIn);

export const allowRules: AllowRules = {
  lacking: (text) => RULES.filter((rule) => !rulesIn(text).includes(rule)),

  add(text, prior) {
    const added = allowRules.lacking(text);
    if (added.length === 0) return { text, prior };
    const containers = (ADDED in prior ? [] : [SECTION, LIST]).flatMap((route) => {
      const node = nodeAt(text, route);
      return node ? [[keyOf(route), node.children?.length === 0 ? sourceOf(text, node) : ""]] : [];
    });
    return {
      text: nodeAt(text, LIST)
        ? added.reduce((rest, rule) => appended(rest, containerAt(rest, LIST, "array"), rule), text)
        : withValue(text, LIST, added),
      prior: { ...prior, ...Object.fromEntries(containers), [ADDED]: [prior[ADDED] ?? [], added].flat().join() },
    };
  },

  remove(text, prior = {}) {
    const added = prior[ADDED]?.split(",") ?? [];
    const rest = added.reduceRight((current, rule) => {
      const node = nodeAt(current, [...LIST, rulesIn(current).lastIndexOf(rule)]);
      return node ? removed(current, node) : current;
    }, text);
    return rest === text ? text : tidied(tidied(rest, LIST, prior), SECTION, prior);
  },
};
