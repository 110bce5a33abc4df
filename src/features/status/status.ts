// Who is here, where, owning what. Plain data, for the command line, the MCP server and the library.

import path from "node:path";
import { type Claim, heldClaims } from "../../coordination/claims.ts";
import { baselineOf } from "../../guard/notices/baseline.ts";
import { Blame } from "../../ownership/blame.ts";
import { dirtyFiles } from "../../ownership/dirty.ts";
import { touchedFiles } from "../../sessions/activity.ts";
import type { Sessions } from "../../sessions/registry.ts";
import type { Session, SessionState } from "../../sessions/session.ts";
import { zoneAt } from "../../sessions/zones.ts";
import { type Repository, repositoriesOf } from "../../store/repository.ts";
import { topicOf } from "../../store/topics.ts";
import { uniqueBy } from "../../system/collections.ts";
import { messageOf } from "../../system/errors.ts";
import { isPresent } from "../../system/git/holdings.ts";
import { headOf, type Operation, operationIn, type Tree, treesOf } from "../../system/git/trees.ts";
import { type LogLine, refusalsAndLosses } from "../log/log.ts";
import { type Health, healthOf, lastDayOf } from "./health.ts";
import { type Server, serversOf } from "./servers.ts";

export interface StatusReport {
  readonly sessions: readonly SessionReport[];
  readonly trees: readonly TreeReport[];
  readonly claims: readonly Claim[];
  /** The last day's refusals, overrides and losses, newest first. */
  readonly recent: readonly LogLine[];
  readonly health: Health;
}

export interface SessionReport {
  readonly id: string;
  readonly name: string;
  readonly client: string;
  readonly state: SessionState;
  /** `waiting` once its turn is over. */
  readonly activity: "working" | "waiting";
  readonly tree: string | null;
  readonly branch: string | null;
  /** Its uncommitted files: from the root of `tree`, or absolute in another tree. */
  readonly files: readonly string[];
  /** Every file that it has changed, committed or not, spelled the same way. */
  readonly touched: readonly string[];
  /** The start of its first prompt, which only the person is shown. */
  readonly topic: string | null;
  readonly home: string | null;
  readonly parent: string | null;
  readonly pid: number | null;
  /** What it has started that listens on a port. */
  readonly servers: readonly Server[];
  readonly startedAt: number;
  readonly seenAt: number;
  /** The HEAD and upstream that it last knew of, in `tree`. */
  readonly baseline: { readonly head: string | null; readonly upstream: string | null } | null;
}

export interface TreeReport {
  readonly root: string;
  readonly branch: string | null;
  readonly isolated: boolean;
  readonly operation: Operation | null;
  /** Why its files could not be listed. */
  readonly problem: string | null;
  readonly files: readonly FileReport[];
}

export interface FileReport {
  readonly path: string;
  readonly staged: boolean;
  readonly untracked: boolean;
  /** `session` is null for work that no session made. A generated file has no owners. */
  readonly owners: readonly {
    readonly session: string | null;
    readonly name: string | null;
    readonly presumed: boolean;
  }[];
}

/** Sessions that are over are left out unless they have left work behind, or `all` is set. */
export function statusOf(sessions: Sessions, { all = false, withPrompts = false } = {}): StatusReport {
  const { scope } = sessions;
  const repositories = repositoriesOf(scope);
  const trees = repositories.flatMap((repo) => treesOf(repo.commonDir).map((tree) => treeReport(repo, sessions, tree)));
  const owners = trees.flatMap(({ files }) =>
    files.flatMap((file) => file.owners.flatMap(({ session }) => (session ? (sessions.find(session) ?? []) : []))),
  );
  const listed = all ? sessions.all() : [...sessions.active(), ...owners];
  const servers = listed.length > 0 ? serversOf(sessions) : undefined;
  const lastDay = lastDayOf(scope, repositories);
  return {
    sessions: uniqueBy(listed, ({ id }) => id).map((session) => ({
      ...sessionReport(sessions, session, trees, withPrompts),
      servers: servers?.get(session.id) ?? [],
    })),
    trees,
    claims: heldClaims(sessions),
    recent: refusalsAndLosses(sessions, [...lastDay.values()].flat()).slice(0, 5),
    health: healthOf(scope, repositories, lastDay),
  };
}

function treeReport(repo: Repository, sessions: Sessions, tree: Tree): TreeReport {
  const known = {
    root: tree.root,
    branch: headOf(repo.runtime, tree).branch ?? null,
    isolated: tree.linked || zoneAt(repo, tree.root)?.isolated === true,
    operation: operationIn(repo.runtime, tree) ?? null,
  };
  if (tree.linked && !isPresent(tree)) return { ...known, problem: "its folder is missing", files: [] };
  try {
    const files = dirtyFiles(new Blame(repo, sessions), sessions, undefined, tree).map((file) => ({
      ...file,
      owners: file.owners.map(({ session, presumed, anyone }) => ({
        session: session?.id ?? null,
        name: anyone ? "anyone" : (session?.name ?? null),
        presumed,
      })),
    }));
    return { ...known, problem: null, files };
  } catch (error) {
    return { ...known, problem: messageOf(error), files: [] };
  }
}

function sessionReport(
  sessions: Sessions,
  session: Session,
  trees: readonly TreeReport[],
  withPrompt: boolean,
): Omit<SessionReport, "servers"> {
  const { id, name, client, tree, startedAt, seenAt } = session;
  const spelled = (root: string, file: string): string => (root === tree ? file : path.join(root, file));
  const baseline = baselineOf(sessions.scope, session).find(({ root }) => root === tree);
  const standing = sessions.isActive(session) ? trees.find(({ root }) => root === tree) : undefined;
  return {
    id,
    name,
    client,
    state: sessions.stateOf(session),
    activity: session.waiting || !sessions.isActive(session) ? "waiting" : "working",
    tree: tree ?? null,
    branch: standing ? standing.branch : (session.branch ?? null),
    files: trees.flatMap(({ root, files }) =>
      files
        .filter(({ owners }) => owners.some((owner) => owner.session === id))
        .map((file) => spelled(root, file.path)),
    ),
    touched: touchedFiles(sessions.scope, id).map((file) => spelled(file.root, file.path)),
    topic: session.claim ?? (withPrompt ? topicOf(sessions.scope.runtime, id) : undefined) ?? null,
    home: session.home ?? null,
    parent: session.parent ?? null,
    pid: session.process?.pid ?? null,
    startedAt,
    seenAt,
    baseline: baseline ? { head: baseline.commit ?? null, upstream: baseline.upstream?.tip ?? null } : null,
  };
}
