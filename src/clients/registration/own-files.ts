// Where `install` keeps its own files, and how a program is found.

import fs from "node:fs";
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

export const receiptFile = (env: Env): string => path.join(userFolder("data", env), "installed.json");

/** The folders that a package runner adds to the PATH for one command. */
const TEMPORARY_BIN = /node_modules[\\/]\.bin[\\/]?$/;

/** The program as a new shell would find it. */
export function findProgram(name: string, env: Env): string | undefined {
  const endings = process.platform === "win32" ? [".exe", ".cmd"] : [""];
  return (env.PATH ?? "")
    .split(path.delimiter)
    .filter((folder) => path.isAbsolute(folder) && !TEMPORARY_BIN.test(folder))
    .flatMap((folder) => endings.map((ending) => path.join(folder, name + ending)))
    .find(isExecutable);
}

const isExecutable = (file: string): boolean | undefined =>
  orUndefined(() => {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  });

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
