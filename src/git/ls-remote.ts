// Asks a remote where its refs stand. It fetches nothing, prompts for nothing, and leaves no process behind.
import type { ChildProcess } from "node:child_process";
import type { Env, Runtime } from "../base/runtime.ts";
import { maskSecrets } from "../base/secrets.ts";
import { printable } from "../base/text.ts";
import { duration, SECOND } from "../base/time.ts";
import { Git } from "./run.ts";
import { primaryTree } from "./trees.ts";

export type RemoteAnswer = { readonly refs: ReadonlyMap<string, string> } | { readonly failure: string };

/** `refs` are full names. One that the remote lacks is left out of the answer. */
export function remoteRefs(
  runtime: Runtime,
  commonDir: string,
  remote: string,
  refs: readonly string[],
  timeLimit: number = 15 * SECOND,
): Promise<RemoteAnswer> {
  // A remote given as a relative path starts at the checkout.
  const git = new Git(runtime, primaryTree(commonDir)?.root ?? commonDir, { GIT_DIR: commonDir });
  const child = git.start(["-c", "credential.interactive=false", "ls-remote", "--", remote, ...refs], {
    env: unattended(git),
    // A group of its own has no terminal to prompt on, and can be ended with ssh or the helper that git started.
    detached: process.platform !== "win32",
    stdio: ["ignore", "pipe", "pipe"],
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const)
    child[name]?.setEncoding("utf8").on("data", (text) => (output[name] += text));
  return new Promise((resolve) => {
    const timer = setTimeout(() => {
      endGroup(child);
      resolve({ failure: `no answer in ${duration(timeLimit)}` });
    }, timeLimit);
    const finish = (answer: RemoteAnswer): void => {
      clearTimeout(timer);
      resolve(answer);
    };
    child.on("error", ({ message }) => finish({ failure: message }));
    child.on("close", (status) =>
      finish(status === 0 ? { refs: refsIn(output.stdout) } : { failure: complaintIn(output.stderr) }),
    );
  });
}

const refsIn = (output: string): Map<string, string> =>
  new Map([...output.matchAll(/^([0-9a-f]{40,})\t(.+)$/gm)].map(([, tip = "", ref = ""]) => [ref, tip]));

const complaintIn = (stderr: string): string =>
  printable(maskSecrets(stderr.trim().split("\n")[0] ?? "").replace(/^fatal: /, "")) || "git ls-remote failed";

/** The user's own ssh command is kept. It only gains BatchMode, and only if it is OpenSSH. */
function unattended(git: Git): Env {
  const { GIT_SSH_COMMAND, GIT_SSH } = git.runtime.env;
  const ssh = GIT_SSH_COMMAND || git.ask(["config", "core.sshCommand"]) || (GIT_SSH ? undefined : "ssh");
  const isOpenSsh = ssh !== undefined && /^["']?(\S*[\\/])?ssh(\.exe)?["']?(\s|$)/i.test(ssh);
  return {
    ...(isOpenSsh ? { GIT_SSH_COMMAND: `${ssh} -o BatchMode=yes` } : {}),
    GIT_ASKPASS: "",
    SSH_ASKPASS: "",
    SSH_ASKPASS_REQUIRE: "never",
    GCM_INTERACTIVE: "never",
  };
}

function endGroup(child: ChildProcess): void {
  try {
    if (child.pid) process.kill(-child.pid, "SIGKILL");
  } catch {
    // Windows has no groups.
    child.kill("SIGKILL");
  }
  child.stdout?.destroy();
  child.stderr?.destroy();
}
