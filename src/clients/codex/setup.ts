import { createHash } from "node:crypto";
import path from "node:path";
import { parse as parseToml } from "smol-toml";
import { type Check, problem, warning } from "../../system/check.ts";
import { unique } from "../../system/collections.ts";
import { primaryTree, type Tree } from "../../system/git/trees.ts";
import { canonical, lstat } from "../../system/paths.ts";
import type { Env } from "../../system/runtime.ts";
import { listed } from "../../system/text.ts";
import { readTextFile } from "../../system/text-file.ts";
import { fileOf, folderOf } from "../client.ts";
import { type Fields, fieldsOf } from "../payload.ts";
import { switchedOff } from "../registration/find.ts";
import { type FoundHook, GROUPED, hooksIn, jsonHooks } from "../registration/json-hooks.ts";
import { claudeStyleSample } from "../registration/probe.ts";
import type { ClientSetup, Registration } from "../registration/setup.ts";
import { codex } from "./client.ts";

const FORMAT = { ...GROUPED, windowsKey: "commandWindows", briefEvents: ["Interrupt"] };

export const codexSetup: ClientSetup = {
  format: FORMAT,
  editor: jsonHooks(FORMAT),
  sample: claudeStyleSample("Bash"),
  oldest: {
    version: "0.177.3",
    why: "may not tell hooks which folder a command runs in, so a call can be judged in the wrong tree",
  },
  unguarded: "with `--disable hooks`, or while its hooks are not trusted",
  afterwards: "Start `codex` and trust the new hooks when it asks. Until then `codex exec` skips them silently.",
  afterwardsInProject: "The project must be trusted too.",
  sessionVariables: /^PLUGIN_ROOT$/,
  checkSwitches,
};

const TRUST_THEM = "Start `codex`, and trust the hooks when it asks.";
const SKIPS = "so `codex exec` skips them silently";

function checkSwitches({ file, scope }: Registration, env: Env, tree?: Tree, seenAt = 0): Check[] {
  const configFile = path.join(folderOf(codex, env), "config.toml");
  const config: Fields = parseToml(readTextFile(configFile));
  const features = fieldsOf(config.features);
  if ((features.hooks ?? features.codex_hooks) === false) return [switchedOff("features.hooks", configFile)];

  // A linked tree runs the main checkout's hooks.
  const root = tree && (primaryTree(tree.commonDir) ?? tree).root;
  const source = scope === "project" && root ? fileOf(codex, env, root) : file;
  const hooks = hooksIn(readTextFile(source), FORMAT);
  const eventsWhere = (test: (state: Fields, hook: FoundHook) => boolean): string =>
    listed(unique(hooks.filter((hook) => test(stateOf(config, source, hook), hook)).map(({ event }) => event)));
  const off = eventsWhere(({ enabled }) => enabled === false);
  const untrusted = eventsWhere(({ trusted_hash: hash }) => hash === undefined);
  const changed = eventsWhere(({ trusted_hash: hash }, hook) => hash !== undefined && hash !== codexHash(hook));

  const checks: Check[] = [];
  if (off) checks.push(switchedOff(`enabled = false for ${off}`, configFile));
  if (untrusted) checks.push(warning("trusted", `the hooks are not yet trusted (${untrusted}), ${SKIPS}`, TRUST_THEM));
  if (changed) {
    const hasFiredSince = seenAt > (lstat(source)?.mtimeMs ?? 0);
    const finding = hasFiredSince ? warning : problem;
    checks.push(finding("trusted", `hooks have changed since they were trusted (${changed}), ${SKIPS}`, TRUST_THEM));
  }
  if (scope === "project" && fieldsOf(fieldsOf(config.projects)[root ?? ""]).trust_level !== "trusted")
    checks.push(
      warning("trusted", "the project is not trusted, so its hooks are not read", "Start `codex` here, and trust it."),
    );
  return checks;
}

/** What Codex's config says of one hook, by the hook's file, event and indexes. */
function stateOf(config: Fields, file: string, { event, route: [, , group, , handler] }: FoundHook): Fields {
  const states = fieldsOf(fieldsOf(config.hooks).state);
  const keys = [file, canonical(file)].map((name) => `${name}:${snakeCase(event)}:${group}:${handler}`);
  return fieldsOf(keys.map((key) => states[key]).find(Boolean));
}

const snakeCase = (event: string): string => event.replace(/(?<=.)[A-Z]/g, "_$&").toLowerCase();

/** What Codex keeps as `trusted_hash`: the hook's definition, with its keys in order. */
function codexHash({ event, matcher, handler }: FoundHook): string {
  const { async = false, command, statusMessage, timeout = 600, type } = handler;
  const definition = {
    event_name: snakeCase(event),
    hooks: [{ async, command, statusMessage, timeout, type }],
    matcher,
  };
  return `sha256:${createHash("sha256").update(JSON.stringify(definition)).digest("hex")}`;
}
