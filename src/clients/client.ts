import path from "node:path";
import type { ShellVariables } from "../sessions/caller.ts";
import { homeFolder } from "../system/paths.ts";
import type { Env } from "../system/runtime.ts";
import type { Fields } from "./payload.ts";

/** What NAME/client.ts exports. Every hook call loads it for every client, so it is only data. */
export interface ClientFacts {
  /** The name of its folder, and its name for `install` and `hook`. */
  readonly id: string;
  readonly title: string;
  /** Any of these on the PATH, or the user's folder, shows that the client is on this machine. */
  readonly programs: readonly string[];
  readonly userFolder: (env: Env) => string;
  /** The folder that shows this, if the user's folder is another client's too. */
  readonly ownFolder?: (env: Env) => string;
  readonly projectFolder: string;
  /** It reads no hooks from a project. */
  readonly userOnly?: boolean;
  /** The file that holds the registration. File names start at the user's folder or the project's. */
  readonly file: string;
  /** Other files in which hooks can be registered, trusted or switched off. */
  readonly otherFiles?: readonly string[];
  /** The user's file that has the client start `cotenant mcp`. */
  readonly serverFile?: string;
  readonly shell?: ShellVariables;
  /** How its agent goes on in another folder, if there is a better way than a `cd` before each command. */
  readonly wayInto?: (folder: string) => string;
  /**
   * For a client that also runs the hooks of another client: whether it sent this payload to the hook of `owner`.
   * A variable alone proves nothing, since one client may have been started from another's shell.
   */
  readonly isSender?: (owner: string, payload: Fields, env: Env) => boolean;
}

export const inHome = (env: Env, folder: string): string => path.join(homeFolder(env), folder);

/** The client's folder for the user or, given the root of a tree, for that project. */
export const folderOf = (client: ClientFacts, env: Env, treeRoot?: string): string =>
  treeRoot === undefined ? path.resolve(client.userFolder(env)) : path.join(treeRoot, client.projectFolder);

/** The file that `install` writes the registration to. */
export const fileOf = (client: ClientFacts, env: Env, treeRoot?: string): string =>
  path.join(folderOf(client, env, treeRoot), client.file);

/** That file first, then the client's other files in the same folder. */
export const filesOf = (client: ClientFacts, env: Env, treeRoot?: string): string[] =>
  [client.file, ...(client.otherFiles ?? [])].map((name) => path.join(folderOf(client, env, treeRoot), name));
