import { parse } from "unbash";
import { cached } from "../system/collections.ts";
import type { Env } from "../system/runtime.ts";

const MOST_REMEMBERED = 64;
/** A client gives all its hooks the same. */
const known = new Map<string, Env>();

/** Reads what `export -p` prints, which each shell quotes in its own way. */
export function environmentFrom(exported: string): Env {
  if (known.size > MOST_REMEMBERED) known.clear();
  return cached(known, exported, () => {
    const words = parse(exported).commands.flatMap(({ command }) => (command.type === "Command" ? command.args : []));
    return Object.fromEntries(
      words.flatMap((word) =>
        word.type === "Assignment" && word.value.type === "Word" ? [[word.name, word.value.value]] : [],
      ),
    );
  });
}
