// What HEAD holds of files, and how git treats them. It remembers what it has read.
import path from "node:path";
import type { Contents } from "../store/contents.ts";
import type { Version } from "../store/version.ts";
import { cached, unique } from "../system/collections.ts";
import { attributesOf } from "../system/git/attributes.ts";
import { entriesAt } from "../system/git/objects.ts";
import { commitLeftBehind } from "../system/git/reflog.ts";
import type { Statuses } from "../system/git/statuses.ts";
import { gitIn, gitOf, headOf, type Tree } from "../system/git/trees.ts";
import { lstat } from "../system/paths.ts";
import type { Question } from "./timeline/chain.ts";

const FILTERS = ["filter", "ident", "working-tree-encoding"];
const GENERATED = "linguist-generated";

export const keyOf = (tree: Tree, file: string): string => `${tree.root}\0${file}`;

export class Committed {
  private readonly versions = new Map<string, Version | null>();
  private readonly attributes = new Map<string, ReadonlyMap<string, string>>();
  /** By folder. */
  private readonly ruled = new Map<string, boolean>();

  constructor(
    private readonly contents: Contents,
    private readonly statuses: Statuses,
  ) {}

  version(tree: Tree, file: string): Version | null {
    this.load(tree, [file]);
    return this.versions.get(keyOf(tree, file)) ?? null;
  }

  load(tree: Tree, files: readonly string[]): void {
    const { runtime } = this.contents.repo;
    const missing = files.filter((file) => !this.versions.has(keyOf(tree, file)));
    if (missing.length === 0) return;
    const { commit } = headOf(runtime, tree);
    // git lists every file of a new orphan branch as added, but they are no more anybody's work than before.
    const dirty = commit ? this.statuses.peek(tree)?.dirty : undefined;
    const asked = missing.filter((file) => !dirty?.has(file));
    const entries =
      asked.length > 0 ? entriesAt(gitOf(runtime, tree.commonDir), commit ?? commitLeftBehind(tree), asked) : undefined;
    for (const file of missing)
      this.versions.set(keyOf(tree, file), dirty?.get(file)?.head ?? entries?.get(file) ?? null);
  }

  isMarkedGenerated(tree: Tree, file: string): boolean {
    return this.attributesOf(tree, file).has(GENERATED);
  }

  loadAttributes(tree: Tree, files: readonly string[]): void {
    const missing = files.filter((file) => !this.attributes.has(keyOf(tree, file)));
    const asked = missing.filter((file) => this.mayHaveAttributes(tree, file));
    const found = attributesOf(gitIn(this.contents.repo.runtime, tree), asked, [...FILTERS, GENERATED]);
    for (const file of missing) this.attributes.set(keyOf(tree, file), found.get(file) ?? new Map());
  }

  /** Under a filter such as LFS the disk never equals the blob, so the base is whichever version git would store as that blob. */
  onDisk(tree: Tree, file: string, { history, content, base }: Question): Version | null {
    if (!base || !this.isFiltered(tree, file)) return base;
    const known = history.flatMap((entry) => (entry.type === "change" ? [entry.before, entry.after] : [entry.base]));
    const ends = [
      content,
      ...known.slice(-4).reverse(),
      ...known.slice(0, 2),
      history.findLast((entry) => entry.type === "handed")?.base,
    ];
    const candidates = unique(ends.flatMap((version) => version?.blob ?? [])).filter((blob) => blob !== base.blob);
    const blob = candidates.find((candidate) => this.asStored(tree, file, candidate) === base.blob);
    return blob ? { ...base, blob } : base;
  }

  /** The blob that git would store for a file with this content. */
  asStored(tree: Tree, file: string, blob: string): string | undefined {
    if (!this.isFiltered(tree, file)) return blob;
    const input = this.contents.read(blob);
    return (
      input && gitIn(this.contents.repo.runtime, tree).ask(["hash-object", "--stdin", `--path=${file}`], { input })
    );
  }

  private isFiltered(tree: Tree, file: string): boolean {
    return FILTERS.some((name) => this.attributesOf(tree, file).has(name));
  }

  private attributesOf(tree: Tree, file: string): ReadonlyMap<string, string> {
    this.loadAttributes(tree, [file]);
    return this.attributes.get(keyOf(tree, file)) ?? new Map();
  }

  /** Most repositories set no attributes, and then git need not be asked. */
  private mayHaveAttributes(tree: Tree, file: string): boolean {
    const folder = file.slice(0, Math.max(0, file.lastIndexOf("/")));
    return cached(this.ruled, keyOf(tree, folder), () => {
      if (lstat(path.join(tree.root, folder, ".gitattributes"))) return true;
      return folder
        ? this.mayHaveAttributes(tree, folder)
        : lstat(path.join(tree.commonDir, "info/attributes")) !== undefined;
    });
  }
}
