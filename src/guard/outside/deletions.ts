// What a call would delete outside any repository, where there are no owners and no snapshots.
import path from "node:path";
import { loadConfig } from "../../config/load.ts";
import type { Effect, Prediction, RealFiles } from "../../predict/effect.ts";
import { Overlay } from "../../predict/world/overlay.ts";
import { realFilesIn } from "../../predict/world/removal.ts";
import { ofRealFile } from "../../predict/world/version.ts";
import { levelOf } from "../../rules/judge.ts";
import { type Deletion, deleteOutside } from "../../rules/outside.ts";
import type { DraftFinding } from "../../rules/rule.ts";
import { Sessions } from "../../sessions/registry.ts";
import type { Scope } from "../../store/repository.ts";
import { lazy } from "../../system/collections.ts";
import { commonDirAt, gitDirOf } from "../../system/git/trees.ts";
import { canonical, homeFolder, isWithin, lstat, upwards, userFolder } from "../../system/paths.ts";
import type { Env, Runtime } from "../../system/runtime.ts";
import { State } from "../../system/state/state.ts";
import type { RepoContext, RepoContexts } from "../repo-context.ts";
import { callTimesOf } from "./call-times.ts";

/** Beyond this many files that are all free or the caller's, the rest of a folder is taken to be so too. */
const MOST_FILES_SEEN = 20_000;
const ENOUGH = 5;

const TEMPORARY = ["/tmp", "/var/tmp", "/var/cache", "/var/folders", "/dev/shm"];
const CACHES_AT_HOME = `.cache tmp .npm .pnpm-store .yarn .bun/install .cargo/registry .cargo/git .gradle/caches .m2/repository
  .nuget/packages go/pkg .local/share/pnpm/store Library/Caches Library/Developer/Xcode/DerivedData AppData/Local/Temp`;
const TOOL_FOLDER = /^(node_modules|__pycache__|\.?venv|(\..*[-_]|\.)?cache)$/;
/** Clients keep their records of a project in a folder that spells its path. Those of a temporary one are temporary too. */
const OF_TEMPORARY_PROJECT = /^-+(private-)?(tmp|var-folders)-/;
/** What goes to the trash can be taken out again. */
const USES_TRASH = /trash/;

export function judgeOutside(
  { effects }: Prediction,
  contexts: RepoContexts,
  sessionId?: string,
): (DraftFinding & { context: RepoContext<Scope> })[] {
  const { runtime } = contexts;
  const isFree = lazy(() => freeFolderTest(runtime.env));
  const wasRunning = lazy(() => (sessionId === undefined ? () => false : callTimesOf(runtime, sessionId)));
  const deletions = effects.flatMap((effect): Deletion[] => {
    const { target, files, folder } = deletedBy(effect, contexts.cwd) ?? {};
    if (!target || !files || USES_TRASH.test(effect.step.command?.program ?? "")) return [];
    const others: string[] = [];
    let seen = 0;
    for (const file of files((inner) => !isFree()(inner) && !gitDirOf(inner))) {
      const { birthtimeMs, ctimeMs = 0 } = lstat(file) ?? {};
      const isLoose = (): boolean => !isFree()(path.dirname(file)) && !commonDirAt(file, runtime.env);
      if (!wasRunning()(birthtimeMs || ctimeMs) && isLoose()) others.push(file);
      if (others.length > ENOUGH || ++seen > MOST_FILES_SEEN) break;
    }
    return others.length > 0 ? [{ step: effect.step, target, folder, others }] : [];
  });
  const found = deleteOutside(deletions);
  if (!found) return [];
  const context = contexts.here ?? userContext(runtime);
  const level = levelOf(context.scope.config, "delete-outside");
  return level === "off" ? [] : [{ ...found, rule: "delete-outside", level, context }];
}

function deletedBy(effect: Effect, cwd: string): { target: string; files?: RealFiles; folder?: boolean } | undefined {
  if (effect.kind === "write") return { target: effect.file, files: effect.deletes, folder: effect.folder };
  // `rm -r ~/Documents/$name` may be any folder there. Of a wholly unknown path, not even that is known.
  const isRemoval =
    effect.kind === "unresolved" && effect.step.command?.program === "rm" && effect.reach.includes("trees");
  if (!isRemoval || effect.within === cwd || commonDirAt(effect.within)) return undefined;
  const disk = new Overlay((file) => ofRealFile(file, []));
  return { target: effect.within, files: realFilesIn(disk, disk.at(effect.within)), folder: true };
}

/** Temporary and cache folders. The home folder is never one, wherever it lies, and nor is a folder that holds it. */
function freeFolderTest(env: Env): (folder: string) => boolean {
  const home = canonical(homeFolder(env));
  const named = [env.TMPDIR, env.TEMP, env.TMP, env.XDG_CACHE_HOME, env.XDG_RUNTIME_DIR].flatMap((each) => each || []);
  const roots = [...TEMPORARY, ...named, ...CACHES_AT_HOME.split(/\s+/).map((name) => path.join(home, name))].map(
    canonical,
  );
  return (folder) => {
    if (isWithin(home, folder)) return false;
    const above = [...upwards(folder)].filter((each) => !isWithin(folder, home) || !isWithin(home, each));
    return above.some(
      (each) =>
        roots.includes(each) || [TOOL_FOLDER, OF_TEMPORARY_PROJECT].some((name) => name.test(path.basename(each))),
    );
  };
}

/** For a session that stands in no repository: the user's own config, and a log in the user's folder. */
function userContext(runtime: Runtime): RepoContext<Scope> {
  const loaded = loadConfig(runtime, []);
  const scope = { runtime, config: loaded.config, loaded, registry: new State(userFolder("state", runtime.env)) };
  return { scope, sessions: new Sessions(scope), session: undefined };
}
