import { legacySessions } from "../config/checkout-guard.ts";
import { hasRunningCall } from "../store/open-calls.ts";
import { isRepository, type Scope } from "../store/repository.ts";
import { cached } from "../system/collections.ts";
import { UserError } from "../system/errors.ts";
import { livenessOf } from "../system/platform/process.ts";
import { shapeOf } from "../system/state/shape.ts";
import { listed, quoted } from "../system/text.ts";
import { ago, MINUTE } from "../system/time.ts";
import { keyOf, type Session, type SessionRecord, type SessionState } from "./session.ts";

export const PRESENT = "sessions";
export const ARCHIVE = "archive";
/** What else is kept for a session, in a folder named by its key: notices, touched files, its baseline. */
export const NOTES = "notes";

/** After `/clear` the next conversation must still find the one that it replaces. */
const ENDED_GRACE = MINUTE;

const STATE_WORDS = { live: "active", idle: "idle, last active", ended: "ended", dead: "gone, last active" };

export const isSessionRecord = shapeOf<SessionRecord>({
  id: "string",
  sessionId: "string",
  name: "string",
  client: "string",
  startedAt: "number",
});

/** The name of one of a session's notes. */
export const noteOf = (id: string, name: string): string => `${NOTES}/${keyOf(id)}/${name}`;

/** Who is here. It remembers what it has read, so make a new one for each event or command. */
export class Sessions {
  private readonly byFile = new Map<string, Session | undefined>();
  private readonly states = new Map<string, SessionState>();
  private foreign: Session[] | undefined;

  constructor(readonly scope: Scope) {}

  /** By its exact id, in the archive too. */
  find(id: string): Session | undefined {
    return this.load(fileOf(PRESENT, id)) ?? this.load(fileOf(ARCHIVE, id));
  }

  /** Those not archived yet, oldest first. Some may have ended or died. */
  present(): Session[] {
    const own = this.loadAll(PRESENT);
    this.foreign ??= legacySessions(
      this.scope,
      own.map(({ process }) => process?.pid),
    );
    return [...own, ...this.foreign];
  }

  archived(): Session[] {
    return this.loadAll(ARCHIVE);
  }

  all(): Session[] {
    return [...this.present(), ...this.archived()];
  }

  /** Those that are live or idle. */
  active(): Session[] {
    return this.present().filter((session) => this.isActive(session));
  }

  isActive(session: Session): boolean {
    const state = this.stateOf(session);
    return state === "live" || state === "idle";
  }

  /** It is live, and in the middle of a turn. */
  isWorking(session: Session): boolean {
    return this.stateOf(session) === "live" && !session.waiting;
  }

  stateOf(session: Session): SessionState {
    return cached(this.states, session.id, () => this.judgeState(session));
  }

  /** `"fix-login", Claude Code, active 12 s ago` */
  describe(session: Session): string {
    const { clients, now } = this.scope.runtime;
    const state = this.stateOf(session);
    const seen = state === "live" && session.waiting ? "waiting, last active" : STATE_WORDS[state];
    return `${quoted(session.name)}, ${clients.titleOf(session.client)}, ${seen} ${ago(session.seenAt, now())}`;
  }

  /** Who has this session's work now: itself, the conversation that replaced it, or the parent of a stopped child. */
  holderOf(id: string): Session | undefined {
    const passed = new Set<string>();
    let holder = this.find(id);
    while (holder && !passed.has(holder.id)) {
      passed.add(holder.id);
      const nextId = holder.heir ?? (holder.parent && !this.isActive(holder) ? holder.parent : undefined);
      const next = nextId === undefined ? undefined : this.find(nextId);
      if (!next) break;
      holder = next;
    }
    return holder;
  }

  /** Whether one is an ancestor of the other. */
  areKin(a: Session, b: Session): boolean {
    return this.descends(a, b) || this.descends(b, a);
  }

  /** The active sessions that are neither this one nor its kin. For the person, all of them. */
  peersOf(session: Session | undefined): Session[] {
    return this.active().filter((other) => !session || (other.id !== session.id && !this.areKin(session, other)));
  }

  /** The session that a person or agent means by a name, an id or the start of one. */
  named(word: string): Session {
    const all = this.all();
    const exact = all.filter(({ id, name }) => id === word || name === word);
    const loose = all.filter(({ id, agentId }) => word !== "" && (agentId ?? id).startsWith(word));
    const matches = exact.length > 0 ? exact : loose;
    const likely = matches.length > 1 ? matches.filter((session) => this.isActive(session)) : matches;
    if (likely.length === 1 && likely[0]) return likely[0];
    const names = listed((matches.length > 0 ? matches : all).map(({ name }) => quoted(name)));
    if (matches.length > 0)
      throw new UserError(`${quoted(word)} fits several sessions: ${names}`, "Give more of the id.");
    throw new UserError(
      `no session is called ${quoted(word)}`,
      names ? `Known sessions: ${names}.` : "None has been seen here.",
    );
  }

  /** Stores the record, takes it out of the archive, and counts as a heartbeat at `seenAt`. */
  save(record: SessionRecord, seenAt: number = this.scope.runtime.now()): Session {
    const { seenAt: _, ...stored } = record as Session;
    const file = fileOf(PRESENT, record.id);
    this.scope.registry.write(file, stored);
    this.scope.registry.touch(file, seenAt);
    this.scope.registry.remove(fileOf(ARCHIVE, record.id));
    // A session that writes its own record anew has mended it.
    this.scope.registry.damage.delete(this.scope.registry.path(file));
    return this.remember({ ...stored, seenAt });
  }

  /** Changes some fields of the record as it is on disk now, which a parallel hook may have changed. */
  update(session: Session, fields: Partial<SessionRecord>): Session {
    this.byFile.delete(fileOf(PRESENT, session.id));
    const current = this.find(session.id) ?? session;
    return this.save({ ...current, ...fields }, current.seenAt);
  }

  /** A heartbeat is the record's file time, so that parallel hooks of one session rewrite nothing. */
  beat(session: Session): Session {
    const file = fileOf(PRESENT, session.id);
    if (!this.load(file)) return this.save(session);
    const seenAt = this.scope.runtime.now();
    this.scope.registry.touch(file, seenAt);
    return this.remember({ ...session, seenAt });
  }

  /** Moves the records of ended and dead sessions to the archive. Their work and their notices stay. */
  reap(): void {
    const now = this.scope.runtime.now();
    for (const session of this.present()) {
      if (this.isActive(session) || now - (session.endedAt ?? 0) < ENDED_GRACE) continue;
      this.scope.registry.move(fileOf(PRESENT, session.id), fileOf(ARCHIVE, session.id));
    }
    this.byFile.clear();
  }

  private judgeState(session: Session): SessionState {
    if (session.foreign) return "live";
    if (session.endedAt !== undefined) return "ended";
    const host = session.agentId && session.parent ? this.find(session.parent) : undefined;
    if (host && !host.heir && host.endedAt !== undefined) return "ended";
    const liveness = livenessOf(session.process);
    const { config, runtime } = this.scope;
    const silence = runtime.now() - session.seenAt;
    if (liveness === "dead" || (liveness === "unknown" && silence > config.deadAfter)) return "dead";
    if (silence <= config.idleAfter) return "live";
    return isRepository(this.scope) && hasRunningCall(this.scope, session.id) ? "live" : "idle";
  }

  private descends(child: Session, ancestor: Session): boolean {
    const passed = new Set<string>();
    for (let id = child.parent; id !== undefined && !passed.has(id); ) {
      passed.add(id);
      const above = this.find(id);
      if (id === ancestor.id) return true;
      id = above?.heir ?? above?.parent;
    }
    return false;
  }

  private remember(session: Session): Session {
    this.byFile.set(fileOf(PRESENT, session.id), session);
    this.states.delete(session.id);
    return session;
  }

  private loadAll(folder: string): Session[] {
    return this.scope.registry
      .list(folder)
      .flatMap((name) => this.load(`${folder}/${name}`) ?? [])
      .sort((a, b) => a.startedAt - b.startedAt);
  }

  private load(file: string): Session | undefined {
    return cached(this.byFile, file, () => {
      const record = this.scope.registry.read(file, isSessionRecord);
      return record && { ...record, seenAt: this.scope.registry.modifiedAt(file) ?? record.startedAt };
    });
  }
}

const fileOf = (folder: string, id: string): string => `${folder}/${keyOf(id)}.json`;
