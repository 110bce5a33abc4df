import { SECOND } from "../system/time.ts";

/** How much of something each key may use: `most` at one go, and `perSecond` from then on. */
export class Allowance {
  /** When each key will have all of its allowance again. */
  private readonly fullAt = new Map<string, number>();

  constructor(
    private readonly most: number,
    private readonly perSecond: number,
  ) {}

  /** False, with nothing used, if the key has none left. One use may exceed what is left. */
  use(key: string, amount: number): boolean {
    const now = performance.now();
    const fullAt = Math.max(now, this.fullAt.get(key) ?? 0);
    if (fullAt - now >= (this.most / this.perSecond) * SECOND) return false;
    this.fullAt.set(key, fullAt + (amount / this.perSecond) * SECOND);
    return true;
  }

  /** Forgets the keys that have all of theirs. */
  prune(): void {
    for (const [key, fullAt] of this.fullAt) if (fullAt < performance.now()) this.fullAt.delete(key);
  }
}
