import fc from "fast-check";
import { expect, test } from "vitest";
import { deadRules } from "../../src/clients/claude-code/permissions/dead.ts";
import { fitsCommand } from "../../src/clients/claude-code/permissions/rule.ts";
import { permissionsOf } from "../../src/clients/claude-code/settings.ts";
import { sandbox } from "../support/sandbox.ts";
import { doctor, SETTINGS } from "./support.ts";

const PLACES = { cwd: "/shop", home: "/home/dev" };

const layer = (permissions, level = "user", more = {}) => ({
  level,
  file: `/${level}.json`,
  base: "/shop",
  fields: { permissions, ...more },
});

const deadIn = (...layers) => deadRules(permissionsOf(layers, { trusted: true }), PLACES).map(({ rule }) => rule.text);

test.each([
  ["Bash(git *)", "Bash(git status)", true],
  ["Bash(git:*)", "Bash(git push *)", true],
  ["Bash(git push *)", "Bash(git push:*)", true],
  ["Bash", "Bash(ls)", true],
  ["Bash(* --force*)", "Bash(git push --force *)", true],
  ["Bash(git push *)", "Bash(git *)", false],
  ["Bash(git push)", "Bash(git push *)", false],
  ["Bash(git * main)", "Bash(git push *)", false],
  ["Bash(git *)", "Bash(gitk)", false],
  ["Bash(ls *)", "Bash", false],
  ["Edit(src/**)", "Edit(./src/api/*.ts)", true],
  ["Read(*.env)", "Edit(/config/a.env)", true],
  ["Edit(src/*.ts)", "Edit(src/**/*.ts)", false],
  ["Edit(/a.md)", "Edit(a.md)", false],
  ["Edit(src/?.ts)", "Edit(src/*.ts)", false],
  ["Edit(src/**)", "Read(src/**)", false],
  ["Edit", "Edit(src/**)", false],
  ["mcp__db", "mcp__db__query", true],
  ["mcp__db__query", "mcp__db__query__all", false],
  ["WebFetch(domain:example.com)", "WebFetch(domain:example.com)", true],
  ["Write(src/**)", "Edit(src/a.ts)", false],
])("deny %s shadows allow %s: %s", (deny, allow, isShadowed) => {
  expect(deadIn(layer({ deny: [deny], allow: [allow] })).includes(allow)).toBe(isShadowed);
});

test("a rule that is called shadowed matches no command that its shadow misses", () => {
  const text = (pieces) =>
    fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 4 }).map((all) => all.join(""));
  const pattern = text(["a", "b", " a", " *", "*"]).filter((each) => !each.startsWith(" "));
  fc.assert(
    fc.property(pattern, pattern, text(["a", "b", " a", " b"]), (deny, allow, command) => {
      const isShadowed = deadIn(layer({ deny: [`Bash(${deny})`], allow: [`Bash(${allow})`] })).length > 0;
      return !(isShadowed && fitsCommand(allow, command)) || fitsCommand(deny, command);
    }),
    { numRuns: 3000 },
  );
});

test("managed settings can void every other rule", () => {
  const managed = layer({ deny: ["Bash(rm *)"] }, "managed", { allowManagedPermissionRulesOnly: true });
  expect(deadIn(layer({ ask: ["Bash(mv *)"] }), managed)).toEqual(["Bash(mv *)"]);
});

test("doctor names each dead rule, what shadows it and where it would work", () => {
  const box = sandbox({
    ".claude/settings.json": JSON.stringify({
      permissions: { ask: ["Bash", "Bash(git push *)"], deny: ["Write(.env)", "Edit(/usr/bin/**)", "Edit(/src/**)"] },
    }),
  });
  const sandboxed = { enabled: true, autoAllowBashIfSandboxed: true };
  box.write(SETTINGS, JSON.stringify({ permissions: { deny: ["Bash(git *)"] }, sandbox: sandboxed }));
  const lines = doctor(box).match(/^\S+ permissions:.*/gm);
  expect(lines).toEqual([
    expect.stringMatching(/^problem .*deny rule "Write\(.env\)" .* would work as "Edit\(.env\)"/),
    expect.stringMatching(/^problem .*"Edit\(\/usr\/bin\/\*\*\)" .* takes two: "Edit\(\/\/usr\/bin\/\*\*\)"/),
    expect.stringMatching(/^problem .*ask rule "Bash" .*autoAllowBashIfSandboxed.* at the hook/),
    expect.stringMatching(
      /^warning .*"Bash\(git push \*\)" in \S+repo.* deny rule "Bash\(git \*\)" in \S+home.* narrowed/,
    ),
  ]);
});
