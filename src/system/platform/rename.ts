import fs from "node:fs";
import { codeOf } from "../errors.ts";
import { pause } from "../time.ts";
import { SYSTEM } from "./system.ts";

const PAUSES = SYSTEM.locksOpenFiles ? [1, 5, 10, 25, 50, 100, 200, 300, 300] : [];

/** Windows refuses for as long as a reader or a virus scanner has either file open, which is seldom long. */
export function renameOver(from: string, to: string): void {
  for (const delay of PAUSES) {
    try {
      fs.renameSync(from, to);
      return;
    } catch (error) {
      if (!["EPERM", "EACCES", "EBUSY"].includes(codeOf(error) ?? "")) throw error;
      pause(delay);
    }
  }
  fs.renameSync(from, to);
}
