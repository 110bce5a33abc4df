// A call may reach into several repositories. Each judges and records its own share, by its own config.
import path from "node:path";
import { groupBy, unique } from "../base/collections.ts";
import { canonical, isWithin, lstat } from "../base/paths.ts";
import type { Effect, EffectOf, Prediction, Step } from "../effects/effect.ts";
import type { Statuses } from "../git/status.ts";
import { commonDirAt, primaryTree, type Tree, treeAt } from "../git/trees.ts";
import { Blame } from "../ownership/blame.ts";
import { repositoriesOf } from "../repository/repository.ts";
import type { Share } from "./facts/index.ts";
import { isInRepository, type Visits } from "./visit.ts";

/** The repository that the session stands in comes first, and also gets what happens in none. */
export function sharesOf({ steps, effects }: Prediction, visits: Visits, statuses: Statuses): Share[] {
  const here = visits.here && isInRepository(visits.here) ? visits.here.scope.commonDir : undefined;
  // What the line itself will make is no repository or tree yet.
  const existing = (commonDir: string | undefined): string | undefined =>
    commonDir && commonDirAt(commonDir) === commonDir ? commonDir : undefined;
  const isReal = (effect: Effect): boolean =>
    !("tree" in effect && effect.tree) || lstat(effect.tree.gitDir) !== undefined;
  const placed = effects.filter(isReal).flatMap((effect) => {
    const found = unique(commonDirsOf(effect, visits)).flatMap((commonDir) => existing(commonDir) ?? []);
    const isLoose =
      effect.kind === "make-tree" || (effect.kind === "write" && found.length === 0) || effect.kind === "cotenant";
    return unique([...found, ...(isLoose && here ? [here] : [])]).map((commonDir) => ({ commonDir, effect }));
  });
  const byRepository = groupBy(placed, ({ commonDir }) => commonDir);
  const homeOf = (step: Step): string | undefined => existing(step.git?.commonDir) ?? here;
  return unique([here, ...byRepository.keys(), ...steps.map(homeOf)])
    .filter((commonDir) => commonDir !== undefined)
    .map((commonDir) => {
      const visit = visits.to(commonDir);
      const own = byRepository.get(commonDir)?.map(({ effect }) => effect) ?? [];
      const acting = new Set(own.map(({ step }) => step));
      const blame = new Blame(visit.scope, visit.sessions, statuses);
      return {
        visit,
        blame,
        effects: own,
        steps: steps.filter((step) => acting.has(step) || homeOf(step) === commonDir),
      };
    });
}

function commonDirsOf(effect: Effect, visits: Visits): (string | undefined)[] {
  const { env } = visits.runtime;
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
        ...workspaceTrees(visits, effect.within).map(({ commonDir }) => commonDir),
      ];
    case "opaque":
      return treesInReach(effect, visits).map(({ commonDir }) => commonDir);
    case "cotenant":
      return [commonDirAt(effect.cwd ?? visits.cwd, env)];
    default:
      return [];
  }
}

const PATH_OUT = /(?:\.\.|(?<![\w.:/-])(?:[A-Za-z]:)?(?=[/\\]))(?:[/\\][^\s'"`(),;:*?]+)*/g;
const MOST_MENTIONS = 20;

/** The tree that a script runs in, any that its arguments lead into and, at the top of a workspace, those below. */
export function treesInReach({ cwd, step }: EffectOf<"opaque">, visits: Visits): Tree[] {
  const folder = cwd ?? visits.cwd;
  const own = treeAt(folder, visits.runtime.env);
  const mentioned = (step.command?.args ?? [])
    .flatMap(({ text }) => text.match(PATH_OUT) ?? [])
    .slice(0, MOST_MENTIONS);
  const others = mentioned.flatMap((place) => treeAt(canonical(path.resolve(folder, place)), visits.runtime.env) ?? []);
  return own ? [own, ...others.filter(({ commonDir }) => commonDir === own.commonDir)] : workspaceTrees(visits, folder);
}

function workspaceTrees({ here }: Visits, folder: string): Tree[] {
  const repositories = here && !isInRepository(here) ? repositoriesOf(here.scope) : [];
  return repositories
    .flatMap(({ commonDir }) => primaryTree(commonDir) ?? [])
    .filter(({ root }) => isWithin(root, folder));
}
