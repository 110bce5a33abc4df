import type { ProgramRule } from "../../config/config.ts";
import { byName } from "../shell/table.ts";
import type { ShellCommand } from "../shell/types.ts";
import { ARCHIVERS } from "./files/archives.ts";
import { COPIERS } from "./files/copy.ts";
import { DOWNLOADERS } from "./files/download.ts";
import { find } from "./files/find.ts";
import { EDITORS } from "./files/in-place.ts";
import { MAKERS } from "./files/make.ts";
import { PATCHERS } from "./files/patches.ts";
import { REMOVERS } from "./files/remove.ts";
import { rsync } from "./files/rsync.ts";
import { WRITERS } from "./files/write.ts";
import { FILTERS } from "./filters.ts";
import { grep } from "./grep.ts";
import { runKnown } from "./known/bounds.ts";
import { knownUse } from "./known/match.ts";
import { NAMERS } from "./names.ts";
import { PROCESS_PROGRAMS } from "./processes.ts";
import { READERS } from "./readers.ts";
import { ripgrep } from "./ripgrep.ts";
import type { Program } from "./run.ts";
import { RUNNERS } from "./runners.ts";

const TABLES = [
  READERS,
  FILTERS,
  NAMERS,
  REMOVERS,
  COPIERS,
  MAKERS,
  WRITERS,
  EDITORS,
  PATCHERS,
  ARCHIVERS,
  DOWNLOADERS,
  PROCESS_PROGRAMS,
];
const PROGRAMS = byName<Program>(Object.assign({ find, rsync, rg: ripgrep, "grep egrep fgrep": grep }, ...TABLES));

/** Homebrew's names for the GNU tools. */
const GNU_PREFIX = /^g(?=(rm|mv|cp|ln|sed|awk|find|tar|grep|sort|head|tail|realpath|readlink|mktemp|truncate)$)/;

const STARTERS = byName(RUNNERS);

/** `python3.12` and `pip3` are `python` and `pip`. */
const VERSIONED = /(?<=^(?:python|pip))[\d.]+$/;

/**
 * The model of a command's program. One that has none is opaque. No row of the table overrules the model of a program
 * such as `rm`, but a row does stand in for what a runner would start.
 */
export function programFor(command: ShellCommand, rules: readonly ProgramRule[]): Program | undefined {
  const { script, args } = command;
  const name = command.program.replace(GNU_PREFIX, "").replace(VERSIONED, "");
  const [model, starter] = script ? [] : [PROGRAMS.get(name), STARTERS.get(name)];
  const known = model ? undefined : knownUse({ ...command, program: name }, rules);
  const onlyAsks = /^--(version|help)$/.test(args[0]?.text ?? "") && (model || starter || args.length === 1);
  if (onlyAsks && !script) return () => ({});
  return model ?? (known ? (run) => runKnown(run, known) : starter);
}
