// Finds what a sentence refers to. Text that one finder has matched is hidden from later finders.
import type { Kind, NoteReference } from "./reference.ts";

export interface Vocabulary {
  /** The names of local and remote-tracking branches. */
  readonly branches: ReadonlySet<string>;
  /** The configured patterns of ticket ids. */
  readonly tickets: readonly string[];
}

export interface FoundReference extends NoteReference {
  readonly start: number;
  readonly end: number;
  /** It is a reference only if the note claims something of it: `#1`, `SHA-256`, "branch protection". */
  readonly needsClaim?: boolean;
}

type Reading = Omit<FoundReference, "start" | "end">;
/** `null` takes the text and finds nothing in it. `undefined` leaves it to later finders. */
type Finder = readonly [RegExp, (match: RegExpMatchArray, before: string) => Reading | null | undefined];

/** Masks the text that a finder has matched. */
const TAKEN = "\0";
const NUMBER = String.raw`([1-9]\d{0,8})(?![\w-]|\.\d)`;
const NAME = String.raw`[\p{L}\p{N}_](?:[\p{L}\p{N}_./+@-]*[\p{L}\p{N}_])?`;
const BRANCH = String.raw`(?:\x60([^\x60\s]+)\x60|"([^"\s]+)"|'([^'\s]+)'|(${NAME}))`;
const BRANCH_TYPE = /^(feat|feature|fix|bugfix|hotfix|chore|refactor|release|wip|origin)\/./;
const EXTENSION =
  /[^/.]\.([cm]?[jt]sx?|py|rb|go|rs|java|kt|swift|[ch](pp)?|cc|cs|php|sh|ps1|sql|s?css|html|vue|svelte|mdx?|txt|jsonc?|ya?ml|toml|xml|ini|lock|proto|tf|csv)$/;
/** A product such as Node.js, or a member such as `res.json`. */
const MAY_BE_NO_FILE =
  /^[A-Z]\w*\.js(\/|$)|^(node|next|nuxt|vue|three|d3)\.js$|^(\w|res|req|resp|response|request|this|self|ctx|db)\.\w+$/;
/** Parts of a path that web frameworks spell like code: `app/(shop)/page.tsx`, `app/[...slug]/page.tsx`. */
const ROUTE_PART = /(?<=\/)(\([\w-]+\)(?=\/)|\[{1,2}\.{3}\w+\]{1,2})/g;
const SMALL_WORD =
  /^(a|an|the|is|are|was|were|has|had|have|and|or|but|for|from|to|of|off|on|in|into|as|at|by|it|that|this|which|with|not|now|still|already|will|can|should|must|name|names|merged|deleted|pushed|exists)$/i;

const pattern = (source: string, flags = "giu"): RegExp => new RegExp(source, flags);

const numbered = (kind: Kind, words: string): Finder => [
  pattern(String.raw`(?<![\w/-])(?:${words})(?: ?: ?| no\.? ?| number |[ -])?\x60?#?${NUMBER}\x60?`),
  ([, id = ""]) => ({ kind, id }),
];

function finders({ branches, tickets }: Vocabulary): Finder[] {
  const branch = ([, code, double, single, bare]: RegExpMatchArray): Reading | undefined => {
    const id = code ?? double ?? single ?? bare ?? "";
    if (bare && SMALL_WORD.test(id)) return undefined;
    return { kind: "branch", id, needsClaim: bare !== undefined && !branches.has(id) && !/[/_\d-]/.test(id) };
  };
  return [
    [
      pattern(
        String.raw`https?://(?:www\.)?([\w.-]+(?:/[\w.-]+){2,4}?)(?:/-)?/(pull|issues|merge_requests)/${NUMBER}(?:[/#?][^\s)>]*\w)?`,
      ),
      ([, repository, part, id = ""]) => ({ kind: part === "issues" ? "issue" : "pr", id, repository }),
    ],
    ...tickets.map(
      (source): Finder => [
        pattern(
          String.raw`(?:[Tt]icket:? )?(?:https?://\S{1,120}/)?(?<![\w/-](?<!https?://\S{1,120}/))(?<id>${unanchored(source)})(?![\w-])`,
          "g",
        ),
        ({ groups }) => (groups?.id ? { kind: "ticket", id: groups.id } : undefined),
      ],
    ),
    [pattern(String.raw`\b[a-z]{2,8}://[^\s)>]+|(?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.:/-]+`), () => null],
    [
      pattern(String.raw`(?:\b(PR|issue) )?(?<![\w./-])(\w[\w-]*/[\w.-]+)#${NUMBER}`),
      ([, word, repository, id = ""]) => ({ kind: word ? (word.toLowerCase() as Kind) : "number", id, repository }),
    ],
    numbered("pr", "PRs?|pull[ -]requests?"),
    numbered("issue", "issues?"),
    [
      pattern(String.raw`(?<![\w&/#])(?:#|GH-)${NUMBER}`),
      ([, id = ""], before) =>
        /\b(step|item|option|rule|point|priority|phase|attempt|colou?r:?) $/i.test(before)
          ? null
          : { kind: "number", id, needsClaim: !/(\(|\b(see|fix(es|ed)?|closes|resolves|in|by|on) )$/i.test(before) },
    ],
    [
      pattern(String.raw`(?<![\w/-])(?<!git )branch(?:es)?(?: named| called)?(?: ?: ?| is (?=\x60)| )${BRANCH}`),
      branch,
    ],
    [
      pattern(String.raw`(?<![\w./-])${BRANCH} branch\b`),
      (match) => (match[4] && !branches.has(match[4]) && !match[4].includes("/") ? undefined : branch(match)),
    ],
    [
      pattern(
        String.raw`(\b(?:commits?|sha|rev|revision|HEAD(?: is| was)?(?: at)?|(?:landed|merged|fixed) (?:as|in)):? )?\x60?(?<![\w#/.:-])([0-9a-f]{7,40})(?![\w/-]|\.\w)\x60?`,
      ),
      ([, word, id = ""]) => {
        if (word && /\d/.test(id)) return { kind: "commit", id };
        return /\d/.test(id) && /[a-f]/.test(id) ? { kind: "commit", id, tentative: true } : undefined;
      },
    ],
    [
      pattern(String.raw`(\bfile:? )?\x60([^\x60\n]{1,300})\x60`),
      ([, word, text = ""]) => pathOrName(text, branches, word ? "named" : "code") ?? null,
    ],
    [
      pattern(String.raw`([Tt]icket:? )?(?<![\w/.-])([A-Z][A-Z\d]{1,9}-\d{1,7})(?![\w-]|\.\w)`, "g"),
      ([, word, id = ""]) => ({ kind: "ticket", id, needsClaim: !word }),
    ],
    [
      pattern(
        String.raw`(\bfile:? )?(?<![^\s("'\[|,:=])((?:[A-Z]:\\)?[\p{L}\p{N}_.~/@][\p{L}\p{N}_./\\@+~-]{0,300}(?<![.-])(?::\d+(?:[:-]\d+)?)?)(?![^\s)"'\]|,:;.!?])`,
      ),
      ([, , text = ""]) => pathOrName(text, branches, "prose"),
    ],
  ];
}

export const fitsTicket = (source: string, id: string): boolean => new RegExp(`^(?:${unanchored(source)})$`).test(id);

const unanchored = (source: string): string => source.replace(/^\^/, "").replace(/(?<!\\)\$$/, "");

/** For a word with no "branch" or "file" before it, the kind is guessed from its spelling. */
function pathOrName(
  text: string,
  branches: ReadonlySet<string>,
  setting: "named" | "code" | "prose",
): Reading | undefined {
  const id = text.replace(/(:\d+([:-]\d+)?|#L\d+(-L?\d+)?)$/, "").replaceAll("\\", "/");
  if (/[*?<>{}$|=()]|^[-@]|\.\.\.|^[\w-]+\.(com|org|io|dev|net)\//.test(id.replace(ROUTE_PART, "x"))) return undefined;
  const isPath = id.includes("/") && /\w/.test(id);
  const hasExtension = EXTENSION.test(id);
  if (setting === "named") return { kind: "file", id };
  // A command has spaces, and so may a path, but then only the disk can tell.
  if (/\s/.test(id)) return hasExtension && /^\S*\//.test(id) ? { kind: "file", id, tentative: true } : undefined;
  if (branches.has(id) && (setting === "code" || /[/-]/.test(id))) return { kind: "branch", id };
  if (hasExtension) return { kind: "file", id, tentative: MAY_BE_NO_FILE.test(id) };
  if (BRANCH_TYPE.test(id)) return { kind: "name", id, tentative: setting === "prose" && !/[\d-]/.test(id) };
  if (isPath || (setting === "code" && /^[\w.-]*\.\w+$|file$/.test(id))) return { kind: "file", id, tentative: true };
  return setting === "code" && /^\w+(-\w+)+$/.test(id) ? { kind: "name", id, tentative: true } : undefined;
}

/** Reads any number of texts with one vocabulary. */
export function referenceFinder(vocabulary: Vocabulary): (text: string) => FoundReference[] {
  const all = finders(vocabulary);
  return (text) => {
    const found: FoundReference[] = [];
    let rest = text;
    for (const [search, read] of all) {
      const left = rest.split("");
      for (const match of rest.matchAll(search)) {
        const [start, end] = [match.index, match.index + match[0].length];
        const reading = match[0].includes(TAKEN) ? null : read(match, text.slice(Math.max(0, start - 20), start));
        if (reading !== undefined) left.fill(TAKEN, start, end);
        if (reading) found.push({ ...reading, start, end });
      }
      rest = left.join("");
    }
    return found.sort((a, b) => a.start - b.start);
  };
}
