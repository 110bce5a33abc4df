// The product as a user gets it: packed, and installed outside the checkout.
import fs from "node:fs";
import path from "node:path";
import { PROJECT } from "./sandbox.ts";

const NPM_ENV = { npm_config_offline: "true", npm_config_update_notifier: "false", npm_config_audit: "false" };

/** Packs a copy that has no `prepare` script, which would rebuild dist/ under the other tests. Gives the tarball. */
function pack(box) {
  const copy = path.join(box.base, "package");
  const { scripts: _, ...manifest } = JSON.parse(fs.readFileSync(path.join(PROJECT, "package.json"), "utf8"));
  box.write(path.join(copy, "package.json"), JSON.stringify(manifest));
  for (const entry of [...manifest.files, "LICENSE", "README.md"]) {
    const source = path.join(PROJECT, entry);
    if (fs.existsSync(source)) fs.cpSync(source, path.join(copy, entry), { recursive: true });
  }
  return path.join(box.base, box.sh("npm pack --silent --pack-destination ..", { cwd: copy, env: NPM_ENV }));
}

/** Makes the packed product the sandbox's `cotenant`. Gives the folder of the installed package. */
export function installPacked(box) {
  fs.rmSync(path.join(box.bin, "cotenant"));
  box.sh(`npm install --global --prefix '${box.base}' '${pack(box)}'`, { cwd: box.base, env: NPM_ENV });
  return path.join(box.base, "lib/node_modules/cotenant");
}
