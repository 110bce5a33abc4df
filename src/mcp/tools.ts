// The tools that a model sees. None takes a session to act as, a folder to act in, or a remote.
import type { Tool as Listing } from "@modelcontextprotocol/server";
import { toJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import { claim, claimAsJson, describeClaim, release } from "../coordination/claims.ts";
import { predictConflicts } from "../features/conflicts/conflicts.ts";
import { type ChangedFile, diffSession } from "../features/diff/diff.ts";
import { listSnapshots } from "../features/snapshots/snapshots.ts";
import { statusOf } from "../features/status/status.ts";
import { tell } from "../features/tell/tell.ts";
import { Refusal, UserError } from "../system/errors.ts";
import { printable } from "../system/text.ts";
import { explainConfined } from "./explain.ts";
import { confined, requesterOf, sessionOf, type ToolContext, treeOf } from "./tool-context.ts";

export interface Tool {
  readonly listing: () => Omit<Listing, "name">;
  readonly run: (context: ToolContext, input: unknown) => object;
}

type Input<Entries extends v.ObjectEntries> = v.InferOutput<v.StrictObjectSchema<Entries, undefined>>;

function tool<Entries extends v.ObjectEntries>(
  access: "reads" | "writes",
  description: string,
  entries: Entries,
  act: (context: ToolContext, input: Input<Entries>) => object,
): Tool {
  const schema = v.strictObject(entries);
  return {
    listing: () => ({
      description,
      inputSchema: toJsonSchema(schema) as Listing["inputSchema"],
      annotations: { readOnlyHint: access === "reads", destructiveHint: false, openWorldHint: false },
    }),
    run: (context, input) => {
      const { success, output, issues } = v.safeParse(schema, input ?? {});
      if (success) return act(context, output);
      const known = Object.keys(entries).join(", ") || "no arguments";
      throw new UserError(printable(`${v.getDotPath(issues[0])}: ${issues[0].message}`), `This tool takes ${known}.`);
    },
  };
}

const text = (about: string): v.GenericSchema<string> => v.pipe(v.string(), v.description(about));
const texts = (about: string): v.GenericSchema<string[]> => v.pipe(v.array(v.string()), v.description(about));

/** The most characters of patches in one result, since each costs the model tokens. */
const PATCH_BUDGET = 40_000;

export const TOOLS: Readonly<Record<string, Tool>> = {
  status: tool(
    "reads",
    "Shows the sessions in this repository, who owns each uncommitted file, claims and recent refusals. `caller` is you.",
    {},
    ({ sessions, caller }) => {
      const report = statusOf(sessions);
      return { caller: caller?.id ?? null, ...report, claims: report.claims.map(claimAsJson) };
    },
  ),
  explain: tool(
    "reads",
    "Says whether the guard would stop a shell command of yours, and why. The command is not run.",
    { command: text("the command line"), dialect: v.optional(v.picklist(["bash", "powershell"]), "bash") },
    (context, { command, dialect }) => explainConfined(context, { kind: "shell", command, dialect }),
  ),
  diff: tool(
    "reads",
    "Shows one session's uncommitted changes against HEAD, without anybody else's.",
    {
      session: v.optional(text("its name or id; without it, your own changes")),
      paths: v.optional(texts("only the changes in these files or folders"), []),
    },
    (context, { session, paths }) => {
      const query = { session: session ?? sessionOf(context).id, paths: paths.map((each) => confined(context, each)) };
      return { files: withinBudget(diffSession(requesterOf(context), treeOf(context), query)) };
    },
  ),
  conflicts: tool(
    "reads",
    "Predicts which worktrees' work, committed or not, would conflict with each other or with the default branch.",
    {},
    (context) => predictConflicts(requesterOf(context).scope, context.sessions),
  ),
  snapshots: tool(
    "reads",
    "Lists what can be brought back, newest first. `cotenant restore --from ID` in your shell brings one back.",
    {
      path: v.optional(text("a file, for each of its saved versions, or a folder")),
      limit: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(100)), 20),
    },
    (context, { path, limit }) => {
      const found = listSnapshots(requesterOf(context), { path: path && confined(context, path), limit: limit + 1 });
      return { snapshots: found.slice(0, limit), more: found.length > limit };
    },
  ),
  claim: tool(
    "writes",
    "Says that a task or some paths are yours, until you release the claim or your session ends. Fails if somebody else holds the name.",
    {
      name: text("a task, a ticket, a port: any name that the sessions agree on"),
      note: v.optional(text("what it is for")),
      paths: v.optional(texts("the files, folders or globs that it covers")),
      branch: v.optional(text("the branch that you mean to work on")),
    },
    (context, request) => {
      for (const each of request.paths ?? []) confined(context, each);
      const { granted, claim: held } = claim(context.sessions, sessionOf(context), request);
      if (!granted) throw new Refusal(describeClaim(held, context.scope.runtime.now()));
      return { granted, claim: claimAsJson(held) };
    },
  ),
  release: tool(
    "writes",
    "Gives up a claim of yours.",
    { name: text("the name that you claimed") },
    (context, { name }) => {
      const { released, claim: held } = release(context.sessions, sessionOf(context), name);
      if (held && !released) throw new Refusal(describeClaim(held, context.scope.runtime.now()), "It is not yours.");
      return { released, claim: held ? claimAsJson(held) : null };
    },
  ),
  tell: tool(
    "writes",
    "Leaves another session a message, which it gets once, with its next tool call or prompt.",
    { session: text("its name or id"), text: text("the message") },
    (context, input) => tell({ ...requesterOf(context), caller: sessionOf(context) }, input.session, input.text),
  ),
};

function withinBudget(files: readonly ChangedFile[]): ChangedFile[] {
  let left = PATCH_BUDGET;
  return files.map((file) => {
    if (file.patch.length > left) return { ...file, patch: "", note: "too long to show here" };
    left -= file.patch.length;
    return file;
  });
}
