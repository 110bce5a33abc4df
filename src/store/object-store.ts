// A bare git repository of cotenant's own that holds file contents byte for byte. It has no refs and no alternates:
// records name the blobs, and nothing that the user does to their repository can take one away.
// Blobs are written here rather than by git, which saves a process for each edit and applies no filter.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { deflateSync, inflateSync } from "node:zlib";
import { lstat, namesIn } from "../system/paths.ts";
import { makeFolder, writeWhole } from "../system/state/files.ts";

export class ObjectStore {
  constructor(
    readonly gitDir: string,
    private readonly format: "sha1" | "sha256",
    private readonly anchor?: string,
  ) {}

  /** The id that git gives these bytes, here and in the user's repository. */
  idOf(bytes: Buffer): string {
    return createHash(this.format).update(header(bytes)).update(bytes).digest("hex");
  }

  /** Gives the room that the blob newly takes. */
  put(bytes: Buffer, id: string): number {
    if (this.freshen(id)) return 0;
    this.ensureRepository();
    const object = deflateSync(Buffer.concat([header(bytes), bytes]), { level: isWorthDeflating(bytes) ? 1 : 0 });
    writeWhole(this.fileOf(id), object, this.anchor);
    return object.length;
  }

  /** The room that a loose blob takes. */
  looseSize(id: string): number | undefined {
    return /^[0-9a-f]{40,64}$/.test(id) ? lstat(this.fileOf(id))?.size : undefined;
  }

  /** Undefined for a blob that is packed, missing or damaged. */
  readLoose(id: string): Buffer | undefined {
    if (!/^[0-9a-f]{40,64}$/.test(id) || !lstat(this.fileOf(id))) return undefined;
    try {
      const object = inflateSync(fs.readFileSync(this.fileOf(id)));
      return object.subarray(object.indexOf(0) + 1);
    } catch {
      return undefined;
    }
  }

  hasPacks(): boolean {
    return namesIn(path.join(this.gitDir, "objects/pack")).some((name) => name.endsWith(".idx"));
  }

  /** Writes the few files that make git take the folder for a repository, unless they are there and whole. */
  ensureRepository(): void {
    const extensions = this.format === "sha1" ? "" : `[extensions]\n\tobjectformat = ${this.format}\n`;
    const files = {
      config: `[core]\n\trepositoryformatversion = ${extensions ? 1 : 0}\n\tbare = true\n[gc]\n\tauto = 0\n\tpruneExpire = never\n${extensions}`,
      HEAD: "ref: refs/heads/none\n",
      "refs/.keep": "git needs this folder, so it must outlast a sweep of empty ones.\n",
    };
    for (const [name, text] of Object.entries(files)) {
      const file = path.join(this.gitDir, name);
      if (lstat(file) && fs.readFileSync(file, "utf8") === text) continue;
      for (const folder of ["refs", "objects"]) makeFolder(path.join(this.gitDir, folder), this.anchor);
      writeWhole(file, text, this.anchor);
    }
  }

  /** Whether the object is there and whole. A fresh time keeps a collection that is running now from taking it. */
  private freshen(id: string): boolean {
    try {
      if (!this.readLoose(id)) return false;
      fs.utimesSync(this.fileOf(id), Date.now() / 1000, Date.now() / 1000);
      return true;
    } catch {
      return false;
    }
  }

  private fileOf(id: string): string {
    return path.join(this.gitDir, looseName(id));
  }
}

const header = (bytes: Buffer): Buffer => Buffer.from(`blob ${bytes.length}\0`);

export const looseName = (id: string): string => `objects/${id.slice(0, 2)}/${id.slice(2)}`;

const ALWAYS_DEFLATED = 4 * 2 ** 20;

/** Deflating model weights or a database would take a hook seconds, and save little. */
function isWorthDeflating(bytes: Buffer): boolean {
  if (bytes.length <= ALWAYS_DEFLATED) return true;
  const sample = bytes.subarray(bytes.length >> 1).subarray(0, 2 ** 16);
  return deflateSync(sample, { level: 1 }).length < sample.length / 5;
}
