// The small programs that stand between a client and cotenant. Each looks for a copy that is still there.
import path from "node:path";

/** Every text file that `install` writes whole holds this, and `uninstall` removes no file that lacks it. */
export const MARK = "Written by `cotenant install`";

/** Quotes a word for sh, bash, zsh and fish alike. `shellWord` may use a form that only bash and zsh read. */
export const inQuotes = (word: string): string => `'${word.replaceAll("'", `'"'"'`)}'`;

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

/** As long as `node` exists, the script needs nothing from the PATH. Its variables must not be the caller's. */
export const shellLauncher = (
  { node, preferred, copy }: Locations,
  clientLines: readonly string[],
): string => `#!/bin/sh
# ${MARK}.
_cli=${inQuotes(path.join(preferred, "cli.js"))}
[ -f "$_cli" ] || _cli=${inQuotes(path.join(copy, "cli.js"))}

${clientLines.join("\n")}
_resident="\${_cli%/dist/cli.js}/plugin/resident.sh"
[ "$1" = hook ] && [ -r "$_resident" ] && . "$_resident"

_node=${inQuotes(node)}
[ -x "$_node" ] && exec "$_node" "$_cli" "$@"
for _node in "$(command -v node)" \\
  ${NODE_FOLDERS.map((folder) => `${folder}/bin/node`).join(" \\\n  ")}; do
  [ -x "$_node" ] || continue
  case $("$_node" --version </dev/null 2>/dev/null) in v[2-9][0-9].* | v[1-9][0-9][0-9].*) exec "$_node" "$_cli" "$@" ;; esac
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
