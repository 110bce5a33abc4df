// What a file says of itself: `cotenant-audit: exempt REASON`, or `cotenant-audit: allow CHECK REASON` for one line.

export interface Exemption {
  readonly line: number;
  /** Absent when the whole file is exempt. */
  readonly check?: string;
  readonly reason: string;
}

/** In a comment, or as a key of the front matter. */
const STATEMENT = /(?:^|#|\/\/|<!--)\s*cotenant-audit:\s*["']?(?:exempt|allow\s+([\w-]+))\b(.*?)(?:-->.*)?$/;

export function exemptionsIn(text: string): Exemption[] {
  return text.split("\n").flatMap((row, index) => {
    const [whole, check, rest = ""] = row.includes("cotenant-audit:") ? (STATEMENT.exec(row) ?? []) : [];
    const isQuoted = whole !== undefined && row.slice(0, row.indexOf(whole)).endsWith("`");
    const reason = rest
      .replace(/^[\s:,—–-]+/, "")
      .replace(/["'][\s,}\]]*$/, "")
      .trim();
    return whole === undefined || isQuoted ? [] : [{ line: index + 1, check, reason }];
  });
}

/** `allow` stands on the line that it excuses, or on the one before. */
export const excuses = (exemption: Exemption, check: string, line: number): boolean =>
  exemption.reason !== "" &&
  (exemption.check === undefined || (exemption.check === check && [line, line - 1].includes(exemption.line)));
