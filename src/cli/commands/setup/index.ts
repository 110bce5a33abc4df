import type { Command } from "commander";
import { addCompletion } from "./completion.ts";
import { addDemo } from "./demo.ts";
import { addHook } from "./hook.ts";
import { addInstall } from "./install.ts";
import { addMcp } from "./mcp.ts";
import { addTrust } from "./trust.ts";
import { addUninstall } from "./uninstall.ts";

export const setupCommands: readonly ((program: Command) => void)[] = [
  addDemo,
  addInstall,
  addUninstall,
  addHook,
  addTrust,
  addMcp,
  addCompletion,
];
