import path from "node:path";
import { isOnlyCopy } from "../../coordination/tree-locks.ts";
import type { Blame } from "../../ownership/blame.ts";
import { dirtySubjects } from "../../ownership/dirty.ts";
import { ignoredWorkIn } from "../../ownership/ignored-work.ts";
import { type IsChosen, onlyWorkOf, withoutWorkOf } from "../../ownership/lines/split.ts";
import { isText } from "../../ownership/lines/text.ts";
import { workIn } from "../../ownership/lines/weave.ts";
import { type Owner, ownersFrom, relationOf } from "../../ownership/owner.ts";
import { sinceRead, sinceWritten, unseenLinesDropped } from "../../ownership/since-read.ts";
import { authorsIn } from "../../ownership/timeline/history.ts";
import type { Content, Effect, Work } from "../../predict/effect.ts";
import type { WorkFacts } from "../../rules/facts.ts";
import { isCaller, isPeer, isUnowned } from "../../rules/rule.ts";
import { readsOf } from "../../sessions/reads.ts";
import type { Authorship } from "../../store/records.ts";
import type { Version } from "../../store/version.ts";
import { cached, lazy, unique } from "../../system/collections.ts";
import { foldersAt } from "../../system/git/compare.ts";
import { isPresent } from "../../system/git/holdings.ts";
import { gitIn, type Tree, treesOf } from "../../system/git/trees.ts";
import { shortHash } from "../../system/hash.ts";
import { lstat } from "../../system/paths.ts";
import { editConflicts } from "../notices/conflicts.ts";
import type { RepoContext } from "../repo-context.ts";

export function workFacts(
  { scope, sessions, session: caller }: RepoContext,
  blame: Blame,
  effects: readonly Effect[],
): WorkFacts {
  const known = new Map<string, readonly Owner[]>();
  const reads = lazy(() => (caller ? readsOf(sessions.scope, caller.id) : []));
  const listed = new Map<string, Work[]>();
  const prepare = lazy(() => blame.prepare(effects.flatMap((effect) => ("work" in effect ? effect.work : []))));

  /** pi-checkout-guard's sessions record nothing, so any unowned work in their tree may be theirs. */
  const withForeign = (tree: Tree, owners: Owner[]): Owner[] => {
    const foreign = owners.some(isUnowned)
      ? sessions.present().filter((session) => session.foreign && session.home === tree.root)
      : [];
    return [...owners, ...foreign.map((session): Owner => ({ relation: "peer", session, presumed: true }))];
  };
  const ownersBehind = (work: Work, marks: readonly Authorship[]): Owner[] =>
    withForeign(work.tree, ownersFrom(sessions, caller, marks));

  const ownersOf = (work: Work): readonly Owner[] =>
    cached(known, `${work.tree.root}\0${work.path}\0${work.layer}`, () => {
      prepare();
      const owners = ownersBehind(work, blame.marks(work));
      // Asking whether it counts as work may take git, and changes nothing for what is surely the caller's.
      if (owners.every((owner) => isCaller(owner) && !owner.presumed)) return owners;
      const isCopiedSetting = work.ignored && work.tree.linked && !isOnlyCopy(scope, work.tree, work.path);
      return blame.isWork(work) && !isCopiedSetting ? owners : [];
    });

  const linesOf = (work: Work, owner: Owner): string[] => {
    const weave = blame.weave(work);
    const isOwners = (mark: Authorship): boolean =>
      ownersBehind(work, [mark]).some(({ session }) => session?.id === owner.session?.id);
    return workIn(weave).flatMap(({ index, how, mark }) => {
      const text = weave[index]?.text ?? "";
      const line = Buffer.from(text, "latin1").toString().trim();
      return how !== "restyled" && isText(text) && isOwners(mark) ? `${how === "added" ? "+" : "-"} ${line}` : [];
    });
  };

  const peersIn = (tree: Tree, file: string): Owner[] => {
    const isPeers = (id: string): boolean => {
      const holder = id === caller?.id ? undefined : sessions.holderOf(id);
      return holder !== undefined && relationOf(sessions, caller, holder) === "peer";
    };
    const mayHave = unique(blame.recent(tree, file).flatMap(authorsIn)).some(isPeers);
    return mayHave ? ownersOf({ tree, path: file, layer: "file" }).filter(isPeer) : [];
  };

  const asVersion = (work: Work, content: Content): Version => ({
    blob: "blob" in content ? content.blob : blame.contents.hold(content.bytes),
    // git sets the mode along with the content; a write leaves it.
    mode: ("blob" in content ? blame.base(work.tree, work.path) : blame.question(work).content)?.mode ?? "100644",
  });

  const isCallersAlone: IsChosen = (mark) => ownersFrom(sessions, caller, [mark]).every(isCaller);

  return {
    ownersOf,
    reverts: ({ work, replacement }) =>
      replacement !== undefined && asVersion(work, replacement).blob === blame.base(work.tree, work.path)?.blob,
    comesApart: (work, how) => {
      const status = blame.statuses.of(work.tree).dirty.get(work.path);
      const layers = (["file", "staged"] as const).map((layer) => ({ ...work, layer }));
      const own = layers.filter((layer) => blame.marks(layer).some(isCallersAlone));
      const split = how === "commit" ? onlyWorkOf : withoutWorkOf;
      const isTangled = (layer: Work): boolean =>
        split(blame.contents, blame.weave(layer), isCallersAlone).tangles !== undefined;
      return status?.conflicted === false && own.length > 0 && !own.some(isTangled);
    },
    isAsLikelyCallers: (work) =>
      blame.marks(work).every((mark) => {
        const owners = ownersBehind(work, [mark]);
        return !owners.some(isPeer) || (mark.presumed === true && owners.some(isCaller));
      }),
    losersBy: ({ work, replacement }) => {
      const owners = ownersOf(work);
      const isPlain = !replacement || owners.every((owner) => isCaller(owner) && !owner.presumed);
      if (isPlain || ("blob" in replacement && replacement.blob === blame.base(work.tree, work.path)?.blob))
        return owners;
      return ownersBehind(
        work,
        blame.lostTo(work, asVersion(work, replacement)).map(({ mark }) => mark),
      );
    },
    peersIn,
    clashesWith: (tree, file, content) =>
      treesOf(scope.commonDir)
        .filter((other) => other.id !== tree.id && blame.recent(other, file).length > 0 && isPresent(other))
        .flatMap((other) => {
          const by = unique(blame.recent(other, file).flatMap(authorsIn));
          const peers = ownersFrom(sessions, caller, [{ by }]).filter(isPeer);
          return peers.length > 0 && editConflicts(blame, tree, file, content, other) ? peers : [];
        }),
    dirtyIn: (tree) =>
      cached(listed, tree.root, () => {
        const subjects = lstat(tree.root) ? dirtySubjects(blame, tree) : [];
        blame.prepare(subjects);
        return subjects;
      }),
    stateOf: ({ tree, path: file }) => blame.statuses.of(tree).dirty.get(file),
    sizeOf: (work, owner) => {
      const { base, content } = blame.question(work);
      const lines = owner && content && ownersOf(work).length > 1 ? linesOf(work, owner) : [];
      const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
      if (lines.length > 0) return `+${count("+")} -${count("-")}`;
      if (!base || !content) return content ? "new" : "deleted";
      const { added, removed } = blame.size(work);
      return added + removed > 0 ? `+${added} -${removed}` : "changed";
    },
    linesOf,
    unseenDroppedBy: (work, bytes) => {
      const file = path.join(work.tree.root, work.path);
      const read = reads().find(({ root, path: name }) => root === work.tree.root && name === work.path);
      if (!caller || !lstat(file) || read?.changedAt === Math.round(lstat(file)?.ctimeMs ?? 0)) return undefined;
      const isOwn = (id: string): boolean => sessions.holderOf(id)?.id === caller.id;
      const since = read ? sinceRead(blame, work, read) : sinceWritten(blame, work, isOwn);
      const next = { mode: "100644", blob: blame.contents.hold(bytes) };
      const lines = unseenLinesDropped(blame, since, [blame.contents.look(file), next], isOwn);
      if (lines.length === 0 || !blame.isWork(work)) return undefined;
      const authors = since.changes.map(({ author }) => author);
      return {
        lines: lines.map((line) => Buffer.from(line, "latin1").toString().trim()),
        owners: ownersFrom(sessions, caller, authors).filter((owner) => owner.session && !isCaller(owner)),
      };
    },
    fingerprintOf: (work, owner) =>
      ownersOf(work).length > 1
        ? shortHash(linesOf(work, owner).join("\n"))
        : (blame.question(work).content?.blob ?? ""),
    isInHead: (tree, file) =>
      blame.base(tree, file) !== null || foldersAt(gitIn(scope.runtime, tree), "HEAD", [file]).size > 0,
    isChangedByCaller: (work) => ownersBehind(work, blame.marks(work)).some(isCaller),
    ignored: (tree, file) => blame.ignored(tree, file),
    cannotBeSaved: ({ tree, path: file, layer }) =>
      layer === "file" && (lstat(path.join(tree.root, file))?.size ?? 0) > scope.config.snapshots.maxFileSize,
    unsavedAround: ({ tree, path: file, ignored }) => {
      const top = ignored ? blame.ignored(tree, file) : undefined;
      return top !== undefined && ignoredWorkIn(tree, blame.statuses.of(tree)).gaps.get(top) === "too many files";
    },
  };
}
