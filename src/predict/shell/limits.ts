/** How far a line is followed. Past a limit the rest is unknown, and a destructive verb in it is `unresolved`. */
export const LIMITS = {
  /** Characters in one line, here-documents included. */
  lineLength: 1_000_000,
  /** Compound commands, substitutions, functions and shells inside each other. */
  nesting: 100,
  /** Commands followed in one line, counting each turn of a loop. */
  commands: 20_000,
  /** Turns of a loop over a known list. */
  turns: 2_000,
  /** Turns of a loop that only a condition ends. */
  rounds: 100,
  /** Values that a variable, or the current folder, may have after branches. */
  alternatives: 8,
  /** Words that braces or `seq` make. */
  words: 10_000,
  /** Folder entries looked at for one glob or one `find`. */
  entries: 50_000,
  /** Files followed for one `grep -l`, or in one archive. */
  searched: 2_000,
  /** Characters in one value, output or file that is followed. */
  text: 4_000_000,
  /** Bytes in a script or a task file. Past this limit and the next four, a script is opaque. */
  scriptSize: 256_000,
  /** Scripts and tasks that run inside each other. */
  scriptDepth: 16,
  /** Targets, tasks or packages in one run of a task runner. */
  tasks: 300,
  /** Commands followed in all the scripts of one line. */
  scriptCommands: 3_000,
  /** Milliseconds after which a line's scripts are no longer followed. At most half of the deadline goes to them. */
  scriptTime: 2_000,
} as const;

/** The message completes "cotenant cannot tell …". */
export class LimitError extends Error {}

/** The engine's own limits, on the stack and on the size of a string, are RangeErrors. */
export const isPastLimit = (error: unknown): boolean => error instanceof LimitError || error instanceof RangeError;
