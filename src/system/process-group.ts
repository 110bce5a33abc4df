/** Kills a process and all in its group. False if nothing of it is left, or the system has no process groups. */
export function endGroup(leader: number | undefined): boolean {
  try {
    return leader !== undefined && leader > 1 && process.kill(-leader, "SIGKILL");
  } catch {
    return false;
  }
}
