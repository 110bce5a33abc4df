import { effectsOf } from "../rules/facts.ts";
import type { DroppedRef } from "../store/records.ts";
import { uniqueBy } from "../system/collections.ts";
import { branchesOf } from "../system/git/branches.ts";
import { type Head, headOf, stashOf } from "../system/git/trees.ts";
import type { RepoEffects } from "./facts/index.ts";

/** Each with the commits that stay, so that only the rest need be packed. */
export function refsAtRisk(inRepo: RepoEffects): { dropped: DroppedRef; kept: string[] }[] {
  const { runtime, commonDir } = inRepo.context.scope;
  const otherTips = (ref: string): string[] =>
    [...branchesOf(runtime, commonDir)].flatMap(([name, tip]) => (`refs/heads/${name}` === ref ? [] : [tip]));
  const found = effectsOf(inRepo, "drop-commits", "move-ref", "take-stash", "remove-tree").flatMap(
    (effect): { dropped: DroppedRef; kept: string[] }[] => {
      switch (effect.kind) {
        case "drop-commits":
          return effect.orphaned.length > 0
            ? [
                {
                  dropped: { ref: effect.ref, tip: effect.tip },
                  kept: effect.forGood ? [] : [`${effect.orphaned.at(-1)}^@`],
                },
              ]
            : [];
        case "move-ref":
          return effect.how === "delete" && effect.from
            ? [{ dropped: { ref: effect.ref, tip: effect.from }, kept: otherTips(effect.ref) }]
            : [];
        case "take-stash": {
          const message = stashOf(runtime, commonDir).find(({ commit }) => commit === effect.commit)?.message;
          return effect.how === "apply"
            ? []
            : [{ dropped: { ref: "refs/stash", tip: effect.commit, message }, kept: [`${effect.commit}^1`] }];
        }
        default: {
          const { branch, commit }: Head =
            effect.tree.linked && effect.how === "remove" ? headOf(runtime, effect.tree) : {};
          const ref = branch === undefined ? "HEAD" : `refs/heads/${branch}`;
          return commit ? [{ dropped: { ref, tip: commit, root: effect.tree.root }, kept: otherTips("") }] : [];
        }
      }
    },
  );
  return uniqueBy(found, ({ dropped }) => `${dropped.ref} ${dropped.tip} ${dropped.root}`);
}
