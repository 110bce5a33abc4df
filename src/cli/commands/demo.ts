// One session and then two, in a scratch repository. Every verdict shown is the real hook's answer.

import path from "node:path";
import type { GenericReply } from "../../clients/generic/protocol.ts";
import { ScratchRepo } from "../../features/scratch/repo.ts";
import { UserError } from "../../system/errors.ts";
import { CliCommand } from "../command.ts";
import { commandRuntime } from "../context.ts";
import { paint, print } from "../output.ts";

const FILES = {
  "src/auth.ts": "export function login(user) {\n  return open(user);\n}\n",
  "notes.md": "# Notes\n",
  "src/cart.ts": "export function total(items) {\n  return sum(items);\n}\n",
};
const [LOGIN, CART] = ["fix-login", "tidy-cart"];

export const demoCommand = new CliCommand("demo")
  .summary("watch a person and two sessions share a scratch repository")
  .description(
    "Plays one session beside a person and then two, in a scratch repository and through the real hook: a question, a turn taken back, a block, the advice, a loss and the restore. It installs nothing and removes what it made.",
  )
  .examples("cotenant demo")
  .action(() => {
    const scratch = new ScratchRepo(commandRuntime(), FILES, { client: "claude-code", pid: process.pid });
    try {
      playAlone(scratch);
      playTogether(scratch);
    } finally {
      scratch.remove();
    }
  });

function playAlone(scratch: ScratchRepo): void {
  const notes = `${FILES["notes.md"]}Ask legal about the discount.\n`;
  heading("1. You jot something down while one agent works. It wants to start again, and you are asked first.");
  scratch.fire(CART, { type: "session-start", source: "startup" });
  scratch.fire(CART, { type: "prompt" });
  scratch.write("notes.md", notes);
  write(scratch, CART, "src/cart.ts", "export const total = () => 0;\n");
  shell(scratch, CART, "echo 'export {}' > src/attempt.ts", () => scratch.write("src/attempt.ts", "export {}\n"));
  expect(git(scratch, CART, "git checkout -- .").level === "ask", "the person was not asked");

  heading("2. You take back its turn instead. The shell's write goes too, and your line stays.");
  print(`${paint("cyan", "you")} $ cotenant undo ${CART} --turns 1`);
  say(scratch, scratch.cotenant(["undo", "--turns", "1", "--yes"], CART));
  expect(
    scratch.read("src/cart.ts") === FILES["src/cart.ts"] && scratch.read("notes.md") === notes,
    "the turn was not taken back",
  );
  scratch.git.text(["commit", "-qam", "Notes"]);
  scratch.fire(CART, { type: "prompt" });
}

function playTogether(scratch: ScratchRepo): void {
  heading("3. A second session joins in the same checkout.");
  scratch.fire(LOGIN, { type: "session-start", source: "startup" });
  write(scratch, LOGIN, "src/auth.ts", FILES["src/auth.ts"].replace("  return", "  checkPassword(user);\n  return"));
  write(scratch, LOGIN, "src/session.ts", "export const expiresAfter = 3600;\n");
  write(scratch, CART, "src/cart.ts", FILES["src/cart.ts"].replace("sum(items)", "sum(items) * 0.9"));

  heading(`4. ${CART} wants to start again, and is stopped.`);
  const refusal = git(scratch, CART, "git reset --hard");
  const advice = /^Instead: `(git .*)`$/m.exec(refusal.reason ?? "")?.[1];
  expect(refusal.level === "block" && advice !== undefined, "the reset was not refused with advice");

  heading("5. It takes the advice, which harms nobody and passes.");
  git(scratch, CART, advice);
  expect(scratch.read("src/cart.ts") === FILES["src/cart.ts"], "the advice did not revert the caller's file");

  heading(`6. A program does what no guard can foresee, and wipes out ${LOGIN}'s work.`);
  const saved = scratch.read("src/auth.ts");
  shell(scratch, CART, "node tidy.js", () => scratch.git.text(["checkout", "--", "."]));

  heading(`7. ${LOGIN} is told with its next call, and gets every byte back.`);
  const notice = shell(scratch, LOGIN, "ls src", () => undefined);
  const snapshot = /--from (\w+)/.exec(notice.context ?? "")?.[1];
  expect(snapshot !== undefined, "the victim was not told");
  const args = ["restore", "--yes", "--from", snapshot, "--", "src/auth.ts"];
  shell(scratch, LOGIN, `cotenant ${args.join(" ")}`, () => say(scratch, scratch.cotenant(args, LOGIN)));
  expect(scratch.read("src/auth.ts") === saved, "the file did not come back");

  heading("To guard your own repositories, run: cotenant install");
}

function write(scratch: ScratchRepo, session: string, file: string, content: string): void {
  print(`${paint("cyan", session)} writes ${file}`);
  scratch.writeAs(session, scratch.repo, file, content);
}

function shell(scratch: ScratchRepo, session: string, command: string, perform: () => void): GenericReply {
  print(`${paint("cyan", session)} $ ${command}`);
  const answer = scratch.call(session, scratch.repo, { kind: "shell", command }, perform);
  const text = answer.reason ?? answer.context;
  if (text) say(scratch, text, answer.reason ? "red" : "yellow");
  return answer;
}

const git = (scratch: ScratchRepo, session: string, command: string): GenericReply =>
  shell(scratch, session, command, () => scratch.git.text(command.split(" ").slice(1)));

function say(scratch: ScratchRepo, text: string, colour?: "red" | "yellow"): void {
  for (const line of text.replaceAll(scratch.repo + path.sep, "").split("\n"))
    print(`    ${colour ? paint(colour, line) : line}`);
}

const heading = (text: string): void => print(`\n${paint("bold", text)}`);

function expect(holds: boolean, otherwise: string): asserts holds {
  if (!holds) throw new UserError(`the demo went wrong: ${otherwise}`, "`cotenant doctor` looks for the cause.");
}
