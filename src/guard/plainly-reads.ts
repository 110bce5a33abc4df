// Most calls are a few plain words that only read. A regular expression spots them, because loading the shell's
// interpreter takes longer than the rest of their hook. Every other line goes to the interpreter.

const PROGRAM = "ls|cat|head|tail|wc|[ef]?grep|echo|pwd|cd|diff|stat|du|df|nl|jq|which|date|ps|sleep|true";
/** Copied from the table of verbs, which is too large to load here. A test holds the copy to the table. */
export const READING_VERBS = "status|log|diff|show|blame|grep|ls-files|ls-tree|rev-parse|rev-list|merge-base|shortlog";

/** No expansion, no escape and no redirect can hide in these. */
const WORD = `(?:[\\w./=:@%+,~^*?-]|'[^']*'|"[^"$\`\\\\]*")+`;
const SILENCED = "2>&1|2> ?/dev/null";
const COMMAND = `(?:${PROGRAM}|git +(?:${READING_VERBS})|rg)(?: +(?:${SILENCED}|${WORD}))*`;
const LINE = new RegExp(`^ *${COMMAND}(?: *(?:&&|\\|\\|?|;) *${COMMAND})*\\s*$`);

/** The options with which git and rg write a file or start a program, however they are shortened, bundled or quoted. */
const MAY_ACT = /\s(?:--(?:ou|op|pre\b|hostn|pag|ext)|-\w*O)/;

const LONGEST = 2000;

export const plainlyReads = (line: string): boolean =>
  line.length < LONGEST && LINE.test(line) && !MAY_ACT.test(line.replace(/['"]/g, ""));
