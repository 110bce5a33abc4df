// npm, pnpm, yarn and bun, where they run a package's scripts or programs.
import { Pattern } from "../../system/glob.ts";
import { quoted } from "../../system/text.ts";
import type { Program, Run, RunResult } from "../programs/run.ts";
import { allTrue } from "../shell/answers.ts";
import { Args } from "../shell/options.ts";
import { reworded, sketchOf, type Word, wordOf, wordsOf } from "../shell/words.ts";
import { asShellText, lineAt, nearestFile, type Table, Tasks, tableOf } from "./tasks.ts";
import { type Package, packageAround, selected, workspaceAround } from "./workspaces.ts";

const SHARED = "registry= cache= loglevel= reporter= userconfig= script-shell= p,package=";
const OPTIONS: Readonly<Record<string, string>> = {
  npm: `${SHARED} C,prefix,cwd= w,workspace,filter= workspaces,recursive c,call=`,
  pnpm: `${SHARED} C,dir,prefix,cwd= F,filter= r,recursive w,workspace-root c,shell-mode workspace-concurrency= resume-from=`,
  yarn: `${SHARED} cwd= T,top-level,workspace-root`,
  bun: `${SHARED} cwd= F,filter= workspaces,recursive r,preload= env-file= elide-lines=`,
};
const FOREACH = "j,jobs= include,filter= exclude= from= since? R,recursive";

/** Any other word is a script or a program, for all but npm. */
const OWN_VERBS =
  `add approve-builds audit autoclean bin cache ci config constraints create dedupe deploy doctor env explain
  fetch global help i import info init install licenses link list ln login logout ls node npm outdated owner pack patch
  patch-commit plugin pm prune publish rb rebuild remove repl rm root self-update set setup store tag team un uninstall
  unlink unplug up update upgrade upgrade-interactive version versions view why`.split(/\s+/);

const LEADING = { stopAtOperand: true, wholeNames: true };

const scriptsOf = ({ fields }: Package): Table => tableOf(fields?.scripts);

/** What a package manager is asked to run, and where. */
interface Request {
  readonly options: Args;
  /** From the verb on, without the manager's own options. */
  readonly words: readonly Word[];
}

function requestOf({ command: { program, args } }: Run): Request {
  const table = OPTIONS[program] ?? "";
  const read = (words: readonly Word[]): Args => new Args(words, table, LEADING);
  if (program === "npm") {
    const words = args.map((word) => (word.text === "-ws" ? wordOf("--workspaces") : word));
    const options = new Args(words, table, { wholeNames: true });
    return { options, words: options.operands };
  }
  const options = read(args);
  let words = options.operands;
  const skip = (count: number, inner = read(words.slice(count))): void => {
    options.given.push(...inner.given);
    words = inner.operands;
  };
  if (program === "yarn" && words[0]?.text === "workspace") {
    options.given.push({ name: "filter", value: words[1] });
    skip(2);
  } else if (program === "yarn" && words[0]?.text === "workspaces" && /^(run|foreach)$/.test(words[1]?.text ?? "")) {
    options.assume("recursive");
    skip(
      words[1]?.text === "run" ? 1 : 2,
      words[1]?.text === "run" ? undefined : new Args(words.slice(2), FOREACH, LEADING),
    );
  }
  const [verb] = words;
  if (!verb || !/^(run|run-script|exec|dlx|x)$/.test(verb.text)) return { options, words };
  skip(1);
  return { options, words: [verb, ...words] };
}

/** The packages that the options choose. Undefined if that cannot be worked out. */
function chosenPackages(run: Run, options: Args, cwd: string): readonly Package[] | undefined {
  const workspace = workspaceAround(run, cwd);
  if (!workspace?.members || options.has("since", "from")) return undefined;
  const { root, members } = workspace;
  const excluded = options.values("exclude").map((word) => `!${sketchOf(word)}`);
  const selectors = [...options.values("filter").map(sketchOf), ...excluded];
  const withRoot = options.has("workspace-root", "include-workspace-root") ? [root] : [];
  if (!options.has("filter", "recursive")) return withRoot;
  const chosen = selected(members, selectors, cwd);
  return chosen?.length ? [...withRoot, ...chosen] : undefined;
}

const isForWorkspace = (options: Args): boolean => options.has("filter", "recursive", "workspace-root");

export const packageScripts: Program = (run) => {
  const { program } = run.command;
  const { options, words } = requestOf(run);
  const [verb, ...rest] = words;
  if (!verb?.known) return run.opaque();
  if (/^(exec|dlx|x)$/.test(verb.text)) return runProgram(run, options, rest);
  const isRun = /^(run|run-script|rum|urn)$/.test(verb.text);
  const isOwn = OWN_VERBS.includes(verb.text) || (program === "bun" && /^(test|build)$/.test(verb.text));
  const isShortcut = program === "npm" ? /^(t|tst|test|start|stop|restart)$/.test(verb.text) : !isOwn;
  if (!isRun && !isShortcut) return run.opaque();
  const [name, ...args] = isRun ? rest : [wordOf(verb.text.replace(/^ts?t?$/, "test")), ...rest];
  if (!name) return {};
  const cwd = run.pathOf(options.value("cwd") ?? wordOf("."));
  if (cwd === undefined || !name.known) return run.opaque();

  const own = packageAround(run, cwd);
  const packages = isForWorkspace(options) ? chosenPackages(run, options, cwd) : own ? [own] : [];
  if (!packages?.every(({ fields }) => fields)) return run.opaque();
  const having = packages.filter((each) => typeof scriptsOf(each)[name.text] === "string");
  if (having.length === 0) {
    if (options.has("if-present") && packages.length > 0) return { succeeds: true };
    const runsPrograms = program !== "npm" && (!isRun || program !== "pnpm") && !/^(test|start)$|[/.:]/.test(name.text);
    return runsPrograms ? runProgram(run, options, [name, ...args]) : run.opaque();
  }
  // Yarn has no pre and post steps from version 2 on.
  const isBerry = program === "yarn" && nearestFile(run, cwd, [".yarnrc.yml"]) !== undefined;
  const tasks = new Tasks(run);
  const given = program !== "npm" && program !== "pnpm" && args[0]?.text === "--" ? args.slice(1) : args;
  for (const each of having) {
    const names =
      isBerry || options.has("ignore-scripts") ? [name.text] : [`pre${name.text}`, name.text, `post${name.text}`];
    for (const step of names)
      runScript(tasks, each, step, step === name.text ? given : [], options.has("parallel", "no-bail"));
  }
  return tasks.result;
};

function runScript(tasks: Tasks, owner: Package, name: string, args: readonly Word[], mayFail: boolean): void {
  const { file, folder, text: manifest } = owner;
  const text = scriptsOf(owner)[name];
  if (typeof text !== "string") return;
  const lineOf = (): number => {
    const start = manifest.search(/"scripts"\s*:/);
    const keys = [...manifest.slice(start).matchAll(/("(?:[^"\\]|\\.)*")(\s*:)?/g)];
    return lineAt(
      manifest,
      start + (keys.find(([, key, colon]) => colon && JSON.parse(key ?? "") === name)?.index ?? 0),
    );
  };
  const script = { file, task: `script ${quoted(name)}`, text: `${text} ${asShellText(args)}`, lineOf };
  tasks.command(script, { cwd: folder, mayFail });
}

/** Runs a package's program by its name. */
function runProgram(run: Run, options: Args, words: readonly Word[]): RunResult {
  const cwd = run.pathOf(options.value("cwd") ?? wordOf("."));
  const [name, ...rest] = words;
  const line = options.has("shell-mode") ? wordOf(words.map(sketchOf).join(" ")) : options.value("call");
  const program = name && reworded(name, (text) => text.replace(/(?<=.)@.*$/, "").replace(/^(del|trash)-cli$/, "$1"));
  const argv = line ? [...wordsOf("sh", "-c"), line] : program && [program, ...rest];
  const packages = isForWorkspace(options) && cwd !== undefined ? chosenPackages(run, options, cwd) : undefined;
  if (!argv || (isForWorkspace(options) && !packages)) return run.opaque();
  // For npm, `--prefix` says only where the program is looked for.
  if (!packages)
    return run.launch(argv, { cwd: /^np[mx]$/.test(run.command.program) ? undefined : options.value("cwd") });
  return { succeeds: allTrue(packages.map(({ folder }) => run.launch(argv, { cwd: wordOf(folder) }).succeeds)) };
}

export const npx: Program = (run) => {
  const options = new Args(run.command.args, OPTIONS.npm, LEADING);
  return runProgram(run, options, options.operands);
};

/** `npm-run-all`, `run-s` and `run-p` take names of scripts, in which `*` stands for one part between colons. */
export const runAll: Program = (run) => {
  const { program, cwd } = run.command;
  const options = run.options("p,parallel c,continue-on-error max-parallel= npm-path=", { wholeNames: true });
  const own = cwd === undefined ? undefined : packageAround(run, cwd);
  if (!own?.fields || options.separator !== undefined) return run.opaque();
  const mustSucceed = program !== "run-p" && !options.has("parallel", "continue-on-error");
  const outcomes = options.operands.flatMap((word) => {
    const [pattern = "", ...args] = sketchOf(word).trim().split(/\s+/);
    const wanted = new Pattern(pattern.replaceAll(":", "/"), { dialect: "git", byFolder: true });
    const names = Object.keys(scriptsOf(own)).filter((name) => wanted.matches(name.replaceAll(":", "/")));
    if (names.length === 0) return [run.opaque()];
    return names.map((name) => run.launch(wordsOf("npm", "run", name, ...args), { mustSucceed }));
  });
  return { succeeds: allTrue(outcomes.map(({ succeeds }) => succeeds)) };
};

const CONCURRENTLY = `n,names= c,prefix-colors= p,prefix= l,prefix-length= m,max-processes= s,success= t,timestamp-format=
  name-separator= hide= restart-tries= restart-after= kill-signal= default-input-target= teardown=`;

/** Each operand is a line for the shell, or a script as in `npm:watch-*`. */
export const concurrently: Program = (run) => {
  const { cwd } = run.command;
  for (const word of run.options(CONCURRENTLY, { wholeNames: true }).operands) {
    const [, manager, pattern = "", rest] = /^(npm|pnpm|yarn|bun):(\S+)(.*)/s.exec(sketchOf(word)) ?? [];
    const own = manager && cwd !== undefined ? packageAround(run, cwd) : undefined;
    const names = Object.keys(own ? scriptsOf(own) : {}).filter((name) => new Pattern(pattern).matches(name));
    const lines = manager
      ? names.map((name) => `${manager} run ${asShellText(wordsOf(name))}${rest}`)
      : [sketchOf(word)];
    if (lines.length === 0) run.opaque();
    for (const line of lines) run.launch(wordsOf("sh", "-c", line));
  }
  return {};
};
