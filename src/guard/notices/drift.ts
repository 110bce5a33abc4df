// What has moved under a session since it last heard. Each thing is said once.

import path from "node:path";
import { observe } from "../../ownership/observe.ts";
import { lastChanges, touchedFiles } from "../../sessions/activity.ts";
import { isFirstMention } from "../../sessions/notices.ts";
import { noteOf, type Sessions } from "../../sessions/registry.ts";
import type { Session } from "../../sessions/session.ts";
import { zoneAt } from "../../sessions/zones.ts";
import { Contents } from "../../store/contents.ts";
import { isRepository, type Scope } from "../../store/repository.ts";
import { lastSync } from "../../store/syncs.ts";
import { groupBy } from "../../system/collections.ts";
import { commitsBeyond, isAncestor, shortId } from "../../system/git/log.ts";
import { gitDirOf, gitOf, type Head, headOf, type Tree, treeAt, treesOf } from "../../system/git/trees.ts";
import { freshId } from "../../system/hash.ts";
import { changeTime, lstat, relativeTo } from "../../system/paths.ts";
import { livenessOf } from "../../system/platform/process.ts";
import { counted, listed, shown } from "../../system/text.ts";
import { SECOND } from "../../system/time.ts";
import { checkSeen } from "../check-changes.ts";
import { actorNames } from "./actors.ts";
import { asHead, baselineIn, isSameHead, repositoryFor, saveBaseline } from "./baseline.ts";
import { changedByOthers, type DriftedFile } from "./changed-files.ts";
import { describeMove, type Lookout, moverOf, type News, recordMove } from "./moves.ts";
import { changedSinceRead } from "./read-files.ts";
import { fetchedUpstream, latestTip, pollIfDue } from "./upstream.ts";

type Occasion = "prompt" | "edit" | "commit";

/** Exists from a mention of upstream until the next prompt. */
const UPSTREAM_TOLD = "upstream-told.json";
/** The same for other sessions' commits. */
const COMMITS_TOLD = "commits-told.json";
/** Its file time is that of the last look at all the session's files. */
const LOOKED = "looked.json";
/** The coarsest file times in use. */
const CLOCK_TICK = 2 * SECOND;

/** Lines for the model, or none. `paths` are the files about to be edited, absolute or from the tree's root. */
export function driftOf(
  sessions: Sessions,
  session: Session,
  tree: Tree | undefined,
  occasion: Occasion,
  paths: readonly string[] = [],
): string[] {
  const { scope } = sessions;
  if (occasion === "prompt")
    for (const note of [UPSTREAM_TOLD, COMMITS_TOLD]) scope.registry.remove(noteOf(session.id, note));
  const trees = tree ? [tree] : lastChanges(scope, session.id).flatMap(({ root }) => treeRootedAt(scope, root) ?? []);
  const lookouts = trees.map((each) => lookoutOn(sessions, session, each));
  const changed =
    occasion === "edit" ? lookouts.flatMap((lookout) => amongEdited(lookout, paths)) : amongTouched(sessions, session);
  const read = (occasion === "prompt" ? [] : lookouts)
    .flatMap((lookout) => withFullPaths(lookout, changedSinceRead(lookout)))
    .filter((file) => !changed.some((other) => other.path === file.path));
  const news: News[] = [
    ...homeDrift(scope, session).map(asNews),
    ...lookouts.flatMap((lookout) => {
      const where = lookout.tree.root === session.home ? "" : `In ${shown(lookout.tree.root)}: `;
      return [
        ...cutOffSync(lookout).map(asNews),
        ...headDrift(lookout),
        ...upstreamDrift(lookout, occasion).map(asNews),
      ].map((item) => ({ ...item, text: where + item.text }));
    }),
    ...fileDrift(sessions, "your edit", changed).map(asNews),
    ...fileDrift(sessions, "you read it", read).map(asNews),
  ];
  const facts = news.map(({ text }) => text);
  if (news.every(({ isRoutine }) => isRoutine)) return facts.map((fact) => `cotenant: ${fact}`);
  return ["cotenant: something moved under you. Tell the person in one line, and carry on.", ...facts];
}

const asNews = (text: string): News => ({ text });

/** The session's own call took HEAD from one place to another. */
export function ownMove(sessions: Sessions, session: Session, tree: Tree, from: Head, to: Head): void {
  const lookout = lookoutOn(sessions, session, tree);
  const baseline = baselineIn(lookout.repo, session, tree, from);
  const missed = { from: baseline.untold?.from ?? asHead(baseline), to: from };
  // A parallel hook may have moved the baseline all the way already.
  const isInStep = isSameHead(baseline, from) || isSameHead(baseline, to);
  const untold = isInStep ? baseline.untold : { ...missed, by: moverOf(lookout, missed) };
  saveBaseline(lookout.repo, session, { ...baseline, ...asHead(to), untold });
  recordMove(lookout, { from, to });
}

/** The folder that the session started in has been removed, or is a plain folder now that its `.git` is lost. */
export function isHomeGone(scope: Scope, { home, isolated }: Session): boolean {
  if (home === undefined || gitDirOf(home)) return false;
  if (!isolated || zoneAt(scope, home)?.root !== home) return true;
  // A marker makes a lane of any folder, but a worktree that has one still needs its `.git`.
  return isRepository(scope) && treesOf(scope.commonDir).some(({ root }) => root === home);
}

const lookoutOn = (sessions: Sessions, session: Session, tree: Tree): Lookout => ({
  sessions,
  session,
  tree,
  repo: repositoryFor(sessions.scope, tree),
});

const treeRootedAt = ({ runtime }: Scope, root: string): Tree | undefined =>
  gitDirOf(root) ? treeAt(root, runtime.env) : undefined;

function homeDrift(scope: Scope, session: Session): string[] {
  const { home = "", id } = session;
  if (!isHomeGone(scope, session) || !isFirstMention(scope, id, `gone ${home}`)) return [];
  if (!lstat(home)) return [`Your tree ${shown(home)} is gone: its folder was removed or moved.`];
  const outer = treeAt(home, scope.runtime.env);
  const risk = outer ? `, so git there now acts on ${shown(outer.root)}` : "";
  return [`Your tree ${shown(home)} is gone: the folder is no longer a working tree${risk}.`];
}

function cutOffSync({ repo, session, tree }: Lookout): string[] {
  const { process } = lastSync(repo, tree)?.underWay ?? {};
  const isNews = process && livenessOf(process) === "dead" && isFirstMention(repo, session.id, `sync ${process.pid}`);
  return isNews
    ? ["A `cotenant sync` was killed half-way, so some files are ahead of HEAD. Run it again to finish."]
    : [];
}

function headDrift(lookout: Lookout): News[] {
  const { repo, session, tree } = lookout;
  const head = headOf(repo.runtime, tree);
  const baseline = baselineIn(repo, session, tree, head);
  const { untold } = baseline;
  const hasMoved = !isSameHead(baseline, head);
  if (!untold && !hasMoved) return [];
  const move = { from: asHead(baseline), to: head };
  const facts = [
    untold && !isSameHead(untold.from, untold.to) ? describeMove(lookout, untold, untold.by) : undefined,
    hasMoved ? describeMove(lookout, move, moverOf(lookout, move)) : undefined,
  ].filter((fact) => fact !== undefined);
  saveBaseline(repo, session, { ...baseline, ...asHead(head), untold: undefined });
  // Parallel hooks have read the same baseline, and one of them speaks.
  const fresh = facts.filter(({ text }) => isFirstMention(repo, session.id, `${tree.root} ${baseline.at} ${text}`));
  const mayTellRoutine =
    fresh.some(({ isRoutine }) => isRoutine) && repo.registry.create(noteOf(session.id, COMMITS_TOLD), {});
  return fresh.filter(({ isRoutine }) => !isRoutine || mayTellRoutine);
}

function upstreamDrift({ repo, session, tree }: Lookout, occasion: Occasion): string[] {
  if (!repo.config.watchUpstream) return [];
  const baseline = baselineIn(repo, session, tree);
  const upstream = occasion === "prompt" ? fetchedUpstream(repo) : baseline.upstream;
  if (!upstream) return [];
  if (occasion !== "commit") pollIfDue(repo);
  const name = `${upstream.remote}/${upstream.branch}`;
  const [known, tip] = [baseline.upstream?.tip, latestTip(repo, upstream)];
  const told = noteOf(session.id, UPSTREAM_TOLD);
  if (tip === undefined || tip === known || repo.registry.has(told)) return [];
  saveBaseline(repo, session, { ...baseline, upstream: { ...upstream, tip } });
  if (known === undefined) return [];
  const git = gitOf(repo.runtime, repo.commonDir);
  const isOldNews = [baseline.commit, known].some((commit) => commit && isAncestor(git, tip, commit));
  if (isOldNews || !isFirstMention(repo, session.id, `upstream ${tip}`) || !repo.registry.create(told, {})) return [];
  const count = commitsBeyond(git, baseline.commit, tip)?.length;
  const gap = count === undefined ? "not fetched yet" : `${counted(count, "commit")} that HEAD lacks`;
  return [`${shown(name)} has advanced to ${shortId(tip)} (${gap}).`];
}

function amongEdited(lookout: Lookout, paths: readonly string[]): DriftedFile[] {
  const { root } = lookout.tree;
  const files = paths.map((file) => relativeTo(root, path.resolve(root, file)));
  return driftedAmong(lookout, files);
}

/** Only files whose times have changed since the last such look are read. */
function amongTouched(sessions: Sessions, session: Session): DriftedFile[] {
  const { scope } = sessions;
  const touched = touchedFiles(scope, session.id);
  if (touched.length === 0) return [];
  const looked = noteOf(session.id, LOOKED);
  const since = (scope.registry.modifiedAt(looked) ?? 0) - CLOCK_TICK;
  scope.registry.write(looked, {});
  const recent = touched.filter((file) => changeTime(path.join(file.root, file.path)) >= since);
  return [...groupBy(recent, ({ root }) => root)].flatMap(([root, files]) => {
    const tree = treeRootedAt(scope, root);
    const paths = files.map((file) => file.path);
    if (!tree) return [];
    const lookout = lookoutOn(sessions, session, tree);
    const { seen } = observe(new Contents(lookout.repo), tree, { id: freshId(), paths });
    checkSeen({ scope: lookout.repo, sessions, session }, tree, seen);
    return driftedAmong(lookout, paths);
  });
}

const driftedAmong = (lookout: Lookout, files: readonly string[]): DriftedFile[] =>
  withFullPaths(lookout, changedByOthers(lookout, files));

/** Outside the session's home, a file goes by its full path. */
const withFullPaths = ({ session, tree }: Lookout, files: DriftedFile[]): DriftedFile[] =>
  tree.root === session.home ? files : files.map((file) => ({ ...file, path: path.join(tree.root, file.path) }));

function fileDrift(sessions: Sessions, since: string, changed: readonly DriftedFile[]): string[] {
  if (changed.length === 0) return [];
  const actors = changed.flatMap(({ by }) => by);
  const files = listed(changed.map((file) => shown(file.path)));
  return [`Changed since ${since}, by ${actorNames(sessions, actors)}: ${files}. Read before you write there again.`];
}
