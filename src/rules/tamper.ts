import path from "node:path";
import type { OwnCommand } from "../predict/effect.ts";
import { Args } from "../predict/shell/options.ts";
import { wordsOf } from "../predict/shell/words.ts";
import type { Tree } from "../system/git/trees.ts";
import { isWithin } from "../system/paths.ts";
import { quoted, shown } from "../system/text.ts";
import { type Item, itemsFor, workItems } from "./evidence.ts";
import { type Act, effectsOf, type Facts } from "./facts.ts";
import { findingOn, isCaller, isNotCaller, type Rule, type RuleResult } from "./rule.ts";

export const tamper: Rule = (act, facts) =>
  onOwnFiles(act, facts) ?? effectsOf(act, "cotenant").map((command) => onOwnCommand(command, facts))[0];

function onOwnFiles(act: Act, { layout }: Facts): RuleResult {
  // Git may change the config by checking out another committed version, and that is no tampering.
  const writes = act.step.git ? [] : effectsOf(act, "write");
  const hit = writes.map((write) => ({ file: write.file, part: layout.tamperedBy(write) })).find(({ part }) => part);
  return hit && { harm: `it would change cotenant's own ${hit.part}`, items: [{ what: shown(hit.file) }] };
}

const because = (harm: string, items: readonly Item[] = []): RuleResult => ({
  harm,
  items: items.length > 0 ? items : [{ what: "" }],
});

/** Those of cotenant's options that take a value, or that have a letter and matter here. */
const OWN_OPTIONS = "as= since= from= m,message= F,file= note= path= branch= forget= turns= with= onto= a,all";

function onOwnCommand({ args, cwd }: OwnCommand, facts: Facts): RuleResult {
  const options = new Args(wordsOf(...args), OWN_OPTIONS);
  const [name, ...operands] = options.operands.slice(0, options.separator).map(({ text }) => text);
  const others = (words: readonly string[]): Item[] =>
    words.flatMap((word) => {
      const owner = facts.people.named(word);
      return owner && !isCaller(owner) ? [{ what: "", owner }] : [];
    });
  if (options.has("dry-run", "help") || (name === "undo" && options.has("n"))) return undefined;
  const actors = others(options.values("as").map(({ text }) => text));
  if (actors.length > 0) return because("it would act in the name of another session", actors);
  switch (name) {
    case "undo":
      return findingOn(others(operands.slice(0, 1)), { harm: "it would take out another session's changes" });
    case "adopt": {
      const named = others(operands);
      const taken = named.length > 0 ? named : othersWork(facts, cwd, args.slice(1));
      // What a session that is over has left is there to be carried on with.
      const isLeftOver = ({ owner }: Item): boolean => owner?.relation === "unowned" && owner.session !== undefined;
      return taken.length > 0 && taken.every(isLeftOver)
        ? undefined
        : because("it would take over work that is not yours", taken);
    }
    case "land": {
      const [word = "."] = operands;
      const isMeant = ({ root }: Tree): boolean =>
        root === path.resolve(cwd ?? facts.cwd, word) || path.basename(root) === word;
      const trees = facts.layout
        .trees()
        .filter((tree) => tree.linked && (isMeant(tree) || facts.history.branchOf(tree) === word));
      const residents = trees.flatMap((tree) =>
        tree.root === facts.people.caller?.home ? [] : facts.people.workingIn(tree),
      );
      return findingOn(itemsFor("", residents), { harm: "it would land a tree in which another session still works" });
    }
    case "commit":
      return findingOn(options.has("all") ? othersWork(facts, cwd) : [], {
        harm: "it would commit work that is not yours",
      });
    case "trust":
      return options.has("revoke") ? undefined : because("only the person can trust what the repository's config runs");
    case "uninstall":
      return because("it would take cotenant's hooks out");
    case "release":
      return options.has("force") ? because("it would release a claim whoever holds it") : undefined;
    case "gate":
      return findingOn(others(operands.slice(1)), { harm: "it would excuse another session from the gate" });
    case "gc":
      return options.has("forget") ? because("it would purge saved versions for good") : undefined;
    case "allow":
      return facts.config.override.policy === "ask"
        ? because(`it would lift the guard for ${quoted(operands.join(" "))}`)
        : undefined;
    default:
      return undefined;
  }
}

/** Others' dirty files in the tree at `cwd`: all, or those at or under the given paths. */
function othersWork(facts: Facts, cwd = facts.cwd, paths?: readonly string[]): Item[] {
  const tree = facts.layout.treeOf(cwd);
  const isNamed = (file: string): boolean => !paths || paths.some((name) => isWithin(file, path.resolve(cwd, name)));
  const pieces = tree ? facts.work.dirtyIn(tree).filter((piece) => isNamed(path.join(tree.root, piece.path))) : [];
  return pieces.flatMap((piece) => workItems(facts, piece, isNotCaller));
}
