/** Puts a program on the PATH that runs these lines, and that the guard cannot see into. */
export function opaque(box, name, lines) {
  box.program(name, `exec node -e 'child_process.execSync(atob("${btoa(lines)}"), { stdio: "inherit" })'`);
  return name;
}

export function advisedRestore(text) {
  const [, line] = /`(cotenant restore .*?)`/.exec(text) ?? [];
  if (!line) throw new Error(`no restore was advised in: ${text}`);
  return line;
}

/** The bytes that the stores under a folder take. */
export const storedIn = (box, folder) =>
  Number(box.sh(`find ${folder} -path '*/objects/*' -type f -exec cat {} + | wc -c`));
