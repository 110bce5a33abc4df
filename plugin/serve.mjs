// Starts `cotenant mcp` in this process, which must be the client's own child. A plugin that was installed from git has
// no build, and uses the cotenant on the PATH.
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const onPath = (process.env.PATH ?? "")
  .split(path.delimiter)
  .filter((bin) => path.isAbsolute(bin))
  .flatMap((bin) => [path.join(bin, "cotenant"), path.join(bin, "node_modules/cotenant/dist/cli.js")]);
const cli = [fileURLToPath(new URL("../dist/cli.js", import.meta.url)), ...onPath]
  .filter((file) => fs.existsSync(file))
  .map((file) => fs.realpathSync(file))
  .find((file) => file.endsWith("cli.js"));
if (!cli) throw new Error("cotenant is not built here, and not installed on the PATH");

process.argv = [process.execPath, cli, "mcp"];
await import(pathToFileURL(cli).href);
