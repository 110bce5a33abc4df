// A file as a list of lines. The first stands for the file itself and its mode, so that making, deleting and
// `chmod` are changes to a line like any other. A binary, huge or unsaved file has one more line, which names its blob.

import type { Contents, Version } from "../../store/contents.ts";
import { coreSetting } from "../../system/git/trees.ts";

const HEADER = "\0mode ";
const WHOLE = "\0blob ";
const LARGEST_TEXT = 4 * 1024 * 1024;

/** Lines keep their ends and are read as Latin-1, so that joining them gives the very bytes back. */
export function linesOf(contents: Contents, version: Version | null): string[] {
  if (!version) return [];
  const bytes = contents.read(version.blob);
  const isText = bytes && bytes.length <= LARGEST_TEXT && !bytes.includes(0) && version.mode !== "120000";
  const body = isText ? (bytes.toString("latin1").match(/[^\n]*\n|[^\n]+/g) ?? []) : [WHOLE + version.blob];
  const ignoresBit = version.mode === "100755" && coreSetting(contents.repo.commonDir, "filemode") === "false";
  return [HEADER + (ignoresBit ? "100644" : version.mode), ...body];
}

/** How many lines a write added, if none of them is left in any layout. Otherwise 0. */
export function wipedLines(contents: Contents, versions: Record<"before" | "written" | "now", Version | null>): number {
  const essence = (version: Version | null): Set<string> => new Set(linesOf(contents, version).map(withoutLayout));
  const [before, now] = [essence(versions.before), essence(versions.now)];
  const added = [...essence(versions.written)].filter((line) => !before.has(line));
  return added.some((line) => now.has(line)) ? 0 : added.length;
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

/** Whether a line is text, and not one that stands for the file or its blob. */
export const isText = (line: string): boolean => !line.startsWith("\0");

/** git's `autocrlf` makes the two line ends one. */
export const withoutCarriageReturn = (line: string): string =>
  line.endsWith("\r\n") ? `${line.slice(0, -2)}\n` : line;

export const withoutSpace = (line: string): string => line.replace(/[ \t\r\n]+/g, "");

/** What is left when a formatter has had its way. */
export const withoutLayout = (line: string): string => line.replace(/[ \t\r\n;,()'"`]+/g, "");
