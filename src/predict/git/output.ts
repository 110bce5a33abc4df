// What a read-only command prints, where that may feed another command. Pipes depend on the exact form, so git itself
// is often asked, with arguments rebuilt from safe options. Its answer holds only while the line has changed nothing.

import { isUtf8 } from "node:buffer";
import { Git } from "../../system/git/run.ts";
import { gitIn } from "../../system/git/trees.ts";
import { lstat } from "../../system/paths.ts";
import { type RunResult, spaced } from "../programs/run.ts";
import { Args } from "../shell/options.ts";
import { HOLE, REVISIONS } from "../shell/words.ts";
import { type Computed, type GitRun, type SafeQuery, unlessRefused } from "./run.ts";

/** Options that keep a diff from starting the programs that the config names. */
export const NO_PROGRAMS = ["--no-ext-diff", "--no-textconv"];

/** Commands that print commits or refs, and nothing else. */
const PRINTS_REVISIONS = new RegExp(
  `^(${[
    "(merge-base|describe|symbolic-ref) .*",
    "rev-list (?!.*--(objects|format|pretty|oneline)).*",
    "rev-parse (--(verify|short|abbrev-ref|quiet)\\S* |-q |[^- ]\\S* )+",
    "branch --show-current ",
    "(log|for-each-ref) (?!.*(--name-|--stat|-p )).*--(format|pretty)=(t?format:)?(%[Hh]|%\\((ref|object)name(:short)?\\)) .*",
  ].join("|")})$`,
);

/** The output and exit status of a read-only command. Neither is worked out until something asks for it. */
export function outputOf(git: GitRun): RunResult {
  const { verb, world } = git;
  const { words } = git.args;
  if (!git.location) return {};
  const effectsThen = world.log.effects.length;
  const unlessStale = <Answer>(work: () => Answer | undefined): Answer | undefined =>
    words.some((word) => !word.known) || world.log.effects.length > effectsThen ? undefined : unlessRefused(work);
  const compute = <Answer>(computed: Computed<Answer> | undefined): Answer | undefined => {
    const args = computed && new Args(words, computed.options, { git: true });
    return args && !args.unrecognized ? computed.answer(git, args) : undefined;
  };
  const isTest = words.some(({ text }) => verb.succeeds?.when.test(text));
  const unknown = PRINTS_REVISIONS.test(`${git.use.verb} ${spaced(words)}`) ? `${REVISIONS}\n` : HOLE;
  const output = (): string => unlessStale(() => compute(verb.prints) ?? queried(git)) ?? unknown;
  return {
    test: isTest ? () => unlessStale(() => compute(verb.succeeds)) : undefined,
    output: verb.prints || verb.query || unknown !== HOLE ? output : undefined,
  };
}

/** The line has changed nothing that git would show of this tree. */
export function isUntouched({ ownCheckout: checkout, world }: GitRun): boolean {
  return (
    checkout?.real === true &&
    !world.log.steps.some((step) => step.git?.changesCheckout) &&
    !world.log.effects.some((effect) => effect.kind === "write" && effect.tree?.root === checkout.root)
  );
}

function queried(git: GitRun): string | undefined {
  const { world, setup, location } = git;
  const { query } = git.verb;
  if (!query || !showsTheSameNow(git, query) || !location?.tree || !setup.cwd || !lstat(setup.cwd)) return undefined;
  const argv = safeArguments(git, query);
  if (!argv) return undefined;
  const real = new Git(world.runtime, setup.cwd, { GIT_DIR: location.gitDir, GIT_WORK_TREE: location.tree.root });
  const { status, stdout } = real.run([...git.use.verb.split(" "), ...(query.always ?? []), ...argv]);
  return status === 0 && isUtf8(stdout) ? asOfNow(git, stdout.toString()) : undefined;
}

const showsTheSameNow = (git: GitRun, { ofFiles }: SafeQuery): boolean =>
  git.ownCheckout?.real === true &&
  git.setup.overrides.length === 0 &&
  !git.setup.variable("GIT_INDEX_FILE") &&
  !git.world.log.steps.some((step) => step.git) &&
  (ofFiles ? isUntouched(git) : git.sure);

/** The command's arguments, spelled anew from the query's own table. Undefined when it has any others. */
function safeArguments(git: GitRun, query: SafeQuery): string[] | undefined {
  const { words } = git.args;
  const counted = words.map((word) => ({ ...word, text: word.text.replace(/^-(?=\d+$)/, "-n") }));
  const args = new Args(counted, query.options, { git: true });
  // Checking a signature starts a program.
  const checksSignature = words.some(({ text }) => /%G|signature/.test(text));
  const isNegated = words.some(({ text }) => text.startsWith("--no-") && !args.has(text.slice(2).split("=")[0] ?? ""));
  const operands = args.operands.map(({ text }) => text);
  if (args.unrecognized || args.stopsEarly || checksSignature || isNegated) return undefined;
  if (operands.some((text) => text.startsWith("-")) || query.only?.(git, args) === false) return undefined;
  // Here an operand may be the value of the option before it.
  const filter = args.last("merged", "no-merged", "contains");
  if (filter && operands.length > 1) return undefined;
  const value = filter && !args.value(filter) ? (operands.pop() ?? "HEAD") : undefined;
  const options = [...args.inForce()].flatMap(([name, values]) => {
    const given = name === filter && value ? [value] : values;
    const flag = name.length === 1 ? `-${name}` : `--${name}`;
    if (given.length === 0) return Array<string>(args.count(name)).fill(flag);
    return given.flatMap((text) => (name.length === 1 ? [flag, text] : `${flag}=${text}`));
  });
  if (args.separator !== undefined) operands.splice(args.separator, 0, "--");
  return [...options, ...operands];
}

interface Comparison {
  /** The index is compared, and not the files. */
  readonly cached?: boolean;
  /** With no commit, the files are compared with the index, and the index with HEAD. */
  readonly commit?: string;
  readonly paths?: readonly string[];
  /** Options that only shape the patch. */
  readonly shape?: readonly string[];
}

/** Asks git's plumbing, which never rewrites the index. There is no answer once the line has changed the tree. */
export function patchByGit(git: GitRun, { cached, commit, paths = [], shape = [] }: Comparison): string | undefined {
  if (!git.sure || !isUntouched(git)) return undefined;
  const which = cached || commit ? ["diff-index", ...(cached ? ["--cached"] : []), commit ?? "HEAD"] : ["diff-files"];
  const algorithm = `--diff-algorithm=${git.setting("diff.algorithm") ?? "default"}`;
  const options = ["-p", algorithm, ...shape, ...NO_PROGRAMS, "--ita-invisible-in-index"];
  const real = gitIn(git.world.runtime, git.checkout.tree);
  const patch = real.ask([...which, ...options, "--", ...paths.map((file) => file || ".")]);
  return patch && `${patch}\n`;
}

/**
 * A list of files still counts after a script has run, as a glob's matches do: files that the script adds are the
 * caller's own, and change no verdict. An empty list does not count then, because the line may test for that.
 */
export const asOfNow = (git: GitRun, list: string): string | undefined =>
  git.sure || (list !== "" && isUntouched(git)) ? list : undefined;
