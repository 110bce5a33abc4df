// A client is one folder and one row of the catalog.
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import vm from "node:vm";
import { expect, test } from "vitest";
import { CLIENTS } from "../../src/clients/catalog.ts";
import { PROJECT, sandbox } from "../support/sandbox.ts";
import { probeOf } from "./probe.ts";

const SOURCE = path.join(PROJECT, "src");

/** The files outside a client's folder that may name it, each with the reason. */
const EXCEPTIONS = {
  "claude-code": [
    // Other clients run its hooks, and have copied its protocol.
    /^clients\/(codex|copilot|cursor|droid|qwen|vscode)\/client\.ts$/,
    /^clients\/registration\/probe\.ts$/,
    // `cotenant test` models its permission rules, and `cotenant demo` plays two of its sessions.
    /^(features\/policy\/|features\/scratch\/repo\.ts$|cli\/commands\/demo\.ts$)/,
  ],
  // These two run each other's hooks, from the same folders.
  copilot: [/^clients\/vscode\/client\.ts$/],
  vscode: [/^clients\/copilot\/client\.ts$/],
};

const FILES = fs
  .readdirSync(SOURCE, { recursive: true })
  .map((name) => name.split(path.sep).join("/"))
  .filter((name) => name.endsWith(".ts") && name !== "clients/catalog.ts");

/** Code that treats one client apart: its id or folder as a string, one of its variables, or an import from its folder. */
function specialCasesOf({ id, projectFolder }, file) {
  const prefix = id.split("-")[0].toUpperCase();
  const pattern = new RegExp(
    `"${id}"|"\\${projectFolder}["/]|\\b${prefix}_(?!EVENTS|STYLE)[A-Z]+|/${id}/[\\w/-]+\\.ts"`,
    "g",
  );
  const code = fs.readFileSync(path.join(SOURCE, file), "utf8").replace(/^\s*(\/\/|\/?\*).*/gm, "");
  return (code.match(pattern) ?? []).map((found) => `${file}: ${found}`);
}

test("each client's folder has a row in the catalog, and each row a folder", () => {
  const folders = FILES.flatMap((file) => /^clients\/([^/]+)\//.exec(file)?.[1] ?? []);
  expect(new Set(folders)).toEqual(new Set([...CLIENTS.map(({ id }) => id), "generic", "registration"]));
});

test.each(CLIENTS)("$id is named in its own folder and nowhere else", (client) => {
  const isOwn = (file) => file.startsWith(`clients/${client.id}/`);
  const isExcepted = (file) => EXCEPTIONS[client.id]?.some((pattern) => pattern.test(file));
  const casesIn = (files) => files.flatMap((file) => specialCasesOf(client, file));
  expect(casesIn(FILES.filter(isOwn))).not.toEqual([]);
  expect(casesIn(FILES.filter((file) => !isOwn(file) && !isExcepted(file)))).toEqual([]);
});

test.each(CLIENTS)("$id has either an adapter and a format for its hooks, or a plugin", ({ id, adapter, setup }) => {
  const hasPlugin = fs.existsSync(path.join(PROJECT, `dist/${id}.mjs`));
  expect([Boolean(adapter), Boolean(setup().format)]).toEqual([!hasPlugin, !hasPlugin]);
});

test.each(CLIENTS.filter(({ adapter }) => adapter))(
  "the hook of $id loads its own adapter and no setup",
  ({ id, setup }) => {
    const [parts, modules] = [new Set(), new Map()];
    const load = (name, index) => {
      if (index === undefined) return createRequire(import.meta.url)(name);
      parts.add(name);
      if (!modules.has(index)) {
        modules.set(index, { exports: {} });
        vm.runInThisContext(fs.readFileSync(path.join(PROJECT, `dist/hook/${name}.js`), "utf8"))[index](
          modules.get(index),
          load,
        );
      }
      return modules.get(index).exports;
    };
    const box = sandbox({ "a.txt": "a\n" });
    box.write("a.txt", "the person's\n");
    const probe = probeOf(id, { sessionId: "s", cwd: box.repo, command: "git reset --hard", callId: "c" });
    const reply = load("core", 0).answerHook(id, probe.payload, box.runtime(), setup().sample.event);
    expect(probe.refusalIn(reply)).toContain("a.txt");
    const exported = [...modules.values()].flatMap(({ exports }) => Object.keys(exports));
    expect(exported.filter((name) => /[a-z]Adapter$/.test(name))).toHaveLength(1);
    expect(parts).not.toContain("setup");
  },
);

test("pi-checkout-guard's names and variables are in one module", () => {
  const naming = FILES.filter((file) =>
    /["`./]pi-checkout-guard(?!'s)|CHECKOUT_GUARD|ALLOW_CONCURRENT_EDIT/.test(
      fs.readFileSync(path.join(SOURCE, file), "utf8"),
    ),
  );
  expect(naming).toEqual(["config/checkout-guard.ts"]);
});
