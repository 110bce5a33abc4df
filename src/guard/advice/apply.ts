// Makes a remedy's changes in the text of a call.

import type { Call } from "../../predict/call.ts";
import type { Step } from "../../predict/effect.ts";
import type { Command, Move, Remedy } from "../../rules/advice/remedy.ts";
import { relativeTo } from "../../system/paths.ts";
import { shellLine, shellWord } from "../../system/text.ts";
import { joined, type Part, type Rewritten, rewritten } from "./bash-line.ts";
import { inPowerShell } from "./powershell-line.ts";

/** The line to run in place of the call. Undefined where the remedy cannot be put into it. */
export function applied({ replaces = [], move }: Remedy, call: Call, acting: readonly Step[]): string | undefined {
  // A narrower form of one of a script's commands would not do the script's job.
  if (replaces.some(([{ command }]) => command?.inScript)) return undefined;
  if (call.kind !== "shell") return move && shellLine(move.argv);
  const offsetOf = ({ command }: Step): number => command?.typed?.offset ?? -1;
  const changes = new Map(replaces.map(([step, commands]) => [offsetOf(step), commands.map(spelled)]));
  // `bash -c 'a; b'` goes as a whole, so all that it does must be in the remedy.
  const isDropped = (step: Step): boolean =>
    changes.has(offsetOf(step)) &&
    step.command?.typed?.program !== "gh" &&
    !step.command?.inScript?.isInHook &&
    !replaces.some(([other]) => offsetOf(other) === offsetOf(step) && other.git?.verb === step.git?.verb);
  if (acting.some(isDropped)) return undefined;
  if (call.dialect === "powershell") {
    const commands = new Map(replaces.map(([step, each]) => [offsetOf(step), each]));
    return inPowerShell(call.command, commands, move && { ...move, offset: offsetOf(move.before) });
  }
  const line = rewritten(call.command, changes);
  if (!line) return undefined;
  return (move ? moved(line, line.partOf(offsetOf(move.before)), move) : joined(line.parts)) || undefined;
}

function spelled({ argv: [program = "", ...args], folder }: Command): string {
  if (folder === undefined) return shellLine([program, ...args]);
  return program === "git"
    ? shellLine(["git", "-C", folder, ...args])
    : `(${shellLine(["cd", folder])} && ${shellLine([program, ...args])})`;
}

/** The rest runs only if the tree was made. `cd "$(…)"` would not do: after a failure it stays where it is. */
function moved({ parts, afterLast }: Rewritten, index: number, { argv, cwd, from, to, before }: Move): string {
  const start =
    parts[index]?.after === "||" ? parts.findLastIndex(({ after }, at) => at < index && after !== "||") : index;
  const [earlier, rest] = [parts.slice(0, start), parts.slice(start)];
  const after = rest[0]?.after ?? afterLast ?? "&&";
  if (rest.length === 0) return joined([...earlier, { after, text: shellLine(argv) }]);
  // A part such as `(cd src && …)` goes to its folder by itself.
  const changesFolder = ({ text }: Part): boolean => /\b(cd|pushd)\s/.test(text);
  const isInnerFolder = rest.slice(0, 1).some(changesFolder) && !earlier.some(changesFolder);
  const folder = relativeTo(from, isInnerFolder ? cwd : (before.command?.typed?.cwd ?? from));
  const entering = `tree=$(${shellLine(argv)}) && cd "$tree"${folder && `/${shellWord(folder)}`}`;
  const text = joined(rest)
    .split(from)
    .reduce((all, piece) => all + (/^[\w.-]/.test(piece) ? from : to) + piece);
  const isChain = rest.slice(1).every((part) => part.after === "&&");
  return joined([
    ...earlier,
    { after, text: `${entering} && ${isChain ? text : `{ ${text}${text.endsWith("&") ? "" : ";"} }`}` },
  ]);
}
