// What the guard would say of a call, and why. It changes nothing.

import { posix } from "node:path";
import { assess, judgeContextFor, subjectOf } from "../../guard/assess.ts";
import { decide, levelOfAll, plainFinding } from "../../guard/decide.ts";
import { RepoContexts } from "../../guard/repo-context.ts";
import { wordRefusal, wordWarning } from "../../guard/wording.ts";
import type { Call } from "../../predict/call.ts";
import type { Bounds, Effect, Work } from "../../predict/effect.ts";
import type { Finding } from "../../rules/finding.ts";
import { shortId } from "../../system/git/log.ts";
import { treeAt } from "../../system/git/trees.ts";
import { isWithin, relativeTo } from "../../system/paths.ts";
import type { Runtime } from "../../system/runtime.ts";
import type { EffectReport, Explanation } from "./explanation.ts";

interface FullExplanation extends Explanation {
  readonly findings: readonly Finding[];
}

/** With no `sessionId` the call is judged as a newly arrived session's. */
export function explain(call: Call, runtime: Runtime, sessionId?: string): FullExplanation {
  const contexts = new RepoContexts(runtime, runtime.cwd, (sessions) => ({
    session: sessionId === undefined ? undefined : sessions.find(sessionId),
  }));
  const judging = judgeContextFor(contexts, (work) => work());
  const assessment = assess(call, judging);
  const findings = decide(call, assessment, judging, { canAsk: true });
  const refusal = wordRefusal(findings, call);
  return {
    level: levelOfAll(findings),
    kind: assessment.prediction.kind,
    findings: findings.map(plainFinding),
    effects: assessment.prediction.effects.map((effect) => ({
      kind: effect.kind,
      command: subjectOf(call, contexts.cwd, effect.step),
      how: "how" in effect ? effect.how : undefined,
      paths: [],
      ...reportOn(effect),
    })),
    message: refusal ?? findings.map(wordWarning).join("\n"),
  };
}

function reportOn(effect: Effect): Partial<EffectReport> {
  const short = (commits: readonly string[]): string => commits.map(shortId).join(" ");
  const onWork = ({ tree, path: file, layer }: Work): ReturnType<typeof reportOn> => ({
    tree: tree.root,
    paths: [file],
    detail: layer === "staged" ? layer : undefined,
  });
  switch (effect.kind) {
    case "kill":
      return { detail: effect.pids.join(" ") };
    case "write":
      return {
        tree: effect.tree?.root,
        paths: [effect.tree ? relativeTo(effect.tree.root, effect.file) : effect.file],
      };
    case "discard":
    case "hide":
    case "stage":
      return onWork(effect.work);
    case "commit":
      return { tree: effect.tree.root, paths: effect.work.map((work) => work.path) };
    case "move-head":
      return { tree: effect.tree.root, detail: effect.branch };
    case "remove-tree":
      return { tree: effect.tree.root, detail: effect.tree.root };
    case "move-ref":
      return { detail: effect.ref };
    case "drop-commits":
      return { detail: `${short(effect.commits)} from ${effect.ref}${effect.remote ? ` on ${effect.remote}` : ""}` };
    case "take-stash":
      return { detail: short([effect.commit]) };
    case "push":
      return { detail: `${short(effect.commits)} to ${effect.remote}`.trim() };
    case "make-tree":
      return { detail: effect.root };
    case "unresolved":
      return { detail: `cannot tell ${effect.why}` };
    case "opaque":
      return effect.bounds ? reportOnBounds(effect.bounds, effect.cwd) : {};
    case "cotenant":
      return {};
  }
}

function reportOnBounds({ writes, fixes }: Bounds, cwd: string | undefined): Partial<EffectReport> {
  const tree = cwd === undefined ? undefined : treeAt(cwd)?.root;
  const paths = [...writes, ...fixes].flatMap(({ path: place, globs }) => {
    const start = tree && isWithin(place, tree) ? relativeTo(tree, place) : place;
    return globs?.map((glob) => posix.join(start || ".", glob.includes("/") ? "" : "**", glob)) ?? start;
  });
  return { kind: "bounded", how: fixes.length > 0 ? "fix" : undefined, tree, paths };
}
