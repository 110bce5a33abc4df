import type { Sessions } from "../sessions/registry.ts";
import type { Session } from "../sessions/session.ts";
import { ANYONE, type Authorship } from "../store/records.ts";
import { groupBy } from "../system/collections.ts";

/** Who made a piece of work, as seen by one caller. */
export interface Owner {
  /** `kin` is the caller's parent or child. What an ended or dead session left is `unowned`, and still names it. */
  readonly relation: "caller" | "kin" | "peer" | "unowned";
  readonly session?: Session;
  /** All that speaks for this owner is that the change came during its opaque call. The person is presumed
   * too where the work is in doubt. */
  readonly presumed: boolean;
  /** The work was given to anyone, and so to the caller. */
  readonly anyone?: boolean;
}

export const UNOWNED: Owner = { relation: "unowned", presumed: false };

/** One owner for each session behind these marks, and one more for whatever nobody recorded. */
export function ownersFrom(sessions: Sessions, caller: Session | undefined, marks: readonly Authorship[]): Owner[] {
  const owners = marks.flatMap(({ by, presumed = false, doubt }): Owner[] => [
    ...by.map((id): Owner => {
      if (id === ANYONE) return { relation: "caller", presumed: false, anyone: true };
      const session = sessions.holderOf(id);
      return session ? { relation: relationOf(sessions, caller, session), session, presumed } : UNOWNED;
    }),
    ...(by.length === 0 || doubt ? [{ ...UNOWNED, presumed: doubt === true }] : []),
  ]);
  return [...groupBy(owners, ({ session, anyone }) => anyone ?? session?.id).values()].map(
    (same) => same.find(({ presumed }) => !presumed) ?? same[0],
  );
}

export const isInDoubt = ({ session, presumed }: { readonly session?: unknown; readonly presumed: boolean }): boolean =>
  session === undefined && presumed;

export function relationOf(sessions: Sessions, caller: Session | undefined, session: Session): Owner["relation"] {
  if (session.id === caller?.id) return "caller";
  if (!sessions.isActive(session)) return "unowned";
  return caller && sessions.areKin(caller, session) ? "kin" : "peer";
}
