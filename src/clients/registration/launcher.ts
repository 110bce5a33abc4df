// The small programs that stand between a client and cotenant. Each looks for a copy that is still there.
import path from "node:path";
import { inQuotes } from "./hooks.ts";

/** Every text file that `install` writes whole holds this, and `uninstall` removes no file that lacks it. */
export const MARK = "Written by `cotenant install`";

const NO_NODE = JSON.stringify({
  systemMessage:
    "cotenant found no Node.js 20 or later, so this session is not guarded. Install one, then run cotenant install.",
});

const NODE_FOLDERS = [
  '"${NVM_DIR:-$HOME/.nvm}"/versions/node/*',
  '"${FNM_DIR:-$HOME/.local/share/fnm}"/node-versions/*/installation',
  '"$HOME/Library/Application Support/fnm"/node-versions/*/installation',
  '"$HOME"/.volta/tools/image/node/*',
  '"$HOME"/.local/share/mise/installs/node/*',
  '"$HOME"/.asdf/installs/nodejs/*',
  "/opt/homebrew",
  "/usr/local",
  "/usr",
];

/** Where a launcher looks for Node and for cotenant. */
export interface Locations {
  readonly node: string;
  /** The dist folder of the package on the PATH, which is preferred because the package manager keeps it up to date. */
  readonly preferred: string;
  /** The dist folder of the copy. */
  readonly copy: string;
}

/** While its Node is there it starts no other process, and it needs nothing from the PATH. */
export const shellLauncher = ({ node, preferred, copy }: Locations): string => `#!/bin/sh
# ${MARK}.
cli=${inQuotes(path.join(preferred, "cli.js"))}
[ -f "$cli" ] || cli=${inQuotes(path.join(copy, "cli.js"))}

standby="\${cli%/dist/cli.js}/plugin/standby.sh"
[ -n "$COTENANT_STANDBY" ] && [ -r "$standby" ] && . "$standby" && exit 0

# Refusals advise cotenant commands. Claude Code reads this file into its agent's shell.
if [ "$1 $2" = "hook claude-code" ] && [ -n "$CLAUDE_ENV_FILE" ]; then
  printf '%s\\n' ${inQuotes(`export PATH="$PATH":${inQuotes(path.join(copy, "../../bin"))}`)} >>"$CLAUDE_ENV_FILE"
fi

node=${inQuotes(node)}
[ -x "$node" ] && exec "$node" "$cli" "$@"
for node in "$(command -v node)" \\
  ${NODE_FOLDERS.map((folder) => `${folder}/bin/node`).join(" \\\n  ")}; do
  [ -x "$node" ] || continue
  case $("$node" --version </dev/null 2>/dev/null) in v[2-9][0-9].* | v[1-9][0-9][0-9].*) exec "$node" "$cli" "$@" ;; esac
done

[ "$1" = hook ] && echo '${NO_NODE}' && exit 0
echo "cotenant: found no Node.js 20 or later" >&2
exit 2
`;

/** The copy is named from the launcher's own folder, since cmd reads this file in the console's code page. */
export function windowsLauncher({ node, preferred }: Locations): string {
  const literal = (text: string): string => text.replaceAll("%", "%%");
  return [
    "@echo off",
    `rem ${MARK}.`,
    "setlocal",
    `set "cli=${literal(path.join(preferred, "cli.js"))}"`,
    'if not exist "%cli%" set "cli=%~dp0..\\package\\dist\\cli.js"',
    `set "node=${literal(node)}"`,
    'if not exist "%node%" set "node=%ProgramFiles%\\nodejs\\node.exe"',
    'if not exist "%node%" for %%n in (node.exe) do set "node=%%~$PATH:n"',
    '"%node%" "%cli%" %*',
    "",
  ].join("\r\n");
}

/**
 * A module for pi or OpenCode that loads the real one, and does nothing where cotenant is missing. Without
 * locations it is for a project, and names no path of one machine.
 */
export function moduleLoader(bundle: string, locations?: Locations): string {
  const folders = locations
    ? `const folders = ${JSON.stringify([...new Set([locations.preferred, locations.copy])])};`
    : `const { XDG_DATA_HOME, HOME, USERPROFILE = "", PATH = "" } = process.env;
const folders = [
  ...PATH.split(path.delimiter)
    .filter((bin) => path.isAbsolute(bin))
    .flatMap((bin) => [path.join(bin, "../lib/node_modules/cotenant/dist"), path.join(bin, "node_modules/cotenant/dist")]),
  path.join(XDG_DATA_HOME || path.join(HOME || USERPROFILE, ".local/share"), "cotenant/package/dist"),
];`;
  const exported =
    bundle === "pi.mjs"
      ? "async (pi) => (await load())?.(pi)"
      : `{
  id: "cotenant",
  server: async (host) => (await load())?.server(host) ?? {},
  setup: async (host) => (await load())?.setup(host),
}`;
  return `// ${MARK}. Where cotenant is not installed, this does nothing.
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";

${folders}

async function load() {
  const file = folders.map((folder) => path.join(folder, "${bundle}")).find((file) => fs.existsSync(file));
  try {
    return file && (await import(pathToFileURL(file).href)).default;
  } catch (error) {
    console.error(\`cotenant did not load, so this session is not guarded: \${error.message}\`);
  }
}

export default ${exported};
`;
}
