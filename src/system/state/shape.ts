/** Tells whether a parsed record is the kind expected. */
export type Shape<T> = (record: unknown) => record is T;

type FieldType = "string" | "number" | "boolean" | "object" | "array";

/** Checks the fields that a reader cannot do without. A schema library would cost the hook more than it runs for. */
export function shapeOf<T>(fields: { readonly [Name in keyof T]?: FieldType }): Shape<T> {
  const required = Object.entries(fields);
  return (record): record is T =>
    typeof record === "object" &&
    record !== null &&
    required.every(([name, type]) => {
      const value = (record as Record<string, unknown>)[name];
      return type === "array" ? Array.isArray(value) : typeof value === type;
    });
}
