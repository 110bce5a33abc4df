// A file as a list of lines. The first stands for the file itself and its mode, so that making, deleting and
// `chmod` are changes to a line like any other. A binary, huge or unsaved file has one more line, which names its blob.

import type { Contents } from "../../store/contents.ts";
import type { Version } from "../../store/version.ts";
import { coreSetting } from "../../system/git/trees.ts";

const HEADER = "\0mode ";
const WHOLE = "\0blob ";
const LARGEST_TEXT = 4 * 1024 * 1024;

/** Lines keep their ends and are read as Latin-1, so that joining them gives the very bytes back. */
export function linesOf(contents: Contents, version: Version | null): string[] {
  if (!version) return [];
  const bytes = contents.exceeds(version.blob, LARGEST_TEXT * 1.01) ? undefined : contents.read(version.blob);
  const isText = bytes && bytes.length <= LARGEST_TEXT && !bytes.includes(0) && version.mode !== "120000";
  const body = isText ? (bytes.toString("latin1").match(/[^\n]*\n|[^\n]+/g) ?? []) : [WHOLE + version.blob];
  const ignoresBit = version.mode === "100755" && coreSetting(contents.repo.commonDir, "filemode") === "false";
  return [HEADER + (ignoresBit ? "100644" : version.mode), ...body];
}

/** The way back. The content is held by `contents`, not saved. Undefined if the lines do not make up one file. */
export function versionFrom(contents: Contents, lines: readonly string[]): Version | null | undefined {
  if (lines.length === 0) return null;
  const [header, ...otherHeaders] = lines.filter((line) => line.startsWith(HEADER));
  const body = lines.filter((line) => !line.startsWith(HEADER));
  if (!header || otherHeaders.length > 0) return undefined;
  const mode = header.slice(HEADER.length);
  const whole = body.find((line) => line.startsWith(WHOLE));
  if (whole) return body.length === 1 ? { mode, blob: whole.slice(WHOLE.length) } : undefined;
  // A line that was once the last may no longer be.
  const ending = body.some((line) => line.endsWith("\r\n")) ? "\r\n" : "\n";
  const ended = body.map((line, index) => (index < body.length - 1 && !line.endsWith("\n") ? line + ending : line));
  return { mode, blob: contents.hold(Buffer.from(ended.join(""), "latin1")) };
}
