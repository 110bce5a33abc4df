import type { Change, Content, Step } from "./effect.ts";
import type { Archives } from "./world/archives.ts";

/**
 * The disk as it will be at some point of a line. Paths are absolute. A change is noted as effects of the current
 * step and is seen by later steps; nothing is ever written.
 */
export interface Disk {
  /** Starts the next step. When its command is not `certain`, later steps still see the work that it would remove. */
  begin(step: Step): void;
  /** Notes an effect that is not a change to a file. */
  note(change: Change): void;

  /** Without following a symlink in the last position. */
  kindOf(place: string): "file" | "folder" | "link" | undefined;
  /** The canonical path, with every symlink followed. */
  resolve(place: string): string;
  list(folder: string): string[];
  /** A file's bytes, where they are known. */
  read(file: string): Buffer | undefined;
  /** When a file was last changed, if nothing in the line may have changed that. */
  modifiedAt(place: string): number | undefined;
  /** The files under a folder that may hold work, found without walking it. */
  workUnder(folder: string): string[];

  readonly archives: Archives;
  /** Files that hold a filter's output that cannot be foreseen, each with the file that was filtered. */
  readonly filtered: Map<string, string>;

  makeFolder(folder: string): void;
  /** Gives a file another time, which is no effect. */
  retime(file: string): void;
  makeLink(link: string, target: string, named: boolean): void;
  /** A targeted change, through symlinks. It makes the file if there is none. */
  edit(file: string, content?: Content): void;
  /** New content for the whole file, through symlinks. */
  replace(file: string, named: boolean, content?: Content): void;
  /** A file, a symlink, or a folder with all that is in it. */
  remove(place: string, named: boolean): void;
  /** `to` is the final name, not a folder to move into. */
  move(from: string, to: string, named: boolean): void;
  /** `to` is the final name. A folder is merged into one that is there. */
  copy(from: string, to: string, named: boolean): void;
}
