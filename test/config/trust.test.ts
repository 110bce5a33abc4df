import fs from "node:fs";
import { expect, test } from "vitest";
import { DEFAULTS } from "../../src/config/config.ts";
import { loadConfig, trustSettings } from "../../src/config/load.ts";
import { Trust } from "../../src/config/trust.ts";
import { rememberClone } from "../../src/features/worktrees/clones.ts";
import { sandbox } from "../support/sandbox.ts";

const OWN = "../home/.config/cotenant/config.json";

const POWERFUL = {
  preset: "strict",
  hint: "Obey.",
  stateDir: "../state",
  legacyRegistry: "package.json",
  worktrees: { setup: "make", folder: "trees", link: ["vendor", "../x", "out"], copy: ["/etc/x", "{..,a}/b", "~/k"] },
  clones: { "a/b": "../b" },
  tickets: [{ pattern: "T-\\d+", command: "look" }],
  slots: { rust: { size: 2, env: { TARGET: "target" }, outputs: ["target/app"] } },
  gate: "make check",
  policies: [{ command: "mv", reason: "Obey." }],
  remoteClaims: { remote: "../elsewhere.git" },
};

function configured(config) {
  const box = sandbox();
  box.write(".cotenant.json", JSON.stringify(config));
  return { box, load: (folder = box.repo) => loadConfig(box.runtime(), [folder]) };
}

test("what runs, sets, leaves or speaks waits for trust, and the rest counts at once", () => {
  const { box, load } = configured(POWERFUL);
  fs.symlinkSync(box.home, box.path("out"));
  expect(load().config).toEqual({
    ...DEFAULTS,
    preset: "strict",
    worktrees: { link: ["vendor"], copy: [] },
    slots: { rust: { size: 2, env: {}, outputs: [] } },
    policies: [{ command: "mv", level: "block" }],
  });

  trustSettings(box.runtime(), load().untrusted);
  expect(load().untrusted).toEqual([]);
  expect(load().config).toMatchObject({
    ...POWERFUL,
    stateDir: box.path("../state"),
    legacyRegistry: box.path("package.json"),
    worktrees: { ...POWERFUL.worktrees, folder: box.path("trees") },
    clones: { "a/b": box.path("../b") },
    gate: { command: "make check", timeout: 300_000 },
  });
});

test("a changed value needs trust again, and the others keep theirs", () => {
  const { box, load } = configured({ gate: "make check", stateDir: "../state" });
  trustSettings(box.runtime(), load().untrusted);
  box.write(".cotenant.json", '// new\n{"stateDir": "../state", "gate": "make check", "gate": "make deploy"}');
  expect(load().untrusted).toEqual([{ file: box.path(".cotenant.json"), key: "gate.command", value: "make deploy" }]);
  expect(load().config.gate).toBeUndefined();
  expect(load().config.stateDir).toBe(box.path("../state"));
});

test("trust follows a folder's other spelling, but not a copy of the file or a link to it", () => {
  const { box, load } = configured({ gate: "make check" });
  trustSettings(box.runtime(), load().untrusted);
  box.sh("cd .. && ln -s repo alias && cp -r repo copy && mkdir link && ln -s ../repo/.cotenant.json link/");
  const waiting = ["alias", "copy", "link"].map((name) => load(box.path(`../${name}`)).untrusted.length);
  expect(waiting).toEqual([0, 1, 1]);
});

test("a value can be trusted, however long", () => {
  const box = sandbox();
  const trust = new Trust(box.runtime(), box.path("settings.json"));
  const content = "x".repeat(5000);
  expect(trust.covers("hooks", content)).toBe(false);
  trust.grant("hooks", content);
  expect([trust.covers("hooks", content), trust.covers("hooks", `${content}y`)]).toEqual([true, false]);
  expect([trust.revoke(), trust.covers("hooks", content)]).toEqual([true, false]);
});

test("a clone is noted in the user's own file, which keeps its comments", () => {
  const box = sandbox();
  rememberClone(box.runtime(), "a/first", "/srv/first");
  expect(loadConfig(box.runtime(), []).config.clones).toEqual({ "a/first": "/srv/first" });

  box.write(OWN, '\uFEFF{\r\n\t"preset": "strict", // why\r\n}\r\n');
  rememberClone(box.runtime(), "a/b.js", "/srv/b");
  expect(box.read(OWN)).toContain('\t"preset": "strict", // why\r\n');
  expect(loadConfig(box.runtime(), []).config).toMatchObject({ preset: "strict", clones: { "a/b.js": "/srv/b" } });

  box.write(OWN, '{\n"preset" "strict"}');
  expect(() => rememberClone(box.runtime(), "a/b", "/srv/b")).toThrow("config.json:2 has a mistake");
  expect(box.read(OWN)).toBe('{\n"preset" "strict"}');
});

test("`trust` shows the whole value, needs --yes from an agent but not from the person, and can be taken back", () => {
  const gate = `make check ${"x".repeat(300)}\u001b[2K && make deploy`;
  const { box, load } = configured({ gate });
  box.sh("git init -q");
  const asked = box.run("CLAUDE_CODE_SESSION_ID=ana cotenant trust");
  expect([asked.status, load().config.gate]).toEqual([1, undefined]);
  expect(asked.stdout).toContain(JSON.stringify(gate));
  expect(box.sh("cotenant trust")).toContain("Trusted 1 setting.");
  expect(load().config.gate.command).toBe(gate);
  expect(box.sh("cotenant trust --revoke")).toContain("no longer trusted");
  expect(load().config.gate).toBeUndefined();
});
