import { UserError } from "../../system/errors.ts";
import { fitsTicket, type Vocabulary } from "./find-references.ts";
import { mentionsIn } from "./notes.ts";
import { isNumbered, type Kind, type Mention } from "./reference.ts";

const NOUN = /^(pr|issue|branch|commit|file|ticket)(?:[: ]\s*(.+))?$/is;

/** Each is a reference ("PR #23", "src/a.ts") or a sentence about some. A shell may have split either into words. */
export function mentionsFrom(args: readonly string[], vocabulary: Vocabulary): Mention[] {
  const texts: string[] = [];
  for (const arg of args.map((each) => each.trim())) {
    if (arg === "") throw new UserError("a reference is empty", 'Give one such as "PR #23" or "branch fix-login".');
    texts.push(isBareNoun(texts.at(-1)) ? `${texts.pop()} ${arg}` : arg);
  }
  if (/^(pr|issue)$/i.test(texts.at(-1) ?? ""))
    throw new UserError(`${texts.at(-1)} has no number`, 'A shell drops what follows a bare #. Quote it: "PR #23".');
  if (texts.some((text) => /^(is|are|was|were|has)$/.test(text))) return read(texts.join(" "), vocabulary);
  return texts.flatMap((text) => read(text, vocabulary));
}

const isBareNoun = (text = ""): boolean => NOUN.test(text) && !/[: ]/.test(text);

function read(text: string, vocabulary: Vocabulary): Mention[] {
  const [, noun = "", id = ""] = NOUN.exec(text) ?? [];
  const kind = noun.toLowerCase() as Kind;
  if (id && !/\s/.test(id) && kind !== "pr" && kind !== "issue") return [{ kind, id: id.replace(/^`(.+)`$/, "$1") }];
  if (/^#?[1-9]\d{0,5}$/.test(text)) return [{ kind: "number", id: text.replace("#", "") }];
  if (vocabulary.tickets.some((source) => fitsTicket(source, text))) return [{ kind: "ticket", id: text }];
  const mentions = mentionsIn(text, vocabulary).map(({ line, tentative, ...mention }) => mention);
  const isSentence = /\s/.test(text) && mentions.some(({ kind, claim }) => claim || kind !== "file");
  if (isSentence || mentions.some(({ kind }) => isNumbered(kind))) return mentions;
  return [{ kind: "name", id: text }];
}
