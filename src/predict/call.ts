export type Dialect = "bash" | "powershell";

/** What an agent asks its client to do, in no client's terms. */
export type Call = ShellCall | EditCall | ToolCall;

export interface ShellCall {
  readonly kind: "shell";
  readonly command: string;
  readonly dialect: Dialect;
}

export interface EditCall {
  readonly kind: "edit";
  readonly edits: readonly FileEdit[];
}

/** A tool that may write files, and of which no more is known. */
export interface ToolCall {
  readonly kind: "tool";
  readonly name: string;
  /** Those of its arguments that may be paths. */
  readonly args?: readonly string[];
}

export interface Replacement {
  readonly from: string;
  readonly to: string;
  readonly all?: boolean;
}

/** `path` and `to` are absolute, or relative to the call's folder. */
export type FileEdit = { readonly path: string } & (
  | { readonly type: "write"; readonly content?: string }
  /** A targeted change. With no replacements, as for a notebook cell, its result is not known beforehand. */
  | { readonly type: "change"; readonly replacements?: readonly Replacement[] }
  | { readonly type: "delete" }
  | { readonly type: "move"; readonly to: string }
);
