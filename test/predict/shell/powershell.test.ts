import { describe, expect, test } from "vitest";
import { predictIn, rowsOf, sharedBox, testHarms } from "./support.ts";

const box = sharedBox();
const inPowerShell = (command) => predictIn(box, { kind: "shell", dialect: "powershell", command });

describe("cmdlets", () =>
  testHarms(
    box,
    `
    Remove-Item a.txt ⇒ !a.txt
    [IO.File]::WriteAllText("$PWD/a.txt", 'x'); [System.IO.File]::AppendAllText('b.txt', 'x') ⇒ !a.txt
    cd docs; [IO.File]::Delete('a.txt') ⇒ !a.txt
    [IO.File]::Copy('a.txt', 'b.txt') ⇒
    [IO.File]::Copy('a.txt', 'b.txt', $true) ⇒ !b.txt
    [IO.Directory]::Delete('docs', $true) ⇒ -docs/a.txt
    $p = @{ Path = 'docs'; Recurse = $true }; Remove-Item @p ⇒ -docs/a.txt
    $p = @{Path='docs';Recurse=$false}; Remove-Item @p ⇒
    $p = 'a.txt', 'b.txt'; Copy-Item @p ⇒ !b.txt
    $p = @{ Path = 'docs' }; $p.Path = 'src'; Remove-Item @p ⇒ ?. opaque
    gci -Recurse | ? { $_.Name -in 'x.ts', 'y.ts' -and -not $_.PSIsContainer } | rm ⇒ -src/x.ts -src/y.ts
    gci src -File | ? { @('x.ts') -notcontains $_.Name } | rm ⇒ -src/y.ts
    gci -Recurse -File | ? { $_.Directory.Name -eq 'deep' -or $_.Name.EndsWith('.md') } | rm ⇒ -src/deep/z.ts -two words.md
    gci -Recurse -File | ? Length -gt 1MB | rm ⇒
    robocopy docs src /MIR ⇒ -src/deep/z.ts -src/x.ts -src/y.ts
    robocopy docs src /MIR /XD deep /XF x.ts ⇒ -src/y.ts
    robocopy docs src /MIR /L ⇒
    robocopy docs . *.txt ⇒ -a.txt
    remove-item -Rec -Fo .\\src\\deep ⇒ -src/deep/z.ts
    ri -LiteralPath 'two words.md', a.txt -ErrorAction SilentlyContinue ⇒ !a.txt !two words.md
    del -Path:a.txt -Confirm:$false ⇒ !a.txt
    rm -rf docs ⇒ -docs/a.txt
    Remove-Item docs ⇒
    Remove-Item a.txt -WhatIf ⇒
    Remove-Item *.TXT -Exclude b* ⇒ -a.txt
    Remove-Item src -Recurse -Include z.* ⇒ -src/deep/z.ts
    Set-Content a.txt 'x' ⇒ !a.txt
    'x' | Set-Content -Encoding utf8 -Path a.txt ⇒ !a.txt
    "x" | Out-File -FilePath a.txt; "x" | Out-File b.txt -Append ⇒ !a.txt
    Add-Content a.txt x; Clear-Content b.txt ⇒ !b.txt
    New-Item a.txt; New-Item b.txt -Force; mkdir docs ⇒ !b.txt
    Move-Item a.txt b.txt ⇒
    Move-Item a.txt -Destination b.txt -Force ⇒ !b.txt ~a.txt
    Rename-Item docs\\a.txt c.txt ⇒ ~docs/a.txt
    Copy-Item a.txt docs ⇒ -docs/a.txt
    echo x > a.txt 2>$null; echo x >> b.txt ⇒ !a.txt
    Set-Location docs; rm a.txt ⇒ !docs/a.txt
    cd missing; rm a.txt ⇒ !a.txt
    cd missing && rm a.txt ⇒
    Push-Location docs; Pop-Location; rm a.txt ⇒ !a.txt`,
    "powershell",
  ));

describe("statements", () =>
  testHarms(
    box,
    `
    $F = "a.txt"; Remove-Item $f ⇒ !a.txt
    $d='docs'; rm "$d\\a.txt" ⇒ !docs/a.txt
    $p = Join-Path $PWD 'a.txt'; rm $p ⇒ !a.txt
    foreach ($f in @('a.txt', 'b.txt')) { rm $f } ⇒ !a.txt !b.txt
    if (Test-Path missing) { rm a.txt }⏎else { rm b.txt } ⇒ !b.txt
    if(-not (Test-Path missing)){rm a.txt} ⇒ !a.txt
    if (!(Test-Path a.txt)) { rm b.txt } ⇒
    if ($LASTEXITCODE -ne 0) { exit 1 }; rm a.txt ⇒ !a.txt
    try { rm a.txt } catch { rm b.txt } ⇒ !a.txt !b.txt
    Get-ChildItem -Recurse -Filter a.* | Remove-Item ⇒ -a.txt -docs/a.txt
    gci src -Recurse |⏎? { $_.Name -like 'x*' } | % { rm $_.FullName } ⇒ -src/x.ts
    ls | Where-Object Extension -eq '.md' | rm ⇒ -two words.md
    & { rm a.txt }; iex 'rm b.txt' ⇒ !a.txt !b.txt
    Write-Host "$(rm a.txt)" ⇒ !a.txt
    Remove-Item \`⏎a.txt # b.txt ⇒ !a.txt
    bash -c 'rm a.txt'; cmd /c "del b.txt & rd /s /q docs" ⇒ !a.txt !b.txt -docs/a.txt
    Remove-Item $unknown ⇒ ?.
    Remove-Item @splat ⇒ ?. opaque
    make | Remove-Item ⇒ ?. opaque
    [Other.File]::Delete('a.txt') ⇒ ?. opaque
    Remove-Item "unclosed ⇒ ?. opaque
    .\\tidy.ps1 ⇒ opaque`,
    "powershell",
  ));

describe("from bash", () =>
  testHarms(
    box,
    `
    pwsh -NoProfile -Command 'Remove-Item a.txt' ⇒ !a.txt
    powershell.exe -ExecutionPolicy Bypass "rm a.txt" ⇒ !a.txt
    pwsh -enc ${Buffer.from("rm a.txt", "utf16le").toString("base64")} ⇒ !a.txt
    pwsh -c "$unknown" ⇒ opaque
    cmd //c del a.txt ⇒ !a.txt`,
  ));

test.each(
  rowsOf(`
    Get-ChildItem -Recurse | Select-String 'Remove-Item' | Measure-Object
    Write-Output 'git reset --hard' <# rm a.txt #>
    $text = @'⏎rm a.txt⏎'@⏎$text.Trim()
    git status 2>&1 | Out-Null
    Get-Content a.txt -TotalCount 5`),
)("is read-only: %s", (line) => {
  expect(inPowerShell(line).kind).toBe("read-only");
});

test.each([
  ["git checkout -- src\\x.ts", ["checkout", "--", "src/x.ts"]],
  ["& 'C:\\Program Files\\Git\\cmd\\git.exe' log stash@{0}", ["log", "stash@{0}"]],
  [`GIT log --grep="a ""b"" \`$c" 'it''s'`, ["log", '--grep=a "b" $c', "it's"]],
  ["git log --format=%h,%s", ["log", "--format=%h,%s"]],
  ["Start-Process git -ArgumentList 'log', '-1' -Wait", ["log", "-1"]],
])("git gets its arguments: %s", (line, expected) => {
  const { command } = inPowerShell(line).steps.find(({ command }) => command.program === "git");
  expect(command.args.map(({ text }) => text)).toEqual(expected);
});

test("$env: exports a variable to the commands after it", () => {
  const [{ step }] = inPowerShell("$env:COTENANT_OVERRIDE=1; Remove-Item a.txt").effects;
  expect(step.command.env.get("COTENANT_OVERRIDE").text).toBe("1");
});

test("a file that is read, changed and written back has its new content", () => {
  const [write] = inPowerShell("(Get-Content a.txt) -replace 'TXT', 'md' | Set-Content a.txt").effects;
  expect(write.content.bytes.toString()).toBe("a.md\n");
});
