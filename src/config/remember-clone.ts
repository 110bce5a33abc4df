import { UserError } from "../system/errors.ts";
import { canonical } from "../system/paths.ts";
import type { Runtime } from "../system/runtime.ts";
import { writeWhole } from "../system/state/files.ts";
import { decodeText, shown } from "../system/text.ts";
import { encodeEdited, readBytesIfAny } from "../system/text-file.ts";
import { JsonMistake, withRoot, withValue } from "./json-edits.ts";
import { userConfigFile } from "./load.ts";

/** Notes a clone's folder under `clones` in the user's own file, keeping its comments, layout and encoding. */
export function rememberClone(runtime: Runtime, ownerAndName: string, folder: string): void {
  // The file may be a link into the user's dotfiles, and must stay one.
  const file = canonical(userConfigFile(runtime));
  const bytes = readBytesIfAny(file);
  try {
    const text = withValue(withRoot(bytes ? decodeText(bytes) : ""), ["clones", ownerAndName], folder);
    writeWhole(file, encodeEdited(text, bytes));
  } catch (error) {
    if (!(error instanceof JsonMistake)) throw error;
    const message = `${shown(file)}:${error.line} has a mistake, so the clone was not noted there`;
    throw new UserError(message, "Mend that line and try again.");
  }
}
