// A call may reach into several repositories. Each judges and records its own share, by its own config.

import path from "node:path";
import { Blame } from "../ownership/blame.ts";
import type { Effect, EffectOf, Prediction, Step } from "../predict/effect.ts";
import { repositoriesOf } from "../store/repository.ts";
import { cached, groupBy, unique } from "../system/collections.ts";
import { orUndefined } from "../system/errors.ts";
import type { Statuses } from "../system/git/statuses.ts";
import { submodulesOf } from "../system/git/submodules.ts";
import { commonDirAt, primaryTree, type Tree, treeAt } from "../system/git/trees.ts";
import { canonical, isWithin, lstat } from "../system/paths.ts";
import type { RepoEffects } from "./facts/index.ts";
import { isInRepository, type RepoContexts } from "./repo-context.ts";

/** The repository that the session stands in comes first, and also gets what happens in none. */
export function effectsByRepo(
  { steps, effects }: Prediction,
  contexts: RepoContexts,
  statuses: Statuses,
): RepoEffects[] {
  const here = contexts.here && isInRepository(contexts.here) ? contexts.here.scope.commonDir : undefined;
  // What the line itself will make is no repository or tree yet.
  const exists = new Map<string, boolean>();
  const existing = (commonDir: string | undefined): string | undefined =>
    commonDir && cached(exists, commonDir, () => commonDirAt(commonDir) === commonDir) ? commonDir : undefined;
  const isReal = (effect: Effect): boolean =>
    !("tree" in effect && effect.tree) || lstat(effect.tree.gitDir) !== undefined;
  const placed = effects.filter(isReal).flatMap((effect) => {
    const found = unique(commonDirsOf(effect, contexts, statuses)).flatMap((commonDir) => existing(commonDir) ?? []);
    const isLoose =
      ["make-tree", "cotenant", "kill"].includes(effect.kind) || (effect.kind === "write" && found.length === 0);
    return unique([...found, ...(isLoose && here ? [here] : [])]).map((commonDir) => ({ commonDir, effect }));
  });
  const byRepository = groupBy(placed, ({ commonDir }) => commonDir);
  const homeOf = (step: Step): string | undefined => existing(step.git?.commonDir) ?? here;
  return unique([here, ...byRepository.keys(), ...steps.map(homeOf)])
    .filter((commonDir) => commonDir !== undefined)
    .map((commonDir) => {
      const context = contexts.to(commonDir);
      const own = byRepository.get(commonDir)?.map(({ effect }) => effect) ?? [];
      const acting = new Set(own.map(({ step }) => step));
      const blame = new Blame(context.scope, context.sessions, statuses);
      return {
        context,
        blame,
        effects: own,
        steps: steps.filter((step) => acting.has(step) || homeOf(step) === commonDir),
      };
    });
}

function commonDirsOf(effect: Effect, contexts: RepoContexts, statuses: Statuses): (string | undefined)[] {
  const { env } = contexts.runtime;
  if ("commonDir" in effect) return [effect.commonDir];
  if ("tree" in effect && effect.tree) return [effect.tree.commonDir];
  switch (effect.kind) {
    case "discard":
    case "hide":
    case "stage":
      return [effect.work.tree.commonDir];
    case "write":
      return [commonDirAt(effect.file, env)];
    case "unresolved":
      return [
        commonDirAt(effect.within, env),
        ...workspaceTrees(contexts, effect.within).map(({ commonDir }) => commonDir),
      ];
    case "opaque":
      return treesInReach(effect, contexts, statuses).map(({ commonDir }) => commonDir);
    case "cotenant":
      return [commonDirAt(effect.cwd ?? contexts.cwd, env)];
    default:
      return [];
  }
}

const PATH_OUT = /(?:\.\.|(?<![\w.:/-])(?:[A-Za-z]:)?(?=[/\\]))(?:[/\\][^\s'"`(),;:*?]+)*/g;
const MOST_MENTIONS = 20;

/**
 * The tree that a script runs in, its submodules that have changes, any tree that its arguments lead into and, at the
 * top of a workspace, those below.
 */
export function treesInReach({ cwd, step }: EffectOf<"opaque">, contexts: RepoContexts, statuses: Statuses): Tree[] {
  const folder = cwd ?? contexts.cwd;
  const own = treeAt(folder, contexts.runtime.env);
  const mentioned = (step.command?.args ?? [])
    .flatMap(({ text }) => text.match(PATH_OUT) ?? [])
    .slice(0, MOST_MENTIONS);
  const others = mentioned.flatMap(
    (location) => treeAt(canonical(path.resolve(folder, location)), contexts.runtime.env) ?? [],
  );
  return own
    ? [own, ...changedSubmodules(own, statuses), ...others.filter(({ commonDir }) => commonDir === own.commonDir)]
    : workspaceTrees(contexts, folder);
}

/** If git is too slow to say, the call's own tree is still judged. */
const changedSubmodules = (tree: Tree, statuses: Statuses): Tree[] =>
  submodulesOf(tree, (name) => orUndefined(() => statuses.of(tree))?.dirty.has(name) === true).flatMap((inner) => [
    inner,
    ...changedSubmodules(inner, statuses),
  ]);

function workspaceTrees({ here }: RepoContexts, folder: string): Tree[] {
  const repositories = here && !isInRepository(here) ? repositoriesOf(here.scope) : [];
  return repositories
    .flatMap(({ commonDir }) => primaryTree(commonDir) ?? [])
    .filter(({ root }) => isWithin(root, folder));
}
