import { UserError } from "../system/errors.ts";
import { canonical } from "../system/paths.ts";
import type { Runtime } from "../system/runtime.ts";
import { writeWhole } from "../system/state/files.ts";
import { decodeText, shown } from "../system/text.ts";
import { encodeEdited, readBytesIfAny } from "../system/text-file.ts";
import { jsonc, lineAt, parse } from "./jsonc.ts";
import { userConfigFile } from "./load.ts";

/** Notes a clone's folder under `clones` in the user's own file, keeping its comments, layout and encoding. */
export function rememberClone(runtime: Runtime, ownerAndName: string, folder: string): void {
  // The file may be a link into the user's dotfiles, and must stay one.
  const file = canonical(userConfigFile(runtime));
  const bytes = readBytesIfAny(file);
  const saved = bytes ? decodeText(bytes) : "";
  const { root, mistake } = parse(saved);
  const { applyEdits, findNodeAtLocation, modify } = jsonc();
  const clones = root && findNodeAtLocation(root, ["clones"]);
  const obstacle = mistake ?? [root, clones].find((node) => node && node.type !== "object");
  if (obstacle) {
    throw new UserError(
      `${shown(file)}:${lineAt(saved, obstacle.offset)} has a mistake, so the clone was not noted there`,
      "Mend that line and try again.",
    );
  }
  const eol = saved.includes("\r\n") ? "\r\n" : "\n";
  const text = root ? saved : `${saved.trim() && saved.trimEnd() + eol}{}${eol}`;
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { eol, insertSpaces: !indent.includes("\t"), tabSize: indent.length };
  // The new key goes first. At the end it would come between the last key and that key's comment.
  const edits = modify(text, ["clones", ownerAndName], folder, { formattingOptions, getInsertionIndex: () => 0 });
  writeWhole(file, encodeEdited(applyEdits(text, edits), bytes));
}
