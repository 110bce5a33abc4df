// What `echo` and `printf` print.
import { LIMITS } from "./limits.ts";
import { HOLE, isKnown } from "./words.ts";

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

export function echoed(args: readonly string[]): string {
  const firstText = args.findIndex((arg) => !/^-[neE]+$/.test(arg));
  const flags = args.slice(0, firstText < 0 ? undefined : firstText);
  const text = args.slice(flags.length).join(" ");
  const letters = flags.join("");
  return (/e[^E]*$/.test(letters) ? unescaped(text) : text) + (letters.includes("n") ? "" : "\n");
}

export function formatted([format = "", ...args]: readonly string[]): string {
  const pieces = format.split(/(%[-+ #0]*[\d*]*(?:\.[\d*]*)?.)/s);
  let used = 0;
  let output = "";
  do {
    for (const [index, piece] of pieces.entries()) {
      output += index % 2 === 0 ? unescaped(piece) : piece === "%%" ? "%" : converted(piece, args[used++] ?? "");
    }
    if (output.length > LIMITS.text) return HOLE;
  } while (used > 0 && used < args.length);
  return output;
}

function converted(directive: string, arg: string): string {
  const [, flag, width = "", letter] = /^%([-0]?)(\d{0,3})([sbdi])$/.exec(directive) ?? [];
  const numeric = letter === "d" || letter === "i";
  if (!letter || (width !== "" && !isKnown(arg)) || (numeric && !/^(0|[1-9]\d*)?$/.test(arg))) return HOLE;
  const text = letter === "b" ? unescaped(arg) : numeric ? arg || "0" : arg;
  return flag === "-" ? text.padEnd(Number(width)) : text.padStart(Number(width), flag && numeric ? "0" : " ");
}
