import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { pollUpstream } from "../../src/guard/notices/upstream.ts";
import { scopeAt } from "../../src/store/repository.ts";
import { listRemote, remoteGit } from "../../src/system/git/remote.ts";
import { MINUTE } from "../../src/system/time.ts";
import { bundled, start } from "../coordination/cast.ts";
import { CLI } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";

const WAIT = { timeout: 30_000 };
const ADVANCED = /origin\/main has advanced to \w{7} \(not fetched yet\)\.$/;

function withRemote() {
  const box = scene().addRemote();
  box.sh("git clone -q ../origin.git ../other");
  box.advance = () => box.sh("git commit -q --allow-empty -m theirs && git push -q", { cwd: "../other" });
  box.poll = () => pollUpstream(scopeAt(box.runtime()));
  box.ask = (timeout, env) =>
    listRemote(remoteGit(box.runtime(box.repo, env), box.path(".git")), "origin", ["HEAD"], {
      timeout,
      ownGroup: true,
    });
  return box;
}

/** Lets the hook start chores, through this command. */
function startingChores(box, ...self) {
  const runtime = box.runtime.bind(box);
  box.runtime = (...args) => ({ ...runtime(...args), self });
}

async function serve(box, server, scheme) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  box.sh(`git remote set-url origin ${scheme}://127.0.0.1:${server.address().port}/repo.git`);
  return server;
}

test("the hook starts a poll, and a later prompt tells of it, with nothing fetched", async () => {
  const box = withRemote();
  box.advance();
  const before = box.sh("git for-each-ref; git count-objects");
  startingChores(box, process.execPath, CLI);
  const ana = box.start("ana");
  await vi.waitFor(() => expect(box.exists(".git/cotenant/upstream.json")).toBe(true), WAIT);
  expect([ana.prompt().text, ana.prompt().text]).toEqual([expect.stringMatching(ADVANCED), ""]);
  expect(box.sh("git for-each-ref; git count-objects")).toBe(before);
});

test("upstream is mentioned once a turn at most, and never for what the session has already", () => {
  const box = withRemote();
  const ana = box.start("ana");
  const texts = [];
  for (const line of [1, 2]) {
    box.advance();
    box.poll();
    texts.push(ana.edits("a.txt", line).text);
  }
  expect([...texts, ana.prompt().text]).toEqual([expect.stringMatching(ADVANCED), "", expect.stringMatching(ADVANCED)]);
  box.advance();
  box.poll();
  ana.runs("git pull -q");
  ana.commits("b.txt");
  ana.runs("git push -q");
  expect(ana.prompt().text).toBe("");
});

test("the remote is asked every three minutes for all sessions together, and not at all if the config says so", () => {
  const box = withRemote();
  startingChores(box, "true");
  const turns = () => box.run("ls .git/cotenant/chores/upstream | tail -1").stdout.trim();
  box.configure({ watchUpstream: false });
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  expect(turns()).toBe("");
  box.configure({});
  for (const [minutes, turn] of [
    [0, "1.json"],
    [2, "1.json"],
    [4, "2.json"],
  ]) {
    box.skew = minutes * MINUTE;
    ana.prompt();
    ben.writes("b.txt");
    expect(turns()).toBe(turn);
  }
});

test("an offline remote is no news and no error", async () => {
  const box = withRemote();
  const ana = box.start("ana");
  await once((await serve(box, net.createServer(), "git")).close(), "close");
  box.poll();
  expect(ana.prompt()).toMatchObject({ text: "", toPerson: "" });
});

test("a hanging remote delays no hook", async () => {
  const box = withRemote();
  const connection = once(await serve(box, net.createServer(), "git"), "connection");
  startingChores(box, process.execPath, CLI);
  const ana = box.start("ana");
  const [socket] = await connection;
  expect([ana.edits("a.txt").text, ana.prompt().text]).toEqual(["", ""]);
  expect(socket.destroyed).toBe(false);
  socket.destroy();
});

test("the time limit ends the helper that git started, too", async () => {
  const box = withRemote();
  const connection = once(await serve(box, net.createServer(), "http"), "connection");
  const answer = box.ask(3000);
  const [socket] = await connection;
  await once(socket.resume(), "close");
  expect(answer).toEqual({ failure: "no answer in 3 s" });
});

test("a remote that wants a password gets no prompt", async () => {
  const box = withRemote();
  const refuse = (_, reply) => reply.writeHead(401, { "WWW-Authenticate": 'Basic realm="x"' }).end();
  await serve(box, http.createServer(refuse), "http");
  box.program("ask", 'touch "$HOME/asked"');
  box.sh("git config core.askPass ask");
  // Asking blocks its process, and this one must serve.
  const asker = bundled(
    box,
    `import { listRemote, remoteGit } from "./system/git/remote.ts";
    const git = remoteGit({ env: process.env }, process.cwd() + "/.git");
    console.log(JSON.stringify(listRemote(git, "origin", ["HEAD"], { ownGroup: true })));`,
  );
  const { stdout } = await start(box, [process.execPath, asker], { env: { GIT_ASKPASS: "ask", SSH_ASKPASS: "ask" } })
    .done;
  expect(JSON.parse(stdout).failure).toMatch(/prompts disabled|unable to get password/);
  expect(box.exists("../home/asked")).toBe(false);
});

test.each([
  ["the default", {}, /^ssh -o BatchMode=yes /],
  ["core.sshCommand", { config: "ssh -i key" }, /^ssh -i key -o BatchMode=yes /],
  ["GIT_SSH_COMMAND", { config: "other", env: { GIT_SSH_COMMAND: "ssh -F file" } }, /^ssh -F file -o BatchMode=yes /],
  ["GIT_SSH", { env: { GIT_SSH: "other" } }, /^other (?!.*BatchMode)/],
])("ssh runs in batch mode, and stays the user's own: %s", (_, { config, env }, line) => {
  const box = withRemote();
  for (const name of ["ssh", "other"]) box.program(name, `echo "${name} $*" > "$HOME/ssh.log"; exit 255`);
  box.sh(
    `git remote set-url origin ssh://127.0.0.1/repo.git${config ? ` && git config core.sshCommand '${config}'` : ""}`,
  );
  box.ask(undefined, env);
  expect(box.read("../home/ssh.log")).toMatch(line);
});

test("a poll does not bring back state that was deleted while it waited", () => {
  const box = withRemote();
  box.start("ana");
  box.program("answer", 'rm -r .git/cotenant && exec git-upload-pack "$@"');
  box.sh("git config remote.origin.uploadpack answer");
  box.poll();
  expect(box.exists(".git/cotenant")).toBe(false);
});
