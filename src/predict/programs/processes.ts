// Programs that end processes, and those that find them for another to end. They are asked of the real system.
import { unique } from "../../system/collections.ts";
import type { ProcessEntry } from "../../system/platform/processes/entries.ts";
import { Args } from "../shell/options.ts";
import { matching, regexOf, regexSource } from "../shell/regex.ts";
import { HOLE, joinRecords, type Word } from "../shell/words.ts";
import type { Program, Programs, Run, RunResult } from "./run.ts";

const SIGNAL = /^-(\d+|(?:SIG)?[A-Z]{3,}\d?)$/;

/** Takes `-9` or `-TERM` off the front. */
function signalled({ command: { args } }: Run): { signal?: string; rest: Word[] } {
  const index = args.findIndex(({ text }) => SIGNAL.test(text));
  const isSignal =
    index >= 0 && args.slice(0, index).every(({ text }) => /^-[a-zA-Z]+$/.test(text) && !/^-[sn]$/.test(text));
  return isSignal ? { signal: args[index]?.text.slice(1), rest: args.toSpliced(index, 1) } : { rest: [...args] };
}

function ends(run: Run, pids: readonly number[], signal: string | undefined): RunResult {
  if (!/^(0|(SIG)?(CONT|WINCH))$/.test(signal ?? "")) run.disk.note({ kind: "kill", pids: unique(pids), signal });
  return {};
}

const where = ({ disk }: Run, fits: (entry: ProcessEntry) => boolean): number[] =>
  disk
    .processes()
    .all()
    .flatMap((entry) => (fits(entry) ? entry.pid : []));

const listing = (pids: readonly number[] | undefined): string => (pids ? joinRecords(unique(pids).map(String)) : HOLE);

const kill: Program = (run) => {
  const { signal, rest } = signalled(run);
  if (/^-(l|L|-list|-table)$/.test(rest[0]?.text ?? "")) return {};
  const isNamed = /^-(s|n|-signal)$/.test(rest[0]?.text ?? "");
  const pids = rest.slice(isNamed ? 2 : 0).flatMap(({ text, known }) => {
    const pid = known && /^-?\d+$/.test(text) ? Number(text) : 0;
    return pid < 0 ? where(run, ({ group }) => pid === -1 || group === -pid) : pid || [];
  });
  return ends(run, pids, isNamed ? rest[1]?.text : signal);
};

const MATCHING = `f,full x,exact i,ignore-case v,inverse n,newest o,oldest P,parent= g,pgroup= u,euid= U,uid= signal=
  G,group= s,session= t,terminal= F,pidfile= d,delimiter= e,echo c,count l,list-name a,list-full`;

/** Undefined where the pattern or an option cannot be worked out. Asking for one user narrows nothing that could be hit. */
function matches(run: Run, options: Args): number[] | undefined {
  const [pattern] = options.operands;
  const numbers = (name: string): number[] | undefined => options.text(name)?.split(",").map(Number);
  if (pattern?.known === false || options.has("session", "terminal", "pidfile")) return undefined;
  if (!pattern && !options.has("parent", "pgroup", "euid", "uid")) return [];
  const all = run.disk.processes().all();
  const source = regexSource(pattern?.text ?? "", "extended");
  const found = matching(() => {
    const regex = regexOf(options.has("exact") ? `^(?:${source})$` : source, options.has("ignore-case") ? "i" : "");
    const fits = ({ name, command, parent, group = 0 }: ProcessEntry): boolean =>
      regex.test(options.has("full") ? command : name) &&
      numbers("parent")?.includes(parent) !== false &&
      numbers("pgroup")?.includes(group) !== false;
    const byAge = all
      .filter((entry) => fits(entry) !== options.has("inverse"))
      .sort((a, b) => a.startedAt - b.startedAt);
    const picked = options.has("newest") ? byAge.slice(-1) : options.has("oldest") ? byAge.slice(0, 1) : byAge;
    return picked.map(({ pid }) => pid).join();
  });
  return found === HOLE ? undefined : found.split(",").filter(Boolean).map(Number);
}

const pkill: Program = (run) => {
  const { signal, rest } = signalled(run);
  const options = new Args(rest, MATCHING);
  return ends(run, matches(run, options) ?? [], options.text("signal") ?? signal);
};

const pgrep: Program = (run) => {
  const options = run.options(MATCHING);
  return options.has("count", "list-name", "list-full", "delimiter")
    ? {}
    : { output: () => listing(matches(run, options)) };
};

/** Linux keeps 15 characters of a name. */
function named(run: Run, words: readonly Word[], isLoose = false): number[] {
  const fold = (text: string): string => (isLoose ? text.toLowerCase().replace(/\.exe$/, "") : text);
  const names = words.flatMap(({ text }) => [fold(text), fold(text).slice(0, 15)]);
  const isStart = (name: string): boolean =>
    isLoose && names.some((each) => each.endsWith("*") && name.startsWith(each.slice(0, -1)));
  return where(run, ({ name }) => names.includes(fold(name)) || isStart(fold(name)));
}

const killall: Program = (run) => {
  const { signal, rest } = signalled(run);
  const options = new Args(rest, "s,signal= u,user= o,older-than= y,younger-than= r,m,regexp I,ignore-case l,list");
  if (options.has("list")) return {};
  const pids = options.has("regexp")
    ? options.operands.flatMap((word) => matches(run, new Args([word])) ?? [])
    : named(run, options.operands, options.has("ignore-case"));
  return ends(run, pids, options.text("signal") ?? signal);
};

/** `ranges` is a list such as "3000,4000-4010". */
function onPorts(run: Run, ranges: readonly string[], { withClients = false, onlyListening = false } = {}): number[] {
  const spans = ranges.flatMap((list) => list.split(",")).map((range) => range.split("-").map(Number));
  const isIn = (port = -1): boolean => spans.some(([from = 0, to = from]) => from <= port && port <= to);
  return run.disk
    .processes()
    .sockets()
    .filter(({ port, remotePort }) =>
      onlyListening ? !remotePort && isIn(port) : isIn(port) || (withClients && isIn(remotePort)),
    )
    .map(({ pid }) => pid);
}

/** `lsof -i :3000` also lists whoever is connected to that port. */
const lsof: Program = (run) => {
  const line = run.command.args.map(({ text }) => text).join(" ");
  const ports = [...line.matchAll(/-\w*i ?(?:[46]?tcp)?(?:@[^:\s]+)?:([\d,-]+)/gi)].map(([, list = ""]) => list);
  const isTerse = /(^| )-[nPaw]*t/.test(line);
  const pids = (): number[] => onPorts(run, ports, { withClients: true, onlyListening: /tcp:listen/i.test(line) });
  const table = (): string =>
    joinRecords(["COMMAND PID NAME", ...unique(pids()).map((pid) => `program ${pid} (LISTEN)`)]);
  return ports.length === 0 ? {} : { output: () => (isTerse ? listing(pids()) : table()) };
};

const fuser: Program = (run) => {
  const { signal = "KILL", rest } = signalled(run);
  const options = new Args(rest, "k,kill n,namespace=");
  const ports = options.operands.flatMap(({ text }) => /^([\d,-]+)(\/tcp)?$/.exec(text)?.[1] ?? []);
  if (options.has("kill")) return ends(run, onPorts(run, ports), signal);
  return { output: () => (ports.length === options.operands.length ? listing(onPorts(run, ports)) : HOLE) };
};

const killPort: Program = (run) => {
  const ports = run.command.args.flatMap(({ text }) => /^(?:--port=|:)?([\d,-]*\d)$/.exec(text)?.[1] ?? []);
  return ends(run, onPorts(run, ports, { onlyListening: true }), "KILL");
};

/** The common listings, in which the second column or the first is the id. */
const ps: Program = (run) => {
  const words = run.command.args.map(({ text }) => text).join(" ");
  const idAt =
    /^(-?aux?w*|-?auxww|-ef)$/.test(words) && /u|f/.test(words) ? 1 : /^(-?ax|-e|-A)$/.test(words) ? 0 : undefined;
  const rowOf = ({ pid, command }: ProcessEntry): string =>
    `${idAt === 1 ? "user " : ""}${pid} ${command.slice(0, 500)}`;
  return idAt === undefined ? {} : { output: () => joinRecords(run.disk.processes().all().map(rowOf)) };
};

const taskkill: Program = (run) => {
  const { args } = run.command;
  const after = (flag: string): Word[] =>
    args.filter((_, index) => args[index - 1]?.text.replace(/^[/-]+/, "").toLowerCase() === flag);
  return ends(run, [...after("pid").map(({ text }) => Number(text) || 0), ...named(run, after("im"), true)], "KILL");
};

export const PROCESS_PROGRAMS: Programs = {
  kill,
  pkill,
  pgrep,
  killall,
  lsof,
  fuser,
  ps,
  taskkill,
  "kill-port": killPort,
  pidof: (run) => ({ output: () => listing(named(run, run.options().operands)) }),
};
