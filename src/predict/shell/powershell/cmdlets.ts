// Cmdlets, each as the POSIX command that does the same, so that both dialects get the same verdicts.
import path from "node:path";
import { escapePattern, hasWildcard } from "../../../system/glob.ts";
import { allTrue } from "../answers.ts";
import { unaryTest } from "../bash/conditions.ts";
import { changeFolder, popFolder, pushFolder } from "../folders.ts";
import { glob } from "../glob.ts";
import { isFolder, pathOfWord } from "../host.ts";
import { launch } from "../launch.ts";
import { print, writingTo } from "../scope.ts";
import { ending, type Flow, successOf } from "../state.ts";
import { byName } from "../table.ts";
import { HOLE, joinRecords, reworded, sketchOf, type Word, wordOf, wordsOf } from "../words.ts";
import { splitItems } from "../wrappers/batches.ts";
import { inFolder, textOf } from "../wrappers/wrapper.ts";
import type { CmdletArgs } from "./binding.ts";
import { truthValue } from "./values.ts";

interface Cmdlet {
  readonly positional: readonly string[];
  readonly switches?: readonly string[];
  /** Returns what it puts out or, when it does more than that, the states in which it ends. */
  run(args: CmdletArgs, source: string): readonly Word[] | Flow;
}

const cmdlet = (positional: string, run: Cmdlet["run"]): Cmdlet => ({ positional: positional.split(" "), run });

function posix(argv: string, operands: readonly Word[], { frame }: CmdletArgs, source: string, input?: string): Flow {
  const [name = wordOf(""), ...flags] = wordsOf(...argv.split(" "), "--");
  const scope = {
    ...writingTo(undefined, frame.scope),
    stdin: input === undefined ? undefined : { rest: input, source },
  };
  return launch({ name, args: [...flags, ...operands], source, state: frame.state, scope });
}

const pathIn = ({ frame: { state, scope } }: CmdletArgs, word: Word): string | undefined =>
  pathOfWord(word, state.cwd, scope.line.host.files);

/** The items in the folders named, or the files named, by their absolute paths. */
function children(args: CmdletArgs, deep: boolean): Word[] {
  const { files } = args.frame.scope.line.host;
  const [given] = args.literal("path");
  // With -Recurse, the last part of a path is looked for in every folder.
  const searches =
    deep && given?.known && args.all("path")?.length === 1 && hasWildcard(path.posix.basename(given.text));
  const named = (): Word[] => (given || args.all("literalpath") ? args.paths() : wordsOf("."));
  const starts = searches ? wordsOf(path.posix.dirname(given.text)) : named();
  const found = starts.flatMap((start) => {
    const fullPath = pathIn(args, start)?.split(path.sep).join("/");
    if (fullPath === undefined) return [sketchOf(start) + HOLE];
    if (!isFolder(fullPath, files) || (start.indirect && !deep)) return files.kindOf(fullPath) ? [fullPath] : [];
    const pattern = `${escapePattern(fullPath)}/${deep ? "**/" : ""}${searches ? path.posix.basename(given.text) : "*"}`;
    return glob(pattern, undefined, files, { globstar: true, nocaseglob: true, dotglob: args.isOn("force") });
  });
  const unwanted = args.isOn("file") ? "folder" : args.isOn("directory") ? "file" : "none";
  return found
    .filter((fullPath) => files.kindOf(fullPath) !== unwanted)
    .map((fullPath) => wordOf(fullPath, { indirect: true }))
    .filter((item) => args.admits(item));
}

const removeItem = cmdlet("path", (args, source) => {
  const paths = args.paths();
  const variables = paths.flatMap(({ text }) => /^env:\/?(\w+)$/i.exec(text)?.[1] ?? []);
  for (const name of variables) args.frame.state.set(name, []);
  if (variables.length > 0) return [];
  const filtered = args.isOn("recurse") && (args.all("include") ?? args.all("filter"));
  const targets = filtered && args.all("path") ? children(args, true) : paths.filter((item) => args.admits(item));
  return posix(args.isOn("recurse") ? "rm -r" : "rm -d", targets, args, source);
});

const transfer = (argvOf: (args: CmdletArgs) => string): Cmdlet =>
  cmdlet("path destination", (args, source) => {
    const items = args.paths().filter((item) => args.admits(item));
    return posix(argvOf(args), [...items, args.literal("destination")[0] ?? wordOf(".")], args, source);
  });

const renameItem = cmdlet("path newname", (args, source) => {
  const name = path.posix.basename(args.literal("newname").map(sketchOf)[0] ?? HOLE);
  const renamed = (item: Word): Word => reworded(item, (text) => path.posix.join(path.posix.dirname(text), name));
  const flows = args.paths().map((item) => posix("mv -nT", [item, renamed(item)], args, source));
  return ending(args.frame.state, allTrue(flows.map(successOf)));
});

const writer = (positional: string, appends = false): Cmdlet =>
  cmdlet(positional, (args, source) => {
    const given = args.all("value") ?? args.all("inputobject");
    const lines = given ? joinRecords(given.map(sketchOf)) : (args.frame.scope.stdin?.rest ?? "");
    const text = args.isOn("nonewline") ? lines.replace(/\n$/, "") : lines;
    const keeps = appends || args.isOn("append") || args.isOn("noclobber");
    const files = given || args.all("path") || args.all("literalpath") ? args.paths() : [];
    return posix(keeps ? "tee -a" : "tee", files, args, source, text);
  });

const newItem = (defaultType: string): Cmdlet =>
  cmdlet("path value target", (args, source) => {
    const [name, type] = [args.text("name"), (args.text("itemtype") ?? defaultType).toLowerCase()];
    const folders = args.all("path") ? args.literal("path") : wordsOf(".");
    const targets = folders.map((item) => (name ? reworded(item, (text) => `${text}/${name}`) : item));
    print(joinRecords(targets.map((item) => pathIn(args, item) ?? HOLE)), args.frame);
    if (type.startsWith("d")) return posix("mkdir -p", targets, args, source);
    const linked = [...args.literal("target"), ...args.literal("value")].slice(0, 1);
    if (!type.startsWith("f"))
      return posix(args.isOn("force") ? "ln -sfn" : "ln -sn", [...linked, ...targets], args, source);
    return posix(args.isOn("force") ? "tee" : "tee -a", targets, args, source, args.text("value") ?? "");
  });

const located = (args: CmdletArgs): string | undefined => args.paths().map(sketchOf)[0];

const startProcess = cmdlet("filepath argumentlist", (args, source) => {
  const { state, scope } = args.frame;
  const name = args.all("path")?.[0] ?? wordOf(HOLE);
  const words = wordsOf(...splitItems(args.text("argumentlist")?.replaceAll("\\", "/") ?? ""));
  const there = inFolder(args.literal("workingdirectory")[0], state.copy(), scope);
  launch({ name, args: words, source, state: there, scope });
  return [];
});

const piped = ({ frame }: CmdletArgs): Word[] =>
  frame.scope.stdin?.rest ? wordsOf(frame.scope.stdin.rest.replace(/\n$/, "")) : [];

const CMDLETS = byName<Cmdlet>({
  "remove-item rm ri del erase rd rmdir": removeItem,
  "move-item mv mi move": transfer((args) => (args.isOn("force") ? "mv" : "mv -n")),
  "copy-item cp cpi copy": transfer((args) => (args.isOn("recurse") ? "cp -r" : "cp")),
  "rename-item ren rni": renameItem,
  "set-content sc": writer("path value"),
  "add-content ac": writer("path value", true),
  "out-file tee-object tee": writer("filepath encoding inputobject"),
  "clear-content clc": cmdlet("path", (args, source) => posix("truncate -cs0", args.paths(), args, source)),
  "new-item ni": newItem("file"),
  "mkdir md": newItem("directory"),
  "stop-process spps kill": cmdlet("id", (args, source) => {
    const given = args.all("id") ?? args.all("inputobject") ?? (args.all("name") ? [] : piped(args));
    const targets = [...given, ...(args.all("name") ?? [])].flatMap((word) => splitItems(sketchOf(word)));
    const flags = targets.flatMap((target) => wordsOf(/^\d+$/.test(target) ? "/pid" : "/im", target));
    return posix("taskkill", flags, args, source);
  }),
  // Its output stands for the processes, as their names or ids.
  "get-process gps ps": cmdlet("name", (args) => args.all("name") ?? args.all("id") ?? wordsOf(HOLE)),
  "start-process saps start": startProcess,
  "set-location cd sl chdir": cmdlet("path", (args) => {
    const { state, scope } = args.frame;
    const target = located(args) ?? HOLE;
    return changeFolder(target === "-" ? (state.text("OLDPWD") ?? HOLE) : target, state, scope);
  }),
  "push-location pushd": cmdlet("path", (args) => pushFolder(located(args) ?? ".", args.frame.state, args.frame.scope)),
  "pop-location popd": cmdlet("", ({ frame }) => popFolder(frame.state, frame.scope)),
  "invoke-expression iex": cmdlet("command", (args) => {
    const { state, scope } = args.frame;
    const text = args.text("command") ?? scope.stdin?.rest ?? "";
    return scope.line.interpret(text, "powershell", state, { ...scope, stdin: undefined });
  }),
  "get-childitem gci ls dir": {
    ...cmdlet("path filter", (args) =>
      children(args, args.isOn("recurse") || args.isOn("depth")).map((item) =>
        args.isOn("name") ? wordOf(args.isOn("recurse") ? HOLE : path.basename(sketchOf(item))) : item,
      ),
    ),
    switches: ["name"],
  },
  "get-item gi resolve-path rvpa convert-path": cmdlet("path", (args) =>
    args.paths().map((item) => wordOf(pathIn(args, item) ?? HOLE)),
  ),
  "get-content gc cat type": cmdlet("path", (args) => {
    const texts = args.paths().map((file) => textOf(file, args.frame.state, args.frame.scope));
    const isPartial = args.all("totalcount") || args.all("tail");
    if (isPartial) return wordsOf(HOLE);
    return args.isOn("raw") ? wordsOf(...texts) : wordsOf(texts.join("").replace(/\r(?=\n)|\n$/g, ""));
  }),
  "get-location gl pwd": cmdlet("", ({ frame }) => wordsOf(frame.state.cwd ?? HOLE)),
  "test-path": cmdlet("path pathtype", (args) => {
    const operator = /^c/i.test(args.text("pathtype") ?? "") ? "-d" : args.all("pathtype") ? "-f" : "-e";
    return truthValue(unaryTest(operator, located(args) ?? "", args.frame));
  }),
  "join-path": cmdlet("path childpath", (args) =>
    wordsOf([...args.literal("path"), ...args.literal("childpath")].map(sketchOf).join("/")),
  ),
  "split-path": cmdlet("path", (args) =>
    args
      .paths()
      .map((item) => wordOf(item.known ? path.posix[args.isOn("leaf") ? "basename" : "dirname"](item.text) : HOLE)),
  ),
  "write-output echo write": cmdlet("inputobject", (args) => args.all("inputobject") ?? piped(args)),
  "sort-object sort out-string": cmdlet("", piped),
  "select-object select": cmdlet("property", (args) =>
    /^(fullname|path|)$/i.test(args.text("property") ?? "") ? piped(args) : wordsOf(HOLE),
  ),
  "out-null out-host start-sleep sleep clear-host cls set-strictmode": cmdlet("", () => []),
});

const READS =
  /^((get|test|format|measure|select|compare|group|convertto|convertfrom|write)-\w+|sls|gcm|gm|ft|fl|measure|findstr|where\.exe)$/;

export const cmdletNamed = (name: string): Cmdlet | undefined =>
  CMDLETS.get(name) ?? (READS.test(name) ? cmdlet("", () => wordsOf(HOLE)) : undefined);
