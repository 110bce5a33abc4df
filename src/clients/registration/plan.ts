// What `install` and `uninstall` will do, as data. Making a plan changes nothing.

import fs from "node:fs";
import path from "node:path";
import { canonical, namesIn } from "../../system/paths.ts";
import { findProgram } from "../../system/platform/find-program.ts";
import type { Env } from "../../system/runtime.ts";
import { decodeText } from "../../system/text.ts";
import { encodeEdited, readBytesIfAny } from "../../system/text-file.ts";
import { CLIENTS } from "../catalog.ts";
import { fileOf, filesOf, folderOf } from "../client.ts";
import { type FileProblem, hookFilesOf, problemWith, registrationsOf } from "./find.ts";
import { expectedHooks } from "./hooks.ts";
import { type Locations, MARK, shellLauncher, windowsLauncher } from "./launcher.ts";
import { copyFolder, launcherFile, type Receipt, readReceipt, spawnedFile } from "./own-files.ts";
import type { Client } from "./setup.ts";

/** The Node and the package that are running, which an install is made from. */
export interface InstallSource {
  readonly node: string;
  readonly packageRoot: string;
  readonly platform: NodeJS.Platform;
}

export interface InstallRequest extends InstallSource {
  readonly clients: readonly Client[];
  readonly env: Env;
  /** Given for a project's registration. */
  readonly treeRoot?: string;
  /** The person's choice. Without one, the last is kept. */
  readonly hook?: "resident" | "spawned";
  /** Add the permission rules for cotenant's harmless commands too. */
  readonly allowCommands?: boolean;
}

export interface PlannedChange {
  /** Absent for cotenant's own files. */
  readonly client?: string;
  readonly what: "hooks" | "plugin" | "server" | "skill" | "command" | "launcher" | "package";
  readonly file: string;
  /** Undefined where there is no file. */
  readonly before: Buffer | undefined;
  readonly after: Buffer | undefined;
}

export interface InstallPlan {
  readonly changes: readonly PlannedChange[];
  /** Files that could not be read or changed. Their client is left as it is. */
  readonly problems: readonly FileProblem[];
  /** What does not stop the plan, but keeps a part of it from working. */
  readonly warnings: readonly FileProblem[];
  /** The receipt's files once the plan is carried out. */
  readonly registered: Receipt["files"];
  /** The permission rules that `allowCommands` would add. */
  readonly offered?: readonly string[];
}

/** The parts of the package that the copy needs to run, and to install again. */
const COPIED = ["dist", "skills", "plugin", "schema", "package.json"];

export function planInstall(request: InstallRequest): InstallPlan {
  const { clients, env, treeRoot } = request;
  const registered = { ...readReceipt(env).files };
  const locations = locationsOf(request);
  const changes: PlannedChange[] = [];
  const problems: FileProblem[] = [];
  const warnings: FileProblem[] = [];
  const offered: string[] = [];
  for (const client of clients) {
    const file = fileOf(client, env, treeRoot);
    if (treeRoot && client.userOnly) {
      warnings.push({
        file,
        message: `${client.title} reads no hooks from a project. Run \`cotenant install ${client.id}\``,
      });
      continue;
    }
    try {
      const before = readBytesIfAny(file);
      const hooks = expectedHooks(client, { ...request, scope: treeRoot ? "project" : "user" });
      const wanted = { hooks, locations: treeRoot ? undefined : locations };
      const { editor, allowRules } = client.setup();
      const hooked = editor.add(before && decodeText(before), wanted, registered[file]);
      const { text, prior } = (request.allowCommands && allowRules?.add(hooked.text, hooked.prior)) || hooked;
      offered.push(...(allowRules?.lacking(text) ?? []));
      const change = edited(client, file, before, text);
      const extras = extrasOf(client, request);
      warnings.push(...warningsOn(client, change, extras));
      changes.push(change, ...extras.filter((extra) => !isUsersOwn(extra)));
      registered[file] = prior;
    } catch (error) {
      problems.push(problemWith(file, error));
    }
  }
  const own = changes.length > 0 ? ownFiles(request, locations) : [];
  return { changes: [...own, ...changes].filter(differs), problems, warnings, registered, offered };
}

export function planUninstall(request: InstallRequest): InstallPlan {
  const { clients, env, treeRoot } = request;
  const registered = { ...readReceipt(env).files };
  const changes: PlannedChange[] = [];
  const problems: FileProblem[] = [];
  for (const client of clients) {
    for (const file of hookFilesOf(client, env, treeRoot)) {
      try {
        const before = readBytesIfAny(file);
        const { editor, allowRules } = client.setup();
        const text = before && decodeText(before);
        const rest = text && editor.remove(allowRules?.remove(text, registered[file]) ?? text, registered[file]);
        changes.push(edited(client, file, before, rest));
        delete registered[file];
      } catch (error) {
        problems.push(problemWith(file, error));
      }
    }
    const isFolderShared = CLIENTS.some(
      (other) =>
        !clients.includes(other) &&
        folderOf(other, env, treeRoot) === folderOf(client, env, treeRoot) &&
        fileOf(other, env, treeRoot) in registered,
    );
    const extras = isFolderShared ? [] : extrasOf(client, request).filter((extra) => !isUsersOwn(extra));
    changes.push(...extras.map((extra) => ({ ...extra, after: undefined })));
  }
  for (const file of Object.keys(registered)) if (!fs.existsSync(file)) delete registered[file];
  const others = CLIENTS.filter((client) => treeRoot !== undefined || !clients.includes(client));
  const stillUsed = Object.keys(registered).length > 0 || others.some((client) => isRegistered(client, env));
  if (!stillUsed) changes.push(...ownFiles(request, locationsOf(request)).map((own) => ({ ...own, after: undefined })));
  return { changes: changes.filter(differs), problems, warnings: [], registered };
}

function warningsOn(
  { title, setup }: Client,
  { file, after }: PlannedChange,
  extras: readonly PlannedChange[],
): FileProblem[] {
  const why = after && setup().editor.whySkipped?.(after);
  return [
    ...(why ? [{ file, message: `${title} skips this whole file, hooks included, as long as ${why}` }] : []),
    ...extras
      .filter(isUsersOwn)
      .map((extra) => ({ file: extra.file, message: "this is your own, so it stays in place of cotenant's" })),
  ];
}

/** Undefined stands for no file. */
export const isSameContent = (a?: Buffer, b?: Buffer): boolean => (a && b ? a.equals(b) : a === b);

const differs = ({ before, after }: PlannedChange): boolean => !isSameContent(before, after);

const isUsersOwn = ({ before }: PlannedChange): boolean => before !== undefined && !before.includes(MARK);

const writing = (what: PlannedChange["what"], file: string, content: string | Buffer | undefined): PlannedChange => ({
  what,
  file,
  before: readBytesIfAny(file),
  after: content === undefined ? undefined : Buffer.from(content),
});

/** The change that gives a registration's file this text, or removes the file. */
function edited(client: Client, file: string, before: Buffer | undefined, text: string | undefined): PlannedChange {
  const change = { client: client.id, what: client.adapter ? "hooks" : "plugin", file, before } as const;
  if (before && text === decodeText(before)) return { ...change, after: before };
  // Settings are replaced by a rename, which would ignore that they are read-only.
  if (before && change.what === "hooks") fs.accessSync(file, fs.constants.W_OK);
  return { ...change, after: text === undefined ? undefined : encodeEdited(text, before) };
}

const isRegistered = (client: Client, env: Env): boolean =>
  registrationsOf(client, env).found.some(({ packageRoot }) => !packageRoot);

/** The skill and, for a client that has them, the slash commands and the server's manifest. */
function extrasOf(client: Client, request: InstallRequest): PlannedChange[] {
  const { env, treeRoot, packageRoot } = request;
  const { commandsFolder, otherFilesText } = client.setup();
  const copies = (what: PlannedChange["what"], from: string, to: string): PlannedChange[] =>
    filesUnder(path.join(packageRoot, from))
      .filter((name) => name.endsWith(".md"))
      .map((name) => {
        const text = fs.readFileSync(path.join(packageRoot, from, name), "utf8");
        return writing(what, path.join(folderOf(client, env, treeRoot), to, name), `${text}\n<!-- ${MARK}. -->\n`);
      });
  return [
    ...(otherFilesText ? filesOf(client, env, treeRoot).slice(1) : []).map((file) =>
      writing("hooks", file, otherFilesText),
    ),
    ...copies("skill", "skills", "skills"),
    ...(commandsFolder ? copies("command", "plugin/commands", commandsFolder) : []),
    // In a project, a teammate who lacks cotenant would see the server fail.
    ...(treeRoot || !client.adapter ? [] : residentChanges(client, request)),
  ].map((change) => ({ ...change, client: client.id }));
}

/** With spawned hooks nothing of cotenant's stays running for the client, its MCP server included. Windows gets that only if asked. */
function residentChanges(client: Client, { env, platform, hook }: InstallRequest): PlannedChange[] {
  const marker = spawnedFile(env, client.id);
  const server = client.serverFile && path.join(folderOf(client, env), client.serverFile);
  const wasSpawned =
    server && platform !== "win32" && isRegistered(client, env) ? !fs.existsSync(server) : fs.existsSync(marker);
  const isSpawned = hook ? hook === "spawned" : wasSpawned;
  const hasServer = hook || platform !== "win32" ? !isSpawned : server !== undefined && fs.existsSync(server);
  return [
    writing("launcher", marker, isSpawned ? `# ${MARK}.\n` : undefined),
    ...(server
      ? [writing("server", server, hasServer ? client.setup().serverManifest?.(env, platform) : undefined)]
      : []),
  ];
}

function locationsOf({ env, node, packageRoot }: InstallRequest): Locations {
  const copy = path.join(copyFolder(env), "dist");
  const dist = path.join(packageRoot, "dist");
  const onPath = findProgram("cotenant", env);
  // npm links the command to the package or, on Windows, puts a script beside node_modules.
  const candidates = onPath
    ? [path.dirname(canonical(onPath)), path.join(onPath, "../node_modules/cotenant/dist")]
    : [];
  return { node, copy, preferred: candidates.map(canonical).includes(canonical(dist)) ? dist : copy };
}

function ownFiles({ env, platform, packageRoot }: InstallRequest, locations: Locations): PlannedChange[] {
  const copy = copyFolder(env);
  const current = COPIED.flatMap((name) => filesUnder(packageRoot, name));
  const stale = filesUnder(copy).filter((name) => !current.includes(name));
  const clientLines = CLIENTS.flatMap(({ setup }) => setup().launcherLines?.(path.dirname(launcherFile(env))) ?? []);
  return [
    ...current.map((name) => writing("package", path.join(copy, name), fs.readFileSync(path.join(packageRoot, name)))),
    ...stale.map((name) => writing("package", path.join(copy, name), undefined)),
    writing("launcher", launcherFile(env), shellLauncher(locations, clientLines)),
    ...(platform === "win32" ? [writing("launcher", `${launcherFile(env)}.cmd`, windowsLauncher(locations))] : []),
  ];
}

/** The files at or below `root/name`, relative to `root`. */
function filesUnder(root: string, name = ""): string[] {
  const entry = path.join(root, name);
  if (fs.statSync(entry, { throwIfNoEntry: false })?.isFile()) return [name];
  return namesIn(entry).flatMap((child) => filesUnder(root, path.join(name, child)));
}
