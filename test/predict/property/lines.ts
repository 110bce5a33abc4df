// Generated command lines.
import { IGNORED, TRACKED, UNTRACKED } from "./worlds.ts";

const each = (text) => text.trim().split(/\s*\n\s*/);

const GRAMMAR = {
  tracked: TRACKED,
  file: [...TRACKED, ...TRACKED, ...UNTRACKED, ...IGNORED],
  folder: ["src", "docs", "tmp", "src/deep", "gen", "dist"],
  spec: each(`
    <file>
    <file>
    <tracked> <tracked>
    <folder>{|/}
    .
    {'*.ts'|'src/*'|':(glob)src/*.ts'|':(icase)SRC'|'[ab].txt'|:/|src/*.ts|':(glob)**/e.ts'}
    {.|} {':!src'|':^docs'|':(exclude)*.txt'}`),
  branch: ["main", "other", "clash", "old", "lone", "side", "fresh", "far"],
  rev: ["<branch>", "<branch>", "<branch>", "HEAD", "HEAD~1", "HEAD^^", "origin/main", "v1", "'@{u}'"],
  entry: ["", "", "'stash@{1}'", "0"],
  git: each(`
    add {|-f|-u|-A|-N|--no-all} <spec>
    add {-A|-u|--all|.}
    rm -q {|-f|--cached|-rf|-r|-r --cached} <spec>
    mv {|-f|-k} {<tracked>|<file>|<folder>} {<file>|<folder>|moved}
    commit -q {-m x|-am x|--amend -m x|-a --amend --no-edit|--allow-empty -m x}
    commit -qm x {--|-o|-i} <spec>
    reset -q {|--hard|--har|--soft|--mixed|--keep|--merge|--hard --soft} {|<rev>}
    reset -q {|<rev>} {--|} <spec>
    checkout -q {||-f|--detach|--forc|-f --no-force} <rev>
    checkout -q {-b|-B} <branch> {|<rev>}
    checkout -q {||<rev>} {--|} <spec>
    checkout -q {-|-f|--orphan fresh|--ours .|--theirs src/d.ts}
    switch -q {||-f|--discard-changes|-d} <branch>
    switch -q {-c|-C} <branch> {|<rev>}
    restore {||--staged|-SW|--source=<rev>|-s <rev> -SW} <spec>
    clean -q{f|fd|fdx|fx|fdX|fX|d|ffd} {||<spec>|-e '*.ts'|-e tmp}
    stash {|-q|-u|-a|-k|push -qu|save wip|push --staged}
    stash push -q {|-u|-k} -- <spec>
    stash {pop|pop|apply|drop|pop --index} -q <entry>
    stash {clear|branch fresh|list}
    merge -q {||--no-ff|--ff-only|--squash|--no-commit|--autostash} --no-edit <rev>
    {merge|rebase|cherry-pick} {--abort|--continue|--quit}
    rebase {--abort|--skip}
    rebase -q {||--autostash} {<rev>|<rev>|<rev> <branch>|--onto <rev> HEAD~1}
    {cherry-pick|cherry-pick -n|revert --no-edit} <rev>
    pull -q {|--rebase|--no-rebase|--ff-only|--rebase --autostash} --no-edit {||origin ahead|origin clash}
    fetch -q {|origin|origin other:old|origin +clash:lone|origin ahead:main|. main:old}
    push -q {|-f|--force-with-lease|-u} {|origin <branch>|origin HEAD|origin <rev>:main}
    push -q origin {:other|--delete clash|+old:main|--all|--prune '+refs/heads/*:refs/heads/*'}
    branch {-d|-D} <branch>
    branch {|-f} <branch> <rev>
    branch {-m|-M|-C} {|<branch>} <branch>
    tag {v2|-f v1|-d v1}
    update-ref {refs/heads/<branch> <rev>|-d refs/heads/lone|HEAD <rev>|-d refs/stash}
    apply {|-R|--index|--cached} ../{far|clash|lone}.patch
    am {../far.patch|../clash.patch|../lone.patch|--abort}
    bisect {start HEAD HEAD~2|reset}
    checkout -q -m <branch>
    symbolic-ref HEAD refs/heads/{other|old}
    reflog delete --updateref --rewrite 'stash@{0}'
    reflog expire --expire=now --all
    read-tree {|--reset -u|-m -u|-m -u HEAD} <rev>
    checkout-index {-a|-af|-f <tracked>}
    update-index {|--add|--remove|--force-remove} <file>
    worktree {remove|remove -f|lock|unlock} ../side
    worktree {prune|move ../side ../moved|add -q ../extra|add -q ../extra <branch>|add -q -B <branch> ../extra}
    {nuke|boom|wipe|undo <spec>|-c alias.x='clean -fd' x}`),
  local: each(`
    reset -q --hard
    checkout -- .
    clean -qf{|d|x}
    add {.|-A|-u|..}
    commit -qam x
    stash push -q .
    restore {../a.txt|c.ts|:/docs|'*.ts'}
    switch -q <branch>`),
  files: each(`
    rm {|-f} <file>
    rm -rf {<folder>|../side}
    mv {a.txt src/c.ts|new.txt b.txt|src/d.ts .env|<file> moved|<folder> moved}
    cp {a.txt src/c.ts|b.txt new.txt|src/d.ts .env|a.txt b.txt}
    echo x {>|>>} {a.txt|b.txt|new.txt|.env|only-other.txt}
    echo '{tmp/|*.ts}' >> .gitignore
    git show HEAD:a.txt > a.txt
    mkdir -p {tmp/in|gen}`),
  // What git prints is answered only while nothing before it is in doubt.
  piped: each(`
    git diff {|-- <tracked>} | git apply -R
    git diff --cached | git apply -R --cached
    git diff --name-only -z {|--cached} | xargs -0 -r git checkout -q HEAD --
    git ls-files -oz --exclude-standard | xargs -0 -r rm`),
  command: [
    ...Array(8).fill("git <git>"),
    "git -C {src|../side|../extra} <local>",
    "(cd {src|tmp|../side|../extra} && git <local>)",
    "<files>",
    "<files>",
  ],
};

/** What each other shell is given, beside git. One command holds no state for the next, since each is run by itself. */
const COMMANDS = {
  zsh: each(`
    ⟦ f=(<file> <file>); {rm -f|git checkout -q --|git add} {$f|$f[1]|"$f[-1]"}; ⟧
    ⟦ f="<tracked> <tracked>"; {rm -f|git checkout -q --} {$f|$=f}; ⟧
    ⟦ f=<file>; rm -f {$f:t|$f:r.txt|$f:h/c.ts}; ⟧
    rm -rf {src|docs|tmp}/{*(.)|*(/)|*.ts(N)|**/*.ts|*.nope}
    noglob git {add|checkout -q --} *.ts
    echo x {>!|>>!} {a.txt|new.txt|.env}
    git <git>
    <files>`),
  pwsh: each(`
    Remove-Item -Force {<file>|-Recurse <folder>|src/*.ts|-LiteralPath <file>, <file>}
    {Set-Content|Add-Content} {a.txt|new.txt|src/c.ts} x
    {Copy-Item|Move-Item -Force} {a.txt src/c.ts|b.txt new.txt}
    [IO.File]::{WriteAllText|AppendAllText}('{a.txt|new.txt}', 'x')
    [IO.File]::Delete('{a.txt|new.txt|src/c.ts}')
    $p = @⟦ Path = '<folder>'; Recurse = $true; Force = $true ⟧; Remove-Item @p
    gci src -Recurse -File ¦ ? ⟦ $_.Name {-in 'c.ts', 'e.ts'|-notlike 'c*'|-match '^d'} ⟧ ¦ Remove-Item
    git {reset -q --hard|clean -qfd|add -A|stash -q|checkout -q -- <tracked>}`),
};

/** The grammar has its own use for braces and bars. */
const LITERAL = { "⟦": "{", "⟧": "}", "¦": "|" };

/** One to four commands, each with the operator that comes before it. */
export function generateLine(random, shell = "bash") {
  const grammar = { ...GRAMMAR, command: COMMANDS[shell] ?? GRAMMAR.command };
  const isPiped = (index) => shell !== "pwsh" && index === 0 && random.below(20) === 0;
  // A cmdlet's failure is not foreseen, so nothing depends on one.
  const operators = shell === "pwsh" ? [";"] : ["&&", "&&", ";", ";", "||"];
  return Array.from({ length: random.pick([1, 1, 2, 2, 3, 4]) }, (_, index) => ({
    operator: index === 0 ? "" : random.pick(operators),
    command: random
      .expand(isPiped(index) ? "<piped>" : "<command>", grammar)
      .replace(/[⟦⟧¦]/g, (mark) => LITERAL[mark])
      .replace(/ +/g, " ")
      .trim(),
  }));
}
