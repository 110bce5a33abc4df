// A lock that a killed process cannot leave half-made. It is a folder with one record in it, named by a token.
// A full folder is renamed into place, which fails while another full one is there. Releasing removes the token's own
// file, so a late release cannot hit the next holder.

import fs from "node:fs";
import path from "node:path";
import { codeOf } from "../errors.ts";
import { freshId } from "../hash.ts";
import { SYSTEM } from "../platform/system.ts";
import { TEMPORARY_SUFFIX } from "./files.ts";
import type { Shape } from "./shape.ts";
import type { State } from "./state.ts";

export interface LockHolder<T> {
  readonly token: string;
  readonly record: T;
  /** When it took the lock or last gave a sign of life. */
  readonly seenAt: number;
}

/** What renaming onto a full folder fails with. Windows says EPERM. */
const TAKEN: readonly string[] = SYSTEM.folderIsTaken;

export class Lock<T extends object> {
  private readonly state: State;

  constructor(
    state: State,
    private readonly name: string,
    private readonly shape: Shape<T>,
  ) {
    // A damaged record is only a free lock, so it is kept out of the damage that stops the guard.
    this.state = state.apart();
  }

  holder(): LockHolder<T> | undefined {
    for (const entry of this.state.list(this.name)) {
      const record = this.state.read(`${this.name}/${entry}`, this.shape);
      const seenAt = this.state.modifiedAt(`${this.name}/${entry}`);
      if (record && seenAt !== undefined) return { token: path.basename(entry, ".json"), record, seenAt };
    }
    return undefined;
  }

  /** Of any number of racers exactly one gets true, and the lock is never seen taken without its record. */
  take(token: string, record: T): boolean {
    this.sweep();
    return this.staged(token, record, (staging) => {
      try {
        fs.renameSync(this.state.path(staging), this.state.path(this.name));
        return true;
      } catch (error) {
        if (TAKEN.includes(codeOf(error) ?? "")) return false;
        throw error;
      }
    });
  }

  /** Replaces the record of a holder that is still there. */
  update(token: string, record: T): boolean {
    return this.staged(
      token,
      record,
      (staging) =>
        this.state.has(this.fileOf(token)) && this.state.move(`${staging}/${token}.json`, this.fileOf(token)),
    );
  }

  touch(token: string, at: number): void {
    this.state.touch(this.fileOf(token), at);
  }

  /** True for the one caller that released it. */
  release(token: string): boolean {
    const removed = this.state.remove(this.fileOf(token));
    this.removeIfEmpty();
    return removed;
  }

  /** Clears away whatever fills the folder without being a holder. A newer release's record is left alone. */
  sweep(): void {
    for (const entry of this.state.list(this.name)) {
      const file = `${this.name}/${entry}`;
      if (this.state.read(file, this.shape) || this.state.damage.get(this.state.path(file))?.newer) continue;
      this.state.removeFolder(file);
    }
    this.removeIfEmpty();
  }

  private staged(token: string, record: T, publish: (staging: string) => boolean): boolean {
    const staging = `${this.name}.${freshId()}${TEMPORARY_SUFFIX}`;
    try {
      this.state.write(`${staging}/${token}.json`, record);
      return publish(staging);
    } finally {
      this.state.removeFolder(staging);
    }
  }

  private removeIfEmpty(): void {
    try {
      fs.rmdirSync(this.state.path(this.name));
    } catch {
      // It is gone already, or the next holder has it.
    }
  }

  private fileOf(token: string): string {
    return `${this.name}/${token}.json`;
  }
}
