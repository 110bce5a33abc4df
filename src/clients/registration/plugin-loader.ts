// The registration of a client that loads plugins: a small module that loads the real one, if cotenant is installed.
import { type Locations, MARK } from "./launcher.ts";
import type { RegistrationEditor } from "./setup.ts";

/** `exported` is the source of the loader's default export. It gets the real plugin with `await load()`. */
export const pluginLoader = (clientId: string, exported: string): RegistrationEditor => ({
  find: (text) => (text.includes(MARK) ? [] : undefined),
  add: (text, { locations }) => {
    if (text !== undefined && !text.includes(MARK)) throw new Error("cotenant did not write this file");
    return { text: loaderSource(`${clientId}.mjs`, exported, locations), prior: {} };
  },
  remove: (text) => (text.includes(MARK) ? undefined : text),
});

/** Without locations the loader is for a project, and names no path of one machine. */
function loaderSource(bundle: string, exported: string, locations?: Locations): string {
  const folders = locations
    ? `const folders = ${JSON.stringify([...new Set([locations.preferred, locations.copy])])};`
    : `const { XDG_DATA_HOME, HOME, USERPROFILE = "", PATH = "" } = process.env;
const folders = [
  ...PATH.split(path.delimiter)
    .filter((bin) => path.isAbsolute(bin))
    .flatMap((bin) => [path.join(bin, "../lib/node_modules/cotenant/dist"), path.join(bin, "node_modules/cotenant/dist")]),
  path.join(XDG_DATA_HOME || path.join(HOME || USERPROFILE, ".local/share"), "cotenant/package/dist"),
];`;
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
