// What `install` and `uninstall` will do, as data. Making a plan changes nothing.
import fs from "node:fs";
import path from "node:path";
import { CLIENTS, type Client, folderOf, type HookFormat } from "../../config/clients.ts";
import { clientTitle } from "../../sessions/session.ts";
import { canonical, namesIn } from "../../system/paths.ts";
import type { Env } from "../../system/runtime.ts";
import { decodeText } from "../../system/text.ts";
import { encodeEdited, readBytesIfAny } from "../../system/text-file.ts";
import { type FileProblem, hookFilesOf, problemWith, registrationsOf, whyClientSkips } from "./find.ts";
import { expectedHooks } from "./hooks.ts";
import { type Locations, MARK, moduleLoader, shellLauncher, windowsLauncher } from "./launcher.ts";
import { copyFolder, findProgram, launcherFile } from "./places.ts";
import { type Receipt, readReceipt } from "./receipt.ts";
import { type HookWay, manifestFor } from "./resident.ts";
import { type Former, formerOf, hooksIn, withHooks, withoutHooks } from "./settings.ts";

/** The Node and the package that are running, which an install is made from. */
export interface Source {
  readonly node: string;
  readonly packageRoot: string;
  readonly platform: NodeJS.Platform;
}

export interface Request extends Source {
  readonly clients: readonly Client[];
  readonly env: Env;
  /** Given for a project's registration. */
  readonly treeRoot?: string;
  /** The person's own choice, for a client that has both. */
  readonly hook?: HookWay;
}

export interface Change {
  /** Absent for cotenant's own files. */
  readonly client?: string;
  readonly what: "hooks" | "plugin" | "server" | "skill" | "command" | "launcher" | "package";
  readonly file: string;
  /** Undefined where there is no file. */
  readonly before: Buffer | undefined;
  readonly after: Buffer | undefined;
}

export interface Plan {
  readonly changes: readonly Change[];
  /** Files that could not be read or changed. Their client is left as it is. */
  readonly problems: readonly FileProblem[];
  /** What does not stop the plan, but keeps a part of it from working. */
  readonly warnings: readonly FileProblem[];
  /** The receipt's files once the plan is carried out. */
  readonly registered: Receipt["files"];
}

/** The parts of the package that the copy needs to run, and to install again. */
const COPIED = ["dist", "skills", "plugin", "schema", "package.json"];

export function planInstall(request: Request): Plan {
  const { clients, env, treeRoot } = request;
  const registered = { ...readReceipt(env).files };
  const locations = locationsOf(request);
  const changes: Change[] = [];
  const problems: FileProblem[] = [];
  const warnings: FileProblem[] = [];
  for (const client of clients) {
    const file = path.join(folderOf(client, env, treeRoot), client.file);
    try {
      const { change, former } = client.format
        ? settingsChange(client, file, request, registered[file])
        : loaderChange(file, moduleLoader(client.bundle, treeRoot ? undefined : locations));
      const extras = extrasOf(client, request);
      warnings.push(...warningsOn(client, change, extras));
      changes.push(
        ...[change, ...extras.filter((extra) => !isForeign(extra))].map((each) => ({ ...each, client: client.id })),
      );
      registered[file] = former;
    } catch (error) {
      problems.push(problemWith(file, error));
    }
  }
  const own = changes.length > 0 ? ownFiles(request, locations) : [];
  return { changes: [...own, ...changes].filter(differs), problems, warnings, registered };
}

export function planUninstall(request: Request): Plan {
  const { clients, env, treeRoot } = request;
  const registered = { ...readReceipt(env).files };
  const changes: Change[] = [];
  const problems: FileProblem[] = [];
  for (const client of clients) {
    for (const file of hookFilesOf(client, env, treeRoot)) {
      try {
        changes.push({ ...removalFrom(client, file, registered[file]), client: client.id });
        delete registered[file];
      } catch (error) {
        problems.push(problemWith(file, error));
      }
    }
    const extras = extrasOf(client, request).filter((extra) => !isForeign(extra));
    changes.push(...extras.map((extra) => ({ ...extra, client: client.id, after: undefined })));
  }
  for (const file of Object.keys(registered)) if (!fs.existsSync(file)) delete registered[file];
  const others = CLIENTS.filter((client) => treeRoot !== undefined || !clients.includes(client));
  const stillUsed =
    Object.keys(registered).length > 0 || others.some((client) => registrationsOf(client, env).found.length > 0);
  if (!stillUsed) changes.push(...ownFiles(request, locationsOf(request)).map((own) => ({ ...own, after: undefined })));
  return { changes: changes.filter(differs), problems, warnings: [], registered };
}

function warningsOn({ id, format }: Client, { file, after }: Change, extras: readonly Change[]): FileProblem[] {
  const why = format && after && whyClientSkips(after, format);
  return [
    ...(why ? [{ file, message: `${clientTitle(id)} skips this whole file, hooks included, as long as ${why}` }] : []),
    ...extras
      .filter(isForeign)
      .map((extra) => ({ file: extra.file, message: "this is your own, so it stays in place of cotenant's" })),
  ];
}

/** Undefined stands for no file. */
export const isSameContent = (a?: Buffer, b?: Buffer): boolean => (a && b ? a.equals(b) : a === b);

const differs = ({ before, after }: Change): boolean => !isSameContent(before, after);

const isForeign = ({ before }: Change): boolean => before !== undefined && !before.includes(MARK);

const writing = (what: Change["what"], file: string, content: string | Buffer | undefined): Change => ({
  what,
  file,
  before: readBytesIfAny(file),
  after: content === undefined ? undefined : Buffer.from(content),
});

function settingsChange(
  client: Client & { readonly format: HookFormat },
  file: string,
  request: Request,
  earlier?: Former,
): { change: Change; former: Former } {
  const { format } = client;
  const bytes = readBytesIfAny(file);
  const text = bytes && decodeText(bytes);
  const isRegistered = hooksIn(text ?? "", format).length > 0;
  const former = isRegistered ? (earlier ?? {}) : formerOf(text);
  const wanted = expectedHooks(client, { ...request, scope: request.treeRoot ? "project" : "user" });
  return {
    change: writable(writing("hooks", file, encodeEdited(withHooks(text ?? "", format, wanted, former), bytes))),
    former,
  };
}

function loaderChange(file: string, source: string): { change: Change; former: Former } {
  const change = writing("plugin", file, source);
  if (isForeign(change)) throw new Error("cotenant did not write this file");
  return { change, former: {} };
}

function removalFrom({ format }: Client, file: string, former?: Former): Change {
  const removal = writing("plugin", file, undefined);
  if (!format) return isForeign(removal) ? { ...removal, after: removal.before } : removal;
  const bytes = readBytesIfAny(file);
  const text = bytes && decodeText(bytes);
  // Settings that never mention cotenant are none of its business, even if they do not parse.
  const rest = text?.includes("cotenant") ? withoutHooks(text, format, former) : text;
  return writable(
    writing("hooks", file, rest === text ? bytes : rest === undefined ? undefined : encodeEdited(rest, bytes)),
  );
}

/** Replacing a file would get round its being read-only. */
function writable(change: Change): Change {
  if (change.before && differs(change)) fs.accessSync(change.file, fs.constants.W_OK);
  return change;
}

/** The skill, and Claude Code's slash commands and server. */
function extrasOf(client: Client, request: Request): Change[] {
  const { env, treeRoot, packageRoot } = request;
  const copies = (what: Change["what"], from: string, to: string): Change[] =>
    filesUnder(path.join(packageRoot, from))
      .filter((name) => name.endsWith(".md"))
      .map((name) => {
        const text = fs.readFileSync(path.join(packageRoot, from, name), "utf8");
        return writing(what, path.join(folderOf(client, env, treeRoot), to, name), `${text}\n<!-- ${MARK}. -->\n`);
      });
  return [
    ...copies("skill", "skills", "skills"),
    ...(client.hasCommands ? copies("command", "plugin/commands", "commands") : []),
    // In a project, a teammate who lacks cotenant would see the server fail at each call.
    ...(client.residentFile && !treeRoot ? [serverChange(client, client.residentFile, request)] : []),
  ];
}

/** An earlier choice stands. Windows has no pipe for the command hook to stand by on, so both hooks would run. */
function serverChange(client: Client, name: string, { env, platform, hook }: Request): Change {
  const file = path.join(folderOf(client, env), name);
  const isRegistered = registrationsOf(client, env).found.length > 0;
  const byDefault = isRegistered ? fs.existsSync(file) : platform !== "win32";
  const isResident = hook ? hook === "resident" : byDefault;
  return writing("server", file, isResident ? manifestFor(env, platform) : undefined);
}

function locationsOf({ env, node, packageRoot }: Request): Locations {
  const copy = path.join(copyFolder(env), "dist");
  const dist = path.join(packageRoot, "dist");
  const onPath = findProgram("cotenant", env);
  // npm links the command to the package or, on Windows, puts a script beside node_modules.
  const candidates = onPath
    ? [path.dirname(canonical(onPath)), path.join(onPath, "../node_modules/cotenant/dist")]
    : [];
  return { node, copy, preferred: candidates.map(canonical).includes(canonical(dist)) ? dist : copy };
}

function ownFiles({ env, platform, packageRoot }: Request, locations: Locations): Change[] {
  const copy = copyFolder(env);
  const current = COPIED.flatMap((name) => filesUnder(packageRoot, name));
  const stale = filesUnder(copy).filter((name) => !current.includes(name));
  return [
    ...current.map((name) => writing("package", path.join(copy, name), fs.readFileSync(path.join(packageRoot, name)))),
    ...stale.map((name) => writing("package", path.join(copy, name), undefined)),
    writing("launcher", launcherFile(env), shellLauncher(locations)),
    ...(platform === "win32" ? [writing("launcher", `${launcherFile(env)}.cmd`, windowsLauncher(locations))] : []),
  ];
}

/** The files at or below `root/name`, relative to `root`. */
function filesUnder(root: string, name = ""): string[] {
  const place = path.join(root, name);
  if (fs.statSync(place, { throwIfNoEntry: false })?.isFile()) return [name];
  return namesIn(place).flatMap((child) => filesUnder(root, path.join(name, child)));
}
