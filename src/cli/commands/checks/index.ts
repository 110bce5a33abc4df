import type { Command } from "commander";
import { addAudit } from "./audit.ts";
import { addDoctor } from "./doctor.ts";
import { addTest } from "./test.ts";

export const checkupCommands: readonly ((program: Command) => void)[] = [addDoctor, addTest, addAudit];
