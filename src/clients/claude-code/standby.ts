// The server's end of plugin/standby.sh. Claude Code lets a call through when a server does not answer, so a command
// hook runs beside each resident one. The command sends a line down one named pipe and waits for a line on another.
// The server does one thing at a time, so it sends that line only after it has answered the hook. If the server dies,
// the pipe ends and the command starts the spawned hook.

import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { lstat, namesIn, userFolder } from "../../system/paths.ts";
import { pidExists } from "../../system/platform/process.ts";
import { runProgram } from "../../system/platform/program.ts";
import { SYSTEM } from "../../system/platform/system.ts";
import type { Env } from "../../system/runtime.ts";
import { removeIfThere } from "../../system/state/files.ts";

const { O_RDWR, O_NONBLOCK } = fs.constants;

export class Standby {
  /** CLAUDE_CODE_SESSION_ATTENDED, which the client gives to commands and not to servers. */
  attended: string | undefined;
  private readonly folder: string;
  private open: { readonly name: string; readonly pings: net.Socket; readonly pong: number } | undefined;
  private isPossible: boolean = SYSTEM.isPosix;

  constructor(
    private readonly env: Env,
    private readonly clientPid: number,
  ) {
    this.folder = path.join(userFolder("state", env), "resident");
  }

  /** Opens a conversation's pipes. Call it once a hook call has shown that the client sends its calls to the server. */
  listenFor(sessionId: string): void {
    // The id keeps apart two containers that share a home and a pid.
    const name = path.join(this.folder, `${this.clientPid}-${sessionId}`);
    if (!this.isPossible || !/^[\w-]+$/.test(sessionId)) return;
    if (this.open?.name === name && lstat(`${name}.pong`)) return;
    try {
      this.close();
      this.listen(name);
    } catch {
      // With no pipes each call is also judged by the spawned hook, which is only slower.
      this.isPossible = false;
    }
  }

  close(): void {
    if (!this.open) return;
    const { name, pings, pong } = this.open;
    this.open = undefined;
    pings.destroy();
    fs.closeSync(pong);
    for (const end of ["ping", "pong"]) removeIfThere(`${name}.${end}`);
  }

  private listen(name: string): void {
    this.makePipes(`${name}.ping`, `${name}.pong`);
    const [ping = -1, pong = -1] = ["ping", "pong"].map((end) => fs.openSync(`${name}.${end}`, O_RDWR | O_NONBLOCK));
    const pings = new net.Socket({ fd: ping, readable: true, writable: false }).setEncoding("utf8").unref();
    this.open = { name, pings, pong };
    pings.on("error", () => this.close());
    pings.on("data", (text: string) => {
      const lines = text.split("\n").slice(0, -1);
      this.attended = lines.at(-1) || this.attended;
      // A hook call that came in at the same moment goes first.
      setImmediate(() => this.open?.pings === pings && fs.writeSync(pong, "\n".repeat(lines.length)));
    });
  }

  private makePipes(...pipes: readonly string[]): void {
    fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const abandoned = namesIn(this.folder).filter((name) => !pidExists(Number.parseInt(name, 10)));
    for (const file of [...pipes, ...abandoned.map((name) => path.join(this.folder, name))]) removeIfThere(file);
    runProgram("mkfifo", ["-m", "600", ...pipes], { env: this.env, stdio: "ignore" });
  }
}
