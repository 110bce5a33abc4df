// An esbuild plugin that loads each import on its first use. Most hook calls need a third of the product's modules and
// none of Node's heavier ones, and evaluating them all takes longer than judging the call.
import fs from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { transform } from "esbuild";

const IMPORT = /^var (import_\w+) = (?:__toESM\()?(require\("[^"]+"\))(?:, 1\)|\))?;\n/gm;
const EXPORTS = /^__export\(\w+, \{\n([^}]*)\}\);\nmodule\.exports = .*\n/m;

/** Works on esbuild's CommonJS form of a module, in which every use of an import reads `import_name.export`. */
function lazily(code) {
  const [declaration = "", getters = ""] = EXPORTS.exec(code) ?? [];
  const exported = declaration ? `module.exports = {\n${getters.replaceAll("() => ", "")}};\n` : "";
  const loads = new Map([...code.matchAll(IMPORT)].map(([, name, load]) => [name, load]));
  return (code.replace(declaration, "") + exported)
    .replace(IMPORT, "var $1;\n")
    .replace(/(new )?\b(import_\w+)\.(\w+)/g, (_, construct = "", name, key) => {
      // The default export of a built-in or CommonJS module is the module itself.
      const value = `(${name} ??= ${loads.get(name)})${key === "default" ? "" : `.${key}`}`;
      return construct + value;
    });
}

export const lazyImports = {
  name: "lazy-imports",
  setup(bundler) {
    // In a namespace of their own, the modules are not taken for ES modules on account of package.json.
    bundler.onResolve({ filter: /\.ts$/ }, ({ path, resolveDir }) => ({
      path: relative(".", resolve(resolveDir, path)),
      namespace: "lazy",
    }));
    bundler.onLoad({ filter: /./, namespace: "lazy" }, async ({ path }) => {
      const { code } = await transform(fs.readFileSync(path, "utf8"), {
        loader: "ts",
        format: "cjs",
        target: "node20",
      });
      return { contents: `"use strict";\n${lazily(code)}`, loader: "js", resolveDir: resolve(dirname(path)) };
    });
  },
};
