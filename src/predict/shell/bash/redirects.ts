import path from "node:path";
import { isDevice } from "../../../system/paths.ts";
import { isFolder, pathOfWord } from "../host.ts";
import { commandOf, type Feed, type Invocation, type ShellScope, Sink } from "../scope.ts";
import { either, ending, type Flow } from "../state.ts";
import { HOLE, sketchOf, type Word } from "../words.ts";
import { textOf } from "../wrappers/wrapper.ts";
import { Expander } from "./expand.ts";
import type { Redirection } from "./syntax.ts";

const DEVICES = new Map(Object.entries({ "/dev/stdout": 1, "/dev/stderr": 2, "/dev/fd/1": 1, "/dev/fd/2": 2 }));

/** Runs `body` with its streams redirected. The files are written afterwards, when their content is known. */
export function redirected(
  redirects: readonly Redirection[],
  invocation: Invocation,
  body: (scope: ShellScope) => Flow,
): Flow {
  const { state, scope } = invocation;
  if (redirects.length === 0) return body(scope);
  const expander = new Expander(state, scope);
  const outputs = new Map(scope.outputs);
  const closers: (() => void)[] = [];
  // `exec` leaves its files open for the rest of the line.
  const lasting = invocation.name.text === "exec" && invocation.args.length === 0;
  let { stdin } = scope;
  let [mayFail, isRefused] = [false, false];

  const open = (target: Word, descriptors: number[], append: boolean): void => {
    if (isRefused) return;
    const device = DEVICES.get(target.text);
    const sink = device === undefined ? new Sink(state) : outputs.get(device);
    const isRead = target.text !== "/dev/null" && !lasting;
    for (const descriptor of descriptors) outputs.set(descriptor, isRead ? sink : undefined);
    if (device !== undefined) return;
    mayFail ||= !canWrite(target, invocation);
    const close = scope.line.host.open(commandOf(invocation), target, append);
    closers.push(() => close(sink && descriptors.includes(1) && !lasting ? sink.text : HOLE));
  };

  for (const redirect of redirects) {
    const { operator, descriptor } = redirect;
    const number = descriptor?.type === "FileDescriptor" ? descriptor.value : descriptor && -1;
    if (redirect.type !== "Redirect") {
      const feed = inlineFeed(redirect, expander);
      if (!number) stdin = feed;
      continue;
    }
    const [target, ...more] = redirect.target ? expander.fields(redirect.target) : [];
    if (!target || operator === "<&") continue;
    if (operator === "<") {
      mayFail ||= !canRead(target, invocation);
      if (!number) stdin = { rest: textOf(target, state, scope), source: target.text, indirect: true };
    } else if (operator === ">&" && /^(\d+-?|-)$/.test(target.text)) {
      outputs.set(number ?? 1, outputs.get(Number.parseInt(target.text, 10)));
    } else if (more.length > 0 && !state.isOn("zsh")) mayFail = true;
    else if (/^(>|&>|>&)$/.test(operator) && isProtected(target, invocation)) isRefused = true;
    else {
      const descriptors = operator.includes("&") ? [1, 2] : [number ?? (operator === "<>" ? 0 : 1)];
      for (const each of [target, ...more]) open(each, descriptors, operator.endsWith(">>") || operator === "<>");
    }
  }
  if (lasting) for (const [descriptor, sink] of outputs) scope.outputs.set(descriptor, sink);
  try {
    if (isRefused && scope.line.host.sure) return ending(state, false);
    const flow = body({ ...scope, stdin, outputs });
    return mayFail || isRefused ? ending(either(flow), undefined) : flow;
  } finally {
    for (const close of closers) close();
  }
}

/** Under noclobber the shell replaces no file, and does not start the command. */
function isProtected(target: Word, { state, scope }: Invocation): boolean {
  const { files } = scope.line.host;
  const fullPath = state.isOn("noclobber") ? pathOfWord(target, state.cwd, files) : undefined;
  return fullPath !== undefined && !isDevice(target.text) && files.kindOf(files.resolve(fullPath)) === "file";
}

function canWrite(target: Word, { state, scope }: Invocation): boolean {
  const { files } = scope.line.host;
  const fullPath = pathOfWord(target, state.cwd, files);
  if (fullPath === undefined) return false;
  if (isDevice(target.text) || scope.line.pipes.has(target.text)) return true;
  return !isFolder(fullPath, files) && isFolder(path.dirname(fullPath), files);
}

function canRead(target: Word, { state, scope: { line } }: Invocation): boolean {
  if (isDevice(target.text) || line.pipes.has(target.text)) return true;
  const fullPath = pathOfWord(target, state.cwd, line.host.files);
  return fullPath !== undefined && line.host.files.kindOf(fullPath) !== undefined;
}

function inlineFeed(redirect: Exclude<Redirection, { type: "Redirect" }>, expander: Expander): Feed {
  if (redirect.type === "HereString") {
    const word = redirect.target && expander.single(redirect.target);
    return { rest: `${word ? sketchOf(word) : ""}\n`, source: redirect.target?.text ?? "", indirect: word?.indirect };
  }
  const { body, delimiter, operator } = redirect;
  const unescaped = (): string => body.text.replace(/\\(?:\n|([$`\\]))/g, "$1");
  const text = delimiter?.quoted ? body.text : body.parts ? expander.partsText(body.parts) : unescaped();
  return { rest: operator === "<<-" ? text.replace(/^\t+/gm, "") : text, source: "a here-document" };
}
