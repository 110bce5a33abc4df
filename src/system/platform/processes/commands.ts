// macOS and Windows, where the system's own programs have to be asked.

import { spawnSync } from "node:child_process";
import path from "node:path";
import { cached, lazy } from "../../collections.ts";
import type { ProcessEntry, ProcessTable, Socket } from "./entries.ts";
import { psRows } from "./ps.ts";

function linesFrom(program: string, ...args: string[]): string[] {
  const options = { encoding: "utf8", timeout: 5000, maxBuffer: 2 ** 26, windowsHide: true } as const;
  return (spawnSync(program, args, options).stdout ?? "").split(/\r?\n/).filter((line) => line.trim() !== "");
}

function fromLsof(): Socket[] {
  let pid = 0;
  return linesFrom("/usr/sbin/lsof", "-nPw", "-iTCP", "-Fpn").flatMap((line) => {
    if (line.startsWith("p")) pid = Number(line.slice(1));
    const [, port, remote] = /^n.*?:(\d+)(?:->.*:(\d+))?$/.exec(line) ?? [];
    return port ? { pid, port: Number(port), remotePort: remote ? Number(remote) : undefined } : [];
  });
}

const inSystem = (name: string): string => path.join(process.env.SystemRoot ?? "C:\\Windows", "System32", name);

function fromPowerShell(): ProcessEntry[] {
  const fields =
    "$_.ProcessId, $_.ParentProcessId, ([DateTimeOffset]$_.CreationDate).ToUnixTimeMilliseconds(), $_.Name, $_.CommandLine";
  const script = `Get-CimInstance Win32_Process | ForEach-Object { (${fields}) -join [char]9 }`;
  return linesFrom(inSystem("WindowsPowerShell\\v1.0\\powershell.exe"), "-NoProfile", "-Command", script).map(
    (line) => {
      const [pid, parent, startedAt, program = "", command] = line.split("\t");
      const name = program.replace(/\.exe$/i, "");
      return {
        pid: Number(pid),
        parent: Number(parent),
        name,
        command: command || name,
        isOwn: true,
        startedAt: Number(startedAt),
      };
    },
  );
}

function fromNetstat(): Socket[] {
  return linesFrom(inSystem("netstat.exe"), "-ano").flatMap((line) => {
    const [, port, remote, pid] = /^\s*TCP\s+\S+:(\d+)\s+\S+:(\d+)\s.*?(\d+)\s*$/.exec(line) ?? [];
    return port ? { pid: Number(pid), port: Number(port), remotePort: Number(remote) || undefined } : [];
  });
}

export function fromCommands(): ProcessTable {
  const unknown = (): undefined => undefined;
  if (process.platform === "win32")
    return { all: lazy(fromPowerShell), sockets: lazy(fromNetstat), folderOf: unknown, variableOf: unknown };
  const environments = new Map<number, string[]>();
  return {
    all: psRows,
    sockets: lazy(fromLsof),
    folderOf: (pid) =>
      linesFrom("/usr/sbin/lsof", "-a", "-d", "cwd", "-Fn", "-p", String(pid))
        .find((line) => line.startsWith("n"))
        ?.slice(1),
    variableOf: (pid, name) =>
      cached(environments, pid, () =>
        linesFrom("/bin/ps", "-Eww", "-o", "command=", "-p", String(pid)).join().split(" "),
      )
        .findLast((word) => word.startsWith(`${name}=`))
        ?.slice(name.length + 1),
  };
}
