// Generated repositories. Every piece of work holds a mark of its own, by which its fate is followed.
import { LINES } from "../../support/sandbox.ts";

export const TRACKED = ["a.txt", "b.txt", "src/c.ts", "src/d.ts", "src/deep/e.ts", "docs/f.md", "'docs/größe g.md'"];
export const UNTRACKED = ["new.txt", "src/new.ts", "tmp/h.txt", "tmp/in/i.ts", "only-other.txt", "spot", "gen/j.ts"];
export const IGNORED = [".env", "src/k.log", "tmp/l.log", "kept.log"];

/** History that every world shares, in `repo` with a remote beside it that is one commit ahead on two branches. */
export const PROJECT = `set -e
  git init -q --bare --template= origin.git; git init -q --template= repo; cd repo; git remote add origin ../origin.git
  mkdir -p src/deep docs
  for file in ${TRACKED.join(" ")}; do printf '%s' "${LINES}" | sed "s|\\$| of $file|" > "$file"; done
  printf '.env\\n*.log\\ndist/\\n' > .gitignore
  change() { sed -i.bak "$2s/\\$/ $3/" "$1"; rm "$1.bak"; git commit -qam "$3"; }
  git add -A; git commit -qm first; change b.txt 10 second; git branch old; git tag v1; change src/d.ts 10 third
  git switch -qc other; mkdir spot; echo other | tee only-other.txt kept.log spot/m.txt gen >/dev/null; git add -f .
  git rm -q docs/f.md; change a.txt 10 other
  git switch -qc clash old; change src/d.ts 10 clash
  git switch -qc far main; change src/c.ts 14 far
  git format-patch -1 --stdout far > ../far.patch; git format-patch -1 --stdout clash > ../clash.patch
  git push -q origin main other clash far; git switch -q main; git branch -qu origin/main; git branch -qD far
  git switch -q --detach; change src/deep/e.ts 14 ahead; git push -q ../origin.git HEAD:refs/heads/ahead
  git switch -qc lone main; change docs/f.md 14 lone; git switch -q main
  git format-patch -1 --stdout lone > ../lone.patch
  git config alias.nuke 'reset --hard'; git config alias.boom nuke; git config alias.wipe '!git checkout -- .'
  git config alias.undo '!f() { git restore "$@"; }; f'`;

const SET_UP = {
  tracked: TRACKED,
  untracked: UNTRACKED,
  ignored: IGNORED,
  history: [
    "edit <tracked>; git commit -qam local",
    "edit <tracked>; git commit -qam local; git push -q",
    "edit <tracked>; git stash -q",
    "edit <tracked>; git add -u; edit <tracked>; make <untracked>; git stash -qu",
    "git -C ../origin.git update-ref refs/heads/main refs/heads/ahead",
    "git switch -q {other|lone|--detach}",
    "git worktree add -q {-b side|--detach} ../side; cd ../side; edit <tracked>; {git commit -qam side|make <untracked>|git add -u|make .env; git checkout -q .}",
    "git config {rebase.autoStash true|merge.autoStash true|pull.rebase true|pull.rebase false|push.default current|clean.requireForce false}",
  ],
  stop: ["git {merge|rebase|cherry-pick} clash", "git {merge clash|revert --no-edit clash|am ../clash.patch}"],
  work: [
    "edit <tracked>",
    "edit <tracked>",
    'f=<tracked>; edit "$f"; git add "$f"',
    'f=<tracked>; edit "$f"; git add "$f"; edit "$f"',
    "make <untracked>",
    "make <untracked>",
    "f=<untracked>; make $f; git add {|-N} $f",
    "make <ignored>",
    'f=<tracked>; edit "$f"; git add "$f"; git show "HEAD:$f" > "$f"; edit "$f"',
    "mkdir -p dist; echo built > dist/out.js",
    "{rm|git rm -q|git rm -q --cached} <tracked>",
  ],
};

const HELPERS = `
  edit() { [ -f "$1" ] && sed -i.bak "$((n % 4 * 5 + 2))s/\\$/ mark:$n:/" "$1" && rm "$1.bak"; n=$((n + 1)); }
  make() { mkdir -p "$(dirname "$1")" && echo "mark:$n:" > "$1"; n=$((n + 1)); }`;

/** A script to run in `repo`. A step that fails is simply left out of the world. */
export function generateWorld(random) {
  const some = (kind, most) => Array.from({ length: random.below(most + 1) }, () => `<${kind}>`);
  const steps = [...some("history", 4), ...(random.below(5) === 0 ? ["<stop>"] : []), ...some("work", 6)];
  const lines = steps.map((step, index) => `(n=${index * 5}; ${random.expand(step, SET_UP)})`);
  return { steps: lines, script: [HELPERS, ...lines].join("\n") };
}
