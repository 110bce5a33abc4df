/** One rule's objection to a call. */
export interface Finding {
  readonly rule: string;
  readonly level: "warn" | "ask" | "block";
}
