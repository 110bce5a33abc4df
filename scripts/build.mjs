// Bundles the product into dist/, which then needs no other package at run time.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { hookParts, lazyImports } from "./hook-parts.mjs";

const require = createRequire(import.meta.url);

const shared = {
  bundle: true,
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  logLevel: "warning",
  metafile: true,
};
const commonJs = (entry, outfile, extra) =>
  build({ ...shared, format: "cjs", entryPoints: [entry], outfile, ...extra });

/** The MCP SDK is twice the size of all the commands, and only one of them needs it. */
const serverApart = {
  name: "server-apart",
  setup: (bundler) => bundler.onResolve({ filter: /mcp\/server\.ts$/ }, () => ({ path: "./mcp.js", external: true })),
};

/** The hook, and the watcher that answers in its place. They work together only if their code is the same. */
async function hookAndWatcher() {
  const parts = await hookParts(["src/clients/hook.ts", "src/cli/commands/status/line.ts"], shared);
  fs.mkdirSync("dist/hook", { recursive: true });
  for (const [name, source] of Object.entries(parts)) fs.writeFileSync(`dist/hook/${name}.js`, source);
  const own = fs.readdirSync("src", { recursive: true }).flatMap((name) => (name.endsWith(".ts") ? `src/${name}` : []));
  const texts = ["plugin/resident.sh", ...own.sort()].map((file) => fs.readFileSync(file, "utf8"));
  // The parts have the packages in them.
  const sources = [...Object.values(parts), ...texts];
  const id = createHash("sha256").update(sources.join()).digest("hex").slice(0, 16);
  fs.writeFileSync("dist/build-id", `${id}\n`);
  const options = { minify: true, define: { BUILD_ID: `"${id}"` } };
  await Promise.all([
    commonJs("src/cli/start.ts", "dist/cli.js", {
      ...options,
      plugins: [lazyImports],
      banner: { js: "#!/usr/bin/env node" },
      external: ["./main.js", "./watcher.js"],
    }),
    commonJs("src/cli/watcher.ts", "dist/watcher.js", options),
    commonJs("src/cli/recorder.ts", "dist/recorder.js", options),
    commonJs("src/resident/dispatcher.ts", "dist/dispatcher.js", options),
    commonJs("src/resident/starter-process.ts", "dist/starter.js", options),
    commonJs("src/resident/judge.ts", "dist/judge.js", { ...options, minify: false }),
  ]);
}

/** What other programs import. They share their code, in chunks beside cli.js. */
async function modules(entryPoints) {
  const result = await build({
    ...shared,
    format: "esm",
    entryPoints,
    splitting: true,
    outdir: "dist",
    outExtension: { ".js": ".mjs" },
    banner: {
      js: 'import { createRequire as makeRequire } from "node:module";\nconst require = makeRequire(import.meta.url);',
    },
  });
  const isStale = (name) => name.startsWith("chunk-") && !result.metafile.outputs[`dist/${name}`];
  for (const name of fs.readdirSync("dist").filter(isStale)) fs.rmSync(`dist/${name}`);
  return result;
}

/** The library's types, and the files that they refer to. */
const PUBLIC_TYPES = [
  "index",
  "clients/generic/protocol",
  "features/explain/explanation",
  "guard/event",
  "predict/call",
  "sessions/identity",
];

async function declarations() {
  const tsc = path.join(require.resolve("typescript/package.json"), "../bin/tsc");
  const options =
    "--ignoreConfig --declaration --emitDeclarationOnly --noCheck --noResolve --rootDir src --outDir dist/types";
  await promisify(execFile)(process.execPath, [
    tsc,
    ...options.split(" "),
    ...PUBLIC_TYPES.map((name) => `src/${name}.ts`),
  ]);
  fs.writeFileSync("dist/types/package.json", '{ "type": "module" }\n');
}

function licenceNotices(results) {
  const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  const folders = new Set(inputs.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  const notices = [...folders].map((folder) => {
    const { name, version, license } = JSON.parse(fs.readFileSync(`${folder}/package.json`, "utf8"));
    const files = fs.readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
    const texts = files.map((file) => fs.readFileSync(`${folder}/${file}`, "utf8").trim());
    return [`${name} ${version} (${license})`, ...texts].join("\n\n");
  });
  return `${["cotenant bundles these packages.", ...notices.sort()].join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}

/** A client that loads a plugin gets dist/NAME.mjs. */
const plugins = fs
  .readdirSync("src/clients")
  .map((name) => [name, `src/clients/${name}/plugin.ts`])
  .filter(([, file]) => fs.existsSync(file));

fs.mkdirSync("dist", { recursive: true });
// CommonJS starts faster than an ES module.
fs.writeFileSync("dist/package.json", '{ "type": "commonjs" }\n');
const [, , ...results] = await Promise.all([
  declarations(),
  hookAndWatcher(),
  commonJs("src/cli/main.ts", "dist/main.js", { plugins: [serverApart] }),
  commonJs("src/mcp/server.ts", "dist/mcp.js"),
  modules({
    index: "src/index.ts",
    ...Object.fromEntries(plugins),
  }),
]);
fs.writeFileSync("dist/THIRD-PARTY-NOTICES.txt", licenceNotices(results));
fs.chmodSync("dist/cli.js", 0o755);
