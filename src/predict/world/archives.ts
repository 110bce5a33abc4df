// The archives that a line makes. Their bytes are not worked out, but their members are known.

import type { Content } from "../effect.ts";
import { HOLE } from "../shell/words.ts";

export interface Member {
  readonly name: string;
  readonly content?: Content;
}

export class Archives {
  /** By placeholder text, and by the path of each file that holds an archive. */
  readonly members = new Map<string, readonly Member[]>();
  private packed = 0;

  /** Returns a placeholder text for the archive, which can travel through a pipe or a redirect. */
  pack(members: readonly Member[]): string {
    const text = `${HOLE}archive ${++this.packed}${HOLE}`;
    this.members.set(text, members);
    return text;
  }

  /** Notes that a file holds an archive, if `text` is the placeholder of one. */
  keep(file: string, text: string): void {
    const members = text.startsWith(HOLE) && this.members.get(text);
    if (members) this.members.set(file, members);
  }
}
