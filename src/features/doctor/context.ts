import type { InstallSource } from "../../clients/registration/plan.ts";
import type { LoadedConfig } from "../../config/config.ts";
import type { Scope } from "../../store/repository.ts";
import type { Tree } from "../../system/git/trees.ts";
import type { Runtime } from "../../system/runtime.ts";

/** Where `doctor` runs. */
export interface DoctorContext {
  readonly runtime: Runtime;
  readonly scope: Scope | undefined;
  readonly tree: Tree | undefined;
  /** The user's own config where there is no scope. */
  readonly loaded: LoadedConfig;
  /** What a repair installs from. */
  readonly source: InstallSource;
}
