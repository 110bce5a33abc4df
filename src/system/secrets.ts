const SECRET_NAME = String.raw`[\w-]*(?:token|secret|passw(?:or)?d|pwd|api[_-]?key|access[_-]?key|private[_-]?key|_key|credential|auth(?!or))[\w-]*`;
const VALUE = String.raw`(?:"[^"]*"|'[^']*'|[^\s"'&;|]+)`;

/** Each pattern's first group is kept, and the rest is masked. */
const PATTERNS = [
  String.raw`(\b(?:bearer|basic)\s+)[\w.~+/=-]{8,}`,
  String.raw`(\b(?:authorization|cookie):\s*)[^"'\n]+`,
  String.raw`((?<![\w-])${SECRET_NAME}["']?(?:=|:\s*))${VALUE}`,
  String.raw`(:\/\/[^\s/:@]*:)[^\s/@]+(?=@)`,
  String.raw`()\b(?:gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_(?:live|test)_|xox[a-z]-|npm_|AKIA|AIza|eyJ)[\w.-]{12,}`,
  String.raw`(-----BEGIN [A-Z ]*PRIVATE KEY-----)[\s\S]*`,
];

/** Only the start of a line is ever shown, and the patterns stay quick on that much. */
const LONGEST = 1000;

/** Hides what looks like a credential in a note or a program's output. A command goes through `understoodWords`. */
export const maskSecrets = (text: string): string =>
  PATTERNS.reduce((masked, pattern) => masked.replace(new RegExp(pattern, "gi"), "$1***"), text.slice(0, LONGEST));
