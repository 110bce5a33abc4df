import { setTimeout as delay } from "node:timers/promises";
import { Option } from "commander";
import type { ClaimOutcome, ClaimRequest, ReleaseOptions } from "../../coordination/claiming.ts";
import { claim, claimAsJson, describeClaim, heldClaims, release } from "../../coordination/claims.ts";
import type { Scope } from "../../store/repository.ts";
import { RemoteError } from "../../system/git/remote-records.ts";
import { quoted, shellOperand } from "../../system/text.ts";
import { duration, SECOND } from "../../system/time.ts";
import { asList, asTime, CliCommand, type Flags } from "../command.ts";
import { type Context, enrolled, inScope } from "../context.ts";
import { print, printJson, remark } from "../output.ts";

interface Options extends Flags, Omit<ClaimRequest, "name" | "paths"> {
  readonly path?: string[];
  readonly wait?: boolean;
  readonly timeout?: number;
}

const LOCAL_POLL = 200;
const REMOTE_POLL = 3 * SECOND;

export const claimCommand = new CliCommand("claim")
  .summary("say that a task or some paths are yours for now")
  .description(
    "Claims a name until you release it or your session ends. Of several who ask, one gets it; the others are told who holds it and exit 1. A claim forbids nothing: a session that edits a claimed path gets a warning. With no name, lists the claims.",
  )
  .argument("[name]", "a task, a ticket, a port: any name that you agree on")
  .option("--note <text>", "what it is for")
  .option("--path <glob>", "a file, folder or glob that it covers; may be repeated", asList)
  .option("--branch <branch>", "the branch that you mean to work on")
  .option("--remote", "hold it across machines, as a lease on the git remote")
  .option("--wait", "wait until it is free")
  .addOption(new Option("--timeout <time>", "wait, but at most this long").argParser(asTime).implies({ wait: true }))
  .flags("json", "as")
  .examples("cotenant claim db-schema --note 'adding an index' --path 'db/**'", "cotenant claim deploy --remote --wait")
  .action((name: string | undefined, options: Options, command: CliCommand) => {
    if (name !== undefined) return take(name, options);
    if (Object.keys(options).every((key) => key === "json")) return list(options);
    command.error("error: missing required argument 'name'");
  });

function list({ json }: Options): void {
  const { scope, sessions } = inScope();
  const claims = heldClaims(sessions);
  if (json) printJson({ claims: claims.map(claimAsJson) });
  else print(claims.map((held) => describeClaim(held, scope.runtime.now())).join("\n") || "Nothing is claimed.");
}

async function take(name: string, options: Options): Promise<void> {
  const context = enrolled(inScope(options));
  const request = { name, note: options.note, paths: options.path, branch: options.branch, remote: options.remote };
  const first = claim(context.sessions, context.caller, request);
  const { granted, claim: held } = options.wait ? await waitFor(context, request, first, options.timeout) : first;
  const { runtime, config } = context.scope;
  if (!granted) process.exitCode = 1;
  if (options.json) printJson({ granted, claim: claimAsJson(held) });
  else if (granted) {
    const lease = held.remote
      ? ` on the remote, as a lease of ${duration(config.remoteClaims.lease)} that is renewed for you`
      : "";
    print(`Claimed ${quoted(held.name)}${lease}. When you are done: cotenant release ${shellOperand(held.name)}`);
  } else
    remark(`${describeClaim(held, runtime.now())}.${options.wait ? "" : "\nAdd --wait to get it when it is free."}`);
}

async function waitFor(
  { scope, sessions, caller }: Context<Scope>,
  request: ClaimRequest,
  first: ClaimOutcome,
  timeout = Number.POSITIVE_INFINITY,
): Promise<ClaimOutcome> {
  const { now } = scope.runtime;
  const end = now() + timeout;
  let outcome = first;
  let reportedAt: number | undefined;
  while (!outcome.granted && now() < end) {
    if (reportedAt !== outcome.claim.at) remark(`Waiting: ${describeClaim(outcome.claim, now())}.`);
    reportedAt = outcome.claim.at;
    await delay(Math.min(outcome.claim.host === undefined ? LOCAL_POLL : REMOTE_POLL, end - now()));
    try {
      outcome = claim(sessions, caller, request);
    } catch (error) {
      if (!(error instanceof RemoteError)) throw error;
      remark(`Still waiting: ${error.message}`);
      await delay(Math.min(5 * REMOTE_POLL, end - now()));
    }
  }
  return outcome;
}

export const releaseCommand = new CliCommand("release")
  .summary("give up a claim")
  .description(
    "Gives up a claim of yours, with its lease if it has one. If it is somebody else's, names the holder and exits 1.",
  )
  .argument("<name>", "the name that was claimed")
  .option("--remote", "look for it on the git remote too")
  .option("--force", "release it even if it is somebody else's; the holder is told")
  .flags("json", "as")
  .examples("cotenant release db-schema")
  .action((name: string, options: Flags & ReleaseOptions) => {
    const { scope, sessions, caller } = enrolled(inScope(options));
    const { released, claim } = release(sessions, caller, name, options);
    if (claim && !released) process.exitCode = 1;
    if (options.json) printJson({ released, claim: claim ? claimAsJson(claim) : null });
    else if (!claim) print(`Nobody holds ${quoted(name)}.`);
    else if (released) print(`Released ${quoted(claim.name)}.`);
    else
      remark(`${describeClaim(claim, scope.runtime.now())}.\nIt is not yours. If its holder has agreed, add --force.`);
  });
