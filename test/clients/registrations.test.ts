// The registrations that are no JSON, those that share a folder, and the clients' versions.
import fs from "node:fs";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { sandbox } from "../support/sandbox.ts";

const CONFIG = "../home/.kimi-code/config.toml";
const OWN_HOOK = '[[hooks]]\nevent = "Stop"\ncommand = "say done"\n';

test.each(
  Object.entries({
    empty: "",
    "with tables and comments": `# Mine\nmodel = "k2"\n\n${OWN_HOOK}\n# Keys\n[providers.a]\nkey = "x"\n`,
    "with no last line end": 'model = "k2"',
    "with a byte order mark and CRLF": `\uFEFFmodel = "k2"\r\n${OWN_HOOK.replaceAll("\n", "\r\n")}`,
    "with an empty list of hooks": 'hooks = []\nmodel = "k2"\n',
  }),
)("Kimi's config %s gets the hooks once, and its own bytes back", (_, text) => {
  const box = sandbox();
  box.write(CONFIG, text);
  box.sh("cotenant install kimi --yes");
  expect(box.sh("cotenant install kimi --yes")).toContain("Already installed");
  const { hooks } = parse(box.read(CONFIG).replace("\uFEFF", ""));
  expect(hooks.at(-1)).toEqual({ event: "SessionEnd", command: expect.stringContaining("hook kimi"), timeout: 3 });
  box.sh("cotenant uninstall kimi --yes");
  expect(fs.readFileSync(box.path(CONFIG), "utf8")).toBe(text);
});

test("what was added to Kimi's config after the install stays", () => {
  const box = sandbox();
  box.sh("cotenant install kimi --yes");
  box.write(CONFIG, `${box.read(CONFIG)}# Mine\n${OWN_HOOK}`);
  box.sh("cotenant uninstall kimi --yes");
  expect(box.read(CONFIG)).toBe(`# Mine\n${OWN_HOOK}`);
});

test.each([
  ['hooks = [{ event = "Stop", command = "say" }]\n', "inline list"],
  ["model = \n", "config.toml"],
])("Kimi's config %j is left untouched", (text, said) => {
  const box = sandbox();
  box.write(CONFIG, text);
  expect(box.run("cotenant install kimi --yes")).toMatchObject({ status: 1, stderr: expect.stringContaining(said) });
  expect(box.read(CONFIG)).toBe(text);
});

test("Kimi is not registered in a project, where it would read no hook", () => {
  const box = sandbox({ "a.txt": "" });
  expect(box.run("cotenant install kimi qwen --project --yes").stderr).toContain("reads no hooks from a project");
  expect([box.exists(".kimi-code"), box.exists(".qwen/settings.json")]).toEqual([false, true]);
});

test("Cline's hooks stand beside the user's own, and doctor misses one that is gone", () => {
  const box = sandbox({ "a.txt": "" });
  box.write("../home/.cline/hooks/PreToolUse", "mine");
  box.sh("cotenant install cline --yes");
  fs.rmSync(box.path("../home/.cline/hooks/PostToolUse.bash"));
  expect(box.run("cotenant doctor")).toMatchObject({ status: 1, stdout: expect.stringContaining("PostToolUse.bash") });
  box.sh("cotenant uninstall cline --yes");
  expect(fs.readdirSync(box.path("../home/.cline/hooks"))).toEqual(["PreToolUse"]);
});

test("the skill that VS Code and Copilot CLI share stays until both are uninstalled", () => {
  const box = sandbox();
  const hasSkill = () => box.exists("../home/.copilot/skills/cotenant/SKILL.md");
  box.sh("cotenant install copilot vscode --yes && cotenant uninstall vscode --yes");
  expect(hasSkill()).toBe(true);
  box.sh("cotenant uninstall copilot --yes");
  expect(hasSkill()).toBe(false);
});

test.each([
  ["0.153.3", true],
  ["0.177.3", false],
  ["0.1000.0", false],
])("Codex %s: install and doctor say that it is too old (%s), and when it runs no hook", (version, isOld) => {
  const box = sandbox({ "a.txt": "" });
  box.program("codex", `echo codex-cli ${version}`);
  for (const command of ["install codex --yes", "doctor"]) {
    const { stdout } = box.run(`cotenant ${command}`);
    expect(stdout.includes("Upgrade Codex to 0.177.3")).toBe(isOld);
    expect(stdout).toContain("not guarded with `--disable hooks`");
  }
});
