// From a git command line to its verb: global options, aliases, the repository, and then the verb's own model.
import { isWithin, relativeTo } from "../../system/paths.ts";
import { shown } from "../../system/text.ts";
import type { Reach } from "../effect.ts";
import type { Result } from "../programs/run.ts";
import type { Command, Outcome } from "../shell/types.ts";
import { wordOf } from "../shell/words.ts";
import { workKey } from "../world/version.ts";
import type { World } from "../world/world.ts";
import { aliasesIn, aliasWords, corrected, runInShell } from "./aliases.ts";
import { Invocation, settingsAt, unlessRefused } from "./invocation.ts";
import { outputOf } from "./output.ts";
import { Setup } from "./setup.ts";
import { COMMANDS, optionsOf, type VerbMatch, verbFor } from "./verbs/table.ts";

const EVERYTHING: Reach = ["tracked", "untracked", "commits", "stash", "trees"];
const MOST_ALIASES = 20;

export function predictGit(command: Command, world: World): Result {
  const setup = new Setup(world, command);
  const plainStep = (): void => world.ledger.begin({ command });
  let words = command.args;
  for (let round = 0; round < MOST_ALIASES; round++) {
    const [name, ...rest] = setup.read(words);
    if (!name || setup.lost) {
      plainStep();
      return setup.lost ? { succeeds: false } : {};
    }
    if (!name.known) return unknownCommand(setup, command, name.text);
    const found = verbFor(name.text, rest);
    if (found) return runVerb(setup, command, found);

    const located = setup.site();
    const site = located === "unknown" ? world.places.siteAt(world.runtime.cwd) : located;
    const settings = settingsAt(setup, site);
    const aliases = aliasesIn(settings);
    const alias = aliases.get(name.text.toLowerCase());
    if (alias?.startsWith("!")) {
      plainStep();
      const root = located === "unknown" ? undefined : (site?.root ?? setup.cwd);
      const prefix = root && setup.cwd && isWithin(setup.cwd, root) ? relativeTo(root, setup.cwd) : "";
      return runInShell(setup, alias.slice(1), rest, root, { GIT_PREFIX: prefix && `${prefix}/` });
    }
    if (alias === undefined && aliases.has(name.text.toLowerCase())) return unknownCommand(setup, command, name.text);
    const meant = alias ?? corrected(name.text, settings, [...COMMANDS, ...aliases.keys()]);
    if (meant === undefined) break;
    words = [...(alias === undefined ? [wordOf(meant)] : aliasWords(alias)), ...rest];
  }
  plainStep();
  world.note({ kind: "opaque", cwd: setup.cwd });
  return {};
}

function unknownCommand({ world, cwd }: Setup, command: Command, name: string): Outcome {
  const within = (cwd && world.places.siteAt(cwd)?.root) ?? cwd ?? world.runtime.cwd;
  world.ledger.begin({ command });
  world.note({ kind: "unresolved", why: `which git command ${shown(name)} is`, within, reach: EVERYTHING });
  return {};
}

function runVerb(setup: Setup, command: Command, match: VerbMatch): Result {
  const { name, row, verb } = match;
  const { world } = setup;
  const args = optionsOf(match);
  const located = setup.site();
  const site = located === "unknown" ? undefined : located;
  const use: Invocation["use"] = {
    tree: site?.tree,
    commonDir: site?.commonDir ?? "",
    verb: name,
    options: args.inForce(),
    revisions: args.operands.slice(0, args.separator).map((word) => word.text),
    namesFiles: false,
    changesCheckout: false,
    commits: row.commits,
    stashes: row.stashes,
    mayStop: row.mayStop,
  };
  const git = new Invocation(setup, verb, args, use, site);
  const readOnly = args.stopsEarly || verb.readOnly?.(args);
  world.ledger.begin(readOnly || !site ? { command } : { command, git: use, destructive: row.destroys !== undefined });
  if (readOnly) return located === "unknown" || args.stopsEarly ? {} : outputOf(git);

  if (located === "unknown" && verb.reach) git.unresolved("which repository git would run in");
  else if (located === "unknown" && !verb.anywhere) git.opaque();
  else if (!site && !verb.anywhere) git.fail();
  else perform(git);
  // The model has told revisions from paths by now.
  use.movesOnlyHead = row.movesOnlyHead?.(use);
  use.risky = row.risky?.(use);
  return git.outcome;
}

function perform(git: Invocation): void {
  const { ledger, places } = git.world;
  const keptBefore = places.keptWork();
  const indexFile = git.setup.variable("GIT_INDEX_FILE");
  ledger.changed();
  git.ownCheckout?.useIndex(indexFile && (git.setup.place(indexFile) ?? indexFile.text));
  if (git.site && git.repository.origin === "unknown" && !git.verb.anywhere) git.loseTrack();
  else unlessRefused(() => git.verb.run(git));
  git.ownCheckout?.useIndex(undefined);
  // A commit or stash entry that the line made may have been the last home of some work.
  const kept = places.keptWork();
  const released = [...keptBefore.values()].filter((work) => !kept.has(workKey(work)) && !places.isCheckedOut(work));
  ledger.discard(released, false);
}
