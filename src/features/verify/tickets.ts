// A ticket's status, from the look-up command that the trusted config gives for its id.

import { stripVTControlCharacters } from "node:util";
import type { Scope } from "../../store/repository.ts";
import { orUndefined } from "../../system/errors.ts";
import { withoutGitRedirection } from "../../system/git/run.ts";
import { runProgram } from "../../system/platform/program.ts";
import { SYSTEM } from "../../system/platform/system.ts";
import { maskSecrets } from "../../system/secrets.ts";
import { decodeText, printable, quoted } from "../../system/text.ts";
import { SECOND } from "../../system/time.ts";
import { fitsTicket } from "./find-references.ts";
import { type LookUp, type ReferenceState, unknowable } from "./reference.ts";

const TIMEOUT = 20 * SECOND;
/** Safe as an argument on every platform, whatever the configured pattern lets through. */
const PLAIN_ID = /^#?\w[\w./:-]*$/;

const STAGES: readonly (readonly [RegExp, ReferenceState])[] = [
  [/\b(to ?do|backlog|open|new|reopened|not started|triage|planned)\b/i, "to do"],
  [/\b(blocked|on hold)\b/i, "blocked"],
  [/\b(review|qa|testing)\b/i, "in review"],
  [/\b(progress|doing|started|development|active)\b/i, "in progress"],
  [/\b(done|closed|resolved|completed?|shipped|released|merged|cancell?ed|won'?t (do|fix))\b/i, "done"],
];

export function ticketFacts({ config, loaded, runtime }: Scope, root: string, id: string): LookUp {
  const lookUp = config.tickets.find(({ pattern }) => fitsTicket(pattern, id));
  if (!lookUp) {
    const waits = loaded.untrusted.some(({ key }) => key.startsWith("tickets"));
    return unknowable(
      waits ? "the config's look-up waits for `cotenant trust`" : "the config's `tickets` has no look-up for it",
    );
  }
  if (!PLAIN_ID.test(id)) return unknowable("its id has characters that are not passed to a command");
  const command = lookUp.command.trim();
  const [program, args] = !SYSTEM.isPosix ? [`${command} ${id}`, []] : ["/bin/sh", ["-c", `${command} "$1"`, "sh", id]];
  const { status, stdout, stderr, error, timedOut } = runProgram(program, args, {
    cwd: root,
    env: withoutGitRedirection(runtime.env),
    shell: !SYSTEM.isPosix,
    stdio: ["ignore", "pipe", "pipe"],
    timeout: TIMEOUT,
  });
  if (timedOut) return unknowable("its look-up did not answer in time");
  const complaint = printable(maskSecrets(stderr?.toString().trim() || error?.message || `exit ${status}`));
  if (status !== 0) return unknowable(`its look-up failed: ${complaint}`);
  const said = statusIn(stripVTControlCharacters(decodeText(stdout)).trim());
  return said ? factsFor(said) : unknowable("its look-up printed no status");
}

function factsFor(said: string): LookUp {
  const words = said.replace(/[_-]/g, " ");
  const stage = /\bnot (?!started)/i.test(words) ? undefined : STAGES.find(([names]) => names.test(words))?.[1];
  const stages = stage && Object.fromEntries(STAGES.map(([, state]) => [state, state === stage]));
  return {
    kind: "ticket",
    summary: `is ${quoted(said, 60)}`,
    states: { exists: true, ...stages, ...(stage && { open: stage !== "done" }) },
  };
}

/** A `Status:` line or the first line of text. In JSON, the field where Jira, ClickUp, Linear or GitHub has it. */
function statusIn(output: string): string | undefined {
  const record = orUndefined(() => JSON.parse(output));
  if (record === undefined)
    return (/^\W*(?:status|state)\s*[:=]\s*(.+)/im.exec(output)?.[1] ?? output.split("\n")[0])?.trim();
  const field = record?.fields?.status ?? record?.status ?? record?.state ?? record;
  const said = field?.name ?? field?.status ?? field;
  return typeof said === "string" ? said : undefined;
}
