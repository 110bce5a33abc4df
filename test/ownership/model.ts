// One file, three sessions and the person, in memory. The hooks' part is played by the timeline's own functions, and the
// model also keeps the truth: who wrote each line, and who took it away.
import { intentFinder } from "../../src/ownership/calls.ts";
import { workIn } from "../../src/ownership/lines/weave.ts";
import { textsOf } from "../../src/ownership/texts.ts";
import { chainFor } from "../../src/ownership/timeline/chain.ts";
import { historyOf } from "../../src/ownership/timeline/history.ts";
import { look } from "../../src/ownership/timeline/look.ts";
import { lossesIn } from "../../src/ownership/timeline/loss.ts";
import { replay } from "../../src/ownership/timeline/replay.ts";
import { placed } from "../../src/store/timelines.ts";

const TREE = { id: "." };
const PERSON = "p";

// A version's id is its text.
const texts = textsOf({
  exceeds: () => false,
  read: (id) => Buffer.from(id),
  hold: (bytes) => bytes.toString(),
  repo: { runtime: {} },
});
const versionOf = (text) => ({ blob: text, mode: "100644" });

const HEAD = "one\ntwo\nthree\nfour\nfive\n";
const ANCHORS = { a: "one\n", b: "two\n", c: "three\n", p: "four\n" };
/** Session a wrote this before the story, so that there is always work to lose. */
const EARLIER = "by a earlier\n";
const START = `${EARLIER}${HEAD}`;

const lineOf = (who) => `by ${who}\n`;
const writerOf = (line) => line[3];
const marksIn = (text) => text.match(/^by .*\n/gm) ?? [];
const insert = (text, who) => text.replace(ANCHORS[who], ANCHORS[who] + lineOf(who));
const append = (text, who) => text + lineOf(who);
const edit = (change) => (text, who) => ({ edit: true, from: versionOf(text), to: versionOf(change(text, who)) });

/** What each kind of call does to the file, and what the guard can know of that beforehand. */
export const CALLS = {
  edit: { run: insert, write: edit(insert) },
  "declined edit": { write: edit(insert) },
  write: {
    run: (_, who) => append(HEAD, who),
    write: (text, who) => ({ from: versionOf(text), to: versionOf(append(HEAD, who)) }),
  },
  "unforeseen append": { run: append, write: () => ({ edit: true }), isUnforeseen: true },
  revert: { run: () => HEAD, write: () => ({ byGit: true, to: versionOf(HEAD) }), destructive: true },
  "writing script": { run: append, opaque: true },
  "wiping script": { run: () => HEAD, opaque: true },
};

export const PERSON_ACTS = { saves: insert, reverts: () => HEAD };

const firstWrite = [{ call: "0", session: "a", write: { edit: true } }];
const seenAtStart = {
  type: "seen",
  n: 1,
  was: versionOf(HEAD),
  wasClean: true,
  version: versionOf(START),
  during: firstWrite,
};

/** `takers` has who removed each line that has gone, and `known` the lines that a hook has read or a client has vouched for. */
export const initial = {
  text: START,
  records: [seenAtStart],
  open: {},
  reading: {},
  takers: {},
  known: [EARLIER],
  at: {},
};

function change(state, who, text) {
  const gone = marksIn(state.text).filter((line) => !text.includes(line));
  return { ...state, text, takers: { ...state.takers, ...Object.fromEntries(gone.map((line) => [line, who])) } };
}

const read = ({ records, text, open }) => ({ last: placed(records).at(-1), text, open });

/** A look whose first reading may be stale. It knows of the calls that were open then, and of those opened since. */
function finishLook(state, first = read(state), since = {}) {
  const records = [...state.records];
  const calls = Object.values({ ...first.open, ...since, ...state.open }).sort((a, b) => a.id.localeCompare(b.id));
  let rounds = 0;
  look([""], {
    last: () => (rounds++ === 0 ? first.last : placed(records).at(-1)),
    read: () => versionOf(rounds === 1 ? first.text : state.text),
    describe: (path, version, last) => {
      const during = intentFinder(calls, TREE)({ path, changedAt: 0 });
      return {
        type: "seen",
        path,
        version,
        was: last.version,
        wasClean: last.clean,
        clean: version.blob === HEAD || undefined,
        during,
      };
    },
    append: (seen) => records.push(...seen),
  });
  // A record that lost its place says nothing about owners.
  const kept = records.filter((record) => record.type === "closed" || placed(records).includes(record));
  const seen = kept.flatMap(({ version }) => marksIn(version?.blob ?? ""));
  return { ...state, records: kept, known: [...new Set([...state.known, ...seen])].sort() };
}

/** A session's steps. A slow hook takes two to end the call: it reads the file, and appends that later. */
export function stepsOf(who, kind, isSlow) {
  const { run, write, opaque, destructive } = CALLS[kind];
  const begin = (before) => {
    const state = finishLook(before);
    const targets = write ? [{ path: "", ...write(state.text, who) }] : [];
    const call = { id: who, session: who, destructive, clock: 0, trees: [{ tree: TREE, opaque, targets }] };
    const reading = Object.entries(state.reading).map(([id, each]) => [
      id,
      { ...each, since: { ...each.since, [who]: call } },
    ]);
    return { ...state, open: { ...state.open, [who]: call }, reading: Object.fromEntries(reading) };
  };
  const startEnd = (state) => ({ ...state, reading: { ...state.reading, [who]: { first: read(state), since: {} } } });
  const end = (before) => {
    const { [who]: own, ...reading } = before.reading;
    const state = finishLook(before, own.first, own.since);
    const { [who]: call, ...open } = state.open;
    const writes = call.trees[0].targets.map(({ path, ...target }) => ({ path, write: target }));
    const closed = { type: "closed", id: who, session: who, outcome: run ? "succeeded" : "unreported", writes };
    const isVouchedFor = run && writes[0]?.write.to?.blob.includes(lineOf(who));
    const known = isVouchedFor ? [...new Set([...state.known, lineOf(who)])].sort() : state.known;
    return { ...state, open, reading, known, records: [...state.records, closed] };
  };
  const perform = (state) => (run ? change(state, who, run(state.text, who)) : state);
  return isSlow ? [begin, perform, startEnd, end] : [begin, perform, (state) => end(startEnd(state))];
}

const [numbers, numbersOfObjects] = [new Map(), new WeakMap()];

/** A short name for a value that never changes. Equal values get the same. */
function nameOf(value) {
  if (numbersOfObjects.has(value)) return numbersOfObjects.get(value);
  const json = JSON.stringify(value);
  if (!numbers.has(json)) numbers.set(json, numbers.size);
  return numbersOfObjects.set(value, numbers.get(json)).get(value);
}

const namesOf = (object, name) =>
  Object.keys(object)
    .sort()
    .map((key) => `${key}:${name(object[key])}`);

export function keyOf({ text, records, open, reading, takers, known, at }) {
  const readingName = ({ first, since }) => [first.last.n, first.text, namesOf({ ...first.open, ...since }, nameOf)];
  const [closed, seen] = [true, false].map((is) =>
    records.filter(({ type }) => (type === "closed") === is).map(nameOf),
  );
  return [
    text,
    seen,
    closed.sort(),
    namesOf(open, nameOf),
    namesOf(reading, readingName),
    namesOf(takers, String),
    known,
    namesOf(at, String),
  ].join("|");
}

export const personStep = (act) => (state) => change(state, PERSON, PERSON_ACTS[act](state.text, PERSON));

function weaveOf(history, content, base = versionOf(HEAD)) {
  return replay(chainFor({ history, content, base }), texts);
}

const victimsOf = (losses) => new Set(losses.flatMap(({ victim = PERSON, byVictim }) => (byVictim ? [] : victim)));

/** What the timeline says once everything has ended: each line's mark, and who would hear of a loss. */
function conclusions(state) {
  const records = state.records.map((record, at) => ({ ...record, at }));
  const { entries, overwritten } = historyOf(records, texts);
  const now = versionOf(state.text);
  const weave = weaveOf(entries, now);
  const elsewhere = { copies: () => [texts.lines(now)], moved: () => new Set(), holderOf: (id) => id };
  const losses = [
    ...entries.flatMap((entry, index) =>
      lossesIn(entry, weaveOf(entries.slice(0, index), entry.before), texts, elsewhere),
    ),
    ...overwritten.flatMap((write) => {
      const replaced = { ...write, before: write.after, after: now, author: { by: [] }, calls: [], suspects: [] };
      return lossesIn(replaced, weaveOf([write], write.after, write.before), texts, elsewhere);
    }),
  ];
  return {
    marks: workIn(weave).map(({ index, how, mark }) => ({ line: weave[index].text, how, ...mark })),
    victims: victimsOf(losses),
    // The person is told of every line in doubt, and that it may not have been theirs.
    sureVictims: victimsOf(losses.filter(({ victim, inDoubt }) => victim !== undefined || !inDoubt)),
  };
}

/** Where the timeline's conclusions go against the truth. `kinds` has each session's kind of call. */
export function faultsIn(ended, kinds) {
  const state = finishLook(ended);
  const { marks, victims, sureVictims } = conclusions(state);
  const sessions = Object.keys(kinds);
  const cannotForesee = (who) => CALLS[kinds[who]]?.opaque || CALLS[kinds[who]]?.isUnforeseen;
  // A command that names the file but not its content is credited with all that nothing else explains.
  const isGuessed = ({ by, presumed }) => presumed || by.some((who) => CALLS[kinds[who]].isUnforeseen);
  const hasGuesses = sessions.some(cannotForesee);
  const wrongOwners = marks.flatMap(({ line, how, ...mark }) => {
    if (how !== "added") return `${line.trim()} counts as ${how}`;
    const writer = writerOf(line);
    const isRight = mark.by.join() === (writer === PERSON ? "" : writer) && !mark.presumed;
    const mustBeExact = line === EARLIER || (writer !== PERSON && !cannotForesee(writer));
    const isFair =
      (writer === PERSON ? mark.doubt : mark.by.includes(writer)) ||
      mark.by.some((who) => CALLS[kinds[who]].isUnforeseen);
    return isRight || (!mustBeExact && isGuessed(mark) && isFair) ? [] : `${line.trim()} is given to "${mark.by}"`;
  });
  const gone = Object.entries(state.takers).filter(([line]) => !state.text.includes(line));
  const untold = gone.flatMap(([line, taker]) => {
    const writer = writerOf(line);
    const mayBeOwnDoing =
      taker === writer || (["revert", "write", "wiping script"].includes(kinds[writer]) && line === EARLIER);
    // The person's line may pass for a script's, and then only the script's session can be told.
    const isMistaken = (writer === PERSON || cannotForesee(writer)) && hasGuesses && !isToldAnyway(line, taker);
    return !state.known.includes(line) || mayBeOwnDoing || isMistaken || victims.has(writer)
      ? []
      : `${line.trim()} is gone untold`;
  });
  const falseAlarms = [...sureVictims].flatMap((victim) =>
    gone.some(([line]) => writerOf(line) === victim || (cannotForesee(victim) && line !== EARLIER))
      ? []
      : `${victim} hears of a loss that never was`,
  );
  return [...wrongOwners, ...untold, ...falseAlarms];

  /** A script's own line, taken by another session's call, with no unforeseen write that could be credited with either. */
  function isToldAnyway(line, taker) {
    return writerOf(line) !== PERSON && taker !== PERSON && !sessions.some((who) => CALLS[kinds[who]].isUnforeseen);
  }
}
