// Whether advice does the caller's job: its part afterwards is what the refused line makes of it in a tree of its own.
import fs from "node:fs";
import path from "node:path";
import { survey, treeOf } from "./oracle.mjs";

const MARK = / ?mark:([a-z]+):[0-9a-f]+-\d+/g;
const linesOf = (text) => text.split("\n").filter(Boolean);

/** A file without the marks of others. One that held nothing else counts as absent. */
function ownText(text, me, kept = new Set()) {
  const own = text.replace(MARK, (mark, owner) => (owner === me.name || kept.has(mark.trim()) ? mark : ""));
  return own !== text && own.trim() === "" ? undefined : own;
}

/** Takes everybody else's uncommitted work and stash entries out of the world. */
export function leaveAlone(stage, me) {
  const { files, committed, stashes } = survey(stage);
  for (const [file, text] of files) {
    const own = ownText(text, me, committed);
    if (own === text) continue;
    stage.git(treeOf(stage, file), "reset", "-q", "--", file);
    if (own === undefined) fs.rmSync(file);
    else fs.writeFileSync(file, own);
  }
  for (const [index, id] of [...stashes.entries()].reverse())
    if (stage.makers.get(id) !== me.name) stage.git(stage.repo, "stash", "drop", "-q", `stash@{${index}}`);
}

/** The caller's part of the world, in the tree where it ends up. */
export function partOf(stage, me) {
  const all = linesOf(stage.git(stage.repo, "worktree", "list", "--porcelain")).map(
    (line) => line.split("worktree ")[1],
  );
  const tree = all.find((root) => root && !stage.trees.includes(root)) ?? me.cwd;
  const git = (...args) => stage.git(tree, ...args);
  const ownMarks = (diff) =>
    linesOf(diff).flatMap((line) => (line.startsWith("+") && line.match(new RegExp(`mark:${me.name}:\\S+`))) || []);
  const others = [...stage.makers]
    .filter(([, name]) => name !== me.name)
    .map(([id]) => git("log", "-1", "--format=%s", id));
  const commits = (cwd, ref) =>
    stage
      .git(cwd, "log", "-p", "--format=%x00%B%x01", ref)
      .split("\0")
      .map((entry) => entry.split("\x01"))
      .filter(([message]) => message && !others.includes(message.trim()))
      // Git names both branches in the message of a merge.
      .map(([message, diff]) => [message.trim().replace(/^Merge .*/, "Merge"), ownMarks(diff).sort()])
      .sort();
  const origin = path.join(stage.base, "origin.git");
  const branches = linesOf(stage.git(origin, "for-each-ref", "--format=%(refname)"));
  const names = git("ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0").filter(Boolean);
  const files = [...new Set(names)].sort().flatMap((name) => {
    const file = path.join(tree, name);
    const text = fs.statSync(file, { throwIfNoEntry: false })?.isFile() && ownText(fs.readFileSync(file, "utf8"), me);
    // The label of a conflict marker names a branch.
    return typeof text === "string" ? [[name, text.replace(/^([<>]{7}) .*/gm, "$1")]] : [];
  });
  return {
    branch: git("branch", "--show-current"),
    files: Object.fromEntries(files),
    staged: ownMarks(git("diff", "--cached")).sort(),
    stashed: stage
      .stashes()
      .flatMap((id) => ownMarks(git("stash", "show", "-p", "-u", id)))
      .sort(),
    commits: commits(tree, "HEAD"),
    tags: git("tag", "--points-at", "HEAD"),
    pushed: Object.fromEntries(branches.map((ref) => [ref, commits(origin, ref)])),
  };
}

/** The first difference, in words. Work may go to another branch where the refusal says so, or the line names none. */
export function differenceOf(wanted, got, refusal, branchBefore) {
  const excused = {
    branch: wanted.branch === branchBefore || /are then on a new branch|detached at|get a new branch/.test(refusal),
    pushed: /pushes to a new branch/.test(refusal),
  };
  for (const key of Object.keys(wanted).filter((each) => !excused[each])) {
    const [a, b] = [wanted[key], got[key]];
    if (JSON.stringify(a) === JSON.stringify(b)) continue;
    if (key !== "files" && key !== "pushed") return `${key}: ${JSON.stringify(b)}, not ${JSON.stringify(a)}`;
    return `${key}: ${Object.keys({ ...a, ...b }).filter((name) => JSON.stringify(a[name]) !== JSON.stringify(b[name]))}`;
  }
}
