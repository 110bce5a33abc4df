import fs from "node:fs";
import { expect, test } from "vitest";
import { answerHook } from "../../src/clients/hook.ts";
import { scene } from "../support/scene.ts";
import { serverOf } from "./support.ts";

test("the tools act as the session of the server's client", async () => {
  const box = scene();
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  ana.edits("a.txt");
  ben.edits("a.txt", 18);
  ana.hears();
  const [ours, theirs] = await Promise.all([serverOf(ben, { CLAUDE_CODE_SESSION_ID: ana.id }), serverOf(ana)]);

  expect(await ours.call("status")).toMatchObject({
    caller: ben.id,
    sessions: [{ files: ["a.txt"] }, { name: "ben" }],
  });
  const [own] = (await ours.call("diff")).files;
  expect(own.patch).toContain("+line 18 by ben");
  expect(own.patch).not.toContain("ana");
  expect((await ours.call("diff", { session: "ana", paths: ["a.txt"] })).files[0].patch).toContain("+line 2 by ana");
  expect(await ours.call("explain", { command: "git reset --hard 2>/dev/null" })).toMatchObject({
    level: "block",
    findings: [{ rule: "discard-peer-work", work: [{ what: expect.stringContaining("a.txt") }] }],
  });
  expect(await ours.call("explain", { command: "touch made" })).toMatchObject({ level: "allow" });
  expect(box.exists("made")).toBe(false);
  expect(await ours.call("snapshots", { path: "a.txt", limit: 1 })).toMatchObject({ snapshots: [{}], more: true });

  expect(await ours.call("claim", { name: "db", paths: ["db/**"] })).toMatchObject({ claim: { holder: ben.id } });
  expect((await theirs.call("claim", { name: "db" })).error).toContain('"db" is held by "ben"');
  expect((await theirs.call("release", { name: "db" })).error).toContain("not yours");
  expect(await ours.call("release", { name: "db" })).toMatchObject({ released: true });

  await ours.call("tell", { session: "ana", text: "Please commit." });
  expect(ana.hears()).toContain('a message from session "ben": "Please commit."');
});

test("a subagent is known from the hook that saw its call start, and works where it stands", async () => {
  const box = scene();
  box.sh("git worktree add -q ../side");
  const ana = box.start("ana");
  const [one, two] = [ana.subagent("one"), ana.subagent("two", "../side")];
  ana.edits("a.txt");
  two.edits("a.txt");
  const { callAs } = await serverOf(ana);
  expect((await callAs(one, "claim", { name: "x" })).claim.holder).toBe(`${ana.id}/${one.agentId}`);
  expect((await callAs(two, "claim", { name: "x" })).error).toContain("is held by");
  expect((await callAs(two, "diff", { paths: ["a.txt"] })).files).toMatchObject([{ tree: box.path("../side") }]);
  expect((await callAs(ana, "conflicts")).conflicts).toMatchObject([{ files: [{ path: "a.txt" }] }]);
});

test("a Codex session, which has no process, is known by what its client sends beside the call", async () => {
  const box = scene();
  const ana = box.start("ana");
  for (const session_id of ["one", "two"])
    answerHook("codex", JSON.stringify({ hook_event_name: "SessionStart", session_id, cwd: box.repo }), box.runtime());
  const { call } = await serverOf({ scene: box, cwd: box.repo, client: box.client() });
  const from = (id) => ({ sessionId: id, threadId: id });
  expect((await call("claim", { name: "x" }, from("two"))).claim.holder).toBe("two");
  expect((await call("claim", { name: "y" }, from(ana.id))).error).toContain("cannot tell which session");
});

test("with no session of its own it reads, but never acts as the person or as a neighbour", async () => {
  const box = scene();
  const ana = box.start("ana");
  box.sh("cotenant claim mine");
  const { call } = await serverOf({ scene: box, cwd: box.repo, client: box.client() }, ana.env);
  expect(await call("status")).toMatchObject({ caller: null, claims: [{ name: "mine" }] });
  const acts = { claim: { name: "x" }, release: { name: "mine" }, tell: { session: "ana", text: "hi" }, diff: {} };
  for (const [tool, input] of Object.entries(acts))
    expect((await call(tool, input)).error).toContain("cannot tell which session");
});

test("bad input is named, and nothing reaches outside the repository", async () => {
  const box = scene();
  box.sh("git init -q ../other && git init -q nested && ln -s ../other link && echo x > ../other/x");
  const { call } = await serverOf(box.start("ana"));
  const refused = [
    ["claim", { name: "x", as: "ben" }, "This tool takes name, note, paths, branch"],
    ["claim", { name: "x", remote: true }, "remote"],
    ["release", { name: "x", force: true }, "force"],
    ["tell", { session: "ana" }, "text"],
    ["snapshots", { limit: 0 }, "limit"],
    ["constructor", {}, "no tool"],
    ["snapshots", { path: "../other/x" }, "outside"],
    ["diff", { paths: ["link/x"] }, "outside"],
    ["claim", { name: "x", paths: [box.home] }, "outside"],
    ...["cd ../other && ls", "git -C ../other clean -fd", "rm ../other/x", "git -C nested status", "rm link/x"].map(
      (command) => ["explain", { command }, "outside"],
    ),
  ];
  for (const [tool, input, words] of refused)
    expect((await call(tool, input)).error, JSON.stringify(input)).toContain(words);
});

test("the content of an ignored file is never shown", async () => {
  const box = scene({ ".gitignore": ".env\n", "a.txt": "a\n" });
  box.sh("git worktree add -q ../side");
  const ana = box.start("ana", "../side");
  ana.writes(".env", "hunter2\n");
  ana.writes(".env", "hunter2x\n");
  const { call } = await serverOf(ana);
  const commands = ["touch ../repo/$(cat .env)", "touch ../repo/$(<.env)", "cd $(cat .env)", "xargs rm -r < .env"];
  const answers = [
    await call("status"),
    await call("diff"),
    await call("diff", { paths: [".env"] }),
    await call("snapshots", { path: ".env" }),
    ...(await Promise.all(commands.map((command) => call("explain", { command })))),
  ];
  expect(JSON.stringify(answers)).not.toContain("hunter2");
});

test("no tool runs a program that git's config names", async () => {
  const box = scene({ "a.txt": "a\n", ".gitattributes": "*.txt filter=f merge=m diff=d\n" }).addRemote();
  box.sh("git init -q sub && cd sub && echo s > s.txt && echo '* filter=g' > .gitattributes");
  box.sh("git -C sub add . && git -C sub commit -qm s && git add sub && git commit -qm sub");
  box.sh("git worktree add -q ../side && git clone -q . ../other");
  const [ana, ben] = [box.start("ana"), box.start("ben", "../side")];
  ana.writes("a.txt", "b\n");
  ben.writes("a.txt", "c\n");
  ana.runs("cotenant claim deploy --remote");
  // The lease's keeper is a process of its own, which would also ask the remote.
  box.program("note", `[ -z "$IN_SERVER" ] || echo "$1" >> '${box.base}/ran'; exit 1`);
  const keys = "core.fsmonitor filter.f.clean filter.f.smudge merge.m.driver diff.d.textconv diff.external";
  for (const key of `${keys} core.sshCommand`.split(" ")) box.sh(`git config ${key} 'note ${key}'`);
  box.sh("git config extensions.worktreeConfig true && git -C ../side config --worktree filter.f.process 'note tree'");
  box.sh("git -C sub config filter.g.clean 'note submodule' && git -C ../other config filter.o.clean 'note other'");
  box.sh("git remote set-url origin 'ext::note remote' && git config protocol.ext.allow always");
  box.write("../other/.git/info/attributes", "* filter=o\n");
  for (const hook of ["post-index-change", "reference-transaction", "pre-push"])
    fs.writeFileSync(box.path(`.git/hooks/${hook}`), "#!/bin/sh\nnote hook\n", { mode: 0o755 });
  box.sh("touch -t 203001010000 sub/s.txt ../other/a.txt");

  const { call } = await serverOf(ana, { IN_SERVER: "1" });
  expect((await call("status")).trees).toMatchObject([{ problem: null }, { problem: null }]);
  expect((await call("diff")).files).toMatchObject([{ path: "a.txt" }]);
  expect((await call("conflicts")).conflicts).toHaveLength(1);
  await call("snapshots", { path: "a.txt" });
  const commands = [
    "git pull",
    "git stash -u",
    "rm -rf sub ../side",
    "git -C ../other reset --hard",
    "rm -rf ../other",
  ];
  const piped = ["git -C ../other diff | git apply", "git -c alias.d='-C ../other diff' d | git apply"];
  for (const command of [...commands, ...piped]) await call("explain", { command });
  expect((await call("release", { name: "deploy" })).error).toContain("released in this clone");
  expect(box.exists("../ran") && box.read("../ran")).toBe(false);

  box.run("git status", { env: { IN_SERVER: "1" } });
  expect(box.read("../ran")).toContain("submodule");
});
