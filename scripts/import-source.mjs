import { fileURLToPath } from "node:url";
import { build } from "esbuild";

/** Imports a module of src/, which Node 20 cannot do by itself. */
export async function importSource(name) {
  const entry = fileURLToPath(new URL(`../src/${name}`, import.meta.url));
  const { outputFiles } = await build({ entryPoints: [entry], bundle: true, format: "esm", write: false });
  return import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
}
