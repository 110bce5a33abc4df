const LETTERS: Readonly<Record<string, string>> = {
  a: "\x07",
  b: "\b",
  e: "\x1b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
  "\\": "\\",
};

/** Backslash escapes as `printf`, `echo -e` and `tr` read them. */
export const unescaped = (text: string): string =>
  text.replace(/\\(?:(0?[0-7]{1,3})|x([\da-fA-F]{1,2})|u([\da-fA-F]{4})|(.))/gs, (all, octal, hex, wide, letter) =>
    letter ? (LETTERS[letter] ?? all) : String.fromCharCode(Number.parseInt(octal ?? hex ?? wide, octal ? 8 : 16)),
  );
