// How a thread of the watcher has a program run by the starter, and waits for it. src/resident/starter.ts is the other end.

import { MessageChannel, type MessagePort, receiveMessageOnPort } from "node:worker_threads";

/** A program to run. */
export interface Start {
  readonly file: string;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  readonly input?: string | Uint8Array;
  readonly timeout?: number;
  readonly maxBuffer: number;
}

export interface Finished {
  readonly status: number | null;
  readonly signal: NodeJS.Signals | null;
  readonly stdout: Buffer;
  readonly stderr: Buffer;
  readonly timedOut: boolean;
  readonly error?: Error;
}

export interface LinkEnd {
  readonly port: MessagePort;
  /** Both ends share its one element. */
  readonly state: Int32Array;
}

const [UNSERVED, IDLE, ASKING] = [0, 1, 2];

export function newLink(): { asker: LinkEnd; server: LinkEnd } {
  const { port1, port2 } = new MessageChannel();
  const state = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  return { asker: { port: port1, state }, server: { port: port2, state } };
}

/** Undefined if the program was not run. */
export function runThrough({ port, state }: LinkEnd, start: Start): Finished | undefined {
  if (Atomics.compareExchange(state, 0, IDLE, ASKING) === UNSERVED) return undefined;
  port.postMessage(start);
  // The wake-up for the last answer may come only now.
  while (Atomics.load(state, 0) === ASKING) Atomics.wait(state, 0, ASKING);
  const finished = receiveMessageOnPort(port)?.message as Finished | undefined;
  return finished && { ...finished, stdout: asBuffer(finished.stdout), stderr: asBuffer(finished.stderr) };
}

/** Between threads a Buffer becomes a plain array of bytes. */
const asBuffer = ({ buffer, byteOffset, length }: Uint8Array): Buffer => Buffer.from(buffer, byteOffset, length);

export function serveLink({ port, state }: LinkEnd, run: (start: Start) => Promise<Finished | undefined>): void {
  port.on("message", async (start: Start) => {
    port.postMessage(await run(start));
    Atomics.store(state, 0, IDLE);
    Atomics.notify(state, 0);
  });
  Atomics.store(state, 0, IDLE);
}
