import { Args } from "../options.ts";
import type { Invocation } from "../scope.ts";
import { ending, type Flow } from "../state.ts";
import { byName } from "../table.ts";
import { sketchOf, tail, type Word, wordsOf } from "../words.ts";
import { parallel, splitItems, xargs } from "./batches.ts";
import { ditto, robocopy } from "./copiers.ts";
import { cmd, posixShell, powerShell } from "./shells.ts";
import { inFolder, inNewShell, joined, type Starter, startWith, type Wrapper } from "./wrapper.ts";

const leading = (args: readonly Word[], spec: string): Args => new Args(args, spec, { stopAtOperand: true });

/** Runs what follows its options and `skipped` operands of its own. */
const plain =
  (spec = "", skipped = 0): Wrapper =>
  (invocation, start) =>
    startWith(leading(invocation.args, spec).operands.slice(skipped), invocation, start);

function withAssignments(words: readonly Word[], invocation: Invocation, start: Starter): Flow {
  const rest = [...words];
  for (let word = rest[0]; word; word = rest[0]) {
    const name = /^([^=\s/]+)=/.exec(sketchOf(word))?.[1];
    if (name === undefined) break;
    invocation.state.set(name, [tail(word, name.length + 1)], true);
    rest.shift();
  }
  return rest.length > 0 ? startWith(rest, invocation, start) : startWith(wordsOf("printenv"), invocation, start);
}

const env: Wrapper = (invocation, start) => {
  const { args, state, scope } = invocation;
  const options = leading(args, "i,ignore-environment u,unset= C,chdir= S,split-string= P= a,argv0=");
  const dash = options.operands[0]?.text === "-";
  const cleared = dash || options.has("ignore-environment") ? [...state.exports().keys()] : [];
  for (const name of [...cleared, ...options.values("unset").map(sketchOf)]) state.set(name, [], true);
  inFolder(options.value("chdir"), state, scope);
  const split = wordsOf(...splitItems(options.text("split-string") ?? ""));
  return withAssignments([...split, ...options.operands.slice(Number(dash))], invocation, start);
};

const sudo: Wrapper = (invocation, start) => {
  const spec = "u,user= g,group= h,host= p,prompt= C= D,chdir= R= r= t= T= U= e,edit l,list s,shell i,login";
  const options = leading(invocation.args, spec);
  if (options.has("edit")) return undefined;
  if (options.has("list")) return ending(invocation.state, undefined);
  inFolder(options.value("chdir"), invocation.state, invocation.scope);
  const shell = options.has("shell", "login") && options.operands.length === 0;
  return withAssignments(shell ? wordsOf("sh") : options.operands, invocation, start);
};

const flock: Wrapper = (invocation, start) => {
  const [, ...rest] = leading(invocation.args, "w,wait,timeout= E,conflict-exit-code=").operands;
  const viaShell = ["-c", "--command"].includes(rest[0]?.text ?? "");
  return viaShell ? inNewShell(joined(rest.slice(1)), invocation) : startWith(rest, invocation, start);
};

const watch: Wrapper = (invocation, start) => {
  const options = leading(invocation.args, "n,interval= d,differences? q,equexit= x,exec");
  if (options.has("exec")) return startWith(options.operands, invocation, start);
  return inNewShell(joined(options.operands), invocation);
};

/** For programs that take a line after `-c`. */
const withCommandOption: Wrapper = (invocation) => {
  const line = new Args(invocation.args, "c,command= s,shell= g,group=").text("command");
  return line === undefined ? undefined : inNewShell(line, invocation);
};

/** Their long options have one dash. With nothing to run, or with `-f`, they only print. */
const appleWrapper =
  (takesValue: RegExp): Wrapper =>
  (invocation, start) => {
    const rest = [...invocation.args];
    while (rest[0]?.text.startsWith("-")) {
      if (/^(-f|--?find)$/.test(rest[0].text)) rest.length = 0;
      rest.splice(0, takesValue.test(rest[0]?.text ?? "") ? 2 : 1);
    }
    return startWith(rest.length > 0 ? rest : wordsOf("uname"), invocation, start);
  };

const rtk: Wrapper = (invocation, start) => {
  const [verb, ...rest] = leading(invocation.args, "").operands;
  if (!verb) return undefined;
  if (verb.text === "read") return startWith([...wordsOf("cat"), ...rest], invocation, start);
  return startWith(["proxy", "err", "test", "summary"].includes(verb.text) ? rest : [verb, ...rest], invocation, start);
};

export const WRAPPERS = byName<Wrapper>({
  "nohup setsid busybox toybox chronic unbuffer noglob nocorrect winpty command": plain(),
  "env genv cross-env": env,
  "sudo doas": sudo,
  "time gtime": plain("f,format= o,output="),
  "timeout gtimeout": plain("s,signal= k,kill-after=", 1),
  nice: plain("n,adjustment="),
  ionice: plain("c,class= n,classdata="),
  "taskset chrt repeat": plain("", 1),
  arch: appleWrapper(/^-(arch|d|e)$/),
  xcrun: appleWrapper(/^--?(sdk|toolchain)$/),
  robocopy,
  ditto,
  caffeinate: plain("t= w="),
  stdbuf: plain("i,input= o,output= e,error="),
  flock,
  watch,
  "su script": withCommandOption,
  rtk,
  "xargs gxargs": xargs,
  parallel,
  "sh bash zsh dash ash ksh mksh": posixShell,
  "pwsh powershell": powerShell,
  cmd,
});
