// The real client, in a terminal that util-linux's `script` lends it: only an interactive exit removes a tree.
import fs from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { CLAUDE, claudeEnv } from "../support/claude.ts";
import { startAgent } from "../support/mock-model.ts";
import { sandbox } from "../support/sandbox.ts";

const TREE = ".claude/worktrees/cart";
const REMOVE_WORKTREE = "2";

/** Has the tree that `claude --worktree cart` would make, with what `line` leaves in it. */
function withEarlierWork(line, { guarded }) {
  const box = sandbox({ "a.txt": "a\n", ".gitignore": ".claude/\n.env\n" }).addRemote();
  box.sh(`git worktree add -q -b worktree-cart ${TREE} && cd ${TREE} && ${line}`);
  if (guarded) box.sh("cotenant install claude-code --yes");
  return box;
}

/** One turn, then `/exit`. If the client asks what to do with the tree, it is told to remove it. Gives whether it asked. */
async function visitAndExit(box) {
  const settled = { hasCompletedOnboarding: true, projects: { [box.repo]: { hasTrustDialogAccepted: true } } };
  box.write(`${box.home}/.claude.json`, JSON.stringify(settled));
  const keyboard = `${box.base}/keyboard`;
  box.sh(`mkfifo '${keyboard}'`);
  const client = `stty cols 120 rows 40; exec '${CLAUDE}' go --permission-mode default --worktree cart`;
  // In a terminal the client reaches a gateway by a token.
  const token = { ANTHROPIC_API_KEY: undefined, ANTHROPIC_AUTH_TOKEN: "dummy" };
  const agent = await startAgent(box, {
    command: (url) => ({
      argv: ["sh", "-c", `exec script -qec "${client}" /dev/null 0<>'${keyboard}'`],
      env: { ...claudeEnv(box), ...token, ANTHROPIC_BASE_URL: url, TERM: "xterm" },
    }),
    shell: (command) => ["Bash", { command }],
  });
  const until = (isSo) => vi.waitUntil(isSo, { timeout: 60_000 });
  // Opened for reading too, so that a key pressed after the exit waits for nobody.
  const press = (keys) => fs.writeFileSync(keyboard, keys, { flag: "r+" });
  let hasExited = false;
  const exit = agent.finishes().then(() => (hasExited = true));
  await until(() => agent.output.includes("done"));
  press("/exit");
  await until(() => agent.output.includes("exit"));
  press("\r");
  const asks = () => /Keep\S*\s*worktree/.test(agent.output);
  await until(() => hasExited || asks());
  if (asks()) await until(() => hasExited || press(REMOVE_WORKTREE));
  await exit;
  return asks();
}

describe.runIf(process.platform === "linux").each([
  ["without cotenant it is lost", false],
  ["with cotenant it survives", true],
])("after `claude --worktree` and its exit, %s", (_, guarded) => {
  test("an unmerged commit from before the conversation", async () => {
    const box = withEarlierWork("echo cart > cart.txt && git add cart.txt && git commit -qm Cart", { guarded });

    await visitAndExit(box);

    if (guarded) box.sh("cotenant worktree release");
    expect(box.exists(`${TREE}/cart.txt`)).toBe(guarded);
    expect(box.sh("git log --branches --format=%s").includes("Cart")).toBe(guarded);
    expect(box.sh("git worktree list --porcelain").includes("cotenant: held for session")).toBe(guarded);
  });

  test("an ignored .env, about which the client does not ask", async () => {
    const box = withEarlierWork("echo KEY=1 > .env", { guarded });

    expect(await visitAndExit(box)).toBe(false);

    expect(box.exists(`${TREE}/.env`)).toBe(guarded);
  });
});
