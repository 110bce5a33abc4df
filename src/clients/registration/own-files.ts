// Where `install` keeps its own files.

import path from "node:path";
import { orUndefined } from "../../system/errors.ts";
import { readTextIfAny, userFolder } from "../../system/paths.ts";
import type { Env } from "../../system/runtime.ts";
import { shapeOf } from "../../system/state/shape.ts";
import type { PriorState } from "./setup.ts";

/** A copy of the package. The package that ran `install` may be deleted with its Node version or its npx cache. */
export const copyFolder = (env: Env): string => path.join(userFolder("data", env), "package");

/** What every registration starts. Its path never changes, so a client's trust in the hook outlasts an upgrade. */
export const launcherFile = (env: Env): string => path.join(userFolder("data", env), "bin", "cotenant");

/** While this file exists, plugin/resident.sh leaves the client's calls to the spawned hook. */
export const spawnedFile = (env: Env, client: string): string => path.join(userFolder("data", env), "spawned", client);

export const receiptFile = (env: Env): string => path.join(userFolder("data", env), "installed.json");

// What `install` found and made, so that `uninstall` can leave things as they were.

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
