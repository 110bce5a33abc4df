// What an edit tool would do.

import type { FileEdit, Replacement } from "./call.ts";
import type { Content } from "./effect.ts";
import { pathOf } from "./shell/host.ts";
import type { World } from "./world/world.ts";

export function applyEdits(edits: readonly FileEdit[], cwd: string, disk: World): void {
  const at = (name: string): string => pathOf(name, cwd, disk) ?? name;
  for (const edit of edits) {
    const file = at(edit.path);
    switch (edit.type) {
      case "write":
        disk.replace(file, true, edit.content === undefined ? undefined : { bytes: Buffer.from(edit.content) });
        break;
      case "change":
        disk.edit(file, edit.replacements && replacedIn(file, edit.replacements, disk));
        break;
      case "delete":
        disk.remove(file, true);
        break;
      case "move":
        disk.move(file, at(edit.to), true);
    }
  }
}

/** The file after the replacements. Undefined if one finds no match, or finds several without `all`. */
export function replacedIn(file: string, replacements: readonly Replacement[], disk: World): Content | undefined {
  // One character to a byte, so that whatever is not UTF-8 comes through unharmed.
  let text = disk.kindOf(file) ? disk.read(file)?.toString("latin1") : "";
  for (const replacement of replacements) text = text === undefined ? undefined : replaced(text, replacement);
  return text === undefined ? undefined : { bytes: Buffer.from(text, "latin1") };
}

function replaced(text: string, replacement: Replacement): string | undefined {
  const [from = "", to = ""] = [replacement.from, replacement.to].map((part) => Buffer.from(part).toString("latin1"));
  if (from === "") return text === "" ? to : undefined;
  const allCrlf = text.includes("\r\n") && !/(?<!\r)\n/.test(text);
  const spelled = (part: string): string => (allCrlf || !text.includes(from) ? part.replace(/\r?\n/g, "\r\n") : part);
  const around = text.split(spelled(from));
  return around.length === 2 || (around.length > 2 && replacement.all) ? around.join(spelled(to)) : undefined;
}
