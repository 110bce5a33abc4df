// What must hold after a run. Each check gives a summary and its failures.
import fs from "node:fs";
import path from "node:path";
import { restore } from "../dist/index.mjs";
import { marksIn } from "./ledger.mjs";
import { PERSON } from "./person.mjs";

/** The hook's own deadline. One that waited for a dead process would run into it. */
const DEADLINE = 7000;
const RESTORED = 15;
/** The watcher keeps a version that lasts this many milliseconds. */
const LASTING = 100;

export const checks = async (run) => [
  peersLines(run),
  personsLines(run),
  falseRefusals(run),
  neighbours(run),
  restores(run),
];

/** A peer's line may go only by a script, a killed hook or a race, and then its owner must be told. */
function peersLines({ ledger }) {
  const wasGivenUp = ({ owner, file, goneAt }) =>
    owner.discards.some(({ files, from, to }) => files.includes(file) && from < goneAt && goneAt < to);
  const judged = ledger.destructions.filter(({ call, line }) => !call.unguarded && line.seen && !wasGivenUp(line));
  const unforeseeable = judged.filter(({ call, line }) => call.opaque || line.writtenAt > call.judgedAt);
  const wasTold = ({ line: { owner, file, goneAt } }) =>
    owner.heard.some(
      ({ at, text }) =>
        at >= goneAt &&
        text
          .split("\n")
          .some((row) => /your uncommitted/.test(row) && (row.includes(file) || /and \d+ more/.test(row))),
    );
  // A notice dies with a hook of its reader's that is killed while carrying it.
  const mayBeLost = ({ line: { owner, goneAt } }) => owner.kills.some((at) => at >= goneAt && at < goneAt + 100);
  const untold = unforeseeable.filter((destruction) => !wasTold(destruction) && !mayBeLost(destruction));
  const describe = ({ mark, line, by, call }) =>
    `${mark} in ${line.file}, by ${by.name}'s ${call.fields.tool_input.command ?? call.fields.tool_name}`;
  return {
    summary: `${unforeseeable.length} peers' lines lost to scripts and races, ${unforeseeable.filter(wasTold).length} of them told`,
    failures: [
      ...judged
        .filter((destruction) => !unforeseeable.includes(destruction))
        .map((found) => `an understood call destroyed ${describe(found)}`),
      ...untold.map((found) => `nobody told the owner of ${describe(found)}`),
    ],
  };
}

/** A call may take a line of the person's that it was judged on only if its session was warned of that file since. Scripts aside. */
function personsLines({ ledger, watchersKilled }) {
  const own = [...ledger.lines].filter(([, { owner }]) => owner === PERSON);
  const takings = [
    ...ledger.destructions.filter(({ line }) => line.owner === PERSON),
    ...own.flatMap(([mark, line]) => (line.committedBy ? { mark, line, call: line.committedBy } : [])),
  ];
  const commandOf = ({ fields }) => fields.tool_input.command ?? fields.tool_name;
  const isUnasked = ({ line, call }) =>
    commandOf(call).startsWith("cotenant commit") ||
    (!call.unguarded &&
      !call.opaque &&
      line.writtenAt <= call.judgedAt &&
      !call.warnings.some(
        ({ at, text }) => at >= line.writtenAt && text.includes("touch-unowned-work") && text.includes(line.file),
      ));
  const unasked = takings.filter(isUnasked);
  return {
    summary: `${own.length} saves by the person, ${unasked.length} taken without a word; ${watchersKilled} watchers killed`,
    failures: unasked.map(({ mark, line, call }) => `${mark} in ${line.file} was taken by ${commandOf(call)}`),
  };
}

function falseRefusals({ harmless }) {
  const refused = harmless.filter(({ refusal }) => refusal);
  const share = refused.length / harmless.length;
  return {
    summary: `${refused.length} of ${harmless.length} harmless changes refused`,
    failures: share < 0.01 ? [] : refused.map(({ refusal }) => `refused for nothing: ${refusal}`),
  };
}

function neighbours({ box, hooks, personFailures, commits, troubles }) {
  const fsck = box.run("git fsck --no-dangling && git --git-dir=.git/cotenant/store.git fsck --no-dangling");
  return {
    summary: `${commits} commits by the person; slowest hook ${Math.round(hooks.longest)} ms`,
    failures: [
      ...personFailures.map((stderr) => `the person's commit failed: ${stderr}`),
      ...(fsck.status === 0 ? [] : [`git fsck: ${fsck.stderr}`]),
      ...(hooks.longest < DEADLINE ? [] : ["a hook ran into its deadline"]),
      ...troubles,
    ],
  };
}

/** The blobs that a record names, each with the options that restore it and their rank. A write that no look saw has one of its own. */
function versionsIn({ type, version, look, id, writes, staged }) {
  if (type === "closed") return writes.map(({ write }) => [write?.to?.blob, { from: `${id}-mid` }, 1]);
  return type === "seen" ? [[version?.blob, { from: look, staged }, staged ? 0 : 2]] : [];
}

/** Every line that is gone must be in a saved version of its file, and a sample of those is really restored. */
function restores({ box, repo, ledger }) {
  const state = path.join(repo, ".git/cotenant");
  const records = box
    .sh("cat v2/timelines/*/*", { cwd: state })
    .split("\n")
    .flatMap((row) => (row ? JSON.parse(row) : []));
  const saved = records.flatMap(versionsIn).filter(([blob]) => blob);
  const sources = new Map(
    [...new Map(saved.sort((a, b) => a[2] - b[2]))].sort(([, a], [, b]) => !a.staged - !b.staged),
  );
  const { stdout: output } = box.run("git --git-dir=store.git cat-file --batch=@@@", {
    cwd: state,
    input: `${[...sources.keys()].join("\n")}\n`,
  });
  const texts = output.split(/^(?:@@@|\S+ missing)\n/m).slice(1);
  const holders = new Map(
    [...sources.values()].flatMap((id, index) => marksIn(texts[index]).map((mark) => [mark, id])),
  );

  const gone = ledger.gone().filter(([, { seen, watcher, lasted }]) => seen || (watcher && lasted >= LASTING));
  const sample = gone.filter((_, index) => index % Math.ceil(gone.length / RESTORED) === 0);
  const comesBack = ([mark, { root, file }]) => {
    if (holders.has(mark)) restore([file], { cwd: root, env: box.env, ...holders.get(mark) });
    return marksIn(fs.readFileSync(path.join(root, file), "utf8")).includes(mark);
  };
  const lost = [...gone.filter(([mark]) => !holders.has(mark)), ...sample.filter((line) => !comesBack(line))];
  return {
    summary: `${gone.length} lines discarded (${gone.filter(([, { owner }]) => owner === PERSON).length} of the person's), ${lost.length} beyond restoring`,
    failures: lost.map(([mark, { file }]) => `${mark} of ${file} cannot be restored`),
  };
}
