// What is registered now.
import fs from "node:fs";
import { CLIENTS, type Client, filesOf, type HookFormat, type InstallScope } from "../../config/clients.ts";
import { jsonc } from "../../config/jsonc.ts";
import { messageOf } from "../../system/errors.ts";
import type { Env } from "../../system/runtime.ts";
import { printable } from "../../system/text.ts";
import { readTextFile } from "../../system/text-file.ts";
import type { Hook } from "./hooks.ts";
import { JsonMistake } from "./json-text.ts";
import { MARK } from "./launcher.ts";
import { findProgram } from "./places.ts";
import { hooksIn } from "./settings.ts";

export interface Registration {
  readonly scope: InstallScope;
  readonly file: string;
  /** Ours alone, to compare with `expectedHooks`. None for a client that loads a module. */
  readonly hooks: readonly Hook[];
}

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

/** Why the client will skip settings that cotenant itself can read, if it will. */
export function whyClientSkips(bytes: Buffer, { tolerates }: HookFormat): string | undefined {
  const text = bytes.toString();
  if (text.includes("\0")) return "it is not saved as UTF-8";
  if (text.startsWith("\uFEFF") && tolerates !== "byte order mark") return "it starts with a byte order mark";
  const json = text.replace(/^\uFEFF/, "");
  const plain = jsonc().stripComments(json);
  if (plain !== json && tolerates !== "comments") return "it holds comments";
  try {
    JSON.parse(plain);
    return undefined;
  } catch {
    return "it is not plain JSON, as with a comma after the last item";
  }
}

export const clientsOnMachine = (env: Env): Client[] =>
  CLIENTS.filter(
    (client) => fs.existsSync(client.userFolder(env)) || client.programs.some((name) => findProgram(name, env)),
  );

/** The files of one scope in which this client can have a registration of ours. */
export const hookFilesOf = (client: Client, env: Env, treeRoot?: string): string[] =>
  filesOf(client, env, treeRoot).filter((file, index) => index === 0 || (client.format && file.endsWith(".json")));

/** The user's registrations with one client and, given the root of a tree, the project's too. */
export function registrationsOf(
  client: Client,
  env: Env,
  treeRoot?: string,
): { found: Registration[]; problems: FileProblem[] } {
  const found: Registration[] = [];
  const problems: FileProblem[] = [];
  for (const root of new Set([undefined, treeRoot])) {
    for (const file of hookFilesOf(client, env, root)) {
      try {
        const text = readTextFile(file);
        const hooks = client.format ? hooksIn(text, client.format) : [];
        if (client.format ? hooks.length > 0 : text.includes(MARK))
          found.push({ scope: root ? "project" : "user", file, hooks });
      } catch (error) {
        problems.push(problemWith(file, error));
      }
    }
  }
  return { found, problems };
}
