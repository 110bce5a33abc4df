// What the person has agreed to, for each file. It is kept outside every repository, so no clone can bring its own.
import { createHash } from "node:crypto";
import { shortHash } from "../system/hash.ts";
import { canonicalEntry, userFolder } from "../system/paths.ts";
import type { Runtime } from "../system/runtime.ts";
import { shapeOf } from "../system/state/shape.ts";
import { State } from "../system/state/state.ts";

interface TrustRecord {
  readonly file: string;
  /** A fingerprint for each part of the file that was trusted. */
  readonly parts: Readonly<Record<string, string>>;
}

const isTrustRecord = shapeOf<TrustRecord>({ file: "string", parts: "object" });

/** Up to this length a text is its own fingerprint, which spares the hook loading node:crypto. */
const KEPT_VERBATIM = 1000;

function fingerprint(value: unknown): string {
  const json = JSON.stringify(value);
  return json.length <= KEPT_VERBATIM ? `text:${json}` : `sha256:${createHash("sha256").update(json).digest("hex")}`;
}

/** The trust given to one file: to each named part of it, for as long as that keeps its value. */
export class Trust {
  private readonly store: State;
  private readonly file: string;
  private readonly name: string;

  constructor({ env }: Runtime, file: string) {
    this.store = new State(userFolder("state", env));
    // A link to a trusted file is not itself trusted, since commands and paths would start at the link's folder.
    this.file = canonicalEntry(file);
    this.name = `trust/${shortHash(this.file)}.json`;
  }

  covers(part: string, value: unknown): boolean {
    const given = this.parts()[part];
    return given !== undefined && given === fingerprint(value);
  }

  grant(part: string, value: unknown): void {
    this.store.write(this.name, { file: this.file, parts: { ...this.parts(), [part]: fingerprint(value) } });
  }

  /** False if none had been given. */
  revoke(): boolean {
    return this.store.remove(this.name);
  }

  private parts(): TrustRecord["parts"] {
    const record = this.store.read(this.name, isTrustRecord);
    return (record?.file === this.file && record.parts) || {};
  }
}
