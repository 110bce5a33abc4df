// The members of file objects and strings, and the static methods of `[IO.File]` and `[IO.Directory]`.
import path from "node:path";
import { lstat } from "../../../system/paths.ts";
import { isFolder, pathOf } from "../host.ts";
import { launch } from "../launch.ts";
import { type Invocation, writingTo } from "../scope.ts";
import { HOLE, isKnown, joinRecords, sketchOf, type Word, wordOf, wordsOf } from "../words.ts";
import { textOf } from "../wrappers/wrapper.ts";

type Frame = Pick<Invocation, "state" | "scope">;

/** .NET resolves a path from where the process began, and does not follow `Set-Location`. */
export const PROCESS_FOLDER = ":process folder";

const truth = (answer: boolean): string => (answer ? "True" : "False");

/** A file object is its path, which is absolute. */
export const withOwnSlashes = (text: string): string => (path.isAbsolute(text) ? text.replaceAll("/", path.sep) : text);

type Member = (text: string, args: string[], frame: Frame) => string;

const asking =
  (test: (text: string, arg: string) => boolean): Member =>
  (text, [arg = HOLE, more]) =>
    isKnown(arg) && more === undefined ? truth(test(text, arg)) : HOLE;

const inFolder: Member = (text) => path.dirname(withOwnSlashes(text));

export const MEMBERS = new Map<string, Member>([
  ["fullname", withOwnSlashes],
  ["path", withOwnSlashes],
  ["tostring", (text) => text],
  ["name", (text) => path.basename(text)],
  ["basename", (text) => path.parse(text).name],
  ["extension", (text) => path.extname(text)],
  ["directory", inFolder],
  ["directoryname", inFolder],
  ["parent", inFolder],
  ["psiscontainer", (text, _, { scope }) => truth(isFolder(text, scope.line.host.files))],
  ["length", (text) => (path.isAbsolute(text) && lstat(text)?.isFile() ? String(lstat(text)?.size) : HOLE)],
  ["trim", (text, args) => (args.length > 0 ? HOLE : text.trim())],
  ["tolower", (text) => text.toLowerCase()],
  ["toupper", (text) => text.toUpperCase()],
  ["contains", asking((text, arg) => text.includes(arg))],
  ["startswith", asking((text, arg) => text.startsWith(arg))],
  ["endswith", asking((text, arg) => text.endsWith(arg))],
  ["replace", (text, [from = HOLE, to = HOLE]) => (/[\n\uffff]/.test(from) ? HOLE : text.split(from).join(to))],
]);

/** Each as the POSIX command that does the same, with the number of its arguments that are paths. */
const COMMANDS: readonly (readonly [method: RegExp, command: string, paths: number])[] = [
  [/^file (writeall(text|lines|bytes)|create(text)?)$/, "tee", 1],
  [/^file appendall(text|lines)$/, "tee -a", 1],
  [/^file delete$/, "rm -f", 1],
  [/^file copy true$/, "cp -T", 2],
  [/^file copy( false)?$/, "cp -nT", 2],
  [/^file move true$/, "mv -T", 2],
  [/^(file|directory) move( false)?$/, "mv -nT", 2],
  [/^directory delete true$/, "rm -r", 1],
  [/^directory delete( false)?$/, "rmdir", 1],
  [/^directory createdirectory$/, "mkdir -p", 1],
];

/** The value of `[IO.File]::Name(args)`. Undefined for any other method. */
export function callStatic(
  name: string,
  args: readonly (readonly Word[])[],
  source: string,
  frame: Frame,
): Word[] | undefined {
  const method = /^\[(?:system\.)?io\.(file|directory)\]::(\w+)$/.exec(name.toLowerCase())?.slice(1).join(" ");
  if (method === undefined) return undefined;
  const { state, scope } = frame;
  const { files } = scope.line.host;
  const paths = args.map(([word = wordOf(HOLE)]) => {
    const start = state.text(PROCESS_FOLDER) ?? HOLE;
    const text = sketchOf(word).replaceAll("\\", "/");
    const full = isKnown(text) ? pathOf(text, isKnown(start) ? start : undefined, files) : text;
    return wordOf(full ?? HOLE, { source: word.text, indirect: word.indirect });
  });
  const [file = wordOf(HOLE)] = paths;
  if (/^file readall(text|lines)$/.test(method)) {
    const text = textOf(file, state, scope);
    return method.endsWith("text") ? wordsOf(text) : wordsOf(...text.replace(/\r?\n$/, "").split(/\r?\n/));
  }
  if (/ (exists|get\w+|read\w+|enumerate\w+)$/.test(method)) return wordsOf(HOLE);
  const flag = /copy|move|directory delete/.test(method) && args[method.endsWith("delete") ? 1 : 2]?.[0];
  const [, command, count] =
    COMMANDS.find(([pattern]) => pattern.test(flag ? `${method} ${flag.text.toLowerCase()}` : method)) ?? [];
  if (!command) return undefined;
  const texts = (args[1] ?? []).map(sketchOf);
  const input = method.endsWith("lines") ? joinRecords(texts) : method.endsWith("bytes") ? HOLE : texts.join(" ");
  const [program = wordOf(""), ...flags] = wordsOf(...command.split(" "), "--");
  const fed = { ...writingTo(undefined, scope), stdin: { rest: input, source } };
  launch({ name: program, args: [...flags, ...paths.slice(0, count)], source, state, scope: fed });
  return [];
}
