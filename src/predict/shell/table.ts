/** Entries for a map, one for each of several names that are written with spaces between them. */
export const each = <T>(names: string, value: T): [string, T][] => names.split(/\s+/).map((name) => [name, value]);
