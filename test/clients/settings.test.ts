import fc from "fast-check";
import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import { clientNamed } from "../../src/clients/catalog.ts";
import { expectedHooks, isOurCommand } from "../../src/clients/registration/hooks.ts";
import {
  hooksIn,
  priorStateOf,
  whyClientSkips,
  withHooks,
  withoutHooks,
} from "../../src/clients/registration/json-hooks.ts";

function editor(id) {
  const client = clientNamed(id);
  const wanted = expectedHooks(client, { scope: "user", env: { HOME: "/home/dev" }, platform: "linux" });
  return {
    wanted,
    found: (text) => hooksIn(text, client.setup().format),
    install: (text, prior = priorStateOf(text)) => withHooks(text, client.setup().format, wanted, prior),
    uninstall: (text, prior) => withoutHooks(text, client.setup().format, prior),
  };
}

function expectRoundTrip(id, text) {
  const { wanted, found, install, uninstall } = editor(id);
  const installed = install(text);
  expect(found(installed)).toHaveLength(wanted.length);
  expect(install(installed, priorStateOf(text))).toBe(installed);
  expect(uninstall(installed, priorStateOf(text))).toBe(text);
}

test.each([
  "",
  "\n",
  "// only a comment",
  "{}",
  "{ }\n",
  "{\n}\n",
  "{ /* nothing yet */ }",
  "{ // nothing yet\n}",
  '{"version":1}',
  '{"hooks":{}}',
  '{"hooks":{"Stop":[],"stop":[ ]}}',
  '{\n  "a": 1, // why, then\n}\n',
  '{\n  "a": 1 // why, then\n}\n',
  '{ "a": 1\n, "b": 2\n}',
  '{"hooks": {"Stop": []}, "hooks": {"Stop": [{"hooks": []}]}}',
])("%j comes back byte for byte", (text) => {
  for (const id of ["claude-code", "cursor"]) expectRoundTrip(id, text);
});

test("any layout of blanks, comments and trailing commas comes back byte for byte", () => {
  const gap = fc.constantFrom("", "", " ", "\n", "\r\n\t", " // a, }\n", "/* ], */", "\n\n    ");
  const container = (open, items, close) =>
    fc.tuple(items, fc.infiniteStream(gap), fc.boolean()).map(([list, gaps, trailing]) => {
      const next = () => gaps.next().value;
      const inner = list.map((item) => next() + item + next()).join(",");
      return open + inner + (trailing && list.length > 0 ? "," : "") + next() + close;
    });
  const some = (members) =>
    fc
      .shuffledSubarray(Object.keys(members))
      .chain((keys) => fc.tuple(...keys.map((key) => members[key].map((value) => `"${key}": ${value}`))));
  const list = container("[", fc.array(fc.constant('{"hooks":[{"command":"fmt // x"}]}'), { maxLength: 2 }), "]");
  const hooks = container("{", some({ Stop: list, stop: list, Other: list }), "}");
  const file = container("{", some({ hooks, version: fc.constant("1"), model: fc.constant('"a//b"') }), "}");
  fc.assert(
    fc.property(file, fc.constantFrom("claude-code", "cursor"), (text, id) => expectRoundTrip(id, text)),
    { numRuns: 200 },
  );
});

test("what is added is laid out like the rest of the file", () => {
  const text = `${JSON.stringify({ model: "opus", hooks: { Stop: [{ hooks: [] }] } }, undefined, 4)}\n`;
  const installed = editor("claude-code").install(text);
  expect(installed).toBe(`${JSON.stringify(JSON.parse(installed), undefined, 4)}\n`);
});

test("what the user added since the install stays, even beside our hook", () => {
  const { install, uninstall } = editor("claude-code");
  const settings = JSON.parse(install("{}"));
  settings.hooks.Stop[0].hooks.push({ command: "notify" });
  settings.hooks.PreToolUse.push({ hooks: [{ command: "audit" }] });
  const rest = uninstall(JSON.stringify({ ...settings, model: "opus" }, undefined, 2), priorStateOf("{}"));
  expect(JSON.parse(rest)).toEqual({
    hooks: { PreToolUse: [{ hooks: [{ command: "audit" }] }], Stop: [{ hooks: [{ command: "notify" }] }] },
    model: "opus",
  });
});

test("an older or doubled registration is replaced, and with no receipt a file of only our hooks goes", () => {
  const { wanted, found, install, uninstall } = editor("claude-code");
  const old = { hooks: [{ command: "node /old/cotenant/dist/cli.js hook claude-code" }] };
  const installed = install(JSON.stringify({ hooks: { PreToolUse: [old, old], Notification: [old] } }), {});
  expect(found(installed)).toHaveLength(wanted.length);
  expect(parse(installed).hooks.Notification).toBeUndefined();
  expect(uninstall(installed, undefined)).toBeUndefined();
});

test.each([
  ["cotenant hook codex", true],
  ["npx cotenant hook codex", true],
  ["'/a & b/cotenant' hook codex || echo '{}'", true],
  ["./audit.sh && cotenant hook codex", false],
  ["/srv/cotenant/scripts/other hook codex", false],
  ["./not-cotenant hook codex", false],
  ["cotenant status --line", false],
])("%s is ours: %s", (command, ours) => expect(isOurCommand(command)).toBe(ours));

test.each([
  ["[]", 1, "the file should be a JSON object"],
  ['{\n"hooks": []}', 2, '"hooks" should be a JSON object'],
  ['{"hooks": {\n\n"Stop": {}}}', 3, '"hooks.Stop" should be a JSON array'],
])("%j has the wrong shape, and its line is named", (text, line, message) => {
  expect(() => editor("claude-code").install(text)).toThrow(expect.objectContaining({ line, message }));
});

test.each([
  ["claude-code", '\uFEFF{"url": "a//b"}', undefined],
  ["gemini", "// why\n{}", undefined],
  ["gemini", '{"a": 1,}', "not plain JSON"],
  ["codex", "\uFEFF{}", "byte order mark"],
  ["copilot", "{} // why", "comments"],
])("%s skips %j: %s", (id, text, why) => {
  expect(whyClientSkips(Buffer.from(text), clientNamed(id).setup().format)).toEqual(
    why && expect.stringContaining(why),
  );
});
