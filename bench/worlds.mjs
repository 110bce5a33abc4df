// The repositories that the benchmark runs in.
import { numberedLines } from "../harness/sandbox.mjs";

const SOURCE = numberedLines(200);

export const fileName = (index) => `src/${index % 500}/file${index}.txt`;

/** The first few thousand files are of a usual size. The rest are only there to be many. */
export function repositoryOf(build, name, count) {
  const entry = (_, index) => [fileName(index), index < 3000 ? `// ${index}\n${SOURCE}` : `${index}\n`];
  return build.repository(name, Array.from({ length: count }, entry));
}

let edits = 0;

/** An edit that adds a line, so that every one makes a new version. */
export const nextEdit = (index) => ({ file: fileName(index), from: "line 100\n", to: `line 100\nadded ${++edits}\n` });

/** A peer has changed ten files. */
export async function large(build, count, name = "large") {
  const root = repositoryOf(build, name, count);
  const peer = build.session("peer", root);
  for (let index = 10; index < 20; index++) await build.play(peer, nextEdit(index));
  // Git reads a file again for as long as it is no older than the index.
  build.sh("sleep 1 && git status", { cwd: root });
  await build.settle(peer);
  return root;
}

/** What a script has done before the calls that are timed. */
export const BULK = {
  usual: "true",
  "30,000 built":
    'for d in $(seq 300); do mkdir -p build/$d; for f in $(seq 100); do echo "$d $f" > build/$d/$f.js; done; done',
  "2,000 reformatted": "git ls-files | tail -2000 | xargs sed -i 's/^line/  line/'",
};

export async function afterBulk(build, name, work) {
  const session = build.session("bulk", repositoryOf(build, name.replace(/\W/g, ""), 3000));
  await build.timeCall(session, "./generate", { run: work });
  await build.settle(session);
  return session;
}

/** 50 live sessions, 10,000 calls behind them (half of them edits), and 2,000 dirty files that are saved. */
export async function crowd(build) {
  const root = repositoryOf(build, "crowded", 3000);
  const sessions = Array.from({ length: 49 }, (_, index) => build.session(`crowd-${index}`, root));
  const last = build.session("crowded", root);
  for (let count = 0; count < 5000; count++) {
    const index = count % 2000;
    const session = index === 0 ? last : sessions[index % sessions.length];
    await build.play(session, nextEdit(index));
    await build.play(session, "git status");
  }
  await build.play(last, "npm test");
  return last;
}

/**
 * A file of 5,000 lines that two sessions have edited in turn, `count` times in all. `rewind` puts the repository back
 * in that state, since each timed edit would lengthen the history.
 */
export async function sharedFile(build, count) {
  const name = `shared-${count}`;
  const root = build.repository(name, [["big.txt", numberedLines(5000)]]);
  const sessions = ["even", "odd"].map((each) => build.session(each, root));
  const editOf = (turn) => ({ file: "big.txt", from: `line ${turn * 7 + 1}\n`, to: `changed ${turn}\n` });
  for (let turn = 0; turn < count; turn++) await build.play(sessions[turn % 2], editOf(turn));
  const saved = { cwd: build.base };
  // A collection that the first call started in the background must not run during the copy.
  build.sh(`sleep 2 && cp -a ${name} ${name}.saved`, saved);
  const rewind = () => build.sh(`rm -rf ${name} && cp -a ${name}.saved ${name}`, saved);
  return { session: sessions[count % 2], edit: editOf(count), rewind };
}
