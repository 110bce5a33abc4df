import path from "node:path";
import { cached } from "../../system/collections.ts";
import { checkoutKey, gitDirOf, isGitDir, type Tree, treeOf, treesOf } from "../../system/git/trees.ts";
import { canonical, upwards } from "../../system/paths.ts";
import type { Work } from "../effect.ts";
import { Checkout, type CheckoutContext } from "./checkout.ts";
import { type DiskNode, emptyFolder, type FolderNode } from "./overlay.ts";
import { isInGitDir } from "./real-disk.ts";
import { SimulatedRepository } from "./repository.ts";
import { type FileState, workKey } from "./version.ts";

/** The git dir and tree that git finds from some folder. */
export interface GitLocation {
  readonly gitDir: string;
  readonly commonDir: string;
  /** Absent in a bare repository and inside a git dir. */
  readonly tree?: Tree;
  /** The tree's root at this point of the line, which may have moved it. */
  readonly root?: string;
}

export interface RepositoriesContext extends CheckoutContext {
  newVersion(): FileState;
}

export class Repositories {
  private readonly repositories = new Map<string, SimulatedRepository>();
  private readonly kept = new Map<string, Map<string, Work>>();
  private readonly checkouts = new Map<string, Checkout>();
  /** Keyed by the overlay's node for `.git` (or for a bare repository's folder), which follows moves and removals. */
  private readonly locations = new Map<DiskNode, GitLocation | undefined>();
  /** Linked trees that the line adds, moves or (as `undefined`) takes off the list, by git dir. */
  private readonly registered = new Map<string, Checkout | undefined>();

  constructor(private readonly world: RepositoriesContext) {}

  /** Git's own search upwards from a folder. */
  locate(fullPath: string, ceilings = this.world.runtime.env.GIT_CEILING_DIRECTORIES): GitLocation | undefined {
    const stops = (ceilings ?? "").split(path.delimiter).filter(path.isAbsolute).map(canonical);
    for (const folder of upwards(fullPath)) {
      if (folder !== fullPath && stops.includes(folder)) break;
      const location = this.rootedAt(folder) ?? this.ofGitDir(folder);
      if (location) return location;
    }
    return undefined;
  }

  rootedAt(folder: string): GitLocation | undefined {
    const node = this.world.overlay.at(folder);
    const marker = node?.kind === "folder" ? this.world.overlay.below(node, [".git"]) : undefined;
    if (node?.kind !== "folder" || !marker) return undefined;
    const location = cached(this.locations, marker, () => this.realLocation(folder, node, marker));
    return location?.tree ? { ...location, root: folder } : location;
  }

  ofGitDir(folder: string): GitLocation | undefined {
    const node = this.world.overlay.at(folder);
    if (node?.kind !== "folder") return undefined;
    const made = this.locations.get(node);
    if (made) return { gitDir: made.gitDir, commonDir: made.commonDir };
    if (!node.source || node.copied || !isGitDir(node.source)) return undefined;
    return { gitDir: node.source, commonDir: treeOf(folder, node.source).commonDir };
  }

  /** The tree that a file is written in. */
  treeOfFile(file: string): Tree | undefined {
    const { overlay, realDisk } = this.world;
    const folder = overlay.at(file)?.kind === "folder" ? file : path.dirname(file);
    const tree =
      overlay.isTouched(folder) || this.registered.size > 0 ? this.treeAt(folder) : realDisk.treeAround(folder);
    return tree && !isInGitDir(tree, file) ? tree : undefined;
  }

  repository(commonDir: string): SimulatedRepository {
    return cached(this.repositories, commonDir, () => new SimulatedRepository(this.world, commonDir, "real"));
  }

  checkout(tree: Tree, root?: string): Checkout {
    const make = (): Checkout => new Checkout(this.world, this.repository(tree.commonDir), tree, true);
    const checkout = cached(this.checkouts, checkoutKey(tree), make);
    if (root) checkout.root = root;
    return checkout;
  }

  /** Every registered tree of a repository. */
  checkoutsOf({ commonDir, origin }: SimulatedRepository): Checkout[] {
    const real = origin === "real" ? treesOf(commonDir).filter((tree) => !this.registered.has(tree.gitDir)) : [];
    const made = [...this.registered.values()].flatMap((each) => (each?.tree.commonDir === commonDir ? [each] : []));
    return [...real.map((tree) => this.checkout(tree)), ...made];
  }

  makeRepository(commonDir: string, origin: "made" | "unknown"): SimulatedRepository {
    const repository = new SimulatedRepository(this.world, commonDir, origin);
    this.repositories.set(commonDir, repository);
    const node = emptyFolder();
    this.world.overlay.set(commonDir, node);
    this.locations.set(node, { gitDir: commonDir, commonDir });
    return repository;
  }

  makeCheckout(repository: SimulatedRepository, root: string, gitDir: string): Checkout {
    const { commonDir } = repository;
    const linked = gitDir !== commonDir;
    const tree = { id: linked ? `worktrees/${path.basename(gitDir)}` : ".", root, gitDir, commonDir, linked };
    const checkout = new Checkout(this.world, repository, tree, false);
    const marker: DiskNode = linked ? { kind: "file", version: this.world.newVersion() } : emptyFolder();
    this.world.overlay.set(path.join(root, ".git"), marker);
    this.locations.set(marker, { gitDir, commonDir, tree });
    this.checkouts.set(checkoutKey(tree), checkout);
    this.registered.set(gitDir, checkout);
    return checkout;
  }

  unregister(checkout: Checkout): void {
    this.registered.set(checkout.tree.gitDir, undefined);
  }

  /** The work that lives on in commits and stash entries made by the line, by key. */
  keptWork(): ReadonlyMap<string, Work> {
    const kept = [...this.repositories.values()].flatMap((repository) =>
      repository.keptCommits().map((commit) => ({ commit, work: repository.history.workOf(commit) })),
    );
    const byKey = (): Map<string, Work> =>
      new Map(kept.flatMap(({ work }) => work.map((each) => [workKey(each), each])));
    return cached(this.kept, kept.map(({ commit }) => commit).join(), byKey);
  }

  /** Whether a piece of work is still in a file or an index that the line has looked at. */
  isCheckedOut(work: Work): boolean {
    return [...this.checkouts.values()].some((checkout) => checkout.holds(work));
  }

  private treeAt(folder: string): Tree | undefined {
    const { tree, root } = this.locate(folder) ?? {};
    return tree && root && root !== tree.root ? { ...tree, root } : tree;
  }

  private realLocation(folder: string, node: FolderNode, marker: DiskNode): GitLocation | undefined {
    const gitDir = node.source && gitDirOf(node.source);
    if (!gitDir || !node.source) return undefined;
    if (marker.kind === "folder" && marker.copied) {
      const copy = path.join(folder, ".git");
      const { tree } = this.makeCheckout(this.makeRepository(copy, "unknown"), folder, copy);
      return { gitDir: copy, commonDir: copy, tree };
    }
    const tree = this.world.realDisk.treeAround(node.source);
    return { gitDir, commonDir: treeOf(folder, gitDir).commonDir, tree };
  }
}
