// The files in an archive.
import zlib from "node:zlib";
import { LIMITS } from "../../shell/limits.ts";
import type { Member } from "../../world/archives.ts";

const BLOCK = 512;
const LARGEST_UNPACKED = 64 * 2 ** 20;

/** Undefined for whatever is not a plain or gzipped tar archive of modest size. */
export function tarMembers(archive: Buffer): Member[] | undefined {
  const bytes = archive[0] === 0x1f ? gunzipped(archive) : archive;
  if (bytes?.toString("latin1", 257, 262) !== "ustar") return undefined;
  const members: Member[] = [];
  let longName: string | undefined;
  for (let at = 0; at + BLOCK <= bytes.length && bytes[at] !== 0; ) {
    const field = (start: number, length: number): string =>
      bytes.toString("utf8", at + start, at + start + length).split("\0", 1)[0] ?? "";
    const [size, type] = [Number.parseInt(field(124, 12), 8), field(156, 1)];
    if (!(size >= 0) || members.length > LIMITS.searched) return undefined;
    const data = bytes.subarray(at + BLOCK, at + BLOCK + size);
    const prefix = field(257, 6) === "ustar" ? field(345, 155) : "";
    const name = longName ?? (prefix ? `${prefix}/` : "") + field(0, 100);
    if (/^[012]?$/.test(type)) members.push({ name, content: /^0?$/.test(type) ? { bytes: data } : undefined });
    longName = longNameIn(type, data);
    at += BLOCK * (1 + Math.ceil(size / BLOCK));
  }
  return members;
}

/** A name too long for a header comes in an entry of its own before it: GNU's `L`, or POSIX's `x`. */
function longNameIn(type: string, data: Buffer): string | undefined {
  if (type === "L") return data.toString().split("\0", 1)[0];
  return type === "x" ? / path=(.*)\n/.exec(data.toString())?.[1] : undefined;
}

function gunzipped(bytes: Buffer): Buffer | undefined {
  try {
    return zlib.gunzipSync(bytes, { maxOutputLength: LARGEST_UNPACKED });
  } catch {
    return undefined;
  }
}

/** Read from the central directory at the end of the file. */
export function zipMembers(bytes: Buffer): Member[] | undefined {
  const end = bytes.lastIndexOf("PK\x05\x06", undefined, "latin1");
  if (end < 0 || end + 22 > bytes.length || bytes.readUInt16LE(end + 10) > LIMITS.searched) return undefined;
  const members: Member[] = [];
  for (let at = bytes.readUInt32LE(end + 16); at !== end; ) {
    if (at + 46 > end || bytes.toString("latin1", at, at + 4) !== "PK\x01\x02") return undefined;
    const nameEnd = at + 46 + bytes.readUInt16LE(at + 28);
    members.push({ name: bytes.toString("utf8", at + 46, nameEnd) });
    at = nameEnd + bytes.readUInt16LE(at + 30) + bytes.readUInt16LE(at + 32);
  }
  return members.filter(({ name }) => !name.endsWith("/"));
}
