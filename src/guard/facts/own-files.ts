// The files that the guard depends on.
import path from "node:path";
import { CONFIG_FILES, OFF_SWITCHES } from "../../config/load.ts";
import type { WriteFile } from "../../predict/effect.ts";
import type { Repository } from "../../store/repository.ts";
import { primaryTree } from "../../system/git/trees.ts";
import { canonical, homeFolder, isWithin, lstat, readTextIfAny, userFolder } from "../../system/paths.ts";

const SWITCHES = new RegExp([/"disableAllHooks"\s*:\s*true/.source, ...OFF_SWITCHES].join("|"), "g");

/**
 * Which of the guard's files a write changes: "records", "config" or "hooks". Removing a folder that holds such files
 * counts only `atHome`, in the caller's own repository: deleting some other clone, with its records, is no tampering.
 */
export function tamperedBy(repo: Repository, write: WriteFile, atHome: boolean): string | undefined {
  const { file, folder, how } = write;
  const { env, clients } = repo.runtime;
  const removes = (target: string): boolean =>
    atHome && folder === true && how === "remove" && isWithin(target, file) && lstat(target) !== undefined;
  const hits = (target: string): boolean => isWithin(file, target) || removes(target);
  const ofUser = (kind: Parameters<typeof userFolder>[0]): string[] =>
    folder || file.includes("cotenant") ? [canonical(userFolder(kind, env))] : [];
  if ([repo.state.root, repo.registry.root, ...ofUser("state")].some(hits)) return write.empty ? undefined : "records";
  const folders = [primaryTree(repo.commonDir)?.root, repo.workspace].filter((root) => root !== undefined);
  const configs = folders.flatMap((root) => CONFIG_FILES.map((name) => path.join(root, name)));
  if ([...configs, ...repo.loaded.files, ...ofUser("config")].some(hits)) return "config";
  if (ofUser("data").some(hits)) return "hooks";
  if (!folder && !clients.mayBeRegistration(file)) return undefined;
  const hit = clients
    .registrationFiles(env, write.tree?.root ?? homeFolder(env))
    .map(canonical)
    .filter((target) => target === file || (removes(target) && file !== write.tree?.root));
  return hit.some((target) => changesRegistration(target, write)) ? "hooks" : undefined;
}

/** Other settings in the same file are the agent's to change. */
function changesRegistration(file: string, { content }: WriteFile): boolean {
  const before = readTextIfAny(file) ?? "";
  const after = content && "bytes" in content ? content.bytes.toString() : undefined;
  const ours = (text: string): string =>
    [
      ...(text.match(/"(?:[^"\\\n]|\\.)*"/g) ?? []).filter(
        (string) => /cotenant/i.test(string) && !/^"Bash\(/.test(string),
      ),
      ...(text.match(SWITCHES) ?? []),
    ].join();
  // cotenant wrote the whole of these files, so any write counts.
  if (/^(cotenant\.\w+|plugin\.json)$/.test(path.basename(file))) return before !== "";
  return after === undefined ? ours(before) !== "" : ours(before) !== ours(after);
}
