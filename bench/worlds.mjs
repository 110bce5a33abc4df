// The repositories that the benchmark runs in.
import { createRequire } from "node:module";
import path from "node:path";
import { applyEdit, bash, edit, numberedLines } from "../scripts/harness.mjs";
import { checked } from "./measure.mjs";

const SOURCE = numberedLines(200);

export const fileName = (index) => `src/${index % 500}/file${index}.txt`;

/** The first few thousand files are of a usual size. The rest are only there to be many. */
export function repositoryOf(sealed, name, count) {
  return sealed.repository(
    name,
    Array.from({ length: count }, (_, index) => [
      fileName(index),
      index < 3000 ? `// ${index}\n${SOURCE}` : `${index}\n`,
    ]),
  );
}

let edits = 0;

/** An edit that adds a line, so that every one makes a new version. */
export const nextEdit = (session, file) =>
  edit(path.join(session.cwd, file), "line 100;\n", `line 100;\nadded ${++edits};\n`);

/** Plays a whole call in this process. */
export function player(sealed) {
  const { answerHook } = createRequire(import.meta.url)(sealed.bundleHook());
  const fire = (session, event, fields) =>
    checked(
      answerHook("claude-code", session.payload(event, fields), {
        cwd: "/",
        env: { ...sealed.env, ...session.env },
        now: Date.now,
      }),
    );
  return (session, fields) => {
    fire(session, "PreToolUse", fields);
    if (fields.tool_name === "Edit") applyEdit(fields);
    fire(session, "PostToolUse", fields);
  };
}

/** 50 live sessions, 10,000 calls behind them (half of them edits), and 2,000 dirty files that are saved. */
export function crowd(sealed, root, play) {
  const sessions = Array.from({ length: 49 }, (_, index) => sealed.session(`crowd-${index}`, root));
  const last = sealed.session("crowded", root);
  for (let count = 0; count < 5000; count++) {
    const file = count % 2000;
    const session = file === 0 ? last : sessions[file % sessions.length];
    play(session, nextEdit(session, fileName(file)));
    play(session, bash("git status"));
  }
  play(last, bash("npm test"));
  return last;
}
