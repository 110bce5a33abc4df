import { legacyDamage } from "../../config/checkout-guard.ts";
import type { Makers } from "../../ownership/makers.ts";
import { ownersFrom } from "../../ownership/owner.ts";
import type { LayoutFacts } from "../../rules/facts.ts";
import { freeFolderFor, markerNames, movesFolder, type Zone, zoneAt } from "../../sessions/zones.ts";
import { cached, lazy } from "../../system/collections.ts";
import { commonDirAt, treeAt, treesOf } from "../../system/git/trees.ts";
import { canonical, isWithin } from "../../system/paths.ts";
import { isHomeGone } from "../notices/drift.ts";
import type { RepoContext } from "../repo-context.ts";
import { tamperedBy } from "./own-files.ts";

export function layoutFacts({ scope, sessions, session: caller }: RepoContext, makers: Makers): LayoutFacts {
  const { env } = scope.runtime;
  const zones = new Map<string, Zone | undefined>();
  const homeIsHere = lazy(() => {
    const home = caller?.home;
    if (home === undefined) return false;
    const sharesWorkspace =
      caller?.isolated === true && scope.workspace !== undefined && isWithin(home, scope.workspace);
    return sharesWorkspace || commonDirAt(home, env) === scope.commonDir;
  });
  const wasMadeByCaller = ({ root }: Zone): boolean =>
    ownersFrom(sessions, caller, makers.of("tree", root)).some(
      ({ relation }) => relation === "caller" || relation === "kin",
    );
  return {
    trees: lazy(() => treesOf(scope.commonDir)),
    treeOf: (location) => treeAt(location, env),
    zoneOf: (location) => cached(zones, location, () => zoneAt(scope, location)),
    folderFor: (branch) => freeFolderFor(movesFolder(scope, caller), scope.commonDir, branch),
    targetOf: canonical,
    homeIsHere,
    homeIsGone: () => caller !== undefined && isHomeGone(scope, caller),
    isCallers: (zone) =>
      caller !== undefined && (zone.root === caller.home || markerNames(zone, caller) || wasMadeByCaller(zone)),
    tamperedBy: (write) => tamperedBy(scope, write, homeIsHere()),
    damage: () => {
      // A session whose record is damaged would pass for nobody.
      sessions.present();
      return [...new Map([...scope.registry.damage, ...scope.state.damage]).values(), ...legacyDamage(scope)];
    },
  };
}
