// Every way in which a client can have cotenant: a registration by `install`, Claude Code's plugin, or pi's package.
import path from "node:path";
import { type Fields, fieldsOf, listOf, nameOf, textOf } from "../../clients/payload.ts";
import { type FileProblem, problemWith, type Registration, registrationsOf } from "../../clients/registration/find.ts";
import type { Hook } from "../../clients/registration/hooks.ts";
import { parsed, valueIn } from "../../clients/registration/json-text.ts";
import { type Client, folderOf } from "../../config/clients.ts";
import { canonical } from "../../system/paths.ts";
import type { Env } from "../../system/runtime.ts";
import { readTextFile } from "../../system/text-file.ts";

export interface Installation extends Registration {
  /** The package's folder, where the client's own package manager brought it. */
  readonly packageRoot?: string;
}

/** A client's settings. A file that is missing or does not parse has none. */
export function fieldsIn(file: string): Fields {
  try {
    return fieldsOf(valueIn(parsed(readTextFile(file))));
  } catch {
    return {};
  }
}

/** The user's and, given the root of a tree, that project's. It runs nothing. */
export function installationsOf(
  client: Client,
  env: Env,
  treeRoot?: string,
): { found: Installation[]; problems: FileProblem[] } {
  // In a repository at the home folder, the project's files are the user's own.
  const isApart = treeRoot && canonical(folderOf(client, env, treeRoot)) !== canonical(folderOf(client, env));
  const { found, problems } = registrationsOf(client, env, isApart ? treeRoot : undefined);
  try {
    if (client.id === "claude-code") found.push(...claudePlugins(client, env, treeRoot));
    if (client.id === "pi") found.push(...piPackages(client, env));
  } catch (error) {
    problems.push(problemWith(folderOf(client, env), error));
  }
  return { found, problems };
}

function claudePlugins(client: Client, env: Env, treeRoot?: string): Installation[] {
  const folder = folderOf(client, env);
  const files = [path.join(folder, "settings.json")];
  if (treeRoot)
    files.push(...["settings.json", "settings.local.json"].map((name) => path.join(treeRoot, ".claude", name)));
  const enabled: Fields = Object.assign({}, ...files.map((file) => fieldsOf(fieldsIn(file).enabledPlugins)));
  const installed = fieldsOf(fieldsIn(path.join(folder, "plugins/installed_plugins.json")).plugins);
  return Object.keys(enabled)
    .filter((name) => name.startsWith("cotenant@") && enabled[name] === true)
    .flatMap((name) => nameOf(listOf(installed[name]).at(-1)?.installPath) ?? [])
    .map((packageRoot) => {
      const file = path.join(packageRoot, "plugin/hooks.json");
      return { scope: "user", file, hooks: everyHookIn(file), packageRoot };
    });
}

const everyHookIn = (file: string): Hook[] =>
  Object.entries(fieldsOf(fieldsIn(file).hooks)).flatMap(([event, entries]) =>
    listOf(entries).flatMap(({ matcher, hooks }) =>
      listOf(hooks).map((handler) => ({ event, matcher: textOf(matcher), handler })),
    ),
  );

function piPackages(client: Client, env: Env): Installation[] {
  const file = path.join(folderOf(client, env), "settings.json");
  const { packages } = fieldsIn(file);
  return (Array.isArray(packages) ? packages : [])
    .flatMap((entry) => nameOf(entry) ?? nameOf(fieldsOf(entry).source) ?? [])
    .filter((source) => /(^|[\\/:])cotenant(\.git)?(@[^\\/]*)?[\\/]?$/.test(source))
    .map((source) => ({ scope: "user", file, hooks: [], packageRoot: path.resolve(path.dirname(file), source) }));
}
