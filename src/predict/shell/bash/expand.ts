// From a word as written to the words that a program gets.

import path from "node:path";
import { hasWildcard } from "../../../system/glob.ts";
import { glob } from "../glob.ts";
import { asShell, type ShellScope, Sink, writingTo } from "../scope.ts";
import { type ShellState, successOf } from "../state.ts";
import { bounded, HOLE, ifKnown, isKnown, type Word, wordOf } from "../words.ts";
import { textOf } from "../wrappers/wrapper.ts";
import { calculate } from "./arithmetic.ts";
import { expandBraces } from "./braces.ts";
import { DEFAULT_IFS, type Piece, patternText, plainText, splitFields } from "./fields.ts";
import { expandParameter, parameterText } from "./parameters.ts";
import type { Script, WordNode, WordPart } from "./syntax.ts";
import { isZshPattern, zshNames } from "./zsh.ts";
import { inZsh, type ZshParameter } from "./zsh-parameters.ts";

/** A part of a word. A string is unquoted text. */
type Atom = string | WordPart | { readonly type: "Escaped"; readonly value: string } | ZshParameter;

export class Expander {
  /** The outcome of the last command substitution, which is that of a bare assignment. */
  succeeds: boolean | undefined = true;
  /** zsh runs no command with a glob that matches nothing. */
  hasNoMatch = false;
  /** False after zsh's `noglob`. */
  globs = true;

  constructor(
    readonly state: ShellState,
    readonly scope: ShellScope,
    /** The words are those of a condition. */
    readonly isTest = false,
  ) {}

  /** `IFS`, which bash never inherits from the environment. */
  get separators(): string {
    return (this.state.get("IFS") && ifKnown(this.state.text("IFS"))) ?? DEFAULT_IFS;
  }

  /** With braces, splitting and globs. */
  fields(word: WordNode): Word[] {
    const atoms = atomsOf(word);
    const hasBraces = word.parts?.some(({ type }) => type === "BraceExpansion");
    return (hasBraces ? expandBraces(atoms).map(withNamesJoined) : [atoms])
      .flatMap((choice) => splitFields(this.expandAtoms(choice), this.separators))
      .flatMap((field) => this.matched(field, word.text));
  }

  /** As one word, the way that an assignment takes it. */
  single(word: WordNode): Word {
    return asWord(this.pieces(word), word.text);
  }

  text(word: WordNode): string {
    return plainText(this.pieces(word));
  }

  pattern(word: WordNode): string {
    return patternText(this.pieces(word));
  }

  pieces(word: WordNode, quoted = false): Piece[] {
    if (!quoted) return this.expandAtoms(atomsOf(word));
    return word.parts?.flatMap((part) => this.expandPart(part, true)) ?? [{ text: word.value, kind: "quoted" }];
  }

  /** Parts as between double quotes. */
  partsText(parts: readonly WordPart[]): string {
    return bounded(plainText(parts.flatMap((part) => this.expandPart(part, true))));
  }

  substitute(script: Script | undefined): string {
    const output = this.capture(script, this.scope);
    let end = output.length;
    while (output[end - 1] === "\n") end--;
    return output.slice(0, end).replaceAll("\0", "");
  }

  private capture(script: Script | undefined, scope: ShellScope): string {
    if (!script) return HOLE;
    const file = fileReadBy(script);
    if (file) return textOf(this.single(file), this.state, scope);
    const sink = new Sink(this.state);
    const inner = { ...writingTo(sink, scope), tested: true };
    this.succeeds = successOf(asShell(this.state, inner, (...shell) => scope.line.walk(script, ...shell)));
    return sink.text;
  }

  private expandAtoms(atoms: readonly Atom[]): Piece[] {
    const isZsh = this.state.isOn("zsh");
    return (isZsh ? inZsh(atoms) : atoms).flatMap((atom, index): Piece[] => {
      if (typeof atom !== "string") return this.expandPart(atom, false);
      // `=name` is the path of that program.
      if (isZsh && index === 0 && /^=\w/.test(atom) && !this.isTest) return [{ text: HOLE, kind: "quoted" }];
      const tilde = index === 0 ? /^(\w+=)?~([\w.+-]*)(?=\/|$)/.exec(atom) : null;
      const next = atoms[1];
      const runsOn = tilde?.[0] === atom && next !== undefined && !(typeof next === "string" && next.startsWith("/"));
      if (!tilde || runsOn) return [{ text: atom, kind: "bare" }];
      const variable = { "": "HOME", "+": "PWD", "-": "OLDPWD" }[tilde[2] ?? ""];
      const home = typeof variable === "string" ? parameterText(variable, this.state) : HOLE;
      return [
        { text: (tilde[1] ?? "") + home, kind: "quoted" },
        { text: atom.slice(tilde[0].length), kind: "bare" },
      ];
    });
  }

  private expandPart(part: Exclude<Atom, string>, quoted: boolean): Piece[] {
    const kind = quoted ? "quoted" : "expanded";
    switch (part.type) {
      case "Literal":
      case "Escaped":
      case "SingleQuoted":
      case "AnsiCQuoted":
        return [{ text: part.value, kind: "quoted" }];
      case "DoubleQuoted":
      case "LocaleString":
        return part.parts.length > 0
          ? (this.state.isOn("zsh") ? inZsh(part.parts) : part.parts).flatMap((inner) => this.expandPart(inner, true))
          : [{ text: "", kind: "quoted" }];
      case "SimpleExpansion":
        return expandParameter({ parameter: part.text.slice(1) }, quoted, this);
      case "ParameterExpansion":
      case "ZshParameter":
        return expandParameter(part.type === "ZshParameter" ? part.read : part, quoted, this);
      case "CommandExpansion": {
        const text = this.substitute(part.script);
        // A single absolute path, as from `$(pwd)`, counts as named. Other output is an unseen list of names.
        return [{ text, kind, indirect: !path.isAbsolute(text) || text.includes("\n") }];
      }
      case "ArithmeticExpansion":
        return [{ text: String(calculate(part.expression, this) ?? HOLE), kind }];
      case "ProcessSubstitution": {
        const stdin = part.operator === ">" ? { rest: HOLE, source: part.text } : this.scope.stdin;
        const output = this.capture(part.script, { ...this.scope, stdin });
        const name = `/dev/fd/${63 + this.scope.line.pipes.size}`;
        this.scope.line.pipes.set(name, output);
        return [{ text: name, kind: "quoted" }];
      }
      default:
        return this.expandAtoms(atomsOfPart(part)).map((piece) => ({ ...piece, kind: "quoted" }));
    }
  }

  private matched(field: readonly Piece[], source: string): Word[] {
    const { state } = this;
    const word = asWord(field, source);
    if (field.every(({ kind }) => kind === "quoted") || state.isOn("noglob") || !this.globs) return [word];
    if (state.isOn("zsh")) return this.matchedInZsh(field, word, source);
    const pattern = patternText(field);
    if (!hasWildcard(pattern)) return [word];
    if (!isKnown(pattern)) return [wordOf(plainText(field).replace(/[*?[].*/s, HOLE), { source, indirect: true })];
    const rules = {
      dotglob: state.isOn("dotglob"),
      globstar: state.isOn("globstar"),
      nocaseglob: state.isOn("nocaseglob"),
    };
    const names = glob(pattern, state.cwd, this.scope.line.host.files, rules);
    if (names.length === 0 && !state.isOn("nullglob")) return [{ ...word, indirect: true }];
    return names.map((name) => wordOf(name, { source, indirect: true }));
  }

  /** Only what is written bare can be a glob. */
  private matchedInZsh(given: readonly Piece[], word: Word, source: string): Word[] {
    const { host } = this.scope.line;
    const field = given.map((piece): Piece => (piece.kind === "expanded" ? { ...piece, kind: "quoted" } : piece));
    if (!hasWildcard(patternText(field)) && !isZshPattern(field, this.state)) return [word];
    const names = zshNames(field, this.state, host.files);
    // After a step that was not foreseen, the files may be there after all.
    if (!names && host.sure) this.hasNoMatch = true;
    return names?.map((name) => wordOf(name, { source, indirect: true })) ?? [{ ...word, indirect: true }];
  }
}

const asWord = (pieces: readonly Piece[], source: string): Word =>
  wordOf(bounded(plainText(pieces)), { source, indirect: pieces.some(({ indirect }) => indirect) });

const atomsOf = (word: WordNode): Atom[] => word.parts?.flatMap(atomsOfPart) ?? unquotedAtoms(word.text);

function atomsOfPart(part: WordPart): Atom[] {
  if (part.type === "Literal") return unquotedAtoms(part.text);
  if (part.type !== "Glob" && part.type !== "BraceExpansion" && part.type !== "ExtendedGlob") return [part];
  const [first, last] = [part.parts?.[0], part.parts?.at(-1)];
  if (!part.parts || !first || !last) return unquotedAtoms(part.text);
  const [opening, closing] = [part.text.slice(0, first.pos - part.pos), part.text.slice(last.end - part.pos)];
  return [opening, ...part.parts.flatMap(atomsOfPart), closing];
}

/** Braces come before variables, so `$a{b,c}` is `$ab $ac`. */
function withNamesJoined(atoms: readonly Atom[]): Atom[] {
  const joined: Atom[] = [];
  for (const atom of atoms) {
    const last = joined.at(-1);
    const isName = typeof last === "object" && last.type === "SimpleExpansion" && /^\$[a-z_]/i.test(last.text);
    if (!isName || typeof atom !== "string") joined.push(atom);
    else {
      const [more = ""] = /^\w*/.exec(atom) ?? [];
      joined.splice(-1, 1, { ...last, text: last.text + more }, ...[atom.slice(more.length)].filter(Boolean));
    }
  }
  return joined;
}

const unquotedAtoms = (text: string): Atom[] =>
  text
    .split(/(\\.)/s)
    .map((run, index): Atom => (index % 2 === 0 ? run : run === "\\\n" ? "" : { type: "Escaped", value: run.slice(1) }))
    .filter((atom) => atom !== "");

/** The file in `$(< file)`. */
function fileReadBy(script: Script): WordNode | undefined {
  const command = script.commands.length === 1 ? script.commands[0]?.command : undefined;
  if (command?.type !== "Command" || command.name || command.prefix.length !== 1) return undefined;
  const [redirect] = command.redirects;
  return redirect?.operator === "<" ? redirect.target : undefined;
}
