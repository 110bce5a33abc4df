// One PowerShell pipeline: its redirects, expressions, cmdlets and programs.

import { launch } from "../launch.ts";
import { LIMITS } from "../limits.ts";
import { commandOf, giveUp, print, type ShellScope, Sink, writingTo } from "../scope.ts";
import { either, ending, type Flow, forEachItem, type ShellState } from "../state.ts";
import { HOLE, joinRecords, recordsOf, reworded, sketchOf, type Word, wordOf } from "../words.ts";
import { CmdletArgs } from "./binding.ts";
import { cmdletNamed } from "./cmdlets.ts";
import { unsplatted } from "./splatting.ts";
import { inside, splitAt, type Token } from "./tokens.ts";
import { evaluate, type Frame, isExpression, outputOf, tokenValue, truthOf } from "./values.ts";

export const sourceOf = (tokens: readonly Token[], { source }: ShellScope): string =>
  source.slice(tokens[0]?.pos, tokens.at(-1)?.end ?? 0);

export function runPipeline(tokens: readonly Token[], { state, scope, run }: Frame): Flow {
  const stages = splitAt(tokens, "|");
  let flow: Flow = { ok: state };
  let { stdin } = scope;
  for (const stage of stages) {
    const entering = either(flow);
    if (!entering) break;
    const sink = stage === stages.at(-1) ? undefined : new Sink(entering);
    const inner = { ...(sink ? writingTo(sink, scope) : scope), stdin };
    flow = runRedirected(stage.tokens, { state: entering, scope: inner, run });
    stdin = sink && { rest: sink.text, source: sourceOf(stage.tokens, scope), indirect: true };
  }
  return flow;
}

const slashed = (word: Word): Word => reworded(word, (text) => text.replaceAll("\\", "/"));

function runRedirected(tokens: readonly Token[], frame: Frame): Flow {
  const { state, scope } = frame;
  const source = sourceOf(tokens, scope);
  const isRedirect = (token: Token | undefined): boolean =>
    token !== undefined && !token.parts && token.text.includes(">");
  const takesFile = (token: Token | undefined): boolean => isRedirect(token) && !token?.text.includes("&");
  let inner = scope;
  const closers = tokens.flatMap((token, index) => {
    const operator = tokens[index - 1];
    if (!operator || !takesFile(operator)) return [];
    const [target] = tokenValue(token, frame);
    const sink = /^[1*]?>/.test(operator.text) ? new Sink(state) : undefined;
    if (sink) inner = writingTo(sink, scope);
    if (!target || /^nul$/i.test(target.text)) return [];
    const command = commandOf({ name: wordOf(""), args: [], source, state, scope });
    const close = scope.line.host.open(command, slashed(target), operator.text.endsWith(">>"));
    return () => close(sink?.text ?? HOLE);
  });
  const words = tokens.filter((token, index) => !isRedirect(token) && !takesFile(tokens[index - 1]));
  const flow = runCommand(words, source, { ...frame, scope: inner });
  for (const close of closers) close();
  return flow;
}

function putOut(value: readonly Word[], frame: Frame): Flow {
  print(joinRecords(value.map(sketchOf)), frame);
  return ending(frame.state, true);
}

function runCommand(tokens: readonly Token[], source: string, frame: Frame): Flow {
  const { state, scope } = frame;
  if (source.startsWith(HOLE)) return giveUp("which command this is", source, state, scope);
  if (isExpression(tokens)) return putOut(evaluate(tokens, frame), frame);
  const [first, ...given] = tokens.slice(/^[&.]$/.test(tokens[0]?.text ?? "") ? 1 : 0);
  if (!first) return ending(state, true);
  const rest = unsplatted(given, frame);
  if (!rest) return giveUp("which arguments are splatted", source, state, scope);
  const block = inside(first, "block");
  if (block) return frame.run(block, state, scope);
  const [name = wordOf(HOLE)] = tokenValue(first, frame);
  const lowered = name.text.toLowerCase();
  if (/^(foreach-object|foreach|%|where-object|where|\?)$/.test(lowered)) return runPerItem(lowered, rest, frame);

  const cmdlet = cmdletNamed(lowered);
  if (!cmdlet) {
    // Windows programs take either slash, and their models take the forward one.
    const isPath = ({ text }: Word): boolean => /^[\p{L}\w.*~:… /\\-]+$/u.test(text);
    const args = rest
      .flatMap((token) => (token.text === "--%" ? [] : tokenValue(token, frame)))
      .map((word) => (isPath(word) ? slashed(word) : word));
    return launch({ name: /^\w+$/.test(lowered) ? wordOf(lowered) : name, args, source, state, scope });
  }
  const args = new CmdletArgs(rest, cmdlet.positional, frame, cmdlet.switches);
  const result = args.isOn("whatif") ? [] : cmdlet.run(args, source);
  if (!("length" in result)) return result;
  scope.line.host.mention(commandOf({ name, args: [], source, state, scope }));
  return putOut(result, frame);
}

/** In `Where-Object Name -eq x`, `Name` is short for `$_.Name`. */
const memberOfItem = (name: Token): Token => ({
  ...name,
  parts: [
    { type: "variable", name: "_" },
    { type: "bare", text: `.${name.text}` },
  ],
});

/** ForEach-Object and Where-Object. An item whose condition is unknown passes the filter. */
function runPerItem(name: string, args: readonly Token[], frame: Frame): Flow {
  const { state } = frame;
  const scope = { ...frame.scope, stdin: undefined };
  const items = recordsOf(frame.scope.stdin?.rest ?? "").map((line) => wordOf(line, { indirect: true }));
  const [member, ...rest] = args;
  const property = member ? [memberOfItem(member)] : [];
  const blocks = args.flatMap((token) => [inside(token, "block") ?? []]).filter((block) => block.length > 0);
  if (!/^(where|\?)/.test(name)) {
    let after: ShellState | undefined = state;
    for (const body of blocks.length > 0 ? blocks : [property])
      after &&= forEach("$_", items, body, { ...frame, state: after, scope });
    return ending(after, true);
  }
  const keeps = (item: Word): boolean => {
    state.set("$_", [item]);
    const answer = truthOf(outputOf(blocks[0] ?? [...property, ...rest], { ...frame, scope }));
    if (answer === undefined) scope.line.unsureFilter = sourceOf(args, scope);
    return answer !== false;
  };
  if (items.length > LIMITS.turns) scope.line.unsureFilter = sourceOf(args, scope);
  return putOut(items.length > LIMITS.turns ? items : items.filter(keeps), frame);
}

export const forEach = (
  key: string,
  items: readonly Word[],
  body: readonly Token[],
  frame: Frame,
): ShellState | undefined =>
  forEachItem(key, items, frame.state, (state) => either(frame.run(body, state, frame.scope)));
