// Loads the hook's modules from dist/hook/, as scripts/hook-parts.mjs links them. Each file comes with V8's compiled
// code from an earlier run, since compiling takes longer than running.
import fs from "node:fs";
import path from "node:path";
import vm from "node:vm";
import { orUndefined } from "../system/errors.ts";
import { shortHash } from "../system/hash.ts";
import { userFolder } from "../system/paths.ts";
import type { Env } from "../system/runtime.ts";
import { writeWhole } from "../system/state/files.ts";
import { DAY } from "../system/time.ts";

/** Set by the build to a hash of the parts. V8 itself checks only a source's length. */
declare const BUILD_ID: string;

const KEPT_FOR = 30 * DAY;

/** A cache holds only the functions that have run, so it is written again after the first run of each kind. */
const RUN_KINDS = { light: 1, withGit: 2, refusal: 4 } as const;

type Load = (part: string, id?: number) => unknown;

interface Part {
  readonly modules: Readonly<Record<number, (module: { exports: unknown }, load: Load) => void>>;
  readonly script: vm.Script;
  readonly cacheFile: string;
  /** The kinds of run that its cache has seen. They are the cache file's last byte. */
  readonly covered: number;
}

export class Parts {
  private readonly parts = new Map<string, Part>();
  private readonly modules = new Map<number, { exports: unknown }>();
  private readonly cacheFolder: string;

  /** Each `variant` has caches of its own, so that a cheap event does not load the code of a costly one. */
  constructor(
    private readonly variant: string,
    env: Env,
  ) {
    this.cacheFolder = path.join(userFolder("cache", env), "code");
  }

  /** With no `id`, it is one of Node's own modules. */
  readonly load: Load = (name, id) => {
    if (id === undefined) return require(name);
    const known = this.modules.get(id);
    if (known) return known.exports;
    const fresh = { exports: {} };
    (this.parts.get(name) ?? this.open(name)).modules[id]?.(fresh, this.load);
    this.modules.set(id, fresh);
    return fresh.exports;
  };

  /** To be called once the reply is out. It never throws: without a cache the hook is only slower. */
  remember(kind: keyof typeof RUN_KINDS): void {
    const stale = [...this.parts.values()].filter(({ covered }) => !(covered & RUN_KINDS[kind]));
    try {
      for (const { script, cacheFile, covered } of stale) {
        writeWhole(cacheFile, Buffer.concat([script.createCachedData(), Buffer.of(covered | RUN_KINDS[kind])]));
      }
      if (stale.length > 0) this.dropOldCaches();
    } catch {}
  }

  private open(name: string): Part {
    const filename = path.join(__dirname, "hook", `${name}.js`);
    const cacheFile = path.join(this.cacheFolder, shortHash(`${BUILD_ID} ${process.version} ${name} ${this.variant}`));
    const stored = orUndefined(() => fs.readFileSync(cacheFile));
    const script = new vm.Script(fs.readFileSync(filename, "utf8"), { filename, cachedData: stored?.subarray(0, -1) });
    const part = {
      modules: script.runInThisContext(),
      script,
      cacheFile,
      covered: script.cachedDataRejected ? 0 : (stored?.at(-1) ?? 0),
    };
    this.parts.set(name, part);
    return part;
  }

  private dropOldCaches(): void {
    for (const file of fs.readdirSync(this.cacheFolder).map((name) => path.join(this.cacheFolder, name))) {
      if (Date.now() - fs.statSync(file).mtimeMs > KEPT_FOR) fs.rmSync(file);
    }
  }
}
