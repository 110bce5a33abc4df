import type { Command } from "commander";
import { addHook } from "./hook.ts";
import { addInstall } from "./install.ts";
import { addUninstall } from "./uninstall.ts";

export const setupCommands: readonly ((program: Command) => void)[] = [addInstall, addUninstall, addHook];
