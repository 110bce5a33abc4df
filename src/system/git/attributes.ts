import { chunked } from "../collections.ts";
import type { Git } from "./run.ts";

/** For each path, those of the named attributes that are set, with their values. */
export function attributesOf(
  git: Git,
  paths: readonly string[],
  names: readonly string[],
): Map<string, Map<string, string>> {
  const found = new Map(paths.map((path) => [path, new Map<string, string>()]));
  const fields =
    paths.length === 0 ? [] : git.fields(["check-attr", "-z", "--stdin", ...names], { input: `${paths.join("\0")}\0` });
  for (const [path = "", name = "", value = ""] of chunked(fields, 3)) {
    if (!["unspecified", "unset", "false"].includes(value)) found.get(path)?.set(name, value);
  }
  return found;
}
