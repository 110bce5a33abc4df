// A thread of the watcher that hears from plugin/resident.sh, and hands each call to a judge that is free. It never blocks,
// so neither a slow verdict nor the watcher's own work keeps another hook waiting.

import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { createInterface } from "node:readline";
import { Worker, workerData } from "node:worker_threads";
import { DEFAULTS } from "../config/config.ts";
import { type LinkEnd, newLink, serveLink } from "../system/platform/starter-link.ts";
import { TEMPORARY_SUFFIX } from "../system/state/files.ts";
import { MINUTE, SECOND } from "../system/time.ts";
import { IN_WATCHER_FOLDER } from "../system/watcher-folder.ts";
import { callFile, tell } from "./call.ts";
import { Starter } from "./starter.ts";

const MOST_JUDGES = 6;
/** One at work, and one ready for a call that comes meanwhile. */
const USUAL_JUDGES = 2;
const KEPT_IDLE = { usual: 15 * MINUTE, extra: MINUTE };
/** A judge that overruns its deadline by this much is stuck, and the spawned hook still has time to answer. */
const GRACE = 8 * SECOND;

interface Judge {
  readonly thread: Worker;
  /** The hook that it is answering. */
  pid?: number;
  timer?: NodeJS.Timeout;
}

const { recorderLink, ...forJudges } = workerData as { folder: string; recorderLink: LinkEnd };
const { folder } = forJudges;
/** The first that is free gets the call, so the earliest stay warm and the latest fall idle. */
const judges: Judge[] = [];
const starter = new Starter();
const serve = (link: LinkEnd): void => serveLink(link, (start) => starter.run(start));
serve(recorderLink);

function startJudge(): Judge {
  const { asker, server } = newLink();
  serve(server);
  const options = { workerData: { ...forJudges, link: asker }, transferList: [asker.port] };
  const judge: Judge = { thread: new Worker(path.join(__dirname, "judge.js"), options) };
  judge.thread.on("message", (news: number | "free") =>
    news === "free" ? rest(judge) : dismissAfter(judge, news + GRACE),
  );
  judge.thread.on("error", () => dismiss(judge));
  judges.push(judge);
  rest(judge);
  return judge;
}

function rest(judge: Judge): void {
  judge.pid = undefined;
  dismissAfter(judge, judges.indexOf(judge) < USUAL_JUDGES ? KEPT_IDLE.usual : KEPT_IDLE.extra);
}

function dismissAfter(judge: Judge, delay: number): void {
  clearTimeout(judge.timer);
  judge.timer = setTimeout(() => dismiss(judge), delay);
}

/** A hook that is told with no reply written starts the spawned one. */
function dismiss(judge: Judge): void {
  if (judges.includes(judge)) judges.splice(judges.indexOf(judge), 1);
  clearTimeout(judge.timer);
  void judge.thread.terminate();
  if (judge.pid) {
    tell(judge.pid, "done");
    // A judge that is stuck may be waiting for it.
    starter.stop();
  }
  starter.setWanted(judges.length > USUAL_JUDGES);
}

const freeJudge = (): Judge | undefined =>
  judges.find((judge) => !judge.pid) ?? (judges.length < MOST_JUDGES ? startJudge() : undefined);

function onPing(pid: number): void {
  if (judges.some((judge) => judge.pid === pid)) tell(pid, "working");
  // With no file, the hook has its answer by now, or has given up.
  else if (fs.existsSync(callFile(folder, pid))) assign(pid, freeJudge());
}

function assign(pid: number, judge: Judge | undefined): void {
  if (judge) {
    judge.pid = pid;
    judge.thread.postMessage(pid);
    dismissAfter(judge, DEFAULTS.deadline + GRACE);
    // For a call that comes meanwhile.
    freeJudge();
    starter.setWanted(judges.length > USUAL_JUDGES);
  } else tell(pid, "done");
}

// The pipe gets its name only once it is read.
const pipe = path.join(folder, IN_WATCHER_FOLDER.pings);
const fd = fs.openSync(pipe + TEMPORARY_SUFFIX, fs.constants.O_RDWR | fs.constants.O_NONBLOCK);
fs.renameSync(pipe + TEMPORARY_SUFFIX, pipe);
createInterface({ input: new net.Socket({ fd, readable: true, writable: false }) }).on("line", (line) => {
  if (/^[1-9]\d*$/.test(line)) onPing(Number(line));
});
