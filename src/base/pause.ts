/** Blocks the thread. For a command that waits its turn, never for a hook. */
export function pause(ms: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}
