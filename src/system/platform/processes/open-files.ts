// Each process with its working directory and open files. Only those that the system shows this user are seen.

import fs from "node:fs";
import { orUndefined } from "../../errors.ts";
import { namesIn, readTextIfAny } from "../../paths.ts";
import { SECOND } from "../../time.ts";
import { runProgram } from "../program.ts";

export interface RunningProcess {
  readonly pid: number;
  readonly name: string;
  /** Its folder and its open files. */
  readonly paths: readonly string[];
}

/** Undefined if the system would not say. Windows has no such list: there the removal itself finds out. */
export function runningProcesses(): RunningProcess[] | undefined {
  if (process.platform === "win32") return [];
  return process.platform === "linux" ? fromProc() : fromLsof();
}

function fromProc(): RunningProcess[] | undefined {
  const pids = namesIn("/proc").filter((name) => /^\d+$/.test(name));
  if (pids.length === 0) return undefined;
  return pids.map((pid) => {
    const links = ["cwd", "exe", ...namesIn(`/proc/${pid}/fd`).map((descriptor) => `fd/${descriptor}`)];
    const paths = links.flatMap((link) => orUndefined(() => fs.readlinkSync(`/proc/${pid}/${link}`)) ?? []);
    return { pid: Number(pid), name: readTextIfAny(`/proc/${pid}/comm`)?.trim() ?? "", paths };
  });
}

function fromLsof(): RunningProcess[] | undefined {
  const options = { encoding: "utf8", timeout: 30 * SECOND, maxBuffer: 2 ** 28 } as const;
  const { stdout, error } = runProgram("lsof", ["-nPw", "-Fpcn"], options);
  if (error || !stdout) return undefined;
  return stdout.split(/^(?=p\d+$)/m).map((record) => {
    const fields = (letter: string): string[] =>
      record.split("\n").flatMap((line) => (line.startsWith(letter) ? line.slice(1) : []));
    return { pid: Number(fields("p")[0]), name: fields("c")[0] ?? "", paths: fields("n") };
  });
}
