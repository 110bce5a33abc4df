// A commit's manifests and their lockfile agree.
import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { parse as parseToml } from "smol-toml";
import type { Blame } from "../../ownership/blame.ts";
import type { IsChosen } from "../../ownership/lines/split.ts";
import { sameVersion, type Version } from "../../store/version.ts";
import { orUndefined } from "../../system/errors.ts";
import { isUnder } from "../../system/paths.ts";
import { decodeText } from "../../system/text.ts";
import { allMarks, withDoubt } from "../shared/work.ts";
import { type CommitPlan, plannedFile } from "./plan.ts";

const MANIFESTS: readonly (readonly [lockfile: RegExp, manifest: string])[] = [
  [/^(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb?)$/, "package.json"],
  [/^Cargo\.lock$/, "Cargo.toml"],
  [/^(uv|poetry|pdm)\.lock$/, "pyproject.toml"],
  [/^Pipfile\.lock$/, "Pipfile"],
  [/^Gemfile\.lock$/, "Gemfile"],
  [/^composer\.lock$/, "composer.json"],
  [/^pubspec\.lock$/, "pubspec.yaml"],
  [/^mix\.lock$/, "mix.exs"],
];

/** The keys of a manifest that a lockfile depends on. */
const LOCKED =
  /depend|^(name|version|workspaces?|overrides|resolutions|pnpm|require(-dev)?|package|project|patch|target|poetry|uv)$/i;

/** A workspace has one lockfile for the manifests below it. */
export function isManifestOf(manifest: string, lockfile: string): boolean {
  const name = MANIFESTS.find(([pattern]) => pattern.test(posix.basename(lockfile)))?.[1];
  return posix.basename(manifest) === name && isUnder(manifest, posix.dirname(lockfile).replace(/^\.$/, ""));
}

export interface Disagreement {
  readonly lockfile: string;
  /** Those whose changes to dependencies are only on one side of the commit. */
  readonly manifests: readonly string[];
}

/** Where others have installed after the caller, the commit gets the lockfile as the caller left it. */
export function withAgreeingLockfiles(blame: Blame, plan: CommitPlan, isChosen: IsChosen): CommitPlan | Disagreement {
  const { tree } = plan;
  const dirty = blame.statuses.of(tree).dirty.keys();
  const subjectOf = (path: string) => ({ tree, path, layer: "file" }) as const;
  let { files } = plan;
  for (const lockfile of dirty.filter((path) => MANIFESTS.some(([pattern]) => pattern.test(posix.basename(path))))) {
    const manifests = dirty.filter((path) => isManifestOf(path, lockfile));
    const versionsOf = (path: string) => {
      const { base, content } = blame.question(subjectOf(path));
      const planned = plannedFile(plan, path);
      return { base, content, committed: planned ? planned.version : base };
    };
    const differing = (a: "base" | "content"): string[] =>
      manifests.filter(
        (path) =>
          !isDeepStrictEqual(
            lockedIn(blame, path, versionsOf(path)[a]),
            lockedIn(blame, path, versionsOf(path).committed),
          ),
      );
    const planned = plannedFile(plan, lockfile);
    if (!planned) {
      const ahead = blame.base(tree, lockfile) ? differing("base") : [];
      if (ahead.length > 0) return { lockfile, manifests: ahead };
      continue;
    }
    const behind = differing("content");
    if (behind.length === 0) continue;
    const isOwn = withDoubt(isChosen);
    const { start, steps, base } = blame.chainFor(subjectOf(lockfile), blame.question(subjectOf(lockfile)));
    const count = steps.findIndex(({ mark }) => !isOwn(mark));
    const own = count > 0 && sameVersion(start.version, base) ? steps[count - 1] : undefined;
    const left = behind.flatMap((path) => allMarks(blame, subjectOf(path)).filter((mark) => !isChosen(mark)));
    const isBeforeOthers =
      own && !steps.slice(count).some(({ mark }) => isOwn(mark)) && left.every(({ at }) => at > own.mark.at);
    if (!isBeforeOthers || !own.version || !blame.contents.read(own.version.blob))
      return { lockfile, manifests: behind };
    files = files.map((file) => (file === planned ? { ...file, source: "lines", version: own.version } : file));
  }
  return { ...plan, files };
}

/** The whole text, for a manifest that cannot be read as data. */
function lockedIn({ contents }: Blame, path: string, version: Version | null): unknown {
  const bytes = version && contents.read(version.blob);
  if (!bytes) return undefined;
  const text = decodeText(bytes).replaceAll("\r\n", "\n");
  const data = orUndefined(
    (): Record<string, unknown> => (path.endsWith(".json") ? JSON.parse(text) : parseToml(text)),
  );
  if (!data) return text;
  return Object.fromEntries(
    [...Object.entries(data), ...Object.entries(data.tool ?? {})].filter(([key]) => LOCKED.test(key)),
  );
}
