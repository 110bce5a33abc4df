// The stop gate: when a session that changed files ends its turn, the configured check runs where it wrote.

import fs from "node:fs";
import path from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { Config } from "../config/config.ts";
import { Blame } from "../ownership/blame.ts";
import { dirtyFilesNamed, fileNamesIn, type NamedFile, whoseLines } from "../ownership/named-in-output.ts";
import { type LastChange, lastChanges } from "../sessions/activity.ts";
import { isFirstMention } from "../sessions/notices.ts";
import { noteOf, Sessions } from "../sessions/registry.ts";
import type { Session } from "../sessions/session.ts";
import { isRepository, type Scope, scopeAt } from "../store/repository.ts";
import { messageOf } from "../system/errors.ts";
import { withoutGitRedirection } from "../system/git/run.ts";
import { treeAt } from "../system/git/trees.ts";
import { freshId, shortHash } from "../system/hash.ts";
import { lstat } from "../system/paths.ts";
import { type ProgramOptions, runProgram } from "../system/platform/program.ts";
import { SYSTEM } from "../system/platform/system.ts";
import { isOn } from "../system/runtime.ts";
import { maskSecrets } from "../system/secrets.ts";
import { TEMPORARY_SUFFIX } from "../system/state/files.ts";
import { shapeOf } from "../system/state/shape.ts";
import { listed, printable, quoted, shown } from "../system/text.ts";
import { duration } from "../system/time.ts";
import { understoodWords } from "../system/understood-words.ts";
import { log } from "./log.ts";

export interface GateVerdict {
  /** Why the agent's turn may not end yet. */
  readonly holdTurn?: string;
  readonly toPerson?: string;
}

/** The last run for one session in one tree. */
interface GateRun {
  /** The time of the change that it checked. */
  readonly change: number;
  /** `running` is left behind only by a hook that its client killed. */
  readonly state: "running" | "held" | "over";
  /** How many turns in a row have been held. */
  readonly holds: number;
  /** The files that the failure named, if all were others' alone. */
  readonly blamed?: readonly string[];
}

const isGateRun = shapeOf<GateRun>({ change: "number", state: "string", holds: "number" });

const MAX_HOLDS = 3;
const EXEMPT = "gate/exempt.json";

/** It takes as long as the command does, up to the gate's own time limit and whatever the runtime's deadline. */
export function runGate({ scope }: Sessions, session: Session): GateVerdict {
  const mayHaveGate = scope.config.gate || scope.workspace || awaitsTrust(scope);
  if (!mayHaveGate || isOn(scope.runtime.env[INSIDE_GATE]) || isExempt(scope, session)) return {};
  const verdicts = lastChanges(scope, session.id)
    .filter(({ root, at }) => at >= lastPass(scope, root) && lstat(root))
    .map((change) =>
      gateTree(scope.workspace ? (scopeAt(scope.runtime, change.root) ?? scope) : scope, session, change),
    );
  const joined = (key: keyof GateVerdict): string | undefined =>
    verdicts.flatMap((verdict) => verdict[key] ?? []).join("\n") || undefined;
  return { holdTurn: joined("holdTurn"), toPerson: joined("toPerson") };
}

export const awaitsTrust = ({ loaded }: Scope): boolean => loaded.untrusted.some(({ key }) => key === "gate.command");

/** Excuses a session from the gate for the rest of its life, or takes that back. `by` is undefined for the person. */
export function setExempt(scope: Scope, session: Session, exempt: boolean, by: Session | undefined): void {
  if (exempt) scope.registry.write(noteOf(session.id, EXEMPT), {});
  else scope.registry.remove(noteOf(session.id, EXEMPT));
  log(scope, "gate", by, `${exempt ? "excused" : "no longer excused"} ${quoted(session.name)} from the gate`);
}

const isExempt = ({ registry }: Scope, { id }: Session): boolean => registry.has(noteOf(id, EXEMPT));

function gateTree(scope: Scope, session: Session, change: LastChange): GateVerdict {
  if (!awaitsTrust(scope)) return scope.config.gate ? attempt(scope, scope.config.gate, session, change) : {};
  const toPerson = "cotenant: the stop gate did not run, since its command waits for `cotenant trust`.";
  return isFirstMention(scope, session.id, "untrusted gate") ? { toPerson } : {};
}

function attempt(scope: Scope, gate: Gate, session: Session, { root, at }: LastChange): GateVerdict {
  const { registry } = scope;
  const file = noteOf(session.id, `gate/${shortHash(root)}.json`);
  const last = registry.readExpendable(file, isGateRun);
  const save = (state: GateRun["state"], holds = 0, blamed = last?.blamed): void =>
    registry.write(file, { change: at, state, holds, blamed });
  const subject = `the stop gate ${quoted(
    understoodWords(gate.command, (word) => lstat(path.resolve(root, word)) !== undefined),
    120,
  )} in ${shown(root)}`;
  if (last?.state === "over" && last.change === at) return {};
  if (last?.state === "running") {
    save("over");
    return {
      toPerson: `cotenant: ${subject} was cut off last time, perhaps by the client's time limit for hooks. Nothing was checked; \`cotenant gate\` runs it.`,
    };
  }

  save("running");
  const check = checkTree(scope, gate, root);
  const outcome = check.outcome === "unrun" ? "could not run" : check.outcome;
  log(scope, "gate", session, `${subject} ${outcome}: ${check.detail}`);
  const holds = last?.holds ?? 0;
  // An agent that stops again without a new change has chosen not to fix the failure, and is not held twice.
  const named = check.outcome === "failed" ? namedBy(check, scope, session, root) : [];
  const theirs = named.filter(({ others }) => others.length > 0);
  const blamed = named.every(({ isCallersToo }) => !isCallersToo) ? theirs.map((each) => each.path) : [];
  const isKnownToBeOthers = blamed.length > 0 && blamed.every((name) => last?.blamed?.includes(name));
  const mayHold = last?.change !== at && holds < MAX_HOLDS && !isKnownToBeOthers;
  if (check.outcome === "failed" && mayHold) {
    save("held", holds + 1, blamed);
    return { holdTurn: failureForAgent(subject, check, theirs) };
  }
  save("over", 0, blamed);
  return check.outcome === "passed" ? {} : { toPerson: failureForPerson(subject, check, blamed) };
}

function namedBy({ output }: GateCheck, scope: Scope, caller: Session, root: string): NamedFile[] {
  const tree = treeAt(root, scope.runtime.env);
  if (!tree || !isRepository(scope)) return [];
  const sessions = new Sessions(scope);
  const names = fileNamesIn(output.join("\n"));
  return dirtyFilesNamed({ blame: new Blame(scope, sessions), sessions, caller }, { tree, cwd: root }, names);
}

const failureForAgent = (subject: string, { detail, output }: GateCheck, theirs: readonly NamedFile[]): string =>
  [
    `cotenant: ${subject} failed (${detail}).`,
    ...output.map((line) => `  | ${line}`),
    `Mend what your changes broke before you finish. ${theirs.length > 0 ? whoseLines(theirs) : "If the cause is somebody else's work, leave it and tell the person."}`,
  ].join("\n");

function failureForPerson(subject: string, { outcome, detail, output }: GateCheck, blamed: readonly string[]): string {
  const where = blamed.length > 0 ? `, in files that only others have changed: ${listed(blamed.map(shown))}` : "";
  if (outcome === "failed") return `cotenant: ${subject} still fails (${detail})${where}. \`cotenant gate\` shows why.`;
  const lastWords = output.at(-1);
  return `cotenant: ${subject} could not run, so nothing was checked: ${detail}${lastWords ? ` (${quoted(lastWords, 200)})` : ""}.`;
}

type Gate = NonNullable<Config["gate"]>;

export interface GateCheck {
  /** `unrun` says nothing about the tree: the command was not found, was killed, or ran out of time. */
  readonly outcome: "passed" | "failed" | "unrun";
  /** "exit 2", "it did not finish in 5 min" */
  readonly detail: string;
  /** The start and end of what it printed, fit for a model. */
  readonly output: readonly string[];
}

/** Set for the command, so that an agent which it starts has no gate of its own. */
const INSIDE_GATE = "COTENANT_GATE";

const FIRST_LINES = 15;
const LAST_LINES = 25;
const BYTES_READ = 64 * 1024;

/** How shells report a command that is missing or cannot be executed. */
const CANNOT_START: readonly number[] = SYSTEM.cannotStart;

export const GATE = "gate";

const passOf = (root: string): string => `${GATE}/${shortHash(root)}.json`;

/** When the last run that passed in this tree began, whoever ran it. */
const lastPass = ({ registry }: Scope, root: string): number =>
  registry.readExpendable(passOf(root), shapeOf<{ at: number }>({ at: "number" }))?.at ?? 0;

/** With `live`, the command has the terminal, no time limit, and its output is not kept. */
export function checkTree(scope: Scope, gate: Gate, root: string, live = false): GateCheck {
  const at = scope.runtime.now();
  const check = live ? { ...run(scope, gate, root, { stdio: "inherit" }), output: [] } : captured(scope, gate, root);
  if (check.outcome === "passed") scope.registry.write(passOf(root), { at });
  return check;
}

/** Output goes to a file: a pipe would stay open for as long as a daemon that the command started. */
function captured(scope: Scope, gate: Gate, root: string): GateCheck {
  const name = `${GATE}/output.${freshId()}${TEMPORARY_SUFFIX}`;
  scope.registry.rewriteLog(name, []);
  const file = fs.openSync(scope.registry.path(name), "a+");
  try {
    const options: ProgramOptions = { stdio: ["ignore", file, file], timeout: gate.timeout, ownGroup: true };
    return { ...run(scope, gate, root, options), output: excerpt(file) };
  } finally {
    fs.closeSync(file);
    scope.registry.remove(name);
  }
}

function run({ runtime }: Scope, gate: Gate, cwd: string, options: ProgramOptions): Omit<GateCheck, "output"> {
  const env = { ...withoutGitRedirection(runtime.env), [INSIDE_GATE]: "1" };
  const { status, signal, error, timedOut } = runProgram(gate.command, [], { ...options, cwd, env, shell: true });
  if (timedOut) return { outcome: "unrun", detail: `it did not finish in ${duration(gate.timeout)}` };
  if (status === null) return { outcome: "unrun", detail: error ? messageOf(error) : `it was ended by ${signal}` };
  if (CANNOT_START.includes(status)) return { outcome: "unrun", detail: "a command is missing or not executable" };
  return { outcome: status === 0 ? "passed" : "failed", detail: `exit ${status}` };
}

/** Compilers put what matters first and test runners last, so both ends are kept. */
function excerpt(file: number): string[] {
  const linesFrom = (position: number): string[] => {
    const bytes = Buffer.alloc(BYTES_READ);
    const text = bytes.toString("utf8", 0, fs.readSync(file, bytes, 0, BYTES_READ, position));
    return text.split(/[\r\n]+/).filter((line) => line.trim() !== "");
  };
  const unread = fs.fstatSync(file).size - BYTES_READ;
  const start = linesFrom(0);
  const isShort = unread <= 0 && start.length <= FIRST_LINES + LAST_LINES;
  const end = unread > 0 ? linesFrom(unread) : start;
  const lines = isShort ? start : [...start.slice(0, FIRST_LINES), "…", ...end.slice(-LAST_LINES)];
  return lines.map((line) => printable(maskSecrets(stripVTControlCharacters(line)), 200));
}
