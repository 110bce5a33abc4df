import { expect, test } from "vitest";
import { status, twoSessions } from "./support.ts";

test("no secret in a command is stored or reaches another session, whether the call runs, warns or is refused", () => {
  const { world, one, two } = twoSessions();
  const lines = [
    "DB_PASS=madeup make",
    "export DB_PASS=madeup; ./run.sh madeup",
    "mysql -u root -pmadeup shop",
    "docker login -u me -p madeup",
    "aws configure set aws_secret_access_key madeup",
    "gh secret set DEPLOY --body=madeup",
    "cat > .env <<END\nmadeup\nSMTP_PASS=madeup\nEND\ntouch done",
    "cat > .env <<END\nmadeup",
    'login "$(echo "a; madeup")" \'b\nmadeup\'',
    "echo madeup | sudo -S tee key.txt",
    "curl -umadeup:madeup -o page.html http://localhost/?madeup",
    "git remote add up https://me:madeup@localhost/x && git push https://madeup@localhost/x main",
    "git config user.pin madeup && git -c http.extraHeader=madeup fetch",
    "sed -i s/line/madeup/ b.txt",
    "sh -c 'redis-cli -a madeup'",
    "git commit -m madeup b.txt",
    "git commit -am madeup && deploy madeup",
    "rm $(lookup madeup)",
    "COTENANT_OVERRIDE=1 PIN=madeup git stash push -m madeup",
    "cotenant slot -- mysql -pmadeup",
    { tool: "PowerShell", input: { command: "$pin = 'madeup'; Connect-Db -Pin madeup" } },
  ];
  for (const line of lines) two.propose(line);
  world.program("deploy", "rm new.txt");
  two.runs("deploy --pin madeup");
  two.runs("cotenant tell one hello");
  expect(world.run("grep -rl madeup .git ../home").stdout).toBe("");
  expect(one.hears()).toMatch(/ran `deploy --pin …`/);
});

test.each([
  ["git add b.txt && git commit -qm 'Fix it'", "git add b.txt && git commit -qm …"],
  ["NODE_ENV=test npm run db:seed -- --fresh > out.log 2>&1", "npm run db:seed -- --fresh > out.log 2>&1"],
  ["git branch topic HEAD~0", "git branch topic HEAD~0"],
  ["rm -rf dist *.log", "rm -rf dist *.log"],
  ["cat > n.md <<'END'\nsome text\nEND\npython3 b.txt now", "cat > n.md << …; python3 b.txt …"],
  ["bash -c 'touch x.txt; mysql -px'", "bash -c 'touch x.txt; mysql -p…'"],
])("the log keeps the programs, verbs, options, paths and refs of %j", (line, kept) => {
  const { world, two } = twoSessions();
  two.propose(line);
  expect(JSON.parse(world.sh("cat .git/cotenant/v2/calls/*")).what).toBe(kept);
});

test("a prompt is shown to the person at a terminal, and to no session", () => {
  const { world, one } = twoSessions();
  const three = world.start("three");
  three.id = "a-new-conversation";
  three.prompt("The password is madeup");
  const told = world.start("four").greeting + one.runs("cotenant status --json; cotenant status").stdout;
  expect(told + world.run("grep -r madeup .git").stdout).not.toContain("madeup");
  expect(status(world, { withPrompts: true }).sessions.map(({ topic }) => topic)).toContain("The password is madeup");
  if (world.run("script --version").status !== 0) return;
  const atTerminal = "script -qec 'cotenant status --json' /dev/null";
  expect(world.sh(atTerminal)).toContain("madeup");
  expect(one.runs(atTerminal).stdout).not.toContain("madeup");
});
