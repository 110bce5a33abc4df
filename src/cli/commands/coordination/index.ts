import type { Command } from "commander";
import { addClaim } from "./claim.ts";
import { addGate } from "./gate.ts";
import { addKeepLeases } from "./keep-leases.ts";
import { addRelease } from "./release.ts";
import { addSlot } from "./slot.ts";

export const coordinationCommands: readonly ((program: Command) => void)[] = [
  addClaim,
  addRelease,
  addSlot,
  addGate,
  addKeepLeases,
];
