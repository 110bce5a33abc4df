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
  for (let index = 0; index < fields.length; index += 3) {
    const [path = "", name = "", value = ""] = fields.slice(index, index + 3);
    if (!["unspecified", "unset", "false"].includes(value)) found.get(path)?.set(name, value);
  }
  return found;
}

/** Why a path is ignored: by a pattern for the file itself, or because a folder above it is. */
export function ignoredAs(git: Git, path: string): "file" | "folder" | undefined {
  const folder = path.slice(0, Math.max(0, path.lastIndexOf("/")));
  // The leading "./" keeps a name that starts with a colon from being read as pathspec magic.
  const asked = [path, ...(folder ? [folder] : [])].map((name) => `./${name}`);
  const ignored = git
    .run(["check-ignore", "-z", "--stdin"], { input: `${asked.join("\0")}\0` })
    .stdout.toString()
    .split("\0");
  if (!ignored.includes(`./${path}`)) return undefined;
  return ignored.includes(`./${folder}`) ? "folder" : "file";
}
