export interface ProcessEntry {
  readonly pid: number;
  readonly parent: number;
  readonly group?: number;
  /** As `pkill` and `killall` know it. */
  readonly name: string;
  /** With its arguments, which may hold secrets. */
  readonly command: string;
  /** This user may signal it. */
  readonly isOwn: boolean;
  readonly startedAt: number;
}

export interface Socket {
  readonly pid: number;
  readonly port: number;
  /** Absent for a socket that listens. */
  readonly remotePort?: number;
}

/** Each answer is looked up once, so it describes one moment. */
export interface ProcessTable {
  all(): readonly ProcessEntry[];
  sockets(): readonly Socket[];
  folderOf(pid: number): string | undefined;
  /** The value that a variable had when the process started. */
  variableOf(pid: number, name: string): string | undefined;
}
