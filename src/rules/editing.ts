// Rules about writing where somebody else writes too. Files that git checks out do not count.

import type { EffectOf, Work } from "../predict/effect.ts";
import { groupBy } from "../system/collections.ts";
import { matchesBranch } from "../system/glob.ts";
import { relativeTo } from "../system/paths.ts";
import { maskSecrets } from "../system/secrets.ts";
import { counted, printable, quoted, shellLine, shown } from "../system/text.ts";
import { ownTree } from "./advice/own-tree.ts";
import { type Item, itemsFor, topicOf } from "./evidence.ts";
import { type Act, effectsOf, type Facts } from "./facts.ts";
import { findingOn, isPeer, type Rule } from "./rule.ts";

interface Edit extends Work {
  readonly write: EffectOf<"write">;
}

const editsOf = (act: Act): Edit[] =>
  effectsOf(act, "write").flatMap((write): Edit[] =>
    write.tree && !act.step.git
      ? [{ write, tree: write.tree, path: relativeTo(write.tree.root, write.file), layer: "file" }]
      : [],
  );

/** In each tree that passes the test, the first edit to a file that is not ignored. Only that last check starts git. */
function firstInEachTree(act: Act, facts: Facts, test: (edit: Edit) => boolean): Edit[] {
  const byTree = [...groupBy(editsOf(act), ({ tree }) => tree.root).values()].filter(([first]) => test(first));
  return byTree.flatMap(
    (edits) => edits.find(({ tree, path }) => path !== "" && !facts.work.ignored(tree, path)) ?? [],
  );
}

export const sameFile: Rule = (act, facts) => {
  const edits = editsOf(act).filter(
    (edit) => !edit.write.folder && !facts.people.hasHeard("same-file", topicOf({ what: edit })),
  );
  const here = edits.flatMap((edit) =>
    edit.write.how === "remove" ? [] : itemsFor(edit, facts.work.peersIn(edit.tree, edit.path)),
  );
  const elsewhere = edits.flatMap((edit) => {
    const { content } = edit.write;
    const owners = content && "bytes" in content ? facts.work.clashesWith(edit.tree, edit.path, content.bytes) : [];
    return owners.map((owner) => ({ what: shown(edit.path), topic: topicOf({ what: edit }), owner }));
  });
  return findingOn([...here, ...elsewhere], {
    harm:
      here.length > 0
        ? "another live session has uncommitted changes in the same file"
        : "it makes the file conflict with another live session's version in another tree",
    hint: here.length > 0 ? "Leave their lines. `cotenant commit -m MESSAGE` takes only yours." : undefined,
  });
};

const QUOTED_LINES = 5;

/** Only content that the caller has typed out can come from its memory. */
export const staleWrite: Rule = (act, facts) => {
  const stale = editsOf(act).flatMap((edit) => {
    const { how, content, origin } = edit.write;
    const isTyped =
      how === "replace" && !origin && act.step.command?.program !== "git" && content && "bytes" in content;
    const unseen = isTyped ? facts.work.unseenDroppedBy(edit, content.bytes) : undefined;
    return unseen ? [{ edit, ...unseen }] : [];
  });
  const [first] = stale;
  if (!first) return undefined;
  const { edit, lines } = first;
  const quotes = (facts.work.ignored(edit.tree, edit.path) ? [] : lines.slice(0, QUOTED_LINES)).map(
    (line) => `    ${printable(maskSecrets(line), 120).replaceAll("`", "'")}`,
  );
  const more = quotes.length < lines.length ? [`    … ${counted(lines.length, "line")} in all`] : [];
  const read = shellLine(["cat", relativeTo(facts.cwd, edit.write.file)]);
  return {
    items: stale.flatMap(({ edit: each, owners }) =>
      owners.length > 0 ? itemsFor(shown(each.path), owners) : [{ what: shown(each.path) }],
    ),
    harm: "it would drop lines that came after you last saw the file",
    hint: [...quotes, ...more, `Read it again, as with \`${read}\`, and then write it with what is to stay.`].join(
      "\n",
    ),
  };
};

export const oneWriter: Rule = (act, facts) => {
  const { people } = facts;
  const isCrowded = ({ tree }: Edit): boolean =>
    !people.hasHeard("one-writer", tree.root) && people.earlierWriters(tree).length > 0;
  const crowded = firstInEachTree(act, facts, isCrowded);
  const items = crowded.flatMap(({ tree }) =>
    people.earlierWriters(tree).map((owner) => ({ what: "", topic: tree.root, owner })),
  );
  return findingOn(items, {
    harm: "another live session was already writing in this tree, on this branch",
    advice: () => [ownTree(act.step, crowded[0]?.tree, facts)],
  });
};

export const claimedPath: Rule = (act, facts) => {
  const edits = editsOf(act);
  const claims = edits.length > 0 ? facts.people.claims().filter(({ owner }) => !owner || isPeer(owner)) : [];
  const items = edits.flatMap(({ path }) =>
    claims
      .filter((claim) => claim.covers(path))
      .map(({ name, note, holderName, owner }): Item => {
        const about = [`claim ${quoted(name)}`, note && quoted(note), !owner && `held by ${quoted(holderName)}`];
        return { what: `${shown(path)} (${about.filter(Boolean).join(", ")})`, owner };
      }),
  );
  return findingOn(items, { harm: "somebody else has claimed that path" });
};

export const branchIntent: Rule = (act, facts) => {
  const claims = editsOf(act).length > 0 ? facts.people.claims() : [];
  const declared = claims.flatMap(({ owner, branch }) => (owner?.relation === "caller" && branch ? [branch] : []));
  const strayed = firstInEachTree(act, facts, ({ tree }) => {
    const branch = declared.length > 0 && !tree.linked ? facts.history.branchOf(tree) : undefined;
    return branch !== undefined && !declared.includes(branch);
  });
  const items = strayed.map(({ tree }) => ({ what: `branch ${shown(facts.history.branchOf(tree) ?? "")}` }));
  return findingOn(items, {
    harm: `you declared branch ${shown(declared[0] ?? "")}, but the primary tree is on another`,
    advice: () => [ownTree(act.step, strayed[0]?.tree, facts, declared[0])],
  });
};

export const protectedBranch: Rule = (act, facts) => {
  const edits = firstInEachTree(act, facts, ({ tree }) =>
    matchesBranch(facts.history.branchOf(tree), facts.config.protectedBranches),
  );
  const items = edits.map(({ tree, path }) => ({
    what: `${shown(path)} on ${shown(facts.history.branchOf(tree) ?? "")}`,
  }));
  return findingOn(items, {
    harm: "it would edit a file whose tree is on a protected branch",
    advice: () => [ownTree(act.step, edits[0]?.tree, facts)],
  });
};
