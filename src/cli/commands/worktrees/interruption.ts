import { Interrupted } from "../../../features/worktrees/command.ts";
import { reportFailure } from "../../failure.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** A signal does not end the process while `work` runs, so that `work` can clear up first. */
export async function interruptibly<T>(work: (interruption: AbortSignal) => Promise<T>): Promise<T | undefined> {
  const controller = new AbortController();
  const abort = (signal: NodeJS.Signals): void => {
    // A second signal is passed on to the running command too.
    if (controller.signal.aborted) controller.signal.dispatchEvent(new Event("abort"));
    else controller.abort(signal);
  };
  for (const signal of SIGNALS) process.on(signal, abort);
  try {
    return await work(controller.signal);
  } catch (error) {
    if (!(error instanceof Interrupted)) throw error;
    reportFailure(error);
    process.exitCode = error.status;
    return undefined;
  } finally {
    for (const signal of SIGNALS) process.off(signal, abort);
  }
}
