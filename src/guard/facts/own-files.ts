// The files that the guard depends on.
import path from "node:path";
import { registrationFiles } from "../../config/clients.ts";
import { CONFIG_FILE, LEGACY_CONFIG_FILE } from "../../config/load.ts";
import type { Write } from "../../predict/effect.ts";
import type { Repository } from "../../store/repository.ts";
import { primaryTree } from "../../system/git/trees.ts";
import { canonical, homeFolder, isWithin, lstat, readTextIfAny, userFolder } from "../../system/paths.ts";

const SWITCHES = /"disableAllHooks"\s*:\s*true|(?:COTENANT|CHECKOUT_GUARD)_DISABLE/g;

/** Removing some other clone takes its records along, which is no tampering. So that counts only `atHome`. */
export function tamperedBy(repo: Repository, write: Write, atHome: boolean): string | undefined {
  const { file, folder, how } = write;
  const { env } = repo.runtime;
  const takesAlong = (place: string): boolean =>
    atHome && folder === true && how === "remove" && isWithin(place, file) && lstat(place) !== undefined;
  const hits = (place: string): boolean => isWithin(file, place) || takesAlong(place);
  const ofUser = (kind: Parameters<typeof userFolder>[0]): string[] =>
    folder || file.includes("cotenant") ? [canonical(userFolder(kind, env))] : [];
  if ([repo.state.root, repo.registry.root, ...ofUser("state")].some(hits)) return "records";
  const folders = [primaryTree(repo.commonDir)?.root, repo.workspace].filter((root) => root !== undefined);
  const configs = folders.flatMap((root) => [CONFIG_FILE, LEGACY_CONFIG_FILE].map((name) => path.join(root, name)));
  if ([...configs, ...repo.loaded.files, ...ofUser("config")].some(hits)) return "config";
  if (ofUser("data").some(hits)) return "hooks";
  if (!folder && !/(settings|hooks|cotenant|plugin|config|opencode)[\w.]*$/.test(file)) return undefined;
  const hit = registrationFiles(repo.runtime, write.tree?.root ?? homeFolder(env))
    .map(canonical)
    .filter((place) => place === file || (takesAlong(place) && file !== write.tree?.root));
  return hit.some((place) => changesRegistration(place, write)) ? "hooks" : undefined;
}

/** Other settings in the same file are the agent's to change. */
function changesRegistration(file: string, { content }: Write): boolean {
  const before = readTextIfAny(file) ?? "";
  const after = content && "bytes" in content ? content.bytes.toString() : undefined;
  const ours = (text: string): string =>
    [
      ...(text.match(/"(?:[^"\\\n]|\\.)*"/g) ?? []).filter(
        (string) => /cotenant/i.test(string) && !/^"Bash\(/.test(string),
      ),
      ...(text.match(SWITCHES) ?? []),
    ].join();
  // These are cotenant's own from the first line to the last.
  if (/^(cotenant\.\w+|plugin\.json)$/.test(path.basename(file))) return before !== "";
  return after === undefined ? ours(before) !== "" : ours(before) !== ours(after);
}
