import type { Entry } from "../../system/git/dirty-paths.ts";
import type { Content, Work } from "../effect.ts";

/** What a path holds on disk, in an index or in a commit, with the uncommitted work that is part of that content. */
export interface FileState {
  /** Versions with the same id have the same content. */
  readonly id: string;
  readonly work: readonly Work[];
  /** Its mode and blob, if git has it as an object. */
  readonly entry?: Entry;
  readonly bytes?: Buffer;
  /** The real file that holds its bytes now. */
  readonly file?: string;
  /** The repository whose objects hold its blob. */
  readonly commonDir?: string;
}

export const ABSENT: FileState = { id: "", work: [] };

export const exists = (version: FileState): boolean => version.id !== ABSENT.id;

/** Its content cannot be foreseen, so it may equal any other. */
export const isUnforeseen = (version: FileState): boolean =>
  exists(version) && !version.entry && !version.bytes && !version.file;

export const isSubmodule = (version: FileState): boolean => version.entry?.mode === "160000";

export const isLink = (version: FileState): boolean => version.entry?.mode === "120000";

export const ofEntry = (commonDir: string, entry: Entry | undefined, work: readonly Work[] = []): FileState =>
  entry ? { id: `${entry.mode} ${entry.blob}`, entry, commonDir, work } : { ...ABSENT, work };

export const ofRealFile = (file: string, work: readonly Work[]): FileState => ({ id: `file ${file}`, file, work });

export function contentOf({ entry, bytes }: FileState): Content | undefined {
  if (bytes) return { bytes };
  return entry && { blob: entry.blob };
}

export const stagedWorkIn = ({ work }: FileState): Work[] => work.filter(({ layer }) => layer === "staged");

export const workKey = ({ tree, path, layer }: Work): string => `${tree.gitDir}\0${tree.root}\0${path}\0${layer}`;

export const sameFile = (a: Work, b: Work): boolean => a.path === b.path && a.tree.root === b.tree.root;
