// Reads the clients' files: what is registered now, and what their settings say.

import fs from "node:fs";
import { JsonMistake, parsed, valueIn } from "../../config/json-edits.ts";
import { type Check, problem } from "../../system/check.ts";
import { messageOf, orUndefined } from "../../system/errors.ts";
import { canonical } from "../../system/paths.ts";
import { findProgram } from "../../system/platform/find-program.ts";
import type { Env } from "../../system/runtime.ts";
import { printable, shown } from "../../system/text.ts";
import { readTextFile } from "../../system/text-file.ts";
import { type ClientFacts, filesOf, folderOf } from "../client.ts";
import { type Fields, fieldsOf } from "../payload.ts";
import type { Client, ClientSetup, Registration } from "./setup.ts";

export interface FileProblem {
  readonly file: string;
  readonly line?: number;
  readonly message: string;
}

export const problemWith = (file: string, error: unknown): FileProblem => ({
  file,
  line: error instanceof JsonMistake ? error.line : undefined,
  message: printable(messageOf(error), 300),
});

export const isOnMachine = (client: Client, env: Env): boolean =>
  fs.existsSync((client.ownFolder ?? client.userFolder)(env)) || client.programs.some((name) => findProgram(name, env));

/** The user's files or, given the root of a tree, the project's, in which the client can have cotenant registered. */
export const hookFilesOf = (client: Client, env: Env, treeRoot?: string): string[] =>
  (treeRoot && client.userOnly ? [] : filesOf(client, env, treeRoot)).filter(
    (file, index) => index === 0 || (client.adapter && file.endsWith(".json")),
  );

/** The user's registrations with one client and, given the root of a tree, the project's too. Nothing is run. */
export function registrationsOf(
  client: Client,
  env: Env,
  treeRoot?: string,
): { found: Registration[]; problems: FileProblem[] } {
  const { editor, packages } = client.setup();
  const found: Registration[] = [];
  const problems: FileProblem[] = [];
  const read = (file: string, find: () => Registration[]): void => {
    try {
      found.push(...find());
    } catch (error) {
      problems.push(problemWith(file, error));
    }
  };
  // In a repository at the home folder, the project's files are the user's own.
  const hasProject = treeRoot && canonical(folderOf(client, env, treeRoot)) !== canonical(folderOf(client, env));
  for (const root of hasProject ? [undefined, treeRoot] : [undefined]) {
    for (const file of hookFilesOf(client, env, root)) {
      read(file, () => {
        const hooks = editor.find(readTextFile(file));
        return hooks ? [{ scope: root ? "project" : "user", file, hooks }] : [];
      });
    }
  }
  read(folderOf(client, env), () => packages?.(env, treeRoot) ?? []);
  return { found, problems };
}

/** A client's JSON settings. A file that is missing or does not parse has none. */
export const fieldsIn = (file: string): Fields => fieldsOf(orUndefined(() => valueIn(parsed(readTextFile(file)))));

/** Of files that lie over each other, weakest first: the strongest that has a setting, and its value. */
export function lastSetting<Layer extends { readonly fields: Fields }>(
  layers: readonly Layer[],
  read: (fields: Fields) => unknown,
): { layer: Layer; value: unknown } | undefined {
  const layer = layers.findLast(({ fields }) => read(fields) !== undefined);
  return layer && { layer, value: read(layer.fields) };
}

export const switchedOff = (setting: string, file: string): Check =>
  problem("switched-on", `hooks are switched off by ${setting} in ${shown(file)}`, "Take that setting out.");

/** The check for a client whose settings files can switch all hooks off with one key. */
export const settingsThatSwitchOff =
  (client: ClientFacts, key: string): ClientSetup["checkSwitches"] =>
  (_, env, tree) => {
    const files = [...filesOf(client, env), ...(tree ? filesOf(client, env, tree.root) : [])];
    const layers = files.map((file) => ({ file, fields: fieldsIn(file) }));
    const { layer, value } = lastSetting(layers, (fields) => fields[key] ?? fieldsOf(fields.hooks)[key]) ?? {};
    return layer && value === true ? [switchedOff(`"${key}"`, layer.file)] : [];
  };
