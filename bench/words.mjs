// How much agents hear from the guard in a hundred calls of ordinary work.
import { readReply } from "../harness/claude-code.mjs";
import { numberedLines } from "../harness/sandbox.mjs";

const CALLS = 100;
/** The usual rule of thumb for English text and code. */
const CHARACTERS_IN_A_TOKEN = 4;

/** A turn has ten calls: it reads, edits two files of its own and one that all share, runs the tests, and commits. */
function turnOf(name, turn, isAlone, lineInShared) {
  const edit = (file, line) => ({ file, from: `line ${line}\n`, to: `line ${line} by ${name}\n` });
  const [first, second] = [`${name}/a${turn % 2}.txt`, `${name}/b.txt`];
  // Beside others, an agent is refused the sweep once, and then knows better.
  const sweep = `git add -A && git commit -qm 'Turn ${turn} of ${name}'`;
  return [
    "git status",
    `cat ${first}`,
    edit(first, 10 * turn + 1),
    edit(second, 10 * turn + 1),
    "grep -rn 'line 7$' . | head",
    edit("shared.txt", lineInShared),
    "run-tests",
    edit(first, 10 * turn + 5),
    "git diff --stat",
    isAlone || turn === 0 ? sweep : `cotenant commit -m 'Turn ${turn} of ${name}'`,
  ];
}

/** All that the models of these sessions hear. They take turns call by call, and follow the advice that they get. */
export function heardBy(build, names) {
  const files = names.flatMap((name) => ["a0", "a1", "b"].map((file) => `${name}/${file}.txt`));
  const root = build.repository(
    `words-${names.length}`,
    [...files, "shared.txt"].map((file) => [file, numberedLines(120)]),
  );
  build.program("run-tests", "true");
  const sessions = names.map((name) => build.session(name, root));
  const heard = [];
  const fire = (session, event, fields) => {
    const reply = readReply(build.start(build.spawned, session, session.payload(event, fields)).stdout);
    if (reply.text) heard.push(reply.text);
    return reply;
  };
  const make = (session, call) => {
    const fields = session.fieldsOf(call);
    const { decision, advice } = fire(session, "PreToolUse", fields);
    if (decision) return advice && make(session, advice);
    if (typeof call === "string") build.run(call, session);
    else session.applyEdit(call);
    fire(session, "PostToolUse", fields);
  };
  for (const session of sessions) fire(session, "SessionStart", { source: "startup" });
  for (let count = 0; count < CALLS; count++) {
    const [index, step] = [count % names.length, Math.floor(count / names.length)];
    const [session, turn] = [sessions[index], Math.floor(step / 10)];
    if (step % 10 === 0) fire(session, "UserPromptSubmit", { prompt: "Carry on." });
    make(session, turnOf(session.name, turn, names.length === 1, 10 * turn + 3 * index + 1)[step % 10]);
    if (step % 10 === 9) fire(session, "Stop", {});
  }
  return heard;
}

export const tokensIn = (texts) => texts.join("\n").length / CHARACTERS_IN_A_TOKEN;
