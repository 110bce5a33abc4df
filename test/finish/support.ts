import { pair } from "../guard/support.ts";

export { owners } from "../guard/support.ts";
export { hook, linesBy, shown, status } from "../recovery/support.ts";

/** Two sessions in a clone. */
export function team(files) {
  const { box, ana, ben } = pair(files);
  return { box: box.addRemote(), ana, ben };
}

/** A teammate pushes what `line` changes. */
export const upstream = (box, line, subject = "Upstream") =>
  box.sh(
    `rm -rf mate && git clone -q origin.git mate && cd mate && ${line} && git add -A && git commit -qm '${subject}' && git push -q`,
    {
      cwd: box.base,
    },
  );

export const change = (file, line) => `sed -i.bak 's/^line ${line}$/line ${line} by mate/' ${file} && rm ${file}.bak`;

export const subjects = (box, range = "HEAD", cwd = box.repo) =>
  box.sh(`git log --format=%s ${range}`, { cwd }).split("\n");

/** All that a refused command must leave as it was. */
export const everything = (box) =>
  box.sh(
    "git for-each-ref refs/heads refs/stash; git ls-files -s; git status --porcelain -uall; git diff; git worktree list",
  );

/** Runs the advice that a call is refused with, which must succeed. */
export function follow(agent, call) {
  const { decision, advice, text } = agent.asks(call);
  if (!decision || !advice) throw new Error(`no refusal with advice: ${text}`);
  const result = agent.runs(advice);
  if (result.status !== 0) throw new Error(`${advice} failed:\n${result.stderr}`);
  return { ...result, advice, refusal: text };
}
