import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { explain } from "../../../src/features/explain/explain.ts";
import { LINES } from "../../support/sandbox.ts";
import { scene } from "../../support/scene.ts";

/** The peer has changed a.txt and lib/a.txt, and the caller b.txt. A file that begins with `#!` is executable. */
export function besidePeer(files) {
  const world = scene({ "a.txt": LINES, "b.txt": LINES, "lib/a.txt": LINES, ".gitignore": "dist/\n.env\n" });
  for (const [file, content] of Object.entries(files)) {
    const text = typeof content === "string" ? content : JSON.stringify(content, null, 2);
    world.write(file, text);
    if (text.startsWith("#!")) fs.chmodSync(world.path(file), 0o755);
  }
  world.sh("git add -A && git commit -q --no-verify --allow-empty -m Scripts");
  const [peer, me] = [world.start("peer"), world.start("me")];
  peer.edits("a.txt");
  peer.edits("lib/a.txt");
  me.edits("b.txt");
  return { world, peer, me };
}

/** For a call that is stopped, the place in a script that the refusal names. For any other, its kind. */
export function outcomeOf({ world, me }, command) {
  const { level, kind, findings } = explain({ kind: "shell", dialect: "bash", command }, world.runtime(), me.id);
  const script = findings.find((finding) => finding.script)?.script;
  return level === "block" || level === "ask" ? (script ? `${script.file}:${script.line}` : "stopped") : kind;
}

const PEERS_WORK = "grep -c 'by peer' a.txt lib/a.txt; git grep --cached -c 'by peer'; git grep -c 'by peer' HEAD";

function reallyHarms({ world }, line) {
  const options = {
    cwd: "../copy",
    env: { MISE_OFFLINE: "1", MISE_TRUSTED_CONFIG_PATHS: world.base, DO_NOT_TRACK: "1" },
  };
  world.sh("rm -rf ../copy && cp -pR . ../copy");
  const before = world.run(PEERS_WORK, options).stdout;
  world.run(line, options);
  return world.run(PEERS_WORK, options).stdout !== before;
}

const isInstalled = (program) => spawnSync("sh", ["-c", `command -v ${program}`]).status === 0;

/**
 * Each row is `line ⇒ outcome`. The guard must give that outcome and, where `program` is installed, the lines that
 * are stopped must really harm the peer. A line that passes must not, unless it is opaque.
 */
export function testScripts(program, files, table) {
  const rows = Object.fromEntries(
    table
      .trim()
      .split(/\n\s*/)
      .map((row) => row.split(/ *⇒ */)),
  );
  const lines = Object.keys(rows);
  test(`${program}: a call is judged as the commands that it would run`, () => {
    const stage = besidePeer(files);
    expect(Object.fromEntries(lines.map((line) => [line, outcomeOf(stage, line)]))).toEqual(rows);
  });
  test.skipIf(!isInstalled(program))(`${program}: just the calls that are stopped do harm`, () => {
    const stage = besidePeer(files);
    const foreseen = lines.filter((line) => rows[line] !== "opaque");
    expect(foreseen.filter((line) => reallyHarms(stage, line))).toEqual(
      lines.filter((line) => /:|stopped/.test(rows[line])),
    );
  });
}
