// Ways to compare single lines.

/** Whether a line is text, and not one that stands for the file or its blob. */
export const isText = (line: string): boolean => !line.startsWith("\0");

/** git's `autocrlf` makes the two line ends one. */
export const withoutCarriageReturn = (line: string): string =>
  line.endsWith("\r\n") ? `${line.slice(0, -2)}\n` : line;

export const withoutSpace = (line: string): string => line.replace(/[ \t\r\n]+/g, "");

/** What is left when a formatter has had its way. */
export const withoutLayout = (line: string): string => line.replace(/[ \t\r\n;,()'"`]+/g, "");

/** It is more than braces and blanks, which any two texts share. */
export const isWorded = (line: string): boolean => /[\w\x80-\xff]/.test(line);
