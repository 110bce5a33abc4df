// A change to a refused line that may do the caller's part. Each is only a candidate: the guard judges the result.
import type { Step } from "../../predict/effect.ts";
import type { Tree } from "../../system/git/trees.ts";
import { relativeTo } from "../../system/paths.ts";
import type { Facts } from "../facts.ts";

export type Argv = readonly string[];

export interface Command {
  readonly argv: Argv;
  /** The folder to run it in, from where the shell stands. */
  readonly folder?: string;
}

export interface Remedy {
  /** What takes the place of each of these steps. With no command, the step is left out. */
  readonly replaces?: readonly (readonly [Step, readonly Command[]])[];
  /** From this step on, the line runs in a new tree. */
  readonly move?: Move;
  /** Sentences about the part of the job that is not done, or is done in another way. */
  readonly notes?: readonly string[];
}

export interface Move {
  readonly before: Step;
  /** It makes the tree and prints its path. */
  readonly argv: Argv;
  /** Where the call starts. */
  readonly cwd: string;
  readonly from: string;
  readonly to: string;
}

/** Best first. One that is undefined does not apply. */
export type Remedies = readonly (Remedy | undefined)[];

export const replacing = (step: Step, ...commands: readonly (Command | undefined)[]): Remedy | undefined =>
  commands.every((command) => command !== undefined) ? { replaces: [[step, commands]] } : undefined;

export const noting = (remedy: Remedy | undefined, ...notes: readonly (string | false)[]): Remedy | undefined =>
  remedy && { ...remedy, notes: [...(remedy.notes ?? []), ...notes.filter((note) => note !== false)] };

/** Undefined unless each of them applies. */
export function together(...remedies: Remedies): Remedy | undefined {
  if (!remedies.every((remedy) => remedy !== undefined)) return undefined;
  return {
    replaces: remedies.flatMap(({ replaces = [] }) => replaces),
    move: remedies.find(({ move }) => move)?.move,
    notes: remedies.flatMap(({ notes = [] }) => notes),
  };
}

/** Where the shell stands when it comes to the typed command that led to a step. */
export const shellFolder = ({ command }: Step, { cwd }: Facts): string => command?.typed?.cwd ?? cwd;

export const standsIn = (step: Step, tree: Tree, facts: Facts): boolean =>
  facts.layout.treeOf(shellFolder(step, facts))?.root === tree.root;

/** A command that acts on `tree`, in the place of `step`. */
export const commandIn = (tree: Tree, step: Step, facts: Facts, argv: Argv): Command =>
  standsIn(step, tree, facts) ? { argv } : { argv, folder: relativeTo(shellFolder(step, facts), tree.root) };

/** The git steps of the line that come after this one, in its tree. */
export const gitStepsAfter = (step: Step, tree: Tree, { steps }: Facts): Step[] =>
  steps
    .slice(steps.indexOf(step) + 1)
    .filter(({ git, command }) => git?.tree?.root === tree.root && !command?.inScript);

/** All of the step's words are known, and it is typed as a plain git command, so it can be spelled anew. */
export const isPlainGit = ({ command, git }: Step): boolean =>
  git !== undefined &&
  command?.typed?.program === "git" &&
  command.args.every(({ known }) => known) &&
  ["-C", git.verb.split(" ")[0]].includes(command.args[0]?.text);

export const usesOnly = ({ git }: Step, allowed: string): boolean =>
  [...(git?.options.keys() ?? [])].every((name) => allowed.split(" ").includes(name));

/** The step's options, spelled out, without the named ones. */
export const optionsWithout = ({ git }: Step, ...names: readonly string[]): string[] =>
  [...(git?.options ?? []), ...(git?.negated ?? []).map((name) => [`no-${name}`, []] as const)]
    .filter(([name]) => !names.includes(name))
    .flatMap(([name, values]) => {
      const flag = name === "message" ? "-m" : name.length > 1 ? `--${name}` : `-${name}`;
      return values.length === 0
        ? flag
        : values.flatMap((value) => (flag.length > 2 ? `${flag}=${value}` : [flag, value]));
    });
