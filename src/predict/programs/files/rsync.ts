import path from "node:path";
import { unique } from "../../../system/collections.ts";
import { Pattern } from "../../../system/glob.ts";
import { LIMITS } from "../../shell/limits.ts";
import type { Args } from "../../shell/options.ts";
import type { Word } from "../../shell/words.ts";
import { type Program, type Run, somethingIn } from "../run.ts";

const SPEC = `a,archive r,recursive n,dry-run list-only e,rsh= exclude= include= f,filter= exclude-from= include-from=
  files-from= R,relative ignore-existing existing remove-source-files delete-excluded b,backup T,temp-dir= chmod= link-dest=
  C,cvs-exclude delete u,update`;

const isRemote = ({ text }: Word): boolean => /^[^/\\]{2,}:/.test(text);

export const rsync: Program = (run) => {
  const options = run.options(SPEC);
  const [sources, target] = [options.operands.slice(0, -1), options.operands.at(-1)];
  if (options.has("dry-run", "list-only") || !target || sources.length === 0) return {};
  if (isRemote(target)) return run.opaque();
  const deletes = options.given.some(({ name }) => name.startsWith("del"));
  const fullPath = run.pathOf(target);
  const unfollowed = options.has("filter", "exclude-from", "include-from", "files-from", "relative", "cvs-exclude");
  for (const source of sources) {
    const from = isRemote(source) || unfollowed ? undefined : run.pathOf(source);
    const contents = /(^|\/)\.?$/.test(source.text);
    const name = contents ? "" : path.basename(source.text);
    if (from !== undefined && fullPath !== undefined && run.disk.kindOf(from)) {
      const inside = run.isFolder(from) || run.isFolder(fullPath) || target.text.endsWith("/");
      const sync = syncer(run, options, deletes && (sources.length === 1 || !contents));
      if (sync(from, inside ? path.join(fullPath, name) : fullPath, name, !inside && !target.indirect)) continue;
    }
    if (deletes) run.unresolved(somethingIn(target, "the list of files that rsync deletes"));
    else run.opaque();
  }
  return {};
};

/** Copies `from` to `to`. `name` is the path within the transfer. False when there is too much to follow. */
type Sync = (from: string, to: string, name: string, named?: boolean) => boolean;

function syncer(run: Run, options: Args, deletes: boolean): Sync {
  const { disk } = run;
  let budget: number = LIMITS.entries;
  const sync: Sync = (from, to, name, named = false) => {
    const [kind, old] = [name === "" ? "folder" : disk.kindOf(from), disk.kindOf(to)];
    if (--budget < 0) return false;
    if (name !== "" && isExcluded(options, name, (kind ?? old) === "folder")) {
      if (old && options.has("delete-excluded")) disk.remove(to, false);
    } else if (!kind) disk.remove(to, false);
    else if (kind !== "folder") {
      if (options.has(old ? "ignore-existing" : "existing")) return true;
      // Unlike cp, it also copies a file that is just as old but of another size.
      if (options.has("update") && run.isUpToDate(to, from) && !run.isUpToDate(from, to)) return true;
      if (options.has("remove-source-files")) disk.move(from, to, named);
      else disk.copy(from, to, named);
    } else if (options.has("archive", "recursive")) {
      if (old || options.has("exclude", "remove-source-files")) {
        const names = unique([...disk.list(from), ...(deletes ? disk.list(to) : [])]);
        return names.every((child) => sync(path.join(from, child), path.join(to, child), path.posix.join(name, child)));
      }
      disk.copy(from, to, false);
    }
    return true;
  };
  return sync;
}

/** The first `--include` or `--exclude` that matches decides. */
function isExcluded(options: Args, name: string, isFolder: boolean): boolean {
  const rule = options.given.find(({ name: option, value }) => {
    const text = value?.text ?? "";
    if ((option !== "exclude" && option !== "include") || (text.endsWith("/") && !isFolder)) return false;
    const pattern = text.replace(/^\/|\/$/g, "");
    const tail = name.split("/").slice(-pattern.split("/").length).join("/");
    return new Pattern(pattern).matches(text.startsWith("/") || pattern.includes("**") ? name : tail);
  });
  return rule?.name === "exclude";
}
