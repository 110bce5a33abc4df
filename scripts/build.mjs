// Bundles the product into dist/, which then needs no other package at run time.
import fs from "node:fs";
import { createRequire } from "node:module";
import { build } from "esbuild";

const require = createRequire(import.meta.url);

/** Loading these takes Node several milliseconds each, and most hook calls use none of them. */
const lazyBuiltins = {
  name: "lazy-builtins",
  setup(bundler) {
    bundler.onResolve({ filter: /^node:(child_process|crypto|zlib|os)$/ }, ({ path, namespace }) =>
      namespace === "lazy" ? { path, external: true } : { path, namespace: "lazy" },
    );
    bundler.onLoad({ filter: /./, namespace: "lazy" }, ({ path }) => ({
      contents: `for (const name of ${JSON.stringify(Object.keys(require(path)))})
        Object.defineProperty(exports, name, { enumerable: true, get: () => require("${path}")[name] });`,
    }));
  },
};

const shared = {
  bundle: true,
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  logLevel: "warning",
};
const commonJs = (entry, outfile, extra) =>
  build({ ...shared, format: "cjs", entryPoints: [entry], outfile, ...extra });

fs.mkdirSync("dist", { recursive: true });
// CommonJS starts faster than an ES module.
fs.writeFileSync("dist/package.json", '{ "type": "commonjs" }\n');
await Promise.all([
  commonJs("src/cli/start.ts", "dist/cli.js", { external: ["./hook.js", "./main.js"] }),
  commonJs("src/cli/hook.ts", "dist/hook.js", { plugins: [lazyBuiltins] }),
  commonJs("src/cli/main.ts", "dist/main.js"),
]);
fs.chmodSync("dist/cli.js", 0o755);
