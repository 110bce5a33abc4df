import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { jsonSchemaOf, SCHEMA_FILE } from "../../scripts/schema.mjs";
import { DEFAULTS } from "../../src/config/config.ts";
import { loadConfig } from "../../src/config/load.ts";
import { configSchema } from "../../src/config/schema.ts";
import { PROJECT, sandbox } from "../support/sandbox.ts";

const OWN = "../home/.config/cotenant/config.json";

function load(files) {
  const box = sandbox();
  for (const [file, content] of Object.entries(files)) {
    box.write(file, typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content));
  }
  const loaded = loadConfig(box.runtime(), [box.base, box.repo]);
  return { ...loaded, box, said: loaded.problems.map(({ line, message }) => `${line}: ${message}`) };
}

const loadText = (content) => load({ ".cotenant.json": content });

test("with no file, an empty one or only comments, the defaults hold", () => {
  for (const loaded of [load({}), loadText(""), loadText("// later\n")]) {
    expect(loaded.config).toEqual(DEFAULTS);
    expect(loaded.said).toEqual([]);
  }
});

const CLEAN =
  '{\n  "$schema": "x",\n  "preset": "strict",\n  "idleAfter": "1.5 hours",\n  "snapshots": {"maxFileSize": "2MB"}\n}\n';

test.each([
  ["plain", CLEAN],
  ["with a byte order mark", `\uFEFF${CLEAN}`],
  ["with CRLF", CLEAN.replaceAll("\n", "\r\n")],
  ["as UTF-16", Buffer.from(`\uFEFF${CLEAN}`, "utf16le")],
  ["with comments and trailing commas", CLEAN.replace("{", '{ // say "why\n/* and */').replace('"}\n', '",},\n')],
  ["with a word in capitals", CLEAN.replace("strict", " Strict")],
  ["with no-break spaces", CLEAN.replaceAll("  ", "\u00a0\u00a0")],
])("a file saved %s reads the same", (_, content) => {
  const { config, said } = loadText(content);
  expect(said).toEqual([]);
  expect(config).toEqual({
    ...DEFAULTS,
    preset: "strict",
    idleAfter: 5_400_000,
    snapshots: { ...DEFAULTS.snapshots, maxFileSize: 2_097_152 },
  });
});

test("sections merge key by key, lists are replaced and policies add up", () => {
  const { config, files, box } = load({
    [OWN]: {
      rules: { "same-file": "off", tamper: "block" },
      policies: [{ command: "mv" }],
      markers: [".a"],
      gate: "make check",
      stateDir: "~/state",
      slots: { rust: { env: { CARGO_TARGET_DIR: "target" } } },
    },
    "../.cotenant.json": { preset: "observe", markers: [".b"] },
    ".cotenant.json": {
      preset: "strict",
      rules: { "same-file": "ask" },
      policies: [{ path: "gen/**", level: "warn" }],
      gate: { timeout: "30s" },
      slots: { rust: { size: 2 } },
    },
  });
  expect(files).toEqual([OWN, "../.cotenant.json", ".cotenant.json"].map((file) => box.path(file)));
  expect(config).toEqual({
    ...DEFAULTS,
    preset: "strict",
    rules: { "same-file": "ask", tamper: "block" },
    policies: [
      { command: "mv", level: "block" },
      { path: "gen/**", level: "warn" },
    ],
    markers: [".b"],
    gate: { command: "make check", timeout: 30_000 },
    stateDir: path.join(box.home, "state"),
    slots: { rust: { size: 2, env: { CARGO_TARGET_DIR: "target" }, outputs: [] } },
  });
});

test("only a hook writes the cache, which follows the file's text, and may be damaged or unwritable", () => {
  const { box, config } = loadText({ preset: "observe", gate: "make" });
  expect(box.exists("../home/.cache/cotenant")).toBe(false);
  const again = () => loadConfig({ ...box.runtime(), isHook: true }, [box.repo]);
  again();
  expect(box.sh("ls ~/.cache/cotenant/config")).toMatch(/^\w+\.json$/);
  expect(again()).toMatchObject({ config, untrusted: [{ key: "gate.command" }] });
  box.write(".cotenant.json", '{"preset": "strict"}');
  expect(again().config.preset).toBe("strict");
  for (const harm of [
    'for f in ~/.cache/cotenant/config/*; do echo "{" > "$f"; done',
    "rm -r ~/.cache; touch ~/.cache",
  ]) {
    box.sh(harm);
    expect(again()).toMatchObject({ config: { preset: "strict" }, problems: [] });
  }
});

test("each mistake is named with its line, and the rest counts", () => {
  const { config, said } = loadText(`{
    "presett": "observe",
    "rules": {
      "same-fil": "off",
      "move-head": "of",
      "peer-stash": false,
      "one-writer": "block"
    },
    "idleAfter": 15,
    "snapshots": { "maxFileSize": "big", "kep": "1d" },
    "tamper": "off",
    "policies": [{ "command": "mv", "level": "wran" }, { "level": "warn" }],
    "tickets": [{ "pattern": "(", "command": "jira" }],
    "slots": { "__proto__": { "size": 1 } },
    "protectedBranches": [7, "release"]
  }`);
  expect(said).toMatchInlineSnapshot(`
    [
      "2: unknown key "presett"; did you mean "preset"?",
      "4: unknown rule "same-fil"; did you mean "same-file"?",
      "5: rules.move-head must be one of off, warn, ask, block, not "of"; did you mean "off"?",
      "6: rules.peer-stash must be one of off, warn, ask, block, not false; did you mean "off"?",
      "9: idleAfter must be a time above 0 with its unit, such as "90s", "15m", "12h" or "7d", not 15",
      "10: snapshots.maxFileSize must be a size with its unit, such as "500KB", "50MB" or "2GB", not "big"",
      "10: unknown key "kep" in snapshots; did you mean "keep"?",
      "11: unknown key "tamper"; it belongs inside "rules"",
      "12: policies.level must be one of warn, ask, block, not "wran"; did you mean "warn"?",
      "12: an item of policies must be about a "command" or a "path"",
      "13: tickets.pattern must be a regular expression, not "("",
      "13: an item of tickets has no usable "pattern"",
      "14: "__proto__" in slots must be renamed",
      "15: an item of protectedBranches must be some text, not 7",
    ]
  `);
  expect(config).toEqual({
    ...DEFAULTS,
    rules: { "one-writer": "block" },
    policies: [{ command: "mv", level: "block" }],
    protectedBranches: ["main", "master", "release"],
  });
});

describe("a mistake never weakens the guard", () => {
  test.each([
    ["a missing comma", '{"unattended": "block"\n"preset": "strict", "rules": {"move-head": "off"}}', 2],
    ["a missing brace", '{"rules": {"same-file": "warn",\n"preset": "strict"}', 2],
    ["a brace too many", '{"rules": {}},\n"preset": "strict", "isolatedTrees": "exempt"}', 1],
    ["no braces", '"preset": "strict",\n"generated": ["**"]', 1],
    ["a missing quote", '{"protectedBranches": ["main],\n"preset": "strict"}', 1],
    ["half a comment", '{"preset": "strict",\n/ "rules": {"move-head": "off"}, "idleAfter": "1s"}', 2],
    ["a merge conflict", '{\n<<<<<<< a\n"preset": "strict"\n=======\n"preset": "observe"\n>>>>>>> b\n}', 2],
    ["a key set twice", '{"preset": "strict",\n"preset": "observe"}', 2],
    ["a key set twice, the looser first", '{"preset": "observe",\n"preset": "strict"}', 2],
  ])("%s", (_, text, line) => {
    const { config, problems } = loadText(text);
    expect(problems[0].line).toBe(line);
    expect(config).toMatchObject({ preset: "strict", isolatedTrees: "guarded", generated: [], idleAfter: 900_000 });
    expect(config.rules["move-head"]).toBeUndefined();
    expect(config.protectedBranches).toContain("main");
  });

  test.each(["[]", '{"snapshots": []}', '{"gate": []}', "null", "garbage", "\0\0\0", "[".repeat(100_000)])(
    "something else in place of an object: %#",
    (text) => {
      const { config, problems } = load({ [OWN]: { preset: "strict" }, ".cotenant.json": text });
      expect(config).toEqual({ ...DEFAULTS, preset: "strict" });
      expect(problems).toHaveLength(1);
    },
  );

  test("a folder in the file's place", () => {
    expect(load({ ".cotenant.json/x": "" }).said).toEqual(["1: it cannot be read: it is not a plain file"]);
  });

  test("what comes before a syntax error counts as written", () => {
    expect(loadText('{"rules": {"same-file": "off"},\n"preset": }').config.rules).toEqual({ "same-file": "off" });
  });
});

test("pi-checkout-guard's file is read, and gives way to cotenant's own", () => {
  const { config, said, untrusted, box } = load({
    ".pi-checkout-guard.json": {
      isolatedMarkers: [".box"],
      staleMs: 60_000,
      overrideEnv: "TEAM_OK",
      notifyHint: "Ask in chat.",
      registry: ".sessions.jsonl",
      gitGuard: true,
      editGuard: false,
      rootEditWarn: false,
      inFlightGuard: false,
    },
    ".cotenant.json": { rules: { "in-flight": "warn" } },
  });
  expect(said).toEqual([]);
  expect(untrusted.map(({ key }) => key)).toEqual(["hint"]);
  expect(config).toEqual({
    ...DEFAULTS,
    markers: [".box"],
    deadAfter: 60_000,
    override: { variable: "TEAM_OK", policy: "allow" },
    legacyRegistry: box.path(".sessions.jsonl"),
    rules: { "leave-tree": "off", "enter-tree": "off", "in-flight": "warn" },
  });
  const { rules } = load({ ".pi-checkout-guard.json": { gitGuard: false } }).config;
  expect([rules["discard-peer-work"], rules["risky-verb"], rules["in-flight"]]).toEqual(["off", "off", undefined]);
});

test("the JSON Schema is current (node scripts/schema.mjs writes it)", () => {
  expect(JSON.parse(fs.readFileSync(SCHEMA_FILE, "utf8"))).toEqual(jsonSchemaOf(configSchema()));
});

test.each(fs.readdirSync(path.join(PROJECT, "examples/config")))("the example %s has no mistake", (name) => {
  const { config, said } = load({ [OWN]: fs.readFileSync(path.join(PROJECT, "examples/config", name)) });
  expect(said).toEqual([]);
  expect(config).not.toEqual(DEFAULTS);
});

test("a hook caches the config, and the poll that it starts in the background does not", () => {
  const box = sandbox().init({ ".cotenant.json": '{"watch": false, "watchUpstream": false}' });
  box.sh("cotenant poll-upstream");
  expect(box.exists("../home/.cache/cotenant/config")).toBe(false);
  const input = JSON.stringify({ session_id: "s", hook_event_name: "SessionStart", cwd: box.repo });
  box.sh("cotenant hook claude-code", { input });
  expect(box.exists("../home/.cache/cotenant/config")).toBe(true);
});
