// What a config file may hold. Reading and schema/cotenant.schema.json both come from here.
// Everything is built inside functions, so that a command which reads no config file does not pay for it.
import * as v from "valibot";
import { orUndefined } from "../system/errors.ts";
import { parseDuration } from "../system/time.ts";
import { LEVELS, PRESETS, RULE_NAMES, RULES } from "./rule-table.ts";

export type Schema = v.GenericSchema<unknown, unknown>;

export const POOL_NAME = /^\w[\w.-]{0,63}$/;

const SIZE = /^\s*(\d+(?:\.\d+)?)\s*(?:([kKmMgGtT])i?[bB]?|[bB])\s*$/;

// Each message completes "… must be".
const described = (description: string, schema: Schema): Schema =>
  v.optional(v.pipe(schema, v.description(description)));

const matching = (pattern: RegExp, what: string): Schema => v.pipe(v.string(what), v.regex(pattern, what));
export const text = (): Schema => matching(/\S/, "some text");
export const listOf = (item: Schema): Schema => v.array(item, "a list");
export const anyText = (what: string): Schema => v.string(what);
export const trueOrFalse = (): Schema => v.boolean("true or false");
export const section = (entries: Record<string, Schema>): Schema => v.strictObject(entries, "an object");
const table = (key: Schema, value: Schema): Schema => v.record(key as v.GenericSchema<string>, value, "an object");
const oneOf = (...words: readonly string[]): Schema => v.picklist(words, `one of ${words.join(", ")}`);
export const fileName = (): Schema => matching(/^[^/\\]+$/, "a file's name with no folder");
export const variableName = (): Schema => matching(/^[A-Za-z_]\w{0,63}$/, "the name of an environment variable");
const insideSlot = (): Schema =>
  matching(/^(?![/\\~]|\w:)(?!(?:.*[/\\])?\.\.(?:[/\\]|$)).+$/, "a path inside the slot's folder");

export function count(): Schema {
  const what = "a whole number above 0";
  return v.pipe(v.number(what), v.integer(what), v.minValue(1, what));
}

function duration(least = 1): Schema {
  const what = `a time${least > 0 ? " above 0" : ""} with its unit, such as "90s", "15m", "12h" or "7d"`;
  return v.pipe(
    v.string(what),
    v.regex(/^\s*\d+(?:\.\d+)?\s*[A-Za-z]+\s*$/, what),
    v.transform((written) => Math.round(parseDuration(written) ?? -1)),
    v.minValue(least, what),
  );
}

function size(): Schema {
  const what = 'a size with its unit, such as "500KB", "50MB" or "2GB"';
  const toBytes = (written: string): number => {
    const [, amount, unit = "b"] = SIZE.exec(written) ?? [];
    return Math.round(Number(amount) * 1024 ** "bkmgt".indexOf(unit.toLowerCase()));
  };
  return v.pipe(v.string(what), v.regex(SIZE, what), v.transform(toBytes));
}

const rules = (): Schema =>
  section(
    Object.fromEntries(
      RULE_NAMES.map((name) => [name, described(`Fires when a call would ${RULES[name].fires}.`, oneOf(...LEVELS))]),
    ),
  );

const policy = (): Schema =>
  v.pipe(
    v.strictObject(
      {
        level: described("What happens on a match. The default is block.", oneOf("warn", "ask", "block")),
        command: described("Words that a command starts with, where * stands for anything.", text()),
        path: described("A glob, from the tree's root, for files that are written.", text()),
        reason: described("What the agent is told. Needs trust.", text()),
      },
      "an object",
    ),
    v.check(({ command, path }) => command !== undefined || path !== undefined, 'about a "command" or a "path"'),
  );

const program = (): Schema =>
  v.pipe(
    v.strictObject(
      {
        command: v.pipe(text(), v.description("The program, its subcommand, and any options that must be given.")),
        readOnly: described("With true it changes no file. With false and no globs it is opaque.", trueOrFalse()),
        writes: described("Globs for all that it writes, from the folder that it runs in.", listOf(text())),
        fixes: described("Globs for the files that it formats or fixes.", listOf(text())),
      },
      "an object",
    ),
    v.check(
      ({ readOnly, writes, fixes }) => (writes || fixes ? readOnly !== true : readOnly !== undefined),
      'either "readOnly", or about what the program "writes" or "fixes"',
    ),
  );

const isRegExp = (pattern: string): boolean => orUndefined(() => new RegExp(pattern)) !== undefined;

const ticket = (): Schema =>
  section({
    pattern: v.pipe(
      v.string("a regular expression"),
      v.description("A regular expression for the ticket's id."),
      v.check(isRegExp, "a regular expression"),
    ),
    command: v.pipe(text(), v.description("Prints the ticket's state. The id is added as its last argument.")),
  });

const override = (): Schema =>
  section({
    variable: described("Its name. The default is COTENANT_OVERRIDE.", variableName()),
    policy: described("With ask, the person decides on each override.", oneOf("allow", "ask")),
  });

const snapshots = (): Schema =>
  section({
    keep: described('How long a snapshot is kept. The default is "7d".', duration(0)),
    maxStoreSize: described('The room for all snapshots. The default is "1GB".', size()),
    maxFileSize: described('A larger file is not saved. The default is "50MB".', size()),
    maxFiles: described("The most files in one snapshot. The default is 20000.", count()),
  });

const worktrees = (): Schema =>
  section({
    folder: described("Where new trees go. Needs trust.", text()),
    types: described("When set, a branch must be named TYPE/SLUG.", listOf(matching(/^[\w.-]{1,30}$/, "one word"))),
    link: described("Paths to link from the primary tree into a new one.", listOf(text())),
    copy: described("Paths to copy from the primary tree into a new one.", listOf(text())),
    setup: described("A command to run in a new tree. Needs trust.", text()),
  });

const remoteClaims = (): Schema =>
  section({
    remote: described("The remote that holds the leases. The default is origin. A URL or path needs trust.", text()),
    lease: described('How long a lease lasts unless it is renewed. The default is "15m".', duration()),
    skew: described('How far the clocks of two machines may differ. The default is "2m".', duration(0)),
    watch: described("Look for other machines' leases even before one has been seen.", trueOrFalse()),
  });

const slotPool = (): Schema =>
  section({
    size: described("How many commands run at once. The default follows the cores.", count()),
    env: described("Variables to set, each to a folder in the slot. Needs trust.", table(variableName(), insideSlot())),
    outputs: described("Paths or globs in the slot to copy back into the tree. Needs trust.", listOf(insideSlot())),
  });

const gate = (): Schema =>
  v.union(
    [
      text(),
      section({
        command: described("The check. It passes by exiting 0.", text()),
        timeout: described('How long it may run. The default is "5m".', duration()),
      }),
    ],
    "a command or an object",
  );

export const configSchema = (): Schema =>
  section({
    $schema: described("Where an editor finds this schema.", text()),
    preset: described("default stops harm, strict keeps one session to a tree, observe only warns.", oneOf(...PRESETS)),
    rules: described("A level for each rule, over the preset's.", rules()),
    policies: described("Your own rules. Those of all files add up.", listOf(policy())),
    programs: described("What your own programs write. Those of all files add up. Needs trust.", listOf(program())),
    unattended: described("What ask becomes in a run with no person.", oneOf("block", "warn")),
    containment: described("How far leave-tree reaches.", oneOf("repository", "everything")),
    isolatedTrees: described("exempt turns the git rules off in isolated trees.", oneOf("guarded", "exempt")),
    protectedBranches: described("Names or globs. The default is main and master.", listOf(text())),
    markers: described("A folder that holds one of these files is an isolated tree.", listOf(fileName())),
    generated: described("Globs for files that belong to nobody, beside lockfiles.", listOf(text())),
    idleAfter: described('A session this long silent is idle. The default is "15m".', duration()),
    deadAfter: described('A session with no known process is dead after this. The default is "12h".', duration()),
    override: described("The variable that lets one command through.", override()),
    hint: described("The team's own line, put under each refusal. Needs trust.", text()),
    stateDir: described("Where state is kept, in place of the git folder. Needs trust.", text()),
    legacyRegistry: described("pi-checkout-guard's registry, if it was moved.", text()),
    deadline: described('How long a hook may judge. The default is "7s".', duration()),
    snapshots: described("What is saved before a call overwrites it.", snapshots()),
    worktrees: described("How `cotenant worktree` makes a tree.", worktrees()),
    clones: described(
      "The folders of clones, by OWNER/NAME. Needs trust.",
      table(matching(/^[^\s/]+(?:\/[^\s/]+)+$/, "spelled OWNER/NAME"), text()),
    ),
    watch: described("Whether a background process saves the files that change between hooks.", trueOrFalse()),
    watchUpstream: described("Whether to ask the remote if its default branch has moved.", trueOrFalse()),
    tickets: described("Look-ups for `cotenant verify`. Needs trust.", listOf(ticket())),
    remoteClaims: described("Leases made by `cotenant claim --remote`.", remoteClaims()),
    slots: described(
      "Pools for `cotenant slot`, by name.",
      table(matching(POOL_NAME, "a word of letters, digits, dots and dashes"), slotPool()),
    ),
    gate: described("A check that runs when a session that changed files ends its turn. Needs trust.", gate()),
  });
