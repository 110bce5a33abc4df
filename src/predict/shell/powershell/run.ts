import { countCommand, deeper, giveUp, type ShellScope } from "../scope.ts";
import { either, ending, type Flow, join, merge, type ShellState } from "../state.ts";
import { HOLE, UNKNOWN } from "../words.ts";
import { PROCESS_FOLDER } from "./dotnet.ts";
import { forEach, runPipeline, sourceOf } from "./pipeline.ts";
import { assignTable } from "./splatting.ts";
import { inside, splitAt, type Token, tokenize } from "./tokens.ts";
import { type Frame, operate, outputOf, truthOf, variableKey } from "./values.ts";

export function runPowerShell(text: string, state: ShellState, scope: ShellScope): Flow {
  const tokens = tokenize(text);
  if (!state.get(PROCESS_FOLDER)) state.setText(PROCESS_FOLDER, state.cwd ?? HOLE);
  return tokens ? run(tokens, state, scope) : giveUp("what text that does not parse would do", text, state, scope);
}

const frameOf = (state: ShellState, scope: ShellScope): Frame => ({ state, scope, run });

const keywordOf = (token: Token | undefined): string => token?.text.toLowerCase() ?? "";

/** A newline ends no statement after a pipe or a comma, or before a block or the rest of an `if`. */
const continued = (tokens: readonly Token[]): Token[] => {
  const kept: Token[] = [];
  for (const token of tokens) {
    const last = kept.at(-1);
    if (token.text === ";" && last && !last.parts && last.text !== "&") continue;
    if (last?.text === ";" && (inside(token, "block") || /^(else|elseif|catch|finally|\|)$/.test(keywordOf(token))))
      kept.pop();
    kept.push(token);
  }
  return kept;
};

function run(tokens: readonly Token[], state: ShellState, outer: ShellScope): Flow {
  const scope = deeper(outer);
  let flow: Flow = { ok: state };
  for (const { after, tokens: statement } of splitAt(continued(tokens), ";", "&&", "||")) {
    const entering = after === "&&" ? flow.ok : after === "||" ? flow.failed : either(flow);
    if (!entering || statement.length === 0) continue;
    const passed = after === "&&" ? { failed: flow.failed } : after === "||" ? { ok: flow.ok } : {};
    const cwd = entering.cwd && scope.line.host.files.resolve(entering.cwd);
    const typed = scope.typed ?? { offset: statement[0]?.pos ?? 0, program: keywordOf(statement[0]), cwd };
    flow = join(passed, ...entering.cases("").map((decided) => runStatement(statement, decided, { ...scope, typed })));
  }
  return flow;
}

function runStatement(tokens: readonly Token[], state: ShellState, scope: ShellScope): Flow {
  countCommand(scope);
  const [first, second, ...rest] = tokens;
  const [keyword, target] = [keywordOf(first), first?.parts?.at(-1)];
  if (target?.type === "variable" && !second?.parts && second?.text.endsWith("=")) {
    const [key, frame] = [variableKey(target.name), frameOf(state, scope)];
    if (second.text === "=" && assignTable(target.name, rest, frame)) return ending(state, true);
    const value = outputOf(rest, frame);
    const items = second.text === "=" ? value : operate(state.items(key) ?? [], second.text.charAt(0), value);
    state.set(key, items, !key.startsWith("$"));
    return ending(state, true);
  }
  // `$table.key = …`, `$table.Add(…)` and their like change what would be splatted.
  const changed = /^\$(\w+)(?:[.[].*=|\.(?:add|remove|clear)\()/is.exec(sourceOf(tokens.slice(0, 2), scope))?.[1];
  if (changed) state.set(variableKey(changed), UNKNOWN, false);
  if (keyword === "if") return runIf(tokens, state, scope);
  if (keyword === "exit") {
    scope.exits.push(ending(state, second ? undefined : true));
    return {};
  }
  const [header, body] = [inside(second, "group"), inside(rest[0], "block")];
  const [name, word, ...list] = header ?? [];
  if (keyword === "foreach" && body && name && keywordOf(word) === "in") {
    const frame = frameOf(state, scope);
    const after = forEach(variableKey(name.text.slice(1)), outputOf(list, frame), body, frame);
    return after && rest.length > 1 ? run(rest.slice(1), after, scope) : ending(after, undefined);
  }
  if (/^(try|while|for|foreach|do|switch|function|param|return|throw|break|continue)$/.test(keyword)) {
    return runLoosely(tokens, state, scope);
  }
  return runPipeline(tokens, frameOf(state, scope));
}

function runIf(tokens: readonly Token[], state: ShellState, scope: ShellScope): Flow {
  const [keyword, second, third] = tokens;
  const otherwise = keywordOf(keyword) === "else" ? inside(second, "block") : undefined;
  if (otherwise) return run(otherwise, state, scope);
  const [condition, body] = [inside(second, "group"), inside(third, "block")];
  if (!/^(else)?if$/.test(keywordOf(keyword))) return run(tokens, state, scope);
  if (!condition || !body) return giveUp("what this if does", sourceOf(tokens, scope), state, scope);
  const { ok, failed } = ending(state, truthOf(outputOf(condition, frameOf(state, scope))));
  return join(ok ? run(body, ok, scope) : {}, failed ? runIf(tokens.slice(3), failed, deeper(scope)) : {});
}

/** For statements whose flow is not followed: each block in them may run once, and those of `try` and `finally` do. */
function runLoosely(tokens: readonly Token[], start: ShellState, scope: ShellScope): Flow {
  if (/^(return|throw)$/.test(keywordOf(tokens[0]))) return run(tokens.slice(1), start, scope);
  let state: ShellState | undefined = start;
  for (const [index, token] of tokens.entries()) {
    const body = inside(token, "block") ?? inside(token, "group");
    if (!body) continue;
    const { ok, failed } = ending(state, /^(try|finally|do)$/.test(keywordOf(tokens[index - 1])) || undefined);
    state = merge(ok && either(run(body, ok, scope)), failed);
  }
  return ending(state, undefined);
}
