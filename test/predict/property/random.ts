/** A seeded source of choices (mulberry32). */
export class Random {
  constructor(private state) {}

  below(limit) {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 15), 1 | this.state);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return Math.floor((((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32) * limit);
  }

  pick(items) {
    return items[this.below(items.length)];
  }

  /** Expands `<name>` from `grammar`, and `{a|b|}` to one of its alternatives. */
  expand(template, grammar) {
    return template
      .replace(/(?<![@^$])\{([^{}]*\|[^{}]*)\}/g, (_, choices) => this.pick(choices.split("|")))
      .replace(/<([a-z]+)>/g, (_, name) => this.expand(this.pick(grammar[name]), grammar));
  }
}
