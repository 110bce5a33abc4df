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
import { NAMERS } from "./names.ts";
import { READERS } from "./readers.ts";
import type { Program } from "./run.ts";
import { RUNNERS } from "./runners.ts";

const TABLES = [
  READERS,
  FILTERS,
  NAMERS,
  RUNNERS,
  REMOVERS,
  COPIERS,
  MAKERS,
  WRITERS,
  EDITORS,
  PATCHERS,
  ARCHIVERS,
  DOWNLOADERS,
];
const PROGRAMS = byName<Program>(Object.assign({ find, rsync, "grep egrep fgrep": grep }, ...TABLES));

/** Homebrew's names for the GNU tools. */
const GNU_PREFIX = /^g(?=(rm|mv|cp|ln|sed|awk|find|tar|grep|sort|head|tail|realpath|readlink|mktemp|truncate)$)/;

/** The model of a command's program. One that has none is opaque. */
export function programFor({ program, script, args }: ShellCommand): Program | undefined {
  if (script) return undefined;
  const model = PROGRAMS.get(program.replace(GNU_PREFIX, ""));
  const onlyAsks = /^--(version|help)$/.test(args[0]?.text ?? "") && (model !== undefined || args.length === 1);
  return onlyAsks ? () => ({}) : model;
}
