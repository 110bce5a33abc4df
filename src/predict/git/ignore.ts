// Which untracked files git ignores. Git's status has the answer unless the line made the file or changed the rules.
import path from "node:path";
import { cached, lazy } from "../../system/collections.ts";
import { ignoredIn } from "../../system/git/status.ts";
import { Pattern } from "../../system/glob.ts";
import { homeFolder, withParents } from "../../system/paths.ts";
import type { GitRun } from "./run.ts";

/** True to ignore, false to take back, undefined when it does not apply. */
type Rule = (file: string, isFolder: boolean) => boolean | undefined;

export type IgnoreTest = (file: string, isFolder?: boolean) => boolean;

/** `extra` patterns win over all others, as those of `clean -e` do. */
export function ignoreTest(git: GitRun, extra: readonly string[] = []): IgnoreTest {
  const { checkout, world } = git;
  const rulesAt = (file: string, folder = ""): Rule[] =>
    rulesIn(new TextDecoder().decode(world.read(file)).split(/\r?\n/), folder);
  const general = lazy(() =>
    [userExcludes(git), path.join(git.repository.commonDir, "info/exclude")].flatMap((file) => rulesAt(file)),
  );
  const byFolder = new Map<string, Rule[]>();
  const inFolder = (folder: string): Rule[] =>
    cached(byFolder, folder, () => rulesAt(checkout.pathOf(path.join(folder, ".gitignore")), folder));
  const given = rulesIn(extra, "");
  const byRules = testOf((file) => [
    ...general(),
    ...["", ...withParents(file).slice(0, -1)].flatMap(inFolder),
    ...given,
  ]);

  const rulesChanged = [...world.overlay.touched.keys()].some((fullPath) =>
    /[\\/](\.gitignore|exclude)$/.test(fullPath),
  );
  if (rulesChanged || extra.length > 0) return byRules;
  const { status } = checkout;
  return (file, isFolder) =>
    ignoredIn(status, file) !== undefined || (!status.dirty.get(file)?.untracked && byRules(file, isFolder));
}

/** A test of these patterns alone. */
export function patternTest(patterns: readonly string[]): IgnoreTest {
  const rules = rulesIn(patterns, "");
  return testOf(() => rules);
}

function testOf(rulesFor: (file: string) => readonly Rule[]): IgnoreTest {
  const ignores = (file: string, isFolder: boolean): boolean =>
    rulesFor(file)
      .map((rule) => rule(file, isFolder))
      .findLast((answer) => answer !== undefined) ?? false;
  return (file, isFolder = false) => withParents(file).some((part) => ignores(part, isFolder || part !== file));
}

function rulesIn(lines: readonly string[], folder: string): Rule[] {
  return lines
    .map((line) => line.replace(/(?<!\\) +$/, ""))
    .filter((line) => line !== "" && !line.startsWith("#"))
    .map((line) => {
      const pattern = line.replace(/^!/, "").replace(/\/$/, "");
      const glob = new Pattern(pattern.replace(/^\//, ""), { dialect: "git", byFolder: true });
      return (file, isFolder) => {
        const subject = pattern.includes("/") ? file.slice(folder ? folder.length + 1 : 0) : path.posix.basename(file);
        return (isFolder || !line.endsWith("/")) && glob.matches(subject) ? !line.startsWith("!") : undefined;
      };
    });
}

function userExcludes(git: GitRun): string {
  const { env } = git.world.runtime;
  const named = git.setting("core.excludesfile")?.replace(/^~(?=\/)/, homeFolder(env));
  const usual = path.join(env.XDG_CONFIG_HOME || path.join(homeFolder(env), ".config"), "git/ignore");
  return path.resolve(git.checkout.root, named ?? usual);
}
