import { onTestFinished } from "vitest";
import { Sandbox as Folder } from "../../harness/sandbox.mjs";
import { KNOWN_CLIENTS } from "../../src/clients/catalog.ts";

export { CLI, LINES, PROJECT } from "../../harness/sandbox.mjs";

export class Sandbox extends Folder {
  runtime(cwd, env) {
    return { ...super.runtime(cwd, env), clients: KNOWN_CLIENTS };
  }
}

/** A sandbox that is removed when the current test ends. With `files`, it holds a repository that has them committed. */
export function sandbox(files) {
  const box = new Sandbox();
  onTestFinished(() => box.remove());
  return files ? box.init(files) : box;
}
