// Runs inside an empty network namespace: `loopback.mjs SOCKET PORT PROGRAM ARGS…`. The program's only neighbour is
// the mock model, whose port is carried out of the namespace over a socket file.
import { spawn } from "node:child_process";
import net from "node:net";
import { pipeline } from "node:stream";

const [socket, port, program, ...args] = process.argv.slice(2);

net
  .createServer((inner) => pipeline(inner, net.connect(socket), inner, () => {}))
  .listen(Number(port), "127.0.0.1", () => {
    spawn(program, args, { stdio: "inherit" }).on("exit", (status) => process.exit(status ?? 1));
  });
