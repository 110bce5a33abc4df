import { Command as Commander } from "commander";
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
