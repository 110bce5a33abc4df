// Refspecs and short ref names, as text.

export interface Refspec {
  readonly force: boolean;
  readonly source: string;
  readonly target: string | undefined;
}

export function refspecOf(text: string): Refspec {
  const [, plus, source = "", target] = /^(\+)?(.*?)(?::([^:]*))?$/s.exec(text) ?? [];
  return { force: plus !== undefined, source, target };
}

/** The full name that git takes a short one for, among the refs that exist. */
export function fullName(name: string, exists: (ref: string) => boolean): string | undefined {
  const candidates = ["", "refs/", "refs/tags/", "refs/heads/", "refs/remotes/"].map((prefix) => prefix + name);
  return [...candidates, `refs/remotes/${name}/HEAD`].find((ref) => ref.startsWith("refs/") && exists(ref));
}

/** What a name becomes under a pair of patterns with at most one `*` each. */
export function mapped(name: string, from: string, to: string): string | undefined {
  const [before = "", after] = from.split("*");
  if (after === undefined) return name === from ? to : undefined;
  if (!name.startsWith(before) || !name.slice(before.length).endsWith(after)) return undefined;
  return to.replace("*", () => name.slice(before.length, name.length - after.length));
}

/** The remote's ref that a local one follows. */
export const followedBy = (ref: string, refspecs: readonly Refspec[]): string | undefined =>
  refspecs.map(({ source, target }) => target && mapped(ref, target, source)).find(Boolean);
