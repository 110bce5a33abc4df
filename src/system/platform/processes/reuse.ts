// Windows soon gives a dead process's id to a new one, and listing its processes takes about a second. So hooks share one
// listing, which is made anew once a minute at most.
import fs from "node:fs";
import path from "node:path";
import { orUndefined } from "../../errors.ts";
import { readTextIfAny, userFolder } from "../../paths.ts";
import { MINUTE, SECOND } from "../../time.ts";
import { processTable } from "./table.ts";

/** Whether the process that has this id now began after `seenAt`, when the one that is meant was running. */
export function isReused(pid: number, seenAt: number): boolean {
  if (Date.now() - seenAt < MINUTE) return false;
  const file = path.join(userFolder("cache", process.env), "process-starts.json");
  if (Date.now() - (fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) > MINUTE) {
    const starts = processTable()
      .all()
      .map((each) => [each.pid, each.startedAt]);
    orUndefined(() => {
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, JSON.stringify(Object.fromEntries(starts)));
    });
  }
  return orUndefined(() => JSON.parse(readTextIfAny(file) ?? "")[pid]) > seenAt + 2 * SECOND;
}
