import { refreshClaims } from "../coordination/claims.ts";
import { liftSessionLock } from "../coordination/tree-locks.ts";
import type { Call } from "../predict/call.ts";
import { syncCommand } from "../rules/advice/sync.ts";
import { effectsOf } from "../rules/facts.ts";
import { announceCommands } from "../sessions/caller.ts";
import { isFirstMention } from "../sessions/notices.ts";
import { asRefused, openCallFile, readOpenCall, recordOpened } from "../store/open-calls.ts";
import type { Occasion } from "../store/records.ts";
import { unique } from "../system/collections.ts";
import { orUndefined } from "../system/errors.ts";
import { commonDirAt, treeAt } from "../system/git/trees.ts";
import { freshId } from "../system/hash.ts";
import { lstat, relativeTo } from "../system/paths.ts";
import { DeadlineError } from "../system/runtime.ts";
import { listed, shellLine, shown } from "../system/text.ts";
import { SECOND } from "../system/time.ts";
import { announce } from "./announce.ts";
import { type Assessment, assess, judgeContextFor, subjectOf } from "./assess.ts";
import { redactorFor } from "./call-words.ts";
import { checkSeen } from "./check-changes.ts";
import { closeCall } from "./close-call.ts";
import { decide, levelOfAll, type RepoFinding } from "./decide.ts";
import type { HookEvent } from "./event.ts";
import type { RepoEffects } from "./facts/index.ts";
import { noticeStaleLock } from "./faults.ts";
import { driftOf } from "./notices/drift.ts";
import { type Opening, prepareCall, saveNestedTrees, saveTreeIfDue } from "./open-call.ts";
import { outOfTime } from "./out-of-time.ts";
import { noteCallStart } from "./outside/call-times.ts";
import { useGrants } from "./overrides.ts";
import { earlierAnswer, noteQuestion } from "./questions.ts";
import type { Reply } from "./reply.ts";
import type { RepoContexts } from "./repo-context.ts";
import { callKey, noteCallPlaces } from "./repo-notes.ts";

/** A client that runs two registrations fires them within moments. */
const SAME_FIRING = 5 * SECOND;

export function beforeCall(event: HookEvent, call: Call, contexts: RepoContexts, reply: Reply): void {
  const judging = {
    ...judgeContextFor(contexts, (work) => reply.attempt("judge this call in full", work), event.cwdIsGuess),
    sessionId: event.sessionId,
  };
  const assessment = assess(call, judging);
  const late = reply.failures.find(({ error }) => error instanceof DeadlineError);
  const findings = decide(call, assessment, judging, {
    ...event,
    isAllowed: ({ context }, files) =>
      reply.attempt("read `cotenant allow`", () =>
        useGrants(context.scope, files, context.session?.id, event.callId),
      ) ?? false,
    earlierAnswer: ({ context: { scope, session }, ...draft }) =>
      session && earlierAnswer(scope, session, callKey(event), draft),
  });
  const redact = redactorFor(call, assessment.prediction, contexts.cwd);
  const words = (): string => (call.kind === "shell" ? redact(call.command) : subjectOf(call, contexts.cwd));
  announce(
    late && levelOfAll(findings) !== "block" ? [...outOfTime(call, contexts, late.error), ...findings] : findings,
    event,
    { call, redact, words },
    reply,
  );
  if (reply.level === "ask") reply.attempt("note the question", () => noteAsked(findings, event, call, words()));
  if (assessment.prediction.kind === "read-only") return;

  const opening = { event, call, contexts, id: freshId(), before: words() };
  if (reply.level === "block") {
    for (const inRepo of late ? [] : assessment.byRepo)
      reply.attempt("save a snapshot before this call", () => openRefused(inRepo, opening, reply));
    return;
  }
  for (const inRepo of assessment.byRepo) {
    reply.attempt("look for a stale lock", () => noticeStaleLock(inRepo, reply));
    reply.attempt("save a snapshot before this call", () => open(inRepo, opening, reply));
    reply.attempt("check what has moved", () => tellDrift(inRepo, call, reply));
    reply.attempt("check what has moved", () => pointToSync(inRepo, reply));
  }
  const staysInTrees = call.kind === "edit" && effectsOf(assessment.prediction, "write").every(({ tree }) => tree);
  // Without the note, a later deletion is only asked about.
  if (!staysInTrees) orUndefined(() => noteCallStart(contexts.runtime, event));
  reply.attempt("note where this call acts", () => noteRepos(event, assessment, contexts));
}

/** Saves what the person's own command could destroy. What it changes is then the person's, as any change outside a call. */
export function beforePersonsCommand(event: HookEvent, call: Call, contexts: RepoContexts, reply: Reply): void {
  const { prediction, byRepo } = assess(
    call,
    judgeContextFor(contexts, (work) => reply.attempt("read the person's command", work)),
  );
  const words = call.kind === "shell" ? redactorFor(call, prediction, contexts.cwd)(call.command) : "";
  const why = { id: freshId(), before: `!${words}` };
  for (const inRepo of byRepo)
    reply.attempt("save a snapshot before the person's command", () =>
      checkLooks(inRepo, prepareCall(inRepo, contexts, why, event), reply),
    );
}

function noteAsked(all: readonly RepoFinding[], event: HookEvent, call: Call, what: string): void {
  const findings = all.filter(({ level }) => level === "ask");
  const { context, advice } = findings[0] ?? {};
  const wordsIn = (text: string): string[] => text.match(/[^\s'"=;&|()]+/g) ?? [];
  const unknown = wordsIn(call.kind === "shell" ? call.command : "").filter((word) => !wordsIn(what).includes(word));
  const safe = wordsIn(advice ?? "").some((word) => unknown.includes(word)) ? undefined : advice;
  if (context?.session) noteQuestion(context.scope, context.session, callKey(event), { what, advice: safe, findings });
}

function pointToSync({ steps, context: { scope, session } }: RepoEffects, reply: Reply): void {
  const [argv] = steps.flatMap((step) => (step.git?.meetsChanges ? [syncCommand(step)] : [])).filter(Boolean);
  if (!argv || !session || !isFirstMention(scope, session.id, "sync")) return;
  reply.toModel.push(
    `cotenant: git will refuse this over uncommitted changes. \`${shellLine(argv)}\` does the job under them, with no stash.`,
  );
}

function tellDrift(inRepo: RepoEffects, call: Call, reply: Reply): void {
  const { sessions, session } = inRepo.context;
  if (!session) return;
  refreshClaims(sessions, session);
  const commands = effectsOf(inRepo, "cotenant");
  const committing =
    effectsOf(inRepo, "commit")[0]?.tree ??
    (commands.some(({ args }) => args[0] === "commit") ? treeAt(commands[0]?.cwd ?? "") : undefined);
  const writes = effectsOf(inRepo, "write").filter(({ step, tree }) => tree && !step.git);
  const tree = committing ?? writes[0]?.tree;
  if (!tree || (call.kind === "shell" && !lstat(tree.gitDir))) return;
  const paths = writes.filter((write) => write.tree?.root === tree.root).map(({ file }) => relativeTo(tree.root, file));
  reply.toModel.push(...driftOf(sessions, session, tree, committing ? "commit" : "edit", paths));
}

interface StartingCall extends Occasion {
  readonly event: HookEvent;
  readonly call: Call;
  readonly contexts: RepoContexts;
}

/** A client may run a call in spite of the refusal. What it makes is then still the caller's. */
function openRefused(inRepo: RepoEffects, { event, contexts, id, before }: StartingCall, reply: Reply): void {
  const { scope, session } = inRepo.context;
  if (!session) return;
  const opened = prepareCall(inRepo, contexts, { id, before, session: session.id }, event);
  recordOpened(scope, asRefused(openCallFile(session.id, callKey(event))), opened.call);
  checkLooks(inRepo, opened, reply);
}

function checkLooks({ context, blame }: RepoEffects, { looks }: Opening, reply: Reply): void {
  for (const { tree, seen } of looks)
    reply.attempt("check for lost work", () => checkSeen(context, tree, seen, blame.statuses));
}

function open(inRepo: RepoEffects, { event, call, contexts, id, before }: StartingCall, reply: Reply): void {
  const { scope, session } = inRepo.context;
  if (!session) return;
  const file = openCallFile(session.id, callKey(event));
  const why = { id, before, session: session.id };
  const earlier = readOpenCall(scope, file);
  if (earlier?.what === before && scope.runtime.now() - earlier.at < SAME_FIRING) return;
  if (earlier) closeCall(inRepo.context, earlier, "unreported", contexts, reply);

  const commands = effectsOf(inRepo, "cotenant").map(({ args }) => args);
  if (commands.length > 0) announceCommands(scope, session, callKey(event), commands);
  const opened = prepareCall(inRepo, contexts, why, event);
  yieldTrees(inRepo);
  if (opened.call.trees.length > 0 || opened.call.makes?.length) recordOpened(scope, file, opened.call);
  checkLooks(inRepo, opened, reply);
  if (opened.unsaved.length > 0) {
    const files = listed(opened.unsaved.map(({ file: name, why: reason }) => `${shown(name)} (${reason})`));
    const warning = `cotenant has no snapshot of ${files}, so what \`${before}\` destroys there cannot be brought back.`;
    reply.toModel.push(warning);
    reply.toPerson.push(warning);
  }
  if (call.kind === "edit") for (const { tree } of opened.call.trees) saveTreeIfDue(inRepo, tree, why);
  if (opened.call.nested) saveNestedTrees(inRepo, opened.call, why);
}

/** Lifts cotenant's lock on a tree whose removal was allowed. A call that runs `worktree unlock` needs the lock to be there. */
function yieldTrees(inRepo: RepoEffects): void {
  const removals = effectsOf(inRepo, "remove-tree");
  const unlocked = removals.flatMap(({ tree, how }) => (how === "unlock" ? tree.root : []));
  for (const { tree } of removals) if (!unlocked.includes(tree.root)) liftSessionLock(tree);
}

function noteRepos(event: HookEvent, { byRepo, prediction }: Assessment, { runtime, cwd }: RepoContexts): void {
  const commonDirs = byRepo.map(({ context }) => context.scope.commonDir);
  const reportedFrom = unique([cwd, prediction.finalCwd].map((folder) => folder && commonDirAt(folder, runtime.env)));
  if (commonDirs.some((commonDir) => reportedFrom.some((other) => other !== commonDir)))
    noteCallPlaces(runtime, event, commonDirs);
}
