// Unpacking an archive that cannot be read is opaque: it mostly adds files, and the snapshot covers the rest.
import path from "node:path";
import { Pattern } from "../../../system/glob.ts";
import { LIMITS } from "../../shell/limits.ts";
import { Args } from "../../shell/options.ts";
import { HOLE, type Word, wordOf } from "../../shell/words.ts";
import type { Member } from "../../world/archives.ts";
import { type Program, type Programs, type Run, type RunResult, silent, somethingIn } from "../run.ts";
import { tarMembers, zipMembers } from "./members.ts";
import { removeOne } from "./remove.ts";
import { writeTo } from "./write.ts";

const TAR = `x,get,extract t,list c,create f,file= C,directory= O,to-stdout k,skip-old-files,keep-old-files
  strip-components= exclude= X,exclude-from= T,files-from= I,use-compress-program= to-command= transform,xform= remove-files b=`;

/** `tar xfC a.tar out` is the old spelling of `tar -x -f a.tar -C out`. */
function dashed([first, ...rest]: readonly Word[]): Word[] {
  if (!first || !/^[a-zA-Z]+$/.test(first.text)) return first ? [first, ...rest] : [];
  const flags = [...first.text].flatMap((letter) => [
    wordOf(`-${letter}`),
    ...rest.splice(0, Number("fCXTIb".includes(letter))),
  ]);
  return [...flags, ...rest];
}

/** With no file named, the archive comes on standard input. */
function membersOf(
  run: Run,
  archive: Word | undefined,
  read: (bytes: Buffer) => Member[] | undefined,
): readonly Member[] | undefined {
  const { disk } = run;
  if (!archive || archive.text === "-") return disk.archives.members.get(run.stdin);
  const file = run.pathOf(archive);
  if (file === undefined) return undefined;
  const bytes = disk.read(file);
  return bytes ? read(bytes) : disk.archives.members.get(disk.resolve(file));
}

const isListed = (name: string, patterns: readonly Word[]): boolean =>
  patterns.some(({ text }) => ["", "/*"].some((rest) => new Pattern(text.replace(/\/$/, "") + rest).matches(name)));

const isExcluded = (name: string, options: Args): boolean =>
  [name, ...name.split("/")].some((part) => isListed(part, options.values("exclude")));

function unpack(run: Run, members: readonly Member[] | undefined, folder: Word, overwrites: boolean): RunResult {
  const { disk } = run;
  const fullPath = run.pathOf(folder);
  if (!members || fullPath === undefined) return run.opaque();
  const top = disk.resolve(fullPath);
  // Of a great many files, only those that land on work are followed.
  const followed = members.length > LIMITS.searched ? new Set(disk.realDisk.filesUnder(top)) : undefined;
  for (const { name, content } of members) {
    const file = path.join(top, name);
    if (name === "" || name.split("/").includes("..") || followed?.has(file) === false) continue;
    if (overwrites || !disk.kindOf(file)) disk.replace(file, false, content);
  }
  return followed ? run.opaque() : {};
}

const tar: Program = (run) => {
  const options = new Args(dashed(run.command.args), TAR);
  const folder = options.value("directory") ?? wordOf(".");
  if (options.has("to-command")) return run.opaque();
  if (options.has("list", "to-stdout")) return {};
  return options.has("extract") ? extractTar(run, options, folder) : createTar(run, options, folder);
};

function extractTar(run: Run, options: Args, folder: Word): RunResult {
  const all = options.has("xform", "files-from") ? undefined : membersOf(run, options.value("file"), tarMembers);
  // An archive from `git archive` holds tracked files, so unpacking it over a tree reverts them.
  const isFromGit = /^git\b.* archive\b/s.test(run.command.stdin?.text ?? "");
  if (isFromGit && !(all && folder.known)) run.unresolved(somethingIn(folder, "the archive"), ["tracked"]);
  const stripped = Number(options.text("strip-components") ?? 0);
  const members = all
    ?.filter(
      ({ name }) => (options.operands.length === 0 || isListed(name, options.operands)) && !isExcluded(name, options),
    )
    .map(({ name, content }) => ({ name: name.split("/").slice(stripped).join("/"), content }));
  return unpack(run, members, folder, !options.has("keep-old-files"));
}

function createTar(run: Run, options: Args, folder: Word): RunResult {
  const archive = options.value("file");
  if (archive && archive.text !== "-") writeTo(run, archive, HOLE, !options.has("create"));
  if (options.has("remove-files")) for (const word of options.operands) removeOne(run, word, { folders: "whole" });
  else if (!archive || archive.text === "-") return { output: () => packed(run, options, folder) };
  return {};
}

/** The placeholder text for an archive of the operands. A `HOLE` unless they are few and plainly named. */
function packed(run: Run, options: Args, folder: Word): string {
  const { disk } = run;
  const top = run.pathOf(folder);
  const isPlain =
    options.only("create", "file", "directory", "exclude", "z", "v", "p") && options.values("directory").length < 2;
  const isPacked = (name: string): boolean => !isExcluded(name, options);
  const files = top !== undefined && isPlain ? run.filesUnder(options.operands, isPacked, top) : undefined;
  const memberOf = (name: string, bytes?: Buffer): Member => ({ name, content: bytes && { bytes } });
  const members = files?.flatMap(([name, file]) => (isPacked(name) ? memberOf(name, disk.read(file)) : []));
  return members ? disk.archives.pack(members) : HOLE;
}

const unzip: Program = (run) => {
  const options = run.options("d= x= P=");
  if (options.has("l", "t", "p", "c", "v", "z", "Z")) return {};
  const [archive, ...wanted] = options.operands;
  const members = membersOf(run, archive, zipMembers)
    ?.filter(({ name }) => (wanted.length === 0 || isListed(name, wanted)) && !isListed(name, options.values("x")))
    .map(({ name }) => ({ name: options.has("j") ? path.posix.basename(name) : name }));
  return unpack(run, members, options.value("d") ?? wordOf("."), options.has("o") || run.command.stdin !== undefined);
};

const zip: Program = (run) => {
  const options = run.options("m,move x= i= b= n= t= P=");
  const [archive, ...sources] = options.operands;
  const folders = options.has("r") ? "whole" : "empty";
  if (options.has("move")) for (const source of sources) removeOne(run, source, { folders });
  return archive?.text === "-" ? {} : run.opaque();
};

/** Packing takes the file away and leaves its content under another name, as a move does. */
const compressor =
  (suffix: string): Program =>
  (run) => {
    const { disk, command } = run;
    const options = run.options(
      "c,to-stdout,stdout d,uncompress,decompress k,keep f,force r,recursive l,list t,test S,suffix= T=",
    );
    if (options.has("stdout", "list", "test") || options.operands.length === 0) return {};
    const unpacks = options.has("decompress") || command.program.includes("un");
    const succeeds = run.forEachPath(options.operands, (file) => {
      if (options.has("recursive", "suffix") || (unpacks && !file.endsWith(suffix))) return run.opaque().succeeds;
      const result = unpacks ? file.slice(0, -suffix.length) : file + suffix;
      if (disk.kindOf(file) !== "file" || (disk.kindOf(result) && !options.has("force"))) return run.whenMissing;
      disk.replace(result, false);
      if (!options.has("keep")) {
        disk.move(file, result, false);
        disk.edit(result);
      }
      return true;
    });
    return silent(succeeds);
  };

export const ARCHIVERS: Programs = {
  tar,
  bsdtar: tar,
  unzip,
  zip,
  "gzip gunzip pigz": compressor(".gz"),
  "bzip2 bunzip2": compressor(".bz2"),
  "xz unxz": compressor(".xz"),
};
