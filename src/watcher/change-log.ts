import type { Changes } from "../system/git/watched/cookie.ts";
import { freshId } from "../system/hash.ts";

/** Past this many, `git status` is quicker than a look at each. */
const MOST_NAMES = 5000;

/** The paths of one tree that events have named, in order. A token names a place in it. */
export class ChangeLog {
  private era = freshId();
  private names: string[] = [];
  /** Those since the last token was given. */
  private readonly latest = new Set<string>();

  note(name: string): void {
    if (this.latest.add(name).size + this.names.length > MOST_NAMES) this.restart();
  }

  /** Voids every token, for when changes may have been missed. */
  restart(): void {
    [this.era, this.names] = [freshId(), []];
    this.latest.clear();
  }

  since(token: string): Pick<Changes, "token" | "names"> {
    this.names.push(...this.latest);
    this.latest.clear();
    const [era, place] = token.split("-");
    const names = era === this.era ? this.names.slice(Number(place)) : undefined;
    return { token: `${this.era}-${this.names.length}`, names };
  }
}
