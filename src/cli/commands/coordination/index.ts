import type { Command } from "commander";
import { claimCommand } from "./claim.ts";
import { gateCommand } from "./gate.ts";
import { keepLeasesCommand } from "./keep-leases.ts";
import { releaseCommand } from "./release.ts";
import { slotCommand } from "./slot.ts";

export const coordinationCommands: readonly ((program: Command) => void)[] = [
  claimCommand,
  releaseCommand,
  slotCommand,
  gateCommand,
  keepLeasesCommand,
];
