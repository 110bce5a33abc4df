import { Command as Commander, InvalidArgumentError } from "commander";
import { parseDuration } from "../system/time.ts";
import { reportMisuse } from "./failure.ts";

/** The options that many commands share. docs/commands.md says what each means. */
export interface Flags {
  readonly as?: string;
  readonly json?: boolean;
  readonly yes?: boolean;
  readonly dryRun?: boolean;
}

const SHARED_OPTIONS = {
  as: ["--as <session>", "act as this session"],
  json: ["--json", "print JSON"],
  yes: ["-y, --yes", "go ahead without asking"],
} as const;

/** A command whose usage errors are thrown, so that main.ts sets the exit status. */
export class CliCommand extends Commander {
  constructor(name: string) {
    super(name);
    this.enablePositionalOptions()
      .exitOverride()
      .configureOutput({ outputError: reportMisuse })
      .showHelpAfterError("Add --help to see how it is used.");
  }

  flags(...names: readonly (keyof typeof SHARED_OPTIONS)[]): this {
    for (const name of names) this.option(SHARED_OPTIONS[name][0], SHARED_OPTIONS[name][1]);
    return this;
  }

  /** Every command's help ends with at least one example. */
  examples(...lines: readonly string[]): this {
    return this.addHelpText("after", [lines.length > 1 ? "\nExamples:" : "\nExample:", ...lines].join("\n  "));
  }
}

// Readers for option values. Commander puts their complaints in its usage error.

/** In milliseconds. A bare number is seconds. */
export function asTime(written: string): number {
  const time = parseDuration(/^[\d.]+$/.test(written) ? `${written}s` : written);
  if (time === undefined) throw new InvalidArgumentError("Give a time such as 90s or 10m.");
  return time;
}

export function asCount(written: string): number {
  if (!/^[1-9]\d*$/.test(written)) throw new InvalidArgumentError("Give a whole number from 1 up.");
  return Number(written);
}

export const asCountUpTo =
  (most: number) =>
  (written: string): number => {
    if (asCount(written) > most) throw new InvalidArgumentError(`Give a whole number from 1 to ${most}.`);
    return Number(written);
  };

/** In milliseconds. It needs its unit: 14 could as well mean days as seconds. */
export function asAge(written: string): number {
  const age = written === "0" ? 0 : parseDuration(written);
  if (age === undefined) throw new InvalidArgumentError("Give an age such as 12h or 14d.");
  return age;
}

/** For an option that may be repeated. */
export const asList = (written: string, earlier: readonly string[] = []): string[] => [...earlier, written];
