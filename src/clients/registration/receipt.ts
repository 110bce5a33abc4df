// What `install` found and made, so that `uninstall` can leave things as they were.

import { orUndefined } from "../../system/errors.ts";
import { readTextIfAny } from "../../system/paths.ts";
import type { Env } from "../../system/runtime.ts";
import { shapeOf } from "../../system/state/shape.ts";
import { receiptFile } from "./own-files.ts";
import type { PriorState } from "./setup.ts";

export interface Receipt {
  readonly format: 1;
  /** Each file that holds a registration. */
  readonly files: Readonly<Record<string, PriorState>>;
  /** The folders that `install` made. */
  readonly folders: readonly string[];
}

const isReceipt = shapeOf<Receipt>({ format: "number", files: "object", folders: "array" });

/** Without a receipt `uninstall` still takes every hook out, and only cannot tell which empty things were there before. */
export function readReceipt(env: Env): Receipt {
  const receipt = orUndefined(() => JSON.parse(readTextIfAny(receiptFile(env)) ?? ""));
  return isReceipt(receipt) && receipt.files !== null ? receipt : { format: 1, files: {}, folders: [] };
}
