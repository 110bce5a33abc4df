// Links the hook so that a call reads and evaluates only what it needs: each import is loaded on its first use, and the
// modules lie in a few files. With an ordinary bundle, loading takes longer than judging. src/cli/parts.ts runs the result.
import fs from "node:fs";
import path from "node:path";
import { build, transform } from "esbuild";

const within = (folder, names) => names.split(" ").map((name) => path.posix.join("src", folder, name));

/** What a hook needs from the folder of each client. */
const clientFiles = fs
  .readdirSync("src/clients")
  .flatMap((name) => within(`clients/${name}`, "client.ts adapter.ts"))
  .filter((file) => fs.existsSync(file));

/**
 * The folders, files and packages of each part. The longest path that fits a module decides, so a file can be excepted
 * from its folder. `core` is all that a plainly reading call needs, and an edit adds `rules`.
 * test/cli/linked-hook.test.ts says which parts each kind of call may load.
 */
const PARTS = {
  core: [
    "src",
    "package.json",
    ...within(
      "guard",
      "pipeline lifecycle plainly-reads shown-files reply verdict repo-context repo-notes faults failure watching deadline questions outside/call-times",
    ),
    ...within("clients", "hook catalog client adapter payload claude-style tool-call paths"),
    ...clientFiles,
    ...within("coordination", "process-lock"),
    ...within("store", "repository location backup journal open-calls migration/pending"),
    ...within("system/git", "trees index-entries"),
    ...within("system/platform/processes", "ps reuse"),
  ],
  rules: [
    "diff-sequences",
    "which",
    ...within(
      ".",
      "guard coordination rules predict ownership store system/git system/glob system/platform/program system/platform/find-program system/understood-words",
    ),
    ...within("predict", "shell/host programs/destructive"),
    ...within("clients", "gemini/paths"),
  ],
  shell: [
    "unbash",
    ...within("predict", "shell host"),
    ...within("predict/world", "checkout repository objects history git-index"),
  ],
  git: [
    "src/predict/git",
    ...within("predict/git/verbs", "table others reading reset restore staging commit clean switch"),
  ],
  history: ["src/predict/git/verbs"],
  advice: within(".", "guard/advice rules/advice"),
  programs: ["src/predict/programs"],
  packages: ["src/predict/scripts"],
  tasks: within("predict/scripts", "make just mise taskfile"),
  status: ["fast-string-truncated-width", ...within(".", "cli features")],
  toml: ["smol-toml"],
  yaml: ["yaml"],
  processes: within(".", "system/platform/processes sessions/process-owners guard/facts/processes"),
  drivers: ["src/predict/programs/drivers"],
  mcp: within("clients", "mcp-tools unknown-tools worktree-tools claude-code/mcp-calls"),
  powershell: ["src/predict/shell/powershell"],
  settings: ["valibot", "jsonc-parser", ...within("config", "schema read jsonc")],
  text: ["@exodus/bytes", "leven"],
  // The catalog of clients leads to what `install` and `doctor` need. No hook call loads this part.
  setup: within(".", "clients config/json-edits system/check system/text-file"),
};

const PATHS = Object.entries(PARTS)
  .flatMap(([part, paths]) => paths.map((prefix) => ({ part, prefix })))
  .sort((a, b) => b.prefix.length - a.prefix.length);

const IMPORT = /^var (import_\w+) = (?:__toESM\()?(require\("[^"]+"\))(?:, 1\)|\))?;\n/gm;
const EXPORTS = /^__export\(\w+, \{\n([^}]*)\}\);\nmodule\.exports = .*\n/m;
const REQUIRE = /\brequire\("(?!node:)([^"]+)"\)/g;

function pathOf(id) {
  const found = PATHS.find(({ prefix }) => id === prefix || id === `${prefix}.ts` || id.startsWith(`${prefix}/`));
  if (!found)
    throw new Error(`the hook imports ${id}, which is in no part. Add it to PARTS in scripts/hook-parts.mjs.`);
  return found;
}

const partOf = (id) => pathOf(id).part;

/** After a rename, the module would fall to its folder's part, and the hook would only be slower. */
function checkEveryPathIsUsed(ids) {
  const used = new Set(ids.map(pathOf));
  const unused = PATHS.filter((each) => !used.has(each)).map(({ prefix }) => prefix);
  if (unused.length > 0)
    throw new Error(`no module of the hook is at ${unused.join(", ")}. Mend PARTS in scripts/hook-parts.mjs.`);
}

/** Works on esbuild's CommonJS form of a module, in which every use of an import reads `import_name.export`. */
function lazily(code) {
  const [declaration = "", getters = ""] = EXPORTS.exec(code) ?? [];
  const loads = new Map([...code.matchAll(IMPORT)].map(([, name, load]) => [name, load]));
  return `${code.replace(declaration, "")}module.exports = {\n${getters.replaceAll("() => ", "")}};`
    .replace(IMPORT, "var $1;\n")
    .replace(/\b(import_\w+)\.(\w+)/g, (_, name, key) => {
      // The default export of a built-in or CommonJS module is the module itself.
      return `(${name} ??= ${loads.get(name)})${key === "default" ? "" : `.${key}`}`;
    });
}

async function ownModule(id) {
  const { code } = await transform(fs.readFileSync(id, "utf8"), { loader: "ts", format: "cjs", target: "node20" });
  return lazily(code);
}

async function packageModule(name, options) {
  if (name.endsWith(".json")) return `module.exports = ${fs.readFileSync(name, "utf8")};`;
  const { outputFiles } = await build({ ...options, format: "cjs", entryPoints: [name], write: false });
  return outputFiles[0].text;
}

/** By name, the source of each part: an object of functions, one for each module. The entries have the first numbers. */
export async function hookParts(entries, options) {
  const ids = [...entries];
  const parts = Object.fromEntries(Object.keys(PARTS).map((name) => [name, []]));
  for (const [index, id] of ids.entries()) {
    const link = (_, target) => {
      const imported = target.startsWith(".") ? path.posix.join(path.posix.dirname(id), target) : target;
      if (!ids.includes(imported)) ids.push(imported);
      return `require("${partOf(imported)}", ${ids.indexOf(imported)})`;
    };
    const code = id.startsWith("src/")
      ? (await ownModule(id)).replace(REQUIRE, link)
      : await packageModule(id, options);
    parts[partOf(id)].push(`${index}(module, require) {\n"use strict";\nconst { exports } = module;\n${code}\n}`);
  }
  checkEveryPathIsUsed(ids);
  const minified = async ([name, modules]) => {
    const { code } = await transform(`parts = {${modules.join(",\n")}}`, { minify: true, legalComments: "none" });
    // Pure ASCII is read without decoding. esbuild escapes all but what is in regular expressions.
    const ascii = code.replace(
      /[\u0080-\uffff]/g,
      (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
    return [name, `(${ascii.slice("parts=".length).replace(/;\n$/, "")})`];
  };
  return Object.fromEntries(await Promise.all(Object.entries(parts).map(minified)));
}

/** The same treatment for the few modules that start the hook, which Node loads by itself. */
export const lazyImports = {
  name: "lazy-imports",
  setup(bundler) {
    // In a namespace of their own, the modules are not taken for ES modules on account of package.json.
    bundler.onResolve({ filter: /\.ts$/ }, ({ path: name, resolveDir }) => ({
      path: path.resolve(resolveDir, name),
      namespace: "lazy",
    }));
    bundler.onLoad({ filter: /./, namespace: "lazy" }, async ({ path: file }) => ({
      contents: `"use strict";\n${await ownModule(file)}`,
      resolveDir: path.dirname(file),
    }));
  },
};
