// Loads the hook's bundle with V8's compiled code from an earlier run, since compiling it takes longer than running it.
import fs from "node:fs";
import path from "node:path";
import vm from "node:vm";
import { shortHash } from "../base/hash.ts";
import { userFolder } from "../base/paths.ts";
import type { Env } from "../base/runtime.ts";
import { DAY } from "../base/time.ts";
import { writeWhole } from "../state/files.ts";

/** Set by the build to a hash of the bundle. V8 itself checks only the source's length. */
declare const HOOK_BUILD: string;

const KEPT_FOR = 30 * DAY;

/** A cache holds only the functions that have run, so it is written again after each kind of run that is new to it. */
const RUN_KINDS = { light: 1, withGit: 2, refusal: 4 } as const;

export interface Loaded<Exports> {
  readonly exports: Exports;
  /** To be called once the reply is out. It never throws. */
  readonly remember: (kind: keyof typeof RUN_KINDS) => void;
}

/** Each `variant` has a cache of its own, so that a cheap event does not load the code of a costly one. */
export function loadWithCache<Exports>(bundle: string, variant: string, env: Env): Loaded<Exports> {
  const folder = path.join(userFolder("cache", env), "code");
  const file = path.join(folder, shortHash(`${HOOK_BUILD} ${process.version} ${process.arch} ${variant}`));
  const stored = fs.existsSync(file) ? readIfAble(file) : undefined;
  const script = new vm.Script(fs.readFileSync(bundle, "utf8"), {
    filename: bundle,
    cachedData: stored?.subarray(0, -1),
  });
  const covered = script.cachedDataRejected ? 0 : (stored?.at(-1) ?? 0);
  return {
    exports: script.runInThisContext()(require),
    remember: (kind) => {
      if (covered & RUN_KINDS[kind]) return;
      try {
        writeWhole(file, Buffer.concat([script.createCachedData(), Buffer.of(covered | RUN_KINDS[kind])]));
        dropOld(folder);
      } catch {
        // Without a cache the hook is only slower.
      }
    },
  };
}

function readIfAble(file: string): Buffer | undefined {
  try {
    return fs.readFileSync(file);
  } catch {
    return undefined;
  }
}

function dropOld(folder: string): void {
  for (const file of fs.readdirSync(folder).map((name) => path.join(folder, name))) {
    if (Date.now() - fs.statSync(file).mtimeMs > KEPT_FOR) fs.rmSync(file);
  }
}
