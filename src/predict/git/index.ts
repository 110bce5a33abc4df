// From a git command line to its verb: global options, aliases, the repository, and then the verb's own model.
import { isWithin, relativeTo } from "../../system/paths.ts";
import { shown } from "../../system/text.ts";
import type { Reach } from "../effect.ts";
import type { RunResult } from "../programs/run.ts";
import type { Outcome, ShellCommand } from "../shell/types.ts";
import { wordOf } from "../shell/words.ts";
import { workKey } from "../world/version.ts";
import type { World } from "../world/world.ts";
import { aliasesIn, aliasWords, corrected, runInShell } from "./aliases.ts";
import { outputOf } from "./output.ts";
import { GitRun, settingsAt, unlessRefused } from "./run.ts";
import { Setup } from "./setup.ts";
import { COMMANDS, optionsOf, type VerbMatch, verbFor } from "./verbs/table.ts";

const EVERYTHING: Reach = ["tracked", "untracked", "commits", "stash", "trees"];
const MOST_ALIASES = 20;

export function predictGit(command: ShellCommand, world: World): RunResult {
  const setup = new Setup(world, command);
  const plainStep = (): void => world.log.begin({ command });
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

    const located = setup.locate();
    const location = located === "unknown" ? world.repos.locate(world.runtime.cwd) : located;
    const settings = settingsAt(setup, location);
    const aliases = aliasesIn(settings);
    const alias = aliases.get(name.text.toLowerCase());
    if (alias?.startsWith("!")) {
      plainStep();
      const root = located === "unknown" ? undefined : (location?.root ?? setup.cwd);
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

function unknownCommand({ world, cwd }: Setup, command: ShellCommand, name: string): Outcome {
  const within = (cwd && world.repos.locate(cwd)?.root) ?? cwd ?? world.runtime.cwd;
  world.log.begin({ command });
  world.note({ kind: "unresolved", why: `which git command ${shown(name)} is`, within, reach: EVERYTHING });
  return {};
}

function runVerb(setup: Setup, command: ShellCommand, match: VerbMatch): RunResult {
  const { name, row, verb } = match;
  const { world } = setup;
  const args = optionsOf(match);
  const located = setup.locate();
  const location = located === "unknown" ? undefined : located;
  const use: GitRun["use"] = {
    tree: location?.tree,
    commonDir: location?.commonDir ?? "",
    verb: name,
    options: args.inForce(),
    negated: [...args.negated],
    revisions: args.operands.slice(0, args.separator).map((word) => word.text),
    namesFiles: false,
    changesCheckout: false,
    commits: row.commits,
    stashes: row.stashes,
    mayStop: row.mayStop,
  };
  const git = new GitRun(setup, verb, args, use, location);
  const readOnly = args.stopsEarly || verb.readOnly?.(args);
  world.log.begin(readOnly || !location ? { command } : { command, git: use, destructive: row.destroys !== undefined });
  if (readOnly) return located === "unknown" || args.stopsEarly ? {} : outputOf(git);

  if (located === "unknown" && verb.reach) git.unresolved("which repository git would run in");
  else if (located === "unknown" && !verb.anywhere) git.opaque();
  else if (!location && !verb.anywhere) git.fail();
  else perform(git);
  use.changesHead = world.log.effects.some((effect) => effect.kind === "move-head" && effect.step.git === use);
  // Asked last, since the model is what tells revisions from paths.
  use.movesOnlyHead = row.movesOnlyHead?.(use);
  use.risky = row.risky?.(use);
  return git.outcome;
}

function perform(git: GitRun): void {
  const { log, repos } = git.world;
  const keptBefore = repos.keptWork();
  const indexFile = git.setup.variable("GIT_INDEX_FILE");
  log.changed();
  git.ownCheckout?.useIndex(indexFile && (git.setup.pathOf(indexFile) ?? indexFile.text));
  if (git.location && git.repository.origin === "unknown" && !git.verb.anywhere) git.loseTrack();
  else unlessRefused(() => git.verb.run(git));
  git.ownCheckout?.useIndex(undefined);
  // Work that survived only in a commit or stash entry made by the line is lost when that commit or entry goes.
  const kept = repos.keptWork();
  const released = [...keptBefore.values()].filter((work) => !kept.has(workKey(work)) && !repos.isCheckedOut(work));
  log.discard(released, false);
}
