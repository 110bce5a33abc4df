// package.json files, and the workspace that they form.
import path from "node:path";
import { unique } from "../../system/collections.ts";
import { orUndefined } from "../../system/errors.ts";
import { Pattern } from "../../system/glob.ts";
import { isWithin, upwards } from "../../system/paths.ts";
import type { Run } from "../programs/run.ts";
import { glob } from "../shell/glob.ts";
import type { Files } from "../shell/host.ts";
import { LIMITS } from "../shell/limits.ts";
import { isKnown } from "../shell/words.ts";
import { nearestFile, type Table, tableOf, textsOf, yaml } from "./tasks.ts";

export interface Package {
  readonly folder: string;
  readonly file: string;
  readonly text: string;
  /** Absent if the file cannot be read. */
  readonly fields?: Table;
}

function packageIn(run: Run, folder: string): Package {
  const file = path.join(folder, "package.json");
  const text = run.readScript(file) ?? "";
  return { folder, file, text, fields: orUndefined(() => tableOf(JSON.parse(text))) };
}

export function packageAround(run: Run, folder: string): Package | undefined {
  const file = nearestFile(run, folder, ["package.json"]);
  return file === undefined ? undefined : packageIn(run, path.dirname(file));
}

export interface Workspace {
  readonly root: Package;
  /** Absent if they cannot all be listed. */
  readonly members?: readonly Package[];
}

export function workspaceAround(run: Run, start: string): Workspace | undefined {
  for (const folder of upwards(start)) {
    const root = packageIn(run, folder);
    const own = run.command.program === "pnpm" ? run.readScript(path.join(folder, "pnpm-workspace.yaml")) : undefined;
    const listed = own ? orUndefined(() => yaml().parse(own, { logLevel: "error" })) : root.fields?.workspaces;
    if (listed) return { root, members: membersOf(run, folder, textsOf(tableOf(listed).packages ?? listed)) };
  }
  return undefined;
}

function membersOf(run: Run, root: string, patterns: readonly string[]): Package[] | undefined {
  const { disk } = run;
  const files: Files = {
    kindOf: (file) => disk.kindOf(file),
    resolve: (file) => disk.resolve(file),
    list: (folder) => disk.list(folder).filter((name) => name !== "node_modules"),
  };
  const matches = (pattern: string): string[] =>
    glob(path.posix.join(pattern, "package.json"), root, files, { globstar: true });
  const excluded = patterns.flatMap((pattern) => (pattern.startsWith("!") ? matches(pattern.slice(1)) : []));
  const found = unique(patterns.flatMap((pattern) => (pattern.startsWith("!") ? [] : matches(pattern))));
  if (found.length > LIMITS.tasks || !found.every(isKnown)) return undefined;
  return found
    .filter((file) => !excluded.includes(file))
    .map((file) => packageIn(run, path.resolve(root, path.dirname(file))));
}

/** The packages that selectors name or lead to. Undefined for one that goes by dependencies or by commits. */
export function selected(
  packages: readonly Package[],
  selectors: readonly string[],
  cwd: string,
): Package[] | undefined {
  if (selectors.some((selector) => !isKnown(selector) || /\.\.\.|\[/.test(selector))) return undefined;
  const fits = ({ folder, fields }: Package, selector: string): boolean => {
    const [name = ""] = textsOf(fields?.name);
    const place = path.resolve(cwd, selector.replace(/^\{(.*)\}$/, "$1"));
    const byName = [name, name.replace(/^@.*\//, "")].some((each) => new Pattern(selector).matches(each));
    return (
      byName ||
      isWithin(folder, place) ||
      new Pattern(place.replaceAll("\\", "/")).matches(folder.replaceAll("\\", "/"))
    );
  };
  const wanted = selectors.filter((selector) => !selector.startsWith("!"));
  const unwanted = selectors.filter((selector) => selector.startsWith("!"));
  return packages.filter(
    (each) =>
      (wanted.length === 0 || wanted.some((selector) => fits(each, selector))) &&
      !unwanted.some((selector) => fits(each, selector.slice(1))),
  );
}
