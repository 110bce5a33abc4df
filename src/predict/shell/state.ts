// A shell's variables at one point of a line. Where an outcome is unknown the state splits, and where the branches
// meet again it is merged: a variable on which they differ keeps each value that it may have.

import { uniqueBy } from "../../system/collections.ts";
import { variableIn } from "../../system/platform/variables.ts";
import type { Env } from "../../system/runtime.ts";
import { LIMITS } from "./limits.ts";
import type { Branch } from "./types.ts";
import { ifKnown, sketchOf, UNKNOWN, type Word, wordOf } from "./words.ts";

interface Variable {
  /** One item for a plain variable, and none for one that is surely unset. */
  readonly items: readonly Word[];
  readonly exported?: boolean;
  /** What it may be after branches. `undefined` is a branch that did not set it. */
  readonly either?: readonly (Variable | undefined)[];
}

// The rest of a shell's state is kept under names that no variable can have, so that it is merged in the same way.
export const CWD = ":cwd";
export const FOLDER_STACK = ":folders";
export const EXIT_TRAP = ":trap";
export const ARGUMENTS = "@";
export const optionName = (option: string): string => `:option ${option}`;

/** Allows for rounding when shares are added up. */
const ALMOST_ALL = 1 - 1e-12;

export class ShellState {
  branch: Branch = { share: 1 };
  /** Whether the last command succeeded. */
  succeeded: boolean | undefined;
  /** Replaced and never changed, so that copies are cheap. */
  private variables: ReadonlyMap<string, Variable> = new Map();

  constructor(private readonly inherited: Env) {}

  /** The `share` of this state's branch. */
  get share(): number {
    return this.branch.share;
  }

  /** As the shell spells it, through symlinks. */
  get cwd(): string | undefined {
    return ifKnown(this.text(CWD));
  }

  copy(share = this.share): ShellState {
    const branch = share === this.share ? this.branch : { share, above: this.branch };
    return Object.assign(new ShellState(this.inherited), {
      variables: this.variables,
      succeeded: this.succeeded,
      branch,
    });
  }

  /** Undefined when neither the line nor the environment has it. The shell may still have it from elsewhere. */
  items(name: string): readonly Word[] | undefined {
    const inherited = variableIn(this.inherited, name);
    return this.variables.get(name)?.items ?? (inherited === undefined ? undefined : [wordOf(inherited)]);
  }

  text(name: string): string | undefined {
    const first = this.items(name)?.[0];
    return first && sketchOf(first);
  }

  isOn(option: string): boolean {
    return this.text(optionName(option)) === "on";
  }

  set(name: string, items: readonly Word[], exported?: boolean): void {
    const already = this.variables.get(name)?.exported ?? Object.hasOwn(this.inherited, name);
    this.put(name, {
      items: items.length > LIMITS.entries ? UNKNOWN : items,
      exported: exported ?? (already || (/^\w/.test(name) && this.isOn("allexport"))),
    });
  }

  setText(name: string, text: string): void {
    this.set(name, [wordOf(text)]);
  }

  get(name: string): Variable | undefined {
    return this.variables.get(name);
  }

  put(name: string, variable: Variable | undefined): void {
    const variables = new Map(this.variables);
    if (variable) variables.set(name, variable);
    else variables.delete(name);
    this.variables = variables;
  }

  exports(): Map<string, Word> {
    return new Map(
      [...this.variables].flatMap(([name, { exported, items }]) => (exported && items[0] ? [[name, items[0]]] : [])),
    );
  }

  /** What a new shell process starts with. */
  child(): ShellState {
    const child = this.copy();
    child.variables = new Map([...this.variables].filter(([name, { exported }]) => exported || name === CWD));
    return child;
  }

  /** One state for each value of the undecided variables that `source` could depend on. */
  cases(source: string): ShellState[] {
    let cases: ShellState[] = [this];
    for (const [name, { either, exported }] of this.variables) {
      if (!either || cases.length * either.length > LIMITS.alternatives) continue;
      if (name !== CWD && !exported && !source.includes(`$${name}`) && !source.includes(`\${${name}`)) continue;
      cases = cases.flatMap((state) =>
        either.map((variable) => {
          const decided = state.copy(state.share / either.length);
          decided.put(name, variable);
          return decided;
        }),
      );
    }
    return cases;
  }

  differences(other: ShellState): string[] {
    if (this.variables === other.variables) return [];
    const names = new Set([...this.variables.keys(), ...other.variables.keys()]);
    return [...names].filter((name) => {
      const [mine, theirs] = [this.get(name), other.get(name)];
      return mine !== theirs && keyOf(mine) !== keyOf(theirs);
    });
  }

  mergedWith(other: ShellState): ShellState {
    const merged = this.copy();
    merged.branch = rejoined(this.branch, other.branch);
    if (this.succeeded !== other.succeeded) merged.succeeded = undefined;
    for (const name of this.differences(other)) {
      const both = [this.get(name), other.get(name)];
      const values = both.flatMap((variable) => variable?.either ?? [variable]);
      const either = uniqueBy(values, keyOf);
      const exported = both.some((variable) => variable?.exported);
      merged.put(name, { items: UNKNOWN, exported, ...(either.length <= LIMITS.alternatives && { either }) });
    }
    return merged;
  }
}

/** The branch itself, and then those above it. */
export function lineageOf(branch: Branch | undefined): Set<Branch> {
  const lineage = new Set<Branch>();
  for (let each = branch; each; each = each.above) lineage.add(each);
  return lineage;
}

function rejoined(one: Branch, other: Branch): Branch {
  const share = one.share + other.share;
  const lineage = lineageOf(one);
  let above: Branch | undefined = other;
  while (above && !lineage.has(above)) above = above.above;
  return above && share >= above.share * ALMOST_ALL ? above : { share, above };
}

const keyOf = (variable: Variable | undefined): string => JSON.stringify(variable ?? null);

/** The states in which a command ends. One is absent when the command cannot end that way. */
export interface Flow {
  readonly ok?: ShellState;
  readonly failed?: ShellState;
}

export function merge(...states: (ShellState | undefined)[]): ShellState | undefined {
  return states.reduce((all, state) => (all && state ? all.mergedWith(state) : (all ?? state)), undefined);
}

export const join = (...flows: Flow[]): Flow => ({
  ok: merge(...flows.map(({ ok }) => ok)),
  failed: merge(...flows.map(({ failed }) => failed)),
});

export const either = ({ ok, failed }: Flow): ShellState | undefined => merge(ok, failed);

export function ending(state: ShellState | undefined, succeeds: boolean | undefined): Flow {
  if (!state) return {};
  const share = succeeds === undefined ? state.share / 2 : state.share;
  const ended = (succeeded: boolean): ShellState => Object.assign(state.copy(share), { succeeded });
  return { ok: succeeds === false ? undefined : ended(true), failed: succeeds === true ? undefined : ended(false) };
}

type Turn = (state: ShellState) => ShellState | undefined;

/** Runs a loop's turn for each item, with the variable `name` set to it. Undefined if no way leads past the loop. */
export function forEachItem(
  name: string,
  items: readonly Word[],
  start: ShellState,
  turn: Turn,
): ShellState | undefined {
  return (items.length > LIMITS.turns ? UNKNOWN : items).reduce<ShellState | undefined>((state, item) => {
    // An unknown word may be no word at all.
    const { ok, failed } = ending(state, item.known || undefined);
    ok?.set(name, [item]);
    return merge(ok && turn(ok), failed);
  }, start);
}

export const successOf = ({ ok, failed }: Flow): boolean | undefined => (!ok === !failed ? undefined : !failed);

/** Whether `state` is surely reached, given that the line reaches an earlier point with this share. */
export const isSure = (state: ShellState, share = 1): boolean => state.share >= share * ALMOST_ALL;
