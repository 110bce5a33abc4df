import { LIMITS } from "../limits.ts";
import type { Loop, ShellScope } from "../scope.ts";
import { ARGUMENTS, either, ending, type Flow, forEachItem, merge, type ShellState } from "../state.ts";
import { HOLE, UNKNOWN } from "../words.ts";
import { calculate } from "./arithmetic.ts";
import { Expander } from "./expand.ts";
import type { ArithmeticFor, For, Node, Select, While } from "./syntax.ts";

/** One turn. States that leave by `break` are added to `left`. */
function runBody(body: Node, state: ShellState, scope: ShellScope, left: ShellState[]): ShellState | undefined {
  const loop: Loop = { breaks: left, continues: [] };
  const flow = scope.line.walk(body, state, { ...scope, loops: [...scope.loops, loop] });
  return merge(either(flow), ...loop.continues);
}

function after(...states: (ShellState | undefined)[]): Flow {
  const state = merge(...states);
  return ending(state, state?.succeeded || undefined);
}

export function runFor(node: For | Select, start: ShellState, scope: ShellScope): Flow {
  const expander = new Expander(start, scope);
  const listed = node.wordlist?.flatMap((word) => expander.fields(word)) ?? start.items(ARGUMENTS);
  const items = (node.type === "For" && listed) || UNKNOWN;
  const left: ShellState[] = [];
  const end = forEachItem(node.name.value, items, start, (state) => runBody(node.body, state, scope, left));
  return after(end, ...left);
}

export function runWhile(node: While, state: ShellState, scope: ShellScope): Flow {
  const test = (entering: ShellState): Flow => {
    const flow = scope.line.walk(node.clause, entering, { ...scope, tested: true });
    return node.kind === "while" ? flow : { ok: flow.failed, failed: flow.ok };
  };
  return repeat(test, (entering, left) => runBody(node.body, entering, scope, left), state, scope);
}

export function runArithmeticFor(node: ArithmeticFor, state: ShellState, scope: ShellScope): Flow {
  calculate(node.initialize, new Expander(state, scope));
  const test = (entering: ShellState): Flow => {
    const value = node.test ? calculate(node.test, new Expander(entering, scope)) : 1;
    return ending(entering, value === undefined ? undefined : value !== 0);
  };
  const turn = (entering: ShellState, left: ShellState[]): ShellState | undefined => {
    const next = runBody(node.body, entering, scope, left);
    if (next) calculate(node.update, new Expander(next, scope));
    return next;
  };
  return repeat(test, turn, state, scope);
}

/**
 * Follows a loop while its condition is known. After that one more turn stands for all the others, with every
 * variable that the loop changes unknown.
 */
function repeat(
  test: (state: ShellState) => Flow,
  turn: (state: ShellState, left: ShellState[]) => ShellState | undefined,
  start: ShellState,
  { line: { host }, stdin }: ShellScope,
): Flow {
  const left: ShellState[] = [];
  const once = (entering: ShellState): { next?: ShellState; decided: boolean } => {
    const { ok, failed } = test(entering.copy());
    if (failed) left.push(failed);
    return { next: ok && turn(ok, left), decided: !failed };
  };
  let state: ShellState | undefined = start;
  for (let turns = 1, rounds = 1; state; turns++) {
    const before = { revision: host.revision, input: stdin?.rest };
    const { next, decided } = once(state);
    const changed: string[] = next?.differences(state) ?? [];
    const readOn = stdin?.rest !== before.input;
    state = next;
    if (!state) break;
    const moved = changed.length > 0 || host.revision !== before.revision;
    if (turns < LIMITS.turns && (readOn || (decided && moved && rounds++ < LIMITS.rounds))) continue;
    // One more turn is needed only if a known variable changed, or if input is left. Unknown values cover all turns.
    const known = changed.filter((name) => state?.items(name)?.every((item) => item.known));
    if (known.length === 0 && !readOn) break;
    for (const name of changed) state.setText(name, HOLE);
    if (stdin && readOn) stdin.rest = HOLE;
    state = once(state).next;
    break;
  }
  return after(state, ...left);
}
