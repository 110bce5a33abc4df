import path from "node:path";

export const lastLine = ({ stdout }) => stdout.trim().split("\n").at(-1);

export const treeCount = (box) => box.sh("git worktree list --porcelain").match(/^worktree /gm).length;

export const branches = (box) => box.sh("git branch --format='%(refname:short)'").split("\n");

/** A linked tree `../NAME` on the branch NAME, with one commit for each file. */
export function addTree(box, name, files = [`${name}.txt`]) {
  box.sh(`git worktree add -q -b ${name} ../${name}`);
  for (const file of files) {
    box.sh(`echo 'from ${name}' >> ${file} && git add ${file} && git commit -qm 'Change ${file}'`, {
      cwd: `../${name}`,
    });
  }
  return box.path(`../${name}`);
}

export const squash = (box, name) => box.sh(`git merge -q --squash ${name} && git commit -qm 'Squash ${name}'`);

/** Each tree's reason to go or stay, by its folder's name. */
export function verdicts(box, args = "") {
  const { trees } = JSON.parse(box.run(`cotenant worktree retire --dry-run --json ${args}`).stdout);
  return Object.fromEntries(trees.map((tree) => [path.basename(tree.path), `${tree.verdict}: ${tree.reason}`]));
}

/** Somebody else pushes a commit to the remote. Gives its id. */
export const pushFromElsewhere = (box, branch = "main") =>
  box.sh(
    `rm -rf other && git clone -q origin.git other && cd other && git commit -q --allow-empty -m theirs &&
     git push -q origin HEAD:refs/heads/${branch} && git rev-parse HEAD`,
    { cwd: box.base },
  );
