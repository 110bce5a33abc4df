// Reading what a client sends. A field of the wrong type counts as absent, and an absent one that is needed is named.
import { messageOf, UserError } from "../system/errors.ts";
import { printable } from "../system/text.ts";

export type Fields = Readonly<Record<string, unknown>>;

const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const fieldsOf = (value: unknown): Fields => (isFields(value) ? value : {});

export const textOf = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);

/** An id, a name or a path, where an empty one is none. */
export const nameOf = (value: unknown): string | undefined => textOf(value) || undefined;

export const listOf = (value: unknown): Fields[] => (Array.isArray(value) ? value.map(fieldsOf) : []);

export function pidOf(value: unknown): number | undefined {
  const pid = typeof value === "string" ? Number(value) : value;
  return typeof pid === "number" && Number.isInteger(pid) && pid > 0 ? pid : undefined;
}

export function required(fields: Fields, key: string): string {
  const value = textOf(fields[key]);
  if (value === undefined) throw new UserError(`the hook's payload has no text in "${key}"`);
  return value;
}

export function requiredName(fields: Fields, key: string): string {
  if (fields[key] === "") throw new UserError(`"${key}" is empty in the hook's payload`);
  return required(fields, key);
}

/** A table's entry for a key that came from outside, which may be "constructor". */
export const entryFor = <T>(table: Readonly<Record<string, T>>, key: unknown): T | undefined =>
  typeof key === "string" && Object.hasOwn(table, key) ? table[key] : undefined;

export function parsePayload(text: string): Fields {
  // Trimming also drops a byte order mark.
  const json = text.trim();
  if (json === "") throw new UserError("the hook's payload is empty");
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch (error) {
    // The parser's own message quotes the payload, which may hold a secret.
    const position = /at position \d+/.exec(messageOf(error))?.[0] ?? "";
    throw new UserError(printable(`the hook's payload is not JSON ${position}`.trim()));
  }
  if (!isFields(value)) throw new UserError("the hook's payload is not a JSON object");
  return value;
}

export const eventNameIn = (payload: Fields): string | undefined =>
  nameOf(payload.hook_event_name ?? payload.hookEventName ?? payload.hookName);
