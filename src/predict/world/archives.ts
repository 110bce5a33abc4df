// The archives that a line makes. Their bytes are not worked out, but their members are known.

import type { Content } from "../effect.ts";
import { HOLE } from "../shell/words.ts";

export interface Member {
  readonly name: string;
  readonly content?: Content;
}

export class Archives {
  private readonly members = new Map<string, readonly Member[]>();
  private readonly files = new Map<string, string>();

  /** Returns a placeholder text for the archive, which can travel through a pipe or a redirect. */
  pack(members: readonly Member[]): string {
    const text = `${HOLE}archive ${this.members.size + 1}${HOLE}`;
    this.members.set(text, members);
    return text;
  }

  /** Notes that a file holds an archive, if `text` is the placeholder of one. */
  keep(file: string, text: string): void {
    if (this.members.has(text)) this.files.set(file, text);
  }

  forget(file: string): void {
    this.files.delete(file);
  }

  inText(text: string): readonly Member[] | undefined {
    return this.members.get(text);
  }

  inFile(file: string): readonly Member[] | undefined {
    return this.inText(this.files.get(file) ?? "");
  }
}
