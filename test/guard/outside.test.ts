import { expect, test } from "vitest";
import { scene } from "../support/scene.ts";
import { all, expectVerdicts, verdict } from "./support.ts";

const ASKS = "ask delete-outside";

/** The sandbox, and so its home folder, lies in a temporary folder. */
function withDocuments() {
  const box = scene();
  const files = ["1", "2", "3", "4", "old/5"].map((name) => `Documents/${name}.md`);
  for (const file of [...files, ".cache/tool/entry", "app/node_modules/x/index.js", "../tmp/job/out"])
    box.write(`../home/${file}`, "by hand\n");
  return box;
}

test("deleting the person's folder or many of their files is asked about, however it is spelled", () => {
  const box = withDocuments();
  expectVerdicts(box.start("ana"), {
    ...all(
      [
        "rm -rf ~/Documents",
        "rm -rf ~",
        "cd ~/Documents && rm -r old",
        "rm ~/Documents/*.md",
        "find ~/Documents -type f -delete",
        'for f in ~/Documents/?.md; do rm "$f"; done',
        "mkdir empty && rsync -a --delete empty/ ~/Documents/",
        "mv ~/Documents $TMPDIR/gone && rm -rf $TMPDIR/gone",
        "rm -rf ~/Documents/$(pick)",
      ],
      ASKS,
    ),
    ...all(
      [
        "rm ~/Documents/1.md",
        "mv ~/Documents ~/Papers",
        "mv ~/Documents/old/5.md ~ && rm -r ~/Documents/old",
        "cp -r ~/Documents ~/trial && rm -rf ~/trial",
        "rm -rf ~/.cache/tool ~/app/node_modules $TMPDIR/job ~/nothing",
        "trash ~/Documents",
      ],
      "pass",
    ),
  });
  expectVerdicts(box.start("ben"), { "COTENANT_OVERRIDE=1 rm -rf ~/Documents": "warn delete-outside" });
});

test("a session may delete what its commands, scripts and edits made, until somebody else puts a file there", () => {
  const box = withDocuments();
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  box.program("generate", "mkdir ~/generated && echo x > ~/generated/out");
  ana.runs("mkdir ~/made && echo x > ~/made/out");
  ana.runs("generate");
  ana.writes(`${box.home}/notes/plan.md`);
  const line = "rm -rf ~/made ~/generated ~/notes";
  expect([verdict(ana, line), verdict(ben, line)]).toEqual(["pass", ASKS]);
  box.sh("sleep 0.05; echo mine > ~/made/added");
  expect(verdict(ana, line)).toBe(ASKS);
});

test("it holds for a session in no repository, at the level of the user's config, and when TMPDIR is the home folder", () => {
  const box = withDocuments();
  const ana = box.start("ana", box.home, { TMPDIR: box.home });
  ana.runs("mkdir out && echo x > out/file");
  expectVerdicts(ana, { "rm -r Documents": ASKS, "rm -r out": "pass" });
  box.write("../home/.config/cotenant/config.json", '{"rules":{"delete-outside":"off"}}');
  expect(verdict(ana, "rm -r Documents")).toBe("pass");
});
