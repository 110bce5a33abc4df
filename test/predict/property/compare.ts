// Holds a prediction against what really happened, in both directions.
import path from "node:path";
import { marksIn, workMarks } from "./reality.ts";

/** The facts that an effect allows for, and those of which one must be seen if it is right. */
function claimsOf(effect, { top, before, bytesOf }) {
  const name = (place) => path.relative(top, place);
  const fileOf = (work) => name(path.join(work.tree.root, work.path));
  const marksOf = (work) =>
    workMarks(
      before,
      work.layer === "file" ? marksIn(before.files.get(fileOf(work)) ?? "") : (before.staged.get(fileOf(work)) ?? []),
    );
  const facts = (subject, ...kinds) => kinds.map((kind) => `${kind} ${subject}`);
  const { work, step } = effect;
  const verb = step.git?.verb ?? "";
  switch (effect.kind) {
    case "write":
      return { allows: facts(name(effect.file), "wrote"), folder: effect.folder ? name(effect.file) : undefined };
    case "discard": {
      const loses = marksOf(work).some((mark) => !bytesOf(effect.replacement).includes(mark));
      if (work.layer === "staged")
        return {
          allows: loses ? facts(fileOf(work), "unstaged") : [],
          needs: loses && facts(fileOf(work), "unstaged"),
        };
      return {
        allows: loses ? facts(fileOf(work), "destroyed", "displaced") : [],
        needs: loses && facts(fileOf(work), "displaced"),
      };
    }
    case "hide": {
      const allows = facts(fileOf(work), work.layer === "file" ? "displaced" : "unstaged");
      // An autostash is over before anybody can look, and a new file comes back from it staged. Git takes back only
      // part of a file, or none, for `--keep-index` and `--staged`.
      const seen =
        effect.how !== "stash" ||
        (verb.startsWith("stash") && !["keep-index", "staged"].some((option) => step.git.options.has(option)));
      const back = effect.how === "unstage" ? [] : facts(fileOf(work), "staged");
      return {
        allows: [...allows, ...back],
        needs: seen && marksOf(work).length > 0 && [...allows, ...facts(fileOf(work), "shelved", "committed")],
      };
    }
    case "stage": {
      const fresh = marksOf(work).some((mark) => !before.staged.get(fileOf(work))?.includes(mark));
      return { allows: facts(fileOf(work), "staged"), needs: fresh && facts(fileOf(work), "staged", "indexed") };
    }
    case "commit": {
      const marked = work.filter((each) => marksOf(each).length > 0);
      const allows = work.flatMap((each) => facts(fileOf(each), "committed", "staged", "unstaged"));
      return {
        allows: [...allows, ...facts(name(effect.tree.root), "advanced")],
        needs: facts(name(effect.tree.root), "advanced"),
        needsAll: marked.map((each) => `committed ${fileOf(each)}`),
        movesBranch: true,
      };
    }
    case "move-head": {
      const tree = name(effect.tree.root);
      const kinds =
        {
          switch: ["switched"],
          detach: ["switched"],
          conflict: ["stopped"],
          rebase: ["switched", "stopped"],
          bisect: ["switched"],
        }[effect.how] ?? [];
      const allows = facts(tree, ...kinds, "advanced");
      const leavesNoState =
        effect.how === "conflict" &&
        (step.git.options.has("squash") || step.git.options.has("no-commit") || before.trees.get(tree)?.stopped);
      return {
        allows,
        needs: !leavesNoState && effect.how !== "bisect" && [...allows, `switched ${tree}`],
        movesBranch: true,
      };
    }
    case "move-ref":
      return {
        allows: [`moved ${effect.ref}`],
        needs: /^refs\/(heads|tags)/.test(effect.ref) && [`moved ${effect.ref}`],
        movesTrees: true,
      };
    case "drop-commits": {
      const lost = effect.orphaned.map((id) => `${effect.remote ? "unpushed" : "dropped"} ${id}`);
      // A rebase that stops has dropped nothing yet, and a pushed commit is also held by its remote-tracking ref.
      const pending = verb === "rebase" || verb === "pull";
      return {
        allows: [...lost, ...effect.commits.map((id) => `dropped ${id}`)],
        needsAll: pending ? [] : lost.filter((fact) => !effect.remote || before.pushed.has(fact.split(" ")[1])),
      };
    }
    case "take-stash":
      return effect.how === "apply"
        ? { allows: [] }
        : {
            allows: [`unstashed ${effect.commit}`],
            needs: !(effect.how === "pop" && before.intends) && [`unstashed ${effect.commit}`],
          };
    case "push":
      return {
        allows: effect.commits.map((id) => `pushed ${id}`),
        needsAll: effect.commits.map((id) => `pushed ${id}`),
      };
    case "remove-tree":
      return { allows: [`removed ${name(effect.tree.root)}`], needs: [`removed ${name(effect.tree.root)}`] };
    case "make-tree":
      return { allows: [], folder: name(effect.root) };
    default:
      return { allows: [], complaint: `judged ${effect.kind}${effect.why ? `: ${effect.why}` : ""}` };
  }
}

export function disagreements({ effects }, facts, context) {
  const claims = effects.map((effect) => ({ effect, ...claimsOf(effect, context) }));
  const allowed = new Set(claims.flatMap(({ allows }) => allows));
  const isAllowed = (fact) =>
    allowed.has(fact) ||
    /^(shelved|indexed) /.test(fact) ||
    // An ignored log is made again, and is nobody's work.
    /^(destroyed|displaced) .*\/[kl]\.log$/.test(fact) ||
    (context.inDoubt && /^wrote .*\//.test(fact)) ||
    claims.some(
      ({ folder, movesBranch, movesTrees }) =>
        (folder && fact.startsWith(`wrote ${folder}/`)) ||
        (movesBranch && fact.startsWith("moved refs/heads/")) ||
        ((movesTrees || movesBranch) && fact.startsWith("advanced ")),
    );
  const missed = [...facts].filter((fact) => !isAllowed(fact)).map((fact) => `missed: ${fact}`);
  const imagined = claims
    .filter(({ effect }) => context.isSure(effect.step))
    .flatMap(({ effect, needs, needsAll = [] }) =>
      [
        ...(needs && !needs.some((fact) => facts.has(fact)) ? [needs[0]] : []),
        ...needsAll.filter((fact) => !facts.has(fact)),
      ].map((fact) => `imagined: ${effect.kind} ${effect.how ?? ""} (${fact})`),
    );
  // After a step that may not run, a branch or folder that is missing may have been made by it.
  const excused = ({ kind, step }) => kind === "unresolved" && !context.isSure(step);
  const complaints = claims.flatMap(({ effect, complaint }) => (complaint && !excused(effect) ? [complaint] : []));
  return [...new Set([...complaints, ...missed, ...imagined])];
}
