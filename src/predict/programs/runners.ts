// Package managers and other programs that mostly start something else.
import { just } from "../scripts/just/just.ts";
import { make } from "../scripts/make/make.ts";
import { mise } from "../scripts/mise.ts";
import { concurrently, npx, packageScripts, runAll } from "../scripts/packages.ts";
import { task } from "../scripts/taskfile.ts";
import { Args } from "../shell/options.ts";
import { reworded, wordOf, wordsOf } from "../shell/words.ts";
import { gh } from "./drivers/gh.ts";
import { graphite } from "./drivers/graphite.ts";
import { jj } from "./drivers/jj.ts";
import { inlineNode, python } from "./inline.ts";
import { cotenant } from "./own-command.ts";
import { type Program, type Programs, somethingIn } from "./run.ts";

const LEADING = { stopAtOperand: true };
const packageManager: Program = (run) => {
  const { program, args } = run.command;
  return program === "bun" && /^(-e|--eval|-p|--print)$/.test(args[0]?.text ?? "")
    ? inlineNode(run)
    : packageScripts(run);
};

const node: Program = (run) => {
  const options = run.options("e,eval= p,print= r,require= import= run=", LEADING);
  const name = options.value("run");
  if (name) return run.launch([...wordsOf("npm", "run", "--ignore-scripts"), name, wordOf("--"), ...options.operands]);
  const [script, ...args] = options.operands;
  if (run.command.args.length === 1 && options.has("v")) return {};
  const own = /(^|[\\/])(cotenant[\\/]dist[\\/]cli\.js|\.?bin[\\/]cotenant)$/.test(script?.text ?? "");
  if (own && !options.has("eval", "print")) return run.launch([...wordsOf("cotenant"), ...args]);
  return inlineNode(run);
};

/** Sets up an environment, which may write, and runs a command in it. */
const environment: Program = (run) => {
  const { cwd } = run.command;
  const [verb, ...rest] = run.command.args;
  const divider = rest.findIndex(({ text }) => text === "--");
  const argv = divider >= 0 && (verb?.text !== "run" || rest[0]?.text.startsWith("-")) ? rest.slice(divider + 1) : rest;
  if (!/^(run|exec|x)$/.test(verb?.text ?? "") || argv[0]?.text.startsWith("-")) return run.opaque();
  run.bounded({ writes: cwd ? [{ path: cwd, globs: ["*.lock", ".venv", "*.egg-info"] }] : [], fixes: [] });
  return run.launch(argv);
};

/** fd has ignore rules of its own, so the files that it finds stay unknown. */
const fd: Program = (run) => {
  const { args } = run.command;
  const at = args.findIndex(({ text }) => /^(-[a-zA-Z]*[xX]|--exec(-batch)?)$/.test(text));
  if (at < 0) return {};
  const [, folder, other] = new Args(args.slice(0, at), "e,extension= t,type= d,max-depth= E,exclude=").operands;
  const found = somethingIn(folder && !other ? folder : wordOf("."), "the list of files that fd finds");
  const end = args.findIndex(({ text }) => text === ";");
  const template = args.slice(at + 1, end < 0 ? undefined : end);
  const argv = template.map((word) =>
    /\{[./]*\}/.test(word.text) ? reworded(found, (name) => word.text.replace(/\{[./]*\}/g, () => name)) : word,
  );
  return run.launch(argv.some((word, index) => word !== template[index]) ? argv : [...argv, found]);
};

// Drivers of git and readers of task files are wrapped, so that each is loaded only when it is called.
export const RUNNERS: Programs = {
  cotenant,
  node,
  python,
  gh: (run) => gh(run),
  jj: (run) => jj(run),
  gt: (run) => graphite(run),
  "git-filter-repo": (run) => run.launch([...wordsOf("git", "filter-repo"), ...run.command.args]),
  fd,
  fdfind: fd,
  "npx pnpx bunx": (run) => npx(run),
  "npm-run-all run-s run-p": (run) => runAll(run),
  "concurrently conc": (run) => concurrently(run),
  "make gmake": (run) => make(run),
  just: (run) => just(run),
  mise: (run) => mise(run),
  "task go-task": (run) => task(run),
  "npm pnpm yarn bun": packageManager,
  "uv poetry pipenv pdm bundle": environment,
  shx: (run) => run.launch(run.command.args),
};
