// Git writes a path with unusual characters as a C string.

const ESCAPES: Readonly<Record<string, string>> = { a: "\x07", b: "\b", t: "\t", n: "\n", v: "\v", f: "\f", r: "\r" };

export function unquotePath(text: string): string {
  if (!/^".*"$/s.test(text)) return text;
  const bytes = Buffer.from(text.slice(1, -1))
    .toString("latin1")
    .replace(/\\([0-7]{3}|.)/gs, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
  return Buffer.from(bytes, "latin1").toString();
}

/** `onlyAscii` is `core.quotePath`. */
export function quotePath(file: string, onlyAscii = true): string {
  const body = file.replace(onlyAscii ? /[^ -~]|["\\]/gu : /[^ -~\u0080-\u{10ffff}]|["\\]/gu, (character) => {
    const letter = /["\\]/.test(character) ? character : Object.keys(ESCAPES).find((key) => ESCAPES[key] === character);
    if (letter) return `\\${letter}`;
    return [...Buffer.from(character)].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("");
  });
  return body === file ? file : `"${body}"`;
}
