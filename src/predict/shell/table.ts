/** A map from a table in which one key may hold several names, with spaces between them. */
export const byName = <T>(table: Readonly<Record<string, T>>): ReadonlyMap<string, T> =>
  new Map(Object.entries(table).flatMap(([names, value]) => names.split(/\s+/).map((name) => [name, value])));
