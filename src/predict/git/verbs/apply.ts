import path from "node:path";
import { Pattern } from "../../../system/glob.ts";
import { isUnder } from "../../../system/paths.ts";
import { wordOf } from "../../shell/words.ts";
import { ABSENT, exists, type FileState } from "../../world/version.ts";
import { setIndex, stagedVersions, writeFiles } from "../files.ts";
import { type FilePatch, patched, readPatch, reversed } from "../patch.ts";
import type { GitRun, Verb } from "../run.ts";

export const PATCHING =
  "exclude= include= p= C= 3,3way whitespace= ignore-space-change ignore-whitespace directory= reject q,quiet";

/** Options with which a patch need not fit exactly. */
const LENIENT = "3way reject recount C ignore-whitespace ignore-space-change whitespace inaccurate-eof".split(" ");

export const apply: Verb = {
  options: `${PATCHING} R,reverse no-add stat allow-binary-replacement binary numstat summary check index
    N,intent-to-add cached unsafe-paths apply ours theirs union build-fake-ancestor= z unidiff-zero allow-overlap
    v,verbose inaccurate-eof recount allow-empty`,
  reach: ["tracked", "untracked"],
  anywhere: true,
  readOnly: (args) => args.has("stat", "numstat", "summary", "check") && !args.has("apply"),
  run(git) {
    const { args } = git;
    const patches = patchesOf(git);
    if (!patches) return args.has("reverse") ? git.unresolved("what the patch for git apply -R holds") : git.opaque();
    git.doubt();
    const toIndex = args.has("index", "cached", "3way");
    if (toIndex && !args.has("cached")) bringBackDeleted(git, patches);
    const results = patches.map((patch) => resultOf(git, patch));
    // Line ends and filters may let a patch through that does not fit the bytes on disk.
    const isExact = !args.has(...LENIENT) && git.sure && results.every(({ plain }) => plain);
    if (isExact && results.some(({ fits }) => !fits)) git.refuse();
    if (toIndex && !args.has("cached"))
      git.refuseIf(patches.some(({ from }) => from !== undefined && git.checkout.isModified(from)));
    for (const result of results) {
      if (args.has("cached")) patchIndex(git, result);
      else patchFile(git, result);
    }
    const files = patches.flatMap(({ from, to }) => [from, to]).filter((file) => file !== undefined);
    if (toIndex && !args.has("cached")) setIndex(git, stagedVersions(git, files));
    if (git.ownCheckout && files.length > 0) git.use.changesCheckout = true;
  },
};

interface Patched {
  readonly patch: FilePatch;
  readonly old: FileState;
  readonly bytes: Buffer | undefined;
  readonly fits: boolean;
  /** The old content is known, and is UTF-8 text with no CR that git might convert. */
  readonly plain: boolean;
}

const pathOf = (git: GitRun, file: string): string => path.join(git.location?.root ?? git.setup.cwd ?? "", file);

/** With names as the index spells them. Undefined when some input cannot be known. */
export function patchesOf(git: GitRun): FilePatch[] | undefined {
  const { args } = git;
  const inputs = (args.operands.length > 0 ? args.operands : [wordOf("-")]).map((word) => git.input(word));
  if (!git.setup.cwd || inputs.some((input) => !input.known)) return undefined;
  const prefix = git.ownCheckout ? git.prefix : "";
  const isListed = (option: string, file: string): boolean =>
    args.values(option).some(({ text }) => new Pattern(text, { dialect: "git" }).matches(file));
  const isWanted = (file: string): boolean =>
    isUnder(file, prefix) &&
    !isUnder(file, "..") &&
    (args.has("include") ? isListed("include", file) : !isListed("exclude", file));
  return inputs
    .flatMap(({ text }) => readPatch(text, Number(args.value("p")?.text ?? 1)))
    .map((patch) => {
      const located = (file?: string): string | undefined =>
        file && path.posix.join(patch.fromRoot ? "" : prefix, args.value("directory")?.text ?? "", file);
      const named = { ...patch, from: located(patch.from), to: located(patch.to) };
      return args.has("reverse") ? reversed(named) : named;
    })
    .filter(({ from, to }) => isWanted(to ?? from ?? ".."));
}

/** With `--index`, git first checks out a file that is deleted on disk, even if the patch then fails. */
export function bringBackDeleted(git: GitRun, patches: readonly FilePatch[]): void {
  const { checkout } = git;
  const deleted = patches.flatMap(({ from }) => (from && !git.world.kindOf(checkout.pathOf(from)) ? [from] : []));
  const versions = [...checkout.index.files.versions(deleted)];
  writeFiles(git, new Map(versions.filter(([, version]) => exists(version))));
}

export function resultOf(git: GitRun, patch: FilePatch): Patched {
  const { world } = git;
  const versionAt = (file: string | undefined): FileState => {
    if (file && git.args.has("cached")) return git.checkout.index.files.get(file);
    const node = file ? world.overlay.at(pathOf(git, file)) : undefined;
    return node && node.kind !== "folder" ? node.version : ABSENT;
  };
  const old = versionAt(patch.from);
  const before = exists(old) ? world.bytesOf(old)?.toString() : "";
  const text = before === undefined || patch.binary ? undefined : patched(before, patch);
  const hasRoom = patch.from === patch.to || !exists(versionAt(patch.to));
  const fits = hasRoom && exists(old) === (patch.from !== undefined) && text !== undefined;
  const plain = before !== undefined && !patch.binary && !/[\r\uFFFD]/.test(before);
  return {
    patch,
    old,
    bytes: text === undefined || before?.includes("\uFFFD") ? undefined : Buffer.from(text),
    fits,
    plain,
  };
}

export function patchFile(git: GitRun, { patch: { from, to, copies, undoes }, bytes }: Patched): void {
  const { world } = git;
  const content = bytes && { bytes };
  if (from && !to) world.remove(pathOf(git, from), false);
  if (from && to && from !== to) world[copies ? "copy" : "move"](pathOf(git, from), pathOf(git, to), false);
  if (!to) return;
  const node = world.overlay.at(pathOf(git, to));
  if (undoes && node?.kind === "file") world.log.discard(node.version.work, false, content);
  world.edit(pathOf(git, to), content);
}

function patchIndex(git: GitRun, { patch: { from, to, copies, undoes }, old, bytes }: Patched): void {
  const { checkout, world } = git;
  const changes = new Map<string, FileState>(from && !copies ? [[from, ABSENT]] : []);
  if (to) {
    const version = world.newVersion(bytes && { bytes }, undoes ? [] : old.work);
    // A patch that makes the entry equal to the file stages all of that file.
    const whole = !undoes && !checkout.usesOtherIndex && checkout.same(version, checkout.file(to));
    if (whole) world.log.stage(checkout.file(to).work, false);
    changes.set(to, whole ? checkout.file(to) : version);
  }
  setIndex(git, changes);
}
