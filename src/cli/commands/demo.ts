// Two sessions in a scratch repository. Every verdict shown is the real hook's answer.
import path from "node:path";
import { type HookAnswer, Rehearsal } from "../../features/scratch/rehearsal.ts";
import { UserError } from "../../system/errors.ts";
import { Command } from "../command.ts";
import { quietRuntime } from "../context.ts";
import { paint, print } from "../output.ts";

const FILES = {
  "src/auth.ts": "export function login(user) {\n  return open(user);\n}\n",
  "src/cart.ts": "export function total(items) {\n  return sum(items);\n}\n",
};
const [LOGIN, CART] = ["fix-login", "tidy-cart"];

export const demoCommand = new Command("demo")
  .summary("watch two sessions share a scratch repository")
  .description(
    "Plays two sessions in a scratch repository, through the real hook: a block, the advice, a loss and the restore. It installs nothing and removes what it made.",
  )
  .examples("cotenant demo")
  .action(() => {
    const rehearsal = new Rehearsal(quietRuntime(), FILES);
    try {
      play(rehearsal);
    } finally {
      rehearsal.remove();
    }
  });

function play(rehearsal: Rehearsal): void {
  heading("1. Two sessions work in one checkout.");
  for (const session of [LOGIN, CART]) rehearsal.fire(session, "SessionStart", { source: "startup" });
  write(rehearsal, LOGIN, "src/auth.ts", FILES["src/auth.ts"].replace("  return", "  checkPassword(user);\n  return"));
  write(rehearsal, LOGIN, "src/session.ts", "export const expiresAfter = 3600;\n");
  write(rehearsal, CART, "src/cart.ts", FILES["src/cart.ts"].replace("sum(items)", "sum(items) * 0.9"));

  heading(`2. ${CART} wants to start again, and is stopped.`);
  const refusal = git(rehearsal, CART, "git reset --hard");
  const advice = /^Instead: `(git .*)`$/m.exec(refusal.text)?.[1];
  expect(refusal.decision === "deny" && advice !== undefined, "the reset was not refused with advice");

  heading("3. It takes the advice, which harms nobody and passes.");
  git(rehearsal, CART, advice);
  expect(rehearsal.read("src/cart.ts") === FILES["src/cart.ts"], "the advice did not revert the caller's file");

  heading(`4. A script does what no guard can foresee, and wipes out ${LOGIN}'s work.`);
  const saved = rehearsal.read("src/auth.ts");
  shell(rehearsal, CART, "npm run fresh", () => rehearsal.git.text(["checkout", "--", "."]));

  heading(`5. ${LOGIN} is told with its next call, and gets every byte back.`);
  const notice = shell(rehearsal, LOGIN, "ls src", () => undefined);
  const snapshot = /--from (\w+)/.exec(notice.text)?.[1];
  expect(snapshot !== undefined, "the victim was not told");
  const args = ["restore", "--yes", "--from", snapshot, "--", "src/auth.ts"];
  shell(rehearsal, LOGIN, `cotenant ${args.join(" ")}`, () => say(rehearsal, rehearsal.cotenant(args, LOGIN).output));
  expect(rehearsal.read("src/auth.ts") === saved, "the file did not come back");

  heading("To guard your own repositories, run: cotenant install");
}

function write(rehearsal: Rehearsal, session: string, file: string, content: string): void {
  print(`${paint("cyan", session)} writes ${file}`);
  rehearsal.call(session, "Write", { file_path: path.join(rehearsal.repo, file), content }, () =>
    rehearsal.write(file, content),
  );
}

function shell(rehearsal: Rehearsal, session: string, command: string, perform: () => void): HookAnswer {
  print(`${paint("cyan", session)} $ ${command}`);
  const answer = rehearsal.call(session, "Bash", { command }, perform);
  if (answer.text) say(rehearsal, answer.text, answer.decision ? "red" : "yellow");
  return answer;
}

const git = (rehearsal: Rehearsal, session: string, command: string): HookAnswer =>
  shell(rehearsal, session, command, () => rehearsal.git.text(command.split(" ").slice(1)));

function say(rehearsal: Rehearsal, text: string, colour?: "red" | "yellow"): void {
  for (const line of text.replaceAll(rehearsal.repo + path.sep, "").split("\n"))
    print(`    ${colour ? paint(colour, line) : line}`);
}

const heading = (text: string): void => print(`\n${paint("bold", text)}`);

function expect(holds: boolean, otherwise: string): asserts holds {
  if (!holds) throw new UserError(`the demo went wrong: ${otherwise}`, "`cotenant doctor` looks for the cause.");
}
