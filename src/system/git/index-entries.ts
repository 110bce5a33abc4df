// Git's index, read without git. See gitformat-index(5). Entries stay bytes until one is asked for, since there may be
// half a million.

import fs from "node:fs";
import { firstPlace, keepRecent } from "../collections.ts";
import { orUndefined } from "../errors.ts";

export interface IndexEntry {
  readonly blob: string;
  readonly mode: string;
  /** The file's size when git last looked, or 0 if git is to look again. */
  readonly size: number;
  /** It is not conflicted, added with `-N`, or marked for git to overlook. */
  readonly isPlain: boolean;
}

const [HEADER, STAT, MODE, SIZE] = [12, 40, 24, 36];
const [EXTENDED, NAME_LENGTH] = [0x4000, 0xfff];

const [ASSUME_UNCHANGED, SKIP_WORKTREE] = [0x8000, 0x4000];

/** Quicker than `readUInt16BE`, which checks its argument. */
const wordAt = (bytes: Buffer, at: number): number => ((bytes[at] ?? 0) << 8) | (bytes[at + 1] ?? 0);

const MOST_RECENT = 8;
const recent = new Map<string, { stamp: string; index: IndexEntries }>();

/** Two writes in one tick of the clock may leave the same size, times and inode, but not the same checksum. */
export function indexStamp(file: string): string {
  const checksum = Buffer.alloc(20);
  const descriptor = orUndefined(() => fs.openSync(file, "r"));
  if (descriptor === undefined) return "";
  const { size, ino, ctimeMs } = fs.fstatSync(descriptor);
  orUndefined(() => fs.readSync(descriptor, checksum, { position: Math.max(0, size - checksum.length) }));
  fs.closeSync(descriptor);
  return `${size} ${ino} ${ctimeMs} ${checksum.toString("hex")}`;
}

export class IndexEntries {
  /** Whether any entry has one of the marks that make git overlook its file. */
  readonly marks = { assumed: false, skipped: false };
  private readonly count: number;
  /** False for a split or sparse index, which has entries elsewhere too. */
  readonly isWhole: boolean;
  private readonly bytes: Buffer;
  /** Where each entry starts, and where the last one ends. */
  private readonly starts: Uint32Array;

  /** Undefined if it cannot be read. While the file stays the same, so does the object. */
  static read(file: string, hashSize: number): IndexEntries | undefined {
    const [stamp, last] = [indexStamp(file), recent.get(file)];
    const index =
      last?.stamp === stamp ? last.index : orUndefined(() => new IndexEntries(fs.readFileSync(file), hashSize));
    if (index) keepRecent(recent, file, { stamp, index }, MOST_RECENT);
    return index;
  }

  private constructor(
    file: Buffer,
    private readonly hashSize: number,
  ) {
    this.count = file.readUInt32BE(8);
    if (this.count > file.length) throw new RangeError("the index is damaged");
    this.starts = new Uint32Array(this.count + 1);
    const { bytes, end } = file.readUInt32BE(4) === 4 ? this.expand(file) : this.measure(file);
    this.bytes = bytes;
    let at = end;
    // A reader may skip the extensions whose names start with a capital.
    while (at < file.length - hashSize && file.readUInt8(at) < 0x61) at += 8 + file.readUInt32BE(at + 4);
    this.isWhole = at === file.length - hashSize;
  }

  names(): string[] {
    return Array.from({ length: this.count }, (_, place) => this.nameAt(place));
  }

  get(name: string): IndexEntry | undefined {
    const place = this.firstFrom(name);
    if (place === this.count || this.nameAt(place) !== name) return undefined;
    const [{ bytes, hashSize }, start] = [this, this.startOf(place)];
    return {
      blob: bytes.toString("hex", start + STAT, start + STAT + hashSize),
      mode: bytes.readUInt32BE(start + MODE).toString(8),
      size: bytes.readUInt32BE(start + SIZE),
      isPlain: bytes.readUInt16BE(start + STAT + hashSize) <= NAME_LENGTH,
    };
  }

  hasBelow(folder: string): boolean {
    const place = this.firstFrom(`${folder}/`);
    return place < this.count && this.nameAt(place).startsWith(`${folder}/`);
  }

  /** The names whose entries differ from the other's in any way. Undefined if there are more than `most`. */
  differencesFrom(other: IndexEntries, most: number): string[] | undefined {
    const names: string[] = [];
    // Runs of equal entries are skipped in strides that double.
    for (let [here, there, stride] = [0, 0, 1]; here < this.count || there < other.count; ) {
      stride = Math.min(stride, this.count - here, other.count - there);
      if (stride > 0 && this.run(here, stride).equals(other.run(there, stride))) {
        [here, there, stride] = [here + stride, there + stride, stride * 2];
      } else if (stride > 1) stride >>= 1;
      else {
        const order =
          stride === 0 ? (here < this.count ? -1 : 1) : this.nameBytes(here).compare(other.nameBytes(there));
        if (names.push(order <= 0 ? this.nameAt(here) : other.nameAt(there)) > most) return undefined;
        [here, there, stride] = [here + Number(order <= 0), there + Number(order >= 0), 1];
      }
    }
    return names;
  }

  private nameAt(place: number): string {
    return this.nameBytes(place).toString();
  }

  private startOf(place: number): number {
    return this.starts[place] ?? 0;
  }

  private run(place: number, length: number): Buffer {
    return this.bytes.subarray(this.startOf(place), this.startOf(place + length));
  }

  /** Where the name starts, in an entry that starts at `start`. */
  private afterFlags(bytes: Buffer, start: number): number {
    const flags = start + STAT + this.hashSize;
    return flags + (wordAt(bytes, flags) & EXTENDED ? 4 : 2);
  }

  private noteMarks(bytes: Buffer, start: number): void {
    const flags = start + STAT + this.hashSize;
    if (wordAt(bytes, flags) & ASSUME_UNCHANGED) this.marks.assumed = true;
    if (wordAt(bytes, flags) & EXTENDED && wordAt(bytes, flags + 2) & SKIP_WORKTREE) this.marks.skipped = true;
  }

  private nameBytes(place: number): Buffer {
    const start = this.afterFlags(this.bytes, this.startOf(place));
    return this.bytes.subarray(start, this.bytes.indexOf(0, start));
  }

  private firstFrom(name: string): number {
    const wanted = Buffer.from(name);
    return firstPlace(this.count, (place) => this.nameBytes(place).compare(wanted) >= 0);
  }

  private measure(bytes: Buffer): { bytes: Buffer; end: number } {
    let at = HEADER;
    for (let place = 0; place < this.count; place++) {
      this.starts[place] = at;
      const name = this.afterFlags(bytes, at);
      const flags = wordAt(bytes, at + STAT + this.hashSize);
      if (flags > NAME_LENGTH) this.noteMarks(bytes, at);
      const length = flags & NAME_LENGTH;
      at += ((length < NAME_LENGTH ? name + length : bytes.indexOf(0, name)) - at + 8) & ~7;
    }
    this.starts[this.count] = at;
    return { bytes, end: at };
  }

  /** In version 4 a name first says how much to drop from the one before. This spells each out. */
  private expand(file: Buffer): { bytes: Buffer; end: number } {
    let bytes = Buffer.allocUnsafe(2 * file.length);
    let [at, to, lastName, lastLength] = [HEADER, 0, 0, 0];
    for (let place = 0; place < this.count; place++) {
      this.noteMarks(file, at);
      const fixed = this.afterFlags(file, at) - at;
      let [rest, dropped] = [at + fixed, -1];
      for (let more = true; more; more = file.readUInt8(rest++) > 127)
        dropped = (dropped + 1) * 128 + (file.readUInt8(rest) & 127);
      const [kept, end] = [lastLength - dropped, file.indexOf(0, rest) + 1];
      if (to + fixed + kept + end - rest > bytes.length) bytes = Buffer.concat([bytes, bytes]);
      this.starts[place] = to;
      to += file.copy(bytes, to, at, at + fixed);
      bytes.copyWithin(to, lastName, lastName + kept);
      [lastName, lastLength] = [to, kept + end - rest - 1];
      to += kept + file.copy(bytes, to + kept, rest, end);
      at = end;
    }
    this.starts[this.count] = to;
    return { bytes, end: at };
  }
}
