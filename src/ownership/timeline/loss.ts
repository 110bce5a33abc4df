// The one definition of a loss: somebody's uncommitted lines go in a change, and turn up nowhere else.
import { ANYONE, isExact } from "../../store/records.ts";
import { groupBy } from "../../system/collections.ts";
import { isText, isWorded, withoutLayout } from "../lines/text.ts";
import { type LineWork, type Weave, workIn, workLost } from "../lines/weave.ts";
import { sessionsOf } from "./author.ts";
import type { Change } from "./history.ts";
import type { Texts } from "./prediction.ts";

export interface Loss {
  readonly change: Change;
  /** The session that held the work. Undefined for the person. */
  readonly victim: string | undefined;
  /** The change left nothing of the victim's in the file. */
  readonly total: boolean;
  /** The change also wrote something new, so it may be a rewrite and no wipe. */
  readonly replaced: boolean;
  readonly lines: number;
  /** When the newest of the lost work was seen. */
  readonly writtenAt: number;
  /** All of the lost work was in doubt, and so perhaps not the victim's. */
  readonly inDoubt: boolean;
  /** HEAD lacks the file. */
  readonly isNewFile: boolean;
  /** Nobody but the victim can have done it. */
  readonly byVictim: boolean;
}

/** Each is asked only if lines have gone, since the answers may take git. */
export interface Elsewhere {
  /** The same file as it is now, under a new name, and in the commits and stash entries of the time. */
  readonly copies: () => Iterable<readonly string[]>;
  /** The lines that other paths gained meanwhile, without their layout. */
  readonly moved: () => ReadonlySet<string>;
  /** The session that has another's work now, as after `/clear`. */
  readonly holderOf: (session: string) => string | undefined;
}

/** `weave` has the owners of the lines before the change. A line that a fixer has rewritten has not gone. */
export function lossesIn(change: Change, weave: Weave, texts: Texts, elsewhere: Elsewhere): Loss[] {
  // A version read just before a commit lacks that commit's lines, which would look like a deletion by the person.
  const isWork = ({ how, mark }: LineWork): boolean => how !== "removed" || mark.by.length > 0;
  const gone = workLost(weave, texts.lines(change.after), !isExact(change.author), change.author.fixers).filter(isWork);
  const lost = withoutFound(gone, weave, elsewhere);
  if (lost.length === 0) return [];
  const isLine = ({ how, index }: LineWork): boolean => how === "added" && isText(weave[index]?.text ?? "");
  const perVictim = (work: readonly LineWork[]): Map<string | undefined, LineWork[]> => {
    const held = work.flatMap((piece) => {
      const { by, doubt } = piece.mark;
      return [
        ...by.filter((id) => id !== ANYONE).map(elsewhere.holderOf),
        ...(by.length === 0 || doubt ? [undefined] : []),
      ].map((id) => ({
        piece,
        id,
      }));
    });
    return new Map([...groupBy(held, ({ id }) => id)].map(([id, own]) => [id, own.map(({ piece }) => piece)]));
  };
  const [had, went] = [
    perVictim(workIn(weave).filter((piece) => !piece.mark.cosmetic && isWork(piece))),
    perVictim(gone),
  ];
  const suspects = sessionsOf(isExact(change.author) && !change.unconfirmed ? change.calls : change.suspects).map(
    elsewhere.holderOf,
  );
  const known = new Set(weave.map(({ text }) => withoutLayout(text)));
  const isNewFile = weave.every(({ committed }) => committed === undefined);
  const replaced = texts.lines(change.after).some((line) => isText(line) && !known.has(withoutLayout(line)));
  return [...perVictim(lost)].map(([victim, pieces]) => {
    const [all, taken] = [had.get(victim) ?? [], went.get(victim) ?? []];
    const total = all.some(isLine)
      ? taken.filter(isLine).length >= all.filter(isLine).length
      : taken.length >= all.length;
    const isOwn = suspects.length > 0 ? suspects.every((id) => id === victim) : victim === undefined;
    const mayBePersons = change.author.by.length === 0 && victim !== undefined;
    const writtenAt = pieces.reduce((newest, { mark }) => Math.max(newest, mark.at), 0);
    return {
      change,
      victim,
      total,
      replaced,
      writtenAt,
      inDoubt: pieces.every(({ mark }) => mark.doubt),
      isNewFile,
      lines: pieces.filter(isLine).length,
      byVictim: isOwn && !mayBePersons,
    };
  });
}

function withoutFound(gone: readonly LineWork[], weave: Weave, { copies, moved }: Elsewhere): readonly LineWork[] {
  if (gone.length === 0) return gone;
  const textOf = ({ index }: LineWork): string => weave[index]?.text ?? "";
  const hasWords = (piece: LineWork): boolean => isText(textOf(piece)) && isWorded(textOf(piece));
  // A brace or a blank line says nothing about where its neighbours went.
  const isSettled = (left: readonly LineWork[]): boolean =>
    gone.some(hasWords) ? !left.some(hasWords) : left.length === 0;
  const arrived = moved();
  let left = gone.filter((piece) => piece.how !== "added" || !arrived.has(withoutLayout(textOf(piece))));
  if (isSettled(left)) return [];
  for (const copy of copies()) {
    const lacking = new Set(workLost(weave, copy, true).map(({ index }) => index));
    left = left.filter(({ index }) => lacking.has(index));
    if (isSettled(left)) return [];
  }
  return left;
}
