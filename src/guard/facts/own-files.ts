// The files that the guard depends on.
import path from "node:path";
import { canonical, homeFolder, isWithin, lstat, readTextIfAny, userFolder } from "../../base/paths.ts";
import { CONFIG_FILE, LEGACY_CONFIG_FILE } from "../../config/load.ts";
import type { Write } from "../../effects/effect.ts";
import { primaryTree } from "../../git/trees.ts";
import type { Repository } from "../../repository/repository.ts";

/** Where clients keep hooks, under the user's home or a project's root. */
const HOOK_FILES = [
  ".claude/settings.json",
  ".claude/settings.local.json",
  ".codex/hooks.json",
  ".gemini/settings.json",
  ".cursor/hooks.json",
  ".copilot/hooks/cotenant.json",
  ".github/hooks/cotenant.json",
  ".pi/agent/settings.json",
  ".pi/settings.json",
  ".pi/agent/extensions/cotenant.js",
  ".pi/extensions/cotenant.js",
  ".config/opencode/plugins/cotenant.js",
  ".opencode/plugins/cotenant.js",
];

const SWITCHES = /"disableAllHooks"\s*:\s*true|(?:COTENANT|CHECKOUT_GUARD)_DISABLE/g;

/** Removing some other clone takes its records along, which is no tampering. So that counts only `atHome`. */
export function tamperedBy(repo: Repository, write: Write, atHome: boolean): string | undefined {
  const { file, folder, how } = write;
  const { env } = repo.runtime;
  const takesAlong = (place: string): boolean =>
    atHome && folder === true && how === "remove" && isWithin(place, file) && lstat(place) !== undefined;
  const hits = (place: string): boolean => isWithin(file, place) || takesAlong(place);
  const ofUser = (...kinds: Parameters<typeof userFolder>[0][]): string[] =>
    kinds.map((kind) => canonical(userFolder(kind, env)));
  if ([repo.state.root, repo.registry.root, ...ofUser("state")].some(hits)) return "records";
  const folders = [primaryTree(repo.commonDir)?.root, repo.workspace].filter((root) => root !== undefined);
  const configs = folders.flatMap((root) => [CONFIG_FILE, LEGACY_CONFIG_FILE].map((name) => path.join(root, name)));
  if ([...configs, ...repo.loaded.files, ...ofUser("config")].some(hits)) return "config";
  if (ofUser("data").some(hits)) return "hooks";
  if (!folder && !/(settings|hooks|cotenant)[\w.]*$/.test(file)) return undefined;
  const roots = [homeFolder(env), ...(write.tree ? [write.tree.root] : [])];
  const moved = [
    env.CLAUDE_CONFIG_DIR && path.join(env.CLAUDE_CONFIG_DIR, "settings.json"),
    env.CODEX_HOME && path.join(env.CODEX_HOME, "hooks.json"),
  ];
  const hookFiles = [
    ...roots.flatMap((root) => HOOK_FILES.map((name) => path.join(root, name))),
    ...moved.filter((place) => place !== undefined),
  ];
  const hit = hookFiles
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
  if (path.basename(file).startsWith("cotenant.")) return before !== "";
  return after === undefined ? ours(before) !== "" : ours(before) !== ours(after);
}
