// Unpacking an archive that cannot be read is opaque: it mostly adds files, and the snapshot covers the rest.
import path from "node:path";
import { allTrue } from "../../shell/answers.ts";
import { readOptions } from "../../shell/options.ts";
import { Pattern } from "../../shell/pattern.ts";
import { each } from "../../shell/table.ts";
import type { Word } from "../../shell/types.ts";
import { HOLE, wordOf } from "../../shell/words.ts";
import { type Program, type Result, type Run, silent, somethingIn } from "../programs/run.ts";
import { type Member, tarMembers, zipMembers } from "./members.ts";
import { removeOne } from "./remove.ts";
import { writeTo } from "./write.ts";

const TAR = `x|get|extract t|list c|create f|file= C|directory= O|to-stdout k|skip-old-files|keep-old-files
  strip-components= exclude= X|exclude-from= T|files-from= I|use-compress-program= to-command= transform|xform= remove-files b=`;

/** `tar xfC a.tar out` is the old spelling of `tar -x -f a.tar -C out`. */
function dashed([first, ...rest]: readonly Word[]): Word[] {
  if (!first || !/^[a-zA-Z]+$/.test(first.text)) return first ? [first, ...rest] : [];
  const flags = [...first.text].flatMap((letter) => [
    wordOf(`-${letter}`),
    ...rest.splice(0, Number("fCXTIb".includes(letter))),
  ]);
  return [...flags, ...rest];
}

function membersOf(
  run: Run,
  archive: Word | undefined,
  read: (bytes: Buffer) => Member[] | undefined,
): Member[] | undefined {
  const file = archive && run.placeOf(archive);
  const bytes = file === undefined ? undefined : run.disk.read(file);
  return bytes && read(bytes);
}

const isListed = (name: string, patterns: readonly Word[]): boolean =>
  patterns.some(({ text }) => ["", "/*"].some((rest) => new Pattern(text.replace(/\/$/, "") + rest).matches(name)));

function unpack(run: Run, members: readonly Member[] | undefined, folder: Word, overwrites: boolean): Result {
  const place = run.placeOf(folder);
  if (!members || place === undefined) return run.opaque();
  for (const { name, bytes } of members) {
    const file = path.join(place, name);
    if (name === "" || name.split("/").includes("..")) continue;
    if (overwrites || !run.disk.kindOf(file)) run.disk.replace(file, false, bytes && { bytes });
  }
  return {};
}

const tar: Program = (run) => {
  const options = readOptions(dashed(run.command.args), TAR);
  const [archive, folder] = [options.word("file"), options.word("directory") ?? wordOf(".")];
  if (options.has("to-command")) return run.opaque();
  if (options.has("list", "to-stdout")) return {};
  if (!options.has("extract")) {
    if (archive && archive.text !== "-") writeTo(run, archive, HOLE, !options.has("create"));
    if (options.has("remove-files")) for (const word of options.operands) removeOne(run, word, { folders: "whole" });
    return {};
  }
  // What `git archive` makes has the names of tracked files, so unpacking it over a tree reverts them.
  if (/^git\b.* archive\b/s.test(run.command.stdin?.text ?? ""))
    run.unresolved(somethingIn(folder, "the archive"), ["tracked"]);
  const members = (options.has("xform", "files-from") ? undefined : membersOf(run, archive, tarMembers))
    ?.filter(({ name }) => options.operands.length === 0 || isListed(name, options.operands))
    .filter(({ name }) => ![name, ...name.split("/")].some((part) => isListed(part, options.all("exclude"))))
    .map(({ name, bytes }) => ({
      name: name
        .split("/")
        .slice(Number(options.text("strip-components") ?? 0))
        .join("/"),
      bytes,
    }));
  return unpack(run, members, folder, !options.has("keep-old-files"));
};

const unzip: Program = (run) => {
  const options = run.options("d= x= P=");
  if (options.has("l", "t", "p", "c", "v", "z", "Z")) return {};
  const [archive, ...wanted] = options.operands;
  const members = membersOf(run, archive, zipMembers)
    ?.filter(({ name }) => (wanted.length === 0 || isListed(name, wanted)) && !isListed(name, options.all("x")))
    .map(({ name }) => ({ name: options.has("j") ? path.posix.basename(name) : name }));
  return unpack(run, members, options.word("d") ?? wordOf("."), options.has("o") || run.command.stdin !== undefined);
};

const zip: Program = (run) => {
  const options = run.options("m|move x= i= b= n= t= P=");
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
      "c|to-stdout|stdout d|uncompress|decompress k|keep f|force r|recursive l|list t|test S|suffix= T=",
    );
    if (options.has("stdout", "list", "test") || options.operands.length === 0) return {};
    const unpacks = options.has("decompress") || command.program.includes("un");
    const outcomes = options.operands.map((word) => {
      const file = run.placeOf(word);
      if (file === undefined || options.has("recursive", "suffix") || (unpacks && !file.endsWith(suffix)))
        return run.opaque().succeeds;
      const result = unpacks ? file.slice(0, -suffix.length) : file + suffix;
      if (disk.kindOf(file) !== "file" || (disk.kindOf(result) && !options.has("force"))) return run.whenMissing;
      disk.replace(result, false);
      if (!options.has("keep")) {
        disk.move(file, result, false);
        disk.edit(result);
      }
      return true;
    });
    return silent(allTrue(outcomes));
  };

export const ARCHIVERS: [string, Program][] = [
  ...Object.entries({ tar, bsdtar: tar, unzip, zip }),
  ...each("gzip gunzip pigz", compressor(".gz")),
  ...each("bzip2 bunzip2", compressor(".bz2")),
  ...each("xz unxz", compressor(".xz")),
];
