import { orUndefined } from "./errors.ts";

/** Kills a process and all in its group. False if nothing of it is left, or the system has no process groups. */
export const killGroup = (leader: number | undefined): boolean =>
  leader !== undefined && leader > 1 && orUndefined(() => process.kill(-leader, "SIGKILL")) === true;
