import path from "node:path";
import type { Call } from "../predict/call.ts";
import type { Effect, Prediction, Step } from "../predict/effect.ts";
import { lstat } from "../system/paths.ts";
import { understoodWords } from "../system/understood-words.ts";

/** Turns a call, or one command of it, into words that may be stored and shown to other sessions. */
export type Redact = (text: string) => string;

export function redactorFor(call: Call, { steps, effects }: Prediction, cwd: string): Redact {
  if (call.kind === "edit") return (text) => text;
  const names = new Set([...steps.flatMap(namesInStep), ...effects.flatMap(namesInEffect)]);
  const folders = [...new Set([cwd, ...steps.flatMap(({ command }) => command?.cwd ?? [])])].slice(0, 5);
  const isPath = (word: string): boolean =>
    folders.map((folder) => path.resolve(folder, word)).some((file) => names.has(file) || lstat(file));
  const isProgram = (word: string): boolean =>
    /^\.{0,2}\/[\w./-]+$/.test(word) && steps.some(({ command }) => command?.program === path.basename(word));
  return (text) => understoodWords(text, (word) => word !== "" && (names.has(word) || isProgram(word) || isPath(word)));
}

/** A revision or a refspec. A URL, which may hold a token, is neither. */
const REF = /^\+?[\w./~^-]*(?:@\{[\w-]+\})?(?::[\w.-][\w./-]*)?$/;
/** Their operands are a setting's value or free text. */
const TAKES_TEXT = /^(config|credential|notes|stash save|submodule|send-email)/;

function namesInStep({ command, git, destructive }: Step): string[] {
  const operands = destructive && !git ? (command?.args ?? []) : [];
  return [
    ...(command ? [command.program] : []),
    ...operands.flatMap(({ known, text }) => (known && !text.startsWith("-") ? text : [])),
    ...(git?.verb.split(" ") ?? []),
    ...(git && !TAKES_TEXT.test(git.verb) ? git.revisions.filter((word) => REF.test(word)) : []),
  ];
}

function namesInEffect(effect: Effect): string[] {
  if (effect.kind === "write") return [effect.file];
  if (effect.kind === "make-tree") return [effect.root];
  if (effect.kind === "move-head") return effect.branch ? [effect.branch] : [];
  return effect.kind === "move-ref" ? [effect.ref.replace(/^refs\/\w+\//, "")] : [];
}
