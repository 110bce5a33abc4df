// A thread that answers hooks one after another, each with the caller's environment, folder and parent process.
import { parentPort, workerData } from "node:worker_threads";
import { adapterFor, answerHook } from "../clients/hook.ts";
import { entryFor, eventNameIn, parsePayload } from "../clients/payload.ts";
import { orUndefined } from "../system/errors.ts";
import { canonical } from "../system/paths.ts";
import { type LinkEnd, runThrough, type Start } from "../system/platform/starter-link.ts";
import { type HookCall, TakenCall, tell } from "./call.ts";
import { environmentFrom } from "./environment.ts";

/** Set by the build. */
declare const BUILD_ID: string;

const { folder, build, self, link } = workerData as {
  folder: string;
  build: string;
  self: string[];
  link: LinkEnd;
};

type Step = (isPrinted: boolean) => void;

const putOff: Step[] = [];
const afterReply = (step: Step): void => void putOff.push(step);
const onLongDeadline = (milliseconds: number): void => parentPort?.postMessage(milliseconds);

function answer({ client, eventName, parentPid, cwd, exported, payload }: HookCall): string | undefined {
  // The package may have been replaced since the watcher started.
  if (build !== BUILD_ID) return undefined;
  // The end of a turn may run the stop gate, which must be the client's to interrupt.
  const name = eventNameIn(parsePayload(payload)) ?? eventName;
  if (entryFor(adapterFor(client).events, name) === "turn-end") return undefined;
  const runtime = {
    cwd: canonical(cwd),
    env: environmentFrom(exported),
    now: Date.now,
    self,
    parentPid,
    afterReply,
    onLongDeadline,
    runElsewhere: (start: Start) => runThrough(link, start),
  };
  return answerHook(client, payload, runtime, eventName);
}

parentPort?.on("message", (pid: number) => {
  // Whatever fails here fails again in the spawned hook, which says why.
  const call = orUndefined(() => new TakenCall(folder, pid));
  orUndefined(() => call?.answerWith(answer));
  const steps = putOff.splice(0);
  // The session's next hook should find this judge free, but no call is to wait behind a receipt.
  if (steps.length === 0) parentPort?.postMessage("free");
  tell(pid, "done");
  if (steps.length > 0) {
    const isPrinted = call?.isReplyPrinted() === true;
    for (const step of steps) orUndefined(() => step(isPrinted));
    parentPort?.postMessage("free");
  }
  call?.close();
});
