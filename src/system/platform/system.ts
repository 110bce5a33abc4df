// How the systems differ. Code outside this folder asks these facts, and never the system's name.

const [isWindows, isMac] = [process.platform === "win32", process.platform === "darwin"];

export const SYSTEM = {
  /** For data that is keyed by it, such as a task's `platforms`. */
  name: process.platform,
  /** The shell of a client that has one shell tool. */
  shell: isWindows ? "powershell" : "bash",
  /** The exit statuses by which the system's shell says that it found no command. */
  cannotStart: isWindows ? [9009] : [126, 127],
  /** The errors of a rename onto a folder that is there. */
  folderIsTaken: ["ENOTEMPTY", "EEXIST", ...(isWindows ? ["EPERM"] : [])],
  hasProc: process.platform === "linux",
  /** Owners, modes, process groups and named pipes. */
  isPosix: !isWindows,
  /** `cp` and its like are BSD's. */
  hasBsdTools: isMac,
  /** One watch covers a whole tree. */
  watchesRecursively: isWindows || isMac,
  /** Events come in the order of the changes, and none is put off. */
  ordersEvents: process.platform === "linux",
  /** Its disks usually ignore letter case. */
  foldsNames: isWindows || isMac,
  /** A folder cannot be removed or renamed while a process stands in it, nor a file while it is open. */
  locksOpenFiles: isWindows,
} as const;
