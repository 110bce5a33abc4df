// Linux.
import fs from "node:fs";
import os from "node:os";
import { cached, lazy } from "../../collections.ts";
import { orUndefined } from "../../errors.ts";
import { lstat, namesIn, readTextIfAny } from "../../paths.ts";
import type { ProcessEntry, ProcessTable, Socket } from "./entries.ts";

const TICK = 10;
const LISTENING = "0A";

const textOf = (file: string): string => orUndefined(() => readTextIfAny(file)) ?? "";
const linkAt = (file: string): string | undefined => orUndefined(() => fs.readlinkSync(file));

function entryOf(pid: number, bootedAt: number): ProcessEntry[] {
  const stat = textOf(`/proc/${pid}/stat`);
  const nameEnd = stat.lastIndexOf(") ");
  const [state, parent, group, ...rest] = stat.slice(nameEnd + 2).split(" ");
  if (nameEnd < 0 || state === "Z") return [];
  const name = stat.slice(stat.indexOf("(") + 1, nameEnd);
  const command =
    textOf(`/proc/${pid}/cmdline`)
      .replace(/\0+$/, "")
      .replace(/[\0\n]/g, " ") || name;
  const isOwn = [0, lstat(`/proc/${pid}`)?.uid].includes(process.getuid?.());
  const startedAt = bootedAt + Number(rest[16]) * TICK;
  return [{ pid, parent: Number(parent), group: Number(group), name, command, isOwn, startedAt }];
}

function socketsOf(pids: readonly number[]): Socket[] {
  const portIn = (address = ""): number => Number.parseInt(address.split(":")[1] ?? "", 16);
  const rows = ["tcp", "tcp6"].flatMap((name) => textOf(`/proc/net/${name}`).trim().split("\n").slice(1));
  const byLink = new Map(
    rows.map((row) => {
      const [, local, remote, state, , , , , , inode] = row.trim().split(/\s+/);
      return [
        `socket:[${inode}]`,
        { port: portIn(local), remotePort: state === LISTENING ? undefined : portIn(remote) },
      ];
    }),
  );
  return (byLink.size === 0 ? [] : pids).flatMap((pid) =>
    (orUndefined(() => namesIn(`/proc/${pid}/fd`)) ?? []).flatMap((descriptor) => {
      const socket = byLink.get(linkAt(`/proc/${pid}/fd/${descriptor}`) ?? "");
      return socket ? { pid, ...socket } : [];
    }),
  );
}

export function fromProc(): ProcessTable {
  const pids = lazy(() => namesIn("/proc").map(Number).filter(Number.isInteger));
  const environments = new Map<number, string[]>();
  return {
    all: lazy(() => {
      const bootedAt = Date.now() - os.uptime() * 1000;
      return pids().flatMap((pid) => entryOf(pid, bootedAt));
    }),
    sockets: lazy(() => socketsOf(pids())),
    folderOf: (pid) => linkAt(`/proc/${pid}/cwd`),
    variableOf: (pid, name) =>
      cached(environments, pid, () => textOf(`/proc/${pid}/environ`).split("\0"))
        .find((entry) => entry.startsWith(`${name}=`))
        ?.slice(name.length + 1),
  };
}
