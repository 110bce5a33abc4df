import type { Config, LoadedConfig } from "../config/config.ts";
import type { Runtime } from "../system/runtime.ts";
import type { State } from "../system/state/state.ts";

/** What sessions share: a repository, or a workspace of several. Open it anew for each event or command. */
export interface Scope {
  readonly runtime: Runtime;
  readonly config: Config;
  readonly loaded: LoadedConfig;
  /** Sessions and claims. In a workspace it is the workspace's, so that they meet across repositories. */
  readonly registry: State;
  readonly workspace?: string;
}

/** One git common dir, with all its trees. */
export interface Repository extends Scope {
  readonly commonDir: string;
  /** The journal, ownership and snapshots. Outside a workspace it is also the registry. */
  readonly state: State;
  /** What outlives the checkout, in the user's state folder. */
  readonly backup: State;
}
